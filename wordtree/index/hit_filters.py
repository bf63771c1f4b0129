"""Tests that keep some hits and not others: nearness to another keyword, statements, and one for each author."""

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints, Mask, run_starts
from wordtree.index.corpus import Corpus
from wordtree.index.index import NO_AUTHOR
from wordtree.index.match import END, find_keyword, next_words
from wordtree.languages import lists
from wordtree.languages.lists import Grammar
from wordtree.text.keyword import Keyword
from wordtree.text.words import SENTENCE_BREAK

_REACH = 3
_AFTER_SHORT_IS = lists.pooled(lambda language: language.grammar.after_short_is)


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


def are_first_by_author(corpus: Corpus, rows: Ints) -> Mask:
    """Which hits are the first in their author's earliest post. A post with no author is its own."""
    authors = corpus.author[rows]
    authors = np.where(authors == NO_AUTHOR, -1 - rows, authors)
    # The words break a tie, where the order of reading would change the tree.
    order = np.lexsort([corpus.signature[rows], corpus.time[rows], authors])
    kept = np.zeros(len(rows), bool)
    kept[order[run_starts(authors[order])]] = True
    return kept


def are_statements(corpus: Corpus, first: Ints, last: Ints, languages: pl.Series) -> Mask:
    """Which hits are the subject of a verb that follows them. English stands in for a missing grammar."""
    before, after = _neighbours(corpus, first, -1), _neighbours(corpus, last, 1)
    found = np.zeros(len(first), bool)
    for code, language in lists.languages().items():
        grammar = language.grammar
        if grammar.verbs or grammar.verb_patterns:
            # English comes first, and each later grammar overrules it for its own posts.
            ours = (languages == code).fill_null(False).to_numpy() | (code == "en")
            found = np.where(ours, _verb_follows(after, grammar) & ~_is_governed(before, grammar), found)
    return found


def _neighbours(corpus: Corpus, positions: Ints, direction: int) -> list[pl.Series]:
    """The keys of the nearest words in the sentence, a column for each step. They are empty past its end."""
    columns, ended = [], np.zeros(len(positions), bool)
    for step in range(_REACH):
        words = next_words(corpus, positions + step * direction, direction, SENTENCE_BREAK)
        ended |= words == END
        columns.append(corpus.keys["key"].gather(words.clip(0)).scatter(np.flatnonzero(ended), ""))
    return columns


def _among(keys: pl.Series, words: tuple[str, ...]) -> Mask:
    return keys.is_in(list(words)).to_numpy()


def _are_verbs(keys: pl.Series, grammar: Grammar) -> Mask:
    verb = "|".join([*map(pl.escape_regex, grammar.verbs), *grammar.verb_patterns])
    return keys.str.contains(f"^(?:{verb})$").to_numpy()


def _verb_follows(after: list[pl.Series], grammar: Grammar) -> Mask:
    found: Mask = (after[0] == "'s").to_numpy() & _among(after[1], _AFTER_SHORT_IS)
    waiting = np.ones(len(found), bool)
    for keys in after:
        found |= waiting & _are_verbs(keys, grammar)
        waiting &= _among(keys, grammar.before_verb)
    return found


def _is_governed(before: list[pl.Series], grammar: Grammar) -> Mask:
    """Walk back through the noun phrase, and see whether a preposition or the like comes just before it."""
    governed = np.zeros(len(before[0]), bool)
    inside, last_step = np.ones(len(governed), bool), np.zeros(len(governed), bool)
    for keys in before:
        governed |= inside & _among(keys, grammar.governors)
        determiner = _among(keys, grammar.determiners)
        inside &= ~(last_step | _among(keys, grammar.openers) | _are_verbs(keys, grammar))
        last_step = determiner
    return governed
