"""From what a source delivered to the posts worth storing, and the deletions that came with them."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import polars as pl

from wordtree.api.recorder import Recorder
from wordtree.common.errors import WordtreeError
from wordtree.live.source import Delivery, SourceRunner
from wordtree.read.context import ReadContext
from wordtree.read.envelopes import Found
from wordtree.read.posts.deletions import notices_in
from wordtree.read.posts.identity import IS_POST
from wordtree.read.posts.matching import Matcher
from wordtree.read.posts.table import NO_WALL, finish, joined
from wordtree.read.records.payloads import PayloadReader, found_in
from wordtree.text.keyword import Keyword

_CLOCK_ERROR = timedelta(minutes=2)
# So many posts that are no longer held are remembered, so that they do not return when their file is edited.
_REMEMBERED = 1_000_000


@dataclass(frozen=True)
class Arrival:
    posts: pl.DataFrame
    notices: pl.DataFrame
    """Of deletion."""
    retracted: set[int]
    """The keys of posts that had been misread."""


class Intake:
    """Reads one source's deliveries."""

    def __init__(self, runner: SourceRunner, keyword: Keyword) -> None:
        self.runner, self._keyword = runner, keyword
        self._reading = ReadContext(name=runner.source.name, place="item", digest=secrets.randbits(64))
        self._matcher: Matcher | None = None

    def read(self, deliveries: Sequence[Delivery], now: float, recorder: Recorder) -> Arrival:
        batches = self._rows([found for each in deliveries for it in each.payloads for found in found_in(it)])
        retracted: set[int] = set()
        for delivery in deliveries:
            if (rows := delivery.posts) is not None:
                retracted -= set(rows["_key"]) if retracted else set()
                rows = (
                    self._without_known(rows, recorder) if self.runner.source.local and rows.height else rows
                )
                batches += [] if delivery.again else [rows]
            retracted.update(delivery.retracted)
        rows = joined(batches)
        posts = self._timed(rows.filter(IS_POST), datetime.fromtimestamp(now, UTC))
        return Arrival(posts, notices_in(rows), retracted)

    def _rows(self, found: list[Found]) -> list[pl.DataFrame]:
        """A record that cannot be read is found by halving, so that it costs no other."""
        if not found:
            return []
        reader = PayloadReader(self._reading)
        reader.has_posts = True
        try:
            reader.add(found, range(len(found)))
            return list(finish([reader.draft()], self._reading))
        except (WordtreeError, pl.exceptions.PolarsError, ValueError, TypeError) as error:
            if len(found) > 1:
                return self._rows(found[: len(found) // 2]) + self._rows(found[len(found) // 2 :])
            self.runner.skip(reason=error.message if isinstance(error, WordtreeError) else None)
            return []

    def _without_known(self, rows: pl.DataFrame, recorder: Recorder) -> pl.DataFrame:
        """The user's own rows, each as the post that it is if that came before, unless that has been removed."""
        held = recorder.corpus
        if self._matcher is None or len(self._matcher) > len(held.alive) + _REMEMBERED:
            self._matcher = Matcher([held.posts.filter(held.alive)], growing=True)
        # Only these would have been stored, so only these can keep in step with what was.
        likely = self._keyword.may_match(rows["text"]).arg_true()
        keys = rows["_key"].clone().scatter(likely, self._matcher.matched(rows[likely])["_key"])
        known = keys != rows["_key"]
        if known.any():
            known &= ~keys.is_in(held.posts["_key"].filter(held.alive).implode())
        return rows.with_columns(keys).filter(~known)

    def _timed(self, posts: pl.DataFrame, now: datetime) -> pl.DataFrame:
        """Windows and retention need a time that can be trusted."""
        time = pl.col("created_at").fill_null(now)
        if not self.runner.source.local:
            # A Bluesky post's time is whatever its client claims. Its version is when the server saw it.
            seen = pl.col("_version").cast(posts.schema["created_at"])
            is_off = (
                (pl.col("_network") == "bluesky")
                & (pl.col("_version") > 10**15)
                & ((time - seen).abs() > _CLOCK_ERROR)
            )
            time = pl.when(is_off).then(seen).when(time > now + _CLOCK_ERROR).then(now).otherwise(time)
        unwritten = pl.when(pl.col("created_at").is_null()).then(pl.lit(NO_WALL).cast(posts.schema["_wall"]))
        return posts.with_columns(created_at=time, _wall=unwritten.otherwise("_wall"))
