import json
import time

import pytest
from live.fakes.jetstream import iso
from live.fakes.mastodon import TOKEN, FakeMastodon
from live.fakes.server import CUT
from live.watching import until

from wordtree.live import http
from wordtree.live.sources import mastodon


@pytest.fixture
def token(monkeypatch):
    monkeypatch.setenv("MASTODON_TOKEN", TOKEN)


def test_without_a_token_the_hashtag_is_walked_forward_and_the_user_is_told(watch, instance):
    instance.post("first #tram")
    first = watch(f"mastodon:{instance.url}")
    assert "Only posts tagged #tram" in first.becomes("live")
    first.stop()
    for n in range(95):
        instance.post(f"#tram {n}")
    watch(f"mastodon:{instance.url}").shows("first #tram", *(f"#tram {n}" for n in range(95)))


def test_the_stream_on_its_own_host_brings_posts_edits_and_deletions(watch, instance, fake, token):
    streamer = fake(FakeMastodon)
    instance.streaming = streamer.streaming
    watching = watch(f"mastodon:{instance.url}")
    until(lambda: streamer.stream)
    streamer.write(b":thump\n")
    streamer.event("update", '{"id": ')
    edited, deleted = streamer.post("tram tpyo"), streamer.post("tram regretted")
    streamer.post("tram for friends", visibility="private")
    watching.shows("tram tpyo", "tram regretted")
    streamer.event(
        "status.update",
        json.dumps(edited | {"content": "<p>tram &amp; typo</p>", "edited_at": iso(time.time())}),
    )
    streamer.event("delete", deleted["id"])
    streamer.event("delete", streamer.post("tram for a moment")["id"])
    streamer.event("announcement", "{}")
    watching.shows("tram & typo")
    assert (watching.runner.damaged, streamer.asked[0].path) == (1, "/api/v1/streaming/public")


@pytest.mark.parametrize(("keyword", "gaps"), [("tram", 1), ("#tram", 0)])
@pytest.mark.parametrize("silent", [False, True])
def test_a_lost_stream_is_filled_from_the_timeline(
    watch, instance, token, monkeypatch, keyword, gaps, silent
):
    monkeypatch.setattr(mastodon, "_NOTICEABLE_GAP", 0)
    monkeypatch.setattr(mastodon, "SILENCE", 0.6 if silent else 60)
    watching = watch(f"mastodon:{instance.url}", keywords=[keyword])
    until(lambda: instance.stream)
    instance.post("#tram one")
    watching.shows("#tram one")
    stream, instance.stream = instance.stream, None
    instance.post("#tram two")
    if not silent:
        stream.put(CUT)
    watching.shows("#tram one", "#tram two")
    until(lambda: instance.stream)
    instance.post("#tram three")
    watching.shows("#tram one", "#tram two", "#tram three")
    assert bool(watching.monitor.recorder.gaps) == bool(gaps)


def test_mastodons_limit_is_an_iso_time(watch, instance, waits):
    instance.fail(
        "/tram", (502, b""), (429, {}, {"X-RateLimit-Reset": iso(time.time() + 200)}), (200, b"<html>")
    )
    watch(f"mastodon:{instance.url}").becomes("live")
    assert waits[:3] == [5, pytest.approx(200, abs=10), 20]


def test_a_bad_or_missing_token_stops_mastodon(watch, instance, monkeypatch):
    instance.fail("/tram", (422, {"error": "This method requires an authenticated user"}))
    assert "Set MASTODON_TOKEN" in watch(f"mastodon:{instance.url}").becomes("stopped")
    monkeypatch.setenv("MASTODON_TOKEN", "wrong")
    assert "Check MASTODON_TOKEN" in watch(f"mastodon:{instance.url}").becomes("stopped")


def test_a_server_without_a_stream_is_polled(watch, instance, token):
    instance.fail("/public", (403, {}))
    instance.post("#tram")
    watch(f"mastodon:{instance.url}").shows("#tram")


def test_one_servers_token_is_not_sent_to_another(watch, instance, fake, token):
    other = fake(FakeMastodon)
    watch(f"mastodon:{instance.url}", f"mastodon:{other.url}")
    until(lambda: instance.asked and other.asked)
    assert not any("Authorization" in each.headers for each in instance.asked + other.asked)


def test_a_feed_is_asked_only_whether_it_changed_and_its_key_stays_secret(watch, feed, path):
    feed.post("tram opens", "bus strike")
    watching = watch(f"{feed.url}/s3cret/feed?key=s3cret")
    watching.shows("tram opens")
    until(lambda: feed.asked[-1].headers.get("If-None-Match") == '"2"')
    feed.post("tram closes")
    watching.shows("tram opens", "tram closes")
    watching.stop()
    assert b"s3cret" not in path.read_bytes()


def test_a_removed_entry_does_not_come_back_and_entries_that_scrolled_away_are_a_gap(watch, feed):
    feed.post("tram one", "tram two")
    watching = watch(feed.url, keep="1")
    watching.shows("tram two")
    feed.post("tram three")
    watching.shows("tram three")
    assert (watching.monitor.arrived, watching.monitor.recorder.gaps) == (3, [])
    feed.post(*["bus"] * 5, ago=-5)
    until(lambda: watching.monitor.recorder.gaps)


def test_a_feed_that_has_worked_is_retried_and_one_that_never_did_is_stopped(watch, feed, waits, monkeypatch):
    feed.fail("/", (200, b"<html><p>Welcome</p></html>"))
    assert "no RSS or Atom feed" in watch(feed.url).becomes("stopped")
    watching = watch(feed.url)
    watching.becomes("live")
    feed.fail("/", (200, b"<html>"), CUT, (503, b"", {"Retry-After": "120"}))
    until(lambda: not feed.failures["/"])
    feed.post("tram")
    watching.shows("tram")
    assert [wait for wait in waits if wait != 300] == [5, 10, 121]
    monkeypatch.setattr(http, "MAX_BYTES", 10)
    feed.post("more")
    assert "Check the address" in watching.becomes("stopped")
