from datetime import UTC, datetime

import pytest
from reading import read_posts

from wordtree.common.errors import WordtreeError

MOMENT = datetime(2026, 9, 16, 20, 5, tzinfo=UTC)


def times(*values, **options):
    return read_posts([[{"text": "tea", "date": value} for value in values]], **options)[
        "created_at"
    ].to_list()


SPELLINGS = [
    *(
        "2026-09-16T20:05:00Z",
        "2026-09-16T20:05:00.00000000Z",
        "2026-09-16 20:05:00+00:00",
        "2026-09-16 20:05",
    ),
    *("2026-09-17T01:35:00+05:30", "2026-09-16 12:05:00 -0800", "2026-09-16 17:05:00-03", "20260916T200500Z"),
    *("2026-09-16 20:05:00 UTC", "2026/9/16 8:05 PM", "2026-09-16T20:05:00", " 2026-09-16 20:05:00 "),
    *("Wed Sep 16 20:05:00 +0000 2026", "Wed Sep 16 13:05:00 PDT 2026", "Wed, 16 Sep 2026 20:05:00 GMT"),
    *("Mon Sep 16 20:05:00 +0000 2026", "Wed Sep 16 2026 17:05:00 GMT-0300 (Brasilia Standard Time)"),
    *(
        "September 16, 2026 at 8:05 pm",
        "Sep 16th, 2026 · 8:05 PM UTC",
        "8:05 PM - 16 Sep 2026",
        "16-Sep-26 20:05",
    ),
    *("16 de setembro de 2026 às 20h05", "mar, 16 de septiembre de 2026 8:05 p. m.", "16SEP2026:20:05:00"),
    *("16/09/2026 20:05", "9/16/26 8:05:00 PM", "16.09.2026 20:05:00", "16-09-2026, 20:05", "20260916200500"),
    *("1789589100", "1789589100.0", "1789589100000", "1789589100000000", 1789589100, "46281.836805556"),
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings(spelling):
    assert times(spelling) == [MOMENT]


def test_spellings_may_be_mixed():
    spellings = [it for it in SPELLINGS if it != "9/16/26 8:05:00 PM"]
    assert set(times(*spellings)) == {MOMENT}


def test_days_alone():
    day = MOMENT.replace(hour=0, minute=0)
    assert set(times("2026-09-16", "16/9/2026", "16 set. 2026", "20260916", "Sep 16, 2026", "46281")) == {day}


def test_a_zone_applies_only_to_times_without_one():
    assert (
        times("2026-09-16 17:05:00", "2026-09-16T20:05:00Z", "1789589100", tz="America/Sao_Paulo")
        == [MOMENT] * 3
    )
    skipped, repeated = times("2026-03-08 02:30", "2026-11-01 01:30", tz="America/New_York")
    assert (skipped.hour, repeated.hour) == (7, 5)


def test_the_whole_column_decides_day_and_month(read, small_blocks):
    for last, month in (("13/04/2026", 4), ("04/13/2026", 3)):
        posts = read("a.csv", "date,text\n" + "03/04/2026,tea\n" * 900 + f"{last},tea\n")
        assert posts["created_at"].dt.month().to_list() == [month] * 900 + [4]


def test_undecided_dates_name_the_option():
    with pytest.raises(WordtreeError, match=r'"03/04/2026".*--date-order'):
        times("01/01/2026", "03/04/2026")
    with pytest.raises(WordtreeError, match=r"mixes.*--date-order"):
        times("13/04/2026", "04/13/2026")
    assert times("03/04/2026", date_order="dmy")[0].month == 4
    assert times("03/04/2026", date_order="mdy")[0].month == 3
    assert times("01/01/2026", "02/02/2026")[1].month == 2


def test_tweet_ids_decide_day_and_month(read):
    posts = read("a.csv", "id,date,text\n1380242611781386245,04/08/2021 19:34,tea\n")
    assert posts["created_at"][0].month == 4
    assert posts["url"][0] == "https://x.com/i/status/1380242611781386245"


def test_day_and_clock_in_separate_columns(read):
    assert read("a.csv", "Data;Hora;Texto\n16/09/2026;20:05;chá\n")["created_at"][0] == MOMENT


def test_a_post_with_a_bad_time_is_kept_and_named(said):
    found = times("2026-09-16T20:05:00Z", "2026-02-30", "2026-09-16 25:61", "2026-09-16 20:05 XYZ", "", "NA")
    assert found == [MOMENT, *[None] * 5]
    assert any('kept 3 posts without a time, because "2026-02-30" (item 2)' in line for line in said)
