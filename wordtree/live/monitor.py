"""The monitor stores what the sources deliver, and only then lets it be seen."""

import gc
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import Any

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints
from wordtree.common.progress import log
from wordtree.index.corpus import Corpus
from wordtree.index.filters import oldest_first
from wordtree.index.segment import Segment
from wordtree.live.intake import Intake, wanted
from wordtree.live.source import Delivery, Source, SourceRunner
from wordtree.options.live import Window
from wordtree.read.posts.deletions import among, are_reposts, for_good, named_by, traces_of
from wordtree.read.posts.table import joined
from wordtree.sentiment import Model
from wordtree.store import Added, Collection, Follower, changes, sources
from wordtree.store.database import LockedError
from wordtree.store.erasing import Sweep
from wordtree.store.sources import Gap
from wordtree.text.keyword import Keyword, either_of

TICK = 0.2
ERASE_EVERY = 10.0
# Most of a network's traffic moves only a cursor, which need not wear the disk five times a second.
_IDLE_COMMIT = 5.0
# Sources wait when so many posts are queued, so memory stays flat however far behind the monitor falls.
_QUEUED = 20_000
_STRANGERS_FOR = 600.0
_RATE_SECONDS = 60
_FREE_EVERY = 3.0


@dataclass
class _Unsaved:
    """What the next transaction will hold."""

    segments: list[Segment] = field(default_factory=list)
    notices: list[int] = field(default_factory=list)
    """The keys of all the posts that were deleted, most of which were never ours."""
    traces: list[int] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    cursors: defaultdict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    costs: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    gaps: list[Gap] = field(default_factory=list)
    urgent: bool = False
    since: float = field(default_factory=time.monotonic)

    def save(self, db: Connection, model: Model) -> Added:
        added = Added()
        for segment in self.segments:
            changes.put(db, segment, model, added)
        changes.refuse(db, pl.Series(self.notices, dtype=pl.UInt64), _STRANGERS_FOR)
        changes.refuse(db, pl.Series(self.traces, dtype=pl.UInt64))
        if self.removed:
            changes.remove(db, changes.held(db, pl.Series(self.removed, dtype=pl.UInt64)))
        for name, cursor in self.cursors.items():
            sources.advance(db, name, cursor, self.costs[name])
        for gap in self.gaps:
            sources.note_gap(db, gap)
        return added


