"""Feeling towards a keyword: the sentiment of the clause that it stands in.

In "I hate Acme but love Bolt" the post is mixed, and each clause is clear. A clause that says nothing itself
takes the feeling of its post, unless a word of contrast sets it apart from the rest.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.arrays import Ints, bounds
from wordtree.index.corpus import Corpus
from wordtree.index.segment import in_batches
from wordtree.sentiment.scores import NEUTRAL, UNSCORED
from wordtree.text import tokenise
from wordtree.text.grammar import CONTRASTS, JOINERS, PRONOUNS
from wordtree.text.words import words_of

# How sure a clause must be to overrule its post.
_SURE = 0.7


def feeling_towards(corpus: Corpus, first: Ints, last: Ints) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """The sentiment towards each hit, and the confidence in it."""
    rows = corpus.rows_at(first)
    whole, start = corpus.scores(rows), corpus.starts(rows)
    hits = corpus.posts.select("text", "lang", "_key")[rows].with_columns(
        first=first - start, last=last - start
    )
    found = pl.concat(list(in_batches("Scoring clauses", hits, lambda batch: _scored_clauses(corpus, batch))))
    label, confidence, set_apart = (column.to_numpy() for column in found)
    speaks = (set_apart | ((label != NEUTRAL) & (confidence >= _SURE))) & (label != UNSCORED)
    speaks &= (whole.sentiment != UNSCORED) & ~corpus.corrected(rows)
    return np.where(speaks, label, whole.sentiment), np.where(speaks, confidence, whole.confidence)


def _scored_clauses(corpus: Corpus, hits: pl.DataFrame) -> pl.DataFrame:
    tokens = tokenise(hits["text"], offsets=True)
    assert tokens.offsets is not None
    words, keys = words_of(tokens), tokens.forms["key"]

    def among(wanted: frozenset[str]) -> NDArray[np.bool_]:
        return keys.is_in(list(wanted)).to_numpy().take(tokens.pieces)

    contrast, ends = among(CONTRASTS), tokens.forms["ends"].to_numpy().take(tokens.pieces)
    # A joiner inside a word, as in "well-made", parts nothing.
    lengths = tokens.forms["text"].str.len_chars().to_numpy().take(tokens.pieces)
    spaced = np.append(tokens.offsets[1:] > (tokens.offsets + lengths)[:-1], True)
    opens = np.zeros(len(tokens.pieces) + 1, bool)
    opens[1:] = contrast | ends | (among(JOINERS) & spaced)
    clauses = np.union1d(np.flatnonzero(opens), tokens.starts)
    pronouns_before: Ints = bounds(among(PRONOUNS))[clauses]
    has_pronoun = np.append(pronouns_before[1:] > pronouns_before[:-1], False)
    clauses = np.union1d(clauses[~has_pronoun], tokens.starts)

    first, last = (words.pieces[words.starts[:-1] + hits[name].to_numpy()] for name in ("first", "last"))
    low, high = (
        clauses[np.searchsorted(clauses, first, "right") - 1],
        clauses[np.searchsorted(clauses, last, "right")],
    )
    before, after = contrast[low - 1] & (low > tokens.starts[:-1]), contrast[high - 1] & (high - 1 > last)
    high -= after
    begin, end = tokens.offsets[low], (tokens.offsets + lengths)[high - 1]
    clause = tokens.texts.str.slice(pl.Series(begin), pl.Series(end - begin))
    scores = corpus.score_texts(hits.with_columns(text=clause))
    return pl.DataFrame(
        {"label": scores.sentiment, "confidence": scores.confidence, "set_apart": before | after}
    )
