"""A side of an exact tree, which follows the very next word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, run_starts
from wordtree.index.hits import Hits
from wordtree.index.match import END, next_words
from wordtree.tree.grow import Branch, Side
from wordtree.tree.wording import commonest

# What a repeated phrase is worth at each level, beside a first word of the same count. By count alone the
# tree would be a flat list of "and", "to" and "the".
_DEPTH_BONUS = (0.0, 2.6, 3.2)
# The bonus fades from sibling to sibling, so that one word such as "the" does not take every row.
_FADING = 0.86
# Opening a branch costs a note of what is left, which a small first child does not earn.
_TELLING_SHARE = 0.4
# Far from the keyword, forks are mostly the endings of shared headlines, and only make the picture wide.
_NEAR_WORDS, _FAR = 3, 0.6
# A chain of first children takes no rows, so in "ha ha ha…" only these end it. They count from the chosen branch.
_MAX_WORDS = 200
_FEWEST_LEVELS = 12
_SAMPLE_WORDS = 12
# Enough hits to find a typical one among, however many a leaf has.
_SAMPLE_HITS = 400


@dataclass(kw_only=True)
class Phrase(Branch):
    """The words `start + 1` to `end` from the keyword."""

    start: int = 0
    end: int = 0


class ExactSide(Side[Phrase]):
    def __init__(self, hits: Hits, direction: int) -> None:
        super().__init__(hits, direction)
        self._corpus, self._edge = hits.corpus, hits.edge(direction)
        self._keys = hits.corpus.keys["key"]
        self._farthest = len(hits.path(direction)) + _MAX_WORDS

    def going(self) -> int:
        return int(
            np.count_nonzero(next_words(self._corpus, self._edge, self.direction, self.hits.stop) != END)
        )

    def told(self, root: Phrase) -> int:
        drawn, branches = np.zeros(len(self.hits), np.int64), [root]
        for branch in branches:
            drawn[branch.hits] = branch.end
            branches += [child for child in branch.children if len(child.hits) > 1]
        nearest = self.hits.gist.nearest(self.direction)[self.hits.places]
        return int(np.count_nonzero((nearest > 0) & (drawn >= nearest)))

    def wording(self, branch: Phrase) -> dict[str, Any]:
        starts = self._positions(branch.hits, branch.start + 1 if self.direction > 0 else branch.end)
        return {"text": commonest(self._speller.spellings(starts, branch.end - branch.start))}

    def samples(self, leaves: list[Phrase], labels: NDArray[np.uint8]) -> list[dict[str, Any]]:
        return [self._sample(leaf, labels) if leaf.hidden else {} for leaf in leaves]

    def _sample(self, leaf: Phrase, labels: NDArray[np.uint8]) -> dict[str, str]:
        """How one real post goes on from a leaf, and the `joint` between the two.

        The post has the leaf's usual label, and goes on in the usual way.
        """
        hits = leaf.hits[:: len(leaf.hits) // _SAMPLE_HITS + 1]
        usual = np.bincount(labels[hits]).argmax()
        for step in range(4):
            words = self._next_words(hits, leaf.end + step)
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
        left = self._reach(int(hits[0])) - leaf.end
        length = min(left, _SAMPLE_WORDS)
        if not length:
            return {}
        cut = "…" * (left > length)
        nearest = int(self._positions(hits[:1], leaf.end + 1)[0])
        if self.direction > 0:
            text, later = f"{self._speller.at(nearest, length)} {cut}", nearest
        else:
            text, later = f"{cut} {self._speller.at(nearest - length + 1, length)}", nearest + 1
            # Whom a reply was addressed to says nothing about the phrase.
            text = re.sub(r"^(?: @\S+)+", "", text)
        return {"sample": text.strip(), "joint": self._speller.joint(later)} if text else {}

    def _root(self) -> Phrase:
        return Phrase(hits=np.arange(len(self.hits)))

    def _chosen_levels(self) -> int:
        return int(bool(self.hits.path(self.direction)))

    def _worth(self, child: Phrase, parent: Phrase, top: Phrase, rows: int) -> float:
        size, level, depth = len(child.hits), parent.level - top.level, parent.end - top.end
        if parent.end >= self._farthest or level >= max(rows, _FEWEST_LEVELS):
            return 0
        bonus = _DEPTH_BONUS[min(level, len(_DEPTH_BONUS) - 1)] * _FADING ** len(parent.children)
        if size < _TELLING_SHARE * len(parent.hits) and len(parent.children) < 2:
            # So it waits longer, and then brings a sibling with it.
            bonus *= 2.2 if parent.children else 0.8
        return 1 if size == 1 else size * (1 + bonus) * _FAR ** max(depth - _NEAR_WORDS, 0)

    def _positions(self, hits: Ints, distance: int) -> Ints:
        """The position of the word that is so far from the keyword, in each hit."""
        return self._edge[hits] + distance * self.direction

    def _next_words(self, hits: Ints, distance: int) -> Ints:
        return next_words(self._corpus, self._positions(hits, distance), self.direction, self.hits.stop)

    def _reach(self, hit: int) -> int:
        """How many words one hit has on this side. Counting stops well past where any branch or its sample can end."""
        edge, row = int(self._edge[hit]), int(self.hits.rows[hit])
        if self.direction > 0:
            breaks = self._corpus.break_after[edge : self._corpus.ends[row]]
        else:
            breaks = self._corpus.break_after[self._corpus.ends[row - 1] if row else 0 : edge][::-1]
        breaks = breaks[: 2 * self._farthest]
        stops = (breaks >= self.hits.stop).nonzero()[0]
        return int(stops[0]) if len(stops) else len(breaks)

    def _attach(self, parent: Phrase, child: Phrase) -> Phrase:
        """It runs on for as long as all its hits do."""
        hits = child.hits
        end = min(self._reach(int(hits[0])), self._farthest) if len(hits) == 1 else parent.end + 1
        while len(hits) > 1 and end < self._farthest:
            words = self._next_words(hits, end)
            if words[0] == END or (words != words[0]).any():
                break
            end += 1
        child.start, child.end = parent.end, end
        return super()._attach(parent, child)

    def _split(self, branch: Phrase) -> Iterator[Phrase]:
        if len(branch.hits) == 1 and branch.level and branch.end < self._farthest:
            branch.ended = 1
            return iter(())
        # One sort of word and hit together is much quicker than an argsort.
        pairs = np.sort((self._next_words(branch.hits, branch.end).astype(np.int64) << 32) | branch.hits)
        branch.ended = int(np.searchsorted(pairs, 0))
        words = pairs[branch.ended :] >> 32
        starts = run_starts(words)
        branch.forks = len(starts)
        forks = self._largest_first(pairs[branch.ended :], words[starts], starts)
        return (Phrase(hits=hits, level=branch.level + 1) for hits in forks)

    def _largest_first(self, pairs: Ints, words: Ints, starts: Ints) -> Iterator[Ints]:
        sizes = np.append(starts[1:], len(pairs)) - starts
        left = sizes.copy()
        while size := int(left.max(initial=0)):
            tied = (left == size).nonzero()[0]
            left[tied] = 0
            for fork in tied if len(tied) == 1 else self._by_text(tied, words):
                yield pairs[starts[fork] : starts[fork] + size] & 0xFFFFFFFF

    def _by_text(self, forks: Ints, words: Ints) -> list[int]:
        """Ties go by text, never by number, so the same posts give the same tree. Words go before signs."""
        keys = [self._keys[word] for word in words[forks].tolist()]
        return [
            fork
            for *_, fork in sorted(
                (not key[0].isalpha(), key, fork) for key, fork in zip(keys, forks.tolist(), strict=True)
            )
        ]
