"""The few array moves that let Python work on every post without looping over them."""

import math
import os
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

# Unknown to the writers of posts, who could otherwise choose words whose hashes collide.
_SEED = int.from_bytes(os.urandom(8))
_CACHE_LINE = 64


def number(table: pl.DataFrame) -> tuple[NDArray[np.int32], Ints]:
    """Number the distinct rows in order of appearance. Gives each row's number, and each number's first row."""
    return number_hashes(row_hashes(table))


def row_hashes(table: pl.DataFrame) -> NDArray[np.uint64]:
    """Numbers that stand for rows, within one process. Comparing these is five times quicker than comparing text.

    Ten million distinct rows have three chances in a million that any two are taken for one.
    """
    return table.hash_rows(_SEED).to_numpy()


def number_hashes(hashes: NDArray[np.uint64]) -> tuple[NDArray[np.int32], Ints]:
    first_rows = _first_rows(hashes)
    distinct = np.flatnonzero(first_rows == np.arange(len(first_rows), dtype=np.int32))
    numbers = np.empty(len(first_rows), np.int32)
    numbers[distinct] = np.arange(len(distinct), dtype=np.int32)
    return numbers.take(first_rows), distinct


def _first_rows(hashes: NDArray[np.uint64]) -> NDArray[np.int32]:
    """Where each hash first occurs. The first row to want a slot gets it, and other hashes try again."""
    bits = max(len(hashes).bit_length() - 1, 4)
    slots = (hashes >> np.uint64(64 - bits)).view(np.int64)
    table = np.empty(1 << bits, np.int32)
    table[slots[::-1]] = np.arange(len(hashes) - 1, -1, -1, dtype=np.int32)
    first = table.take(slots)
    lost = np.flatnonzero(hashes.take(first) != hashes)
    if len(lost):
        first[lost] = lost.take(_first_rows(hashes.take(lost) * np.uint64(0x9E3779B97F4A7C15)))
    return first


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
    return ordered[starts], np.append(starts[1:], len(ordered)) - starts


def maybe_among(hashes: NDArray[np.uint64], wanted: NDArray[np.uint64]) -> Mask:
    """True for the hashes that are wanted, and for about one in fifty others, at the cost of one look-up each."""
    shift = np.uint64(58 - len(wanted).bit_length())
    possible = np.zeros(1 << (64 - int(shift)), bool)
    possible[(wanted >> shift).view(np.int64)] = True
    return possible.take((hashes >> shift).view(np.int64))


def where(texts: pl.Series, mask: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Change only the texts under the mask, which is far quicker when they are few."""
    rows = mask.arg_true()
    return texts.clone().scatter(rows, change(texts.gather(rows))) if len(rows) else texts


def copied_rows(table: pl.DataFrame, rows: Ints) -> pl.DataFrame:
    """Gathered text still points into the whole table's buffers. A few rows are copied, so those can go."""
    some = table[rows]
    if 2 * len(rows) > table.height:
        return some
    return some.with_columns(each + "" for each in some if each.dtype == pl.String and each.count())


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> NDArray[Any]:
    """Zeros that start where a line of the processor's cache does, so that short rows straddle fewer lines."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + _CACHE_LINE, np.uint8)
    return room[-room.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(shape)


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
            # Room that is never written to takes no memory.
            room = np.empty((2 * needed, *room.shape[1:]), room.dtype)
            room[:used] = self.values
        np.concatenate(more, out=room[used:needed], casting="unsafe")
        return Growing(room[:needed], room)
