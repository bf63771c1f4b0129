"""Tokens as the bundled model sees them: known words in three styles, and every name as the same blank."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask, bounds, ranges
from wordtree.sentiment import vocabulary as trait
from wordtree.sentiment.scores import Floats
from wordtree.sentiment.spelling import LETTERS, letters_of, packed, simplified, stretched
from wordtree.sentiment.vocabulary import NAME_ROW, Vocabulary
from wordtree.text import Tokens

PLAIN, STRESSED, TAGGED = range(3)
STYLES = 3
NAME = NAME_ROW * STYLES

# What an unknown word says against its post's language, in twentieths. With a capital it is more often just a name.
_DOUBT, _RARE_DOUBT, _CAPITALISED_DOUBT = 20, 15, 2
# Alphabets and syllabaries beyond Latin-1, without the symbols, emoji and decorated letters among them.
_OTHER_LETTERS = (
    r"[\x{100}-\x{2AF}\x{370}-\x{1CFF}\x{1E00}-\x{1FFF}\x{3040}-\x{D7FF}\x{FB00}-\x{FDFF}\x{FE70}-\x{FEFC}]"
)
_PART = np.dtype([("code", np.int32), ("traits", np.uint8), ("doubt", np.uint8)], align=True)


@dataclass(frozen=True)
class Encoded:
    """Post `i` is `codes[starts[i]:starts[i + 1]]`, and a code is `row * STYLES + style`."""

    codes: NDArray[np.int32]
    starts: Ints
    familiar: Floats
    """How many of each post's words vouch for its language."""
    strange: Floats
    """How many of them are unknown."""


def read(tokens: Tokens, vocabulary: Vocabulary) -> Encoded:
    parts, firsts, counts = _parts(tokens.forms.with_columns(key=tokens.unsigned), vocabulary)
    lengths = counts.take(tokens.pieces)
    starts = bounds(lengths)[tokens.starts]
    words = parts.take(ranges(firsts.take(tokens.pieces), lengths))
    codes, traits = words["code"].copy(), words["traits"].copy()

    follows = np.ones(len(words) + 1, bool)
    follows[starts] = False
    named = _names(codes, traits, follows[1:-1], vocabulary)
    codes *= ~named
    repeats = np.flatnonzero(named[1:] & named[:-1] & follows[1:-1]) + 1
    familiar = post_sums(traits & trait.VOUCHES > 0, starts)
    strange = post_sums(words["doubt"], starts) / np.float32(_DOUBT)
    return Encoded(np.delete(codes, repeats), starts - np.searchsorted(repeats, starts), familiar, strange)


def post_sums(values: NDArray[np.generic], starts: Ints) -> Floats:
    sums = np.zeros(len(starts) - 1, np.float32)
    filled = np.flatnonzero(np.diff(starts))
    sums[filled] = np.add.reduceat(values, starts[filled], dtype=np.float32)
    return sums


