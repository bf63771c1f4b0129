"""What a page shows of a query: its tree, a page of its lines, its timeline, and where to go next."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import polars as pl

from wordtree.api.posts import Posts
from wordtree.common.clock import time_zone
from wordtree.common.errors import NoHitsError
from wordtree.index import concordance
from wordtree.index.corpus import Corpus
from wordtree.index.corrections import rows_of
from wordtree.index.labels import own_columns
from wordtree.index.schemes import SENTIMENT, Scheme, scheme_of
from wordtree.index.suggest import completions
from wordtree.options import Listing
from wordtree.options.query import Query
from wordtree.read import SCHEMA
from wordtree.sentiment.language import LANGUAGES
from wordtree.stats.accounts import Account, top_accounts
from wordtree.stats.selection import posts_of, select
from wordtree.stats.terms import Term, TopTerms, top_terms
from wordtree.stats.timeline import Timeline, timeline_of
from wordtree.tree import build_graph, joint_of, opens_as_gist, sides_of

if TYPE_CHECKING:
    from networkx import DiGraph

__all__ = [
    "SENTIMENT",
    "Facets",
    "Scheme",
    "Search",
    "Term",
    "completions_of",
    "facets_of",
    "joint_of",
    "scheme_in",
    "scheme_of",
    "sides_of",
    "suggested_terms",
    "text_of",
]

_SAMPLED_POSTS = 5000
_MOST_VALUES = 30


@dataclass(frozen=True)
class Facets:
    languages: list[str]
    all_columns: list[str]
    columns: dict[str, list[str]]
    """The user's columns that have few values, with those values."""


_terms: WeakKeyDictionary[Corpus, tuple[Query, TopTerms]] = WeakKeyDictionary()
_facets: WeakKeyDictionary[Corpus, Facets] = WeakKeyDictionary()


def facets_of(posts: Posts) -> Facets:
    """Choices for the filters, from an even sample. Any other value can still be typed."""
    corpus = posts.corpus
    if corpus not in _facets:
        names = [name for name in own_columns(corpus.posts) if name not in SCHEMA and "=" not in name][:60]
        rows = pl.int_range(0, corpus.posts.height, corpus.posts.height // _SAMPLED_POSTS + 1, eager=True)
        values = {name: _values(corpus.posts[name].gather(rows)) for name in ["lang", *names] if len(rows)}
        languages = values.pop("lang", [])[:_MOST_VALUES] or sorted(LANGUAGES)
        few = {
            name: each for name, each in values.items() if 1 < len(each) <= min(_MOST_VALUES, len(rows) - 1)
        }
        _facets[corpus] = Facets(
            languages, names, {name: each for name, each in few.items() if max(map(len, each)) <= 60}
        )
    return _facets[corpus]


def _values(column: pl.Series) -> list[str]:
    distinct = column.drop_nulls().unique()
    return sorted(filter(None, distinct.cast(pl.String).head(500).to_list()))


class Search:
    """A query's hits, found once. Raises `NoHitsError` if there are none.

    If the query does not say which kind of tree it wants and a gist tells more, `query` asks for that.
    """

    def __init__(self, posts: Posts, query: Query, *, may_choose: bool = True) -> None:
        self.query, self._posts, self._hits = query, posts, posts.search(query)
        if may_choose and opens_as_gist([self._hits], query.shape):
            self.query, self._hits = query.where(gist=True), self._hits.seen_as(gist=True)
        self._selection = posts_of(self._hits)

    def __len__(self) -> int:
        return len(self._hits)

    def graph(self) -> "DiGraph[str]":
        return build_graph(self._hits, self.query.shape)

    def lines(self, listing: Listing) -> list[dict[str, Any]]:
        """Lines of the concordance, each with what a page needs to tell it from others and to lead to its post."""
        corpus, chosen = self._hits.corpus, concordance.choose_lines(self._hits, listing)
        rows = [
            row for batch in concordance.Lines(chosen, detect_languages=False) for row in batch.to_dicts()
        ]
        hidden = corpus.posts[chosen.rows].select(
            "_key",
            "_source",
            "_place",
            _word=chosen.first - corpus.starts(chosen.rows),
            _is_first=pl.col("_key").is_first_distinct(),
            _is_cut=pl.col("text").str.len_chars() > concordance.LONGEST_WHOLE,
        )
        zone = time_zone(self.query.filters.tz)
        return [
            row | more | {"_time": row["created_at"] and row["created_at"].astimezone(zone)}
            for row, more in zip(rows, hidden.to_dicts(), strict=True)
        ]

    def narrowed(self, **filters: Any) -> Query:
        """The query for those of these hits that pass more filters."""
        return self._selection.narrowed(self.query, **filters)

    def accounts(self, limit: int) -> list[Account]:
        return top_accounts(self._selection, limit)

    def undated(self) -> "Search":
        """The same over all dates, so that a chosen range can be seen among the rest."""
        query = self.query.where(since=None, until=None)
        if query != self.query:
            # Among more posts, a gist may not have the same branch.
            with suppress(NoHitsError):
                return Search(self._posts, query, may_choose=False)
        return self

    def timeline(self, most: int) -> Timeline | None:
        return timeline_of(self._selection, self.query.filters.tz, most)

    def span(self) -> tuple[float, float]:
        """The times of the first and the last hit, in seconds."""
        times = self._hits.corpus.time[self._hits.rows]
        return times.min() / 1e6, times.max() / 1e6


def suggested_terms(posts: Posts, query: Query, limit: int) -> TopTerms:
    """Keywords to start from, among the posts that pass a query's filters."""
    corpus, question = (
        posts.corpus,
        Query(filters=query.filters).where(
            count_copies=query.counting.count_copies, once_per_author=query.counting.once_per_author
        ),
    )
    if (known := _terms.get(corpus)) is None or known[0] != question:
        known = _terms[corpus] = (
            question,
            top_terms(select(corpus, None, query.filters, query.counting), limit),
        )
    return known[1]


def scheme_in(posts: Posts) -> Scheme:
    """What colours these posts: sentiment, or the user's own categories."""
    return posts.corpus.scheme(SENTIMENT.name)


def completions_of(posts: Posts, typed: str) -> list[str]:
    return completions(posts.corpus, typed)


def text_of(posts: Posts, key: int) -> str | None:
    rows = rows_of(posts.corpus, [key])
    return posts.corpus.posts["text"][int(rows[0])] if len(rows) else None
