"""From the rows that were read to the posts: each once, in its latest version, unless it was deleted."""

from collections.abc import Iterable

import polars as pl

from wordtree.read.posts.deletions import taken_back
from wordtree.read.posts.identity import DELETED, IS_POST, NO_POST, completed, superseded
from wordtree.read.posts.table import joined, other_columns
from wordtree.text.keyword import Keyword


def settled(batches: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Batches as one table of posts."""
    rows = joined(batches)
    return _without(rows, superseded(rows))


def as_listed(rows: pl.DataFrame) -> pl.DataFrame:
    """The posts, and among them every other row of a table, but for the empty ones at its end."""
    if "_in_table" not in rows:
        return settled([rows])
    cells = rows.select(map(pl.nth, map(rows.get_column_index, ("id", "author", *other_columns(rows)))))
    filled = (rows["_version"] != NO_POST) | cells.select(
        pl.any_horizontal(pl.all().is_not_null())
    ).to_series()
    inside = pl.col("filled").cum_max(reverse=True).over("_file")
    listed = rows.select("_in_table", "_file", filled=filled).select(
        pl.col("_in_table").fill_null(False) & inside
    )
    return _without(rows, superseded(rows) & ~listed.to_series())


def worth_keeping(rows: pl.DataFrame, keyword: Keyword) -> pl.Series:
    """The rows that may have a keyword, and the notices that may delete one of those."""
    return keyword.may_match(rows["text"]) | (rows["_version"] == DELETED)


def ledger_of(rows: pl.DataFrame, kept: pl.Series) -> pl.DataFrame:
    """What must be known of all the rows, to settle those that are kept."""
    shown = (rows[name] for name in ("created_at", "author", "lang", "url", *other_columns(rows)))
    # A number that differs between rows that have different cells filled.
    shape = pl.zeros(rows.height, pl.UInt32, eager=True)
    for column in (each for each in shown if each.count()):
        mark = pl.Series([column.name]).hash().cast(pl.UInt32, wrap_numerical=True)
        shape += column.is_not_null().cast(pl.UInt32) * mark if column.has_nulls() else mark
    return rows.select("_key", "_version", kept=kept, shape=shape)


def settled_among(ledger: pl.DataFrame, kept: pl.DataFrame) -> pl.DataFrame | None:
    """`settled`, of the rows that were kept. None if one that was not has something that one of these lacks."""
    dropped = superseded(ledger)
    if dropped.any():
        rivals = ledger.filter(IS_POST, pl.col("_key").is_in(kept.filter(IS_POST)["_key"].implode()))
        mixed = (~pl.col("kept")).any() & (pl.col("shape").n_unique() > 1)
        if rivals.group_by("_key").agg(mixed=mixed)["mixed"].any():
            return None
    return _without(kept, dropped.filter(ledger["kept"]))


def _without(rows: pl.DataFrame, dropped: pl.Series) -> pl.DataFrame:
    if dropped.any() or (rows["_version"] == DELETED).any():
        rows = completed(rows).filter(~(dropped | taken_back(rows)))
    return rows.drop("_in_table", "_own_key", strict=False)
