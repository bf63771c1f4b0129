"""Other forms of a keyword's words, and their exact letter case."""

import re
import unicodedata
from itertools import takewhile

import polars as pl
import Stemmer

from wordtree.languages.lists import languages
from wordtree.text.keyword import ANY, as_term
from wordtree.text.signs import unsigned

STEMMERS = {code: language.stemmer for code, language in languages().items() if language.stemmer}


def other_forms(keys: pl.Series, term: str, language: str) -> pl.Series:
    """Which keys have the term's Snowball stem in a language."""
    stemmer = Stemmer.Stemmer(STEMMERS[language])
    stem = stemmer.stemWord(term)
    # Stemming may respell the end of a word, but leaves its start alone.
    start = re.escape(term[: max(1, min(3, len(stem) - 1))])
    alike = keys.filter(keys.str.contains(f"^[#@]?{start}")).to_list()
    stems = stemmer.stemWords([as_term(key, term) for key in alike])
    return keys.is_in(
        pl.Series(
            [key for key, each in zip(alike, stems, strict=True) if each == stem], dtype=pl.String
        ).implode()
    )


def same_case(typed: str, written: str) -> bool:
    """Whether a word that matched a term also has the term's capitals, as far as the two are the same word."""
    typed, written = (unsigned(unicodedata.normalize("NFC", each)).lstrip("#@") for each in (typed, written))
    if ANY in typed:
        return _in_order(typed.split(ANY), written)
    shared = takewhile(lambda pair: pair[0].lower() == pair[1].lower(), zip(typed, written, strict=False))
    return all(one == other for one, other in shared)


def _in_order(parts: list[str], written: str) -> bool:
    at = len(parts[0])
    for part in parts[1:-1]:
        at = written.find(part, at)
        if at < 0:
            return False
        at += len(part)
    return written.startswith(parts[0]) and written[at:].endswith(parts[-1])
