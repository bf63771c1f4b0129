"""The words among the pieces, and the sentences that they fall into."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, bounds
from wordtree.text.tokens import Tokens, tokenise

# What lies between two words. A walk along the words stops at a break as strong as the one it was given.
NO_BREAK, SENTENCE_BREAK, POST_BREAK = 0, 1, 2
SOMEONE = "@…"
"""The key and spelling of a private word, in a view of the posts that hides them."""


@dataclass(frozen=True)
class Words:
    """Which `pieces` are words, where each text's words start, and the break before each word."""

    pieces: Ints
    starts: Ints
    breaks: NDArray[np.uint8]


def words_of(tokens: Tokens) -> Words:
    pieces = np.flatnonzero((tokens.forms["kind"] == "word").to_numpy().take(tokens.pieces))
    ends = np.flatnonzero(tokens.forms["ends"].to_numpy().take(tokens.pieces))
    starts = np.searchsorted(pieces, tokens.starts)
    breaks = np.zeros(len(pieces) + 1, np.uint8)
    breaks[np.searchsorted(pieces, ends)] = SENTENCE_BREAK
    breaks[starts] = POST_BREAK
    return Words(pieces, starts, breaks[:-1])


def word_spans(texts: pl.Series) -> tuple[Ints, Ints, Ints]:
    """Where each text's words start in the two arrays that follow: each word's first character, and its end."""
    tokens = tokenise(texts, offsets=True)
    words = words_of(tokens)
    begin, end = _spans(tokens)
    return words.starts, begin[words.pieces], end[words.pieces]


def split_sentences(texts: pl.Series) -> pl.Series:
    """A list of sentences for each text, as written but for the white space around them."""
    tokens = tokenise(texts, offsets=True)
    words = words_of(tokens)
    begin, end = _spans(tokens)
    openers = words.pieces[words.breaks == SENTENCE_BREAK]
    ends = np.flatnonzero(tokens.forms["ends"].to_numpy().take(tokens.pieces))
    last_end = ends[np.searchsorted(ends, openers) - 1]
    # Cut at the first space after the full stop, so that closing and opening quotes go their own ways.
    blank = tokens.forms["text"].str.contains(r"^\s").to_numpy().take(tokens.pieces)
    spaced = blank.copy()
    spaced[1:] |= begin[1:] > end[:-1]
    gaps = np.append(np.flatnonzero(spaced), len(spaced))
    cuts = np.minimum(gaps[np.searchsorted(gaps, last_end + ~blank[last_end])], openers)

    counts = np.diff(np.searchsorted(cuts, tokens.starts, side="left")) + 1
    owner = np.repeat(np.arange(len(texts)), counts)
    later = np.ones(len(owner), bool)
    later[bounds(counts)[:-1]] = False
    first = np.zeros(len(owner), np.int64)
    first[later] = begin[cuts]
    last = tokens.texts.str.len_chars().to_numpy().astype(np.int64)[owner]
    last[np.flatnonzero(later) - 1] = begin[cuts]
    # Polars counts characters from the start for every slice, which is quadratic in a book.
    whole = tokens.texts.to_list()
    spans = zip(owner.tolist(), first.tolist(), last.tolist(), strict=True)
    sentence = pl.Series([whole[text][start:stop] for text, start, stop in spans], dtype=pl.String)
    table = pl.DataFrame({"owner": owner, "sentence": sentence.str.strip_chars()})
    kept = pl.col("sentence").filter(pl.col("sentence") != "")
    return table.group_by("owner", maintain_order=True).agg(kept)["sentence"].alias(texts.name)


def _spans(tokens: Tokens) -> tuple[Ints, Ints]:
    assert tokens.offsets is not None
    lengths = tokens.forms["text"].str.len_chars().to_numpy().take(tokens.pieces)
    return tokens.offsets, tokens.offsets + lengths
