"""Collocations: the words found near a keyword, and the words that have the same neighbours."""

import numpy as np

from wordtree.common.arrays import Ints
from wordtree.index.hits import Hits
from wordtree.index.match import END, next_words
from wordtree.stats.bag import SAMPLE, Bag, Wanted
from wordtree.stats.selection import Selection, sample
from wordtree.stats.terms import Term, best, locate
from wordtree.text.words import SENTENCE_BREAK

WINDOW = 4
# The log-likelihood ratio that chance reaches once in a thousand times.
_TELLING = 10.83
_FEWEST_USES = 5
_LEAST_LIKENESS = 0.05
_SIDES = (-2, -1, 1, 2)


def background_of(selection: Selection, everything: Selection, wanted: Wanted) -> Bag:
    """A sample of a keyword's posts and of all the posts, to learn from."""
    rows = np.union1d(sample(selection.rows, SAMPLE // 2), sample(everything.rows, 2 * SAMPLE))
    return Bag(selection, rows, wanted)


def collocates(selection: Selection, bag: Bag, limit: int) -> list[Term]:
    """The words that are likelier within `WINDOW` words of the keyword than elsewhere, by log-likelihood."""
    assert selection.hits is not None
    window = _window(selection.hits)
    is_near = window[bag.positions]
    near, far = (np.bincount(bag.words[side], minlength=len(bag.keys)) for side in (is_near, ~is_near))
    ratios = _log_likelihood(near, far) * (bag.alone & (near >= 3))
    words = best(ratios * (ratios >= _TELLING), limit)
    found = locate(selection, [(bag.keys[word],) for word in words], bag.wanted)
    return [
        each.only(window[each.positions]).term(selection, log_likelihood=round(float(ratios[word]), 1))
        for word, each in zip(words, found, strict=True)
    ]


def similar_words(hits: Hits, everything: Selection, bag: Bag, limit: int) -> list[Term]:
    """The words whose neighbours are most like the keyword's: the cosine of their positive PMI with each."""
    from scipy import sparse

    size = len(bag.keys)
    in_bag = np.isin(hits.first, bag.positions)
    first, last = (np.searchsorted(bag.positions, edge[in_bag]) for edge in (hits.first, hits.last))
    if len(first) < _FEWEST_USES:
        return []
    uses = np.bincount(bag.words, minlength=size)
    sentences: Ints = np.cumsum(~bag.joined) - ~bag.joined
    everywhere = np.arange(len(bag.words))
    # The keyword, however many words it has, is one more word after all the others.
    subjects = np.concatenate([bag.words, np.full(len(first), size)])
    blocks = []
    for side in _SIDES:
        origins = np.concatenate([everywhere, last if side > 0 else first])
        beside = (origins + side).clip(0, len(everywhere) - 1)
        kept = (beside == origins + side) & (sentences[beside] == sentences[origins])
        kept &= uses[bag.words[beside]] >= 3
        pairs = (subjects[kept], bag.words[beside[kept]])
        blocks.append(sparse.coo_array((np.full(kept.sum(), 1 / abs(side)), pairs), shape=(size + 1, size)))
    counts = sparse.csr_array(sparse.hstack(blocks)).tocoo()  # which adds up repeated pairs
    rows, columns = counts.coords
    # Raising the neighbours' counts to this power keeps rare ones from seeming telling.
    commonness = np.bincount(columns, counts.data) ** 0.75
    expected = np.bincount(rows, counts.data)[rows] * commonness[columns] / commonness.sum()
    weights = np.maximum(np.log(counts.data / expected), 0) * np.sqrt(counts.data)
    keyword = np.bincount(columns, weights * (rows == size))
    lengths = np.sqrt(np.bincount(rows, weights**2, minlength=size + 1)) + 1e-9
    likeness = (np.bincount(rows, weights * keyword[columns], minlength=size + 1) / lengths / lengths[size])[
        :size
    ]
    words = best(likeness * (bag.alone & (uses >= _FEWEST_USES) & (likeness >= _LEAST_LIKENESS)), limit)
    found = locate(everything, [(bag.keys[word],) for word in words], bag.wanted)
    return [
        each.term(everything, similarity=round(float(likeness[word]), 3))
        for word, each in zip(words, found, strict=True)
        if len(each.posts)
    ]


def _window(hits: Hits) -> np.typing.NDArray[np.bool_]:
    """Which positions of the corpus are near a hit, in its sentence."""
    near = np.zeros(len(hits.corpus.words), bool)
    for direction in (-1, 1):
        positions = hits.edge(direction)
        for _ in range(WINDOW):
            going = next_words(hits.corpus, positions, direction, SENTENCE_BREAK) != END
            positions = positions[going] + direction
            near[positions] = True
    return near


def _log_likelihood(near: Ints, far: Ints) -> np.typing.NDArray[np.float64]:
    """Dunning's ratio for each word that is commoner near than far, and 0 for the rest."""
    from scipy.special import rel_entr

    share = near.sum() / max(near.sum() + far.sum(), 1)
    expected = (near + far) * share
    ratios = 2 * (rel_entr(near, expected) + rel_entr(far, (near + far) * (1 - share)))
    return np.where(near > expected, ratios, 0)
