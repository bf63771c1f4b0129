"""Sharing hits out among the branches of a gist tree, and finding a branch again from its words."""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from wordtree.common.arrays import Ints, Mask, bounds, ranges, run_starts
from wordtree.common.cached import cached
from wordtree.common.checkpoints import checkpoint
from wordtree.index.gist.units import find_units
from wordtree.index.gist.vocabulary import Vocabulary
from wordtree.index.gist.weights import Weights, repeating, weights_of
from wordtree.index.index import Index
from wordtree.text.keyword import phrase_keys

STEP = "…"
"""What stands between the steps of a branch when it is written out."""
# One step looks no farther than this many units, or a long post with many hits would take for ever.
_REACH = 40
# This many of a node's children are chosen to cover its hits, whatever the rows.
_MAIN = 24

Path = tuple[int, ...]
"""A node, as the families that lead to it from the keyword."""


class Steps(NamedTuple):
    """Hits, with the unit by which each goes on and its family, in the order of family and then of hit."""

    hits: Ints
    units: Ints
    families: Ints

    def only(self, kept: Mask | Ints | slice) -> "Steps":
        return Steps(*(each[kept] for each in self))


class Gist:
    """All the hits of a search, before any branch is chosen, so each side's branches are the same in every view.

    Nothing is worked out until it is asked for.
    """

    def __init__(self, index: Index, first: Ints, last: Ints, rows: Ints, matching: Ints | None) -> None:
        """See `weights_of` for `matching`."""
        self._index, self._hits, self._matching = index, (first, last, rows), matching
        self._steps: dict[tuple[int, Path], Steps] = {}

    def __len__(self) -> int:
        return len(self._hits[0])

    @cached
    def _read(self) -> "_Read":
        return _Read(self._index, *self._hits, self._matching)

    @property
    def weights(self) -> Weights:
        return self._read.weights

    def name(self, family: int) -> str:
        """The same for a family in every search."""
        return str(self._read.units.names[family])

    def span(self, steps: Steps) -> tuple[Ints, Ints]:
        """Where each unit starts, in words from the first of its hit, and how many words it has."""
        read = self._read
        first = read.units.first[steps.units]
        return first - read.first[steps.hits], read.units.last[steps.units] - first + 1

    def beside(self, steps: Steps, reach: int) -> tuple[Ints, Ints]:
        """The families of so many units on each side of each step, and how many words away they are.

        Beyond the post, the distance is 0.
        """
        read, offsets = self._read, np.r_[-reach:0, 1 : reach + 1]
        near = steps.units[:, None] + offsets
        is_inside = (near >= read.limits[-1][steps.hits, None]) & (near <= read.limits[1][steps.hits, None])
        near = np.where(is_inside, near, steps.units[:, None])
        return read.units.family[near], abs(read.units.first[near] - read.units.first[steps.units, None])

    def nearest(self, direction: int) -> Ints:
        """How many words from the keyword each hit's first unit ends, or 0 if it has none."""
        read, hits = self._read, np.arange(len(self))
        start, count = read.beyond(hits, read.origins[direction], direction)
        found, ends = np.flatnonzero(count), read.units.last if direction > 0 else read.units.first
        distances = np.zeros(len(hits), np.int64)
        distances[found] = abs(ends[start[found]] - (read.last if direction > 0 else read.first)[found])
        return distances

    def out_of(self, direction: int, path: Path) -> Steps:
        """Those of a node's hits that go on."""
        if (direction, path) not in self._steps:
            checkpoint()
            if path:
                hits, units, _ = self.into(direction, path)
            else:
                hits, units = np.arange(len(self)), self._read.origins[direction]
            self._steps[direction, path] = self._shared_out(hits, units, direction, path)
        return self._steps[direction, path]

    def into(self, direction: int, path: Path) -> Steps:
        """The hits of a node."""
        steps = self.out_of(direction, path[:-1])
        return steps.only(slice(*steps.families.searchsorted([path[-1], path[-1] + 1])))

    def path_of(self, direction: int, words: str) -> Path | None:
        """The node that some words lead to, in reading order. Any wording of each family will do."""
        parts = [keys for part in words.split(STEP)[::direction] if (keys := phrase_keys(part))]
        return next(self._paths(direction, (), parts), None)

    def _paths(self, direction: int, path: Path, parts: list[tuple[str, ...]]) -> Iterator[Path]:
        """Where no `STEP` parts the words, the longest wording is tried first."""
        if not parts:
            yield path
            return
        steps, keys = self.out_of(direction, path), parts[0]
        for length in range(min(len(keys), self._read.longest), 0, -1):
            step, rest = (keys[:length], keys[length:]) if direction > 0 else (keys[-length:], keys[:-length])
            for family in np.intersect1d(self._read.families_spelt(step), steps.families).tolist():
                yield from self._paths(direction, (*path, family), [rest] * bool(rest) + parts[1:])

    def _shared_out(self, hits: Ints, at: Ints, direction: int, path: Path) -> Steps:
        start, count = self._read.beyond(hits, at, direction)
        count = np.minimum(count, _REACH)
        owner, ahead = np.repeat(np.arange(len(hits)), count), ranges(np.zeros_like(count), count)
        families = self._read.units.family[start[owner] + direction * ahead]
        uses = (families << 32 | owner) << 6 | ahead
        for family in path:
            uses = uses[uses >> 38 != family]
        # In the order of family and then of hit, with only the nearest use of each.
        uses.sort()
        uses = uses[run_starts(uses >> 6)]
        uses = uses[_choose(uses >> 38, uses >> 6 & 0xFFFFFFFF, uses & 63, len(hits), self.weights)]
        owner = uses >> 6 & 0xFFFFFFFF
        return Steps(hits[owner], start[owner] + direction * (uses & 63), uses >> 38)


