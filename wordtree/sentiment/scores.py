"""What every sentiment model gives back."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.languages import N_
from wordtree.text import Tokens

SENTIMENTS = (N_("negative"), N_("neutral"), N_("positive"), N_("unscored"))
EMOTIONS = (N_("anger"), N_("disgust"), N_("fear"), N_("joy"), N_("sadness"))
NEGATIVE, NEUTRAL, POSITIVE, UNSCORED = range(4)
# A post is neutral when no polarity is as likely as this.
WEAK_EVIDENCE = 0.4

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Scores:
    """One row a post. Every probability is NaN for a post that is unscored."""

    sentiment: NDArray[np.uint8]
    """An index into `SENTIMENTS`."""
    confidence: Floats
    """How likely it is that `sentiment` is right."""
    emotions: Floats
    """A column for each of `EMOTIONS`. A post shows those that reach 0.5."""
    subjective: Floats

    @classmethod
    def of(
        cls, polarity: Floats, emotions: Floats, subjective: Floats, readable: NDArray[np.bool_]
    ) -> "Scores":
        """Label posts from their probabilities of being negative, neutral and positive."""
        best = polarity.argmax(axis=1)
        best[reduce(np.maximum, polarity.T) < WEAK_EVIDENCE] = NEUTRAL
        blank = np.where(readable, np.float32(0), np.float32("nan"))
        return cls(
            np.where(readable, best, UNSCORED).astype(np.uint8),
            polarity[np.arange(len(best)), best] + blank,
            emotions + blank[:, None],
            subjective + blank,
        )


class Model(Protocol):
    name: str
    """Changes whenever the weights do, so that stored scores can say where they came from."""
    slow: bool
    """Whether callers should score only the posts that they need."""

    def score(self, tokens: Tokens, langs: pl.Series | None = None) -> Scores:
        """Score posts. `langs` holds the primary language subtags that their file gave, or nulls."""
        ...


def scored_count(counts: Mapping[str, int]) -> int:
    return sum(counts.values()) - counts["unscored"]


def net_sentiment(counts: Mapping[str, int]) -> float:
    """The share of the scored that are positive less the share that are negative, or 0 if none is scored."""
    return (counts["positive"] - counts["negative"]) / max(scored_count(counts), 1)


def softmax(logits: Floats) -> Floats:
    # Along rows this short, NumPy's own reductions are ten times slower than going a column at a time.
    powers = np.exp(logits - reduce(np.maximum, logits.T)[:, None])
    shares: Floats = powers / reduce(np.add, powers.T)[:, None]
    return shares


def sigmoid(logits: Floats) -> Floats:
    shares: Floats = (np.tanh(logits / 2) + np.float32(1)) / np.float32(2)
    return shares
