"""The library that the commands and the web app call."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from wordtree.arrays import Ints
from wordtree.errors import NoHitsError
from wordtree.index import concordance
from wordtree.index.corpus import Corpus, scorer
from wordtree.index.filters import passing
from wordtree.index.hits import AbsentKeywordError, Hits, find_hits
from wordtree.index.labels import own_labels
from wordtree.index.segment import in_batches, make_segment
from wordtree.index.suggest import near_keywords
from wordtree.options import (
    Counting,
    Filters,
    Group,
    Labelling,
    Listing,
    Look,
    Reading,
    Shape,
    refuse_unknown,
)
from wordtree.read import read_posts
from wordtree.results import Concordance, Tree
from wordtree.sentiment import EMOTIONS, SENTIMENTS, Scores, load_model
from wordtree.text.keyword import Keyword, parse_keyword
from wordtree.tree import build_graph

# How many posts are looked through for a word to suggest, when they have not been indexed.
_SUGGESTING_POSTS = 30_000


def load(*inputs: Any, **options: Any) -> "Posts":
    """Read posts from files, folders, globs, "-" for stdin, lists of strings or dicts, or pandas or Polars frames.

    Options are named like the commands' flags. Those that `Posts.draw` takes become its defaults.

    >>> tree = load(["tea", "tea is tea", "more tea"]).draw("tea")
    >>> tree.to_dict()["hits"]
    4
    """
    refuse_unknown(options, Reading, Labelling, Filters, Counting, Shape, Look)
    reading, labelling = Reading.pick(options), Labelling.pick(options)
    model = load_model(labelling.model)
    table = read_posts(_flattened(inputs), **vars(reading))
    labels = own_labels(table, labelling.label_column) if labelling.label_column else None
    return Posts(Corpus(model, labels), table, options)


class Posts:
    """Posts that are ready to be searched. `wordtree.load` makes them.

    The first search looks only at the posts that could match it, which is the quickest way to one picture.
    A second indexes them all, and from then on searches take milliseconds.
    """

    def __init__(
        self, corpus: Corpus, unindexed: pl.DataFrame | None = None, defaults: Mapping[str, Any] | None = None
    ) -> None:
        self._corpus, self._unindexed = corpus, unindexed
        self._searched = False
        self.defaults = dict(defaults or {})

    @property
    def corpus(self) -> Corpus:
        """The index of all the posts."""
        if self._unindexed is not None:
            self._corpus, self._unindexed = self._corpus.with_posts(self._unindexed), None
        return self._corpus

    def __len__(self) -> int:
        return int(self._corpus.alive.sum()) if self._unindexed is None else self._unindexed.height

    def __repr__(self) -> str:
        return f"<Posts: {len(self):,}>"

    def draw(self, keyword: str, **options: Any) -> Tree:
        """The word tree of a keyword. Raises `NoHitsError` if it has none."""
        options = self.with_defaults(options, Filters, Counting, Shape, Look)
        shape, look = Shape.pick(options), Look.pick(options)
        return Tree(build_graph(self.search(keyword, options), shape), look)

    def kwic(self, keyword: str, **options: Any) -> Concordance:
        """The concordance of a keyword: a line for each hit. Raises `NoHitsError` if it has none."""
        options = self.with_defaults(options, Filters, Counting, Listing)
        listing = Listing.pick(options)
        hits = self.search(keyword, options)
        return Concordance(concordance.lines(concordance.choose_lines(hits, listing)), len(hits))

    def table(self, **options: Any) -> pl.DataFrame:
        """What was read: a row for each post, copies included."""
        filters = Filters.pick(self.with_defaults(options, Filters))
        posts, rows = self._filtered(filters)
        if rows is not None and filters.lang:
            posts = posts.with_columns(lang=self.corpus.languages(rows))
        return concordance.beside(pl.DataFrame(), posts)

    def classify(self, **options: Any) -> pl.DataFrame:
        """Each post's `text`, `sentiment`, `confidence`, `emotions` and `subjective`, then its other columns."""
        return pl.concat(list(self.classify_in_batches(**options)))

    def classify_in_batches(self, **options: Any) -> Iterator[pl.DataFrame]:
        posts, _ = self._filtered(Filters.pick(self.with_defaults(options, Filters)))
        score = scorer(self._corpus.model)
        return in_batches("Scoring", posts, lambda batch: _classified(batch, score(batch)))

    def search(self, keyword: str, options: Mapping[str, Any]) -> Hits:
        """The hits that `draw` and `kwic` work from."""
        parsed, filters, counting = parse_keyword(keyword), Filters.pick(options), Counting.pick(options)
        try:
            return find_hits(self.corpus_about([parsed]), parsed, filters, counting)
        except AbsentKeywordError as error:
            near = near_keywords(self._words_to_suggest(), parsed)
            advice = (
                f"Did you mean {' or '.join(f'“{each}”' for each in near)}?"
                if near
                else "Try another word, or * for a part of one."
            )
            raise NoHitsError(f"{error} {advice}", near) from None

    def corpus_about(self, keywords: Sequence[Keyword]) -> Corpus:
        """An index that has at least the posts that match these keywords."""
        if self._unindexed is None or self._searched:
            return self.corpus
        self._searched = True
        either = Keyword("", tuple(phrase for keyword in keywords for phrase in keyword.phrases))
        return self._corpus.with_posts(self._unindexed.filter(either.may_match(self._unindexed["text"])))

    def with_defaults(self, options: Mapping[str, Any], *groups: type[Group]) -> dict[str, Any]:
        """Options over those given to `load`, after checking that each is in one of the groups."""
        refuse_unknown(options, *groups)
        return self.defaults | dict(options)

    def _filtered(self, filters: Filters) -> tuple[pl.DataFrame, Ints | None]:
        if self._unindexed is not None and not filters.changed().keys() - {"tz"}:
            return self._unindexed, None
        rows = passing(self.corpus, np.arange(self.corpus.posts.height), filters)
        return self.corpus.posts[rows], rows

    def _words_to_suggest(self) -> Corpus:
        if self._unindexed is None:
            return self._corpus
        some = self._unindexed.gather_every(self._unindexed.height // _SUGGESTING_POSTS + 1)
        return Corpus(self._corpus.model).extended([make_segment(some, None)])


def _flattened(inputs: Sequence[Any]) -> list[Any]:
    """A list of `Path`s is some files, where a list of strings is some posts."""
    flat: list[Any] = []
    for each in inputs:
        each = list(each) if isinstance(each, Iterator) else each
        is_paths = (
            isinstance(each, list | tuple) and each and all(isinstance(item, os.PathLike) for item in each)
        )
        flat += each if is_paths else [each]
    return flat


def _classified(posts: pl.DataFrame, scores: Scores) -> pl.DataFrame:
    emotions = pl.DataFrame(
        {name: concordance.rounded(scores.emotions[:, place]) for place, name in enumerate(EMOTIONS)}
    )
    table = posts.select("text").with_columns(
        sentiment=pl.Series(SENTIMENTS).gather(scores.sentiment),
        confidence=concordance.rounded(scores.confidence),
        emotions=emotions.to_struct(),
        subjective=concordance.rounded(scores.subjective),
    )
    return concordance.beside(table, posts.drop("text"))
