"""Finds the rows of one file that are posts which another file has already given.

Two shops may each have "Great service" on the same day, and one export may overlap the next. So rows are first
*paired*, if they have the same text and do not contradict each other. A pair is then *believed* only if it cannot
be chance: by what the two rows share, or by the rows around them. In doubt, both stay.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from polars import col

from wordtree.common.arrays import Growing, maybe_among, run_starts
from wordtree.read.posts.identity import IS_POST
from wordtree.read.posts.table import NO_WALL, other_columns
from wordtree.text.patterns import REPOST_PREFIX

# Six words or more. Shorter texts agree by chance.
LONG_TEXT = r"(?:\S+\s+){5}\S|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{12}"
_MINUTE = 60_000_000
_DAY = 1440 * _MINUTE
# Rows are paired by each of these in turn, the strictest first.
_WAYS = (
    ("text", "author", "id", "wall", "cells"),
    ("text", "author", "id", "time", "cells"),
    ("text", "author", "id", "wall"),
    ("text", "author", "id", "time"),
    ("text", "id"),
    ("text",),
)
# So many different texts, or so many rows, do not come in the same order by chance.
_TEXTS_IN_STEP, _ROWS_IN_STEP = 5, 30
_CELL = "cell "


def marks_of(rows: pl.DataFrame) -> pl.DataFrame:
    """What rows are compared by, in a small part of their size."""

    def mark(values: pl.Expr) -> pl.Expr:
        return pl.when(values != "").then(values.hash().cast(pl.UInt32, wrap_numerical=True))

    text, ids = col("text"), col("id")
    dated = col("_wall").to_physical().ne_missing(NO_WALL)
    on_x = (col("_network") == "x") & IS_POST
    linked = col("url").str.contains("/status/", literal=True).fill_null(False)
    marks = rows.select(
        key="_key",
        file="_file",
        text=pl.when(IS_POST, col("_source").is_null()).then(text.hash()),
        author=mark(col("author").str.to_lowercase()),
        id=mark(ids),
        time=pl.when(dated).then(col("created_at").to_physical()),
        wall=pl.when(dated).then(pl.coalesce("_wall", "created_at").to_physical()),
        named=col("_network").is_not_null(),
        long=text.str.contains(LONG_TEXT),
        long_id=(ids.str.len_bytes() >= 15).fill_null(False),
        random_id=((ids.str.len_bytes() >= 16) & ids.str.contains(r"\d[A-Za-z]")).fill_null(False),
        guessed=(on_x & ~linked).fill_null(False),
        # Twelve bytes take no room beyond the string's own header.
        opening=pl.when(on_x & ~linked).then(text).when(on_x).then(text.str.head(30)),
    )
    if marks["opening"].count():
        body = col("opening").str.replace(REPOST_PREFIX, "").str.strip_chars().str.strip_chars_end("….")
        marks = marks.with_columns(opening=pl.when("guessed").then(body + "").otherwise(body.str.head(12)))
    others = rows.select(pl.nth(rows.get_column_index(name)) for name in ("url", *other_columns(rows)))
    cells = [each.to_frame("cell").select(mark(col("cell")).alias(_CELL + each.name)) for each in others]
    filled = [each.to_series() for each in cells if each.to_series().count()]
    total = sum((each.fill_null(0) for each in filled), pl.zeros(rows.height, pl.UInt32, eager=True))
    # Where the author and the minute decide, single cells are never looked at.
    decided = marks.select((col("author").is_not_null() & (col("wall") % _DAY != 0)).all(ignore_nulls=False))
    return marks.with_columns(*([] if decided.item() else filled), cells=total)


class Matcher:
    """Remembers the posts that it is given. A file that is `growing` may have more rows than it has shown so far."""

    def __init__(self, held: Iterable[pl.DataFrame] = (), *, growing: bool = False) -> None:
        self._growing = growing
        self._marks = pl.DataFrame()
        self._texts, self._keys = (Growing(np.empty(0, np.uint64)) for _ in range(2))
        self._sizes = Counter[int | None]()
        self._adopted = pl.DataFrame(schema=dict.fromkeys(("key", "held_key", "file"), pl.UInt64))
        for posts in held:
            self._remember(marks_of(posts))

    def __len__(self) -> int:
        return self._marks.height

    def matched(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The same rows, each with the `_key` of the post that it is. The one that it came with is `_own_key`."""
        return rows.with_columns(_own_key="_key", _key=self.keys_for(marks_of(rows)))

    def keys_for(self, marks: pl.DataFrame) -> pl.Series:
        keys = [marks["key"].clear()]
        for new, has_rivals in self._pieces(marks):
            found = self._keys_in_one_file(new) if has_rivals else new["key"]
            keys.append(found)
            self._remember(new.with_columns(key=found).filter(~self._are_held(found)) if has_rivals else new)
        return pl.concat(keys)

    def _pieces(self, marks: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, bool]]:
        """Each file that shares a text or a key with an earlier one, and the others in runs, which is quicker."""
        held = self._rivals(marks)
        rival = pl.any_horizontal(
            (col("file").first().over(name).ne_missing(col("file")) & col(name).is_not_null())
            | (col(name).is_in(held[name].implode()) if held.height else False)
            for name in ("text", "key")
        )
        starts = run_starts(marks["file"].to_numpy())
        if marks.height:
            rivalled = np.logical_or.reduceat(
                marks.select(rival.fill_null(False)).to_series().to_numpy(), starts
            )
            opening = rivalled | np.append(True, rivalled[:-1])
            for (start, end), has_rivals in zip(
                pairwise([*starts[opening], marks.height]), rivalled[opening], strict=True
            ):
                yield marks[start:end], has_rivals

    def _keys_in_one_file(self, new: pl.DataFrame) -> pl.Series:
        file, held = new["file"][0], self._rivals(new)
        new = _with_keys_of(self._adopted, new).with_row_index("row")
        pairs = _joined(new, held.unique("key", keep="first", maintain_order=True), ["key"])
        # Two tables' own long ids are the same by chance. The later row is given another key.
        strangers = pairs.filter(_are_strangers(pairs))["row"]
        if len(strangers):
            key = (
                pl.when(col("row").is_in(strangers.implode())).then(col("key") + col("text")).otherwise("key")
            )
            new = new.with_columns(key=key)
            pairs = _joined(new, (held := self._rivals(new)).unique("key", keep="first"), ["key"])
        found = [_verdicts(pairs, sure=pl.lit(True), exact=pl.lit(True))]
        claimed = pl.concat([self._adopted.filter(file=file)["held_key"], pairs["key"]])
        held = held.filter(col("file").ne_missing(file), ~col("key").is_in(claimed.implode()))
        unpaired = new.filter(col("text").is_not_null(), ~col("row").is_in(pairs["row"].implode()))
        waiting = unpaired
        for way in _WAYS:
            waiting = waiting.filter(col("text").is_in(held["text"].implode()))
            if waiting.is_empty():
                break
            nth = pl.int_range(pl.len()).over(way).alias("nth")
            found.append(_judged(_joined(waiting.with_columns(nth), held.with_columns(nth), [*way, "nth"])))
            waiting = waiting.join(found[-1], on="row", how="anti", maintain_order="left")
            held = held.join(
                found[-1], left_on="place", right_on="held_place", how="anti", maintain_order="left"
            )
        # Other posts that have a network's id say nothing of whether the rest came before.
        verdicts = pl.concat(found).sort("row")
        size = new["text"].count() - unpaired.filter("named").join(verdicts, on="row", how="anti").height
        believed = self._believed(verdicts, size)
        adopted = believed.filter(col("key") != col("held_key"))
        self._adopted = pl.concat(
            [self._adopted, adopted.select("key", "held_key", file=pl.lit(file, pl.UInt64))]
        )
        return _with_keys_of(adopted, new)["key"]

    def _believed(self, pairs: pl.DataFrame, size: int) -> pl.DataFrame:
        """The pairs that are sure or beside one that is, that keep in step, or that make up most of a file."""
        step, held_step = (col(name).cast(pl.Int64).diff() for name in ("row", "held_place"))
        sizes = [self._sizes[file] for file in pairs["held_file"].unique(maintain_order=True)]
        pairs = pairs.with_columns(
            run=step.ne_missing(1).cum_sum(),
            stretch=(~((step <= 2) & held_step.is_between(1, 2))).fill_null(True).cum_sum(),
            shared=pl.len().over("held_file"),
            in_order=(held_step > 0).all().over("held_file"),
        ).join(
            pairs.select(col("held_file").unique(maintain_order=True)).with_columns(
                held_size=pl.Series(sizes, dtype=pl.Int64)
            ),
            on="held_file",
            nulls_equal=True,
        )
        shared, held_size = col("shared"), col("held_size")
        most = (2 * shared > pl.max_horizontal(held_size, size)) | (shared == held_size)
        most |= (shared == size) & (not self._growing)
        same_rows = (shared == size) & (shared == held_size)
        return pairs.filter(
            col("sure").any().over("run")
            | (col("text").n_unique().over("stretch") >= _TEXTS_IN_STEP)
            | (pl.len().over("stretch") >= _ROWS_IN_STEP)
            | ((col("in_order") & most) | same_rows) & (col("exact") | (shared > 1))
        )

    def _rivals(self, marks: pl.DataFrame) -> pl.DataFrame:
        """The posts so far that have the text or the key of one of some rows, each with its `place`."""
        if not self._marks.width:
            return marks.clear().with_columns(place=pl.lit(0, pl.Int64))
        texts, keys = marks["text"].drop_nulls(), marks["key"]
        maybe = maybe_among(self._texts.values, texts.to_numpy()) | maybe_among(
            self._keys.values, keys.to_numpy()
        )
        rows = np.flatnonzero(maybe)
        found = self._marks[rows].with_columns(place=rows)
        return found.filter(col("text").is_in(texts.implode()) | col("key").is_in(keys.implode()))

    def _are_held(self, keys: pl.Series) -> pl.Series:
        held = self._keys.values
        return keys.is_in(pl.Series(held[maybe_among(held, keys.to_numpy())]).implode())

    def _remember(self, marks: pl.DataFrame) -> None:
        self._marks = pl.concat([self._marks, marks], how="diagonal")
        self._marks = self._marks.rechunk() if self._marks.n_chunks() > 500 else self._marks
        self._texts = self._texts.plus([marks["text"].fill_null(0).to_numpy()])
        self._keys = self._keys.plus([marks["key"].to_numpy()])
        self._sizes.update(dict(marks.drop_nulls("text")["file"].value_counts().iter_rows()))


