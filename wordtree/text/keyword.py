"""Keyword syntax: words and phrases, `*` within a word or for a whole one, and `|` between alternatives."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.text.signs import AFTER, BEFORE, signs_for, unsigned
from wordtree.text.tokens import tokenise
from wordtree.text.words import words_of

MAX_CHARACTERS = 1000
MAX_WORDS = 100
MAX_PATTERNS = 10
ANY = "*"
# A letter that nobody types stands in for `*`, so that the tokeniser keeps it inside its word.
_STAR = "\ua66e"
# In a post with one of these, a word's key may not be a plain piece of the text.
_RESPELT_AS_ASCII = r"[\x{AD}\x{200C}\x{2060}ßẞİ\x{307}]"
_RESPELT = (
    r"[\p{M}--[\x{FE0E}\x{FE0F}]]|[\x{374}\x{958}-\x{C00}\x{F40}-\x{FBF}\x{1100}-\x{11FF}"
    r"\x{1F00}-\x{1FFF}\x{F900}-\x{FB4F}\x{2F800}-\x{2FA1F}]"
)


@dataclass(frozen=True)
class Keyword:
    """What was typed, and for each alternative the keys of its words."""

    text: str
    phrases: tuple[tuple[str, ...], ...]
    typed: tuple[tuple[str, ...], ...] = ()
    """The same words as they were typed."""

    @property
    def is_literal(self) -> bool:
        return len(self.phrases) == 1 and not any(ANY in term for term in self.phrases[0])

    def may_match(self, texts: pl.Series) -> pl.Series:
        """A quick test, true for every text with a hit and for few others."""
        clues = "|".join(pl.escape_regex(_clue(phrase)) for phrase in self.phrases)
        respelt = _RESPELT_AS_ASCII if clues.isascii() else f"{_RESPELT_AS_ASCII}|{_RESPELT}"
        wanted = pl.first().str.contains(f"(?i:{clues})|{respelt}")
        return texts.to_frame().lazy().select(wanted).collect().to_series()


def parse_keyword(text: str) -> Keyword:
    """Read a keyword, or raise `WordtreeError`."""
    if not isinstance(text, str):
        raise WordtreeError(
            "A keyword is one string, not {value}. Try 'tea', or 'tea|coffee' for either.",
            value=repr(text)[:60],
        )
    return _parsed(text)


@lru_cache(maxsize=4096)
def _parsed(text: str) -> Keyword:
    if len(text) > MAX_CHARACTERS:
        raise WordtreeError(
            "The keyword is over {most} characters long. Try a shorter one.", most=MAX_CHARACTERS
        )
    text = " ".join(text.encode(errors="replace").decode().split())
    phrases, typed = (
        tuple(tuple(re.sub(f"{_STAR}+", ANY, word) for word in words) for words in column)
        for column in _words_of(text.replace(ANY, _STAR).split("|"))
    )
    if not all(set(phrase) - {ANY} for phrase in phrases):
        raise WordtreeError(
            "The keyword {keyword} needs a word, number or emoji on each side of every |. "
            "Try tea, 'green tea', 'tea*' or 'tea|coffee'."
            if len(phrases) > 1
            else "The keyword {keyword} needs a word, number or emoji. "
            "Try tea, 'green tea', 'tea*' or 'tea|coffee'.",
            keyword=repr(text),
        )
    terms = [term for phrase in phrases for term in phrase]
    if len(terms) > MAX_WORDS or sum(ANY in term for term in terms) > MAX_PATTERNS:
        raise WordtreeError(
            "A keyword may have up to {most} words, {stars} of them with *. Try a shorter one.",
            most=MAX_WORDS,
            stars=MAX_PATTERNS,
        )
    return Keyword(text, phrases, typed)


def either_of(keywords: Iterable[Keyword]) -> Keyword:
    """One keyword that matches wherever any of these does."""
    return Keyword("", tuple(dict.fromkeys(phrase for keyword in keywords for phrase in keyword.phrases)))


@lru_cache(maxsize=256)
def phrase_keys(phrase: str) -> tuple[str, ...]:
    """The keys of a phrase's words."""
    return _words_of([phrase])[0][0]


def _words_of(phrases: list[str]) -> list[list[tuple[str, ...]]]:
    """The keys of each phrase's words, and then the words as they are written."""
    # The comma keeps a phrase that starts with "RT @name" whole.
    tokens = tokenise(pl.Series([f", {phrase}" for phrase in phrases]))
    words = words_of(tokens)
    columns = (tokens.forms[name].gather(tokens.pieces[words.pieces]).to_list() for name in ("key", "text"))
    return [[tuple(column[start:end]) for start, end in pairwise(words.starts)] for column in columns]


def keys_matched(term: str) -> list[str]:
    """The keys that a term without `*` matches. A plain word also matches its tag, its handle and its signs."""
    before, after = signs_for(term) if unsigned(term) == term else (("",), ("",))
    return [start + term + end for start in (*before, *_marks(term)) for end in after]


def matching_keys(keys: pl.Series, term: str) -> pl.Series:
    """Which keys one term of a keyword matches."""
    if ANY not in term:
        return keys.is_in(keys_matched(term))
    before, after = (BEFORE, AFTER) if unsigned(term) == term else (("",), ("",))
    start, end = ("|".join(map(pl.escape_regex, each)) for each in ((*before, *_marks(term)), after))
    pattern = ".*".join(pl.escape_regex(part) for part in term.split(ANY))
    return keys.str.contains(f"^(?:{start}){pattern}(?:{end})$")


def as_term(written: str, term: str) -> str:
    """A word as it was written, less the `#`, `@` or signs that the term which matched it lacks."""
    if _marks(term) and written[0] in "#@":
        written = written[1:]
    return unsigned(written) if unsigned(term) == term else written


def _marks(term: str) -> str:
    return "" if term[0] in "#@" else "#@"


def _clue(phrase: tuple[str, ...]) -> str:
    """The longest run of characters that any spelling of the phrase must contain."""
    runs = [run for term in phrase for run in re.findall(r"[^\W_]+|[^*']", unsigned(term))]
    return max(runs, key=len, default="")
