"""Growing one side of a word tree.

A word tree is the part of the posts' suffix tree that lies under the keyword; the reverse tree is the same
for the posts read backwards. It is built from the top: a branch is a set of hits, and is split only when its
children may be shown. The best offer is taken until the rows are spent.

`exact` splits a branch by the very next word, and `gist` by a telling word farther on.
"""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from wordtree.common.arrays import Ints
from wordtree.common.checkpoints import checkpoint
from wordtree.index.hits import Hits
from wordtree.tree.wording import Speller


@dataclass(kw_only=True)
class Branch:
    """Hits that go on the same way."""

    hits: Ints
    level: int = 0
    ended: int = 0
    forks: int = 0
    """In how many ways they go on from here."""
    skipped: int = 0
    """How many of the largest children were passed over on request."""
    is_chosen: bool = False
    children: list[Self] = field(default_factory=list)

    @property
    def hidden(self) -> int:
        return len(self.hits) - self.ended - sum(len(child.hits) for child in self.children)


_Branch = TypeVar("_Branch", bound=Branch)


class Side(ABC, Generic[_Branch]):
    """The hits, seen in one direction from the keyword."""

    def __init__(self, hits: Hits, direction: int) -> None:
        self.hits, self.direction = hits, direction
        self._speller = Speller(hits.corpus)

    def grow(self, rows: int, skip: int = 0) -> _Branch:
        """The tree with at most `rows` leaves, without the `skip` largest children of the chosen branch."""
        offers: list[tuple[float, int, int, _Branch, _Branch, Iterator[_Branch]]] = []
        turn = count()

        def offer(parent: _Branch, waiting: Iterator[_Branch]) -> None:
            child = next(waiting, None)
            if child and (worth := self._worth(child, parent, top, rows)):
                heapq.heappush(offers, (-worth, parent.level, next(turn), child, parent, waiting))

        root = top = self._root()
        for _ in range(self._chosen_levels()):
            top = self._attach(top, next(self._split(top)))
        top.is_chosen = top is not root
        waiting = self._split(top)
        top.skipped = skip if skip < top.forks else 0
        offer(top, islice(waiting, top.skipped, None))
        leaves = 1
        while offers:
            checkpoint()
            *_, child, parent, waiting = heapq.heappop(offers)
            # A first child takes over its parent's row.
            if leaves >= rows and (parent.children or (parent.forks > 1 and parent is not top)):
                break
            leaves += bool(parent.children)
            self._attach(parent, child)
            offer(parent, waiting)
            offer(child, self._split(child))
        return root

    def _attach(self, parent: _Branch, child: _Branch) -> _Branch:
        parent.children.append(child)
        return child

    @abstractmethod
    def going(self) -> int:
        """How many hits have anything on this side."""

    @abstractmethod
    def told(self, root: _Branch) -> int:
        """How many hits are in a branch of two or more that has a word which says something."""

    @abstractmethod
    def wording(self, branch: _Branch) -> dict[str, Any]:
        """A node's `text`, and whatever else names it."""

    @abstractmethod
    def samples(self, leaves: list[_Branch], labels: NDArray[np.uint8]) -> list[dict[str, Any]]:
        """For each leaf, words from one post with its usual label, if it has any to add."""

    @abstractmethod
    def _root(self) -> _Branch: ...

    @abstractmethod
    def _chosen_levels(self) -> int:
        """How many nodes lead to the chosen branch."""

    @abstractmethod
    def _split(self, branch: _Branch) -> Iterator[_Branch]:
        """Count a branch's ends and forks, and give each fork when asked, the best first."""

    @abstractmethod
    def _worth(self, child: _Branch, parent: _Branch, top: _Branch, rows: int) -> float:
        """What a row is worth to a child, or 0 if it is never to be shown. `top` is the chosen branch."""
