"""Posts as a user's model sees them: bags of words, with some names masked or some words cut out."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from wordtree.common.arrays import Ints, Mask, bounds
from wordtree.text import Tokens, tokenise
from wordtree.text.keyword import matching_keys, parse_keyword
from wordtree.text.signs import unsigned
from wordtree.text.words import words_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Digests = NDArray[np.uint64]
# The bundled model reads any handle as a blank name, and no weight is ever learnt for this one.
_BLANK = "@_"
# A repost that was cut short still starts as its original does.
_TELLING_WORDS = 12
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


def terms_of(tokens: Tokens) -> pl.Series:
    """What each form is counted as, or null. A tag or a handle counts as its word."""
    key = pl.col("key")
    word = pl.when(pl.col("kind") == "word").then(key.str.strip_chars_start("#@"))
    term = word.when(pl.col("kind") == "punctuation").then(key.str.extract("([!?])"))
    forms = tokens.forms.with_columns(key=tokens.unsigned)
    return forms.select(pl.when((key != _BLANK) & (term != "")).then(term).alias("term")).to_series()


def digests(terms: pl.Series) -> Digests:
    """A number for each term, or 0 for null. A model keeps these, so that it holds no text of any post."""
    spelt = terms.cast(pl.Binary).to_list()
    return np.array([xxh3_64_intdigest(term) if term else 0 for term in spelt], np.uint64)


def words_in(tokens: Tokens) -> dict[int, str]:
    """The posts' terms by their digests, in the order of those."""
    terms = terms_of(tokens).gather(np.unique(tokens.pieces)).drop_nulls().unique()
    return dict(sorted(zip(digests(terms).tolist(), terms, strict=True)))


def places_among(tokens: Tokens, words: Digests) -> Ints:
    """Each piece's place among some sorted words, or `len(words)`."""
    wanted = digests(terms_of(tokens))
    places = words.searchsorted(wanted)
    places[np.append(words, np.uint64(0))[places] != wanted] = len(words)
    return places.take(tokens.pieces)


def damping(tokens: Tokens) -> NDArray[np.float64]:
    """What a word counts for in each post: less in a long one, which would otherwise always seem certain."""
    lengths: Ints = np.diff(tokens.starts).clip(min=1)
    return 1 / np.sqrt(lengths, dtype=np.float64)


def bags(tokens: Tokens, words: Digests) -> "csr_array":
    """A row for each post and a column for each word."""
    from scipy.sparse import csr_array

    places = places_among(tokens, words)
    known = places < len(words)
    amounts = np.repeat(damping(tokens), np.diff(tokens.starts))
    shape = (len(tokens.texts), len(words))
    table = csr_array((amounts[known], places[known], bounds(known.view(np.uint8))[tokens.starts]), shape)
    table.sum_duplicates()
    return table


def masked(tokens: Tokens, names: Sequence[str]) -> Tokens:
    """The same posts with a blank in place of each name. A name is a keyword, so it may be a phrase."""
    if not names:
        return tokens
    words, keys = words_of(tokens), tokens.unsigned
    forms, pieces = tokens.pieces.take(words.pieces), tokens.pieces.copy()
    for phrase in {tuple(map(unsigned, each)) for name in names for each in parse_keyword(name).phrases}:
        first = np.flatnonzero(matching_keys(keys, phrase[0]).to_numpy().take(forms))
        first = first[first + len(phrase) <= words.starts[np.searchsorted(words.starts, first, "right")]]
        for step, term in enumerate(phrase[1:], 1):
            first = first[matching_keys(keys, term).to_numpy().take(forms[first + step])]
        pieces[words.pieces[first[:, None] + np.arange(len(phrase))]] = len(keys)
    # A name of several words is one blank, or its length would tell it apart.
    blank = pieces == len(keys)
    repeats = np.setdiff1d(np.flatnonzero(blank[1:] & blank[:-1]) + 1, tokens.starts)
    every = pl.concat([tokens.forms, tokenise(pl.Series([_BLANK])).forms])
    return Tokens(
        tokens.texts, np.delete(pieces, repeats), tokens.starts - repeats.searchsorted(tokens.starts), every
    )


def without(tokens: Tokens, cut: Mask) -> pl.Series:
    """The texts with some pieces cut out. The tokens must have their offsets."""
    assert tokens.offsets is not None
    texts, pieces = tokens.texts.to_list(), np.flatnonzero(cut)[::-1]
    lengths = tokens.forms["text"].str.len_chars().to_numpy().take(tokens.pieces[pieces])
    posts = np.searchsorted(tokens.starts, pieces, "right") - 1
    for post, start, length in zip(posts, tokens.offsets[pieces], lengths, strict=True):
        texts[post] = f"{texts[post][:start].rstrip(' ')} {texts[post][start + length :].lstrip(' ')}".strip()
    return pl.Series("text", texts, pl.String)


def fingerprints(tokens: Tokens) -> Digests:
    """A lasting number for each post, which its copies share."""
    words = words_of(tokens)
    spelt, lengths = digests(tokens.unsigned), np.diff(words.starts)
    prints = np.zeros(len(lengths), np.uint64)
    for place in range(_TELLING_WORDS):
        posts = np.flatnonzero(lengths > place)
        prints[posts] = (
            prints[posts] * _SPREAD + spelt[tokens.pieces[words.pieces[words.starts[posts] + place]]]
        )
    return prints
