"""The units that can name a branch: each use of a word, of a fixed phrase, or of either with its negator."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints, Mask, run_starts, tally
from wordtree.index.gist.vocabulary import Vocabulary
from wordtree.index.index import Index
from wordtree.languages.lists import languages
from wordtree.text.words import NO_BREAK

NONE = -1
# Two words are a fixed phrase if they are together this often, and for this share of the uses of each.
_FEWEST_USES, _FIXED = 3, 0.5
# Or for half that share, if the rarer is hardly seen without the other.
_BOUND = 0.85
_WORDING = 0.45
_NEGATION_REACH = 4


@dataclass(frozen=True)
class Units:
    """In the order of the posts, and never overlapping. Families are numbered in the order of their names."""

    first: Ints
    last: Ints
    """Places in the vocabulary's posts. A negated unit starts at its negator."""
    family: Ints
    # By family:
    names: pl.Series
    parts: Ints
    """The one or two plain families that it is made of, as `find_units` was given them, or else `NONE`."""
    is_negated: Mask


def find_units(index: Index, vocabulary: Vocabulary, plain: Ints, names: pl.Series, usable: Mask) -> Units:
    """`plain` gives each word's family, which is a row of `names`. Only `usable` ones make units."""
    families = plain.astype(np.int32).take(vocabulary.words)
    goes_on: Mask = index.break_after.take(vocabulary.positions) == NO_BREAK
    is_unit = (vocabulary.is_content & usable[plain]).take(vocabulary.words)

    opens, closes, heads = _phrases(vocabulary, plain, families, is_unit, goes_on, usable)
    is_unit[opens], is_unit[closes] = True, False
    first = np.flatnonzero(is_unit)
    phrases = first.searchsorted(opens)
    last, one, other = first.copy(), families[first].astype(np.int64), np.full(len(first), NONE)
    last[phrases] = closes
    one[phrases] = np.where(heads == NONE, families[opens], heads)
    other[phrases] = np.where(heads == NONE, families[closes], NONE)

    start = _negated_from(vocabulary, first, np.append(-1, last[:-1])[: len(last)], goes_on)
    codes = (one * (len(names) + 1) + other + 1) * 2 + (start < first)
    distinct, _ = tally(codes)
    parts = np.stack(np.divmod(distinct // 2, len(names) + 1), axis=1) - [0, 1]
    is_negated = distinct % 2 == 1
    words = pl.concat([names, pl.Series([""])])
    negation = pl.Series(["", "¬"]).gather(distinct % 2)
    written = negation + words.gather(parts[:, 0]) + " " + words.gather(parts[:, 1])
    return Units(start, last, distinct.searchsorted(codes), written, parts, is_negated)


def _phrases(
    vocabulary: Vocabulary, plain: Ints, families: Ints, is_unit: Mask, goes_on: Mask, usable: Mask
) -> tuple[Ints, Ints, Ints]:
    """The first and last place of each use of a fixed phrase, and the word's family that it is in, if any."""
    known = [languages()[code].gist for code in vocabulary.languages]
    count, places = len(usable), np.flatnonzero(is_unit)
    one, other = places[:-1], places[1:]
    is_link = vocabulary.among(word for each in known for word in each.links)
    together = (other == one + 1) | ((other == one + 2) & is_link[vocabulary.words[one + 1]])
    together &= goes_on[one] & goes_on[other - 1] & (families[one] != families[other])
    one, other = one[together], other[together]
    pairs = families[one].astype(np.int64) * count + families[other]
    distinct, times = tally(pairs)
    uses = np.bincount(families[places], minlength=count)
    rarer, commoner = np.sort([uses[distinct // count], uses[distinct % count]], axis=0)
    is_bound = (times >= _FIXED * commoner) | ((times >= _BOUND * rarer) & (times >= _FIXED / 2 * commoner))
    # "West Africa" is a wording of "Africa", where "West" has no other use. "New York" is not one of "new".
    head = np.where(uses[distinct // count] == commoner, distinct // count, distinct % count)
    is_wording = (times >= _BOUND * rarer) & (times >= _WORDING * commoner)
    head[~is_wording | np.isin(head, plain[vocabulary.is_vague])] = NONE
    is_fixed = np.isin(pairs, distinct[(times >= _FEWEST_USES) & is_bound])

    closes, heads = np.zeros(len(families), np.int32), np.full(len(families), NONE, np.int32)
    closes[one[is_fixed]], heads[one[is_fixed]] = (
        other[is_fixed],
        head[distinct.searchsorted(pairs[is_fixed])],
    )
    listed = _listed(vocabulary, plain, [phrase for each in known for phrase in each.phrases], goes_on)
    listed = listed[usable[families[listed]] & usable[families[listed + 1]]]
    closes[listed], heads[listed] = listed + 1, NONE
    opens = np.flatnonzero(closes)
    closes = closes[opens]
    # Of phrases that overlap in a chain, every other one is taken.
    chains = run_starts(np.cumsum(opens > np.append(-1, closes[:-1])[: len(opens)]))
    along = np.arange(len(opens)) - np.repeat(chains, np.diff(chains, append=len(opens)))
    opens, closes = opens[along % 2 == 0], closes[along % 2 == 0]
    return opens, closes, heads[opens]


def _listed(vocabulary: Vocabulary, plain: Ints, phrases: list[str], goes_on: Mask) -> Ints:
    """Where the languages' own phrases start, in any form of their words."""
    spelt = [phrase.split() for phrase in phrases]
    present = np.flatnonzero(vocabulary.among(word for phrase in spelt for word in phrase))
    family = dict(zip(vocabulary.keys.gather(present), plain[present].tolist(), strict=True))
    pairs = np.array(
        [[family[one], family[other]] for one, other in spelt if {one, other} <= family.keys()], int
    )
    if not len(pairs):
        return np.empty(0, np.int64)
    places = np.flatnonzero(np.isin(plain, pairs[:, 0]).take(vocabulary.words) & goes_on)
    found = plain[vocabulary.words[places]] << 32 | plain[vocabulary.words[places + 1]]
    return places[np.isin(found, pairs[:, 0] << 32 | pairs[:, 1])]


def _negated_from(vocabulary: Vocabulary, first: Ints, earlier: Ints, goes_on: Mask) -> Ints:
    """Where each unit's negator is, or else its own first place. `earlier` is where the unit before it ends."""
    known = [languages()[code].gist for code in vocabulary.languages]
    negates = np.array([vocabulary.among(each.negators) for each in known])
    is_between = np.array([vocabulary.among(each.negated_across) for each in known])
    start, looking = first.copy(), np.arange(len(first))
    for back in range(1, _NEGATION_REACH + 1):
        places = first[looking] - back
        looking = looking[(places > earlier[looking]) & goes_on[places]]
        places = first[looking] - back
        word = vocabulary.language[places], vocabulary.words[places]
        start[looking[negates[word]]] = places[negates[word]]
        looking = looking[is_between[word] & ~negates[word]]
    return start
