"""The library that the commands and the web app call."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from wordtree.api.classify import classified
from wordtree.api.inputs import Unindexed, open_inputs
from wordtree.common.arrays import Ints
from wordtree.common.errors import NoHitsError
from wordtree.corrections.places import places_of
from wordtree.corrections.saved import SavedCorrections, posts_among
from wordtree.index import concordance
from wordtree.index.corpus import Corpus, scorer
from wordtree.index.corrections import Classifier
from wordtree.index.filters import passing
from wordtree.index.hits import AbsentKeywordError, Hits, find_hits
from wordtree.index.labels import own_labels
from wordtree.index.segment import BATCH, in_batches, make_segment
from wordtree.index.suggest import near_keywords
from wordtree.options import (
    ClusterOptions,
    Counting,
    Filters,
    Group,
    Labelling,
    Listing,
    Look,
    ReadOptions,
    Shape,
    refuse_unknown,
)
from wordtree.sentiment import Model, load_model
from wordtree.text.keyword import Keyword, parse_keyword
from wordtree.tree import build_graph

if TYPE_CHECKING:
    from wordtree.api.results import Concordance, Tree
    from wordtree.corrections.jobs import Measured
    from wordtree.reports.comparison import Comparison
    from wordtree.reports.report import Report
    from wordtree.reports.trends import Trends
    from wordtree.sentiment.custom.model import OwnModel


def load(*inputs: Any, **options: Any) -> "Posts":
    """Read posts from files, folders, globs, "-" for stdin, lists of strings or dicts, or pandas or Polars frames.

    Options are named like the commands' flags. Those that `Posts.draw` takes become its defaults.

    >>> tree = load(["tea", "tea is tea", "more tea"]).draw("tea")
    >>> tree.to_dict()["hits"]
    4
    """
    return _load(inputs, options, None)


def load_for(keyword: str, inputs: Sequence[Any], options: dict[str, Any]) -> "Posts":
    """`load`, for one `draw` or `kwic` of a keyword and nothing else. Posts that cannot match are not kept."""
    parsed = parse_keyword(keyword)
    needs_all = Counting.pick(options).stem or Labelling.pick(options).label_column
    return _load(inputs, options, None if needs_all else parsed)


def _load(inputs: Sequence[Any], options: dict[str, Any], about: Keyword | None) -> "Posts":
    refuse_unknown(options, ReadOptions, Labelling, Filters, Counting, Shape, Look, ClusterOptions)
    # A model that `train` has just made can be given as it is.
    model = (
        options.pop("model")
        if hasattr(options.get("model"), "score")
        else load_model(Labelling.pick(options).model)
    )
    items = posts_among(_flattened(inputs))
    places = {number: place for number, place in places_of(items).items() if place.exists}
    source: Unindexed
    if address := ClusterOptions.pick(options).cluster:
        from wordtree.api.cluster import Cluster

        source = Cluster.of(address, items, ReadOptions.pick(options), Labelling.pick(options).model)
    else:
        # A correction is looked for among all its file's rows.
        about = None if places else about
        source = open_inputs(
            items, ReadOptions.pick(options), lasting_keys=bool(places), scorer=model, about=about
        )
    lessons = SavedCorrections(places, model, source.rows() if places else None)
    lessons.announce()
    return open_posts(source, options, lessons.taught)


def open_posts(source: Unindexed, options: Mapping[str, Any], taught: Classifier) -> "Posts":
    """`load`, for inputs that are open and a model that is ready."""
    column = Labelling.pick(options).label_column
    labels = own_labels(source.table(), column) if column else None
    return Posts(Corpus(taught, labels), source, options, source.listed())


class Posts:
    """Posts that are ready to be searched. `wordtree.load` makes them.

    The first search looks only at the posts that could match it, which is the quickest way to one picture.
    A second indexes them all, and from then on searches take milliseconds.
    """

    def __init__(
        self,
        corpus: Corpus,
        unindexed: Unindexed | None = None,
        defaults: Mapping[str, Any] | None = None,
        listed: Unindexed | None = None,
    ) -> None:
        self._corpus, self._unindexed, self._listed = corpus, unindexed, listed
        self._searched = False
        self.defaults = dict(defaults or {})

    @property
    def corpus(self) -> Corpus:
        """The index of all the posts."""
        if self._unindexed is not None:
            self._corpus, self._unindexed = self._unindexed.index(self._corpus), None
        return self._corpus

    @property
    def model(self) -> Model:
        return self._corpus.model

    def indexed(self) -> "Posts":
        """The same posts, indexed now, and safe to search from several threads."""
        return Posts(self.corpus, defaults=self.defaults, listed=self._listed)

    def labelled_by(self, column: str) -> "Posts":
        """The same posts, coloured and counted by the labels in one of their columns."""
        corpus = self.corpus.labelled_by(own_labels(self.corpus.posts, column))
        return Posts(corpus, defaults=self.defaults | {"label_column": column})

    def __len__(self) -> int:
        return int(self._corpus.alive.sum()) if self._unindexed is None else len(self._unindexed)

    def __repr__(self) -> str:
        return f"<Posts: {len(self):,}>"

    def draw(self, keyword: str, **options: Any) -> "Tree":
        """The word tree of a keyword. Raises `NoHitsError` if it has none."""
        options = self.with_defaults(options, Filters, Counting, Shape, Look)
        shape, look = Shape.pick(options), Look.pick(options)
        graph = build_graph(self.search(keyword, options), shape)
        from wordtree.api.results import Tree

        return Tree(graph, look)

    def kwic(self, keyword: str, **options: Any) -> "Concordance":
        """The concordance of a keyword: a line for each hit. Raises `NoHitsError` if it has none."""
        from wordtree.api.results import Concordance

        options = self.with_defaults(options, Filters, Counting, Listing)
        listing = Listing.pick(options)
        hits = self.search(keyword, options)
        return Concordance(concordance.Lines(concordance.choose_lines(hits, listing)), len(hits))

    def report(self, *keywords: str, **options: Any) -> "Report":
        """A self-contained report on some keywords, with findings, trees, charts and a note on method."""
        from wordtree.reports.report import report

        return report(self, _each(keywords), options)

    def trends(self, keyword: str | None = None, **options: Any) -> "Trends":
        """The timeline, top and hot terms and topics of all the posts, or of those with a keyword."""
        from wordtree.reports.trends import trends

        return trends(self, keyword, options)

    def compare(
        self, *keywords: str, others: Mapping[str, "Posts"] | None = None, **options: Any
    ) -> "Comparison":
        """Keywords, periods, values of a column or `others` side by side, with a test of the difference."""
        from wordtree.reports.comparison import compare

        return compare(self, _each(keywords), options, others)

    def train(self, **options: Any) -> "OwnModel":
        """A model that has learnt these posts' `label_column`, or their corrections. `save` it for `model=`."""
        from wordtree.corrections import jobs

        return jobs.train(self.corpus, self.with_defaults(options, *jobs.TRAIN_GROUPS))

    def evaluate(self, **options: Any) -> "Measured":
        """How well a `model`, or training by a `method`, gives these posts' `label_column`."""
        from wordtree.corrections import jobs

        return jobs.evaluate(self.corpus, self.with_defaults(options, *jobs.EVALUATE_GROUPS))

    def table(self, **options: Any) -> pl.DataFrame:
        """What was read: a row for each post, copies included."""
        filters = Filters.pick(self.with_defaults(options, Filters))
        posts, rows = self._filtered(filters)
        if rows is not None and filters.lang:
            posts = posts.with_columns(lang=self.corpus.languages(rows))
        return concordance.beside(pl.DataFrame(), posts)

    def classify(self, **options: Any) -> pl.DataFrame:
        """Each post's `text`, `sentiment`, `confidence`, `emotions` and `subjective`, then its other columns.

        Unless they are filtered, every row of a table has one here, even if it is empty or repeats a post.
        """
        return pl.concat(list(self.classify_in_batches(**options)), how="diagonal")

    def classify_in_batches(self, **options: Any) -> Iterator[pl.DataFrame]:
        filters = Filters.pick(self.with_defaults(options, Filters))
        if self._listed is not None and not filters.changed().keys() - {"tz"}:
            empty = Corpus(self._corpus.lessons, self._corpus.own_labels)
            return Posts(empty, self._listed, self.defaults).classify_in_batches(**options)
        lessons = self._corpus.lessons
        taught = lessons.corrections.height or lessons.own_models or self._corpus.model_categories
        # Scores are taken from the index where it has them already, or where others do the indexing.
        if taught or self._unindexed is None or self.defaults.get("cluster"):
            corpus = self.corpus
            rows = passing(corpus, np.arange(corpus.posts.height), filters)
            batches = np.array_split(rows, len(rows) // BATCH + 1)
            return (
                classified(corpus.posts[each], corpus.scores(each), corpus.categories(each))
                for each in batches
            )
        posts, _ = self._filtered(filters)
        score = scorer(self._corpus.model)
        # The larger a batch, the fewer of its words are new, and nothing else here needs the memory.
        return in_batches("Scoring", posts, lambda batch: classified(batch, score(batch)), 2 * BATCH)

    def search(self, keyword: str, options: Mapping[str, Any]) -> Hits:
        """The hits that `draw` and `kwic` work from."""
        parsed, filters, counting = parse_keyword(keyword), Filters.pick(options), Counting.pick(options)
        try:
            return find_hits(self.corpus_about([parsed], counting), parsed, filters, counting)
        except AbsentKeywordError as error:
            near = near_keywords(self._words_to_suggest(), parsed)
            advice = (
                f"Did you mean {' or '.join(f'“{each}”' for each in near)}?"
                if near
                else "Try another word, or * for a part of one."
            )
            raise NoHitsError(f"{error} {advice}", near) from None

    def corpus_about(self, keywords: Sequence[Keyword], counting: Counting | None = None) -> Corpus:
        """An index that has at least the posts that match these keywords."""
        if self._unindexed is None or self._searched or (counting or Counting.pick(self.defaults)).stem:
            return self.corpus
        self._searched = True
        return self._unindexed.index(self._corpus, keywords)

    def with_defaults(self, options: Mapping[str, Any], *groups: type[Group]) -> dict[str, Any]:
        """Options over those given to `load`, after checking that each is in one of the groups."""
        refuse_unknown(options, *groups)
        return self.defaults | dict(options)

    def _filtered(self, filters: Filters) -> tuple[pl.DataFrame, Ints | None]:
        if self._unindexed is not None and not filters.changed().keys() - {"tz"}:
            return self._unindexed.table(), None
        rows = passing(self.corpus, np.arange(self.corpus.posts.height), filters)
        return self.corpus.posts[rows], rows

    def _words_to_suggest(self) -> Corpus:
        if self._unindexed is None:
            return self._corpus
        return Corpus(self.model).extended([make_segment(self._unindexed.sample(), None)])


def _each(keywords: Sequence[Any]) -> list[str]:
    """Several keywords may come one by one, or in a list."""
    return [
        str(each) for given in keywords for each in (given if isinstance(given, list | tuple) else [given])
    ]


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
