import logging
import time

import pytest
from live.fakes.server import CLOSE, CUT
from live.fakes.x import TOKEN, WEEK, id_at, problem
from live.watching import until

from wordtree.common.errors import WordtreeError
from wordtree.live.sources import x_api
from wordtree.store import Collection, sources


@pytest.fixture
def start(watch, service_x):
    return lambda *others, **options: watch(f"x:{service_x.url}", *others, **options)


def connected(service, times=1):
    until(lambda: service.connections == times and service.stream)


def save_cursor(path, **cursor):
    with Collection(path, create=True) as collection, collection.database.writing() as db:
        sources.advance(db, "x", cursor)


def test_the_stream_starts_with_a_few_recent_posts_and_follows_edits(start, service_x):
    for n in range(30):
        service_x.post(f"old tram {n}", ago=1000 - n)
    watch = start(keywords=["tram", "night bus|#bonde"])
    connected(service_x)
    assert [rule["value"] for rule in service_x.rules] == ['(tram OR "night bus" OR #bonde) -is:retweet']
    first = service_x.post("tram &amp; bsu")
    service_x.write(b"\r\n")
    service_x.post("tram &amp; bus", edit_history_tweet_ids=[first["id"], "0"])
    service_x.post("A long post…", note_post={"text": "A long post about the tram"})
    service_x.post("only the quoted post has the word")
    watch.shows(*(f"old tram {n}" for n in range(10, 30)), "tram & bus", "A long post about the tram")
    assert (watch.runner.state, watch.runner.damaged) == ("live", 0)
    assert not any("expansions" in each.query for each in service_x.asked)


def test_only_our_own_rules_are_touched_and_other_rules_posts_count_as_spent(start, service_x):
    theirs = [{"id": "7", "value": "cats"}, {"id": "8", "value": "dogs", "tag": "wordtree:someone-else"}]
    service_x.rules = list(theirs)
    watch = start()
    connected(service_x)
    service_x.post("cats on the tram", rules=theirs)
    service_x.post("our tram")
    watch.shows("our tram")
    assert "other programs: 2" in watch.said
    assert watch.runner.spent == pytest.approx(service_x.billed * 0.005)
    watch.stop()
    assert service_x.rules == theirs


def test_a_rule_left_by_a_crash_is_replaced_and_an_equal_foreign_one_is_borrowed(start, service_x, path):
    save_cursor(path, tag="wordtree:ours")
    theirs = {"id": "8", "value": "(tram) -is:retweet", "tag": "theirs"}
    service_x.rules = [{"id": "7", "value": "(bus) -is:retweet", "tag": "wordtree:ours"}, theirs]
    watch = start()
    connected(service_x)
    service_x.post("our tram")
    watch.shows("our tram")
    watch.stop()
    assert service_x.rules == [theirs]


def test_the_cap_closes_the_stream_with_a_margin_and_outlasts_a_restart(start, service_x):
    watch = start(x_cap="0.25")
    assert "10 posts short of the cap" in watch.becomes("live")
    until(lambda: len(service_x.calls("/recent")) == 2 and watch.runner.cursor["owed"] == [])
    for n in range(45):
        service_x.post(f"tram {n}")
    assert "Spent $0.20 of the $0.25 cap" in watch.becomes("stopped")
    watch.shows(*(f"tram {n}" for n in range(40)))
    watch.stop()
    assert service_x.rules == []
    asked = len(service_x.asked)
    assert "Spent $0.20" in start(x_cap="0.25").becomes("stopped")
    assert len(service_x.asked) == asked


def test_search_never_asks_for_more_than_the_cap_allows_and_shows_what_it_left(start, service_x, path):
    save_cursor(path, time=time.time() - 5000)
    for n in range(400):
        service_x.post(f"tram {n}", ago=4000 - n)
    watch = start(x_mode="search", x_cap="0.77")
    watch.becomes("stopped")
    assert service_x.billed <= 154
    (gap,) = until(lambda: watch.monitor.recorder.gaps)
    assert "cap" in gap.reason
    assert gap.end == pytest.approx(time.time() - 4000 + 400 - len(watch.texts), abs=10)


def test_filling_a_long_break_leaves_the_streams_margin(start, service_x, path):
    save_cursor(path, time=time.time() - 5000)
    for n in range(400):
        service_x.post(f"tram {n}", ago=4000 - n)
    watch = start(x_cap="1.5")
    watch.becomes("stopped")
    assert service_x.billed == 250
    assert "cap" in until(lambda: watch.monitor.recorder.gaps)[0].reason


def test_search_pages_through_a_burst_and_keeps_its_cursor_while_nothing_is_new(start, service_x):
    first = service_x.post("first tram", ago=50)
    watch = start(x_mode="search")
    until(lambda: len(service_x.calls("/recent")) > 3)
    assert service_x.calls("/recent")[-1].query["since_id"] == first["id"]
    assert service_x.billed == 1
    watch.stop()
    for n in range(250):
        service_x.post(f"tram {n}", ago=4 - n / 100)
    start(x_mode="search", x_cap="5").shows("first tram", *(f"tram {n}" for n in range(250)))


