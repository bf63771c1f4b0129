"""The tree built live equals the tree built from the same events in one go."""

import tempfile
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from live.fakes.jetstream import POST, iso

import wordtree
from wordtree.api import recorder
from wordtree.api.posts import Posts
from wordtree.api.recorder import Recorder
from wordtree.live import monitor as monitoring
from wordtree.live.source import Delivery, Source
from wordtree.sentiment import load_model
from wordtree.store import Collection, changes
from wordtree.text.keyword import parse_keyword

texts = st.one_of(
    st.lists(
        st.sampled_from(["tea", "Tea", "is", "good", "bad.", "teas", "#tea"]), min_size=1, max_size=5
    ).map(" ".join),
    st.sampled_from(
        ["we all drink tea with milk", "We all drink tea, with milk!", "RT @ada: tea is good", "no"]
    ),
)
events = st.tuples(
    st.sampled_from(["create", "update", "delete", "plain", "again"]), st.integers(0, 5), texts
)


class Records(Source):
    name, local = "records", True


def payloads_of(batches):
    """Jetstream events about a few posts, records without ids, and events that are delivered twice."""
    sent = []
    for batch in batches:
        start = len(sent)
        for kind, post, text in batch:
            created = iso(1_790_000_000 + post % 3)
            change = {"operation": kind, "collection": POST, "rkey": f"k{post}"}
            change |= {} if kind == "delete" else {"record": {"text": text, "createdAt": created}}
            event = {
                "did": f"did:plc:{post % 2}",
                "time_us": 1_790_000_000_000_000 + len(sent),
                "kind": "commit",
            }
            if kind == "again" and (
                earlier := [each for each in sent if "commit" not in each or each is sent[-1]]
            ):
                sent.append(earlier[post % len(earlier)])
            else:
                sent.append(
                    event | {"commit": change}
                    if kind in ("create", "update", "delete")
                    else {"text": text, "created_at": created}
                )
        yield sent[start:]


def tree_of(posts, **options):
    try:
        return posts.draw("tea", rows=1000, **options).to_dict()
    except wordtree.NoHitsError:
        return None


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(events, min_size=1, max_size=5), min_size=3, max_size=8), st.booleans())
def test_the_live_tree_is_the_tree_of_the_same_events(monkeypatch, batches, erasing):
    monkeypatch.setattr(recorder, "ERASE_EVERY", 0 if erasing else 1e9)
    monkeypatch.setattr(changes, "_JOINED_PARTS", 2)
    sent = [{"text": "tea to begin with", "created_at": iso(1_780_000_000)}]
    with (
        tempfile.TemporaryDirectory() as folder,
        Collection(Path(folder, "a.wordtree"), create=True) as collection,
    ):
        monitor = monitoring.Monitor(Recorder(collection, load_model()), [parse_keyword("tea")], [Records()])
        monitor.runners[0].send(Delivery(list(sent)))
        for payloads in payloads_of(batches):
            sent += payloads
            monitor.runners[0].send(Delivery(payloads))
            monitor.step()
        whole = wordtree.load(sent).indexed()
        assert (
            tree_of(Posts(monitor.recorder.corpus))
            == tree_of(whole)
            == tree_of(wordtree.load(collection.path))
        )
        for options in ({"count_copies": True}, {"gist": True}):
            assert tree_of(Posts(monitor.recorder.corpus), **options) == tree_of(whole, **options)
