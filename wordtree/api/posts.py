"""`Posts`, whose methods do the commands' work."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from wordtree.api.classify import classified
from wordtree.api.inputs import Unindexed
from wordtree.common.arrays import Ints
from wordtree.common.errors import NoHitsError
from wordtree.index import concordance
from wordtree.index.corpus import Corpus, scorer
from wordtree.index.hits import AbsentKeywordError, Hits, find_hits, passing
from wordtree.index.labels import own_labels
from wordtree.index.segment import BATCH, in_batches, make_segment
from wordtree.index.suggest import near_keywords
from wordtree.languages import N_
from wordtree.languages.translator import chained
from wordtree.options import Counting, Filters, Group, Listing, Look, Shape, refuse_unknown
from wordtree.options.query import GROUPS, PLACE, Query
from wordtree.sentiment import Model
from wordtree.text.keyword import Keyword, parse_keyword
from wordtree.tree import build_graph, gist_gain

if TYPE_CHECKING:
    from wordtree.api.results import Concordance, Tree
    from wordtree.api.training import Measured
    from wordtree.reports.comparison import Comparison
    from wordtree.reports.report import Report
    from wordtree.reports.trends import Trends
    from wordtree.sentiment.custom.model import OwnModel

_FAR_MORE = 0.2


class Posts:
    """Posts that are ready to be searched, from any number of threads. `wordtree.load` makes them.

    A search looks only at the posts that could match it, which is the quickest way to a few pictures. For many,
    use `indexed`.
    """

    def __init__(
        self,
        corpus: Corpus,
        unindexed: Unindexed | None = None,
        defaults: Mapping[str, Any] | None = None,
        listed: Unindexed | None = None,
    ) -> None:
        """With `unindexed` posts, the corpus is an empty one that brings their labels."""
        self._corpus, self._unindexed, self._listed = corpus, unindexed, listed
        self.defaults = dict(defaults or {})
        self._latest: tuple[tuple[Keyword, ...], Corpus] | None = None
        self._indexing = threading.Lock()

    @property
    def corpus(self) -> Corpus:
        """The index of all the posts."""
        return self._index_of(())

    @property
    def model(self) -> Model:
        return self._corpus.model

    def indexed(self) -> "Posts":
        """The same posts, all indexed now, so that a search takes milliseconds."""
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
        return self._drawn(keyword, options)[0]

    def kwic(self, keyword: str, **options: Any) -> "Concordance":
        """The concordance of a keyword: a line for each hit. Raises `NoHitsError` if it has none."""
        from wordtree.api.results import Concordance

        options = self.with_defaults(options, Filters, Counting, Listing)
        listing = Listing.pick(options)
        hits = self.search(Query.of(keyword, options))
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
        from wordtree.api import training

        return training.train(self.corpus, self.with_defaults(options, *training.TRAIN_GROUPS))

    def evaluate(self, **options: Any) -> "Measured":
        """How well a `model`, or training by a `method`, gives these posts' `label_column`."""
        from wordtree.api import training

        return training.evaluate(self.corpus, self.with_defaults(options, *training.EVALUATE_GROUPS))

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
            empty = Corpus(self._corpus.classifier, self._corpus.own_labels)
            return Posts(empty, self._listed, self.defaults).classify_in_batches(**options)
        classifier = self._corpus.classifier
        taught = classifier.corrections.height or classifier.own_models or self._corpus.model_categories
        # Scores are taken from the index where it has them already, or where others do the indexing.
        if taught or self._unindexed is None or self.defaults.get("cluster"):
            corpus = self.corpus
            rows = passing(corpus, filters)
            batches = np.array_split(rows, len(rows) // BATCH + 1)
            return (
                classified(corpus.posts[each], corpus.scores(each), corpus.categories(each))
                for each in batches
            )
        posts, _ = self._filtered(filters)
        score = scorer(self._corpus.model)
        # The larger a batch, the fewer of its words are new, and nothing else here needs the memory.
        return in_batches("Scoring", posts, lambda batch: classified(batch, score(batch)), 2 * BATCH)

    def search(self, query: Query) -> Hits:
        """The hits that `draw` and `kwic` work from."""
        parsed = parse_keyword(query.keyword or "")
        try:
            return find_hits(self.corpus_about([parsed], query), parsed, query.filters, query.counting)
        except AbsentKeywordError as error:
            near = near_keywords(self._words_to_suggest(), parsed)
            if near:
                words = chained(N_("{first} or {second}"), [f"“{each}”" for each in near])
                raise NoHitsError(
                    "{problem} Did you mean {words}?", near, problem=error, words=words
                ) from None
            raise NoHitsError(
                "{problem} Try another word, or * for a part of one.", near, problem=error
            ) from None

    def corpus_about(self, keywords: Sequence[Keyword], query: Query) -> Corpus:
        """An index that has at least the posts that a query needs for these keywords."""
        return self._index_of(() if needs_all_posts(query) else tuple(keywords))

    def with_defaults(self, options: Mapping[str, Any], *groups: type[Group]) -> dict[str, Any]:
        """Options over those given to `load`, after checking that each is in one of the groups."""
        refuse_unknown(options, *groups)
        return self.defaults | dict(options)

    def _drawn(self, keyword: str, options: Mapping[str, Any]) -> tuple["Tree", Query, Hits]:
        options = self.with_defaults(options, *GROUPS, Look)
        query, look = Query.of(keyword, options), Look.pick(options)
        hits = self.search(query)
        graph = build_graph(hits, query.shape)
        from wordtree.api.results import Tree

        return Tree(graph, look), query, hits

    def _index_of(self, keywords: tuple[Keyword, ...]) -> Corpus:
        """The latest is kept, so that a tree and then its lines are scored once. One of all the posts serves all."""
        if self._unindexed is None:
            return self._corpus
        with self._indexing:
            if self._latest is None or self._latest[0] not in ((), keywords):
                corpus = self._unindexed.index(self._corpus, keywords)
                corpus.whole = self._unindexed.table if keywords else None
                self._latest = keywords, corpus
            return self._latest[1]

    def _filtered(self, filters: Filters) -> tuple[pl.DataFrame, Ints | None]:
        if self._unindexed is not None and not filters.changed().keys() - {"tz"}:
            return self._unindexed.table(), None
        rows = passing(self.corpus, filters)
        return self.corpus.posts[rows], rows

    def _words_to_suggest(self) -> Corpus:
        if self._unindexed is None:
            return self._corpus
        return Corpus(self.model).extended([make_segment(self._unindexed.sample(), None)])


def draw_with_hint(posts: Posts, keyword: str, *, may_hint: bool) -> tuple["Tree", bool]:
    """The tree, and whether someone who has chosen neither its kind nor a branch should hear of the gist."""
    tree, query, hits = posts._drawn(keyword, {})
    if not may_hint or query.conditions.keys() & {"gist", *PLACE}:
        return tree, False
    return tree, gist_gain(hits, Shape(side=query.shape.side)) >= _FAR_MORE


def needs_all_posts(query: Query) -> bool:
    """Whether posts without the keyword, as it is spelt, bear on the answer."""
    return query.counting.stem or bool(query.filters.among)


def _each(keywords: Sequence[Any]) -> list[str]:
    """Several keywords may come one by one, or in a list."""
    return [
        str(each) for given in keywords for each in (given if isinstance(given, list | tuple) else [given])
    ]
