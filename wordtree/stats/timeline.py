"""Counts of posts by label, in periods that suit their span."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from itertools import islice, pairwise
from typing import Any

import numpy as np

from wordtree.common.arrays import Ints
from wordtree.common.clock import time_zone
from wordtree.index.filters import moment
from wordtree.index.index import NO_TIME
from wordtree.index.schemes import Scheme
from wordtree.stats.selection import Mix, Selection

MOST_BUCKETS = 62
_MINUTES = {"minute": 1, "5 minutes": 5, "15 minutes": 15, "hour": 60, "3 hours": 180, "6 hours": 360}
_DAYS = {"day": 1, "week": 7}
_MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120, "century": 1200}
# From this many days on, people think in days, and shorter bars only show that they sleep.
_DAYS_FOR_DAYS = 5
DAY = 86_400_000_000
# Dates that a calendar can step through. Any outside them are mistakes, and count as missing.
_EARLIEST, _LATEST = -354_000 * DAY, 375_000 * DAY


@dataclass(frozen=True)
class Bucket:
    """The posts from `start` to just before `end`."""

    start: datetime
    end: datetime
    posts: int
    mix: Mix

    @property
    def is_days(self) -> bool:
        return self.start.time() == self.end.time() == time()

    @property
    def last(self) -> datetime:
        """The last minute."""
        return (self.end.astimezone(UTC) - timedelta(minutes=1)).astimezone(self.start.tzinfo)

    @property
    def filters(self) -> dict[str, str]:
        """The `since` and `until` that keep just these posts, in the same time zone."""
        if self.is_days:
            return {"since": self.start.date().isoformat(), "until": self.last.date().isoformat()}
        since, until = (
            each.isoformat(timespec="minutes").replace("+00:00", "Z") for each in (self.start, self.last)
        )
        return {"since": since, "until": until}


@dataclass(frozen=True)
class Timeline:
    unit: str
    scheme: Scheme
    buckets: list[Bucket]
    undated: int

    def to_dict(self) -> dict[str, Any]:
        buckets = [
            {"start": each.start.isoformat(), "end": each.end.isoformat(), "posts": each.posts} | each.mix
            for each in self.buckets
        ]
        return {"unit": self.unit, "undated": self.undated, "buckets": buckets}


def timeline_of(selection: Selection, tz: str = "UTC", most: int = MOST_BUCKETS) -> Timeline | None:
    """At most `most` buckets from the first post to the last, or None if no post has a date."""
    return timelines_of([selection], tz, most)[0]


def timelines_of(selections: Sequence[Selection], tz: str, most: int = MOST_BUCKETS) -> list[Timeline | None]:
    """A timeline for each selection, all with the same buckets."""
    times = np.concatenate([each.times[dated(each)] for each in selections])
    if not len(times):
        return [None] * len(selections)
    unit, edges = _edges(int(times.min()), int(times.max()), time_zone(tz), most)
    return [_counted(each, unit, edges) for each in selections]


def dated(selection: Selection) -> Ints:
    """The posts that have a date."""
    times = selection.times
    return np.flatnonzero((times != NO_TIME) & (times > _EARLIEST) & (times < _LATEST))


def microseconds(when: datetime) -> int:
    return round(when.timestamp()) * 1_000_000


def _counted(selection: Selection, unit: str, edges: list[datetime]) -> Timeline:
    posts = dated(selection)
    places = np.searchsorted([microseconds(edge) for edge in edges], selection.times[posts], side="right") - 1
    counts = {
        scheme: np.bincount(
            places * len(scheme.labels) + codes[posts], minlength=(len(edges) - 1) * len(scheme.labels)
        ).reshape(len(edges) - 1, -1)
        for scheme, codes in selection.labels.items()
    }
    buckets = []
    for place, (start, end) in enumerate(pairwise(edges)):
        mix = {
            scheme.name: dict(zip(scheme.labels, table[place].tolist(), strict=True))
            for scheme, table in counts.items()
        }
        buckets.append(Bucket(start, end, sum(mix["sentiment"].values()), mix))
    return Timeline(unit, selection.scheme, buckets, len(selection) - len(posts))


def _edges(first: int, last: int, zone: tzinfo, most: int) -> tuple[str, list[datetime]]:
    start = moment(first, zone)
    days = (moment(last, zone).date() - start.date()).days + 1
    # Posts that have a day but no time of day all fall on one minute of it.
    by_clock = days < _DAYS_FOR_DAYS and (last - first) % DAY != 0
    for unit in [*(_MINUTES if by_clock else ()), *_DAYS, *_MONTHS]:
        edges = []
        for edge in islice(_steps(start, unit), max(most, 21) + 1 if unit == "century" else most + 1):
            edges.append(edge)
            if microseconds(edge) > last:
                return unit, edges
    raise AssertionError("twenty-one centuries hold every date")


def _steps(start: datetime, unit: str) -> Iterator[datetime]:
    """The start of the period that holds this moment, and of each after it."""
    midnight = start.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    if unit in _MINUTES:
        step = timedelta(minutes=_MINUTES[unit])
        # Counted in UTC, so that no hour is lost or doubled when the clocks change.
        edge = midnight.astimezone(UTC)
        edge += (start.astimezone(UTC) - edge) // step * step
        while True:
            yield edge.astimezone(start.tzinfo)
            edge += step
    if unit in _DAYS:
        edge = midnight - timedelta(days=midnight.weekday() % _DAYS[unit])
        while True:
            yield edge
            edge += timedelta(days=_DAYS[unit])
    month = (start.year * 12 + start.month - 1) // _MONTHS[unit] * _MONTHS[unit]
    while True:
        yield midnight.replace(year=month // 12, month=month % 12 + 1, day=1)
        month += _MONTHS[unit]
