"""Learning from corrections, and deciding whether what was learnt is an improvement."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from wordtree.arrays import Ints
from wordtree.errors import WordtreeError
from wordtree.index.corpus import Corpus
from wordtree.index.corrections import standing
from wordtree.index.labels import CATEGORY, SENTIMENT
from wordtree.sentiment import Model
from wordtree.sentiment.teaching.evaluation import Evaluation
from wordtree.sentiment.teaching.examples import Examples
from wordtree.sentiment.teaching.model import POLARITIES, OwnModel, as_own, verdicts
from wordtree.sentiment.teaching.review import most_instructive
from wordtree.sentiment.teaching.training import Company, fit, starting_point
from wordtree.teach.notebook import HeldBack
from wordtree.text import tokenise

_STEADYING_POSTS, _CONFIDENT_POSTS, _REVIEWED_POSTS, _SLOWLY_REVIEWED_POSTS = 400, 1000, 5000, 300
_SURE = 0.85
# People correct the mistakes and pass over the rest, of which there are about this many for each.
_RIGHT_FOR_EACH_WRONG = 1.5


@dataclass(frozen=True)
class Attempt:
    """A retrained model, with how it and the model in use do on corrections that they did not learn from."""

    model: OwnModel
    new: Evaluation
    old: Evaluation

    @property
    def is_no_worse(self) -> bool:
        return self.new.macro_recall >= self.old.macro_recall - 1e-9

    @property
    def held_back(self) -> HeldBack:
        said = self.new.table.select("_key", "predicted", "confidence")
        return {key: (label, confidence) for key, label, confidence in said.iter_rows()}


def teachable(corpus: Corpus) -> tuple[str, tuple[str, ...]]:
    """The scheme that the corpus's model is corrected in, and its labels."""
    return (CATEGORY, corpus.model_categories) if corpus.model_categories else (SENTIMENT.name, POLARITIES)


def corrected_posts(corpus: Corpus) -> Examples:
    """The corrections as examples, oldest first, each with its post's `_key` and `row`."""
    scheme, labels = teachable(corpus)
    given = standing(corpus, scheme).filter(pl.col("label").is_in(labels))
    posts = corpus.posts.select("text", "lang")[given["row"].to_numpy()]
    return Examples(posts.hstack(given.select("label", "_key", "row")), partial=True)


def measured(model: Model, held_back: HeldBack, examples: Examples) -> Evaluation:
    """How a model does on corrections. For one that it learnt from, what counts is what it said without it."""
    table = Evaluation.of(model, examples).table
    said = [
        held_back.get(key, now) for key, *now in table.select("_key", "predicted", "confidence").iter_rows()
    ]
    return Evaluation(table.with_columns(pl.DataFrame(said, table[:0, -2:].schema, orient="row")))


def retrain(corpus: Corpus, origin: Model, held_back: HeldBack, *, from_confident: bool = False) -> Attempt:
    """Teach `origin` all the corrections afresh. The corpus's own model is the one to beat."""
    examples = corrected_posts(corpus)
    start = as_own(origin)
    if start is None:
        raise WordtreeError(
            "An ONNX classifier cannot be retrained, though corrections win over it. Leave out --model."
        )
    examples.check()
    company = [
        steadying(corpus, origin, examples),
        *([_confident(corpus, examples)] if from_confident else []),
    ]
    learn = partial(fit, start=starting_point(examples, start.method, start, ()), company=company)
    return Attempt(
        learn(examples), Evaluation.held_back(learn, examples), measured(corpus.model, held_back, examples)
    )


def steadying(corpus: Corpus, origin: Model, examples: Examples) -> Company:
    """Uncorrected posts that should keep their scores. From mistakes alone, a model would learn to say the opposite."""
    right = Evaluation.of(origin, examples).right
    weight = max(_RIGHT_FOR_EACH_WRONG * (len(examples) - right) - right, 0)
    rows = _sample(np.flatnonzero(corpus.alive), _STEADYING_POSTS if weight else 0)
    return Company(corpus.posts.select("text", "lang")[rows].with_columns(label=None), weight)


def to_review(corpus: Corpus, rows: Ints, count: int) -> Ints:
    """Those of some rows whose labels would teach the most."""
    rows = rows[~corpus.corrected(rows, teachable(corpus)[0])]
    rows = _sample(rows, _SLOWLY_REVIEWED_POSTS if corpus.model.slow else _REVIEWED_POSTS)
    if not len(rows):
        return rows
    if corpus.model_categories:
        confidence = corpus.categories(rows)["category_confidence"].cast(pl.Float32).to_numpy()
    else:
        confidence = corpus.scores(rows).confidence
    labelled = corrected_posts(corpus).table["text"].tail(_REVIEWED_POSTS)
    return rows[most_instructive(corpus.posts["text"].gather(rows), confidence, labelled, count)]


def _confident(corpus: Corpus, examples: Examples) -> Company:
    """The newest posts that the model is sure of, as many of each label. Together they weigh half the corrections."""
    posts = corpus.posts.select("text", "lang")[np.flatnonzero(corpus.alive)[-_REVIEWED_POSTS:]]
    sure = posts.hstack(verdicts(corpus.model, tokenise(posts["text"]), posts["lang"])).filter(
        pl.col("confidence").is_between(_SURE, 1)
    )
    each = _CONFIDENT_POSTS // len(teachable(corpus)[1])
    return Company(sure.group_by("label", maintain_order=True).tail(each), len(examples) / 2)


def _sample(rows: Ints, count: int) -> Ints:
    """The same rows each time, and nearly the same when a few are added or taken away."""
    if len(rows) <= count:
        return rows
    scrambled = rows.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return np.sort(rows[np.argpartition(scrambled, count)[:count]])
