"""Concordance lines: each hit in its post, as it was written."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints, bounds, run_starts, where
from wordtree.common.checkpoints import checkpoint
from wordtree.index.hits import Hits
from wordtree.index.index import NO_TIME
from wordtree.index.labels import own_columns
from wordtree.index.match import END, next_words
from wordtree.index.schemes import SENTIMENT
from wordtree.index.segment import in_threads
from wordtree.options import Listing
from wordtree.text.words import POST_BREAK, word_spans

# Every line repeats its post, so a longer post or cell than this is cut to some context.
LONGEST_WHOLE = 5_000
CONTEXT = 300
_BATCH_BYTES = 4 << 20
# What a cell takes besides its text.
_CELL_BYTES = 16
_SORTED_WORDS = 5
_PARTS = ("before", "match", "after")
# The broken word that a piece of text starts with, or one character in a script without spaces.
_STUB = re.compile(r"^.\S{0,40}(?=\s)|^.", re.DOTALL)


def choose_lines(hits: Hits, listing: Listing) -> Hits:
    """Sample, sort and page the hits."""
    if 0 < listing.sample < len(hits):
        chosen = np.random.default_rng(listing.seed).choice(len(hits), listing.sample, replace=False)
        hits = hits.only(np.sort(chosen))
    end = listing.offset + listing.limit if listing.limit else len(hits)
    return hits.only(_order(hits, listing.sort, end)[listing.offset : end])


class Lines:
    """A row for each hit: `before`, `match`, `after`, its labels and `copies`, then the post's own columns.

    Iterating gives them as tables of bounded size, all with the same columns.
    """

    def __init__(self, hits: Hits, *, detect_languages: bool = True) -> None:
        self._hits = hits
        rows, self._post = np.unique(hits.rows, return_inverse=True)
        posts = hits.corpus.posts[rows]
        self._texts = posts["text"]
        self._begin, self._end = self._spans(rows)
        if detect_languages:
            languages = [
                hits.corpus.languages(rows[part]) for part in batches(row_sizes(self._texts.to_frame()))
            ]
            posts = posts.with_columns(lang=pl.concat(languages))
        self._labels = _labels(hits)
        ours = pl.DataFrame(schema=[*_PARTS, *self._labels.columns]).clear(posts.height)
        theirs = beside(ours, posts).drop(ours.columns)
        self._posts = theirs.with_columns(_bounded(each) for each in theirs if each.dtype == pl.String)

    def __len__(self) -> int:
        return len(self._hits)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        texts = np.minimum(self._texts.str.len_bytes().to_numpy(), LONGEST_WHOLE)
        sizes = (row_sizes(self._posts) + texts)[self._post] + 2 * (self._end - self._begin)
        is_long = (self._texts.str.len_chars() > LONGEST_WHOLE).to_numpy()
        for part in batches(sizes):
            post = self._post[part]
            parts, posts = (
                self._cut(post, self._begin[part], self._end[part], is_long[post]),
                self._posts[post],
            )
            if is_long[post].any():
                posts = posts.with_columns(text=parts["before"] + parts["match"] + parts["after"])
            yield pl.DataFrame([*parts, *self._labels[part], *posts])

    def _spans(self, rows: Ints) -> tuple[Ints, Ints]:
        """Each hit's first character in its post, and its end. A post is read once, however many hits it has."""
        hits, by_post = self._hits, np.argsort(self._post, kind="stable")
        edges, offsets = bounds(np.bincount(self._post, minlength=len(rows))), hits.corpus.starts(rows)
        begin, end = np.empty((2, len(hits)), np.int64)

        def find(part: slice) -> None:
            starts, begins, ends = word_spans(self._texts[part])
            among = by_post[edges[part.start] : edges[part.stop]]
            shift = starts[self._post[among] - part.start] - offsets[self._post[among]]
            begin[among], end[among] = begins[hits.first[among] + shift], ends[hits.last[among] + shift]

        parts = list(batches(row_sizes(self._texts.to_frame())))
        # A new thread would compile every pattern again, which costs more than a small batch does.
        for _ in in_threads(find, parts) if len(parts) > 1 else map(find, parts):
            checkpoint()
        return begin, end

    def _cut(self, post: Ints, begin: Ints, end: Ints, is_long: np.typing.NDArray[np.bool_]) -> pl.DataFrame:
        text = self._texts.gather(post)
        if is_long.any():
            # Polars counts characters from the start for every slice, so Python cuts long posts down first.
            long = np.flatnonzero(is_long)
            long = long[np.argsort(post[long], kind="stable")]
            begin, end, excerpts = begin.copy(), end.copy(), []
            for same in np.split(long, run_starts(post[long])[1:]):
                whole = self._texts[int(post[same[0]])]
                for line, first, last in zip(same, begin[same].tolist(), end[same].tolist(), strict=True):
                    before = _tail(whole[max(first - CONTEXT - 1, 0) : first])
                    excerpts.append(before + whole[first:last] + _head(whole[last : last + CONTEXT + 1]))
                    begin[line], end[line] = len(before), len(before) + last - first
            text = text.scatter(long, excerpts)
        starts, stops = pl.Series(begin), pl.Series(end)
        parts = [text.str.head(starts), text.str.slice(starts, stops - starts), text.str.slice(stops)]
        return pl.DataFrame(dict(zip(_PARTS, parts, strict=True)))


