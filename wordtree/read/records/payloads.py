"""Parsed JSON to drafts. Files and live sources share this."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import polars as pl

from wordtree.languages import N_
from wordtree.read.context import NoPostsError, ReadContext
from wordtree.read.envelopes import Found, unwrap
from wordtree.read.formats import NOT_POSTS, Format
from wordtree.read.posts.identity import NO_POST
from wordtree.read.posts.table import RESERVED
from wordtree.read.records.drafts import draft_posts
from wordtree.read.records.fields import Record, Tree, flatten, path_tree, pick, text_column
from wordtree.read.records.tables import TableReader, check_width, numbered, with_chosen_columns

TOO_DEEP = N_("{n} nested more than {depth} deep")

_SAMPLE = 50
_OWN_FIELDS = 36
_LABELS = ("label", "sentiment", "class", "categor", "topic", "emotion", "code", "stance", "rotulo")

_PLUMBING = re.compile(
    r"in_reply_to_|.*_str$|truncated|favou?rited|retweeted|filter_level|timestamp_ms|kind|[^a-zA-Z]"
)


def found_in(payload: Any, text_column: str | None = None) -> list[Found]:
    """What a payload holds. It may be anything at all."""
    try:
        found = unwrap(payload)
    except RecursionError:
        return [(TOO_DEEP, {})]
    # A record with the field that the user named is a row, even if it has lists that look like rows too.
    is_row = text_column and type(payload) is dict and type(payload.get(text_column)) is str
    return [(None, payload)] if is_row and not (found and isinstance(found[0][0], Format)) else found


def own_fields(records: Sequence[Record]) -> tuple[str, ...]:
    """The simple fields that an export's records keep as columns. Of a great many, only likely labels."""
    simple = (k for r in records for k, v in r.items() if type(v) in (str, int, float, bool))
    names = [
        k
        for k in dict.fromkeys(simple)
        if type(k) is str
        and k.isprintable()
        and k not in RESERVED
        and k
        and not _PLUMBING.match(k)
        and "." not in k
    ]
    if len(set().union(*records)) > _OWN_FIELDS:
        names = [name for name in names if any(label in name.lower() for label in _LABELS)]
    return tuple(names[:_OWN_FIELDS])


class PayloadReader:
    """Gathers what `found_in` finds in one file as columns, and makes a draft of them when asked."""

    def __init__(self, reading: ReadContext, *, whole: bool = False) -> None:
        self.reading = reading
        self.table = TableReader(reading, whole=whole)
        self.has_posts = False
        self.waiting = 0
        self._fields: defaultdict[Format | None, list[pl.DataFrame]] = defaultdict(list)
        self._trees: dict[Format, Tree] = {}

    def add(self, found: Sequence[Found], numbers: Sequence[int]) -> None:
        """Take things of any formats. Each has the number of its line or item."""
        if (
            found
            and len(kinds := {kind for kind, _ in found}) == 1
            and isinstance(only := kinds.pop(), Format)
        ):
            self.add_alike(only, [record for _, record in found], numbers)
            return
        groups: defaultdict[Format | str | None, list[int]] = defaultdict(list)
        for index, (kind, _) in enumerate(found):
            groups[kind].append(index)
        for kind, indexes in groups.items():
            rows = [numbers[n] for n in indexes]
            if isinstance(kind, str):
                self.reading.skip(kind, rows)
            else:
                self.add_alike(kind, [found[n][1] for n in indexes], rows)

    def add_alike(self, kind: Format | None, records: Sequence[Record], rows: Sequence[int]) -> None:
        """Take records that all have one format, or none."""
        self.waiting += len(records)
        if kind is None:
            columns = flatten(records, self.reading) or [text_column("text", [None] * len(rows))]
            self._fields[None].append(numbered(pl.DataFrame(columns), rows))
            return
        if kind not in self._trees:
            chosen = self.reading.chosen_columns.values()
            self._trees[kind] = path_tree((*kind.paths, *own_fields(records[:_SAMPLE]), *chosen))
            self.reading.kinds[kind.name] = None
            self.has_posts = True
        numbers = pl.Series("_row", rows, dtype=pl.Int64)
        self._fields[kind].append(pl.DataFrame([*pick(records, self._trees[kind]), numbers]))

    def draft(self) -> pl.DataFrame:
        """One draft, in order, of all that was added since the last."""
        drafts = []
        for kind, pieces in self._fields.items():
            check_width(len({name for piece in pieces for name in piece.columns}), self.reading)
            fields = pl.concat(pieces, how="diagonal", rechunk=True)
            fields = fields if fields["_row"].is_sorted() else fields.sort("_row", maintain_order=True)
            if kind is None:
                drafts.append(self.draft_table(fields))
            else:
                drafts.append(
                    draft_posts(fields, with_chosen_columns(kind, fields.columns, self.reading), self.reading)
                )
        self._fields.clear()
        self.waiting = 0
        drafts = [draft for draft in drafts if draft.height]
        if len(drafts) < 2:
            return drafts[0] if drafts else pl.DataFrame()
        return pl.concat(drafts, how="diagonal").sort("_row", maintain_order=True)

    def draft_table(self, table: pl.DataFrame) -> pl.DataFrame:
        """A draft from numbered records in no known format. Among an export's posts, they may be anything."""
        try:
            # Nobody lays JSON beside its answers as they do a sheet, so a repeated post needs no second line.
            return self.table.draft(table).with_columns(_in_table=pl.col("_version") == NO_POST)
        except NoPostsError:
            if not self.has_posts:
                raise
            self.reading.skip(NOT_POSTS, table["_row"])
            return pl.DataFrame()


def draft_payloads(payloads: Sequence[Any], reader: PayloadReader, first: int = 1) -> pl.DataFrame:
    """A draft from payloads that are numbered from `first`."""
    column = reader.reading.text_column
    pairs = [(found, n) for n, payload in enumerate(payloads, first) for found in found_in(payload, column)]
    reader.add([found for found, _ in pairs], [n for _, n in pairs])
    return reader.draft()
