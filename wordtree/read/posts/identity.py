"""Which post a row is (`_key`), and which of several rows for one post to keep (`_version`).

A post with an id on its network is known by that id. Any other is known by its place in its file, so that rows
which merely look alike stay apart. `matching` then finds the rows of different files that are one post.
"""

from collections.abc import Iterable, Iterator

import polars as pl
from xxhash import xxh3_64_intdigest

from wordtree.read.context import ReadContext

# The version of a row that only says that its post was deleted. It replaces the post, and then itself.
DELETED = (1 << 63) - 1
# The version of a table's row that holds no post. Only `classify` shows it, to stay in line with the table.
NO_POST = -1
IS_POST = pl.col("_version").is_between(NO_POST, DELETED, closed="none")
# Any large odd number: multiplying by it spreads a time or an id over all 64 bits.
SPREAD = 0x1E3779B97F4A7C15
_OPENING_SENTENCES = 10


def digests(texts: pl.Series) -> pl.Series:
    """Keys are stored, so they come from XXH3, whose values are fixed by its specification. Nulls stay."""
    if texts.has_nulls():
        rows = texts.is_not_null().arg_true()
        keys = pl.repeat(None, len(texts), dtype=pl.UInt64, eager=True).alias("_key")
        return keys.scatter(rows, digests(texts.gather(rows))) if len(rows) else keys
    data = texts.cast(pl.Binary)
    # Short slices reuse the same memory, which halves the time.
    slices = (data.slice(start, 4096).to_list() for start in range(0, max(len(data), 1), 4096))
    return pl.concat(
        [pl.Series("_key", list(map(xxh3_64_intdigest, it)), pl.UInt64) for it in slices], rechunk=True
    )


def with_keys(drafts: Iterable[pl.DataFrame], reading: ReadContext) -> Iterator[pl.DataFrame]:
    """Give one file's rows their `_key`, and the `_file` that they share."""
    by_content = ContentKeys()
    for draft in drafts:
        if reading.digest is None:
            reading.digest = xxh3_64_intdigest(draft.write_csv().encode())
        keys = network_keys(draft["_network"], draft["_identity"])
        # The entries of a feed and the sentences of a document move about, and keep their words.
        moving = keys.is_null() & ~_is_placed(draft)
        if moving.any():
            timed = draft.with_columns(created_at=pl.coalesce("_wall", "created_at"))
            keys = by_content.of(timed).zip_with(moving, keys)
        if keys.has_nulls():
            places = pl.int_range(reading.rows, reading.rows + draft.height, dtype=pl.UInt64, eager=True)
            placed = (places + pl.Series([reading.digest], dtype=pl.UInt64)) * SPREAD
            # Another reading may take its text from another column of the same rows.
            keys = keys.fill_null(placed + digests(draft["text"]) if reading.lasting_keys else placed)
        reading.rows += draft.height
        yield draft.with_columns(_key=keys, _file=pl.lit(reading.digest, pl.UInt64))


def moved_down(posts: pl.DataFrame, rows: int) -> pl.DataFrame:
    """Posts with the keys that they would have with so many more rows above them."""
    return posts.with_columns(_key=posts["_key"] + _is_placed(posts).cast(pl.UInt64) * rows * SPREAD)


def _is_placed(posts: pl.DataFrame) -> pl.Series:
    return posts["_network"].is_null() & posts["_source"].is_null()


def network_keys(networks: pl.Series, ids: pl.Series) -> pl.Series:
    """The key of each id, or null. An id on X is a number already. Any other is hashed with its network's name."""
    keys = (x_keys(ids) * (networks == "x").cast(pl.UInt64).replace(0, None)).alias("_key")
    return keys if keys.count() == ids.count() else keys.fill_null(digests(networks + ":" + ids))


def x_keys(ids: pl.Series) -> pl.Series:
    return ids.cast(pl.UInt64, strict=False) * SPREAD


class ContentKeys:
    """Keys from a row's author, document, text and time, and from which repeat of those it is."""

    def __init__(self) -> None:
        self._documents: dict[str, str] = {}
        self._runs: list[pl.Series] = []

    def of(self, rows: pl.DataFrame) -> pl.Series:
        contents = self.contents(rows)
        return contents ^ self.repeats(contents)

    def contents(self, rows: pl.DataFrame) -> pl.Series:
        parts = (pl.col("author").fill_null(""), self._document(rows), "text")
        written = rows.select(pl.concat_str(parts, separator="\x1f")).to_series()
        time = rows["created_at"].to_physical().fill_null(0).reinterpret(signed=False)
        return digests(written) + time * SPREAD

    def repeats(self, keys: pl.Series) -> pl.Series:
        """How often each has come before. They are kept in a few sorted runs, of 8 bytes a row."""
        ordered = keys.sort()
        counts = keys.to_frame().select(pl.int_range(pl.len(), dtype=pl.UInt64).over("_key")).to_series()
        for run in self._runs:
            counts += run.search_sorted(keys, "right") - run.search_sorted(keys, "left")
        while self._runs and len(self._runs[-1]) <= 2 * len(ordered):
            ordered = self._runs.pop().to_frame().merge_sorted(ordered.to_frame(), "_key").to_series()
        self._runs.append(ordered)
        return counts

    def _document(self, rows: pl.DataFrame) -> pl.Expr:
        """A document is known by its opening, since its path may be typed in many ways."""
        if not rows["_source"].count():
            return pl.lit("")
        openings = rows.group_by("_source").agg(pl.col("text").head(_OPENING_SENTENCES).str.join("\n"))
        for source, name in zip(openings["_source"], digests(openings["text"]), strict=True):
            self._documents.setdefault(source, str(name))
        return pl.col("_source").replace(self._documents).fill_null("")


def superseded(posts: pl.DataFrame) -> pl.Series:
    """True for each row that another replaces: the highest `_version` of a `_key` stays, and of equals the first.

    A deletion in a captured stream is a row too. It is superseded along with the post that it names.
    """
    dropped = ~posts.select(IS_POST.alias("superseded")).to_series()
    rivals = _rivals(posts.select("_key", "_version"))
    return dropped.scatter(rivals.filter(~pl.col("_key").is_first_distinct())["_place_in_table"], True)


def completed(posts: pl.DataFrame) -> pl.DataFrame:
    """The same rows, with what each lacks taken from the lesser copies of its post."""
    rivals = _rivals(posts)
    lacking = [each.name for each in rivals if 0 < each.null_count() < rivals.height]
    filled = rivals.select(
        pl.nth(rivals.get_column_index(name)).backward_fill().over("_key") for name in lacking
    )
    return posts.with_columns(
        posts[each.name].clone().scatter(rivals["_place_in_table"], each)
        for each in filled
        if each.null_count() < rivals[each.name].null_count()
    )


def _rivals(posts: pl.DataFrame) -> pl.DataFrame:
    """The rows that share their key with another, the best first."""
    keys = posts["_key"]
    rows = keys.is_duplicated().arg_true() if keys.n_unique() < len(keys) else pl.Series(dtype=pl.UInt32)
    rivals = posts[rows].with_columns(_place_in_table=rows)
    return rivals.sort("_version", descending=True, maintain_order=True)
