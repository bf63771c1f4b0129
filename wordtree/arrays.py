"""The few array moves that let Python work on every post without looping over them."""

import sys
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def number(table: pl.DataFrame) -> tuple[NDArray[np.int32], Ints]:
    """Number the distinct rows in order of appearance. Gives each row's number, and each number's first row."""
    rows = table.with_row_index("_row")
    first_rows = rows.select(pl.col("_row").first().over(table.columns)).to_series().to_numpy()
    distinct = np.flatnonzero(first_rows == rows["_row"].to_numpy())
    numbers = np.empty(len(first_rows), np.int32)
    numbers[distinct] = np.arange(len(distinct), dtype=np.int32)
    return numbers.take(first_rows), distinct


def bounds(lengths: Ints | Mask) -> NDArray[np.int64]:
    """Where each of a run of groups starts, and where the last one ends."""
    edges = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=edges[1:])
    return edges


def ranges(starts: Ints, lengths: Ints) -> NDArray[np.int64]:
    """`range(start, start + length)` for every pair, joined."""
    edges = bounds(lengths)
    joined: NDArray[np.int64] = np.repeat(starts - edges[:-1], lengths)
    joined += np.arange(edges[-1])
    return joined


def run_starts(ordered: NDArray[Any]) -> Ints:
    """Where each run of equal values starts."""
    changes = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return np.flatnonzero(changes)


def tally(values: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The distinct values in order, and how often each occurs."""
    ordered = np.sort(values)
    starts = run_starts(ordered)
    return ordered[starts], np.diff(starts, append=len(ordered))


def release_memory() -> None:
    """Hand back what large temporary arrays used. glibc would keep hundreds of megabytes for each thread."""
    if sys.platform == "linux":
        import ctypes

        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)


class Growing:
    """An array that can be appended to without copying it, while readers keep the shorter versions."""

    def __init__(self, values: NDArray[Any], room: NDArray[Any] | None = None) -> None:
        self.values = values
        self._room = values if room is None else room

    def plus(self, more: list[NDArray[Any]]) -> "Growing":
        used = len(self.values)
        needed = used + sum(map(len, more))
        # The spare room is handed on, so a second append to this same version cannot overwrite the first.
        room, self._room = self._room, self.values
        if len(room) < needed:
            room = np.empty((needed + needed // 4, *room.shape[1:]), room.dtype)
            room[:used] = self.values
        np.concatenate(more, out=room[used:needed], casting="unsafe")
        return Growing(room[:needed], room)
