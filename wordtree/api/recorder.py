"""A collection that is written while posts arrive, and the corpus that keeps up with it."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import Any, Self

import numpy as np
import polars as pl

from wordtree.api.posts import Posts
from wordtree.common.arrays import Ints
from wordtree.index.corpus import Corpus
from wordtree.index.filters import oldest_first
from wordtree.index.labels import own_labels
from wordtree.index.match import find_keyword
from wordtree.index.segment import Segment, make_segment
from wordtree.options.live import Window
from wordtree.read.posts.deletions import among, are_reposts, for_good, named_by, traces_of
from wordtree.read.posts.table import joined
from wordtree.sentiment import Model, load_model
from wordtree.store import Added, Collection, Follower, changes, sources
from wordtree.store.database import LockedError
from wordtree.store.erasing import Sweep
from wordtree.store.segments import only
from wordtree.store.sources import Gap
from wordtree.text.keyword import Keyword

__all__ = ["LockedError", "Recorder"]

ERASE_EVERY = 10.0
# Most of a network's traffic moves only a cursor, which need not wear the disk five times a second.
_IDLE_COMMIT = 5.0
_STRANGERS_FOR = 600.0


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


class Recorder:
    """What it is given waits in memory until `save`, and is in `corpus` after the next `catch_up`."""

    def __init__(self, collection: Collection, model: Model, keep: Window | None = None) -> None:
        self.collection, self._keep = collection, keep or Window()
        self._follower = Follower(collection, Corpus(model))
        with collection.database.reading() as db:
            self.bookmarks, self.gaps = sources.bookmarks(db), sources.gaps(db)
        self._unsaved = _Unsaved()
        self._sweep: Sweep | None = None
        self._swept, self._erased = 0.0, -1

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        model: str | None = None,
        keep: Window | None = None,
        *,
        create: bool = False,
    ) -> Self:
        scorer = load_model(model)
        return cls(Collection(path, create=create), scorer, keep)

    def close(self) -> None:
        self.collection.close()

    @property
    def corpus(self) -> Corpus:
        return self._follower.corpus

    @property
    def added(self) -> int:
        """How many posts the collection has ever taken."""
        return self._follower.added

    def posts(self, options: Mapping[str, Any]) -> Posts:
        """Those that are stored now, with these options as their defaults."""
        column = options.get("label_column")
        labels = own_labels(self.corpus.posts, column) if column else None
        return Posts(self.corpus.labelled_by(labels), defaults=options)

    def catch_up(self) -> bool:
        """Read what any process has stored, and say whether the posts changed."""
        changed = self._follower.catch_up()
        with self.collection.database.reading() as db:
            self.gaps = sources.gaps(db)
        return changed

    def advance(
        self,
        name: str,
        cursor: Mapping[str, Any],
        cost: float = 0,
        gap: Gap | None = None,
        *,
        urgent: bool = False,
    ) -> None:
        """Note how far a source has come, what that cost, and what it missed."""
        unsaved = self._unsaved
        unsaved.cursors[name] |= cursor
        unsaved.costs[name] += cost
        unsaved.gaps += [gap] if gap else []
        unsaved.urgent |= bool(gap or cost or urgent)

    def add(self, posts: pl.DataFrame, keyword: Keyword, now: float) -> None:
        """Take those of some posts that match a keyword and are not too old."""
        if self._keep.seconds:
            posts = posts.filter(pl.col("created_at").dt.epoch("us") >= (now - self._keep.seconds) * 1e6)
        if segment := _wanted(posts, keyword, self.corpus):
            self._unsaved.segments.append(segment)

    def retract(self, keys: Iterable[int]) -> None:
        """Remove posts that had been misread."""
        self._unsaved.removed += keys

    def take_back(self, notices: pl.DataFrame) -> None:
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

    def is_due(self, now: float) -> bool:
        """Whether there is something that should be saved now."""
        unsaved = self._unsaved
        if unsaved.urgent or unsaved.segments or unsaved.removed or len(self._expired(now)):
            return True
        return bool(unsaved.cursors) and time.monotonic() - unsaved.since > _IDLE_COMMIT

    def save(self, now: float, timeout: float | None = None) -> None:
        """Store all that waits, in one transaction. Raises `LockedError` if another program is in the way."""
        with self.collection.database.writing(timeout) as db:
            self._unsaved.save(db, self.corpus.model)
            changes.remove(db, changes.held(db, self.corpus.posts["_key"].gather(self._expired(now))))
        self._unsaved = _Unsaved()

    def finish(self, now: float) -> None:
        self.save(now)
        if self.catch_up():
            self.save(now)  # The last posts may have pushed others past the retention limit.
        self.collection.erase()

    def erase_some(self) -> None:
        """Every few seconds, take removed text out of the file and then out of its log."""
        if not self._sweep and time.monotonic() - self._swept > ERASE_EVERY:
            self._sweep, self._swept = Sweep(self.collection.database), time.monotonic()
        if self._sweep and not self._sweep.step(timeout=0):
            if self._erased != self._sweep.removed and self.collection.database.empty_log(0.05):
                self._erased = self._sweep.removed
            self._sweep = None

    def _expired(self, now: float) -> Ints:
        """The rows that are past the retention limit."""
        corpus, keep = self.corpus, self._keep
        if keep.seconds:
            return np.flatnonzero(corpus.alive & (corpus.time < (now - keep.seconds) * 1e6))
        rows = np.flatnonzero(corpus.alive) if keep.posts else np.empty(0, int)
        extra = len(rows) - keep.posts
        return oldest_first(corpus, rows)[:extra] if extra > 0 else rows[:0]


def _wanted(posts: pl.DataFrame, keyword: Keyword, held: Corpus) -> Segment | None:
    """The posts that match, tokenised and scored, and any edit that takes the keyword out of one of them."""
    if not posts.height:
        return None
    keys = posts["_key"]
    edits = keys.is_in(held.posts["_key"].filter(held.posts["_key"].is_in(keys.implode())).implode())
    likely = keys.is_in(keys.filter(keyword.may_match(posts["text"])).implode())
    posts, edits = posts.filter(likely | edits), edits.filter(likely | edits)
    if not posts.height:
        return None
    segment = make_segment(posts, held.model)
    alone = Corpus(held.model).extended([segment])
    matching = posts["_key"].gather(np.unique(alone.rows_at(find_keyword(alone, keyword)[0])))
    kept = (posts["_key"].is_in(matching.implode()) | edits).to_numpy()
    return only(segment, kept) if kept.any() else None
