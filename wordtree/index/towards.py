"""Feeling towards a keyword: the sentiment of the clause that it stands in.

In "I hate Acme but love Bolt" the post is mixed, and each clause is clear. A clause that says nothing itself
takes the feeling of its post, unless a word of contrast sets it apart from the rest.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, bounds, number
from wordtree.index.corpus import Corpus
from wordtree.index.segment import in_batches
from wordtree.languages.lists import pooled
from wordtree.sentiment.scores import NEUTRAL, UNSCORED
from wordtree.text import tokenise
from wordtree.text.words import words_of

_CONTRASTS = pooled(lambda language: language.grammar.contrasts)
_JOINERS = (*pooled(lambda language: language.grammar.joiners), *",;-–—")
_PRONOUNS = pooled(lambda language: language.grammar.pronouns)
# How sure a clause must be to overrule its post.
_SURE = 0.7
# A clause that runs on is cut to so many pieces on each side of the keyword.
_REACH = 100


def feeling_towards(corpus: Corpus, first: Ints, last: Ints) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """The sentiment towards each hit, and the confidence in it."""
    rows = corpus.rows_at(first)
    whole, start = corpus.scores(rows), corpus.starts(rows)
    hits = corpus.posts.select("text", "lang", "_key")[rows].with_columns(
        row=rows, first=first - start, last=last - start
    )
    found = pl.concat(list(in_batches("Scoring clauses", hits, lambda batch: _scored_clauses(corpus, batch))))
    label, confidence, set_apart = (column.to_numpy() for column in found)
    speaks = (set_apart | ((label != NEUTRAL) & (confidence >= _SURE))) & (label != UNSCORED)
    speaks &= (whole.sentiment != UNSCORED) & ~corpus.corrected(rows)
    return np.where(speaks, label, whole.sentiment), np.where(speaks, confidence, whole.confidence)


def _scored_clauses(corpus: Corpus, hits: pl.DataFrame) -> pl.DataFrame:
    post, distinct = number(hits.select("row"))
    tokens = tokenise(hits["text"].gather(distinct), offsets=True)
    assert tokens.offsets is not None
    words, keys = words_of(tokens), tokens.forms["key"]

    def among(wanted: tuple[str, ...]) -> NDArray[np.bool_]:
        return keys.is_in(list(wanted)).to_numpy().take(tokens.pieces)

    contrast, ends = among(_CONTRASTS), tokens.forms["ends"].to_numpy().take(tokens.pieces)
    # A joiner inside a word, as in "well-made", parts nothing.
    lengths = tokens.forms["text"].str.len_chars().to_numpy().take(tokens.pieces)
    spaced = np.append(tokens.offsets[1:] > (tokens.offsets + lengths)[:-1], True)
    opens = np.zeros(len(tokens.pieces) + 1, bool)
    opens[1:] = contrast | ends | (among(_JOINERS) & spaced)
    clauses = np.union1d(np.flatnonzero(opens), tokens.starts)
    pronouns_before: Ints = bounds(among(_PRONOUNS))[clauses]
    has_pronoun = np.append(pronouns_before[1:] > pronouns_before[:-1], False)
    clauses = np.union1d(clauses[~has_pronoun], tokens.starts)

    first, last = (words.pieces[words.starts[post] + hits[name].to_numpy()] for name in ("first", "last"))
    low, high = (
        clauses[np.searchsorted(clauses, first, "right") - 1],
        clauses[np.searchsorted(clauses, last, "right")],
    )
    before, after = contrast[low - 1] & (low > tokens.starts[post]), contrast[high - 1] & (high - 1 > last)
    low, high = np.maximum(low, first - _REACH), np.minimum(high - after, last + 1 + _REACH)
    begin, end = tokens.offsets[low], (tokens.offsets + lengths)[high - 1]
    # Polars counts characters from the start for every slice, which is quadratic in a long post.
    whole, spans = tokens.texts.to_list(), zip(post.tolist(), begin.tolist(), end.tolist(), strict=True)
    clause = pl.Series([whole[text][start:stop] for text, start, stop in spans], dtype=pl.String)
    scores = corpus.score_texts(hits.with_columns(text=clause))
    return pl.DataFrame(
        {"label": scores.sentiment, "confidence": scores.confidence, "set_apart": before | after}
    )