@pytest.mark.parametrize("mode", ["search", "stream"])
def test_a_cursor_over_a_week_old_resumes_by_time_and_shows_the_gap(start, service_x, path, mode):
    then = time.time() - WEEK - 86_400
    save_cursor(path, time=then, since_id=id_at(then))
    service_x.post("tram on Tuesday", ago=3 * 86_400)
    watch = start(x_mode=mode)
    watch.shows("tram on Tuesday")
    (gap,) = until(lambda: watch.monitor.recorder.gaps)
    assert gap.end - gap.start == pytest.approx(86_400, abs=1000)


def test_a_since_id_that_x_refuses_is_dropped(start, service_x, path):
    save_cursor(path, time=time.time() - 100, since_id=id_at(time.time() - 100))
    errors = [{"parameters": {"since_id": ["1"]}, "message": "must be a tweet id created after"}]
    service_x.fail("/recent", problem(400, "Invalid Request", "invalid-request", errors=errors))
    service_x.post("tram", ago=50)
    start(x_mode="search").shows("tram")


@pytest.mark.parametrize("ending", [CLOSE, CUT, None], ids=["closed", "cut", "silent"])
def test_what_was_posted_while_the_stream_was_down_is_fetched(start, service_x, waits, monkeypatch, ending):
    monkeypatch.setattr(x_api, "SILENCE", 25 if ending else 0.5)
    watch = start()
    connected(service_x)
    service_x.write(b'{"data": {"id": \r\n')
    service_x.post("tram one")
    service_x.post("tram two", ago=1)
    service_x.write(b'{"errors": [{"title": "operational-disconnect"}]}\r\n')
    if ending:
        service_x.write(ending)
    watch.shows("tram one", "tram two")
    until(lambda: waits)
    assert (waits[0], watch.runner.damaged, watch.monitor.recorder.gaps) == (0, 1, [])


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ((503, b"<html>"), [5, 10, 20]),
        (CUT, [0.25, 0.5, 0.75]),
        ((429, {"title": "Too Many Requests"}), [60, 120, 240]),
        (
            problem(429, "ConnectionException", "streaming-connection", connection_issue="TooMany"),
            [60, 120, 240],
        ),
        ((409, {}), [5, 10, 20]),
    ],
)
def test_the_stream_waits_as_x_asks(start, service_x, waits, answer, expected):
    service_x.fail("/stream", answer, answer, answer)
    start().becomes("live")
    assert waits == expected


def test_a_rate_limit_is_waited_out_by_its_header(start, service_x, waits):
    service_x.fail(
        "/recent", (429, {"errors": [{"code": 88}]}, {"x-rate-limit-reset": int(time.time()) + 700})
    )
    start(x_mode="search").becomes("live")
    assert waits[0] == pytest.approx(700, abs=10)


@pytest.mark.parametrize("mode", ["search", "stream"])
@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((401, {"title": "Unauthorized"}), "X_BEARER_TOKEN"),
        (problem(402, "CreditsDepleted", "credits"), "credit"),
        (problem(429, "UsageCapExceeded", "usage-capped"), "allowance"),
        (problem(403, "Client Forbidden", "client-forbidden"), "may not use"),
        (problem(400, "Invalid Request", "invalid-request", errors=[{"message": "Bad query"}]), "Bad query"),
    ],
)
def test_a_refusal_stops_x_and_the_other_sources_go_on(start, service_x, feed, mode, answer, message):
    service_x.fail("/stream" if mode == "stream" else "/recent", answer)
    watch = start(feed.url, x_mode=mode)
    assert message in watch.becomes("stopped")
    feed.post("tram news")
    watch.shows("tram news")
    assert service_x.rules == []


def test_a_rule_that_x_refuses_with_a_200_stops_the_stream(start, service_x):
    service_x.fail(
        "/rules", (200, {}), (200, {"errors": [{"title": "Invalid Rule", "details": ["Too wide"]}]})
    )
    assert "Too wide" in start().becomes("stopped")


def test_the_token_reaches_no_log_or_file(start, service_x, path, caplog):
    caplog.set_level(logging.DEBUG)
    service_x.fail("/stream", (500, b""))
    watch = start()
    connected(service_x)
    service_x.post("tram")
    watch.shows("tram")
    watch.stop()
    assert TOKEN not in caplog.text
    assert TOKEN.encode() not in path.read_bytes()


def test_what_x_cannot_do_is_refused_before_it_is_asked(start, watch, service_x, monkeypatch):
    with pytest.raises(WordtreeError, match="whole words"):
        start(keywords=["tram*"])
    with pytest.raises(WordtreeError, match="unencrypted"):
        x_api.Api("http://x.example", [], 1, 1, streaming=True)
    monkeypatch.delenv("X_BEARER_TOKEN")
    with pytest.raises(WordtreeError, match="Set X_BEARER_TOKEN"):
        start()
    assert not service_x.asked
