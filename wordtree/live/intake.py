"""From what a source delivered to the posts worth storing, and the removals that came with them."""

from collections import deque
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import polars as pl

from wordtree.errors import WordtreeError
from wordtree.index.corpus import Corpus
from wordtree.index.match import find_keyword
from wordtree.index.segment import Segment, make_segment
from wordtree.live.source import Delivery, Link
from wordtree.options import Reading as ReadingOptions
from wordtree.read.formats import NOT_POSTS
from wordtree.read.identity import with_keys
from wordtree.read.payloads import PayloadReader, Removals, draft_payloads, removals_in
from wordtree.read.reading import Reading
from wordtree.read.table import finish, joined
from wordtree.store.segments import only
from wordtree.text.keyword import Keyword

_CLOCK_ERROR = timedelta(minutes=2)


class Intake:
    """Reads one source's deliveries as if they were one file that never ends."""

    def __init__(self, link: Link, options: ReadingOptions) -> None:
        self.link = link
        # The reading options describe the user's own files, not a network's payloads.
        self._reading = Reading(
            **(vars(options) if link.source.local else {}), name=link.source.name, place="item"
        )
        self._reader = PayloadReader(self._reading, deletions=False)
        self._reader.has_posts = True
        self._count = 1
        # A post without an id is known by which repeat of its content it is, so one count spans all batches.
        self._unkeyed: deque[pl.DataFrame] = deque()
        self._keyed = with_keys(iter(self._unkeyed.popleft, None), self._reading)

    def read(self, deliveries: Sequence[Delivery], now: float) -> tuple[pl.DataFrame, Removals]:
        for _ in self._posts([payload for each in deliveries if each.again for payload in each.payloads]):
            pass
        payloads = [payload for each in deliveries if not each.again for payload in each.payloads]
        posts = joined(
            [*self._posts(payloads), *(each.posts for each in deliveries if each.posts is not None)]
        )
        return self._timed(posts, datetime.fromtimestamp(now, UTC)), removals_in(payloads)

    def _posts(self, payloads: list[Any]) -> Iterator[pl.DataFrame]:
        for posts in self._parsed(payloads) if payloads else ():
            anonymous = posts["_network"].is_null()
            if anonymous.any():
                self._unkeyed.append(posts.filter(anonymous).with_columns(_identity=pl.lit(None, pl.String)))
                posts = posts.with_columns(
                    posts["_key"].clone().scatter(anonymous.arg_true(), next(self._keyed)["_key"])
                )
            yield posts

    def _parsed(self, payloads: list[Any]) -> list[pl.DataFrame]:
        """A payload that cannot be read is found by halving, so that it costs no other."""
        try:
            posts = list(finish([draft_payloads(payloads, self._reader, self._count)], self._reading))
        except (WordtreeError, pl.exceptions.PolarsError, ValueError, TypeError) as error:
            if len(payloads) > 1:
                half = len(payloads) // 2
                return self._parsed(payloads[:half]) + self._parsed(payloads[half:])
            self.link.skip(reason=str(error) if isinstance(error, WordtreeError) else None)
            posts = []
        self._count += len(payloads)
        if self.link.source.local and (strays := self._reading.skipped.pop(NOT_POSTS, 0)):
            self.link.skip(strays, "A line has no text that can be found. Name its field with --text-column.")
        return posts

    def _timed(self, posts: pl.DataFrame, now: datetime) -> pl.DataFrame:
        """Windows and retention need a time that can be trusted."""
        time = pl.col("created_at").fill_null(now)
        if not self.link.source.local:
            # A Bluesky post's time is whatever its client claims. Its version is when the server saw it.
            seen = pl.col("_version").cast(posts.schema["created_at"])
            is_off = (
                (pl.col("_network") == "bluesky")
                & (pl.col("_version") > 10**15)
                & ((time - seen).abs() > _CLOCK_ERROR)
            )
            time = pl.when(is_off).then(seen).when(time > now + _CLOCK_ERROR).then(now).otherwise(time)
        return posts.with_columns(created_at=time)


def wanted(posts: pl.DataFrame, keyword: Keyword, held: Corpus) -> Segment | None:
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


def taken_back(posts: pl.DataFrame, removals: Removals) -> pl.Series:
    """The keys of the posts that removals name in some other way than by key."""
    tests = []
    if removals.mastodon_ids:
        tests.append((pl.col("_network") == "mastodon") & pl.col("id").is_in(removals.mastodon_ids))
    if removals.authors and "did" in posts:
        tests.append(pl.col("did").is_in(removals.authors))
    return (
        posts["_key"].filter(posts.select(pl.any_horizontal(tests)).to_series())
        if tests
        else posts["_key"].clear()
    )
