"""The bundled model's arithmetic: words to pooled features, and features to logits.

Each word is seen with its two neighbours and with a fading memory of the words before it, which is what
carries a negation along. A word's share in all of that depends on the word alone, so it is worked out once
for each distinct word, and reading a post is look-ups and sums.

A matrix product may add in any order. The weights and their inputs lie on grids that make every product
exact, so a post's score does not depend on its batch.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordtree.arrays import Ints
from wordtree.sentiment.reading import STYLES, Reading
from wordtree.sentiment.scores import Floats

LONGEST_POST = 1000
"""Words past this many are not read."""
WEIGHT_STEP = 2.0**-9
_FEATURE_STEP = 2.0**-6
# Enough posts at a time to hide Python's overhead, and few enough to stay in the processor's cache.
_BLOCK = 512
_MOST_THREADS = 4


@dataclass(frozen=True)
class Network:
    vectors: NDArray[np.int8]
    styles: Floats
    shares: Floats
    """Six maps from a word's vector: to the word after, itself and the word before; then what it keeps of
    the memory, adds to it and takes from it."""
    share_bias: Floats
    hidden: Floats
    hidden_bias: Floats
    head: Floats
    head_bias: Floats

    @classmethod
    def load(cls, folder: Path) -> "Network":
        return cls(
            *(np.asarray(np.load(folder / f"{field.name}.npy", mmap_mode="r")) for field in fields(cls))
        )

    def save(self, folder: Path) -> None:
        for field in fields(self):
            np.save(folder / f"{field.name}.npy", getattr(self, field.name))

    def features(self, reading: Reading) -> Floats:
        """A row for each post, from which `logits` reads all that the model says about it."""
        used = np.zeros(len(self.vectors) * STYLES, bool)
        used[reading.codes] = True
        codes = np.flatnonzero(used)
        place = np.empty(len(used), np.int32)
        place[codes] = np.arange(len(codes))
        ids, tables = place.take(reading.codes), self._tables(codes)

        lengths = np.diff(reading.starts).clip(max=LONGEST_POST).astype(np.int16)
        order = np.argsort(-lengths, kind="stable")
        features = np.empty((len(order), len(self.hidden_bias)), np.float32)
        pooled = np.empty((len(order), len(self.hidden)), np.float32)

        def pool(first: int) -> None:
            posts = order[first : first + _BLOCK]
            pooled[first : first + _BLOCK] = _snapped(
                _pool(tables, ids, reading.starts[posts], lengths[posts])
            )

        firsts = range(0, len(order), _BLOCK)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
            list(threads.map(pool, firsts))
        hidden = pooled @ self.hidden
        hidden += self.hidden_bias
        features[order] = _snapped(np.maximum(hidden, 0, out=hidden))
        return features

    def logits(self, features: Floats) -> Floats:
        """Three polarities, five emotions and subjectivity."""
        logits: Floats = features @ self.head + self.head_bias
        return logits

    def _tables(self, codes: Ints) -> Floats:
        vectors = self.vectors[codes // STYLES] + self.styles[codes % STYLES]
        tables: Floats = vectors @ self.shares
        tables += self.share_bias[:, None]
        np.clip(tables[3], 0, 1, out=tables[3])
        return tables


def _pool(tables: Floats, ids: NDArray[np.int32], starts: Ints, lengths: NDArray[np.int16]) -> Floats:
    """The highest and the mean activations of posts that are sorted longest first, a word of each at a time."""
    to_next, to_self, to_previous, keeps, adds, takes = tables
    highest, total, memory, state, term = np.zeros((5, len(starts), tables.shape[2]), np.float32)
    longest = int(lengths[0])
    alive = np.searchsorted(-lengths, -np.arange(longest + 1)).tolist()
    words = ids.take(starts + np.arange(longest + 1)[:, None], mode="clip") if longest else ids

    def share(table: Floats, step: int, count: int, out: Floats = term) -> Floats:
        return table.take(words[step, :count], axis=0, out=out[:count], mode="clip")

    for step in range(longest):
        count, going_on = alive[step], alive[step + 1]
        now = share(takes, step, count, state)
        now *= memory[:count]
        now += share(to_self, step, count)
        if step:
            now += share(to_next, step - 1, count)
        now[:going_on] += share(to_previous, step + 1, going_on)
        np.maximum(now, 0, out=now)
        np.maximum(highest[:count], now, out=highest[:count])
        total[:count] += now
        memory[:going_on] *= share(keeps, step, going_on)
        memory[:going_on] += share(adds, step, going_on)
    total /= np.maximum(lengths, 1)[:, None]
    return np.hstack([highest, total])


def _snapped(values: Floats) -> Floats:
    values /= _FEATURE_STEP
    np.rint(values, out=values)
    values *= _FEATURE_STEP
    return values
