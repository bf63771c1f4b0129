"""Spreading the reading, matching and scoring of many files over Dask workers.

A worker reads whole files, and does to each batch what one process would. Nothing else runs there: ids and edits
are settled, copies folded and trees built here, on what comes back, so results are the same to the byte.
"""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

import numpy as np
import polars as pl

from wordtree.api.inputs import SAMPLED_POSTS
from wordtree.common.arrays import bounds
from wordtree.common.errors import WordtreeError, missing_extra
from wordtree.common.progress import progress
from wordtree.index.corpus import Corpus
from wordtree.index.segment import Segment, make_segment
from wordtree.options import ReadOptions
from wordtree.read import Input, account, read_apart, settled
from wordtree.read.posts.matching import Matcher, marks_of
from wordtree.read.posts.settling import as_listed, ledger_of, settled_among, worth_keeping
from wordtree.read.posts.table import joined
from wordtree.sentiment import load_model
from wordtree.store import is_collection
from wordtree.store.segments import refitted
from wordtree.text.keyword import Keyword, either_of

if TYPE_CHECKING:
    from distributed import Client, Future

TIMEOUT = 60
"""How many seconds to wait while a cluster has no workers."""
# A process for each core, on free loopback ports, with no dashboard.
_LOCAL: dict[str, Any] = {
    "threads_per_worker": 1,
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
    "silence_logs": logging.ERROR,
}
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Cluster:
    """Files that are read anew, by workers, for each question. `model` is the name that they load."""

    address: str
    files: Sequence[Path]
    reading: ReadOptions
    model: str | None
    is_listed: bool = False
    """Whether every row of a table stays, as `classify` needs."""
    notes: list[str] = field(default_factory=list, compare=False)
    """Those of the latest reading, so there are none before the first question."""

    @classmethod
    def of(cls, address: str, items: Sequence[Input], reading: ReadOptions, model: str | None) -> "Cluster":
        files = [each for each in items if isinstance(each, Path) and not is_collection(each)]
        if len(files) < len(items):
            raise WordtreeError(
                "--cluster reads files that its workers can open. Try stdin or a collection without it."
            )
        return cls(address, files, reading, model)

    def __len__(self) -> int:
        return self.table().height

    def table(self) -> pl.DataFrame:
        return settled([self.rows()])

    def rows(self) -> pl.DataFrame:
        return joined(rows.with_columns(*keys) for _, keys, rows in self._map(_whole))

    def listed(self) -> "Cluster":
        return replace(self, is_listed=True)

    def sample(self) -> pl.DataFrame:
        """The first posts will do to suggest a word from."""
        posts = pl.DataFrame()
        for file in self.files:
            posts = joined([posts, *islice(read_apart(file, self.reading, base=Path.cwd())[0], 1)])
            if posts.height >= SAMPLED_POSTS:
                break
        return posts.head(SAMPLED_POSTS)

    def index(self, empty: Corpus, about: Sequence[Keyword] = ()) -> Corpus:
        ledgers, segments = zip(
            *self._segments(empty.model.name, either_of(about) if about else None), strict=True
        )
        rows = joined(each.posts for each in segments).with_row_index("_row")
        posts = as_listed(rows) if self.is_listed else settled_among(pl.concat(ledgers), rows)
        if posts is None:
            return self.index(empty)
        starts = bounds(np.array([each.posts.height for each in segments]))
        edges = np.searchsorted(posts["_row"].to_numpy(), starts).tolist()
        return empty.extended(
            [
                refitted(segment, posts[low:high].with_columns(pl.col("_row") - start), empty.model)
                for segment, start, low, high in zip(
                    segments, starts.tolist(), edges, edges[1:], strict=False
                )
            ]
        )

    def segments(self, model_name: str, matcher: Matcher) -> Iterator[Segment]:
        """Every batch, tokenised and scored, for a collection to store."""
        return (segment for _, segment in self._segments(model_name, None, matcher))

    def _segments(
        self, model_name: str, about: Keyword | None, matcher: Matcher | None = None
    ) -> Iterator[tuple[pl.DataFrame, Segment]]:
        for ledger, keys, segment in self._map(partial(_segment, self.model, model_name, about), matcher):
            yield ledger, replace(segment, posts=segment.posts.with_columns(*keys))

    def _map(
        self, work: Callable[[pl.DataFrame], tuple[pl.Series, _Result]], matcher: Matcher | None = None
    ) -> Iterator[tuple[pl.DataFrame, pl.DataFrame, _Result]]:
        """For each batch in order: its ledger, the keys of the rows that some work kept, and what it made of them."""
        matcher = Matcher() if matcher is None else matcher
        records: list[Any] = []
        ledgers, sentences = [], 0
        waiting = deque(self.files)
        running: deque[Future[Any]] = deque()
        with _connected(self.address) as client, progress("Reading") as advance:
            while waiting or running:
                # A few files ahead keep every worker busy, and bound what waits in memory.
                while waiting and len(running) < 2 * max(sum(client.nthreads().values()), 1):
                    task = partial(_work_on, waiting.popleft(), Path.cwd(), self.reading, work)
                    running.append(client.submit(task, key=f"wordtree-{uuid4().hex}"))
                batches, record = _result(client, running.popleft())
                number = [pl.lit(len(records), pl.UInt32).alias("_input")] * (len(self.files) > 1)
                records.append(record)
                for marks, ledger, count, result in batches:
                    ledgers.append(ledger.with_columns(_key=matcher.keys_for(marks)))
                    keys = ledgers[-1].select("_key", *number, _own_key=ledger["_key"]).filter(ledger["kept"])
                    sentences += count
                    advance(ledger.height)
                    yield ledgers[-1], keys, result
        self.notes[:] = account(records, pl.concat(ledgers) if ledgers else pl.DataFrame(), sentences)


