"""Which posts count as one: exact copies, and near ones that differ only outside the sentence or are cut short.

The answer depends on the set of posts alone, and not on the order in which they were read.
"""

from typing import NamedTuple

import numpy as np

from wordtree.common.arrays import Ints, bounds, maybe_among, number_hashes, run_starts
from wordtree.index.index import NO_CORE, Index
from wordtree.text.copies import fold
from wordtree.text.cores import cores_of

_Links = tuple[Ints, Ints]


class Folds(NamedTuple):
    """The rows that were folded away, and the row that each counts as."""

    copies: Ints = np.empty(0, np.int64)
    originals: Ints = np.empty(0, np.int64)


def fold_copies(index: Index, rows: Ints) -> Ints:
    """For each of the rows, the place among them of the one that it counts as: the earliest that is not cut."""
    exact = fold(index.signature[rows], index.foldable[rows], index.time[rows], index.repost[rows])
    family = _joined(exact, _same_core(index, rows))
    family = _joined(family, _cut_from(index, rows, family))
    if family is exact:
        return exact
    merged = np.zeros(len(rows), bool)
    merged[family[family != exact]] = True
    rivals = np.flatnonzero(merged[family] & (exact == np.arange(len(rows))))
    # The words break a tie, where the order of reading would change the tree.
    keys = (index.signature, index.repost, index.time, index.is_cut)
    rivals = rivals[np.lexsort([*(key[rows[rivals]] for key in keys), family[rivals]])]
    chosen, firsts = np.arange(len(rows)), rivals[run_starts(family[rivals])]
    chosen[family[firsts]] = firsts
    return chosen[family]


def _same_core(index: Index, rows: Ints) -> _Links:
    """Links from posts to one with the same core, and to one whose whole core is their bare one.

    So "… #yes" and "… #maybe" are joined only by a post that shows the sentence to be whole without a tag.
    """
    core, bare = index.core[rows], index.bare[rows]
    cored, tagged = np.flatnonzero(core != NO_CORE), np.flatnonzero((bare != core) & (bare != NO_CORE))
    posts = np.concatenate([cored, tagged])
    numbers, firsts = number_hashes(np.concatenate([core[cored], bare[tagged]]))
    first = firsts[numbers]
    return posts[first < len(cored)], posts[first[first < len(cored)]]


def _cut_from(index: Index, rows: Ints, family: Ints) -> _Links:
    """Links from cut posts to a longer one, unless they could as well be the start of two different ones."""
    is_cut, opening = index.is_cut[rows], index.opening[rows]
    near = np.flatnonzero(maybe_among(opening, opening[is_cut]) & (opening != NO_CORE))
    # One post stands for each core, an uncut one if there is one. Only an opening that two share needs a look.
    near = near[np.argsort(is_cut[near], kind="stable")]
    near = near[number_hashes(index.core[rows[near]])[1]]
    numbers, _ = number_hashes(opening[near])
    near = near[np.bincount(numbers)[numbers] > 1]
    if not len(near):
        return near, near
    cores = cores_of(index.posts["text"].gather(rows[near])).collect()["core"]
    near, cores = near[cores.arg_sort().to_numpy()], cores.sort()

    # In this order, the cores that go on from one come straight after it.
    ends = cores.search_sorted(cores + "\U0010ffff").to_numpy()
    cut = is_cut[near] & (ends > np.arange(len(near)) + 1)
    fullest = near[~cut]
    changes = bounds(family[fullest[1:]] != family[fullest[:-1]])
    place = bounds(~cut)
    first, last = place[:-1][cut], place[ends[cut]] - 1
    is_sure = changes[first] == changes[last]
    return near[cut][is_sure], fullest[first[is_sure]]


def _joined(family: Ints, links: _Links) -> Ints:
    """The families once the linked ones are one. Each goes by the place of a member, and so did they before."""
    one, other = family[links[0]], family[links[1]]
    while len(apart := np.flatnonzero(one != other)):
        one, other = one[apart], other[apart]
        into = np.arange(len(family))
        np.minimum.at(into, np.maximum(one, other), np.minimum(one, other))
        while ((farther := into[into]) != into).any():
            into = farther
        family, one, other = into[family], into[one], into[other]
    return family
