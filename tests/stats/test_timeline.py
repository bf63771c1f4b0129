from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordtree
from wordtree.options import Counting, Filters
from wordtree.stats.selection import select
from wordtree.stats.timeline import MOST_BUCKETS, timeline_of

START = datetime(2026, 3, 2, 9, 0, 30, tzinfo=UTC)


def posts_at(times):
    return wordtree.load([{"text": f"tea {n}", "created_at": time} for n, time in enumerate(times)]).indexed()


def timeline(posts, tz="UTC"):
    return timeline_of(select(posts.corpus, None, Filters(), Counting()), tz)


@pytest.mark.parametrize(
    ("hours", "unit"),
    [
        (0, "day"),
        (0.5, "minute"),
        (30, "hour"),
        (150, "day"),
        (2500, "week"),
        (20_000, "month"),
        (300_000, "year"),
    ],
)
def test_buckets_suit_the_span(hours, unit):
    assert timeline(posts_at([START, START + timedelta(hours=hours)])).unit == unit


def test_days_follow_the_time_zone_and_undated_posts_are_counted_apart():
    posts = posts_at([datetime(2026, 3, 2, 1, tzinfo=UTC), datetime(2026, 3, 9, 12, tzinfo=UTC), None])
    found = timeline(posts, "America/Sao_Paulo")
    assert found.buckets[0].filters == {"since": "2026-03-01", "until": "2026-03-01"}
    assert (len(found.buckets), found.undated) == (9, 1)


def test_there_is_no_timeline_without_dates():
    assert timeline(wordtree.load(["tea"])) is None


@settings(max_examples=25)
@given(
    # The first two dates are on the eve of a change of the clocks: São Paulo's was at midnight.
    start=st.sampled_from(["2017-10-14T20:00Z", "2026-10-24T22:10Z", "1999-12-31T23:59Z"]),
    step=st.sampled_from([1, 47, 200, 1500, 40_000]),
    steps=st.lists(st.integers(0, 20), min_size=1, max_size=6),
    tz=st.sampled_from(["UTC", "America/Sao_Paulo", "Europe/Lisbon", "Asia/Kathmandu"]),
)
def test_each_buckets_filters_find_just_its_posts(start, step, steps, tz):
    posts = posts_at([datetime.fromisoformat(start) + timedelta(minutes=step * each) for each in steps])
    buckets = timeline(posts, tz).buckets
    assert sum(bucket.posts for bucket in buckets) == len(steps)
    assert len(buckets) <= MOST_BUCKETS
    for bucket in buckets:
        assert posts.table(tz=tz, **bucket.filters).height == bucket.posts
