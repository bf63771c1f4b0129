"""What models have said of each row so far. Filling it changes no answer, only how soon that comes."""

import copy
import threading
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Growing, Ints, Mask
from wordtree.index.segment import in_batches

Arrays = Sequence[NDArray[Any]]
_PENDING = 255


class ScoreCache:
    """Arrays with an item for each row. The first holds labels, and says which rows are still pending."""

    def __init__(self, *empty: NDArray[Any]) -> None:
        self._arrays = [Growing(each) for each in empty]
        # Longer caches share their memory with this one, and so its lock too.
        self._filling = threading.Lock()

    def __len__(self) -> int:
        return len(self._arrays[0].values)

    def pending(self, count: int) -> Arrays:
        """The arrays of so many rows that no model has seen."""
        like = (each.values for each in self._arrays)
        return [
            np.full((count, *it.shape[1:]), _PENDING if it.dtype == np.uint8 else np.nan, it.dtype)
            for it in like
        ]

    def plus(self, batches: Sequence[Arrays], stale: Mask | None = None) -> Self:
        """The same with more rows, of which those that are `stale` will be worked out again."""
        new = copy.copy(self)
        new._arrays = [array.plus(list(more)) for array, *more in zip(self._arrays, *batches, strict=True)]
        if stale is not None:
            new._arrays[0].values[len(self) :][stale] = _PENDING
        return new

    def filled(self, rows: Ints, posts: pl.DataFrame, work: Callable[[pl.DataFrame], Arrays]) -> Arrays:
        """The whole arrays, once `work` has been done for those of the rows that were pending."""
        arrays = [each.values for each in self._arrays]
        if not (arrays[0][rows] == _PENDING).any():
            return arrays
        with self._filling:
            pending = np.unique(rows[arrays[0][rows] == _PENDING])
            posts, done = posts.select("text", "lang", "_key")[pending], 0
            for found in in_batches("Scoring", posts, work) if len(pending) else ():
                batch = pending[done : done + len(found[0])]
                # The first array goes last, as it is what tells other threads that a row is ready.
                for array, values in reversed(list(zip(arrays, found, strict=True))):
                    array[batch] = values
                done += len(batch)
        return arrays
