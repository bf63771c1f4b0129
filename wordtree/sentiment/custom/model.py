"""A user's own model: one linear layer over the bundled model's features and the words of the user's posts."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
from xxhash import xxh3_64

from wordtree.common.arrays import Ints, Mask
from wordtree.common.cached import cached
from wordtree.common.files import write_file
from wordtree.sentiment.bundled import BundledModel, bundled_model
from wordtree.sentiment.custom.model_file import About, packed
from wordtree.sentiment.custom.words import Digests, damping, masked, places_among
from wordtree.sentiment.encoding import post_sums
from wordtree.sentiment.scores import NEUTRAL, SENTIMENTS, UNSCORED, Floats, Model, Scores, softmax
from wordtree.text import Tokens

POLARITIES = SENTIMENTS[:UNSCORED]
METHODS = ("bundled", "bayes", "maxent", "svm")
MAX_LABELS = 100
# The share of a post's words that must be known, in a language that only the user's posts taught.
_KNOWN = 0.3
# Until it has learnt from this many posts, it calls a torn post neutral, as the bundled model does.
_DECISIVE = 100


def are_sentiments(labels: tuple[str, ...]) -> bool:
    return set(labels) <= set(POLARITIES)


@dataclass(frozen=True)
class Seen:
    """What the bundled model makes of some posts."""

    tokens: Tokens
    features: Floats
    readable: Mask

    @classmethod
    def of(cls, tokens: Tokens, langs: pl.Series | None, masks: tuple[str, ...] = ()) -> "Seen":
        tokens = masked(tokens, masks)
        return cls(tokens, *bundled_model().read(tokens, langs))


@dataclass(eq=False, repr=False)
class OwnModel:
    """It gives sentiments or the user's categories. All else about a post comes from the bundled model."""

    labels: tuple[str, ...]
    head: Floats
    """A row for each of the bundled model's features, and a column for each label."""
    bias: Floats
    words: Digests
    """Sorted."""
    weights: Floats
    """A row for each word."""
    method: str = METHODS[0]
    masks: tuple[str, ...] = ()
    foreign: bool = False
    """Whether it learnt from posts in a language that the bundled model cannot read."""
    learnt: Digests = field(default_factory=lambda: np.empty(0, np.uint64))
    """The fingerprints of the posts that it learnt from, on which it must not be measured."""
    spellings: dict[int, str] = field(default_factory=dict)
    """The words that it has just learnt. They are not saved."""

    def __post_init__(self) -> None:
        digest = xxh3_64(ascii((bundled_model().name, self.labels, self.masks, self.foreign)).encode())
        for part in (self.head, self.bias, self.words, self.weights, self.learnt):
            digest.update(part.tobytes())
        self.digest = f"own-{digest.hexdigest()[:10]}"
        # A model of categories leaves sentiment to the bundled one, so the scores that are stored still hold.
        self.name = bundled_model().name if self.categories else self.digest
        self.slow = False

    @classmethod
    def untaught(cls, labels: tuple[str, ...] = POLARITIES, method: str = METHODS[0]) -> "OwnModel":
        """Where training starts: the bundled model's own sentiments, or else nothing."""
        network = bundled_model().network
        head = np.zeros((len(network.head), len(labels)), np.float32)
        bias = np.zeros(len(labels), np.float32)
        if method == METHODS[0] and are_sentiments(labels):
            columns = [POLARITIES.index(label) for label in labels]
            head, bias = network.head[:, columns], network.head_bias[columns]
        return cls(labels, head, bias, np.empty(0, np.uint64), head[:0], method)

    @property
    def categories(self) -> tuple[str, ...]:
        """Its labels, commonest first, unless they are sentiments."""
        return () if are_sentiments(self.labels) else self.labels

    def __repr__(self) -> str:
        return f"<OwnModel of {', '.join(self.labels)}: {len(self.words):,} words>"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `--model` takes."""
        write_file(Path(path), self.to_bytes())

    def to_bytes(self) -> bytes:
        return packed(
            About(bundled_model().name, self.labels, self.method, self.masks, self.foreign), vars(self)
        )

    def score(self, tokens: Tokens, langs: pl.Series | None = None) -> Scores:
        if self.categories:
            return bundled_model().score(tokens, langs)
        seen = Seen.of(tokens, langs, self.masks)
        logits, can_read = self.weigh(seen)
        best, confidence = self._choose(logits)
        sentiment = np.array([POLARITIES.index(label) for label in self.labels], np.uint8).take(best)
        sentiment[~can_read], confidence[~can_read] = UNSCORED, np.nan
        others = bundled_model().scores(
            bundled_model().network.logits(seen.features), can_read & seen.readable
        )
        return Scores(sentiment, confidence, others.emotions, others.subjective)

    def predict(self, tokens: Tokens, langs: pl.Series | None = None) -> tuple[Ints, Floats]:
        """Each post's place in `labels` and the confidence in it, or one past them and NaN if it cannot be read."""
        logits, can_read = self.weigh(Seen.of(tokens, langs, self.masks))
        best, confidence = self._choose(logits)
        return np.where(can_read, best, len(self.labels)), np.where(can_read, confidence, np.float32("nan"))

    def weigh(self, seen: Seen) -> tuple[Floats, Mask]:
        """The logits of posts, and which of them it can read."""
        tokens = seen.tokens
        places = places_among(tokens, self.words)
        # Sums in a fixed order, where BLAS would make a score depend on its batch.
        logits = np.einsum("pf,lf->pl", seen.features, np.ascontiguousarray(self.head.T)) + self.bias
        scale = damping(tokens).astype(np.float32)
        for label, column in enumerate(self._columns):
            logits[:, label] += post_sums(column.take(places), tokens.starts) * scale
        can_read = seen.readable
        if self.foreign or self.method != METHODS[0]:
            known = post_sums(places < len(self.words), tokens.starts)
            familiar = self.foreign & (known > _KNOWN * np.diff(tokens.starts))
            can_read = (can_read & (known > 0 if self.method != METHODS[0] else True)) | familiar
        return logits, can_read

    def informative(self, count: int = 10) -> dict[str, list[str]]:
        """For each label, the words that pull hardest towards it. Only a model that was just trained has them."""
        spelt = np.isin(self.words, np.fromiter(self.spellings, np.uint64))
        words, weights = self.words[spelt], self.weights[spelt]
        ranked = np.sort(weights, axis=1)
        lead = np.where(weights == ranked[:, -1:], ranked[:, -1:] - ranked[:, -2:-1], 0)
        tops = np.argsort(-lead, axis=0, kind="stable")[:count]
        return {
            label: [self.spellings[word] for word in words[top[lead[top, column] > 0]].tolist()]
            for column, (label, top) in enumerate(zip(self.labels, tops.T, strict=True))
        }

    def _choose(self, logits: Floats) -> tuple[Ints, Floats]:
        """Each post's label and the confidence in it."""
        shares = softmax(logits)
        if self.labels == POLARITIES and self.method == METHODS[0] and len(self.learnt) < _DECISIVE:
            scores = Scores.of(shares, shares, shares[:, NEUTRAL], np.ones(len(shares), bool))
            return scores.sentiment.astype(np.intp), scores.confidence
        return shares.argmax(axis=1), shares.max(axis=1)

    @cached
    def _columns(self) -> Floats:
        """Each label's weights, and then a zero for the words that it does not know."""
        return np.ascontiguousarray(np.pad(self.weights, ((0, 1), (0, 0))).T)


def as_own(model: Model) -> OwnModel | None:
    """A model in the form that can be taught further. An ONNX classifier has none."""
    return (
        model
        if isinstance(model, OwnModel)
        else OwnModel.untaught()
        if isinstance(model, BundledModel)
        else None
    )


def verdicts(model: Model, tokens: Tokens, langs: pl.Series | None = None) -> pl.DataFrame:
    """Any model's `label` and `confidence` for each post: its category if it has those, or else its sentiment."""
    if isinstance(model, OwnModel):
        names, (codes, confidence) = (*model.labels, SENTIMENTS[UNSCORED]), model.predict(tokens, langs)
    else:
        scores = model.score(tokens, langs)
        names, codes, confidence = SENTIMENTS, scores.sentiment, scores.confidence
    return pl.DataFrame({"label": pl.Series(names).gather(codes), "confidence": confidence})
