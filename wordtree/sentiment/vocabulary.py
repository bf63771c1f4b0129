"""The words that the bundled model knows, and the nearest of them to a word that it does not.

Spellings are sorted arrays of fixed width, which can be searched straight from the disk.
"""

from dataclasses import dataclass, fields
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.arrays import Ints

WIDTH = 16
# Names and unknown words share one vector, so that no name can carry an opinion of its own.
NAME_ROW = 0

# A word's traits, as bits.
NAME_IF_CAPITALISED = 1  # Claro, Spirit
PART_OF_NAMES = 2  # King, Party: a name when capitalised beside another
JOINS_NAMES = 4  # of, da
STARTS_PAIR = 8  # best, as in Best Buy
VOUCHES = 16  # a sign that the post is in a language that the model reads
NAME = 32  # a name that has a row only so that it can be half of a pair

_SHORTEST_STEM = 5
_SHORTEST_CAPITALISED_STEM = 9


@dataclass(frozen=True)
class Vocabulary:
    spellings: NDArray[np.bytes_]
    rows: NDArray[np.int32]
    """The row of each spelling among the model's vectors."""
    traits: NDArray[np.uint8]
    """The traits of each row."""
    skeletons: NDArray[np.bytes_]
    skeleton_rows: NDArray[np.int32]
    tag_words: NDArray[np.bytes_]
    """The common words that a hashtag may be cut into, longest first."""
    name_pairs: NDArray[np.int64]
    """Two rows that make a name together, as `first * len(traits) + second`."""

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        return cls(
            *(np.asarray(np.load(folder / f"{field.name}.npy", mmap_mode="r")) for field in fields(cls))
        )

    def save(self, folder: Path) -> None:
        for field in fields(self):
            np.save(folder / f"{field.name}.npy", getattr(self, field.name))

    def find(self, spellings: pl.Series) -> Ints:
        """The row of each spelling, or -1."""
        return _find(self.spellings, self.rows, packed(spellings))

    def guess(self, spellings: pl.Series, capitalised: NDArray[np.bool_]) -> tuple[Ints, NDArray[np.bool_]]:
        """The rows of the words that unknown spellings resemble, or -1, and which are the very same word.

        `pessimooo` is `péssimo`; failing that, `decepcionadérrimo` is read as a word that starts as it does.
        A capitalised word is probably a name, so it must come closer.
        """
        wanted = packed(spellings.to_frame("word").select(skeleton(pl.col("word")))["word"])
        rows = _find(self.skeletons, self.skeleton_rows, wanted)
        same = rows >= 0
        after = np.searchsorted(self.skeletons, wanted).clip(1, len(self.skeletons) - 1)
        shortest = np.where(capitalised, _SHORTEST_CAPITALISED_STEM, _SHORTEST_STEM)
        needed = np.maximum(shortest, np.ceil(np.strings.str_len(wanted) * 0.65))
        for neighbour in (after - 1, after):
            near = self.skeletons[neighbour]
            shared = (_letters(near) == _letters(wanted)).argmin(axis=1)
            better = ~same & (shared >= needed) & (shared >= np.strings.str_len(near) - 3)
            rows[better] = self.skeleton_rows[neighbour[better]]
            needed[better] = shared[better] + 1
        return rows, same

    def cut_tags(self, tags: pl.Series) -> pl.Series:
        """The words in each hashtag, given without its `#`: by its capitals, or else by common words."""
        tag = pl.col("tag")
        humps = tag.str.replace_all(r"(\p{Lu})(\p{Lu}\p{Ll})", "$1 $2").str.extract_all(
            r"\p{Lu}+\p{Ll}*|\p{Ll}+|\d+"
        )
        letters = tag.str.to_lowercase()
        common = pl.Series(self.tag_words.tolist(), dtype=pl.Binary).cast(pl.String)
        table = tags.to_frame("tag").with_columns(
            humps=humps, words=letters.str.extract_many(common.implode(), leftmost=True)
        )
        words = pl.col("words")
        whole = (words.list.join("") == letters) & (words.list.len() * 2.5 <= tag.str.len_chars())
        run_together = whole & (pl.col("humps").list.len() == 1) & ~tag.str.contains(r"^\p{Lu}\p{Ll}{0,9}$")
        return table.select(pl.when(run_together).then(words).otherwise("humps")).to_series()


def spelling(key: pl.Expr) -> pl.Expr:
    """A token's key without the variety that says nothing more: `#`, skin tones, long numbers and runs."""
    key = key.str.strip_prefix("#")
    simpler = {
        r"(.)[\p{Emoji_Modifier}\x{200D}].*": "$1",
        r"^(?:10/10|100)$": "💯",
        r"\d[\d.,:/]+": "00",
        r"^[!?]*(?:!\?|\?!)[!?]*$": "?!",
        r"^(\.\.\.|!!|\?\?|[:;=]'?-?(?:\)\)|\(\(|DD)|</?3)[.!?()D3]+$": "$1",
        r"^(?:…|\.\.)$": "...",
        r"^[“”„«»]$": '"',
        r"^(?:k{3,}|(?:rs){2,}r?|a?(?:h+[aeu]+){3,}h*|a?(?:j+[ae]+){3,}j*)$": "hahaha",
    }
    for pattern, simple in simpler.items():
        key = key.str.replace_all(pattern, simple)
    return key


def skeleton(word: pl.Expr) -> pl.Expr:
    """A word without the accents, apostrophes and doubled letters that people drop or add."""
    bare = word.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[\p{M}']", "")
    doubles = {letter * 2: letter for letter in ascii_lowercase}
    for _ in range(5):  # each pass halves a run
        bare = bare.str.replace_many(doubles)
    return bare


def packed(words: pl.Series) -> NDArray[np.bytes_]:
    return np.array(words.cast(pl.Binary).to_list(), f"S{WIDTH}")


def _letters(words: NDArray[np.bytes_]) -> NDArray[np.uint8]:
    return words.view(np.uint8).reshape(-1, WIDTH)


def _find(known: NDArray[np.bytes_], rows: NDArray[np.int32], wanted: NDArray[np.bytes_]) -> Ints:
    at = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    return np.where(known[at] == wanted, rows[at], -1)
