"""Hot terms: those that mark the latest period off from the time before it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from wordtree.common.clock import time_zone
from wordtree.common.errors import WordtreeError
from wordtree.index.filters import moment
from wordtree.stats.bag import Wanted
from wordtree.stats.contrast import marked_terms
from wordtree.stats.selection import Selection
from wordtree.stats.terms import Term
from wordtree.stats.timeline import Bucket, dated, microseconds

FEWEST_POSTS = 20
# The latest period is the first of these that has enough posts, and leaves enough before it.
_LENGTHS = "1d 2d 3d 7d 14d 30d 90d 365d 1h 2h 3h 6h 12h 5m 15m 30m 1m 2m"
_UNITS = {"m": timedelta(minutes=1), "h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(days=7)}


@dataclass(frozen=True)
class Hot:
    """The latest period, how many posts came before it, and its terms, best first."""

    period: Bucket
    earlier: int
    terms: list[Term]


def hot_terms(
    selection: Selection, tz: str, wanted: Wanted, limit: int, latest: str | None = None
) -> Hot | None:
    """Compare the `latest` stretch of time, such as "3d", with all before it. None if there is too little of either."""
    lengths = [_length(each) for each in ([latest] if latest else _LENGTHS.split())]
    posts = dated(selection)
    if not len(posts):
        return None
    times = selection.times[posts]
    newest = moment(int(times.max()), time_zone(tz))
    # Few posts are still compared by day, though little will be significant among them.
    for fewest in (1,) if latest else (FEWEST_POSTS, FEWEST_POSTS // 4):
        for start, end in _periods(newest, lengths):
            is_late = times >= microseconds(start)
            inside, outside = posts[is_late], posts[~is_late]
            if min(len(inside), len(outside)) >= fewest:
                period = Bucket(start, end, len(inside), selection.mix(inside))
                return Hot(period, len(outside), marked_terms(selection, inside, outside, wanted, limit))
    return None


def _length(text: str) -> tuple[int, timedelta]:
    found = re.fullmatch(r"([1-9][0-9]{0,3}) ?([mhdw])", text.strip().lower())
    if not found:
        raise WordtreeError(
            "--latest cannot read {value}. Try a length such as 30m, 6h, 3d or 2w.", value=repr(text[:60])
        )
    return int(found[1]), _UNITS[found[2]]


def _periods(newest: datetime, lengths: list[tuple[int, timedelta]]) -> Iterator[tuple[datetime, datetime]]:
    """Periods of whole days, hours or minutes, of which the last holds the newest post."""
    for count, unit in lengths:
        if unit >= _UNITS["d"]:
            end = newest.replace(hour=0, minute=0, second=0, microsecond=0, fold=0) + _UNITS["d"]
            yield end - count * unit, end
        else:
            floor = newest.replace(
                minute=0 if unit == _UNITS["h"] else newest.minute, second=0, microsecond=0
            )
            end = floor.astimezone(UTC) + unit
            yield (end - count * unit).astimezone(newest.tzinfo), end.astimezone(newest.tzinfo)
