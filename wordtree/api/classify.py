"""What `classify` and `explain` give."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from wordtree.common.arrays import run_starts
from wordtree.common.errors import WordtreeError
from wordtree.index import concordance
from wordtree.index.corpus import Corpus
from wordtree.index.match import find_keyword
from wordtree.index.towards import feeling_towards
from wordtree.languages.translator import Message, Translator
from wordtree.read import SCHEMA
from wordtree.read.records.markup import unescape
from wordtree.sentiment import EMOTIONS, SENTIMENTS, Model, Scores, load_model
from wordtree.sentiment.custom.explanation import explain
from wordtree.text.keyword import parse_keyword

__all__ = ["classified", "classify_texts", "explain", "load_model"]

MAX_SUBJECTS = 200
_NOT_TEXT = Message('A query is a string. Try one in quotes, such as "tea" or "42".')


def classify_texts(
    model: Model, texts: Sequence[str], subjects: Sequence[object], say: Translator
) -> pl.DataFrame:
    """Scores for loose texts. Where a text has its subject in it, the sentiment is the feeling towards that.

    A subject that is no keyword spoils nothing else: its text is scored whole, and `error` says why.
    """
    distinct = {subject for subject in subjects if isinstance(subject, str)}
    if len(distinct) > MAX_SUBJECTS:
        raise WordtreeError(
            "A batch takes at most {most} different queries. Try several smaller ones.", most=MAX_SUBJECTS
        )
    blanks = {name: pl.lit(None, kind) for name, kind in SCHEMA.items() if name != "text"} | {
        "repost": pl.lit(False)
    }
    corpus = Corpus(model).with_posts(
        unescape(pl.Series("text", texts, pl.String)).to_frame().with_columns(**blanks)
    )
    scores = corpus.scores(np.arange(len(texts)))
    errors = {subject: _fault(subject, say) for subject in distinct}
    for subject in (each for each in distinct if each and not errors[each]):
        first, last = find_keyword(corpus, parse_keyword(subject))
        rows = corpus.rows_at(first)
        asked = [hit for hit in run_starts(rows) if subjects[rows[hit]] == subject]
        if asked:
            scores.sentiment[rows[asked]], scores.confidence[rows[asked]] = feeling_towards(
                corpus, first[asked], last[asked]
            )
    said = [errors[subject] if isinstance(subject, str) else _NOT_TEXT.said(say) for subject in subjects]
    return pl.DataFrame(
        [
            *_score_columns(scores),
            *corpus.categories(np.arange(len(texts))),
            pl.Series("error", said, pl.String),
        ]
    )


def classified(posts: pl.DataFrame, scores: Scores, *more: pl.DataFrame) -> pl.DataFrame:
    ours = [column for table in (posts.select("text"), _score_columns(scores), *more) for column in table]
    return concordance.beside(pl.DataFrame(ours), posts.drop("text"))


def _fault(subject: str, say: Translator) -> str | None:
    try:
        if subject:
            parse_keyword(subject)
    except WordtreeError as error:
        return error.said(say)
    return None


def _score_columns(scores: Scores) -> pl.DataFrame:
    emotions = {name: concordance.rounded(scores.emotions[:, place]) for place, name in enumerate(EMOTIONS)}
    return pl.DataFrame(
        {
            "sentiment": pl.Series(SENTIMENTS).gather(scores.sentiment),
            "confidence": concordance.rounded(scores.confidence),
            "emotions": pl.DataFrame(emotions).to_struct(),
            "subjective": concordance.rounded(scores.subjective),
        }
    )
