"""Word families: a word's forms and safe synonyms go by one name, as "luggage" and "bags" go by "bag"."""

from functools import cache

import polars as pl
import Stemmer

from wordtree.languages.lists import languages


def family_names(keys: pl.Series, language: str) -> pl.Series:
    """The name of each key's family in a language. A hashtag is in the family of its word."""
    words = keys.str.strip_prefix("#")
    names = _stems(words, language).replace(_synonyms(language))
    return words.replace_strict(_apart(language), default=names) if _apart(language) else names


@cache
def vague_families(language: str) -> list[str]:
    return family_names(pl.Series(languages()[language].gist.vague, dtype=pl.String), language).to_list()


def _stems(words: pl.Series, language: str) -> pl.Series:
    known = languages()[language]
    # Many type without accents.
    words = words.str.normalize("NFD").str.replace_all(r"([a-z])[\x{300}-\x{36F}]+", "$1")
    for ending, meant in known.gist.endings.items():
        words = words.str.replace(rf"(..){ending}$", f"${{1}}{meant}")
    if not known.stemmer:
        return words
    # Without its cache, as each word comes once.
    return pl.Series(Stemmer.Stemmer(known.stemmer, 0).stemWords(words.to_list()), dtype=pl.String)


@cache
def _synonyms(language: str) -> dict[str, str]:
    groups = languages()[language].gist.synonyms
    words = pl.Series([word for group in groups for word in group], dtype=pl.String)
    stems = dict(zip(words, _stems(words, language), strict=True))
    return {stems[word]: stems[group[0]] for group in groups for word in group}


@cache
def _apart(language: str) -> dict[str, str]:
    # The sign keeps the name from being any stem.
    return {word: f"={group[0]}" for group in languages()[language].gist.apart for word in group}