def _names(codes: NDArray[np.int32], traits: NDArray[np.uint8], linked: Mask, vocabulary: Vocabulary) -> Mask:
    """Which words belong to a name, given which of them are `linked` to the next in the same post."""
    named: Mask = traits & trait.NAME > 0

    first = np.flatnonzero((traits[:-1] & trait.STARTS_PAIR > 0) & linked)
    pairs = (codes[first] // STYLES).astype(np.int64) * len(vocabulary.traits) + codes[first + 1] // STYLES
    first = first[(pairs[:, None] == vocabulary.name_pairs).any(axis=1)]
    named[first] = named[first + 1] = True

    possible = named | (traits & trait.PART_OF_NAMES > 0)
    together = possible[:-1] & possible[1:] & linked
    named[:-1] |= together
    named[1:] |= together

    joined = (traits[1:-1] & trait.JOINS_NAMES > 0) & linked[:-1] & linked[1:]
    first = np.flatnonzero(possible[:-2] & joined & possible[2:])
    named[first] = named[first + 1] = named[first + 2] = True
    return named


def _parts(forms: pl.DataFrame, vocabulary: Vocabulary) -> tuple[NDArray[np.void], Ints, Ints]:
    """What forms are read as, with each one's first part and how many it has: none for a link or a space."""
    text, key = pl.col("text"), pl.col("key")
    kinds = forms.select(
        unread=(pl.col("kind") == "link")
        | (key.str.strip_chars(" \t\r\n\xa0\0\u200b\u200d\u200e\u200f") == ""),
        # Handles and tickers are many, and all alike to the model.
        handle=(key.str.starts_with("@") | key.str.starts_with("$")) & (key.str.len_bytes() > 1),
    )
    unread, handle = (column.to_numpy() for column in kinds)
    counts, firsts = (~unread).astype(np.int32), np.zeros(forms.height, np.int32)
    chosen = np.flatnonzero(~unread & ~handle)
    words = forms.select("text", "key")[chosen].select(
        text.str.strip_prefix("#"), key.str.strip_prefix("#"), tagged=key.str.starts_with("#")
    )
    tagged = words["tagged"].to_numpy()
    parts = [np.array([(NAME, trait.NAME, 0)], _PART)]
    coded, known = _coded(words["text"], words["key"], tagged, vocabulary)
    parts.append(coded)
    firsts[chosen] = 1 + np.arange(len(chosen))

    tags = np.flatnonzero(tagged & ~known)
    if len(tags):
        cut = vocabulary.cut_tags(words["text"].gather(tags))
        lengths, inside = cut.list.len().to_numpy(), cut.explode(empty_as_null=False)
        parts.append(_coded(inside, inside.str.to_lowercase(), np.ones(len(inside), bool), vocabulary)[0])
        counts[chosen[tags]], firsts[chosen[tags]] = lengths, 1 + len(chosen) + bounds(lengths)[:-1]
    return np.concatenate(parts), firsts, counts


def _coded(
    texts: pl.Series, keys: pl.Series, tagged: Mask, vocabulary: Vocabulary
) -> tuple[NDArray[np.void], Mask]:
    """Each word as one part, and whether the word is known rather than guessed at."""
    spelt, written = packed(keys), letters_of(packed(texts))
    # Among Latin letters, a capital is the key's byte less 32.
    raised = written[:, :3] + 32 == letters_of(spelt)[:, :3]
    accented = written[:, 0] >= 0xC0
    capitalised = raised[:, 0] | (accented & raised[:, 1])
    shouted = capitalised & np.where(accented, raised[:, 2], raised[:, 1] | raised[:, 2])

    rows = vocabulary.find(spelt)
    known, doubt = rows >= 0, np.zeros(len(rows), np.uint8)
    missed = np.flatnonzero(~known)
    simple = pl.col("simple")
    odd = simplified(keys.gather(missed)).to_frame("simple")
    odd = odd.with_columns(
        latin=simple.str.contains(f"^[{LETTERS}']+$"), other=simple.str.contains(_OTHER_LETTERS)
    )
    rows[missed] = vocabulary.find(packed(odd["simple"]))
    known[missed] = rows[missed] >= 0
    loose = odd["latin"].to_numpy() & ~known[missed]
    unsure = missed[loose]
    rows[unsure], known[unsure] = vocabulary.guess(odd["simple"].filter(loose), capitalised[unsure])
    doubt[unsure] = np.where(capitalised[unsure], _CAPITALISED_DOUBT, _DOUBT) * ~(known | tagged)[unsure]
    doubt[missed[odd["other"].to_numpy()]] = _DOUBT

    rows[rows < 0] = NAME_ROW
    traits = vocabulary.traits[rows]
    traits[capitalised & (traits & trait.NAME_IF_CAPITALISED > 0)] |= trait.NAME
    traits[~capitalised | shouted] &= ~np.uint8(trait.PART_OF_NAMES)
    doubt[known & ~tagged & ~capitalised & (traits & trait.SEEMS_FOREIGN > 0)] = _RARE_DOUBT
    traits[tagged | ~known] &= ~np.uint8(trait.VOUCHES)
    parts = np.empty(len(rows), _PART)
    parts["code"] = rows * STYLES + np.where(tagged, TAGGED, (shouted | stretched(spelt)) * STRESSED)
    parts["traits"], parts["doubt"] = traits, doubt
    return parts, known
