"""A corpus's corrections as examples, how the model does on them, and which posts to ask about next."""

import polars as pl

from wordtree.common.arrays import Ints
from wordtree.corrections.database import HeldBack
from wordtree.index.concordance import beside
from wordtree.index.corpus import Corpus
from wordtree.index.corrections import standing
from wordtree.index.schemes import CATEGORY, SENTIMENT
from wordtree.sentiment import SENTIMENTS, Model
from wordtree.sentiment.custom.evaluation import Evaluation
from wordtree.sentiment.custom.examples import Examples
from wordtree.sentiment.custom.model import POLARITIES
from wordtree.sentiment.custom.review import most_instructive
from wordtree.sentiment.scores import UNSCORED

_CANDIDATES, _CANDIDATES_IF_SLOW = 3000, 200


def teachable(corpus: Corpus) -> tuple[str, tuple[str, ...]]:
    """The scheme that the corpus's model is corrected in, and its labels."""
    return (CATEGORY, corpus.model_categories) if corpus.model_categories else (SENTIMENT.name, POLARITIES)


def labels_of(corpus: Corpus, rows: Ints) -> pl.DataFrame:
    """The `label` of some rows in that scheme, and the `confidence` in it."""
    if corpus.model_categories:
        label, confidence = corpus.categories(rows)
        return pl.DataFrame({"label": label.fill_null(SENTIMENTS[UNSCORED]), "confidence": confidence})
    scores = corpus.scores(rows)
    confidence = pl.Series(scores.confidence, nan_to_null=True)
    return pl.DataFrame({"label": pl.Series(SENTIMENTS).gather(scores.sentiment), "confidence": confidence})


def corrected_posts(corpus: Corpus) -> Examples:
    """The corrections as examples, oldest first, each with its post's `_key` and `row`."""
    scheme, labels = teachable(corpus)
    given = standing(corpus, corpus.corrections, scheme).filter(pl.col("label").is_in(labels))
    posts = corpus.posts.select("text", "lang")[given["row"].to_numpy()]
    return Examples(posts.hstack(given.select("label", "_key", "row")), partial=True)


def corrections_table(corpus: Corpus) -> pl.DataFrame:
    """A row for each correction: `text`, `label`, `scheme` and `corrected_at`, then the post's other columns."""
    given = pl.concat([standing(corpus, corpus.corrections, scheme) for scheme in (SENTIMENT.name, CATEGORY)])
    posts = corpus.posts[given["row"].to_numpy()]
    when = pl.col("corrected_at").dt.to_string("%Y-%m-%dT%H:%M:%SZ")
    return beside(posts.select("text").hstack(given.select("label", "scheme", when)), posts.drop("text"))


def measured(model: Model, held_back: HeldBack, examples: Examples) -> Evaluation:
    """How a model does on corrections. For one that it learnt from, what counts is what it said without it."""
    table = Evaluation.of(model, examples).table
    now = table.select("predicted", "confidence")
    prints = examples.fingerprints.tolist()
    said = [held_back.get(post, verdict) for post, verdict in zip(prints, now.iter_rows(), strict=True)]
    return Evaluation(table.with_columns(pl.DataFrame(said, now.schema, orient="row")))


def to_review(corpus: Corpus, rows: Ints, count: int, *, at_random: bool = False) -> Ints:
    """Those of some rows whose labels would teach the most, or else a fair sample of them."""
    rows = rows[~corpus.corrected(rows, teachable(corpus)[0])]
    rows = steady_sample(
        rows, count if at_random else _CANDIDATES_IF_SLOW if corpus.model.slow else _CANDIDATES
    )
    if at_random or not len(rows):
        return rows
    confidence = labels_of(corpus, rows)["confidence"].cast(pl.Float32).to_numpy()
    labelled = corrected_posts(corpus).table["text"].tail(_CANDIDATES)
    return rows[most_instructive(corpus.posts["text"].gather(rows), confidence, labelled, count)]


def steady_sample(rows: Ints, count: int) -> Ints:
    """Rows in a scrambled order that stays the same when others are added or taken away."""
    scrambled = pl.DataFrame({"row": rows}).with_columns(place=pl.col("row").hash())
    return scrambled.bottom_k(count, by="place").sort("place")["row"].to_numpy()
