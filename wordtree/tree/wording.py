"""The text of a node: its commonest spelling."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from wordtree.common.arrays import Ints, tally
from wordtree.index.corpus import Corpus
from wordtree.index.hits import Hits
from wordtree.text.keyword import as_term
from wordtree.text.patterns import RIGHT_TO_LEFT


class Speller:
    def __init__(self, corpus: Corpus) -> None:
        self._spelt = corpus.spelt
        self._texts, self._joints = corpus.spellings["text"], corpus.spellings["joint"]

    def at(self, start: int, length: int, terms: Sequence[str] = ()) -> str:
        """The words from a position on, spaced as they were, without the punctuation around spaces.

        With the terms that matched them, they have no mark or sign that those lack.
        """
        ids = self._spelt[start : start + length].tolist()
        words, joints = [self._texts[each] for each in ids], [self._joints[each] for each in ids[1:]]
        for place, term in enumerate(terms):
            written, words[place] = words[place], as_term(words[place], term)
            # A sign may be all that parted two words.
            if place and not written.startswith(words[place]):
                joints[place - 1] = joints[place - 1] or " "
            if place < len(joints) and not written.endswith(words[place]):
                joints[place] = joints[place] or " "
        return "".join(joint + word for joint, word in zip(["", *joints], words, strict=True))

    def spellings(self, starts: Ints, length: int, terms: Sequence[str] = ()) -> Counter[str]:
        """How often each spelling of the same words occurs."""
        if length == 1:
            ids, counts = tally(self._spelt[starts])
            texts = [self._texts[each] for each in ids.tolist()]
            texts = [as_term(text, terms[0]) for text in texts] if terms else texts
        else:
            mixed = np.zeros(len(starts), np.uint64)
            for step in range(length if len(starts) > 1 else 0):
                mixed = mixed * np.uint64(0x9E3779B97F4A7C15) + self._spelt[starts + step].astype(np.uint64)
            _, firsts, counts = np.unique(mixed, return_index=True, return_counts=True)
            texts = [self.at(start, length, terms) for start in starts[firsts].tolist()]
        found: Counter[str] = Counter()
        for text, times in zip(texts, counts.tolist(), strict=True):
            found[text] += times
        return found

    def root(self, hits: Hits) -> str:
        """A plain keyword as the posts spell it; a pattern as it was typed."""
        if hits.counting.stem or not hits.keyword.is_literal:
            return hits.keyword.text
        terms = hits.keyword.phrases[0]
        return commonest(self.spellings(hits.first, len(terms), terms))

    def joint(self, position: int) -> str:
        """What parts a word from the one before it."""
        return str(self._joints[int(self._spelt[position])])


def reads_right_to_left(hits: Hits) -> bool:
    """Whether most of the posts are mostly in a script such as Arabic or Hebrew. Tags and links have no say."""
    texts = hits.corpus.posts["text"]
    votes = []
    for row in hits.rows[:: len(hits) // 25 + 1].tolist():
        words = [word for word in texts[row].split()[:100] if word[0].isalpha() and "://" not in word]
        votes.append(2 * sum(bool(RIGHT_TO_LEFT.match(word)) for word in words) > len(words))
    return 2 * sum(votes) > len(votes)


def commonest(spellings: Counter[str]) -> str:
    # In a tie, lower case: "Tea" is usually just the start of a sentence.
    return min(spellings, key=lambda text: (-spellings[text], text.swapcase(), text))
