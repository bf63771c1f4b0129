"""JSON Lines, arrays, single objects and server-sent events, split into values a block at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import msgspec
import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.languages import N_
from wordtree.languages.translator import Message
from wordtree.read import limits
from wordtree.read.context import DamagedError, ReadContext
from wordtree.read.opening.streams import whole_lines
from wordtree.read.parsers.json_values import ValueReader
from wordtree.read.records.payloads import PayloadReader, draft_payloads

_ITEMS = msgspec.json.Decoder(list[msgspec.Raw])
_VALUES = msgspec.json.Decoder(msgspec.Raw)
_CUTS_TRIED = 20


def read_json(first: bytes, rest: Iterator[bytes], reading: ReadContext) -> Iterator[pl.DataFrame]:
    """Drafts from a file of JSON in any layout."""
    reader, blocks, number = ValueReader(reading), chain([first], rest), 1
    if _is_lines(first):
        reading.place = N_("line")
        for block in whole_lines(blocks, reading):
            lines = yield from reader.draft_lines(block, number)
            number += lines
    else:
        reading.place = N_("item")
        for values in split_values(blocks, reading):
            yield from reader.draft_values(values, number)
            number += len(values)
    yield reader.draft()


def _is_lines(block: bytes) -> bool:
    lines = re.split(rb"[\r\n]+", block[: 4 * limits.MB].lstrip(), maxsplit=4)[:4]
    whole = [line[:1] in b"{[" and _is_json(line) for line in lines]
    if whole[0]:
        return lines[0].startswith(b"{") or (len(lines) > 1 and bool(lines[1].strip()))
    # The first line may be the damaged one.
    opens = lines[0].rstrip().endswith((b"[", b"{", b",")) or lines[0].startswith(b"[")
    return (
        (any(whole[1:]) and not opens)
        or sum(whole) > 1
        or (len(lines) > 1 and lines[1].startswith(b'{"') and not opens)
    )


def _is_json(text: bytes) -> bool:
    try:
        json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def split_values(blocks: Iterable[bytes], reading: ReadContext) -> Iterator[list[Any]]:
    """The text of each item of an array, or of each of a run of objects, without holding the whole file."""
    held: list[bytes] = []
    size = lines_before = 0
    retry_at = limits.BLOCK_BYTES
    for block in blocks:
        held.append(block if size else block.lstrip())
        lines_before += block.count(b"\n", 0, len(block) - len(held[-1]))
        size += len(held[-1])
        if size > limits.JSON_VALUE_BYTES:
            raise limits.too_large(reading.name, Message("one JSON value"), limits.JSON_VALUE_BYTES)
        if size >= retry_at and (held[0].startswith(b"[") or b"\n}" in block):
            text = b"".join(held)
            values, remainder = _leading_values(text)
            if values:
                lines_before += text.count(b"\n") - remainder.count(b"\n")
                yield values
            held, size = [remainder], len(remainder)
            retry_at = max(limits.BLOCK_BYTES, 2 * size)
    text = b"".join(held)
    held.clear()
    yield _last_values(text, lines_before, reading)


def _leading_values(text: bytes) -> tuple[list[Any], bytes]:
    """Cut where an item seems to end. The cut is right exactly when what lies before it parses."""
    if text.startswith(b"["):
        # The next item most likely opens as the first does, with the same spacing and first field.
        opening = re.match(rb'\[\s*(\{\s*"[^"]{0,200}"|.)', text, re.DOTALL)
        mark, end = opening[1] if opening else b"{", len(text)
        for _ in range(_CUTS_TRIED):
            end = text.rfind(mark, 0, end)
            comma = text.rfind(b",", 0, max(end, 0))
            if comma < 0:
                break
            if not text[comma + 1 : end].strip():
                try:
                    return _ITEMS.decode(text[:comma] + b"]"), b"[" + text[comma + 1 :]
                except (msgspec.DecodeError, RecursionError):
                    continue
        return [], text
    end = text.rfind(b"\n}") + 2
    try:
        return _VALUES.decode_lines(text[:end]), text[end:].lstrip()
    except (msgspec.DecodeError, RecursionError):
        return [], text


def _last_values(text: bytes, lines_before: int, reading: ReadContext) -> list[Any]:
    text = text.rstrip().removesuffix(b";").removesuffix(b"```")
    try:
        try:
            values = _VALUES.decode_lines(text)
            return _ITEMS.decode(text) if len(values) == 1 and text.startswith(b"[") else values
        except msgspec.DecodeError:
            # Python's own parser accepts NaN and half an emoji, and says on which line it stopped.
            value = json.loads(text, strict=False)
            return [json.dumps(item).encode() for item in (value if type(value) is list else [value])]
    except RecursionError:
        raise WordtreeError(
            "{name} is nested more than {most} deep, which is the limit. Check the file.",
            name=reading.name,
            most=limits.JSON_DEPTH,
        ) from None
    except ValueError as error:
        line = lines_before + getattr(error, "lineno", 1)
        reason = getattr(error, "msg", Message("a bad value"))
        raise DamagedError(
            "{name} is not valid JSON at line {line} ({reason}). "
            "Look for a stray comma or a missing end there, or export it again.",
            name=reading.name,
            line=str(line),
            reason=reason,
        ) from None


def read_events(blocks: Iterable[bytes], reading: ReadContext) -> Iterator[pl.DataFrame]:
    """Drafts from a saved Mastodon stream."""
    reading.place = N_("event")
    reader, number, name = PayloadReader(reading), 1, "update"
    for block in whole_lines(blocks, reading):
        events = []
        for field, value in re.findall(r"(?m)^(event|data): ?([^\r\n]*)", block.decode()):
            if field == "event":
                name = value
            else:
                events.append({"event": name, "payload": value})
        yield draft_payloads(events, reader, number)
        number += len(events)
