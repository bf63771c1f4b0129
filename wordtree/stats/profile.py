"""All that a report or the trends say about one selection of posts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from wordtree.common.arrays import tally
from wordtree.common.cached import cached
from wordtree.common.clock import time_zone
from wordtree.index.filters import moment
from wordtree.index.hits import Hits
from wordtree.index.index import NO_AUTHOR
from wordtree.index.schemes import SENTIMENT, Scheme
from wordtree.options import Shape
from wordtree.options.query import Query
from wordtree.sentiment.scores import EMOTIONS, NEGATIVE, POSITIVE, UNSCORED
from wordtree.stats.accounts import Account, top_accounts
from wordtree.stats.bag import Wanted
from wordtree.stats.contrast import marked_terms, significant
from wordtree.stats.handles import anonymous_hits
from wordtree.stats.hot import Hot, hot_terms
from wordtree.stats.quotes import Quote, typical_posts
from wordtree.stats.selection import Mix, Selection
from wordtree.stats.statistics import Estimate, net_score, share_of
from wordtree.stats.terms import Term, TopTerms, top_terms
from wordtree.stats.timeline import Timeline, dated, timeline_of
from wordtree.stats.topics import Topic, find_topics
from wordtree.tree import build_graph, opens_as_gist

if TYPE_CHECKING:
    from networkx import DiGraph

QUOTES = 6


@dataclass(frozen=True)
class Depth:
    """How much to work out."""

    tz: str = "UTC"
    terms: int = 10
    topics: int = 0
    latest: str | None = None
    shape: Shape = field(default_factory=Shape)


@dataclass(frozen=True)
class Profile:
    """Each part is worked out when it is first asked for."""

    name: str
    selection: Selection
    wanted: Wanted
    depth: Depth
    query: Query = field(default_factory=Query)
    """What finds these posts again."""
    is_named_by_words: bool = False
    """Whether the name is a keyword or a column's value, and not a period or a file."""

    @property
    def scheme(self) -> Scheme:
        return self.selection.scheme

    @cached
    def mix(self) -> Mix:
        return self.selection.mix()

    @property
    def net(self) -> Estimate:
        return net_score(self.mix["sentiment"])

    @cached
    def dates(self) -> tuple[date, date] | None:
        times, zone = self.selection.times[dated(self.selection)], time_zone(self.depth.tz)
        return (moment(times.min(), zone).date(), moment(times.max(), zone).date()) if len(times) else None

    @cached
    def posts_by_author(self) -> list[int]:
        """How many posts each known author wrote."""
        authors, counts = tally(self.selection.corpus.author[self.selection.rows])
        return list(counts[authors != NO_AUTHOR].tolist())

    @cached
    def accounts(self) -> list[Account]:
        return top_accounts(self.selection, self.depth.terms)

    @property
    def tree_query(self) -> Query:
        """What opens the same kind of tree as `graph`."""
        hits = self.selection.hits
        return self.query.where(gist=True) if hits and hits.counting.gist else self.query

    @cached
    def _shown_hits(self) -> Hits | None:
        hits = self.selection.hits
        return hits if not hits or self.wanted.handles else anonymous_hits(hits, self.wanted.keywords)

    @cached
    def graph(self) -> "DiGraph[str] | None":
        return build_graph(self._shown_hits, self.depth.shape) if self._shown_hits else None

    @cached
    def quotes(self) -> list[Quote]:
        if not self._shown_hits or self.graph is None:
            return []
        return typical_posts(self.selection, self._shown_hits, self.graph, self.wanted, QUOTES)

    @cached
    def timeline(self) -> Timeline | None:
        return timeline_of(self.selection, self.depth.tz)

    @cached
    def top(self) -> TopTerms:
        return top_terms(self.selection, self.depth.terms, self.wanted)

    @cached
    def hot(self) -> Hot | None:
        return hot_terms(self.selection, self.depth.tz, self.wanted, self.depth.terms, self.depth.latest)

    @cached
    def topics(self) -> list[Topic]:
        return find_topics(self.selection, self.wanted, self.depth.topics)

    @cached
    def emotions(self) -> dict[str, Estimate]:
        """The share of scored posts that show each emotion. A post may show several, or none."""
        scores = self.selection.corpus.scores(self.selection.rows)
        scored = int(np.isfinite(scores.emotions[:, 0]).sum())
        counts = (scores.emotions >= 0.5).sum(axis=0).tolist()
        return {name: share_of(count, scored) for name, count in zip(EMOTIONS, counts, strict=True)}

    @cached
    def sides(self) -> dict[str, list[Term]]:
        """The terms that mark the negative posts off from the rest, and those that mark the positive ones."""
        labels = self.selection.labels[SENTIMENT]
        found = {}
        for code in (NEGATIVE, POSITIVE):
            inside, outside = (
                np.flatnonzero(labels == code),
                np.flatnonzero((labels != code) & (labels != UNSCORED)),
            )
            found[SENTIMENT.labels[code]] = significant(
                marked_terms(self.selection, inside, outside, self.wanted, 4)
            )
        return found


def with_best_trees(profiles: Sequence[Profile]) -> list[Profile]:
    """The same, all with gist trees or all with exact ones: as was asked, or else as tells more."""
    searches = [each.selection.hits for each in profiles if each.selection.hits]
    if not (searches and opens_as_gist(searches, profiles[0].depth.shape)):
        return list(profiles)
    return [
        replace(each, selection=replace(each.selection, hits=hits.seen_as(gist=True)))
        if (hits := each.selection.hits)
        else each
        for each in profiles
    ]
