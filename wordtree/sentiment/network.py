"""The bundled model's arithmetic: words to pooled features, and features to logits.

Each word is seen with its two neighbours and with a fading memory of the words before it, which is what
carries a negation along. A word's shares in all of that depend on the word alone, so they are worked out
once for each distinct word, and reading a post is look-ups and sums of 16-bit integers.

A matrix product may add in any order. The weights and their inputs lie on grids that make every product
exact, so a post's score does not depend on its batch.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, aligned_zeros
from wordtree.sentiment.array_folder import ArrayFolder
from wordtree.sentiment.encoding import STYLES, Encoded
from wordtree.sentiment.scores import Floats

LONGEST_POST = 1000
"""Words past this many are not read."""

# A word's shares: in the state of the word after it, its own and that of the word before; then how much of
# the memory it keeps, what it adds to it and how much it takes from it. Their limits rule out overflow.
TO_NEXT, TO_SELF, TO_PREVIOUS, KEEPS, ADDS, TAKES = range(6)
LIMITS = ((-4, 4), (-4, 4), (-4, 4), (0, 1), (-1, 1), (-4, 4))
_STATE_BITS, _KEEP_BITS, _MEMORY_BITS = 5, 7, 7
STATE_UNIT = 2**_STATE_BITS
UNITS = (STATE_UNIT, STATE_UNIT, STATE_UNIT, 2**_KEEP_BITS, 2**_MEMORY_BITS, STATE_UNIT)
"""The integer that stands for 1 in each share."""
_SUMMABLE = 2**15 // (16 * STATE_UNIT) - 1

# Enough at a time to hide Python's overhead, and little enough to stay in the processor's cache.
_POSTS, _WORDS, _SLAB = 1024, 512, 32

Shorts = NDArray[np.int16]


@dataclass(frozen=True)
class Network(ArrayFolder):
    vectors: NDArray[np.int8]
    styles: Floats
    shares: Floats
    share_bias: Floats
    hidden: Floats
    hidden_bias: Floats
    head: Floats
    head_bias: Floats

    def features(self, reading: Encoded) -> Floats:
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
        for first in range(0, len(order), _POSTS):
            posts = order[first : first + _POSTS]
            hidden = _product(_pooled(tables, ids, reading.starts[posts], lengths[posts]), self.hidden)
            hidden += self.hidden_bias
            features[posts] = np.rint(hidden, out=hidden).clip(0, 2**12, out=hidden)
        return features

    def logits(self, features: Floats) -> Floats:
        """Three polarities, five emotions and subjectivity."""
        logits: Floats = _product(features, self.head) + self.head_bias
        return logits

    def _tables(self, codes: Ints) -> Shorts:
        tables: Shorts = aligned_zeros((len(LIMITS), len(codes), self.shares.shape[2]), np.int16)
        room = aligned_zeros((len(LIMITS), min(_WORDS, len(codes)), tables.shape[2]), np.float32)
        for first in range(0, len(codes), _WORDS):
            rows, styles = np.divmod(codes[first : first + _WORDS], STYLES)
            vectors = self.vectors.take(rows, axis=0) + self.styles.take(styles, axis=0)
            shares = room[:, : len(rows)]
            for share, weights in zip(shares, self.shares, strict=True):
                _product(vectors, weights, share)
            shares += self.share_bias[:, None]
            for share, (low, high), unit in zip(shares, LIMITS, UNITS, strict=True):
                share.clip(low * unit, high * unit, out=share)
            # A word adds only as much as it forgets, which holds the memory between -1 and 1.
            shares[ADDS] *= 1 - shares[KEEPS] / UNITS[KEEPS]
            tables[:, first : first + _WORDS] = np.rint(shares, out=shares)
        return tables


def _product(rows: Floats, weights: Floats, out: Floats | None = None) -> Floats:
    """`rows @ weights`, in slabs too small for BLAS to start its threads, which spin on cores we need."""
    whole = len(rows) // _SLAB * _SLAB
    product = np.empty((len(rows), weights.shape[1]), np.float32) if out is None else out
    slabs = product[:whole].reshape(-1, _SLAB, weights.shape[1])
    np.matmul(rows[:whole].reshape(-1, _SLAB, len(weights)), weights, out=slabs)
    np.matmul(rows[whole:], weights, out=product[whole:])
    return product


def _pooled(tables: Shorts, ids: NDArray[np.int32], starts: Ints, lengths: Shorts) -> Floats:
    """The highest and the mean states of posts that are sorted longest first, a word of each at a time."""
    longest = int(lengths[0])
    highest, memory, state, term, zero = aligned_zeros((5, len(starts), tables.shape[2]), np.int16)
    total = aligned_zeros(highest.shape, np.int16 if longest <= _SUMMABLE else np.int32)
    alive = np.searchsorted(-lengths, -np.arange(longest + 1)).tolist()
    words = ids.take(starts + np.arange(longest)[:, None], mode="clip").astype(np.intp)

    def share(table: int, step: int, count: int, out: Shorts = term) -> Shorts:
        found: Shorts = tables[table].take(words[step, :count], axis=0, out=out[:count], mode="clip")
        return found

    for step in range(longest):
        count, going_on = alive[step], alive[step + 1]
        now = share(TAKES, step, count, state)
        now *= memory[:count]
        now >>= _MEMORY_BITS
        now += share(TO_SELF, step, count)
        if step:
            now += share(TO_NEXT, step - 1, count)
        if going_on:
            now[:going_on] += share(TO_PREVIOUS, step + 1, going_on)
            kept = memory[:going_on]
            kept *= share(KEEPS, step, going_on)
            kept >>= _KEEP_BITS
            kept += share(ADDS, step, going_on)
        np.maximum(now, zero[:count], out=now)
        np.maximum(highest[:count], now, out=highest[:count])
        total[:count] += now
    mean = total / np.maximum(lengths, 1)[:, None].astype(np.float32)
    # Eighths keep the detail of a mean, and stay on a grid.
    return np.hstack([highest, np.rint(mean * 8) / 8], dtype=np.float32)
