"""Which posts are exact copies of one another: they have the same words."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask, run_starts
from wordtree.text.cores import SHORTEST_COPY


def signatures(keys: pl.Series, words: Ints, starts: Ints) -> NDArray[np.uint64]:
    """A 64-bit number for each post that is the same when its words, which index `keys`, are the same."""
    lengths = np.diff(starts)
    places = np.arange(len(words)) - np.repeat(starts[:-1], lengths)
    mixed = keys.hash().to_numpy().take(words) + places.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> np.uint64(32)
    sums = np.zeros(len(words) + 1, np.uint64)
    np.cumsum(mixed, out=sums[1:])
    return np.diff(sums[starts])


def can_fold(repost: Mask, lengths: Ints) -> Mask:
    return (repost | (lengths >= SHORTEST_COPY)) & (lengths > 0)


def fold(signature: NDArray[np.uint64], foldable: Mask, time: Ints, repost: Mask) -> Ints:
    """For each post, the post that it counts as: itself, or the earliest with the same words."""
    count = len(signature)
    order = np.argsort(signature)
    starts = run_starts(signature[order])
    sizes, times = np.diff(starts, append=count), time[order]
    # Of posts made at the same moment, an original comes before a repost, and then the first that was read.
    is_late = times > np.repeat(np.minimum.reduceat(times, starts), sizes)
    earliest = np.minimum.reduceat(order + count * (repost[order] + 2 * is_late), starts) % max(count, 1)
    into = np.empty(count, np.int64)
    into[order] = np.where(foldable[order], np.repeat(earliest, sizes), order)
    return into
