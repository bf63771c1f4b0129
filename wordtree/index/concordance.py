"""Concordance lines: each hit in its whole post, as it was written."""

import numpy as np
import polars as pl

from wordtree.arrays import Ints, number
from wordtree.index.corpus import NO_TIME
from wordtree.index.hits import Hits
from wordtree.index.labels import SENTIMENT, own_columns
from wordtree.index.match import END, next_words
from wordtree.index.segment import in_batches
from wordtree.options import Listing
from wordtree.text.words import POST_BREAK, word_spans

_SORTED_WORDS = 5


def choose_lines(hits: Hits, listing: Listing) -> Hits:
    """Sample, sort and page the hits."""
    if 0 < listing.sample < len(hits):
        chosen = np.random.default_rng(listing.seed).choice(len(hits), listing.sample, replace=False)
        hits = hits.only(np.sort(chosen))
    end = listing.offset + listing.limit if listing.limit else len(hits)
    return hits.only(_order(hits, listing.sort, end)[listing.offset : end])


def lines(hits: Hits, *, detect_languages: bool = True) -> pl.DataFrame:
    """A row for each hit: `before`, `match`, `after`, its labels and `copies`, then the post's own columns."""
    corpus = hits.corpus
    posts = corpus.posts[hits.rows]
    start = corpus.starts(hits.rows)
    places = posts.select("text").with_columns(
        row=hits.rows, first=hits.first - start, last=hits.last - start
    )
    table = pl.concat(list(in_batches("Listing", places, _cut)))
    for scheme in dict.fromkeys([SENTIMENT, corpus.scheme(SENTIMENT.name)]):
        table = table.with_columns(pl.Series(scheme.name, scheme.labels).gather(hits.labels(scheme)))
    by_user = corpus.own_labels is not None and corpus.own_labels.scheme == SENTIMENT
    confidence = np.full(len(hits), np.nan) if by_user else corpus.scores(hits.rows).confidence
    confidence = confidence if hits.towards_confidence is None else hits.towards_confidence
    table = table.with_columns(confidence=rounded(confidence), copies=hits.copies)
    return beside(table, posts.with_columns(lang=corpus.languages(hits.rows)) if detect_languages else posts)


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


def _cut(places: pl.DataFrame) -> pl.DataFrame:
    text = places["text"]
    which, distinct = number(places.select("row"))
    starts, begins, ends = word_spans(text.gather(distinct))
    begin = pl.Series(begins[starts[which] + places["first"].to_numpy()])
    end = pl.Series(ends[starts[which] + places["last"].to_numpy()])
    return pl.DataFrame(
        {
            "before": text.str.head(begin),
            "match": text.str.slice(begin, end - begin),
            "after": text.str.slice(end),
        }
    )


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
