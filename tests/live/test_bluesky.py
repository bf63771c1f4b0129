import json
import time

import pytest
from live.fakes.jetstream import POST, V2, commit, iso
from live.watching import until

from wordtree.live.sources import bluesky
from wordtree.store import Collection, sources
from wordtree.store.unwanted import Unwanted


@pytest.fixture(params=["/subscribe", V2], ids=["v1", "v2"])
def start(request, watch, jetstream):
    return lambda **options: watch(f"bluesky:{jetstream.url}{request.param}", **options)


def test_matching_posts_are_kept_and_edits_and_deletions_are_followed(start, jetstream, path):
    jetstream.post("a tram from just before", ago=300)
    watch = start()
    watch.becomes("live")
    jetstream.post("a trampoline")
    edited, emptied, deleted = (jetstream.post(f"tram {word}") for word in ("tpyo", "gone", "regretted"))
    jetstream.post("tram leaving", did="did:plc:bob")
    watch.shows("a tram from just before", "tram tpyo", "tram gone", "tram regretted", "tram leaving")
    jetstream.emit(commit("update", edited, "tram typo"))
    jetstream.emit(commit("update", emptied, "bus"))
    jetstream.emit(commit("delete", deleted))
    jetstream.emit(commit("delete", "never-kept"))
    account = {"did": "did:plc:bob", "active": False, "status": "deleted"}
    jetstream.emit(
        {"did": "did:plc:bob", "time_us": int(time.time() * 1e6), "kind": "account", "account": account}
    )
    watch.shows("a tram from just before", "tram typo", "bus")
    watch.stop()
    stored = path.read_bytes()
    assert b"typo" in stored
    assert not [word for word in (b"tpyo", b"regretted", b"leaving", b"trampoline") if word in stored]


def test_a_dropped_connection_and_a_restart_lose_and_repeat_nothing(start, jetstream):
    watch = start()
    until(lambda: jetstream.connections)
    jetstream.post("tram one")
    watch.shows("tram one")
    jetstream.cut()
    jetstream.post("tram two")
    watch.shows("tram one", "tram two")
    watch.stop()
    jetstream.post("tram three")
    watch = start()
    watch.shows("tram one", "tram two", "tram three")
    assert watch.monitor.recorder.gaps == []


def test_damaged_frames_are_skipped_and_an_error_frame_or_silence_reconnects(start, jetstream, monkeypatch):
    monkeypatch.setattr(bluesky, "SILENCE", 0.7)
    watch = start()
    until(lambda: jetstream.connections)
    for frame in (
        '{"did": ',
        b"\xff\xfe",
        "[]",
        '{"time_us": "soon"}',
        '{"time_us": 1, "did": 5, "commit": 7}',
    ):
        jetstream.write(frame)
    jetstream.write(json.dumps({"$type": "error", "error": "ConsumerTooSlow"}))
    jetstream.post("tram")
    watch.shows("tram")
    until(lambda: jetstream.connections >= 3)
    assert watch.runner.damaged >= 4
    assert watch.monitor.recorder.gaps == []


@pytest.mark.parametrize("refused", [False, True])
def test_what_the_server_no_longer_has_is_a_gap(start, jetstream, path, refused):
    then = time.time() - 3 * 86_400
    with Collection(path, create=True) as collection, collection.database.writing() as db:
        sources.advance(db, "bluesky", {"time": then})
    jetstream.failures.extend([(400, {})] * refused)
    watch = start()
    until(lambda: jetstream.connections)
    jetstream.post("tram")
    (gap,) = until(lambda: watch.monitor.recorder.gaps)
    assert (gap.start, gap.end) == (then, pytest.approx(time.time(), abs=20))


def test_refusals_are_retried_as_the_server_asks_or_stop_the_source(start, jetstream, waits):
    jetstream.failures.extend([(503, {}), (429, {"Retry-After": "90"}), (404, {})])
    assert "404" in start().becomes("stopped")
    assert waits == [5, 91]


def test_a_post_gets_the_servers_time_when_its_own_is_far_out(start, jetstream):
    jetstream.post("tram from the past", claimed="2009-01-01T00:00:00Z")
    jetstream.post("tram from the future", claimed="2090-01-01T00:00:00.12345678+02:00")
    watch = start()
    until(lambda: len(watch.texts) == 2)
    assert list(watch.monitor.recorder.corpus.time / 1e6) == pytest.approx([time.time()] * 2, abs=30)


def test_search_refusing_its_second_page_keeps_the_first_and_collection_goes_on(start, jetstream, fake):
    search = fake()
    view = {"uri": f"at://did:plc:ada/{POST}/old", "author": {"did": "did:plc:ada", "handle": "ada.example"}}
    view |= {
        "record": {"text": "an old tram", "createdAt": iso(time.time() - 9000)},
        "indexedAt": iso(time.time() - 9000),
    }
    search.fail("searchPosts", (200, {"posts": [view], "cursor": "2"}), (403, b"<html>"))
    watch = start(bluesky_search=search.url)
    until(lambda: jetstream.connections)
    jetstream.post("a new tram")
    watch.shows("an old tram", "a new tram")
    assert [each.query.get("cursor") for each in search.asked] == [None, "2"]
    assert Unwanted(authors=["@Ada.example"]).remove_from(watch.collection) == (2, 0)


def test_when_search_fails_the_stream_is_rewound_instead(start, jetstream, fake):
    search = fake()
    search.fail("searchPosts", (403, b"<html>"))
    jetstream.post("a recent tram", ago=600)
    start(bluesky_search=search.url).shows("a recent tram")
