"""The text of a node: its commonest spelling, and how a typical post goes on from it."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, tally
from wordtree.index.corpus import Corpus
from wordtree.index.hits import Hits
from wordtree.index.match import END
from wordtree.text.keyword import as_term
from wordtree.text.patterns import RIGHT_TO_LEFT
from wordtree.tree.grow import Branch, Side

SAMPLE_WORDS = 12
# Enough hits to find a typical one among, however many a leaf has.
_SAMPLE_HITS = 400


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

    def branch(self, side: Side, branch: Branch) -> str:
        starts = side.positions(branch.hits, branch.start + 1 if side.direction > 0 else branch.end)
        return _commonest(self.spellings(starts, branch.end - branch.start))

    def root(self, hits: Hits) -> str:
        """A plain keyword as the posts spell it; a pattern as it was typed."""
        if hits.counting.stem or not hits.keyword.is_literal:
            return hits.keyword.text
        terms = hits.keyword.phrases[0]
        return _commonest(self.spellings(hits.first, len(terms), terms))

    def sample(self, side: Side, leaf: Branch, labels: NDArray[np.uint8]) -> dict[str, str]:
        """How one real post goes on from a leaf, and the `joint` between the two.

        The post has the leaf's usual label, and goes on in the usual way.
        """
        hits = leaf.hits[:: len(leaf.hits) // _SAMPLE_HITS + 1]
        usual = np.bincount(labels[hits]).argmax()
        for step in range(4):
            words = side.next_words(hits, leaf.end + step)
            going = words != END
            if step == 0 and (going & (labels[hits] == usual)).any():
                going &= labels[hits] == usual
            if not going.any():
                break
            hits, words = hits[going], words[going]
            if len(hits) == 1:
                break
            ordered = np.sort(words)
            frequencies = ordered.searchsorted(words, "right") - ordered.searchsorted(words)
            hits = hits[frequencies == frequencies.max()]
        left = side.reach(int(hits[0])) - leaf.end
        length = min(left, SAMPLE_WORDS)
        if not length:
            return {}
        cut = "…" * (left > length)
        nearest = int(side.positions(hits[:1], leaf.end + 1)[0])
        if side.direction > 0:
            text, later = f"{self.at(nearest, length)} {cut}", nearest
        else:
            text, later = f"{cut} {self.at(nearest - length + 1, length)}", nearest + 1
            # Whom a reply was addressed to says nothing about the phrase.
            text = re.sub(r"^(?: @\S+)+", "", text)
        return {"sample": text.strip(), "joint": self._joints[int(self._spelt[later])]} if text else {}


def reads_right_to_left(hits: Hits) -> bool:
    """Whether most of the posts are mostly in a script such as Arabic or Hebrew. Tags and links have no say."""
    texts = hits.corpus.posts["text"]
    votes = []
    for row in hits.rows[:: len(hits) // 25 + 1].tolist():
        words = [word for word in texts[row].split()[:100] if word[0].isalpha() and "://" not in word]
        votes.append(2 * sum(bool(RIGHT_TO_LEFT.match(word)) for word in words) > len(words))
    return 2 * sum(votes) > len(votes)


def _commonest(spellings: Counter[str]) -> str:
    # In a tie, lower case: "Tea" is usually just the start of a sentence.
    return min(spellings, key=lambda text: (-spellings[text], text.swapcase(), text))
