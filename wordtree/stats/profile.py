"""All that a report or the trends say about one selection of posts."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordtree.common.arrays import tally
from wordtree.index.corpus import NO_AUTHOR
from wordtree.index.filters import moment, time_zone
from wordtree.index.hits import Hits
from wordtree.index.schemes import SENTIMENT
from wordtree.options import Shape
from wordtree.sentiment.scores import EMOTIONS, NEGATIVE, POSITIVE, UNSCORED
from wordtree.stats.bag import Wanted
from wordtree.stats.contrast import marked_terms, significant
from wordtree.stats.handles import anonymous_hits
from wordtree.stats.hot import Hot, hot_terms
from wordtree.stats.quotes import Quote, typical_posts
from wordtree.stats.selection import Mix, Selection
from wordtree.stats.statistics import ALPHA, FEWEST, Estimate, net_score, share_of, welch
from wordtree.stats.terms import Term, TopTerms, top_terms
from wordtree.stats.timeline import Bucket, Timeline, dated, microseconds, timeline_of
from wordtree.stats.topics import Topic, find_topics
from wordtree.tree import build_graph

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
    search: dict[str, Any]
    """The options that find these posts again: `q` for a keyword, and any filters of their own."""

    @property
    def scheme(self) -> str:
        return self.selection.scheme.name

    @cached_property
    def mix(self) -> Mix:
        return self.selection.mix()

    @property
    def net(self) -> Estimate:
        return net_score(self.mix["sentiment"])

    @cached_property
    def dates(self) -> tuple[date, date] | None:
        times, zone = self.selection.times[dated(self.selection)], time_zone(self.depth.tz)
        return (moment(times.min(), zone).date(), moment(times.max(), zone).date()) if len(times) else None

    @cached_property
    def posts_by_author(self) -> list[int]:
        """How many posts each known author wrote."""
        authors, counts = tally(self.selection.corpus.author[self.selection.rows])
        return list(counts[authors != NO_AUTHOR].tolist())

    @cached_property
    def _shown_hits(self) -> Hits | None:
        hits = self.selection.hits
        return hits if not hits or self.wanted.handles else anonymous_hits(hits, self.wanted.keywords)

    @cached_property
    def graph(self) -> "DiGraph[str] | None":
        return build_graph(self._shown_hits, self.depth.shape) if self._shown_hits else None

    @cached_property
    def quotes(self) -> list[Quote]:
        if not self._shown_hits or self.graph is None:
            return []
        return typical_posts(self.selection, self._shown_hits, self.graph, self.wanted, QUOTES)

    @cached_property
    def timeline(self) -> Timeline | None:
        return timeline_of(self.selection, self.depth.tz)

    @cached_property
    def top(self) -> TopTerms:
        return top_terms(self.selection, self.depth.terms, self.wanted)

    @cached_property
    def hot(self) -> Hot | None:
        return hot_terms(self.selection, self.depth.tz, self.wanted, self.depth.terms, self.depth.latest)

    @cached_property
    def topics(self) -> list[Topic]:
        return find_topics(self.selection, self.wanted, self.depth.topics)

    @cached_property
    def emotions(self) -> dict[str, Estimate]:
        """The share of scored posts that show each emotion. A post may show several, or none."""
        scores = self.selection.corpus.scores(self.selection.rows)
        scored = int(np.isfinite(scores.emotions[:, 0]).sum())
        counts = (scores.emotions >= 0.5).sum(axis=0).tolist()
        return {name: share_of(count, scored) for name, count in zip(EMOTIONS, counts, strict=True)}

    @cached_property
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

    def marks_of(self, bucket: Bucket) -> list[Term]:
        """The terms that mark one period off from all the others."""
        posts = dated(self.selection)
        times = self.selection.times[posts]
        within = (times >= microseconds(bucket.start)) & (times < microseconds(bucket.end))
        return significant(marked_terms(self.selection, posts[within], posts[~within], self.wanted, 3))

    @cached_property
    def peak(self) -> tuple[Bucket, float] | None:
        """The busiest period and the median one's size, if it stands well clear of that."""
        if self.timeline is None or len(self.timeline.buckets) < 3:
            return None
        peak = max(self.timeline.buckets, key=lambda bucket: bucket.posts)
        usual = float(np.median([bucket.posts for bucket in self.timeline.buckets]))
        return (peak, usual) if peak.posts >= max(1.3 * usual, usual + 4 * usual**0.5, FEWEST) else None

    @cached_property
    def turn(self) -> tuple[Bucket, Estimate] | None:
        """The period whose sentiment differs most surely from the rest, and the rest's, if it is beyond chance."""
        buckets = self.timeline.buckets if self.timeline else []
        counts = np.array([list(bucket.mix["sentiment"].values()) for bucket in buckets])
        tests = []
        for bucket, own in zip(buckets, counts, strict=True):
            rest = counts.sum(axis=0) - own
            net, others = (
                net_score(bucket.mix["sentiment"]),
                net_score(dict(zip(SENTIMENT.labels, rest.tolist(), strict=True))),
            )
            # Intervals that overlap rule a period out, before the dearer test is run.
            if net.low > others.high or net.high < others.low:
                test = welch(*(np.repeat([-1.0, 0, 1], each[:UNSCORED]) for each in (own, rest)))
                if test and test.is_testable and test.p * len(buckets) < ALPHA:
                    tests.append((abs(net.value - others.value) * net.posts**0.5, bucket, others))
        return max(tests, key=lambda each: each[0])[1:] if tests else None
