"""Tokens as the bundled model sees them: known words in three styles, with every name reduced to one blank."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.arrays import Ints, bounds, ranges
from wordtree.sentiment import vocabulary as words
from wordtree.sentiment.scores import Floats
from wordtree.sentiment.vocabulary import NAME_ROW, Vocabulary
from wordtree.text import Tokens
from wordtree.text.tokens import key_of

PLAIN, STRESSED, TAGGED = range(3)
STYLES = 3
NAME = NAME_ROW * STYLES

STRETCHED = "|".join(letter * 3 for letter in "abcdefghijklmnopqrstuvwxyz")
_OTHER_SCRIPT = r"[\p{L}--\p{Latin}--\p{Common}]"
# An unknown word with a capital is more often a name than a foreign word.
_CAPITALISED_DOUBT = 0.25


@dataclass(frozen=True)
class Reading:
    """Post `i` is `codes[starts[i]:starts[i + 1]]`, and a code is `row * STYLES + style`."""

    codes: NDArray[np.int32]
    starts: Ints
    familiar: Floats
    """How many of each post's words vouch for its language."""
    strange: Floats
    """How many of them are unknown."""


def read(tokens: Tokens, vocabulary: Vocabulary) -> Reading:
    parts, counts = _parts(tokens.forms, vocabulary)
    lengths = counts.take(tokens.pieces)
    ids = ranges(bounds(counts).take(tokens.pieces), lengths)
    starts = bounds(lengths)[tokens.starts]

    def per_post(column: str) -> Floats:
        sums = np.zeros(len(starts) - 1, np.float32)
        filled = np.flatnonzero(np.diff(starts))
        sums[filled] = np.add.reduceat(parts[column].to_numpy().take(ids), starts[filled])
        return sums

    codes, traits = parts["code"].to_numpy().take(ids), parts["traits"].to_numpy().take(ids)
    follows = np.ones(len(ids) + 1, bool)
    follows[starts] = False
    named = _names(codes, traits, follows[:-1], vocabulary)
    codes[named] = NAME
    repeats = np.flatnonzero(named[1:] & named[:-1] & follows[1:-1]) + 1
    kept_starts = starts - np.searchsorted(repeats, starts)
    return Reading(np.delete(codes, repeats), kept_starts, per_post("familiar"), per_post("strange"))


def _names(
    codes: NDArray[np.int32], traits: NDArray[np.uint8], follows: NDArray[np.bool_], vocabulary: Vocabulary
) -> NDArray[np.bool_]:
    """Which words belong to a name, given which of them follow another in the same post."""
    named: NDArray[np.bool_] = traits & words.NAME > 0
    linked = follows[1:]

    first = np.flatnonzero((traits[:-1] & words.STARTS_PAIR > 0) & linked)
    pairs = (codes[first] // STYLES).astype(np.int64) * len(vocabulary.traits) + codes[first + 1] // STYLES
    first = first[np.isin(pairs, vocabulary.name_pairs)]
    named[first] = named[first + 1] = True

    possible = named | (traits & words.PART_OF_NAMES > 0)
    together = possible[:-1] & possible[1:] & linked
    named[:-1] |= together
    named[1:] |= together

    between = possible[:-2] & (traits[1:-1] & words.JOINS_NAMES > 0) & possible[2:] & linked[:-1] & linked[1:]
    first = np.flatnonzero(between)
    named[first] = named[first + 1] = named[first + 2] = True
    return named


def _parts(forms: pl.DataFrame, vocabulary: Vocabulary) -> tuple[pl.DataFrame, Ints]:
    """What each form is read as, and in how many parts: none for a link, several for some hashtags."""
    text = pl.col("text")
    parts = (
        forms.lazy()
        .with_row_index("form")
        .filter(pl.col("kind") != "link", text.str.contains(r"[^\s\p{C}\p{M}]"))
        .select(
            "form",
            "text",
            # Handles, tickers and addresses are many, and all alike to the model.
            key=pl.when(text.str.contains(r"@.|^\$[A-Za-z]")).then(pl.lit("@@")).otherwise("key"),
            tagged=text.str.contains("^#."),
        )
        .collect()
    )
    parts = _looked_up(parts, vocabulary)
    uncut = parts["tagged"] & (parts["row"] < 0)
    if uncut.any():
        tags = parts.filter(uncut)
        cut = tags.with_columns(text=vocabulary.cut_tags(tags["text"].str.slice(1))).explode(
            "text", empty_as_null=False
        )
        cut = _looked_up(cut.with_columns(key=key_of(text)), vocabulary)
        parts = pl.concat([parts.filter(~uncut), cut]).sort("form", maintain_order=True)
    counts = np.bincount(parts["form"].to_numpy(), minlength=forms.height).astype(np.int32)
    return _coded(parts, vocabulary), counts


def _looked_up(parts: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    keys = parts.select(pl.col("key").unique()).with_columns(spelling=words.spelling(pl.col("key")))
    keys = keys.with_columns(row=pl.Series(vocabulary.find(keys["spelling"])))
    return parts.select("form", "text", "key", "tagged").join(keys, on="key", maintain_order="left")


def _coded(parts: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    text, key = pl.col("text"), pl.col("key")
    marks = parts.select(
        "tagged",
        capitalised=text.str.contains(r"^#?\p{Lu}"),
        shouted=text.str.contains(r"^#?\p{Lu}[\p{Lu}']+$"),
        stretched=key.str.contains(STRETCHED),
        lettered=pl.col("spelling").str.contains(r"^[\p{L}\p{M}']+$"),
        other_script=key.str.contains(_OTHER_SCRIPT),
    )
    tagged, capitalised, shouted, stretched, lettered, other_script = (column.to_numpy() for column in marks)

    rows = parts["row"].to_numpy(writable=True)
    found = rows >= 0
    unknown = np.flatnonzero(~found & lettered & ~other_script)
    rows[unknown], found[unknown] = vocabulary.guess(parts["spelling"].gather(unknown), capitalised[unknown])
    rows[rows < 0] = NAME_ROW
    traits = vocabulary.traits[rows]
    traits[(rows == NAME_ROW) | (capitalised & (traits & words.NAME_IF_CAPITALISED > 0))] |= words.NAME
    traits[~capitalised | shouted] &= ~np.uint8(words.PART_OF_NAMES)

    style = np.where(tagged, TAGGED, np.where(shouted | stretched, STRESSED, PLAIN))
    doubt = np.where(capitalised & ~other_script, _CAPITALISED_DOUBT, 1)
    prose = lettered & ~tagged
    return pl.DataFrame(
        {
            "code": (rows * STYLES + style).astype(np.int32),
            "traits": traits,
            "familiar": (prose & found & (traits & words.VOUCHES > 0)).astype(np.float32),
            "strange": ((prose & ~found) * doubt).astype(np.float32),
        }
    )
