"""A few words of one real post, around the word that names a gist's leaf."""

import re

import numpy as np
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, run_starts
from wordtree.index.corpus import Corpus
from wordtree.text.words import NO_BREAK, word_spans

SOMEONE = "@…"
"""The key and spelling of a private word, in a view of the posts that hides them."""
_BEFORE, _MOST_WORDS = 4, 14
# Enough hits to find a typical one among, however many a leaf has.
_CANDIDATES = 300
_NEIGHBOURS = 3


def typical(corpus: Corpus, rows: Ints, starts: Ints, lengths: Ints, labels: NDArray[np.uint8]) -> int:
    """The use of a word that has the usual label and the usual neighbours, in a sentence that says something."""
    # The words choose among the rest, so the order of reading has no say.
    uses = np.flatnonzero(labels == np.bincount(labels).argmax())
    uses = uses[np.argsort(corpus.signature[rows[uses]], kind="stable")[:_CANDIDATES]]
    if len(uses) == 1:
        return int(uses[0])
    first, last = starts[uses, None], starts[uses, None] + lengths[uses, None] - 1
    steps = np.arange(_NEIGHBOURS)
    sides = [
        (first - 1 - steps, np.cumsum(corpus.break_after.take(first - 1 - steps, mode="wrap"), axis=1)),
        (last + 1 + steps, np.cumsum(corpus.break_after.take(last + steps, mode="wrap"), axis=1)),
    ]
    places, breaks = (
        np.hstack([first * keeps, *each])
        for keeps, each in zip((1, 0), zip(*sides, strict=True), strict=True)
    )
    words = corpus.words.take(places, mode="wrap").astype(np.int64) * places.shape[1] + np.arange(
        places.shape[1]
    )
    words[breaks != NO_BREAK] = -1
    _, which, times = np.unique(words, return_inverse=True, return_counts=True)
    scores = np.where(words >= 0, 1 + np.log(times[which.reshape(words.shape)]) / 2, 0).sum(axis=1)
    return int(uses[scores.round(6).argmax()])


def quotations(corpus: Corpus, rows: Ints, starts: Ints, lengths: Ints) -> list[str]:
    """For each use of a word, its part of the post as it was written, or nothing if that is only the word."""
    if not len(rows):
        return []
    posts = np.sort(rows)
    posts = posts[run_starts(posts)]
    texts = corpus.posts["text"].gather(posts)
    edges, begins, ends = word_spans(texts)
    found, written = [], texts.to_list()
    for row, post, start, length in zip(
        rows, posts.searchsorted(rows), starts - corpus.starts(rows), lengths, strict=True
    ):
        words, offset = slice(edges[post], edges[post + 1]), int(corpus.starts(np.array([row]))[0])
        reader = _Post(corpus, written[post], begins[words], ends[words], offset)
        found.append(reader.around(int(start), int(start + length)))
    return found


class _Post:
    def __init__(self, corpus: Corpus, text: str, begins: Ints, ends: Ints, offset: int) -> None:
        self._corpus, self._text, self._begins, self._ends, self._offset = corpus, text, begins, ends, offset

    def around(self, start: int, stop: int) -> str:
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
            return ""
        text = self._word(first) + "".join(
            self._gap(each) + self._word(each) for each in range(first + 1, last)
        )
        text = re.sub(rf"{SOMEONE}(?:\W*{SOMEONE})+", SOMEONE, " ".join(text.split()))
        return f"{opening} {text} {closing}".strip()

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
