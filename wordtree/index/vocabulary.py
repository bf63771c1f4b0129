"""Numbers for strings, which stay the same as more strings arrive."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import maybe_among, number_hashes, row_hashes


def enrol(known: pl.DataFrame, seen: pl.DataFrame) -> tuple[pl.DataFrame, NDArray[np.int32]]:
    """Append the rows of `seen` that are not yet `known`. Gives the longer table, and each row's place in it."""
    old, arrived = row_hashes(known), row_hashes(seen)
    # Only the known rows that could be among the new ones are numbered again, so a small batch stays cheap.
    rivals = np.flatnonzero(maybe_among(old, arrived))
    numbers, firsts = number_hashes(np.concatenate([old[rivals], arrived]))
    new = firsts[len(rivals) :] - len(rivals)
    places = np.concatenate([rivals, known.height + np.arange(len(new))]).astype(np.int32)
    # Adding nothing copies the strings, which would otherwise keep all of their batch's text in memory.
    return stacked(known, [seen[new].select(pl.all() + "")]), places.take(numbers[len(rivals) :])


def stacked(table: pl.DataFrame, more: list[pl.DataFrame]) -> pl.DataFrame:
    """One table under another. Live posts arrive in slivers, which would slow every later step."""
    joined = pl.concat([table, *more], how="diagonal_relaxed", rechunk=False)
    return joined.rechunk() if joined.n_chunks() > 200 else joined
