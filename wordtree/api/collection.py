"""What `add`, `info` and `remove` do to a collection."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wordtree.api.add import add_inputs
from wordtree.common.clock import time_zone
from wordtree.index.filters import period
from wordtree.index.segment import Segment
from wordtree.options import ClusterOptions, ReadOptions
from wordtree.options.live import seconds
from wordtree.read import Input
from wordtree.read.posts.matching import Matcher
from wordtree.sentiment import load_model
from wordtree.store import Added, Collection, is_collection
from wordtree.store.summary import summary_of
from wordtree.store.unwanted import Unwanted

__all__ = ["Removal", "Unwanted", "add", "cutoff", "is_collection", "remove", "summary"]


@dataclass(frozen=True)
class Removal:
    posts: int
    reposts: int
    left: int
    is_erased: bool
    """False if their text may still be in the file's log, because another program is reading it."""


def add(inputs: Sequence[str], to: str, model: str | None, options: Mapping[str, Any]) -> tuple[Added, int]:
    """Gives what changed, and how many posts the collection then holds."""
    scorer, reading, address = (
        load_model(model),
        ReadOptions.pick(options),
        ClusterOptions.pick(options).cluster,
    )

    def spread(items: list[Input], matcher: Matcher) -> Iterator[Segment]:
        from wordtree.api.cluster import Cluster

        return Cluster.of(str(address), items, reading, model).segments(scorer.name, matcher)

    return add_inputs(inputs, to, scorer, reading, spread if address else None)


def summary(path: str) -> dict[str, Any]:
    with Collection(path) as collection:
        return summary_of(collection)


def cutoff(older_than: str | None, before: str | None, tz: str) -> float | None:
    """The earlier of an age and a date, as `Unwanted` takes it."""
    ends = [] if older_than is None else [(time.time() - seconds("older_than", older_than)) * 1e6]
    ends += [] if before is None else [period("--before", before, time_zone(tz))[0]]
    return min(ends, default=None)


def remove(path: str, unwanted: Unwanted, *, dry_run: bool = False) -> Removal:
    with Collection(path) as collection:
        counts = unwanted.remove_from(collection, dry_run=dry_run)
        return Removal(*counts, len(collection), dry_run or collection.erase())
