"""Corrections of format 1, which knew a post without a network's id by its text, author and time."""

from collections.abc import Sequence

import polars as pl

from wordtree.read.posts.identity import SPREAD, ContentKeys, x_keys
from wordtree.text.cells import guarded

_QUARTER_HOUR = 15 * 60 * 10**6
# From one time zone to any other, the nearest first.
_SHIFTS = sorted(range(-26 * 4, 26 * 4 + 1), key=abs)
_SHORTEST_ID = 15
_REPEATS = 4


def first_keys(posts: pl.DataFrame) -> pl.Series:
    """The keys that format 1 gave to the posts of one file."""
    long_ids = posts.select(pl.when(pl.col("id").str.len_bytes() >= _SHORTEST_ID).then("id")).to_series()
    others = x_keys(long_ids).fill_null(ContentKeys().of(posts))
    return posts["_key"].zip_with(posts["_network"].is_not_null(), others)


def rows_by_first_keys(posts: pl.DataFrame, keys: Sequence[int]) -> dict[int, int]:
    """The row that each key stood for, allowing for another time zone and for capitals in the author's name."""
    wanted = pl.DataFrame({"key": keys}, {"key": pl.UInt64})
    found = dict(wanted.join(first_keys(posts).to_frame("key").with_row_index(), on="key").iter_rows())
    author, time = pl.col("author"), pl.col("created_at")
    as_they_were = (
        time,
        pl.coalesce("_wall", time).alias("created_at"),
        author.str.to_lowercase(),
        author.str.to_titlecase(),
        guarded(posts["text"]),  # Wordtree's own CSV was read with its apostrophes.
    )
    for change in as_they_were:
        wanted = wanted.filter(~pl.col("key").is_in(pl.Series(list(found), dtype=pl.UInt64).implode()))
        if wanted.is_empty():
            break
        by_content = ContentKeys()
        contents = by_content.contents(posts.with_columns(change))
        rows = pl.DataFrame({"content": contents, "nth": by_content.repeats(contents)}).with_row_index()
        guesses = _guesses(wanted).join(rows, on=["content", "nth"], maintain_order="left")
        found |= dict(guesses.unique("key", keep="first").select("key", "index").iter_rows())
    return found


def _guesses(wanted: pl.DataFrame) -> pl.DataFrame:
    """A key is a row's content, which has its time added in, and which repeat of that content it is."""
    shifts = [shift * _QUARTER_HOUR * SPREAD % (1 << 64) for shift in _SHIFTS]
    ways = pl.DataFrame({"shift": shifts}, {"shift": pl.UInt64})
    ways = ways.join(
        pl.select(nth=pl.int_range(_REPEATS, dtype=pl.UInt64)), how="cross", maintain_order="left"
    )
    guesses = ways.join(wanted, how="cross", maintain_order="left")
    return guesses.with_columns(content=(pl.col("key") ^ pl.col("nth")) + pl.col("shift"))
