"""Signs that make a word another word: `$5`, `-5`, `5%`, `C++`, `C#` and `18+`."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints, Mask, ranges, where
from wordtree.text.patterns import CURRENCIES, INNER, UNSPACED

_PLUSES = ("", "+", "++", "+++")
# All that a key may have before its first digit, and after its last.
BEFORE = (
    *(sign + currency for sign in ("", "-", "+") for currency in ("", *CURRENCIES)),
    *(f"{currency}-" for currency in CURRENCIES),
)
_AFTER_DIGIT = tuple(unit + pluses for unit in ("", "%", *CURRENCIES) for pluses in _PLUSES)
AFTER = (*_AFTER_DIGIT, "#")

# Python and Polars both read these. Their groups are what is left without the signs.
_LEADING = rf"^[-+−{CURRENCIES}]+([0-9])"
_TRAILING = rf"([0-9])[%{CURRENCIES}]\+*$|([^+])\++$|([A-Za-z])#$"

# These read a word with the pieces on one side of it, and a space between the two.
_OPENS = r"""(?:^|[\s(\[{"'“‘„«])"""
_CLOSES = rf"(?:$|[^{INNER}{UNSPACED}{CURRENCIES}#@(])"
_LEADS = rf"{_OPENS}([-+−][¥₹]?|[{CURRENCIES}][-−]) [0-9]|{_OPENS}([-+−]) [{CURRENCIES}][0-9]|([¥₹]) [0-9]"
# A sign between two words, as in "tea+cake", belongs to neither. After a longer word, # means "number".
_TRAILS = (
    rf"^[^@ ]*(?:[0-9] ([%{CURRENCIES}]\+{{0,3}}){_CLOSES}|[{INNER}%] (?:(\+{{2,3}})|(\+){_CLOSES}))"
    rf"|^#?[A-Za-z] (#){_CLOSES}"
)
_REACH = 5


def signed(pieces: pl.Series, is_word: Mask, stretch: Ints) -> tuple[pl.Series, Ints, Ints]:
    """The pieces with each word's signs written on to it, how many went before each, and which those were.

    The token pattern cannot look around, so it leaves most signs as pieces of their own.
    """
    together = stretch[1:] == stretch[:-1]
    leads = pieces.is_in(["-", "+", "−", "¥", "₹"]).to_numpy()[:-1] & is_word[1:] & together
    trails = pieces.is_in(["+", "#", "%", *CURRENCIES]).to_numpy()[1:] & is_word[:-1] & together
    numbers = np.flatnonzero(leads) + 1
    # Most hyphens are between words, and need no closer look.
    numbers = numbers[pieces.gather(numbers).str.contains(f"^[{CURRENCIES}]?[0-9]").to_numpy()]
    words = np.union1d(numbers, np.flatnonzero(trails))
    shifts = np.zeros(len(pieces), np.int64)
    if not len(words):
        return pieces, shifts, words

    def beside(steps: range) -> pl.Series:
        places = (words[:, None] + np.array(steps)).ravel()
        inside = places.clip(0, len(pieces) - 1)
        far = (inside != places) | (stretch[inside] != np.repeat(stretch[words], len(steps)))
        found = pieces.gather(inside).scatter(np.flatnonzero(far), "")
        return found.reshape((-1, len(steps))).arr.join("")

    texts = pieces.gather(words)
    before = _group(beside(range(-_REACH, 0)) + " " + texts, _LEADS)
    after = _group(texts + " " + beside(range(1, _REACH + 1)), _TRAILS)
    left, right = (each.str.len_chars().to_numpy().astype(np.int64) for each in (before, after))
    shifts[words] = left
    taken = np.concatenate([ranges(words - left, left), ranges(words + 1, right)])
    return pieces.clone().scatter(words, before + texts + after), shifts, taken


def unsigned(word: str) -> str:
    return re.sub(_TRAILING, r"\1\2\3", re.sub(_LEADING, r"\1", word))


def unsigned_keys(keys: pl.Series) -> pl.Series:
    return where(
        keys,
        keys.str.contains_any(list(f"-+#%{CURRENCIES}")),
        lambda few: few.str.replace(_LEADING, "$1").str.replace(_TRAILING, "$1$2$3"),
    )


def signs_for(word: str) -> tuple[Sequence[str], Sequence[str]]:
    """What may stand before a word that has no signs, and what after it. Each starts with nothing at all."""
    after = _AFTER_DIGIT if word[-1].isdigit() else (*_PLUSES, "#") if len(word.lstrip("#")) == 1 else _PLUSES
    return BEFORE if word[0].isdigit() else ("",), after


def _group(texts: pl.Series, pattern: str) -> pl.Series:
    """Whichever of the pattern's groups matched, or nothing."""
    return (
        texts.str.extract_groups(pattern)
        .struct.unnest()
        .select(pl.coalesce(pl.all(), pl.lit("")))
        .to_series()
    )
