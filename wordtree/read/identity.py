"""Which post a row is (`_key`), and which of several rows for one post to keep (`_version`)."""

from collections.abc import Iterable, Iterator

import polars as pl
from xxhash import xxh3_64_intdigest

# The version of a row that only says that its post was deleted. It replaces the post, and then itself.
DELETED = (1 << 63) - 1


def keys_of(names: pl.Series) -> pl.Series:
    """Keys are stored in collections, so they come from XXH3, whose values are fixed by its specification."""
    digests = list(map(xxh3_64_intdigest, names.cast(pl.Binary).to_list()))
    return pl.Series("_key", digests, dtype=pl.UInt64)


def with_keys(drafts: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Key one file's posts: by `_identity`, or else by content and which repeat of that content each is."""
    repeats = _Repeats()
    for draft in drafts:
        content = pl.concat_str(
            pl.col("created_at").to_physical().cast(str).fill_null(""),
            pl.col("author").fill_null(""),
            pl.col("_source").fill_null(""),
            "text",
            separator="\x1f",
        )
        anonymous = draft["_identity"].is_null()
        if not anonymous.any():
            yield draft.with_columns(keys_of(draft["_identity"]))
            continue
        keys = keys_of(draft.select(pl.coalesce("_identity", content)).to_series())
        yield draft.with_columns((keys ^ (repeats.count(keys) * anonymous.cast(pl.UInt64))).alias("_key"))


class _Repeats:
    """Counts how often each key has come before, in a few sorted runs of 8 bytes a post."""

    def __init__(self) -> None:
        self.runs: list[pl.Series] = []

    def count(self, keys: pl.Series) -> pl.Series:
        ordered = keys.sort()
        counts = pl.zeros(len(keys), pl.UInt64, eager=True)
        twice = ordered.filter(ordered == ordered.shift())
        if len(twice):
            rows = keys.is_in(twice.implode()).arg_true()
            nth = keys.gather(rows).to_frame().select(pl.int_range(pl.len()).over("_key")).to_series()
            counts.scatter(rows, nth)
        for run in self.runs:
            # Looking in order is several times quicker, and mostly finds nothing.
            if (run.gather(run.search_sorted(ordered).clip(0, len(run) - 1)) == ordered).any():
                counts += run.search_sorted(keys, "right") - run.search_sorted(keys, "left")
        while self.runs and len(self.runs[-1]) <= 2 * len(ordered):
            ordered = self.runs.pop().to_frame().merge_sorted(ordered.to_frame(), "_key").to_series()
        self.runs.append(ordered)
        return counts


def superseded(posts: pl.DataFrame) -> pl.Series:
    """True for each row that another replaces: the highest `_version` of a `_key` stays, and of equals the first.

    A deletion in a captured stream is a row too. It is superseded along with the post that it names.
    """
    dropped = (posts["_version"] == DELETED).alias("superseded")
    if posts["_key"].n_unique() == posts.height:
        return dropped
    rivals = posts.select("_key", "_version").with_row_index().filter(pl.col("_key").is_duplicated())
    ranked = rivals.sort("_version", descending=True, maintain_order=True)
    return dropped.scatter(ranked.filter(~pl.col("_key").is_first_distinct())["index"], True)
