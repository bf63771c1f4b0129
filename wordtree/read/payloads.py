"""Parsed JSON to drafts. Files and live sources share this."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import polars as pl

from wordtree.read import limits
from wordtree.read.drafts import draft_posts
from wordtree.read.envelopes import Found, Removal, unwrap
from wordtree.read.fields import Record, flatten, path_tree, pick, text_column
from wordtree.read.formats import NOT_POSTS, Format
from wordtree.read.identity import DELETED, keys_of
from wordtree.read.reading import NoPostsError, Reading
from wordtree.read.table import finish, joined
from wordtree.read.tables import TableReader, numbered, with_text_column

TOO_DEEP = f"nested more than {limits.JSON_DEPTH} deep"

_SAMPLE = 50
_OWN_FIELDS = 30
_LABELS = ("label", "sentiment", "class", "categor", "topic", "emotion", "code", "stance", "rotulo")

_tree_of = lru_cache(maxsize=256)(path_tree)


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
        if type(k) is str and k.isprintable() and k[:1].isalpha() and "." not in k
    ]
    if len(names) > _OWN_FIELDS:
        names = [name for name in names if any(label in name.lower() for label in _LABELS)]
    return tuple(names[:_OWN_FIELDS])


class PayloadReader:
    """Makes drafts from what `found_in` found in one file, a batch at a time."""

    def __init__(self, reading: Reading, *, deletions: bool = True, whole: bool = False) -> None:
        self.reading, self.deletions = reading, deletions
        self.table = TableReader(reading, whole=whole)
        self.has_posts = False

    def draft(self, found: Sequence[Found], numbers: Sequence[int]) -> pl.DataFrame:
        """One draft, in order, from things of any formats. Each has the number of its line or item."""
        groups: defaultdict[Any, list[int]] = defaultdict(list)
        for index, (kind, _) in enumerate(found):
            groups[Removal if type(kind) is Removal else kind].append(index)
        self.has_posts |= any(isinstance(kind, Format) for kind in groups)
        drafts = []
        for kind, indexes in groups.items():
            rows = [numbers[n] for n in indexes]
            if isinstance(kind, str):
                self.reading.skip(kind, rows)
            elif kind is Removal:
                drafts.append(self._deletions([found[n][0] for n in indexes], rows))
            else:
                drafts.append(self.draft_alike(kind, [found[n][1] for n in indexes], rows))
        drafts = [draft for draft in drafts if draft.height]
        if len(drafts) < 2:
            return drafts[0] if drafts else pl.DataFrame()
        return pl.concat(drafts, how="diagonal").sort("_row", maintain_order=True)

    def draft_alike(
        self, kind: Format | None, records: Sequence[Record], rows: Sequence[int]
    ) -> pl.DataFrame:
        """A draft from records that all have one format, or none."""
        if kind is None:
            return self._own_rows(records, rows)
        self.reading.kinds[kind.name] = None
        paths = (*kind.paths, *own_fields(records[:: len(records) // _SAMPLE + 1]))
        if chosen := self.reading.text_column:
            paths += (chosen,)
        columns = [c for c in pick(records, _tree_of(paths)) if c.null_count() < len(c)]
        fields = pl.DataFrame([*columns, pl.Series("_row", rows, dtype=pl.Int64)])
        texts = [pl.col(path) for path in (*kind.title, *kind.text, *kind.original) if path in fields]
        if not kind.html:
            textless = pl.all_horizontal(pl.col("_row").is_not_null(), *(text.is_null() for text in texts))
            fields = self.reading.without(fields, "without text", textless)
        return draft_posts(fields, with_text_column(kind, fields.columns, self.reading), self.reading)

    def _own_rows(self, records: Sequence[Record], rows: Sequence[int]) -> pl.DataFrame:
        columns = flatten(records, self.reading) or [text_column("text", [None] * len(rows))]
        return self.draft_table(numbered(pl.DataFrame(columns), rows))

    def draft_table(self, table: pl.DataFrame) -> pl.DataFrame:
        """A draft from numbered records in no known format. Among an export's posts, they may be anything."""
        try:
            return self.table.draft(table)
        except NoPostsError:
            if not self.has_posts:
                raise
            self.reading.skip(NOT_POSTS, table["_row"])
            return pl.DataFrame()

    def _deletions(self, removals: list[Any], rows: list[int]) -> pl.DataFrame:
        """Rows that stand for deleted posts, for `superseded` to apply wherever the posts themselves are."""
        self.reading.skip("deletion notice{s}", rows)
        named = [
            (f"{r.network}:{r.name}", row)
            for r, row in zip(removals, rows, strict=True)
            if r.by == "identity"
        ]
        if not (named and self.deletions):
            return pl.DataFrame()
        names, numbers = zip(*named, strict=True)
        draft = pl.DataFrame([text_column("_identity", names), pl.Series("_row", numbers)])
        return draft.with_columns(text=pl.lit(""), _version=pl.lit(DELETED, pl.Int64))


def draft_payloads(payloads: Sequence[Any], reader: PayloadReader, first: int = 1) -> pl.DataFrame:
    """A draft from payloads that are numbered from `first`."""
    column = reader.reading.text_column
    pairs = [(found, n) for n, payload in enumerate(payloads, first) for found in found_in(payload, column)]
    return reader.draft([found for found, _ in pairs], [n for _, n in pairs])


def posts_from_payloads(payloads: Sequence[Any], reading: Reading | None = None) -> pl.DataFrame:
    """The posts table for parsed JSON of any known shape: pages, stream events, statuses or plain records.

    What is not a post is passed over, and counted in `reading.skipped`. An edit has the `_key` of the post
    that it changes, and a higher `_version`. A Mastodon event is `{"event": name, "payload": data}`.
    """
    reading = reading or Reading(name="the payloads", place="item")
    reader = PayloadReader(reading, deletions=False)
    reader.has_posts = True
    return joined(finish([draft_payloads(payloads, reader)], reading))


@dataclass(frozen=True)
class Removals:
    """What some events take back."""

    keys: tuple[int, ...] = ()  # Posts, by `_key`.
    mastodon_ids: tuple[
        str, ...
    ] = ()  # Mastodon posts, by `id`, which holds only on the server that sent it.
    authors: tuple[str, ...] = ()  # Bluesky accounts that are no longer active, as in the `did` column.


def removals_in(payloads: Iterable[Any]) -> Removals:
    """The posts and authors that the delete and account events among the payloads name."""
    events = [kind for payload in payloads for kind, _ in found_in(payload) if isinstance(kind, Removal)]
    identities = [f"{event.network}:{event.name}" for event in events if event.by == "identity"]
    return Removals(
        keys=tuple(keys_of(text_column("", identities))),
        mastodon_ids=tuple(event.name for event in events if event.by == "id"),
        authors=tuple(event.name for event in events if event.by == "author"),
    )
