"""The words that the bundled model knows, and the nearest of them to a word that it does not."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask
from wordtree.sentiment.array_folder import ArrayFolder
from wordtree.sentiment.spelling import CAPITALS, LETTERS, Packed, hashed, letters_of, skeletons

# Names and unknown words share one vector, so that no name can carry an opinion of its own.
NAME_ROW = 0

# A word's traits, as bits.
NAME = 1
NAME_IF_CAPITALISED = 2  # Claro, Spirit
PART_OF_NAMES = 4  # City, Bank: a name when capitalised beside another
JOINS_NAMES = 8  # of, da
STARTS_PAIR = 16  # best, as in Best Buy
VOUCHES = 32  # a sign that the post is in a language that the model reads
SEEMS_FOREIGN = 64  # known, but rare in those languages

_SHORTEST_STEM = 5
_SHORTEST_CAPITALISED_STEM = 9
_LONGEST_ENDING = 3
_HUMP = f"[{CAPITALS}]+[{LETTERS}]*|[{LETTERS}]+|[0-9]+"


@dataclass(frozen=True)
class Vocabulary(ArrayFolder):
    hashes: NDArray[np.uint64]
    """The known spellings, sorted."""
    rows: NDArray[np.int32]
    """The row of each spelling among the model's vectors."""
    traits: NDArray[np.uint8]
    """The traits of each row."""
    homes: NDArray[np.int8]
    """For each row, which of the model's languages it belongs to, or -1 if to several."""
    skeletons: Packed
    skeleton_rows: NDArray[np.int32]
    tag_words: Packed
    """The common words that a hashtag may be cut into, longest first."""
    name_pairs: NDArray[np.int64]
    """Two rows that make a name together, as `first * len(traits) + second`."""

    def find(self, words: Packed) -> NDArray[np.int32]:
        """The row of each word, or -1."""
        wanted = hashed(words)
        at = _places(self.hashes, wanted, wanted)
        return np.where(self.hashes[at] == wanted, self.rows[at], -1)

    def guess(self, words: pl.Series, capitalised: Mask) -> tuple[Ints, Mask]:
        """The rows of the words that unknown ones resemble, or -1, and which are the very same word.

        `pessimooo` is `péssimo`; failing that, `decepcionadérrimo` is read as a word that starts as it does.
        A capitalised word is probably a name, so it must come closer.
        """
        wanted = skeletons(words)
        after = _places(self.skeletons, wanted, wanted.view(">u8")[::2].astype(np.uint64))
        same = self.skeletons[after] == wanted
        rows = np.where(same, self.skeleton_rows[after], -1)
        shortest = np.where(capitalised, _SHORTEST_CAPITALISED_STEM, _SHORTEST_STEM)
        needed = np.maximum(shortest, np.ceil(np.strings.str_len(wanted) * 0.65))
        for neighbour in (after - 1, after):
            near = self.skeletons[neighbour]
            shared = (letters_of(near) == letters_of(wanted)).argmin(axis=1)
            better = ~same & (shared >= needed) & (shared >= np.strings.str_len(near) - _LONGEST_ENDING)
            rows[better] = self.skeleton_rows[neighbour[better]]
            needed[better] = shared[better] + 1
        return rows, same

    def cut_tags(self, tags: pl.Series) -> pl.Series:
        """The words in each hashtag, given without its `#`: by its capitals, or else by common words."""
        humps = tags.str.replace_all("([A-Z])([A-Z][a-z])", "$1 $2").str.extract_all(_HUMP)
        # One short word with a capital is likelier to be a name than several words.
        plain = ((humps.list.len() == 1) & ~tags.str.contains("^[A-Z][a-z]{0,9}$")).arg_true()
        if plain.is_empty():
            return humps
        letters = tags.gather(plain).str.to_lowercase()
        common = pl.Series(self.tag_words.tolist(), dtype=pl.Binary).cast(pl.String)
        words = letters.str.extract_many(common.implode(), leftmost=True)
        whole = (words.list.join("") == letters) & (words.list.len() * 2.5 <= letters.str.len_chars())
        choice = np.arange(len(tags))
        choice[plain.filter(whole).to_numpy()] = len(tags) + np.arange(int(whole.sum()))
        return pl.concat([humps, words.filter(whole)]).gather(choice)


def _places(known: NDArray[Any], wanted: NDArray[Any], rank: NDArray[np.uint64]) -> Ints:
    """Where each value falls among sorted ones. Searching in order of `rank` is several times faster."""
    order = rank.argsort()
    places = np.empty(len(wanted), np.intp)
    places[order] = np.searchsorted(known, wanted[order])
    return places.clip(max=len(known) - 1)
