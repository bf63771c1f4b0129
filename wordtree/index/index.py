"""All the posts as flat arrays: what searches and trees run on."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Growing, Ints, Mask, bounds
from wordtree.common.cached import cached
from wordtree.index.segment import Segment, in_batches, make_segment
from wordtree.index.usage import Usage, in_sample
from wordtree.index.vocabulary import enrol, stacked
from wordtree.sentiment import detect_languages
from wordtree.text import tokenise
from wordtree.text.copies import can_fold
from wordtree.text.cores import OPENING, cores_of

NO_TIME = np.iinfo(np.int64).max
NO_AUTHOR = NO_CORE = 0


class _Array:
    """An attribute that reads one of an index's growing arrays."""

    def __init__(self, dtype: type) -> None:
        self.empty: NDArray[Any] = np.empty(0, dtype)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, index: "Index", owner: type) -> NDArray[Any]:
        return index._arrays[self.name].values


class Index:
    """A snapshot that never changes: `extended` and `without` give a new one.

    A position counts words from the start of the first post, and a row counts posts.
    """

    # By position:
    words = _Array(np.int32)  # a row of `keys`
    spelt = _Array(np.int32)  # a row of `spellings`
    break_after = _Array(np.uint8)
    # By row:
    ends = _Array(np.int64)  # the position after the post's last word
    signature = _Array(np.uint64)
    foldable = _Array(np.bool_)
    core = _Array(np.uint64)  # a number for each of the texts that `cores_of` gives, or NO_CORE
    bare = _Array(np.uint64)
    opening = _Array(np.uint64)  # and one for the core's first characters
    is_cut = _Array(np.bool_)
    repost = _Array(np.bool_)
    time = _Array(np.int64)  # microseconds since 1970, or NO_TIME
    author = _Array(np.int32)  # a row of `authors`
    alive = _Array(np.bool_)

    def __init__(self) -> None:
        self.posts = pl.DataFrame()
        self.keys = pl.DataFrame(schema={"key": pl.String})
        self.spellings = pl.DataFrame(schema={"text": pl.String, "joint": pl.String})
        self.authors = pl.DataFrame({"author": [""]})
        self.whole: Callable[[], pl.DataFrame] | None = None
        """What gives all the posts, if this index has only those that a search needs."""
        self._arrays = {
            name: Growing(each.empty) for name, each in vars(Index).items() if isinstance(each, _Array)
        }

    def extended(self, segments: Sequence[Segment]) -> Self:
        new = self._copy()
        posts = stacked(pl.DataFrame(), [segment.posts for segment in segments])
        new.posts = stacked(self.posts, [posts])
        seen = pl.concat([segment.spellings for segment in segments])
        new.keys, words = enrol(self.keys, seen.select("key"))
        new.spellings, spelt = enrol(self.spellings, seen.select("text", "joint"))
        new.authors, authors = enrol(self.authors, posts.select(plain_names(pl.col("author"))))
        firsts = bounds(np.array([segment.spellings.height for segment in segments]))
        lengths = np.concatenate([segment.lengths for segment in segments])
        repost = posts["repost"].to_numpy()
        more: dict[str, list[NDArray[Any]]] = {
            "words": [words[first:].take(each.tokens) for first, each in zip(firsts, segments, strict=False)],
            "spelt": [spelt[first:].take(each.tokens) for first, each in zip(firsts, segments, strict=False)],
            "break_after": [segment.break_after for segment in segments],
            "ends": [len(self.words) + bounds(lengths)[1:]],
            "signature": [segment.signatures for segment in segments],
            "foldable": [can_fold(repost, lengths) & posts["_source"].is_null().to_numpy()],
            **{column.name: [column.to_numpy()] for column in _core_numbers(posts)},
            "repost": [repost],
            "time": [posts["created_at"].dt.epoch("us").fill_null(NO_TIME).to_numpy()],
            "author": [authors],
            "alive": [np.ones(posts.height, bool)],
        }
        new._arrays = {name: array.plus(more[name]) for name, array in self._arrays.items()}
        return new

    def without(self, gone: Mask) -> Self:
        """This index with some rows masked out. They keep their memory."""
        new = self._copy()
        new._arrays = self._arrays | {"alive": Growing(self.alive & ~gone)}
        return new

    def starts(self, rows: Ints) -> Ints:
        """The position of each post's first word."""
        return np.where(rows > 0, self.ends[rows - 1], 0)

    def rows_at(self, positions: Ints) -> Ints:
        return np.searchsorted(self.ends, positions, side="right")

    @cached
    def word_counts(self) -> Ints:
        """How often each row of `keys` occurs, copies included."""
        words = self.words
        if not self.alive.all():
            words = words[np.repeat(self.alive, np.diff(self.ends, prepend=0))]
        return np.bincount(words, minlength=self.keys.height)

    @cached
    def usage(self) -> Usage:
        if self.whole is None:
            return Usage(self, in_sample(self.posts["text"], int(self.alive.sum())) & self.alive)
        posts = self.whole()
        some = Index().extended([make_segment(posts.filter(in_sample(posts["text"], posts.height)), None)])
        return Usage(some, some.alive)

    def languages(self, rows: Ints) -> pl.Series:
        """Each row's language, detected where the file gave none."""
        given = self.posts["lang"].gather(rows)
        unknown = given.is_null().arg_true()
        if unknown.is_empty():
            return given
        # A long post may be here once for each of its many hits.
        distinct, which = np.unique(rows[unknown.to_numpy()], return_inverse=True)
        posts = self.posts.select("text")[distinct]
        found = in_batches(
            "Detecting languages", posts, lambda batch: detect_languages(tokenise(batch["text"]))
        )
        return given.scatter(unknown, pl.concat(list(found)).gather(which))

    def _copy(self) -> Self:
        new = copy.copy(self)
        for name in ("word_counts", "usage"):
            vars(new).pop(name, None)
        return new


def _core_numbers(posts: pl.DataFrame) -> pl.DataFrame:
    # The sentences of a document never fold.
    texts = posts.select(pl.when(pl.col("_source").is_null()).then("text")).to_series()
    named = pl.col("core", "bare", "opening")
    return (
        cores_of(texts)
        .with_columns(opening=pl.col("core").str.head(OPENING))
        .with_columns(
            pl.when(named.is_not_null()).then(named.hash()).fill_null(NO_CORE),
            pl.col("is_cut").fill_null(False),
        )
        .collect(engine="streaming")
    )


def plain_names(names: pl.Expr) -> pl.Expr:
    """Authors as people compare them: `@Ada` is `ada`."""
    return names.fill_null("").str.strip_chars().str.strip_prefix("@").str.to_lowercase()
