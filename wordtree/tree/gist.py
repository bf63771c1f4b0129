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
from wordtree.tree.quotations import quotations, typical
from wordtree.tree.wording import commonest

# A first child with this share of its parent is part of what the parent says, as "lost" is of "bag".
_TELLING_SHARE, _FEWEST_TELLING = 0.3, 3
# Any other tells nothing of a new hit, so it waits for far smaller first branches.
_DEEPER = 0.25
_MOST_LEVELS = 3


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

    def samples(self, leaves: list[Family], labels: NDArray[np.uint8]) -> list[dict[str, str]]:
        chosen = np.zeros((3, len(leaves)), np.int64)
        for place, leaf in enumerate(leaves):
            starts, lengths = self._spans(leaf)
            rows = self.hits.rows[leaf.hits]
            hit = typical(self.hits.corpus, rows, starts, lengths, labels[leaf.hits])
            chosen[:, place] = rows[hit], starts[hit], lengths[hit]
        return [{"sample": text} if text else {} for text in quotations(self.hits.corpus, *chosen)]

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
        return (sizes > 1) + sizes * np.sqrt(self._gist.weights[families])

    def _worth(self, child: Family, parent: Family, top: Family, rows: int) -> float:
        size, worth = len(child.hits), float(self._weighed(len(child.hits), child.path[-1]))
        if parent is top:
            return worth
        if size < 2 or parent.level - top.level >= _MOST_LEVELS:
            return 0
        is_telling = size >= max(_FEWEST_TELLING, _TELLING_SHARE * len(parent.hits))
        return worth / _TELLING_SHARE if is_telling and not parent.children else worth * _DEEPER
