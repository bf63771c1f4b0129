"""What has changed lately in the posts of a query."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from wordtree.api.posts import Posts
from wordtree.common.arrays import run_starts
from wordtree.common.errors import NoHitsError
from wordtree.index.hits import Hits, find_hits
from wordtree.index.schemes import SENTIMENT
from wordtree.options.query import Query
from wordtree.stats.alerts import HISTORY, Alert, find_alerts, listed, rising_branches
from wordtree.store.sources import Gap
from wordtree.text.keyword import parse_keyword

__all__ = ["Alert", "Recent", "alerts_in", "listed", "recent_in"]


@dataclass(frozen=True)
class Recent:
    sentiment: dict[str, int]
    """How many posts have each label."""
    branches: tuple[tuple[str, int], ...]


def alerts_in(posts: Posts, query: Query, now: float, began: float, gaps: Sequence[Gap]) -> list[Alert]:
    hits = _since(posts, query, now - HISTORY)
    return find_alerts(hits, now, began, gaps) if hits else []


def recent_in(posts: Posts, query: Query, since: float) -> Recent | None:
    """How the posts since a time feel, and which branches rose in them. None if there are none."""
    hits = _since(posts, query, since - HISTORY)
    if hits is None or not (recent := hits.corpus.time[hits.rows] >= since * 1e6).any():
        return None
    rows = hits.rows[recent]
    return Recent(
        SENTIMENT.counts(hits.corpus.labels(rows[run_starts(rows)])), rising_branches(hits, recent, ~recent)
    )


def _since(posts: Posts, query: Query, time: float) -> Hits | None:
    query = query.where(since=datetime.fromtimestamp(time, UTC).isoformat())
    with suppress(NoHitsError):
        return find_hits(posts.corpus, parse_keyword(query.keyword or ""), query.filters, query.counting)
    return None
