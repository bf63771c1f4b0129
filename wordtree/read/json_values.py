"""Parses a file's JSON values quickly, by building only the fields that some format reads."""

import gc
import json
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypedDict, Union

import msgspec
import numpy as np
import polars as pl

from wordtree.read import envelopes, limits
from wordtree.read.envelopes import OTHER_EVENTS, Found, as_rows, opener_for
from wordtree.read.fields import Tree, path_tree
from wordtree.read.formats import FORMATS, Format
from wordtree.read.payloads import TOO_DEEP, PayloadReader, found_in, own_fields
from wordtree.read.tables import numbered

_WHOLE = msgspec.json.Decoder()
_SAMPLE = 20


class ValueReader(PayloadReader):
    """Makes drafts from the texts of JSON values."""

    def draft_lines(self, block: bytes, first: int) -> Generator[pl.DataFrame, None, int]:
        """Drafts from a block of JSON Lines. Returns how many lines it had."""
        if (table := _flat_table(block)) is not None:
            yield self.draft_table(numbered(table, first))
            return table.height
        lines = block.splitlines()  # Of bytes, this splits only at CR and LF.
        yield from self.draft_values(lines, first)
        return len(lines)

    def draft_values(self, texts: Sequence[Any], first: int) -> Iterator[pl.DataFrame]:
        """Drafts from values that are numbered from `first`."""
        for start in range(0, len(texts), limits.BATCH_POSTS):
            with _no_garbage_collection():
                draft = self._draft(texts[start : start + limits.BATCH_POSTS], first + start)
            yield draft

    def _draft(self, texts: Sequence[Any], first: int) -> pl.DataFrame:
        decoder = self._decoder_for(texts)
        values = _decoded(texts, decoder)
        if len(values) == 1 and first == 1:
            values = [as_rows(values[0])]
        if set(map(type, values)) == {dict}:
            kinds = {opener_for(names) for names in set(map(tuple, values))}
            kind = kinds.pop()
            if not kinds and (isinstance(kind, Format) or (kind is None and decoder is _WHOLE)):
                self.has_posts |= kind is not None
                return self.draft_alike(kind, values, range(first, first + len(values)))
        found: list[Found] = []
        numbers: list[int] = []
        for number, value in enumerate(values, first):
            inside = self._found_in(value)
            if (
                decoder is not _WHOLE
                and inside
                and type(inside[0][0]) is not Format
                and inside[0][0] != OTHER_EVENTS
            ):
                # It is in no known format, so the fields that matter may be the ones left out.
                inside = self._found_in(_decoded([texts[number - first]], _WHOLE)[0])
            found += inside
            numbers += [number] * len(inside)
        return self.draft(found, numbers)

    def _found_in(self, value: Any) -> list[Found]:
        return value.found if type(value) is _Unread else found_in(value, self.reading.text_column)

    def _decoder_for(self, texts: Sequence[Any]) -> "msgspec.json.Decoder[Any]":
        sample = texts[:: len(texts) // _SAMPLE + 1]
        if len(texts) < _SAMPLE:
            return _WHOLE
        found = [it for value in _decoded(sample, _WHOLE) for it in self._found_in(value)]
        if any(kind is None for kind, _ in found):
            return _WHOLE
        fields = own_fields([record for kind, record in found if isinstance(kind, Format)])
        return _pruning_decoder((*fields, self.reading.text_column or "text"))


def _flat_table(block: bytes) -> pl.DataFrame | None:
    """Lines that are all rows of one simple table, which Polars reads several times quicker than Python can."""
    sample = _decoded(block[: block.rfind(b"\n", 0, 1 << 14) + 1].splitlines(), _WHOLE)
    if set(map(type, sample)) != {dict} or any(found_in(row) != [(None, row)] for row in sample):
        return None
    kinds = {name: type(value) for row in sample for name, value in row.items() if value is not None}
    names = list(dict.fromkeys(name for row in sample for name in row))
    if {dict, list} & set(kinds.values()) or not all(name.isidentifier() for name in names):
        return None
    try:
        table = pl.read_ndjson(block, schema=dict.fromkeys(names, pl.String))
    except pl.exceptions.PolarsError:
        return None
    # Polars passes over fields that the sample lacked. There were none if every quotation mark is accounted for:
    # two for a name, two for a string, and those within strings. A null has a name, unless it was left out.
    strings = [name for name in names if kinds.get(name, str) is str]
    within = (
        table.select(pl.col(strings).str.count_matches('"', literal=True).sum()).row(0) if strings else ()
    )
    expected = 2 * sum(table[name].count() for name in names + strings) + sum(within)
    nulls = sum(table.null_count().row(0))
    data = np.frombuffer(block, np.uint8)
    accounted = np.count_nonzero(data == ord('"')) in (expected, expected + 2 * nulls)
    return table if accounted and np.count_nonzero(data == ord("\n")) == table.height else None


def decoded(texts: Sequence[Any], *, pruned: bool) -> list[Any]:
    """The values of some texts. With `pruned`, they have only the fields that a format reads."""
    with _no_garbage_collection():
        return _decoded(texts, _pruning_decoder(("favorite_count", "retweet_count")) if pruned else _WHOLE)


class _Unread:
    """Stands for a line that gave no value."""

    def __init__(self, reason: str | None) -> None:
        self.found: list[Found] = [(reason, {})] if reason else []


def _decoded(texts: Sequence[Any], decoder: "msgspec.json.Decoder[Any]") -> list[Any]:
    values: list[Any] = []
    remaining = map(decoder.decode, texts)
    while True:
        try:
            values.extend(remaining)  # This keeps what came before an error, and goes on after it.
        except (msgspec.MsgspecError, RecursionError):
            values.append(_leniently(bytes(texts[len(values)])))
        else:
            return values


def _leniently(text: bytes) -> Any:
    """Python's own parser accepts NaN and half an emoji, which Python programs write."""
    text = text.strip().removeprefix(b"\xef\xbb\xbf").removesuffix(b",")
    if not text or text.startswith(b"```"):
        return _Unread(None)
    try:
        return json.loads(text.decode(), strict=False)
    except RecursionError:
        return _Unread(TOO_DEEP)
    except ValueError:
        return _Unread("damaged")


@lru_cache(maxsize=16)
def _pruning_decoder(own: tuple[str, ...]) -> "msgspec.json.Decoder[Any]":
    marks = (name for known in FORMATS for mark in known.marks for name in mark.split())
    paths = [path for known in FORMATS for path in known.paths]
    tree = path_tree((*paths, *envelopes.PATHS, *own))
    for name in marks:
        tree.setdefault(name, {})
    record = _object_type({name: branch for name, branch in tree.items() if name not in envelopes.WRAPPERS})
    record.__annotations__.update(dict.fromkeys(envelopes.WRAPPERS, _or_anything(record)))
    return msgspec.json.Decoder(_or_anything(record))


def _object_type(tree: Tree) -> Any:
    fields = {
        name: Any if "" in branch or "0" in branch else _or_anything(_object_type(branch))
        for name, branch in tree.items()
    }
    return TypedDict("Fields", fields, total=False)  # type: ignore[operator]


def _or_anything(record: Any) -> Any:
    simple = Union[record, str, int, float, bool, None]  # noqa: UP007
    return Union[simple, list[simple]]  # noqa: UP007


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Parsed JSON has no cycles, and looking for them among so many new objects would double the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
