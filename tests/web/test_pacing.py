"""Abandoned and heavy requests, over real HTTP. The tests wait for events, and never time anything."""

import itertools
import socket
import sys
import threading
import time
from collections import Counter, defaultdict
from urllib.parse import urlsplit

import pytest
import requests

from wordtree.api import results
from wordtree.api.dataset import Dataset
from wordtree.common.checkpoints import at_checkpoints, checkpoint
from wordtree.draw import export
from wordtree_web.http import pacing
from wordtree_web.workspace import Workspace

FOREVER = 60


class Work:
    """Stands in for painting any tree with a title, and passes checkpoints until it is told to finish."""

    def __init__(self, paint):
        self._paint = paint
        self.finish = threading.Event()
        self.started, self.ended = defaultdict(threading.Event), defaultdict(threading.Event)
        self.steps = Counter()

    def __call__(self, graph, look):
        name = look.title
        if name:
            try:
                if name.startswith("heavy"):
                    pacing.make_heavy()
                self.started[name].set()
                # "busy" uses the processor, and the others do not.
                while not self.finish.wait(0 if name == "busy" else 0.005):
                    checkpoint()
                    self.steps[name] += 1
            finally:
                self.ended[name].set()
        return self._paint(graph, look)

    def progress(self, name, steps=20):
        """Wait for one request to take some steps, and give how many each took meanwhile."""
        before, give_up = self.steps.copy(), time.monotonic() + FOREVER
        while self.steps[name] < before[name] + steps:
            assert time.monotonic() < give_up, f"{name} is stuck"
            time.sleep(0.005)
        return self.steps.copy() - before


@pytest.fixture
def site(serve, trams):
    return serve(Workspace(Dataset(trams)))


@pytest.fixture
def work(monkeypatch):
    work = Work(results.tree_svg)
    monkeypatch.setattr(results, "tree_svg", work)
    for name in ("_LONGEST_PAUSE", "_LONGEST_WAIT", "_URGENT"):
        monkeypatch.setattr(pacing, name, 10 * FOREVER)
    yield work
    work.finish.set()


@pytest.fixture
def start(site, work):
    """Send a request for a piece of work, wait until that has started, and give the open connection."""
    connections = []

    def start(name):
        started, _ = work.started[name], work.ended[name]
        connections.append(sent(site, f"/tree.svg?q=tram&title={name}"))
        assert started.wait(FOREVER)
        return connections[-1]

    yield start
    for connection in connections:
        connection.close()


def sent(site, path):
    connection = socket.create_connection(("127.0.0.1", urlsplit(site).port), FOREVER)
    connection.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    return connection


def get(url):
    return requests.get(url, timeout=FOREVER)


def test_work_stops_when_its_client_goes_whether_it_runs_or_waits(work, start):
    connections = {name: start(name) for name in ("heavy0", "heavy1", "heavy2", "light")}
    for name in ("heavy1", "light", "heavy0", "heavy2"):
        assert not work.ended[name].is_set()
        connections[name].close()
        assert work.ended[name].wait(FOREVER)


def test_a_full_house_refuses_heavy_requests_and_still_answers_light_ones(site, work, start):
    connections = [start(f"heavy{n}") for n in range(pacing.MAX_HEAVY)]
    refused = get(f"{site}/tree.svg?q=tram&title=busy")
    assert (refused.status_code, refused.json()["error"]["status"]) == (503, 503)
    assert int(refused.headers["Retry-After"]) > 0
    assert get(f"{site}/tree.svg?q=film").ok
    work.finish.set()
    assert {connection.recv(12) for connection in connections} == {b"HTTP/1.1 200"}


def test_only_the_oldest_and_the_newest_heavy_requests_run(work, start):
    oldest, *_ = (start(f"heavy{n}") for n in range(4))
    # A step that was under way may still be counted.
    steps = work.progress("heavy0") + work.progress("heavy3")
    assert max(steps["heavy1"], steps["heavy2"]) <= 2
    oldest.close()
    assert work.progress("heavy1")["heavy2"] <= 1


def test_a_heavy_request_pauses_for_a_light_one_but_never_starves(work, start, monkeypatch):
    start("heavy"), start("light")
    assert work.progress("light")["heavy"] <= 2
    monkeypatch.setattr(pacing, "_LONGEST_PAUSE", 0.01)
    assert work.progress("heavy")["heavy"] >= 20


def test_a_download_is_heavy_and_stops_when_its_client_goes(site, monkeypatch):
    stopped = threading.Event()

    def endless(*_, **__):
        try:
            yield from itertools.repeat(b"a" * 2**20)
        finally:
            stopped.set()

    monkeypatch.setattr(export, "to_chunks", endless)
    monkeypatch.setattr(pacing, "MAX_HEAVY", 1)
    with sent(site, "/api/kwic?q=tram&format=csv") as stalled:
        assert stalled.recv(12) == b"HTTP/1.1 200"
        assert not stopped.is_set()
        assert get(f"{site}/api/tree?q=tram").ok
    assert stopped.wait(FOREVER)
    monkeypatch.setattr(pacing, "MAX_HEAVY", 0)
    assert get(f"{site}/api/kwic?q=tram&format=csv").status_code == 503


def test_each_long_stage_has_checkpoints(trams):
    def stages(task):
        files = set()

        def note():
            frame = sys._getframe(2)
            files.add(frame.f_globals["__name__"].rpartition(".")[2])

        with at_checkpoints(note):
            task()
        return files

    assert stages(lambda: trams.draw("tram", rows=50).to_bytes("png")) == {
        "grow",
        "graph",
        "layout",
        "canvas",
        "convert",
    }
    assert stages(lambda: trams.kwic("tram").to_bytes("csv")) == {"concordance"}
    assert stages(lambda: trams.report("tram", rows=40).to_bytes("pdf")) == {
        "result",
        "branches",
        "grow",
        "graph",
        "layout",
        "canvas",
        "pdf",
    }
