"""Parses a file's JSON values quickly, by building only the fields that its formats read."""

import json
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import compress
from typing import Any, TypedDict, Union

import msgspec
import numpy as np
import polars as pl

from wordtree.read import envelopes, limits
from wordtree.read.envelopes import Found, as_rows, opener_for
from wordtree.read.formats import DAMAGED, Format
from wordtree.read.records.fields import Record, Tree, path_tree
from wordtree.read.records.payloads import TOO_DEEP, PayloadReader, found_in, own_fields
from wordtree.read.records.tables import numbered

Decoder = msgspec.json.Decoder[Any]

_WHOLE: Decoder = msgspec.json.Decoder()
_SAMPLE = 20
# Parsed objects are made and freed a few at a time, so that they stay in the processor's cache.
_SLICE_BYTES = 1 << 19
_SLICE_VALUES = 500


class ValueReader(PayloadReader):
    """Makes drafts from the texts of JSON values."""

    def draft_lines(self, block: bytes, first: int) -> Generator[pl.DataFrame, None, int]:
        """Drafts from a block of JSON Lines. Returns how many lines it had."""
        sample = _decoded(block[: block.find(b"\n", 1 << 15) + 1 or None].splitlines()[:200], _WHOLE)
        if self._are_rows(sample) and (table := _flat_table(block, sample)) is not None:
            yield self.draft()
            yield self.draft_table(numbered(table, first))
            return table.height
        decoder, number = self._decoder_for(sample) if len(block) > 1 << 12 else _WHOLE, first
        for piece in _slices(block):
            number += self._add_lines(piece, number, decoder)
        if self.waiting >= limits.BATCH_POSTS // 2:
            yield self.draft()
        return number - first

    def draft_values(self, texts: Sequence[Any], first: int) -> Iterator[pl.DataFrame]:
        """Drafts from values that are numbered from `first`."""
        decoder = self._decoder_for(_decoded(texts[:_SAMPLE], _WHOLE)) if len(texts) > _SAMPLE else _WHOLE
        for start in range(0, len(texts), _SLICE_VALUES):
            piece = texts[start : start + _SLICE_VALUES]
            self._add_values(_decoded(piece, decoder), piece.__getitem__, first + start, decoder)
            if self.waiting >= limits.BATCH_POSTS:
                yield self.draft()

    def _add_lines(self, piece: memoryview, first: int, decoder: Decoder) -> int:
        try:
            values = decoder.decode_lines(piece)
        except (msgspec.MsgspecError, RecursionError):
            values = []
        if len(values) == _count(piece, "\n"):
            # The lines' own texts are seldom needed, and splitting them out costs as much as parsing.
            split = cache(lambda: bytes(piece).split(b"\n"))
            self._add_values(values, lambda n: split()[n], first, decoder)
            return len(values)
        lines = bytes(piece).splitlines()  # Of bytes, this splits only at CR and LF.
        self._add_values(_decoded(lines, decoder), lines.__getitem__, first, decoder)
        return len(lines)

    def _add_commonest(self, values: list[Any], first: int, decoder: Decoder) -> Iterable[int]:
        """Take the values that are plainly posts of one format all at once, and give the others' positions."""
        if set(map(type, values)) != {dict}:
            return range(len(values))
        kinds = list(map(opener_for, map(tuple, values)))
        kind, count = Counter(kinds).most_common(1)[0]
        if not (isinstance(kind, Format) or (kind is None and decoder is _WHOLE)):
            return range(len(values))
        numbers = range(first, first + len(values))
        if count == len(values):
            self.add_alike(kind, values, numbers)
            return ()
        alike = [other is kind for other in kinds]
        self.add_alike(kind, list(compress(values, alike)), list(compress(numbers, alike)))
        return [index for index, taken in enumerate(alike) if not taken]

    def _add_values(
        self, values: list[Any], text_of: Callable[[int], Any], first: int, decoder: Decoder
    ) -> None:
        if len(values) == first == 1:
            values = [as_rows(values[0])]
        found: list[Found] = []
        numbers: list[int] = []
        for index in self._add_commonest(values, first, decoder):
            inside = self._found_in(values[index])
            if decoder is not _WHOLE and inside and type(inside[0][0]) is not Format:
                # It is not like the first values, so the fields that matter may be the ones left out.
                inside = self._found_in(_decoded([text_of(index)], _WHOLE)[0])
            found += inside
            numbers += [first + index] * len(inside)
        self.add(found, numbers)

    def _found_in(self, value: Any) -> list[Found]:
        return value.found if type(value) is _Unread else found_in(value, self.reading.text_column)

    def _are_rows(self, sample: list[Any]) -> bool:
        return len(sample) > 1 and all(self._found_in(value) == [(None, value)] for value in sample)

    def _decoder_for(self, sample: list[Any]) -> Decoder:
        found = [(kind, record, value) for value in sample for kind, record in self._found_in(value)]
        posts = [(kind, record, value) for kind, record, value in found if isinstance(kind, Format)]
        if not posts or any(kind is None for kind, _, _ in found):
            return _WHOLE
        own = (*own_fields([record for _, record, _ in posts]), *self.reading.chosen_columns.values())
        wrapped = any(
            callable(opener_for(tuple(value))) if type(value) is dict else True for _, _, value in posts
        )
        return _pruning_decoder(frozenset(kind for kind, _, _ in posts), own, wrapped)


