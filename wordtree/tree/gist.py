"""A side of a gist tree, which steps over words to one that tells."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, run_starts, tally
from wordtree.index.gist import STEP, Path, Steps
from wordtree.index.hits import Hits
from wordtree.tree.grow import Branch, Side
from wordtree.tree.quotations import wholeness
from wordtree.tree.wording import commonest

# A first child with this share of its parent is part of what the parent says, as "lost" is of "bag".
_TELLING_SHARE, _FEWEST_TELLING = 0.3, 3
# Any other tells nothing of a new hit, so it waits for far smaller first branches.
_DEEPER = 0.25
_MOST_LEVELS = 3
# A word with less weight is in so many of the other posts that it says nothing of these, however common it is.
_LEAST_WEIGHT = 0.2
# Among this many hits a row, a branch of one is noise.
_CROWDED = 3
# Enough hits to find a typical one among, however many a leaf has, by the words that are so near.
_CANDIDATES, _NEAR = 400, 4


@dataclass(kw_only=True)
class Family(Branch):
    path: Path = ()
    steps: Steps | None = None
    """How its hits came to it."""


class GistSide(Side[Family]):
    def __init__(self, hits: Hits, direction: int) -> None:
        super().__init__(hits, direction)
        self._gist = hits.gist
        # The gist's own hits include those of the branches that were not chosen.
        self._ours = np.full(len(hits.gist), -1)
        self._ours[hits.places] = np.arange(len(hits))

    def going(self) -> int:
        return int(np.count_nonzero(self._gist.nearest(self.direction)[self.hits.places]))

    def told(self, root: Family) -> int:
        return sum(len(child.hits) for child in root.children if len(child.hits) > 1)

    def wording(self, branch: Family) -> dict[str, Any]:
        """With the other `words` of its family, its `path` in the gist, and a `family` name that lasts."""
        starts, lengths = self._spans(branch)
        wordings: dict[str, Counter[str]] = defaultdict(Counter)
        for length in tally(lengths)[0].tolist():
            for text, times in self._speller.spellings(starts[lengths == length], length).items():
                wordings[text.casefold()][text.replace(STEP, " ")] += times
        text, *words = (
            commonest(wordings[key])
            for key in sorted(wordings, key=lambda key: (-wordings[key].total(), key))
        )
        return {"text": text, "words": words, "path": branch.path, "family": self._gist.name(branch.path[-1])}

    def samples(self, leaves: list[Family], labels: NDArray[np.uint8]) -> list[dict[str, Any]]:
        """The `use` that `quotations` is to quote. Reading the posts of both sides at once takes half the time."""
        return [{"use": self._typical(leaf, labels[leaf.hits])} for leaf in leaves]

    def _typical(self, leaf: Family, labels: NDArray[np.uint8]) -> tuple[int, int, int]:
        """The row, position and length of a use with the usual label, and with telling words that others have."""
        assert leaf.steps is not None
        corpus, rows = self.hits.corpus, self.hits.rows[leaf.hits]
        uses = np.flatnonzero(labels == np.bincount(labels).argmax())
        # The words choose among the rest, so the order of reading has no say.
        uses = uses[np.argsort(corpus.signature[rows[uses]], kind="stable")[:_CANDIDATES]]
        starts, lengths = (each[uses] for each in self._spans(leaf))
        families, distances = self._gist.beside(leaf.steps.only(uses), 2)
        is_near = (distances > 0) & (distances <= _NEAR)
        shared = np.log(np.bincount(families[is_near], minlength=families.max() + 1).clip(1))
        scores = ((0.5 + shared[families]) * np.sqrt(self._gist.weights[families]) * is_near).sum(axis=1)
        best = ((1 + scores) * wholeness(corpus, starts)).round(6).argmax()
        return rows[uses[best]], starts[best], lengths[best]

    def _spans(self, branch: Family) -> tuple[Ints, Ints]:
        """The position and length of the branch's word in each of its hits."""
        assert branch.steps is not None
        offsets, lengths = self._gist.span(branch.steps)
        return self.hits.first[branch.hits] + offsets, lengths

    def _root(self) -> Family:
        return Family(hits=np.arange(len(self.hits)))

    def _chosen_levels(self) -> int:
        return len(self._gist.path_of(self.direction, self.hits.chosen(self.direction)) or ())

    def _split(self, branch: Family) -> Iterator[Family]:
        steps = self._gist.out_of(self.direction, branch.path)
        if len(self.hits) < len(self._gist):
            steps = steps.only(self._ours[steps.hits] >= 0)
        starts = run_starts(steps.families)
        branch.ended, branch.forks = len(branch.hits) - len(steps.hits), len(starts)
        return self._best_first(branch, steps, starts)

    def _best_first(self, parent: Family, steps: Steps, starts: Ints) -> Iterator[Family]:
        sizes = np.diff(starts, append=len(steps.hits))
        for fork in np.argsort(-self._weighed(sizes, steps.families[starts]), kind="stable"):
            own = steps.only(slice(starts[fork], starts[fork] + sizes[fork]))
            path = (*parent.path, int(own.families[0]))
            yield Family(hits=self._ours[own.hits], level=parent.level + 1, path=path, steps=own)

    def _weighed(self, sizes: Any, families: Any) -> Any:
        """A single hit comes after every pair."""
        weights = self._gist.weights[families]
        return (sizes > 1) + sizes * np.where(weights < _LEAST_WEIGHT, weights**2.5, np.sqrt(weights))

    def _worth(self, child: Family, parent: Family, top: Family, rows: int) -> float:
        size, worth = len(child.hits), float(self._weighed(len(child.hits), child.path[-1]))
        is_crowded = len(top.hits) > _CROWDED * rows
        if parent is top:
            return (
                0 if size < 2 and is_crowded and len(top.children) >= rows / 3 and not top.skipped else worth
            )
        is_dull = self._gist.weights[child.path[-1]] < 2 * _LEAST_WEIGHT
        if (
            size < (_FEWEST_TELLING if is_crowded else 2)
            or is_dull
            or parent.level - top.level >= _MOST_LEVELS
        ):
            return 0
        is_telling = size >= max(_FEWEST_TELLING, _TELLING_SHARE * len(parent.hits))
        return worth / _TELLING_SHARE if is_telling and not parent.children else worth * _DEEPER
