"""Growing one side of a word tree.

A word tree is the part of the posts' suffix tree that lies under the keyword; the reverse tree is the same
for the posts read backwards. It is built from the top: a branch is a set of hits, and is split by the next
word only when its children may be shown. The best offer is taken until the rows are spent.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice

import numpy as np

from wordtree.common.arrays import Ints, run_starts
from wordtree.common.checkpoints import checkpoint
from wordtree.index.hits import Hits
from wordtree.index.match import END, next_words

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
MAX_WORDS = 200
_FEWEST_LEVELS = 12


@dataclass
class Branch:
    """Hits that go on the same way, for the words `start + 1` to `end` from the keyword."""

    hits: Ints
    start: int
    end: int
    level: int
    ended: int = 0
    forks: int = 0
    """How many different words come next."""
    skipped: int = 0
    """How many of the largest children were passed over on request."""
    children: list["Branch"] = field(default_factory=list)

    @property
    def hidden(self) -> int:
        return len(self.hits) - self.ended - sum(len(child.hits) for child in self.children)


def _worth(size: int, parent: Branch, level: int, depth: int) -> float:
    bonus = _DEPTH_BONUS[min(level, len(_DEPTH_BONUS) - 1)] * _FADING ** len(parent.children)
    if size < _TELLING_SHARE * len(parent.hits) and len(parent.children) < 2:
        # So it waits longer, and then brings a sibling with it.
        bonus *= 2.2 if parent.children else 0.8
    return 1 if size == 1 else size * (1 + bonus) * _FAR ** max(depth - _NEAR_WORDS, 0)


class Side:
    """The hits, seen in one direction from the keyword."""

    def __init__(self, hits: Hits, direction: int) -> None:
        self.corpus = hits.corpus
        self.direction = direction
        self._hits = hits
        self._edge = hits.edge(direction)
        self._keys = hits.corpus.keys["key"]
        self._farthest = len(hits.path(direction)) + MAX_WORDS

    def grow(self, rows: int, skip: int = 0) -> Branch:
        """The tree with at most `rows` leaves, without the `skip` largest children of the chosen branch."""
        offers: list[tuple[float, int, int, Ints, Branch, Iterator[Ints]]] = []
        turn = count()

        def offer(parent: Branch, waiting: Iterator[Ints]) -> None:
            level = max(parent.level - top.level, 0)
            may_grow = parent.end < self._farthest and level < max(rows, _FEWEST_LEVELS)
            hits = next(waiting, None) if may_grow else None
            if hits is not None:
                heapq.heappush(
                    offers,
                    (
                        -_worth(len(hits), parent, level, parent.end - top.end),
                        level,
                        next(turn),
                        hits,
                        parent,
                        waiting,
                    ),
                )

        root = top = Branch(np.arange(len(self._hits)), 0, 0, 0)
        if self._hits.path(self.direction):
            top = self._attach(root, next(self._split(root)))
        waiting = self._split(top)
        top.skipped = skip if skip < top.forks else 0
        offer(top, islice(waiting, top.skipped, None))
        leaves = 1
        while offers:
            checkpoint()
            *_, hits, parent, waiting = heapq.heappop(offers)
            # A first child takes over its parent's row.
            if leaves >= rows and (parent.children or (parent.forks > 1 and parent is not top)):
                break
            leaves += bool(parent.children)
            child = self._attach(parent, hits)
            offer(parent, waiting)
            offer(child, self._split(child))
        return root

    def positions(self, hits: Ints, distance: int) -> Ints:
        """The position of the word that is so far from the keyword, in each hit."""
        return self._edge[hits] + distance * self.direction

    def next_words(self, hits: Ints, distance: int) -> Ints:
        return next_words(self.corpus, self.positions(hits, distance), self.direction, self._hits.stop)

    def reach(self, hit: int) -> int:
        """How many words one hit has on this side. Counting stops well past where any branch or its sample can end."""
        edge, row = int(self._edge[hit]), int(self._hits.rows[hit])
        if self.direction > 0:
            breaks = self.corpus.break_after[edge : self.corpus.ends[row]]
        else:
            breaks = self.corpus.break_after[self.corpus.ends[row - 1] if row else 0 : edge][::-1]
        breaks = breaks[: 2 * self._farthest]
        stops = (breaks >= self._hits.stop).nonzero()[0]
        return int(stops[0]) if len(stops) else len(breaks)

    def _attach(self, parent: Branch, hits: Ints) -> Branch:
        end = min(self.reach(int(hits[0])), self._farthest) if len(hits) == 1 else parent.end + 1
        while len(hits) > 1 and end < self._farthest:
            words = self.next_words(hits, end)
            if words[0] == END or (words != words[0]).any():
                break
            end += 1
        child = Branch(hits, parent.end, end, parent.level + 1)
        parent.children.append(child)
        return child

    def _split(self, branch: Branch) -> Iterator[Ints]:
        """Count a branch's ends and forks, and give the hits of each fork when asked, the largest first."""
        if len(branch.hits) == 1 and branch.level and branch.end < self._farthest:
            branch.ended = 1
            return iter(())
        # One sort of word and hit together is much quicker than an argsort.
        pairs = np.sort((self.next_words(branch.hits, branch.end).astype(np.int64) << 32) | branch.hits)
        branch.ended = int(np.searchsorted(pairs, 0))
        words = pairs[branch.ended :] >> 32
        starts = run_starts(words)
        branch.forks = len(starts)
        return self._largest_first(pairs[branch.ended :], words[starts], starts)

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
