"""The words and short phrases of a sample of posts, numbered so that they can be counted as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints, Mask, run_starts, tally
from wordtree.common.cached import cached
from wordtree.stats.handles import private_words
from wordtree.stats.selection import Selection, positions_of
from wordtree.text.keyword import ANY, Keyword, matching_keys
from wordtree.text.patterns import EMOJI
from wordtree.text.signs import unsigned_keys
from wordtree.text.words import NO_BREAK, SOMEONE

# Terms are looked for among this many posts, and those that are chosen are then counted in them all.
SAMPLE = 30_000
# A term's code holds up to three words, each of this many bits.
_BITS = 21
_UNSPACED = r"^[\p{Han}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"

# A term as the keys of its words.
Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Wanted:
    """Which words may be terms: never those that were searched for, and private ones only if asked for."""

    keywords: Sequence[Keyword] = ()
    handles: bool = False
    forms: Sequence[str] = ()
    """The keys of the other forms that the keywords matched."""


class Bag:
    """As in a search, `tea`, `#tea` and `@tea` are one word. So are all private words, which make no term.

    Words are numbered in the order of their keys.
    """

    def __init__(self, selection: Selection, rows: Ints, wanted: Wanted) -> None:
        corpus = selection.corpus
        self.rows, self.wanted = rows, wanted
        self.positions, self.posts = positions_of(corpus, rows)
        written = corpus.words[self.positions]
        used, counts = tally(written)
        private = np.zeros(len(written), bool)
        if not wanted.handles:
            private, _ = private_words(corpus, rows, written, wanted.keywords)
        hidden = np.bincount(used.searchsorted(written[private]), minlength=len(used))
        keys = pl.concat([corpus.keys["key"].gather(used), pl.Series([SOMEONE])])
        self.written = keys.to_frame().with_columns(
            count=np.append(counts - hidden, 0), hidden=np.append(hidden, 0), word=_word_of(pl.col("key"))
        )
        """Each key, how often it may be shown, and how often it is private."""
        vocabulary = _vocabulary(self.written, selection.stop_words, wanted)
        self.keys = vocabulary["word"]
        self.usable, self.content, self.alone = (
            vocabulary[name].to_numpy() for name in ("usable", "content", "alone")
        )
        numbers = np.zeros(corpus.keys.height + 1, np.int64)
        numbers[np.append(used, -1)] = self.written["word"].rank("dense").to_numpy() - 1
        self.words = numbers[np.where(private, -1, written)]
        self.joined: Mask = corpus.break_after[self.positions] == NO_BREAK
        """Whether a word's sentence goes on after it."""

    @cached
    def _terms(self) -> tuple[Ints, Ints, Ints]:
        """The codes of the terms in order, and the term and post of each use of one."""
        words, content = self.words + 1, self.content[self.words]
        ones = np.flatnonzero(self.alone[self.words])
        opening = np.flatnonzero(content & self.joined)
        twos = opening[content[opening + 1] & (words[opening] != words[opening + 1])]
        threes = opening[self.joined[opening + 1] & self.usable[self.words[opening + 1]]]
        threes = threes[content[threes + 2] & (words[threes] != words[threes + 2])]
        codes = np.concatenate(
            [
                words[ones] << 2 * _BITS,
                words[twos] << 2 * _BITS | words[twos + 1] << _BITS,
                words[threes] << 2 * _BITS | words[threes + 1] << _BITS | words[threes + 2],
            ]
        )
        distinct, terms = np.unique(codes, return_inverse=True)
        return distinct, terms, self.posts[np.concatenate([ones, twos, threes])]

    @cached
    def _in_posts(self) -> tuple[Ints, Ints]:
        _, terms, posts = self._terms
        pairs = np.sort(terms << 32 | posts)
        pairs = pairs[run_starts(pairs)]
        return pairs >> 32, pairs & 0xFFFFFFFF

    @cached
    def parts(self) -> Ints:
        """The three words of each term, with -1 for those that it lacks."""
        shifts = np.array([2 * _BITS, _BITS, 0])
        parts: Ints = (self._terms[0][:, None] >> shifts & (1 << _BITS) - 1) - 1
        return parts

    def uses(self) -> Ints:
        """How often each term occurs."""
        return np.bincount(self._terms[1], minlength=len(self.parts))

    def frequency(self, among: Mask | None = None) -> Ints:
        """How many of the posts have each term."""
        terms, posts = self._in_posts
        return np.bincount(terms if among is None else terms[among[posts]], minlength=len(self.parts))

    def phrase(self, term: int) -> Phrase:
        return tuple(self.keys[word] for word in self.parts[term].tolist() if word >= 0)

    def pieces_of_phrases(self, frequency: Ints) -> Mask:
        """The terms that are seldom seen outside a longer one, as "orchard" is outside "salt orchard"."""
        parts, codes = self.parts, self._terms[0]
        of_word = np.zeros(len(self.keys), np.int64)
        of_word[parts[parts[:, 1] < 0, 0]] = frequency[parts[:, 1] < 0]
        longer = np.flatnonzero((parts[:, 1] >= 0) & (frequency > 1))
        first, middle, last = parts[longer].T
        end = np.where(last < 0, middle, last)
        # Only a phrase that holds together may stand for its words.
        firm = frequency[longer] >= 0.4 * np.maximum(of_word[first], of_word[end])
        pieces = np.zeros(len(codes), bool)
        for left, right in ((first, -1), (middle, -1), (end, -1), (first, middle), (middle, last)):
            code = (left + 1) << 2 * _BITS | (right + 1) << _BITS
            piece = np.searchsorted(codes, code).clip(max=len(codes) - 1)
            inside = firm & (codes[piece] == code) & (piece != longer)
            pieces[piece[inside & (frequency[longer] >= 0.7 * frequency[piece])]] = True
        return pieces


def _word_of(key: pl.Expr) -> pl.Expr:
    return key.str.replace(r"^[#@]([\p{L}\p{N}_])", "$1")


def _vocabulary(written: pl.DataFrame, stops: frozenset[str], wanted: Wanted) -> pl.DataFrame:
    """Each word, and whether it is `usable` inside a phrase, `content` enough to end one, or a term `alone`."""
    searched = written["key"].is_in(pl.Series(wanted.forms, dtype=pl.String).implode())
    for term in {term for each in wanted.keywords for phrase in each.phrases for term in phrase} - {ANY}:
        searched |= matching_keys(written["key"], term)
    word = pl.col("word")
    words = (
        written.with_columns(searched=searched)
        .group_by("word")
        .agg(pl.col("searched").any(), private=pl.col("hidden").sum() >= pl.col("count").sum())
        .sort("word")
    )
    bare = pl.lit(unsigned_keys(words["word"]))
    stop, emoji = word.is_in(list(stops)), word.str.contains(f"^(?:{EMOJI})$")
    spelt = bare.str.contains(r"^[\p{L}\p{N}_$]") & ~word.str.contains(r"[*|]")
    usable = spelt & (stop | ~pl.col("searched")) & ~pl.col("private")
    long = word.str.contains(r"\p{L}.*\p{L}|\p{L}[\p{N}+#]") & ~bare.str.contains(r"^[0-9:.]+[a-z]{1,2}$")
    content = usable & ~stop & (long | word.str.contains(_UNSPACED))
    return words.select(
        "word", usable=usable, content=content, alone=content & long | emoji & ~pl.col("searched")
    )
