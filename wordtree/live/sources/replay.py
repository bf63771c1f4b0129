"""Any input, played back in the order of its times."""

import time
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.api.inputs import batches_of
from wordtree.common.errors import NoHitsError
from wordtree.live.source import Delivery, Source, SourceRunner
from wordtree.options import ReadOptions
from wordtree.read import expand, settled
from wordtree.text.keyword import Keyword

_POSTS_A_SECOND = 4
# Enough at once for a small tree, so that the page is never empty.
_OPENING_POSTS = 30
_STEP = 0.1
_LARGEST_DELIVERY = 5_000


class Replay(Source):
    local = repeatable = True

    def __init__(
        self, name: str, inputs: Sequence[str], keyword: Keyword, reading: ReadOptions, speed: float | None
    ) -> None:
        self.name, self.speed = name, speed
        posts = settled(batches_of(expand(inputs), reading))
        # They are settled among themselves, so to a collection they are one file.
        posts = posts.filter(keyword.may_match(posts["text"])).with_columns(_file=pl.col("_file").min())
        if not posts.height:
            raise NoHitsError("None of the posts to replay has the keyword. Try another.")
        self._as_read = posts
        self.posts = posts.sort("created_at", nulls_last=True, maintain_order=True)
        times = self.posts["created_at"].dt.epoch("us").fill_null(strategy="forward").fill_null(0)
        self._times: NDArray[np.float64] = times.to_numpy() / 1e6
        self._dated = self.posts["created_at"].count() > 0
        self.clock = float(self._times[0]) if self._dated else None

    def collect(self, runner: SourceRunner) -> None:
        runner.connected()
        runner.send(Delivery(posts=self._as_read, again=True))
        total = self.posts.height
        sent = runner.cursor.get("sent", 0) if runner.cursor.get("of") == total else 0
        due, began = self._due(sent), time.monotonic()
        while sent < total and not runner.stopping:
            ready = min(int(due.searchsorted(time.monotonic() - began, "right")), sent + _LARGEST_DELIVERY)
            if ready > sent:
                runner.send(Delivery(posts=self.posts[sent:ready], cursor={"sent": ready, "of": total}))
                sent = ready
            self.clock = float(self._times[sent - 1]) if self._dated and sent else None
            runner.wait(_STEP)
        self.clock = float(self._times[-1]) if self._dated else None

    def _due(self, sent: int) -> NDArray[np.float64]:
        """How many seconds from now each post is due."""
        if not self.speed:
            return (np.arange(len(self._times)) - max(sent, _OPENING_POSTS)) / _POSTS_A_SECOND
        # Posts without times are a second apart.
        times = self._times if self._dated else np.arange(len(self._times), dtype=float)
        return (times - float(times[min(sent, len(times) - 1)])) / self.speed
