"""How much a family tells about a keyword: nothing if it only repeats it, and little if it is everywhere."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask, ranges, tally
from wordtree.index.gist.units import NONE, Units
from wordtree.index.gist.vocabulary import Vocabulary
from wordtree.index.index import Index

Weights = NDArray[np.float64]

# A word that this share of the other posts have is worth half as much as one that none have.
_COMMON, _STEEPNESS = 0.15, 3
# So few other posts are no evidence of what is common.
_FEW_POSTS = 50
_VAGUE = 0.45
# A word is part of the keyword's name if it has a capital, and this share of its uses is beside the keyword.
_BESIDE, _FEWEST_BESIDE = 0.6, 3


def repeating(index: Index, vocabulary: Vocabulary, plain: Ints, first: Ints, last: Ints) -> Mask:
    """Which plain families are the keyword under some name. The hits run from the places `first` to `last`."""
    own, times = tally(vocabulary.words[ranges(first, last - first + 1)])
    # A word that * stood for now and then is not the keyword.
    own = own[times >= 0.02 * len(first)]
    keys = vocabulary.keys.gather(own)
    names = keys.str.strip_chars_start("#@")
    is_repeat = vocabulary.among(names)
    is_repeat[own] = True
    if within := "|".join(pl.escape_regex(name) for name in names if len(name) >= 4):
        starts = "|".join(pl.escape_regex(name) for name in names if len(name) >= 6) or "#"
        is_repeat |= vocabulary.keys.str.contains(f"^#.*(?:{within})|^(?:{starts})..").to_numpy() & (
            ~vocabulary.keys.str.starts_with("#").to_numpy() | vocabulary.keys.str.contains(within).to_numpy()
        )
    # A handle is often a name run together: @jetblue, "Jet Blue".
    for name in keys.filter(keys.str.contains("^[#@]")).str.slice(1):
        is_repeat |= vocabulary.among(
            half for cut in range(3, len(name) - 2) for half in (name[:cut], name[cut:])
        )
    # And is often known by its initials: @AmericanAir, "AA".
    spellings, uses = tally(index.spelt[vocabulary.positions[first]])
    written = index.spellings["text"].gather(spellings[uses == uses.max()])
    is_repeat |= vocabulary.among(
        written.str.extract_all("[A-Z][a-z]")
        .list.eval(pl.element().str.head(1))
        .list.join("")
        .str.to_lowercase()
    )
    found = np.zeros(int(plain.max()) + 1, bool)
    found[plain[is_repeat]] = True
    found[_rest_of_name(index, vocabulary, plain, first, last)] = True
    return found


def weights_of(
    index: Index, vocabulary: Vocabulary, plain: Ints, units: Units, matching: Ints | None
) -> Weights:
    """A weight for each family of the units. `matching` has every row with the keyword, whatever the filters.

    Without those, the other posts are not looked at.
    """
    count = int(plain.max()) + 1
    rarity = np.ones(count)
    if matching is not None:
        elsewhere, others = index.usage.apart_from(index.signature[matching], vocabulary.keys)
        usual = np.bincount(plain, elsewhere, count) / (others + _FEW_POSTS)
        here = np.bincount(plain.take(vocabulary.words), minlength=count) / (len(vocabulary.edges) - 1)
        # Common elsewhere matters less for a word that is commoner still here.
        usual *= np.sqrt(np.minimum(usual / here, 2))
        rarity /= 1 + (usual / _COMMON) ** _STEEPNESS

    is_vague = np.ones(count, bool)
    is_short = vocabulary.keys.str.contains("^[a-z0-9]{1,2}$").to_numpy()
    is_vague[plain[vocabulary.is_content & ~vocabulary.is_vague & ~is_short]] = False
    one, other = units.parts.T
    is_phrase = other != NONE
    # "Help" says little, where "no help" says a good deal.
    clarity = np.where(is_vague[one] & ~is_phrase & ~units.is_negated, _VAGUE, 1)
    weights: Weights = np.where(is_phrase | units.is_negated, 1, rarity[one]) * clarity
    return weights


def _rest_of_name(index: Index, vocabulary: Vocabulary, plain: Ints, first: Ints, last: Ints) -> Ints:
    """The families that are to the keyword what "Gerais" is to "Minas"."""
    beside = np.concatenate([first - 1, last + 1])
    beside = beside[~np.isin(np.concatenate([first, last + 1]), vocabulary.edges)]
    # Only a name has a rest, and a sentence's first word has its capital for another reason.
    spelt = np.concatenate([first, beside])
    ids, which = np.unique(index.spelt[vocabulary.positions[spelt]], return_inverse=True)
    has_capital = index.spellings["text"].gather(ids).str.contains("^[A-ZÀ-Þ]").to_numpy()[which]
    if has_capital[: len(first)].mean() < _BESIDE:
        return beside[:0]
    families, times = tally(plain[vocabulary.words[beside[has_capital[len(first) :]]]])
    uses = np.bincount(plain.take(vocabulary.words))[families]
    found: Ints = families[(times >= _BESIDE * uses) & (times >= max(_FEWEST_BESIDE, 0.03 * len(first)))]
    return found