def row_sizes(table: pl.DataFrame) -> Ints:
    """Roughly how many bytes each row takes."""
    sizes = np.full(table.height, _CELL_BYTES * table.width)
    for column in table:
        if column.dtype == pl.String:
            sizes += column.str.len_bytes().fill_null(0).to_numpy()
    return sizes


def batches(sizes: Ints) -> Iterator[slice]:
    """Runs of rows that take a few megabytes each. No rows make one empty run."""
    edges = run_starts(bounds(sizes)[:-1] // _BATCH_BYTES)[1:].tolist()
    for start, stop in pairwise([0, *edges, len(sizes)]):
        checkpoint()
        yield slice(start, stop)


def rounded(probabilities: np.typing.NDArray[np.floating]) -> pl.Series:
    return pl.Series(probabilities.astype(np.float64).round(3), nan_to_null=True)


def beside(ours: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
    """Our columns, then those of the posts that users see. Theirs give way with a suffix where names clash."""
    shown = posts.select(own_columns(posts))
    is_prose = posts["_source"].null_count() < posts.height
    origin = posts.select(source="_source", place="_place") if is_prose else pl.DataFrame()
    taken = {*ours.columns, *origin.columns, *shown.columns}
    for name in {*ours.columns, *origin.columns} & set(shown.columns):
        free = name
        while free in taken:
            free += "_original"
        shown = shown.rename({name: free})
    return pl.DataFrame([*ours, *shown, *origin])


def _labels(hits: Hits) -> pl.DataFrame:
    corpus = hits.corpus
    labels = [
        pl.Series(scheme.name, scheme.labels).gather(hits.labels(scheme))
        for scheme in dict.fromkeys([SENTIMENT, corpus.scheme(SENTIMENT.name)])
    ]
    by_user = corpus.own_labels is not None and corpus.own_labels.scheme == SENTIMENT
    confidence = np.full(len(hits), np.nan) if by_user else corpus.scores(hits.rows).confidence
    confidence = confidence if hits.towards_confidence is None else hits.towards_confidence
    return pl.DataFrame(labels).with_columns(confidence=rounded(confidence), copies=hits.copies)


def _bounded(cells: pl.Series) -> pl.Series:
    def cut(long: pl.Series) -> pl.Series:
        return pl.Series([_head(cell) for cell in long.str.head(CONTEXT + 1)])

    return where(cells, cells.str.len_chars() > LONGEST_WHOLE, cut)


def _tail(text: str) -> str:
    """At most the last `CONTEXT` characters, in whole words."""
    return text if len(text) <= CONTEXT else _STUB.sub("…", text[-CONTEXT:], count=1)


def _head(text: str) -> str:
    return _tail(text[::-1])[::-1]


def _order(hits: Hits, sort: str, needed: int) -> Ints:
    """The hits in order, at least as far as the first `needed`."""
    corpus = hits.corpus
    match sort:
        case "left" | "before":
            return _by_words(hits, -1, needed)
        case "right" | "after":
            return _by_words(hits, 1, needed)
        case "time":
            key = corpus.time[hits.rows]
        case "newest":
            times = corpus.time[hits.rows]
            return np.argsort(np.where(times == NO_TIME, -NO_TIME, times), kind="stable")[::-1]
        case "copies":
            key = -hits.copies
        case "sentiment":
            key = hits.labels()
        case _:
            return np.arange(len(hits))
    return np.argsort(key, kind="stable")


def _by_words(hits: Hits, direction: int, needed: int) -> Ints:
    order = np.arange(len(hits))
    rank = np.zeros(len(hits), np.int64)
    ended = np.zeros(len(hits), bool)
    for step in range(_SORTED_WORDS):
        words = next_words(hits.corpus, hits.edge(direction)[order] + step * direction, direction, POST_BREAK)
        ended |= words == END
        distinct, which = np.unique(np.where(ended, END, words), return_inverse=True)
        keys = hits.corpus.keys["key"].gather(distinct[distinct != END])
        # As in a dictionary, "ágil" comes before "belo". Lines that have run out of words come first.
        plain = keys.str.normalize("NFD").str.replace_all(r"\p{Mn}", "") + " " + keys
        places = np.concatenate([np.zeros(len(distinct) - len(keys), int), plain.rank("dense").to_numpy()])
        key = rank * (len(distinct) + 1) + places[which]
        again = np.argsort(key, kind="stable")
        # Lines beyond the page need no further sorting.
        again = again[: np.searchsorted(key[again], key[again[min(needed, len(again)) - 1]], side="right")]
        order, ended = order[again], ended[again]
        rank = np.cumsum(np.diff(key[again], prepend=0) != 0)
    return order
