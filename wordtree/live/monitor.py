"""The monitor stores what the sources deliver, and only then lets it be seen."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from wordtree.api.recorder import LockedError, Recorder
from wordtree.common.errors import WordtreeError
from wordtree.common.progress import log
from wordtree.languages.translator import Message
from wordtree.live.intake import Intake
from wordtree.live.source import Delivery, Source, SourceRunner
from wordtree.text.keyword import Keyword, either_of, parse_keyword

MAX_KEYWORDS = 50
TICK = 0.2
# Sources wait when so many posts are queued, so memory stays flat however far behind the monitor falls.
_QUEUED = 20_000
_RATE_SECONDS = 60


def keywords_of(words: Sequence[str]) -> list[Keyword]:
    keywords = list(dict.fromkeys(map(parse_keyword, words)))
    if len(keywords) > MAX_KEYWORDS:
        raise WordtreeError(
            "Watch at most {most} keywords at once. Join related ones with |.", most=MAX_KEYWORDS
        )
    return keywords


class Monitor:
    """With no sources it only follows what other processes write."""

    def __init__(
        self, recorder: Recorder, keywords: Sequence[Keyword] = (), live: Sequence[Source] = ()
    ) -> None:
        self.recorder, self.keywords = recorder, list(keywords)
        self.on_change: Callable[[], object] = lambda: None
        self.trouble: Message | None = None
        """Why posts are not being stored just now."""
        self.arrived = 0
        self.runners = [
            SourceRunner(each, each.bookmark_among(recorder.bookmarks), self._deliver) for each in live
        ]
        self._intakes = {runner: Intake(runner, either_of(self.keywords)) for runner in self.runners}
        self._queue: deque[tuple[SourceRunner, Delivery]] = deque()
        self._delivered = dict.fromkeys(self.runners, 0)
        self._taken = 0
        self._arrivals = deque([(time.monotonic(), recorder.added)])
        self._memories: deque[tuple[str, dict[str, Any]]] = deque()
        self._stop = threading.Event()

    @property
    def replaying(self) -> bool:
        return bool(self.runners) and all(runner.source.clock for runner in self.runners)

    def now(self) -> float:
        """The time, or how far a replay has come."""
        return max(runner.source.clock or 0 for runner in self.runners) if self.replaying else time.time()

    def rate(self) -> float:
        """Posts a minute, over the last minute."""
        (then, before), (_, added) = self._arrivals[0], self._arrivals[-1]
        return 60 * (added - before) / max(time.monotonic() - then, 10)

    def remember(self, name: str, values: dict[str, Any]) -> None:
        """Keep some values in the collection for the next run, which finds them among the bookmarks."""
        self._memories.append((name, values))

    def run(self) -> None:
        """Collect until `stop`. Raises `WordtreeError` if the collection cannot be written."""
        for runner in self.runners:
            runner.start()
        try:
            while not self._stop.is_set():
                began = time.monotonic()
                self.step()
                is_behind = self._is_full and not self.trouble
                self._stop.wait(0 if is_behind else TICK - (time.monotonic() - began))
            self._finish()
        finally:
            for runner in self.runners:
                runner.stop()
                runner.source.close()

    def stop(self) -> None:
        self._stop.set()

    def step(self) -> None:
        """Store what has arrived, then show it."""
        if self.runners:
            self._store()
        if self.recorder.catch_up():
            self.on_change()
        now, added = time.monotonic(), self.recorder.added
        self.arrived += added - self._arrivals[-1][1]
        self._arrivals.append((now, added))
        while len(self._arrivals) > 2 and self._arrivals[0][0] < now - _RATE_SECONDS:
            self._arrivals.popleft()

    def _finish(self) -> None:
        for runner in self.runners:
            runner.stop()
        if self.runners:
            self._take()
            self.recorder.finish(self.now())

    def _store(self) -> None:
        if not self.trouble:
            with suppress(LockedError):
                self.recorder.erase_some()
            self._take()
        try:
            if self.recorder.is_due(self.now()):
                self.recorder.save(self.now(), timeout=1)
            self.trouble = None
        except LockedError:
            if not self.trouble:
                log.warning(
                    "%s is locked by another program. New posts wait until it is free.",
                    self.recorder.collection.path,
                )
            self.trouble = Message(
                "Another program has locked the collection. New posts wait until it is free."
            )

    @property
    def _is_full(self) -> bool:
        return sum(self._delivered.values()) - self._taken >= _QUEUED

    def _deliver(self, runner: SourceRunner, delivery: Delivery) -> None:
        while self._is_full and not runner.stopping:
            time.sleep(0.01)
        self._delivered[runner] += delivery.size
        self._queue.append((runner, delivery))

    def _take(self) -> None:
        """Hand everything in the queue to the recorder."""
        recorder, by_runner = self.recorder, defaultdict(list)
        for runner, delivery in (self._queue.popleft() for _ in range(len(self._queue))):
            self._taken += delivery.size
            recorder.advance(
                runner.source.name, delivery.cursor, delivery.cost, delivery.gap, urgent=delivery.urgent
            )
            if delivery.payloads or delivery.posts is not None:
                by_runner[runner].append(delivery)
        for name, values in (self._memories.popleft() for _ in range(len(self._memories))):
            recorder.advance(name, values)
        for runner, deliveries in by_runner.items():
            arrival = self._intakes[runner].read(deliveries, self.now(), recorder)
            recorder.add(arrival.posts, either_of(self.keywords), self.now())
            recorder.retract(arrival.retracted)
            if arrival.notices.height:
                recorder.take_back(arrival.notices)