def _whole(rows: pl.DataFrame) -> tuple[pl.Series, pl.DataFrame]:
    return pl.repeat(True, rows.height, eager=True), rows


def _segment(
    source: str | None, name: str, about: Keyword | None, rows: pl.DataFrame
) -> tuple[pl.Series, Segment]:
    """Which of some rows may match, and those as a segment."""
    kept = worth_keeping(rows, about) if about else _whole(rows)[0]
    # A model that was retrained where the command runs is not the one that a worker can load.
    model = load_model(source)
    return kept, make_segment(rows.filter(kept), model if model.name == name else None)


def _work_on(file: Path, base: Path, reading: ReadOptions, work: Callable[[pl.DataFrame], Any]) -> Any:
    try:
        batches, record = read_apart(file, reading, base=base)
        done = []
        for rows in batches:
            kept, result = work(rows)
            done.append((marks_of(rows), ledger_of(rows, kept), rows["_source"].count(), result))
        return done, record
    except WordtreeError as error:
        # Returned, since Dask would log a raised one with its traceback.
        return error


def _result(client: "Client", future: "Future[Any]") -> Any:
    """Dask runs a lost worker's files again by itself. It would wait for ever if none were left."""
    from distributed import KilledWorker

    alone_since = time.monotonic()
    while time.monotonic() - alone_since < TIMEOUT:
        try:
            result = future.result(timeout=2)
        except TimeoutError:
            alone_since = time.monotonic() if client.nthreads() else alone_since
            continue
        except (KilledWorker, CancelledError, OSError, ImportError) as error:
            raise WordtreeError(
                "The cluster could not finish ({kind}). "
                "Check that its workers have enough memory, and this version of Wordtree.",
                kind=type(error).__name__,
            ) from None
        if isinstance(result, WordtreeError):
            raise result
        return result
    raise WordtreeError(
        "The cluster has had no workers for {seconds} seconds. Start some with `dask worker`.",
        seconds=TIMEOUT,
    )


@contextmanager
def _connected(address: str) -> Iterator["Client"]:
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        raise missing_extra("--cluster", "cluster") from None
    with ExitStack() as stack:
        try:
            cluster = stack.enter_context(LocalCluster(**_LOCAL)) if address == "local" else address
            client = stack.enter_context(Client(cluster, timeout=10, set_as_default=False))
        except (OSError, ValueError):
            raise WordtreeError(
                "Cannot reach a Dask scheduler at {address}. Try tcp://HOST:8786, or --cluster local.",
                address=repr(address[:80]),
            ) from None
        yield client
