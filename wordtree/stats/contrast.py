"""The terms that mark some posts off from others."""

import numpy as np

from wordtree.common.arrays import Ints
from wordtree.stats.bag import SAMPLE, Bag, Wanted
from wordtree.stats.selection import Selection, sample
from wordtree.stats.statistics import enrichment_p_value
from wordtree.stats.terms import Term, best, distinct, locate

# How often posts that do not differ at all may yield any term that is called significant.
FALSE_ALARMS = 0.005
_FEWEST_POSTS = 3
# A term that chance would put so high more often than this, even as the only term, is not worth listing.
_IDLE = 0.15


def marked_terms(selection: Selection, inside: Ints, outside: Ints, wanted: Wanted, limit: int) -> list[Term]:
    """Terms by their share of the KL divergence of the posts `inside` from those `outside`.

    Those that pass Fisher's test, corrected for the number of terms, are `significant` and come first.
    """
    if not (len(inside) and len(outside)):
        return []
    is_inside, is_outside = np.zeros((2, len(selection)), bool)
    is_inside[inside], is_outside[outside] = True, True
    looked_at = np.union1d(sample(inside, SAMPLE), sample(outside, SAMPLE))
    bag = Bag(selection, selection.rows[looked_at], wanted)
    here, there = bag.frequency(is_inside[looked_at]), bag.frequency(is_outside[looked_at])
    tested = here + there >= _FEWEST_POSTS
    shares = np.zeros(len(here))
    shares[tested] = _divergence_shares(here[tested], there[tested])
    shares[(here < _FEWEST_POSTS) | bag.pieces_of_phrases(here)] = 0
    candidates = {bag.phrase(term): float(shares[term]) for term in best(shares, 3 * limit)}
    if not candidates:
        return []

    everywhere = locate(selection, list(candidates), wanted)
    found = [each.only(is_inside[each.in_posts]) for each in everywhere]
    counts = np.array([len(each.posts) for each in found])
    others = np.array([is_outside[each.posts].sum() for each in everywhere])
    chances = enrichment_p_value(counts, others, len(inside), len(outside))
    terms = int(tested.sum())
    figures = {
        each.phrase: {
            "share": round(count / len(inside), 5),
            "other_posts": other,
            "other_share": round(other / len(outside), 5),
            "divergence": round(candidates[each.phrase], 5),
            "p": float(f"{min(chance * terms, 1):.3g}"),
            "significant": chance * terms < FALSE_ALARMS,
        }
        for each, count, other, chance in zip(
            found, counts.tolist(), others.tolist(), chances.tolist(), strict=True
        )
        if chance < _IDLE
    }
    risen = [each for each in found if each.phrase in figures]
    ranked = sorted(risen, key=lambda each: not figures[each.phrase]["significant"])
    return [each.term(selection, **figures[each.phrase]) for each in distinct(ranked, limit)]


def significant(terms: list[Term]) -> list[Term]:
    return [term for term in terms if term.figures["significant"]]


def _divergence_shares(here: Ints, there: Ints) -> np.typing.NDArray[np.float64]:
    """Each term's part of the sum of p·log(p/q), over the terms that add to it."""
    # Half a post more for every term keeps q above zero.
    p, q = ((counts + 0.5) / max((counts + 0.5).sum(), 1) for counts in (here, there))
    parts = np.maximum(p * np.log(p / q), 0)
    return np.asarray(parts / (parts.sum() or 1))
