"""Tests that keep some hits and not others: statements, and nearness to another keyword."""

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints, Mask
from wordtree.index.corpus import Corpus
from wordtree.index.match import END, find_keyword, next_words
from wordtree.text.grammar import AFTER_SHORT_IS, GRAMMARS, Grammar
from wordtree.text.keyword import Keyword
from wordtree.text.words import SENTENCE_BREAK

_REACH = 3


def are_near(corpus: Corpus, first: Ints, last: Ints, other: Keyword, within: int) -> Mask:
    """Which hits have the other keyword among the so many words on either side, in the same post."""
    other_first, other_last = find_keyword(corpus, other)
    other_last = np.sort(other_last)
    rows = corpus.rows_at(first)
    high, low = (
        np.minimum(last + within, corpus.ends[rows] - 1),
        np.maximum(first - within, corpus.starts(rows)),
    )
    following = np.searchsorted(other_first, high, "right") > np.searchsorted(other_first, last, "right")
    preceding = np.searchsorted(other_last, first) > np.searchsorted(other_last, low)
    near: Mask = following | preceding
    return near


def are_statements(corpus: Corpus, first: Ints, last: Ints, languages: pl.Series) -> Mask:
    """Which hits are the subject of a verb that follows them. Posts in other languages are read as English."""
    before, after = _neighbours(corpus, first, -1), _neighbours(corpus, last, 1)
    portuguese = (languages == "pt").fill_null(False).to_numpy()
    found = {
        code: _verb_follows(after, each) & ~_is_governed(before, each) for code, each in GRAMMARS.items()
    }
    return np.where(portuguese, found["pt"], found["en"])


def _neighbours(corpus: Corpus, positions: Ints, direction: int) -> list[pl.Series]:
    """The keys of the nearest words in the sentence, a column for each step. They are empty past its end."""
    columns, ended = [], np.zeros(len(positions), bool)
    for step in range(_REACH):
        words = next_words(corpus, positions + step * direction, direction, SENTENCE_BREAK)
        ended |= words == END
        columns.append(corpus.keys["key"].gather(words.clip(0)).scatter(np.flatnonzero(ended), ""))
    return columns


def _among(keys: pl.Series, words: frozenset[str]) -> Mask:
    return keys.is_in(list(words)).to_numpy()


def _verb_follows(after: list[pl.Series], grammar: Grammar) -> Mask:
    found: Mask = (after[0] == "'s").to_numpy() & _among(after[1], AFTER_SHORT_IS)
    waiting = np.ones(len(found), bool)
    for keys in after:
        found |= waiting & keys.str.contains(grammar.verb).to_numpy()
        waiting &= _among(keys, grammar.before_verb)
    return found


def _is_governed(before: list[pl.Series], grammar: Grammar) -> Mask:
    """Walk back through the noun phrase, and see whether a preposition or the like comes just before it."""
    governed = np.zeros(len(before[0]), bool)
    inside, last_step = np.ones(len(governed), bool), np.zeros(len(governed), bool)
    for keys in before:
        governed |= inside & _among(keys, grammar.governors)
        determiner = _among(keys, grammar.determiners)
        inside &= ~(last_step | _among(keys, grammar.openers) | keys.str.contains(grammar.verb).to_numpy())
        last_step = determiner
    return governed