def _slices(block: bytes) -> Iterator[memoryview]:
    start = 0
    while start < len(block):
        end = block.find(b"\n", start + _SLICE_BYTES) + 1 or len(block)
        yield memoryview(block)[start:end]
        start = end


def _count(piece: memoryview, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord(character)))


def _flat_table(block: bytes, sample: Sequence[Record]) -> pl.DataFrame | None:
    """Lines that are all rows of one simple table, which Polars reads several times quicker than Python can."""
    kinds = {name: type(value) for row in sample for name, value in row.items() if value is not None}
    names = list(dict.fromkeys(name for row in sample for name in row))
    if {dict, list} & set(kinds.values()) or not all(
        name[:1].isalnum() and name.isprintable() for name in names
    ):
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
    quotes, lines = np.sum([(_count(piece, '"'), _count(piece, "\n")) for piece in _slices(block)], axis=0)
    accounted = quotes in (expected, expected + 2 * sum(table.null_count().row(0)))
    return table if accounted and lines == table.height else None


def decoded_as(kind: Format, texts: Sequence[Any], own: tuple[str, ...]) -> Iterator[list[Any]]:
    """The values of some texts, a few at a time, with only a format's fields and the `own` ones."""
    decoder = _pruning_decoder(frozenset([kind]), own, True)
    return (
        _decoded(texts[start : start + _SLICE_VALUES], decoder)
        for start in range(0, len(texts), _SLICE_VALUES)
    )


class _Unread:
    """Stands for a line that gave no value."""

    def __init__(self, reason: str | None) -> None:
        self.found: list[Found] = [(reason, {})] if reason else []


def _decoded(texts: Sequence[Any], decoder: Decoder) -> list[Any]:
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
        return _Unread(DAMAGED)


@lru_cache(maxsize=16)
def _pruning_decoder(kinds: frozenset[Format], own: tuple[str, ...], wrapped: bool) -> Decoder:
    tree = path_tree((*(path for kind in kinds for path in kind.paths), *own, *envelopes.PATHS * wrapped))
    for name in (name for kind in kinds for mark in kind.marks for name in mark.split()):
        tree.setdefault(name, {})
    wrappers = envelopes.WRAPPERS * wrapped
    record = _object_type({name: branch for name, branch in tree.items() if name not in wrappers})
    record.__annotations__.update(dict.fromkeys(wrappers, _or_anything(record)))
    return msgspec.json.Decoder(_or_anything(record))


def _object_type(tree: Tree) -> Any:
    fields: dict[str, Any] = {}
    for name, branch in tree.items():
        # A list's items are picked by their `type`, and each has the fields under that word.
        for word in branch.keys() & {"retweeted", "reposted"} if name.startswith("referenced_") else ():
            branch = {**branch, **branch[word], "type": {"": {}}}
        fields[name] = Any if "" in branch or "0" in branch else _or_anything(_object_type(branch))
    return TypedDict("Fields", fields, total=False)  # type: ignore[operator]


def _or_anything(record: Any) -> Any:
    simple = Union[record, str, int, float, bool, None]  # noqa: UP007
    return Union[simple, list[simple]]  # noqa: UP007
