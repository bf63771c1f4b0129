"""A few words of one real post, around the word that names a gist's leaf."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, tally
from wordtree.index.corpus import Corpus
from wordtree.text.words import NO_BREAK, SOMEONE, word_spans

_BEFORE, _MOST_WORDS = 5, 14
# A sentence with so few words says little, and one with so many is cut.
_EASY_LENGTH = (4, 12)


def wholeness(corpus: Corpus, starts: Ints) -> NDArray[np.float64]:
    """For each position, how well its sentence would read as a quotation, up to 1."""
    steps = np.arange(_MOST_WORDS)
    before, after = (
        (np.cumsum(corpus.break_after.take(places, mode="wrap"), axis=1) == NO_BREAK).sum(axis=1)
        for places in (starts[:, None] - 1 - steps, starts[:, None] + steps)
    )
    length = before + 1 + after
    faults = [before > _BEFORE, length > _EASY_LENGTH[1], length < _EASY_LENGTH[0], length < 2]
    found: NDArray[np.float64] = 0.65 ** np.sum(faults, axis=0)
    return found


def quotations(corpus: Corpus, rows: Ints, starts: Ints, lengths: Ints) -> list[dict[str, Any]]:
    """For each use of a word, its part of the post as it was written, unless that is only the word.

    That is the `sample`, and `focus` is where the word starts and ends in it.
    """
    posts, _ = tally(rows)
    texts = corpus.posts["text"].gather(posts)
    edges, begins, ends = word_spans(texts)
    found, written = [], texts.to_list()
    places = zip(
        posts.searchsorted(rows), corpus.starts(rows).tolist(), starts.tolist(), lengths.tolist(), strict=True
    )
    for post, offset, start, length in places:
        words = slice(edges[post], edges[post + 1])
        reader = _Post(corpus, written[post], begins[words], ends[words], offset)
        found.append(reader.around(start - offset, start - offset + length))
    return found


class _Post:
    def __init__(self, corpus: Corpus, text: str, begins: Ints, ends: Ints, offset: int) -> None:
        self._corpus, self._text, self._begins, self._ends, self._offset = corpus, text, begins, ends, offset

    def around(self, start: int, stop: int) -> dict[str, Any]:
        """The words from `start` up to `stop`, with more of their sentence on both sides."""
        first, last = start, stop
        while first > start - _BEFORE and self._joins(first):
            first -= 1
        while last - first < _MOST_WORDS and self._joins(last):
            last += 1
        # A word that ends its sentence leaves room for more of what led to it.
        while last - first < 2 * _BEFORE and self._joins(first):
            first -= 1
        opening, closing = "…" * self._joins(first), "…" * self._joins(last)
        # Whom a reply was addressed to says nothing about the word.
        while first < start and self._word(first).startswith("@"):
            first += 1
        if (first, last) == (start, stop):
            return {}
        lead, word, whole = (f"{opening} {self._written(first, end)}".lstrip() for end in (start, stop, last))
        return {"sample": f"{whole} {closing}".rstrip(), "focus": (len(lead), len(word))}

    def _written(self, first: int, stop: int) -> str:
        text = "".join(self._gap(each) * (each > first) + self._word(each) for each in range(first, stop))
        return re.sub(rf"{SOMEONE}(?:\W*{SOMEONE})+", SOMEONE, " ".join(text.split()))

    def _joins(self, word: int) -> bool:
        """Whether a word goes on from the one before it, with no link between them."""
        if not 0 < word < len(self._begins) or self._corpus.break_after[self._offset + word - 1] != NO_BREAK:
            return False
        return not any(map(str.isalnum, self._gap(word)))

    def _gap(self, word: int) -> str:
        return self._text[self._ends[word - 1] : self._begins[word]]

    def _word(self, word: int) -> str:
        is_private = self._corpus.keys["key"][int(self._corpus.words[self._offset + word])] == SOMEONE
        return SOMEONE if is_private else self._text[self._begins[word] : self._ends[word]]
