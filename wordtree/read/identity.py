"""Which post a row is (`_key`), and which of several rows for one post to keep (`_version`)."""

from collections.abc import Callable, Iterable, Iterator

import polars as pl
from xxhash import xxh3_64_intdigest

from wordtree.read.reading import Reading

# The version of a row that only says that its post was deleted. It replaces the post, and then itself.
DELETED = (1 << 63) - 1
_OPENING_SENTENCES = 10
_SPREAD = (
    0x1E3779B97F4A7C15  # Any large odd number: multiplying by it spreads a time or an id over all 64 bits.
)


def _lasting_hash(names: pl.Series) -> pl.Series:
    """Keys are stored in collections, so they come from XXH3, whose values are fixed by its specification."""
    data = names.cast(pl.Binary)
    # Short slices reuse the same memory, which halves the time.
    slices = (data.slice(start, 4096).to_list() for start in range(0, max(len(data), 1), 4096))
    return pl.concat(
        [pl.Series("_key", list(map(xxh3_64_intdigest, it)), pl.UInt64) for it in slices], rechunk=True
    )


def with_keys(drafts: Iterable[pl.DataFrame], reading: Reading) -> Iterator[pl.DataFrame]:
    """Key one file's posts: by `_identity`, or else by content and which repeat of that content each is."""
    digest = _lasting_hash if reading.lasting_keys else pl.Series.hash
    repeats, rows = _Repeats(), 0
    documents: dict[str, str] = {}
    for draft in drafts:
        anonymous = draft["_identity"].is_null()
        if not anonymous.any():
            keys = _named_keys(draft, digest)
        elif reading.alone and not reading.lasting_keys:
            # With no other file to meet, a post that has no id is simply itself.
            keys = pl.int_range(rows, rows + draft.height, dtype=pl.UInt64, eager=True)
        else:
            parts = (pl.col("author").fill_null(""), _documents(draft, documents, digest), "text")
            content = draft.select(pl.concat_str(parts, separator="\x1f")).to_series()
            time = draft["created_at"].to_physical().fill_null(0).reinterpret(signed=False)
            keys = (digest(content) + time * _SPREAD).alias("_key")
            keys ^= repeats.count(keys)
        if anonymous.any() and not anonymous.all():
            keys = keys.zip_with(anonymous, _named_keys(draft, digest))
        rows += draft.height
        yield draft.with_columns(_key=keys)


def _documents(
    draft: pl.DataFrame, known: dict[str, str], digest: Callable[[pl.Series], pl.Series]
) -> pl.Expr:
    """Which document each sentence is in. One is known by its opening, since its path may be typed in many ways."""
    if not draft["_source"].count():
        return pl.lit("")
    openings = draft.group_by("_source").agg(pl.col("text").head(_OPENING_SENTENCES).str.join("\n"))
    for source, name in zip(openings["_source"], digest(openings["text"]), strict=True):
        known.setdefault(source, str(name))
    return pl.col("_source").replace(known).fill_null("")


def _named_keys(draft: pl.DataFrame, digest: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """An id on X is a number already. Any other is hashed with the name of its network."""
    number = pl.when(pl.col("_network") == "x").then(pl.col("_identity").cast(pl.UInt64, strict=False))
    keys = draft.select(number).to_series() * _SPREAD
    if not keys.has_nulls():
        return keys
    return keys.fill_null(digest((draft["_network"] + ":" + draft["_identity"]).fill_null("")))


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