def _with_keys_of(adopted: pl.DataFrame, marks: pl.DataFrame) -> pl.DataFrame:
    known = adopted.filter(col("key").is_in(marks["key"].implode())).unique("key")
    return marks.with_columns(col("key").replace(known["key"], known["held_key"])) if known.height else marks


def _joined(new: pl.DataFrame, held: pl.DataFrame, on: list[str]) -> pl.DataFrame:
    theirs = [f"held_{name}" for name in on]
    held = held.rename(lambda name: f"held_{name}")
    return new.join(held, left_on=on, right_on=theirs, nulls_equal=True, coalesce=False)


def _same(name: str) -> pl.Expr:
    """Null where either row lacks it."""
    return col(name) == col(f"held_{name}")


def _same_time() -> pl.Expr:
    return _same("time") | _same("wall")


def _cells_differ(pairs: pl.DataFrame) -> pl.Expr:
    shared = [name for name in pairs.columns if name.startswith(_CELL) and f"held_{name}" in pairs]
    return pl.any_horizontal(False, *(~_same(name) for name in shared)).fill_null(False)


def _are_strangers(pairs: pl.DataFrame) -> pl.Expr:
    """Of rows with one key, those whose ids only look like X's, and which differ."""
    one, other = col("opening"), col("held_opening")
    texts_differ = ~(one.str.starts_with(other) | other.str.starts_with(one))
    rest_differs = _cells_differ(pairs) | ~_same("author").fill_null(True)
    both, either = col("guessed") & col("held_guessed"), col("guessed") | col("held_guessed")
    return _same("id") & ((either & texts_differ) | (both & rest_differs & ~col("long") & _same("text")))


