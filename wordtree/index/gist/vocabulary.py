"""The words of some posts: their languages, their families, and which of them can name a branch."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints, Mask, bounds, ranges
from wordtree.index.index import Index
from wordtree.languages.lists import languages
from wordtree.text.families import family_names, vague_families
from wordtree.text.stop_words import stop_words

# A language is spoken here if this share of the posts is in it.
_SPOKEN = 0.02
# By how many stop words a post must show that it is not in the commonest language.
_MARGIN = 1.5
# Handles, addresses, amounts, emoji and single letters name no branch. One Han character may.
_IS_WORD = r"^#?(?:[a-zà-ɏͰ-ῼ가-힣][^@./$]+|[ぁ-鿿])$"


class Vocabulary:
    """The posts' words lie end to end. A `place` counts along them, and a `word` is a row of `keys`."""

    def __init__(self, index: Index, rows: Ints) -> None:
        starts = index.starts(rows)
        self.edges = bounds(index.ends[rows] - starts)
        """The place at which each post starts, and where the last ends."""
        self.positions = ranges(starts, np.diff(self.edges)).astype(np.min_scalar_type(-len(index.words)))
        written = index.words.take(self.positions)
        numbers = np.bincount(written, minlength=index.keys.height)
        ids = np.flatnonzero(numbers)
        numbers[ids] = np.arange(len(ids))
        self.words: Ints = numbers.astype(np.int32).take(written)
        self.keys = index.keys["key"].gather(ids)

        self.languages, self.language = self._languages()
        """The codes of those that are spoken here, the commonest first, and each place's among them."""
        negators = [word for code in self.languages for word in languages()[code].gist.negators]
        self.is_content: Mask = self.keys.str.contains(_IS_WORD).to_numpy() & ~self.among(
            [*stop_words(self.languages), *negators]
        )
        self.names = self._names()
        """The name of each word's family."""
        vague = [name for code in self.languages for name in vague_families(code)]
        self.is_vague: Mask = self.names.is_in(vague).to_numpy()

    def among(self, keys: Iterable[str]) -> Mask:
        """Which words are among these."""
        return self.keys.is_in(pl.Series(list(keys), dtype=pl.String).implode()).to_numpy()

    def _languages(self) -> tuple[list[str], Ints]:
        """Stop words tell languages apart well enough for this, and far more quickly than the detector."""
        codes, bits = _stop_word_bits()
        known = self.keys.replace_strict(bits, default=0, return_dtype=pl.UInt64).to_numpy()
        votes = (known >> np.arange(len(codes), dtype=np.uint64)[:, None] & np.uint64(1)).astype(np.int32)
        uses = np.bincount(self.words)
        first = int((votes @ uses).argmax())
        rivals = np.flatnonzero((votes * (1 - votes[first])) @ uses >= _SPOKEN * (len(self.edges) - 1))
        order = np.array([first, *rivals])
        if len(rivals):
            tallies = np.array(
                [np.add.reduceat(votes[each].take(self.words), self.edges[:-1]) for each in order]
            )
            winners = (tallies + _MARGIN * (order == first)[:, None]).argmax(axis=0)
            is_spoken = np.bincount(winners, minlength=len(order)) >= _SPOKEN * len(winners)
            if is_spoken[1:].any():
                is_spoken[0] = True
                numbers = (np.cumsum(is_spoken) - 1) * is_spoken
                return [codes[each] for each in order[is_spoken]], np.repeat(
                    numbers[winners].astype(np.uint8), np.diff(self.edges)
                )
        return [codes[first]], np.zeros(len(self.words), np.uint8)

    def _names(self) -> pl.Series:
        """A spelling is in one family, by the language that uses it most."""
        if len(self.languages) == 1:
            return family_names(self.keys, self.languages[0])
        count, names = len(self.languages), self.keys.clone()
        uses = np.bincount(self.words * count + self.language, minlength=count * len(names))
        homes = uses.reshape(-1, count).argmax(axis=1)
        for number, code in enumerate(self.languages):
            if len(own := np.flatnonzero(homes == number)):
                names = names.scatter(own, family_names(self.keys.gather(own), code))
        return names


@cache
def _stop_word_bits() -> tuple[list[str], dict[str, int]]:
    """The languages that have stop words, English first, and a bit for each that has a word."""
    codes = [code for code, language in languages().items() if language.stop_words.function_words]
    bits: dict[str, int] = {}
    for number, code in enumerate(codes):
        for word in languages()[code].stop_words.function_words:
            bits[word] = bits.get(word, 0) | 1 << number
    return codes, bits
