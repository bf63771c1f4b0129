"""Which kind of tree tells more, and how its rows are shared between its sides."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wordtree.index.hits import Hits
from wordtree.options import Shape
from wordtree.tree.exact import ExactSide
from wordtree.tree.gist import GistSide
from wordtree.tree.grow import Branch, Side

DIRECTIONS = {"after": 1, "before": -1}
_FEWEST_ROWS = 3
# An exact side is weak below this share of both sides' hits, once the other has more than its rows can show.
_WEAK, _HITS_A_ROW = 0.2, 5
_MOST_ROWS = 1.5
# So many hits are enough to compare the two kinds of tree on.
_TRIAL_HITS = 1000
_WORTH_OPENING = 0.05


def grown_sides(hits: Hits, shape: Shape) -> dict[str, tuple[Side[Any], Branch]]:
    """Each side that is to be shown, with its root."""
    kind = GistSide if hits.counting.gist else ExactSide
    sides: dict[str, Side[Any]] = {
        name: kind(hits, direction) for name, direction in DIRECTIONS.items() if shape.side in (name, "both")
    }
    rows = dict.fromkeys(sides, shape.rows)
    if len(sides) == 2:
        going = [side.going() for side in sides.values()]
        rows = dict(zip(sides, _shared_rows(going, shape.rows, bool(hits.counting.gist)), strict=True))
    skips = {"after": shape.skip_after, "before": shape.skip_before}
    return {name: (side, side.grow(rows[name], skips[name])) for name, side in sides.items()}


def gist_gain(hits: Hits, shape: Shape) -> float:
    """The share of the hits that a gist tree tells about, less the share that an exact tree does."""
    some = hits.only(np.arange(0, len(hits), len(hits) // _TRIAL_HITS + 1)).with_gist(None)
    exact = grown_sides(some.seen_as(gist=False), shape).values()
    if not any(map(_hides_any, (root for _, root in exact))):
        return 0
    told = [
        max(side.told(root) for side, root in grown)
        for grown in (grown_sides(some.seen_as(gist=True), shape).values(), exact)
    ]
    return (told[0] - told[1]) / len(some)


def opens_as_gist(searches: Sequence[Hits], shape: Shape) -> bool:
    """Whether trees that stand together are shown as gists: as was asked, or else as tells more."""
    counting = searches[0].counting
    # An address with a branch but no word on this is from an exact tree.
    if (
        counting.gist is not None
        or counting.before
        or counting.after
        or shape.skip_before
        or shape.skip_after
    ):
        return bool(counting.gist)
    gains = [gist_gain(hits, shape) for hits in searches]
    return bool(np.average(gains, weights=[len(hits) for hits in searches]) >= _WORTH_OPENING)


def _shared_rows(going: list[int], rows: int, is_gist: bool) -> list[int]:
    """A weak side gives rows up. In a gist, the other takes them."""
    if is_gist:
        wanted = [min(2 * each**2 / max(sum(each**2 for each in going), 1), _MOST_ROWS) for each in going]
    elif max(going) > _HITS_A_ROW * rows:
        wanted = [min(each / sum(going) / _WEAK, 1) for each in going]
    else:
        wanted = [1, 1]
    return [max(round(rows * each), min(rows, _FEWEST_ROWS)) for each in wanted]


def _hides_any(branch: Branch) -> bool:
    return bool(branch.hidden) or any(map(_hides_any, branch.children))
