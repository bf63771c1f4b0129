"""Some posts of a corpus, after filtering and folding: what every analysis starts from."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask, ranges, run_starts
from wordtree.common.cached import cached
from wordtree.common.errors import NoHitsError
from wordtree.index.corpus import Corpus
from wordtree.index.filters import apply_filters
from wordtree.index.folding import Folds
from wordtree.index.hits import Hits, find_hits, select_posts
from wordtree.index.schemes import SENTIMENT, Scheme
from wordtree.options import Counting, Filters
from wordtree.options.query import Query
from wordtree.sentiment.scores import UNSCORED
from wordtree.text.keyword import Keyword
from wordtree.text.stop_words import stop_words

_CHUNK = 20_000
_LANGUAGE_SAMPLE = 400
_LANGUAGE_SHARE = 0.02
# Counts by label, under the name of each scheme, as a tree's node has them.
Mix = dict[str, dict[str, int]]


@dataclass(frozen=True)
class Selection:
    """Rows in order. A `post` in this package is a place in `rows`."""

    corpus: Corpus
    rows: Ints
    copies: int = 0
    hits: Hits | None = None
    folds: Folds = field(default_factory=Folds)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def scheme(self) -> Scheme:
        """What colours the charts: sentiment, or the user's own categories."""
        return self.corpus.scheme(SENTIMENT.name)

    @cached
    def labels(self) -> dict[Scheme, NDArray[np.uint8]]:
        """Each post's labels. Where a feeling is towards the keyword, it is that of the post's first hit."""
        schemes = (SENTIMENT, self.scheme)
        if self.hits is None:
            return {scheme: self.corpus.labels(self.rows, scheme) for scheme in schemes}
        return {scheme: self.hits.labels(scheme)[run_starts(self.hits.rows)] for scheme in schemes}

    @cached
    def stop_words(self) -> frozenset[str]:
        """Those of each language that more than a stray few of the posts are in."""
        if not len(self):
            return stop_words([])
        found = self.corpus.languages(sample(self.rows, _LANGUAGE_SAMPLE)).drop_nulls().alias("lang")
        counts = found.value_counts().iter_rows()
        return stop_words(language for language, count in counts if count >= _LANGUAGE_SHARE * len(found))

    @property
    def times(self) -> Ints:
        return self.corpus.time[self.rows]

    def narrowed(self, query: Query, **filters: Any) -> Query:
        """From the query that gives these posts, the one for those of them that pass more filters."""
        more = Filters.pick(filters | {"tz": query.filters.tz})
        copies, originals = (np.isin(rows, apply_filters(self.corpus, rows, more)) for rows in self.folds)
        # A filter that parts a copy from its original would have it counted.
        return query.narrowed(has_copies=bool((copies != originals).any()), **filters)

    def uses_of(self, keys: Mask) -> tuple[Ints, Ints]:
        """The position and the post of every use of some of the corpus's keys."""
        places, owners = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for start in range(0, len(self), _CHUNK):
            positions, posts = positions_of(self.corpus, self.rows[start : start + _CHUNK])
            kept = np.flatnonzero(keys.take(self.corpus.words.take(positions)))
            places.append(positions[kept].astype(np.int64))
            owners.append(posts[kept].astype(np.int64) + start)
        return np.concatenate(places), np.concatenate(owners)

    def mix(self, posts: Ints | slice = slice(None)) -> Mix:
        return {scheme.name: scheme.counts(codes[posts]) for scheme, codes in self.labels.items()}

    def scores(self, posts: Ints | slice = slice(None)) -> NDArray[np.float64]:
        """-1, 0 or 1 for each of the posts that has a sentiment."""
        codes = self.labels[SENTIMENT][posts]
        return np.asarray(codes[codes != UNSCORED] - 1.0, np.float64)


def select(
    corpus: Corpus, keyword: Keyword | None, filters: Filters, counting: Counting, among: Ints | None = None
) -> Selection:
    """The posts that have a keyword, or all posts, from `among` some rows. It may be empty."""
    if among is not None:
        gone = np.ones(corpus.posts.height, bool)
        gone[among] = False
        whole, corpus = corpus, corpus.without(gone)
        # As under a filter, the posts that are left out still say which words are common.
        corpus.whole = whole.whole or (lambda: whole.posts.filter(whole.alive))
    if keyword is None:
        rows, copies, folds = select_posts(corpus, filters, counting)
        return Selection(corpus, rows, int(copies.sum()), folds=folds)
    try:
        hits = find_hits(corpus, keyword, filters, counting)
    except NoHitsError:
        return Selection(corpus, np.empty(0, np.int64))
    return posts_of(hits)


def posts_of(hits: Hits) -> Selection:
    firsts = run_starts(hits.rows)
    return Selection(hits.corpus, hits.rows[firsts], int(hits.copies[firsts].sum()), hits, hits.folds)


def positions_of(corpus: Corpus, rows: Ints) -> tuple[Ints, Ints]:
    """The position of each word of some rows, and the place of its row among them."""
    starts = corpus.starts(rows)
    lengths = corpus.ends[rows] - starts
    return ranges(starts, lengths), np.repeat(np.arange(len(rows)), lengths)


def sample(items: Ints, most: int) -> Ints:
    """At most so many of the items, in order, and the same ones every time."""
    if len(items) <= most:
        return items
    return items[np.sort(np.random.default_rng(0).choice(len(items), most, replace=False))]
