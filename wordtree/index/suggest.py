"""Words to offer: completions of what is being typed, and near words for a keyword with no hits."""

import difflib
import re
import unicodedata

import polars as pl

from wordtree.index.corpus import Corpus
from wordtree.text.keyword import ANY, Keyword, matching_keys, phrase_keys
from wordtree.text.signs import unsigned

_CANDIDATES = 5000


def completions(corpus: Corpus, typed: str, limit: int = 8) -> list[str]:
    """The commonest ways to finish the last word of what was typed."""
    head, _, last = typed.rpartition(" ")
    start = last if last in ("#", "@") else "".join(phrase_keys(last))
    if not start:
        return []
    words = _counted(corpus).filter(pl.col("key").str.starts_with(start))
    best = words.top_k(limit, by=["count", "key"], reverse=[False, True])
    return [f"{head} {key}".strip() for key in best.sort(["count", "key"], descending=[True, False])["key"]]


def near_keywords(corpus: Corpus, keyword: Keyword, limit: int = 3) -> tuple[str, ...]:
    """The keyword with its unknown words respelt as words that the posts have."""
    # As people write alternatives elsewhere.
    alternatives = [each for each in re.split(r" OR | OU |[,;] *", keyword.text) if phrase_keys(each)]
    if len(alternatives) > 1:
        return ("|".join(alternatives),)
    words = _counted(corpus)
    choices = [
        [term] if ANY in term or matching_keys(words["key"], term).any() else _near(words, term, limit)
        for term in keyword.phrases[0][:10]
    ]
    if not all(choices):
        return ()
    respelt = (tuple(near[min(rank, len(near) - 1)] for near in choices) for rank in range(limit))
    return tuple(" ".join(phrase) for phrase in dict.fromkeys(respelt) if phrase != keyword.phrases[0][:10])


def _counted(corpus: Corpus) -> pl.DataFrame:
    return corpus.keys.with_columns(count=corpus.word_counts).filter(pl.col("count") > 0)


def _near(words: pl.DataFrame, term: str, limit: int) -> list[str]:
    if unsigned(term) != term and matching_keys(words["key"], unsigned(term)).any():
        return [unsigned(term)]
    bare = _unaccented(term)
    key = pl.col("key")
    alike = words.filter(
        key.str.len_chars().is_between(len(term) - 2, len(term) + 2),
        key.str.contains_any([bare[:2], bare[1:3] or bare, bare[-2:], term[:2]])
        | key.str.starts_with(term[0]),
    ).sort(["count", "key"], descending=[True, False])
    matcher = difflib.SequenceMatcher(b=bare)
    scored = []
    for word, count in alike.head(_CANDIDATES).iter_rows():
        matcher.set_seq1(_unaccented(word))
        if matcher.quick_ratio() >= 0.74 and matcher.ratio() >= 0.74:
            # A common word is a likelier meaning than a slightly closer typo that somebody else made.
            scored.append((-matcher.ratio() - 0.02 * min(count.bit_length(), 8), word))
    return [word for _, word in sorted(scored)[:limit]]


def _unaccented(word: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", word) if not unicodedata.combining(char))