def _judged(pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs that may be one post."""
    author, time, same_id = (each.fill_null(False) for each in (_same("author"), _same_time(), _same("id")))
    clock, seconds = (time & (col("wall") % unit != 0) for unit in (_DAY, _MINUTE))
    # So much is shared that other cells may differ, as counts of likes do from one export to the next.
    decided = (author & clock) | (col("long") & (clock | (time & author))) | (same_id & col("random_id"))
    filled_alike = _same("cells") & (col("cells") != 0)
    sure = (
        decided
        | col("long")
        | seconds
        | (same_id & col("long_id"))
        | (time & (author | same_id & filled_alike))
    )
    # The first format kept no time as it was written, so its posts may have been read in any zone.
    gap = (col("wall") - col("held_time")).abs()
    rezoned = (
        col("held_file").is_null() & ~time & (gap % (15 * _MINUTE) == 0) & (gap < 0.6 * _DAY)
    ).fill_null(False)
    agree = (
        _same("author").fill_null(True)
        & _same("id").fill_null(True)
        & (_same_time().fill_null(True) | rezoned)
    )
    exact = pl.all_horizontal(
        col(name).is_null() == col(f"held_{name}").is_null() for name in ("author", "id", "time")
    )
    possible = pairs.filter(agree & (decided | ~_cells_differ(pairs)))
    return _verdicts(possible, sure=sure & ~rezoned, exact=exact & ~rezoned)


def _verdicts(pairs: pl.DataFrame, *, sure: pl.Expr, exact: pl.Expr) -> pl.DataFrame:
    verdicts = pairs.with_columns(sure=sure, exact=exact)
    return verdicts.select("row", "key", "text", "held_key", "held_file", "held_place", "sure", "exact")