class Monitor:
    """With no sources it only follows what other processes write."""

    def __init__(
        self,
        collection: Collection,
        empty: Corpus,
        keywords: Sequence[Keyword] = (),
        live: Sequence[Source] = (),
        keep: Window | None = None,
    ) -> None:
        self.collection, self.keywords, self.keep = collection, list(keywords), keep or Window()
        self.publish: Callable[[Corpus], object] = lambda _: None
        self.trouble: str | None = None
        """Why posts are not being stored just now."""
        self.arrived = 0
        self._follower = Follower(collection, empty)
        with collection.database.reading() as db:
            self.bookmarks, self.gaps = sources.bookmarks(db), sources.gaps(db)
        self.runners = [
            SourceRunner(each, each.bookmark_among(self.bookmarks), self._deliver) for each in live
        ]
        self._intakes = {runner: Intake(runner, either_of(self.keywords)) for runner in self.runners}
        self._queue: deque[tuple[SourceRunner, Delivery]] = deque()
        self._delivered = dict.fromkeys(self.runners, 0)
        self._taken = 0
        self._unsaved = _Unsaved()
        self._arrivals = deque([(time.monotonic(), self._follower.added)])
        self._sweep: Sweep | None = None
        self._swept, self._erased = 0.0, -1
        self._memories: deque[tuple[str, dict[str, Any]]] = deque()
        self._stop = threading.Event()
        self._freed = time.monotonic()

    @property
    def corpus(self) -> Corpus:
        return self._follower.corpus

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
        """Keep some values in the collection for the next run, which finds them in `bookmarks`."""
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
        if self._follower.catch_up():
            self.publish(self.corpus)
            self._free_snapshots()
        with self.collection.database.reading() as db:
            self.gaps = sources.gaps(db)
        now = time.monotonic()
        self.arrived += self._follower.added - self._arrivals[-1][1]
        self._arrivals.append((now, self._follower.added))
        while len(self._arrivals) > 2 and self._arrivals[0][0] < now - _RATE_SECONDS:
            self._arrivals.popleft()

    def _free_snapshots(self) -> None:
        """A drawing's reference cycles hold its whole snapshot, and Python collects by count, not by size."""
        if time.monotonic() - self._freed > _FREE_EVERY:
            gc.collect()
            self._freed = time.monotonic()

    def _finish(self) -> None:
        for runner in self.runners:
            runner.stop()
        if self.runners:
            self._take()
            self._save(timeout=None)
            if self._follower.catch_up():
                self._save(timeout=None)  # The last posts may have pushed others past the retention limit.
            self.collection.erase()

    def _store(self) -> None:
        if not self.trouble:
            with suppress(LockedError):
                self._erase()
            self._take()
        unsaved = self._unsaved
        try:
            if unsaved.urgent or (unsaved.cursors and time.monotonic() - unsaved.since > _IDLE_COMMIT):
                self._save(timeout=1)
            self.trouble = None
        except LockedError:
            if not self.trouble:
                log.warning(
                    "%s is locked by another program. New posts wait until it is free.", self.collection.path
                )
            self.trouble = "Another program has locked the collection. New posts wait until it is free."

    def _save(self, timeout: float | None) -> None:
        with self.collection.database.writing(timeout) as db:
            self._unsaved.save(db, self.corpus.model)
            self._retire(db)
        self._unsaved = _Unsaved()

    @property
    def _is_full(self) -> bool:
        return sum(self._delivered.values()) - self._taken >= _QUEUED

    def _deliver(self, runner: SourceRunner, delivery: Delivery) -> None:
        while self._is_full and not runner.stopping:
            time.sleep(0.01)
        self._delivered[runner] += delivery.size
        self._queue.append((runner, delivery))

    def _take(self) -> None:
        """Move everything in the queue to `_unsaved`."""
        unsaved, by_link = self._unsaved, defaultdict(list)
        for runner, delivery in (self._queue.popleft() for _ in range(len(self._queue))):
            name, self._taken = runner.source.name, self._taken + delivery.size
            unsaved.cursors[name] |= delivery.cursor
            unsaved.costs[name] += delivery.cost
            unsaved.gaps += [delivery.gap] if delivery.gap else []
            unsaved.urgent |= bool(delivery.gap or delivery.cost or delivery.urgent)
            if delivery.payloads or delivery.posts is not None:
                by_link[runner].append(delivery)
        for name, values in (self._memories.popleft() for _ in range(len(self._memories))):
            unsaved.cursors[name] |= values
        for runner, deliveries in by_link.items():
            self._read(runner, deliveries)
        unsaved.urgent |= bool(unsaved.segments or unsaved.removed or len(self._expired(self.corpus)))

    def _read(self, runner: SourceRunner, deliveries: list[Delivery]) -> None:
        unsaved = self._unsaved
        arrival = self._intakes[runner].read(deliveries, self.now(), self.corpus)
        posts = arrival.posts
        if self.keep.seconds:
            posts = posts.filter(
                pl.col("created_at").dt.epoch("us") >= (self.now() - self.keep.seconds) * 1e6
            )
        if segment := wanted(posts, either_of(self.keywords), self.corpus):
            unsaved.segments.append(segment)
        unsaved.removed += arrival.retracted
        if arrival.notices.height:
            self._take_back(arrival.notices)

    def _take_back(self, notices: pl.DataFrame) -> None:
        """Remove the posts that some notices name, and their reposts, and refuse those from now on."""
        unsaved = self._unsaved
        tables = [self.corpus.posts, *(each.posts for each in unsaved.segments)]
        named = joined(each[named_by(notices, each).arg_true()] for each in tables)
        by_key = notices["_key"].implode()
        known = among(pl.concat([notices["_key"], traces_of(named)]))
        # Most notices name none of our posts, and then only a repost that has its original's key can be affected.
        suspect = pl.col("repost") if named.height else pl.col("_original").is_in(by_key)
        suspects = joined(each[each.select(suspect).to_series().arg_true()] for each in tables)
        reposts = suspects.filter(are_reposts(suspects, known))
        unsaved.notices += notices["_key"].to_list()
        unsaved.traces += [
            *traces_of(named.filter(named_by(for_good(notices), named))),
            *reposts["_original"].drop_nulls(),
        ]
        unsaved.removed += [*named["_key"], *reposts["_key"]]

    def _expired(self, corpus: Corpus) -> Ints:
        """The rows that are past the retention limit."""
        if self.keep.seconds:
            return np.flatnonzero(corpus.alive & (corpus.time < (self.now() - self.keep.seconds) * 1e6))
        rows = np.flatnonzero(corpus.alive) if self.keep.posts else np.empty(0, int)
        extra = len(rows) - self.keep.posts
        return oldest_first(corpus, rows)[:extra] if extra > 0 else rows[:0]

    def _retire(self, db: Connection) -> None:
        changes.remove(db, changes.held(db, self.corpus.posts["_key"].gather(self._expired(self.corpus))))

    def _erase(self) -> None:
        """Every few seconds, take removed text out of the file and then out of its log."""
        if not self._sweep and time.monotonic() - self._swept > ERASE_EVERY:
            self._sweep, self._swept = Sweep(self.collection.database), time.monotonic()
        if self._sweep and not self._sweep.step(timeout=0):
            if self._erased != self._sweep.removed and self.collection.database.empty_log(0.05):
                self._erased = self._sweep.removed
            self._sweep = None
