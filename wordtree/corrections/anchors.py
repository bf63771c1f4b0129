"""Finding a corrected post again, in a file that may since have been sorted, extended or retouched.

A correction is kept with its post's key, which holds while the file is unchanged, and with an *anchor*: digests of
the post's cells, from which none of its text can be read.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
import polars as pl
from xxhash import xxh3_64_intdigest

from wordtree.common.cached import cached
from wordtree.corrections.format_1 import rows_by_first_keys
from wordtree.read.posts.identity import IS_POST, digests
from wordtree.read.posts.matching import LONG_TEXT
from wordtree.read.posts.table import other_columns


class _Anchor(msgspec.Struct):
    text: int
    author: int | None
    times: list[int]
    """Its time as it was read, and as it reads with no options."""
    cells: dict[int, int]
    nth: int = 0
    """Which it is of the rows that are alike in all of this."""
    margin: int | None = None
    """In how many cells the nearest other row differed, if only cells told the two apart."""

    def contradicts(self, other: "_Anchor") -> bool:
        authors = None not in (self.author, other.author) and self.author != other.author
        return authors or bool(self.times and other.times and all(map(int.__ne__, self.times, other.times)))

    def distance(self, other: "_Anchor") -> int:
        lacking = (self.author is None) != (other.author is None) or bool(self.times) != bool(other.times)
        return lacking + sum(other.cells.get(name, value) != value for name, value in self.cells.items())


class Anchors:
    """The rows of one input as they were read. `_key` is the post that each became."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self._rows = rows.with_columns(_own_key=pl.col("_own_key" if "_own_key" in rows else "_key"))

    @cached
    def posts(self) -> pl.DataFrame:
        return self._rows.filter(IS_POST)

    def by_key(self, own_keys: Iterable[int]) -> dict[int, int]:
        """The post that each of the input's own keys became."""
        wanted = pl.col("_own_key").is_in(pl.Series(list(own_keys), dtype=pl.UInt64).implode())
        return dict(self.posts.select("_own_key", "_key").filter(wanted).reverse().iter_rows())

    def made_for(self, keys: Iterable[int]) -> dict[int, tuple[int, str]]:
        """The own key and the anchor of each of some posts that the input has."""
        wanted = self.posts["_key"].is_in(pl.Series(list(keys), dtype=pl.UInt64).implode())
        alike = self._with_texts(self._texts.filter(wanted))
        made = {}
        for key, own_key, text in (
            self.posts.select("_key", "_own_key", self._texts.alias("text")).filter(wanted).rows()
        ):
            place = next(n for n, (row, _) in enumerate(alike[text]) if row["_key"] == key)
            anchor = alike[text][place][1]
            gaps = {
                n: anchor.distance(it) for n, (_, it) in enumerate(alike[text]) if not anchor.contradicts(it)
            }
            nth = sum(n < place and not gap for n, gap in gaps.items())
            placed = msgspec.structs.replace(
                anchor, nth=nth, margin=min(filter(None, gaps.values()), default=None)
            )
            made[key] = own_key, msgspec.json.encode(placed).decode()
        return made

    def find(self, saved: Mapping[int, str | None]) -> dict[int, int]:
        """The post that each saved key and anchor stands for, if it is still here."""
        found = self.by_key(saved)
        moved = {key: text for key, text in saved.items() if key not in found}
        anchors = {key: msgspec.json.decode(text, type=_Anchor) for key, text in moved.items() if text}
        alike = self._with_texts([each.text for each in anchors.values()]) if anchors else {}
        for key, anchor in anchors.items():
            if nearest := _nearest(anchor, alike[anchor.text]):
                found[key] = nearest[min(anchor.nth, len(nearest) - 1)]
        if first := [key for key, text in moved.items() if not text]:
            found |= {
                key: self.posts["_key"][row] for key, row in rows_by_first_keys(self.posts, first).items()
            }
        return found

    @cached
    def _texts(self) -> pl.Series:
        return digests(self.posts["text"])

    def _with_texts(self, texts: Iterable[int]) -> dict[int, list[tuple[dict[str, Any], _Anchor]]]:
        rows = self._texts.is_in(pl.Series(list(texts), dtype=pl.UInt64).implode())
        posts, names = self.posts.filter(rows), ("id", "url", *other_columns(self.posts))
        posts = posts.with_columns(
            pl.col("created_at").dt.epoch("us"),
            _wall=pl.coalesce("_wall", "created_at").dt.epoch("us"),
            _row=pl.col("text").str.contains(LONG_TEXT),
        )
        found = defaultdict(list)
        for text, row in zip(self._texts.filter(rows), posts.iter_rows(named=True), strict=True):
            author = _digest(row["author"]) if row["author"] else None
            times = [row["created_at"], row["_wall"]] if row["created_at"] is not None else []
            cells = {_digest(name): _digest(row[name]) for name in names if row[name]}
            found[text].append(
                ({"_key": row["_key"], "is_long": row["_row"]}, _Anchor(text, author, times, cells))
            )
        return found


def _digest(text: str) -> int:
    return xxh3_64_intdigest(text.casefold().encode())


def _nearest(anchor: _Anchor, alike: list[tuple[dict[str, Any], _Anchor]]) -> list[int]:
    """The keys of the rows that fit best. Any with a long text will do, since a correction holds for its copies."""
    fits = [
        ((anchor.contradicts(other), anchor.distance(other)), row["_key"])
        for row, other in alike
        if row["is_long"]
        or not (anchor.contradicts(other) or (anchor.margin and anchor.distance(other) >= anchor.margin))
    ]
    best = min((fit for fit, _ in fits), default=None)
    return [key for fit, key in fits if fit == best]
