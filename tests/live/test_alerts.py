import json
import threading
import time

import numpy as np
import pytest
from live.fakes.jetstream import iso
from live.watching import until

import wordtree
from wordtree.languages.translator import Translator
from wordtree.live import webhook
from wordtree.live.notifier import Notifier, Plan
from wordtree.options.live import Notifying
from wordtree.options.query import Query
from wordtree.stats.alerts import find_alerts
from wordtree.store import Collection, sources
from wordtree.store.sources import Gap

START = 1_790_000_000
HOUR = 3600
GOOD, BAD, PLAIN = "I love the tram", "awful tram broke down", "the tram at noon"


def records(times, texts):
    return [{"text": text, "created_at": iso(moment)} for moment, text in zip(times, texts, strict=False)]


def usual(per_hour, hours, seed=0, start=START):
    """Posts at random moments, far more by day than by night, a quarter of them negative."""
    random = np.random.default_rng(seed)
    times = np.sort(random.uniform(0, hours * HOUR, int(per_hour * hours * 2)))
    times = times[random.random(len(times)) < 0.55 + 0.4 * np.sin(times * 2 * np.pi / 86_400 + seed)]
    return records(start + times, random.choice([GOOD, GOOD, PLAIN, BAD], len(times)).tolist())


def alerts_of(posts, moments, began=START, gaps=()):
    hits = wordtree.load(posts).indexed().search(Query("tram"))
    times = hits.corpus.time[hits.rows] / 1e6
    return [alert for now in moments for alert in find_alerts(hits.only(times <= now), now, began, gaps)]


@pytest.mark.parametrize("per_hour", [0.3, 3, 20, 200])
def test_ordinary_days_raise_no_alarm(per_hour):
    for seed in (1, 2):
        assert alerts_of(usual(per_hour, 96, seed), range(START + HOUR, START + 96 * HOUR, 900)) == []


def test_a_burst_and_a_turn_for_the_worse_name_their_branch():
    now = START + 48 * HOUR
    burst = records(now - np.arange(60) * 5, ["hate this, tram caught fire"] * 60)
    alerts = alerts_of(usual(20, 48) + burst, [now])
    assert [alert.kind for alert in alerts] == ["volume", "negative"]
    assert all(("tram caught fire", 60) in alert.branches for alert in alerts)
    assert "“tram caught fire” (60)" in alerts[0].said(Translator())


def test_neither_copies_nor_a_new_or_resumed_collection_are_a_burst():
    now = START + 48 * HOUR
    times = now - np.arange(60) * 5
    assert alerts_of(usual(20, 48) + records(times, ["RT @ada: hate this awful tram"] * 60), [now]) == []
    assert alerts_of(records(times, [GOOD] * 60), [now], began=now - 300) == []
    assert alerts_of(records(times, [GOOD] * 60), [now], gaps=[Gap("x", START, now - 300, "")]) == []


def test_the_samples_raise_alerts_only_when_the_machines_and_the_signals_fail(samples):
    first = 1_789_362_000  # The morning of 14 September 2026.
    alerts = alerts_of(samples / "tram.en.csv", range(first + HOUR, first + 160 * HOUR, 1800), first)
    assert {(iso(alert.time)[:10], alert.kind) for alert in alerts} == {
        ("2026-09-15", "negative"),
        ("2026-09-18", "volume"),
        ("2026-09-18", "negative"),
    }


def test_no_text_can_mention_anyone():
    body = webhook.body_of(
        "@everyone @here <!channel> <@U123> <@&456> [a](https://bad.example) " + "*" * 3000
    )
    for text in (body["text"], body["content"]):
        assert not [sign for sign in ("@everyone", "@here", "<!", "<@", "://", ".example") if sign in text]
    assert body["allowed_mentions"] == {"parse": []}
    assert len(body["content"]) <= 2000


def test_a_webhook_is_tried_again_and_its_address_is_never_logged(fake, caplog):
    channel = fake()
    channel.fail("/s3cret", (429, {}, {"Retry-After": "0.01"}), (204, b""), (404, b""))
    assert [webhook.post(f"{channel.url}/s3cret", "hello", threading.Event()) for _ in range(2)] == [
        True,
        False,
    ]
    assert (len(channel.asked), "404" in caplog.text, "s3cret" in caplog.text) == (3, True, False)


def test_alerts_and_digests_reach_the_webhook_once_even_across_a_restart(watch, fake, tmp_path, path):
    channel, now = fake(), time.time()
    posts = usual(20, 30, start=now - 30 * HOUR) + records(now - np.arange(60), ["great tram @everyone"] * 60)
    (log := tmp_path / "posts.jsonl").write_text("".join(json.dumps(each) + "\n" for each in posts))
    with Collection(path, create=True) as collection, collection.database.writing() as db:
        memory = {"watched": [f"file {log}", "tram"], "began": now - 30 * HOUR, "digested": now - 25 * HOUR}
        sources.advance(db, sources.ALERTS, memory | {"alerted": {}})
    for _ in range(2):
        watching = watch(str(log))
        until(lambda watching=watching: len(watching.texts) == len(posts))
        Notifier(
            watching.monitor,
            Plan.of(Notifying(webhook=channel.url)),
            {},
            lambda m=watching.monitor: m.recorder.posts({}),
        ).step()
        until(lambda: len(channel.asked) >= 2)
        watching.stop()
    digest, alert = sorted(each.body["text"] for each in channel.asked)
    assert "is busy" in alert
    assert "“tram @\u200beveryone” (60)" in alert
    assert "digest" in digest
    assert "% negative" in digest