def _choose(families: Ints, owner: Ints, ahead: Ints, hits: int, weights: Weights) -> Ints:
    """One use for each hit that has any. The uses are in the order of their families, which breaks ties."""
    starts = run_starts(families)
    edges, sizes = np.append(starts, len(families)), np.diff(starts, append=len(families))
    weights = weights[families[starts]]
    told = np.zeros(hits)
    main = np.fromiter(islice(_covering(edges, owner, weights, told), _MAIN), int)
    # The rest go by how many of the hits that are left have them, and then by how near they are.
    nearness = 1 / (1 + np.diff(bounds(ahead)[edges]) / sizes / _REACH)
    worth = np.maximum(np.diff(bounds(told[owner] == 0)[edges]), 0.5) * weights * nearness
    # A hit with several main families goes to the one that says most, which keeps a branch to one subject.
    worth[main] = hits + weights[main] ** 2 * sizes[main] ** 0.3
    order = np.argsort(-worth, kind="stable")
    # Later writes win, so each hit is left with its best family.
    uses = ranges(starts[order], sizes[order])[::-1]
    taken = np.full(hits, -1)
    taken[owner[uses]] = uses
    return np.sort(taken[taken >= 0])


def _covering(edges: Ints, owner: Ints, weights: Weights, told: Weights) -> Iterator[int]:
    """The families that each add most to what earlier ones have `told` of the hits, while two or more gain."""
    sizes = np.diff(edges)
    shared = np.flatnonzero(sizes > 1)
    waiting = list(zip((-sizes * weights)[shared].round(6).tolist(), shared.tolist(), strict=True))
    heapq.heapify(waiting)
    while waiting:
        promised, family = heapq.heappop(waiting)
        own = owner[edges[family] : edges[family + 1]]
        own = own[told[own] < weights[family]]
        if len(own) < 2:
            continue
        # Rounded, because the order of the hits would otherwise decide ties.
        gain = round(float(len(own) * weights[family] - told[own].sum()), 6)
        if -gain > promised:
            heapq.heappush(waiting, (-gain, family))
        else:
            told[own] = weights[family]
            yield family


class _Read:
    """The posts of some hits, as units. Places are those of the vocabulary."""

    def __init__(self, index: Index, first: Ints, last: Ints, rows: Ints, matching: Ints | None) -> None:
        posts = rows[run_starts(rows)]
        vocabulary = self._vocabulary = Vocabulary(index, posts)
        post = posts.searchsorted(rows)
        shift = vocabulary.edges[post] - index.starts(rows)
        self.first, self.last = first + shift, last + shift
        names = vocabulary.names.unique().sort()
        plain = (vocabulary.names.rank("dense").to_numpy() - 1).astype(np.int64)
        usable = ~repeating(index, vocabulary, plain, self.first, self.last)
        units = self.units = find_units(index, vocabulary, plain, names, usable)
        self.weights = weights_of(index, vocabulary, plain, units, matching)
        self.longest = int((units.last - units.first).max(initial=0)) + 1
        self.origins = {
            1: units.last.searchsorted(self.last, "right") - 1,
            -1: units.last.searchsorted(self.first),
        }
        """For each direction and hit, the unit after which that side's own begin."""
        self.limits = {
            1: units.last.searchsorted(vocabulary.edges[post + 1]) - 1,
            -1: units.last.searchsorted(vocabulary.edges[post]),
        }

    def beyond(self, hits: Ints, at: Ints, direction: int) -> tuple[Ints, Ints]:
        """The first unit past one in each hit's post, and how many there are from it on."""
        return at + direction, (self.limits[direction][hits] - at) * direction

    def families_spelt(self, keys: tuple[str, ...]) -> Ints:
        units, vocabulary = self.units, self._vocabulary
        found = np.flatnonzero(units.last - units.first + 1 == len(keys))
        for step, key in enumerate(keys):
            found = found[vocabulary.among([key])[vocabulary.words[units.first[found] + step]]]
        return np.unique(units.family[found])
