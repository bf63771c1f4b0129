import time

import pytest
from live.fakes import mastodon as fake_mastodon
from live.fakes import x as fake_x
from live.fakes.feed import FakeFeed
from live.fakes.jetstream import FakeJetstream
from live.fakes.server import Fake
from live.watching import Running, Watch

from wordtree.live import monitor
from wordtree.live.source import SourceRunner
from wordtree.live.sources import bluesky, mastodon, x, x_api


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses that sources took, in seconds. None of them really lasts, and no real service can be reached."""
    taken = []

    def wait(runner, seconds):
        # A stopped link takes no pause. An earlier test's may still be winding down.
        if not runner.stopping:
            taken.append(seconds)
        time.sleep(0.02)

    monkeypatch.setattr(SourceRunner, "wait", wait)
    monkeypatch.setattr(monitor, "TICK", 0.02)
    monkeypatch.setattr(x, "SETTLING", 0)
    for module, name in ((bluesky, "JETSTREAM"), (bluesky, "SEARCH"), (mastodon, "SERVER"), (x_api, "HOST")):
        monkeypatch.setattr(module, name, "")
    for name in ("X_BEARER_TOKEN", "MASTODON_TOKEN", "WORDTREE_WEBHOOK", "WORDTREE_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return taken


@pytest.fixture
def fake():
    """Start fakes that last as long as the test."""
    started = []
    yield lambda kind=Fake: started.append(kind()) or started[-1]
    for each in started:
        each.close()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tram.wordtree"


@pytest.fixture
def watch(path, fake):
    started = []

    def start(*sources, keywords=("tram",), **options):
        started.append(Watch(path, sources, keywords, options))
        return started[-1]

    yield start
    for each in started:
        each.stop()


@pytest.fixture
def run(tmp_path):
    started = []
    yield lambda *arguments, **more: started.append(Running(tmp_path, *arguments, **more)) or started[-1]
    for each in started:
        each.process.kill()
        each.process.communicate()


@pytest.fixture
def service_x(fake, monkeypatch):
    monkeypatch.setenv("X_BEARER_TOKEN", fake_x.TOKEN)
    return fake(fake_x.FakeX)


@pytest.fixture
def jetstream(fake):
    return fake(FakeJetstream)


@pytest.fixture
def instance(fake):
    return fake(fake_mastodon.FakeMastodon)


@pytest.fixture
def feed(fake):
    return fake(FakeFeed)
