"""Numbers for strings, which stay the same as more strings arrive."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.arrays import number


def enrol(known: pl.DataFrame, seen: pl.DataFrame) -> tuple[pl.DataFrame, NDArray[np.int32]]:
    """Append the rows of `seen` that are not yet `known`. Gives the longer table, and each row's place in it."""
    # Only the known rows that could be among the new ones are hashed again, so a small batch stays cheap.
    first = known.columns[0]
    rivals = known.with_row_index("_row").filter(pl.col(first).is_in(seen[first].implode()))
    numbers, firsts = number(pl.concat([rivals.drop("_row"), seen]))
    new = firsts[rivals.height :] - rivals.height
    places = np.concatenate([rivals["_row"].to_numpy(), known.height + np.arange(len(new))]).astype(np.int32)
    return stacked(known, [seen[new]]), places.take(numbers[rivals.height :])


def stacked(table: pl.DataFrame, more: list[pl.DataFrame]) -> pl.DataFrame:
    """One table under another. Live posts arrive in slivers, which would slow every later step."""
    joined = pl.concat([table, *more], how="diagonal_relaxed", rechunk=False)
    return joined.rechunk() if joined.n_chunks() > 200 else joined
