"""From what a source delivered to the posts worth storing, and the removals that came with them."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count

import numpy as np
import polars as pl

from wordtree.errors import WordtreeError
from wordtree.index.corpus import Corpus
from wordtree.index.match import find_keyword
from wordtree.index.segment import Segment, make_segment
from wordtree.live.source import Delivery, Link
from wordtree.options import Reading as ReadingOptions
from wordtree.read.envelopes import Found, Removal
from wordtree.read.formats import NOT_POSTS
from wordtree.read.identity import DELETED, with_keys
from wordtree.read.payloads import PayloadReader, found_in
from wordtree.read.reading import Reading
from wordtree.read.table import finish, joined
from wordtree.read.tables import TableReader
from wordtree.store.collection import in_accounts
from wordtree.store.segments import only
from wordtree.text.keyword import Keyword

_CLOCK_ERROR = timedelta(minutes=2)
# The count of repeats starts afresh after this many posts, to keep memory flat. Undated ones then get other keys.
_COUNTED_POSTS = 2_000_000


@dataclass(frozen=True)
class Arrival:
    posts: pl.DataFrame
    deleted: pl.Series
    """The keys of deleted posts."""
    removals: list[Removal]
    """Events that name posts in some other way."""

    def taken_back(self, posts: pl.DataFrame) -> list[int]:
        """The keys of those of some posts that `removals` name."""
        tests = []
        if ids := [each.name for each in self.removals if each.by == "id"]:
            tests.append((pl.col("_network") == "mastodon") & pl.col("id").is_in(ids))
        if accounts := [each.name for each in self.removals if each.by == "author"]:
            tests.append(in_accounts(accounts))
        return (
            posts.lazy().filter(pl.any_horizontal(tests)).select("_key").collect()["_key"].to_list()
            if tests
            else []
        )


class Intake:
    """Reads one source's deliveries as if they were one file that never ends."""

    def __init__(self, link: Link, options: ReadingOptions) -> None:
        self.link = link
        # The reading options describe the user's own files, not a network's payloads.
        given = vars(options) if link.source.local else {}
        self._reading = Reading(**given, name=link.source.name, place="item")
        self._table = TableReader(self._reading)
        self._count = 1
        # A post without an id is known by which repeat of its content it is, so one count spans all batches.
        self._unkeyed: deque[pl.DataFrame] = deque()
        self._keyed: Iterator[pl.DataFrame] = iter(())
        self._counted, self._era = _COUNTED_POSTS, -1

    def read(self, deliveries: Sequence[Delivery], now: float) -> Arrival:
        self._rows(self._found(each for each in deliveries if each.again))
        found = self._found(each for each in deliveries if not each.again)
        rows = joined([*self._rows(found), *(each.posts for each in deliveries if each.posts is not None)])
        is_deletion = rows["_version"] == DELETED
        return Arrival(
            self._timed(rows.filter(~is_deletion), datetime.fromtimestamp(now, UTC)),
            rows["_key"].filter(is_deletion),
            [kind for kind, _ in found if isinstance(kind, Removal)],
        )

    def _found(self, deliveries: Iterable[Delivery]) -> list[Found]:
        payloads = (payload for delivery in deliveries for payload in delivery.payloads)
        return [found for payload in payloads for found in found_in(payload, self._reading.text_column)]

    def _rows(self, found: list[Found]) -> list[pl.DataFrame]:
        """A record that cannot be read is found by halving, so that it costs no other."""
        if not found:
            return []
        reader = PayloadReader(self._reading)
        reader.table, reader.has_posts = self._table, True
        try:
            reader.add(found, range(self._count, self._count + len(found)))
            batches = list(finish([reader.draft()], self._reading))
        except (WordtreeError, pl.exceptions.PolarsError, ValueError, TypeError) as error:
            self._reading.skipped.clear()
            if len(found) > 1:
                return self._rows(found[: len(found) // 2]) + self._rows(found[len(found) // 2 :])
            self.link.skip(reason=str(error) if isinstance(error, WordtreeError) else None)
            batches = []
        self._count += len(found)
        if self.link.source.local and (strays := self._reading.skipped.pop(NOT_POSTS, 0)):
            self.link.skip(strays, "A line has no text that can be found. Name its field with --text-column.")
        return [self._with_repeats_counted(posts) for posts in batches]

    def _with_repeats_counted(self, posts: pl.DataFrame) -> pl.DataFrame:
        anonymous = posts["_network"].is_null()
        if not anonymous.any():
            return posts
        if self._counted >= _COUNTED_POSTS:
            self._keyed = with_keys((self._unkeyed.popleft() for _ in count()), self._reading)
            self._counted, self._era = 0, self._era + 1
        rows = posts.filter(anonymous).with_columns(_identity=pl.lit(None, pl.String))
        self._unkeyed.append(rows)
        self._counted += rows.height
        keys = next(self._keyed)["_key"] ^ (rows["created_at"].is_null().cast(pl.UInt64) * (self._era << 32))
        return posts.with_columns(posts["_key"].clone().scatter(anonymous.arg_true(), keys))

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
