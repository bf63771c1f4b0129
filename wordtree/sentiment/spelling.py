"""Words as numbers that can be searched for, exactly or loosely.

These run on every distinct word of a batch and on the first call of a short process, so they work on bytes
where they can, and the patterns avoid Unicode classes, which are slow to compile.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask, where

WIDTH = 16
"""A word is known by this many of its first bytes."""
LETTERS = "a-zà-öø-ÿ"
CAPITALS = "A-ZÀ-ÖØ-Þ"

Bytes = NDArray[np.uint8]
Packed = NDArray[np.bytes_]

_KEEP_FIRST = (np.tri(WIDTH + 1, WIDTH, -1, np.uint8) * 255).view(np.uint64)
_SIMPLER = {
    r"(.)[\x{1F3FB}-\x{1F3FF}\x{200D}].*": "$1",
    r"^(?:10/10|100)$": "💯",
    r"[0-9][0-9.,:/]+": "00",
    r"^[!?]*(?:!\?|\?!)[!?]*$": "?!",
    r"^(\.\.\.|!!|\?\?|[:;=]'?-?(?:\)\)|\(\(|dd)|</?3)[.!?()d3]+$": "$1",
    r"^\.\.$": "...",
    r"^[“”„«»]$": '"',
    r"^(?:k{3,}|(?:rs){2,}r?|a?(?:h+[aeu]+){3,}h*|a?(?:j+[ae]+){3,}j*)$": "hahaha",
}


def simplified(keys: pl.Series) -> pl.Series:
    """Keys without variety that says nothing more: fancy letters, skin tones, numbers, runs, laughs."""

    def simpler(few: pl.Series) -> pl.Series:
        for pattern, simple in _SIMPLER.items():
            few = few.str.replace(pattern, simple)
        return few

    keys = where(keys, keys.str.len_bytes() > keys.str.len_chars(), lambda few: few.str.normalize("NFKC"))
    keys = keys.str.to_lowercase()
    return where(keys, keys.str.contains("|".join(_SIMPLER)), simpler)


def packed(words: pl.Series) -> Packed:
    lengths = words.str.len_bytes().to_numpy().astype(np.intp)
    return _rows(_joined(words, ""), lengths.cumsum() - lengths, lengths)


def letters_of(words: Packed) -> Bytes:
    return words.view(np.uint8).reshape(-1, WIDTH)


def hashed(words: Packed) -> NDArray[np.uint64]:
    first, second = words.view(np.uint64).reshape(-1, 2).T
    mixed = second * np.uint64(0x9E3779B97F4A7C15)
    hashes: NDArray[np.uint64] = first + (mixed ^ (mixed >> np.uint64(29)))
    return hashes


def skeletons(words: pl.Series) -> Packed:
    """Latin words without the accents, apostrophes and doubled letters that people drop or add."""
    text = np.append(_joined(words.str.normalize("NFD"), "\n"), np.uint8(ord("\n")))[
        : None if len(words) else 0
    ]
    text = text[(text < 0x80) & (text != ord("'"))]
    doubled = np.flatnonzero((text[1:] == text[:-1]) & (text[1:] != ord("\n")))
    text = np.delete(text, doubled)
    ends = np.flatnonzero(text == ord("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    return _rows(text, ends - lengths, lengths)


def stretched(words: Packed) -> Mask:
    """Which words have one letter three times running."""
    letters = words.view(np.uint8)
    runs = np.flatnonzero(
        (letters[2:] == letters[1:-1]) & (letters[2:] == letters[:-2]) & (letters[2:] >= ord("a"))
    )
    found = np.zeros(len(words), bool)
    found[runs[runs % WIDTH < WIDTH - 2] // WIDTH] = True
    return found


def _joined(words: pl.Series, between: str) -> Bytes:
    return np.frombuffer(words.str.join(between).cast(pl.Binary).item(), np.uint8)


def _rows(text: Bytes, starts: Ints, lengths: Ints) -> Packed:
    padded = np.append(text, np.zeros(WIDTH, np.uint8))
    windows: Packed = np.ndarray(len(text) + 1, f"S{WIDTH}", padded, strides=(1,))
    rows = windows[starts]
    halves = rows.view(np.uint64).reshape(-1, 2)
    halves &= _KEEP_FIRST.take(lengths, axis=0, mode="clip")
    return rows
