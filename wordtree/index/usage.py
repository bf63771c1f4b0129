"""How common each word is in the posts as a whole."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask, ranges, run_starts

if TYPE_CHECKING:
    from wordtree.index.index import Index

_SAMPLE = 20_000


def in_sample(texts: pl.Series, total: int) -> Mask:
    """Which of a total of posts stand for all. Their texts choose them, so the order of reading has no say."""
    return texts.hash().to_numpy() <= np.uint64(min(2**64 * _SAMPLE // max(total, 1), 2**64 - 1))


class Usage:
    """The words of a sample of posts, in which copies count once."""

    def __init__(self, index: "Index", sampled: Mask) -> None:
        rows = np.flatnonzero(sampled)
        rows = rows[np.argsort(index.signature[rows])]
        rows = rows[run_starts(index.signature[rows])]
        self._signatures, self._starts, self._words = index.signature[rows], index.starts(rows), index.words
        self._lengths = index.ends[rows] - self._starts
        self._count = index.keys.height
        self._uses = self._uses_in(slice(None))
        self._keys = index.keys.with_row_index("id").filter(self._uses > 0)

    def apart_from(self, signatures: NDArray[np.uint64], keys: pl.Series) -> tuple[Ints, int]:
        """How often each key is used in the sampled posts that have other signatures, and how many they are."""
        alike = np.flatnonzero(np.isin(self._signatures, signatures))
        ids = keys.to_frame("key").join(self._keys, "key", "left", maintain_order="left")["id"]
        uses = np.append(self._uses - self._uses_in(alike), 0)
        return uses[ids.fill_null(self._count).to_numpy()], len(self._signatures) - len(alike)

    def _uses_in(self, posts: Ints | slice) -> Ints:
        return np.bincount(
            self._words[ranges(self._starts[posts], self._lengths[posts])], minlength=self._count
        )
