"""Learning from corrections, and deciding whether what was learnt is an improvement."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from scipy.stats import hypergeom

from wordtree.common.errors import WordtreeError
from wordtree.corrections.database import HeldBack
from wordtree.corrections.reviewing import corrected_posts, measured, steady_sample, teachable
from wordtree.index.corpus import Corpus
from wordtree.sentiment import Model
from wordtree.sentiment.custom.evaluation import Evaluation
from wordtree.sentiment.custom.examples import Examples
from wordtree.sentiment.custom.model import OwnModel, as_own, verdicts
from wordtree.sentiment.custom.training import Background, fit, starting_point
from wordtree.sentiment.custom.words import Digests, bags, words_in
from wordtree.text import tokenise

_STEADYING_POSTS, _CONFIDENT_POSTS, _NEWEST_POSTS = 300, 1000, 5000
_SURE = 0.85
_AGREEING, _AGREEMENT, _BY_CHANCE = 4, 0.85, 0.1
# People correct the mistakes and pass over the rest, of which there are about this many for each.
_RIGHT_FOR_EACH_WRONG = 2.5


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
        said = self.new.table.select("predicted", "confidence").iter_rows()
        return dict(zip(Examples(self.new.table).fingerprints.tolist(), said, strict=True))


def retrain(
    corpus: Corpus, origin: Model, latest: Model, held_back: HeldBack, *, from_confident: bool = False
) -> Attempt:
    """Teach `origin` all the corrections afresh. The `latest` model is the one to beat."""
    examples = corrected_posts(corpus)
    start = as_own(origin)
    if start is None:
        raise WordtreeError(
            "An ONNX classifier cannot be retrained, though corrections win over it. Leave out --model."
        )
    examples.check()
    background = [
        steadying(corpus, origin, examples),
        *([_confident(corpus, examples)] if from_confident else []),
    ]
    learn = partial(fit, start=starting_point(examples, start.method, start, ()), background=background)
    return Attempt(
        learn(examples), Evaluation.held_back(learn, examples), measured(latest, held_back, examples)
    )


def steadying(corpus: Corpus, origin: Model, examples: Examples) -> Background:
    """Uncorrected posts that should keep their scores. From mistakes alone, a model would learn to say the opposite."""
    right = Evaluation.of(origin, examples).right
    weight = max(_RIGHT_FOR_EACH_WRONG * (len(examples) - right) - right, 0)
    rows = steady_sample(np.flatnonzero(corpus.alive), _STEADYING_POSTS if weight else 0)
    posts = corpus.posts.select("text", "lang")[rows].with_columns(label=None)
    # A post with a word that the corrections agree about is the very kind that should change.
    taught = bags(tokenise(posts["text"]), _agreed_words(examples)).sum(axis=1) > 0
    return Background(posts.filter(~taught), weight)


def _agreed_words(examples: Examples) -> Digests:
    """The words whose posts were nearly all given one label, more often than chance would have it."""
    words = np.fromiter(words_in(examples.tokens), np.uint64)
    labels = np.eye(len(examples.labels))[examples.codes(examples.labels)]
    counts = bags(examples.tokens, words).sign().T @ labels
    most, having, label = counts.max(axis=1), counts.sum(axis=1), counts.argmax(axis=1)
    likely = np.flatnonzero((most >= _AGREEING) & (most >= _AGREEMENT * having))
    chance = hypergeom.sf(most[likely] - 1, len(examples), labels.sum(axis=0)[label[likely]], having[likely])
    agreed: Digests = words[likely[chance < _BY_CHANCE]]
    return agreed


def _confident(corpus: Corpus, examples: Examples) -> Background:
    """The newest posts that the model is sure of, as many of each label. Together they weigh half the corrections."""
    posts = corpus.posts.select("text", "lang")[np.flatnonzero(corpus.alive)[-_NEWEST_POSTS:]]
    sure = posts.hstack(verdicts(corpus.model, tokenise(posts["text"]), posts["lang"])).filter(
        pl.col("confidence").is_between(_SURE, 1)
    )
    each = _CONFIDENT_POSTS // len(teachable(corpus)[1])
    return Background(sure.group_by("label", maintain_order=True).tail(each), len(examples) / 2)
