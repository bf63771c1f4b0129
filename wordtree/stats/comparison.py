"""Groups of posts side by side: what sets each apart, and whether their sentiment differs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from wordtree.common.arrays import Ints, Mask, tally
from wordtree.common.cached import cached
from wordtree.index.folding import fold_copies
from wordtree.stats.contrast import marked_terms
from wordtree.stats.profile import Profile
from wordtree.stats.selection import Selection
from wordtree.stats.statistics import ALPHA, Difference, welch
from wordtree.stats.terms import Term
from wordtree.stats.timeline import Timeline, timelines_of

_MOST_BUCKETS = 40


@dataclass(frozen=True)
class Pair:
    """Two groups' scores, first less second, without the posts that are in `both`."""

    first: Profile
    second: Profile
    both: int
    sizes: tuple[int, int]
    means: tuple[float | None, float | None]
    test: Difference | None
    pairs: int
    """How many pairs were tested together."""

    @property
    def corrected_p(self) -> float | None:
        """Bonferroni's p: three groups have three chances of a false alarm."""
        return min(self.test.p * self.pairs, 1) if self.test else None

    @property
    def differs(self) -> bool:
        return bool(self.test and self.test.is_testable and self.test.p * self.pairs < ALPHA)


@dataclass(frozen=True)
class Contrast:
    """The groups must be selections from one corpus, or from snapshots of it."""

    groups: Sequence[Profile]
    count_copies: bool
    identities: Ints | None = None
    """Where two rows may be one post, as when files overlap, a number for each row that is the same for both."""

    @cached
    def filled(self) -> list[Profile]:
        """The groups that have posts. All that follows is about these."""
        return [group for group in self.groups if len(group.selection)]

    @cached
    def pairs(self) -> list[Pair]:
        couples = list(combinations(self.filled, 2))
        return [self._pair(first, second, len(couples)) for first, second in couples]

    @cached
    def timelines(self) -> list[Timeline | None]:
        return timelines_of(
            [group.selection for group in self.filled], self.groups[0].depth.tz, _MOST_BUCKETS
        )

    @cached
    def phrases(self) -> list[list[Term]]:
        """For each group, the terms that most set its posts apart from those of the others."""
        rows, _ = tally(np.concatenate([group.selection.rows for group in self.filled]))
        everything = Selection(self.groups[0].selection.corpus, rows)
        found = []
        for group in self.filled:
            is_own = np.isin(rows, group.selection.rows)
            inside, outside = np.flatnonzero(is_own), np.flatnonzero(~is_own)
            found.append(marked_terms(everything, inside, outside, group.wanted, group.depth.terms))
        return found

    def _pair(self, first: Profile, second: Profile, pairs: int) -> Pair:
        one, other = first.selection, second.selection
        shared = self._also_in(one, other.rows), self._also_in(other, one.rows)
        scores = one.scores(np.flatnonzero(~shared[0])), other.scores(np.flatnonzero(~shared[1]))
        means = [float(each.mean()) if len(each) else None for each in scores]
        both = int(max(each.sum() for each in shared))
        return Pair(
            first, second, both, (len(scores[0]), len(scores[1])), (means[0], means[1]), welch(*scores), pairs
        )

    def _also_in(self, selection: Selection, others: Ints) -> Mask:
        """Which posts are among the others too: themselves or, while copies count once, as a copy."""
        corpus, rows = selection.corpus, selection.rows
        known = self.identities
        same: Mask = np.isin(rows, others) if known is None else np.isin(known[rows], known[others])
        if self.count_copies:
            return same
        both = np.union1d(rows, others)
        family = fold_copies(corpus, both)
        return same | np.isin(family[both.searchsorted(rows)], family[both.searchsorted(others)])
