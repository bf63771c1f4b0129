"""The measures in the model card. They need no training packages."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask
from wordtree.sentiment.scores import NEGATIVE, POSITIVE
from wordtree.text import tokenise

_FEWEST_POSTS, _CLEAR_NET = 20, 0.25


def macro_recall(truth: Ints, guess: Ints) -> float:
    return float(np.mean([(guess[truth == label] == label).mean() for label in np.unique(truth)]))


def f1(truth: Mask, guess: Mask) -> NDArray[np.float64]:
    """F1 for each column."""
    scores: NDArray[np.float64] = 2 * (truth & guess).sum(axis=0) / (truth.sum(axis=0) + guess.sum(axis=0))
    return scores


def branches(texts: pl.Series, truth: Ints, guess: Ints) -> tuple[float, float]:
    """The mean error in two-word phrases' net sentiment, and the share of clear ones on the right side."""
    tokens = tokenise(texts)
    words = tokens.forms.select("kind", key=tokens.unsigned)[tokens.pieces]
    words = words.with_columns(post=np.repeat(np.arange(len(texts)), np.diff(tokens.starts)))
    phrases = (
        words.filter(kind="word")
        .with_columns(then=pl.col("key").shift(-1).over("post"))
        .drop_nulls()
        .unique()
    )
    post = phrases["post"].to_numpy()

    def lean(labels: Ints) -> Ints:
        return np.select([labels[post] == POSITIVE, labels[post] == NEGATIVE], [1, -1])

    nets = phrases.with_columns(truth=lean(truth), guess=lean(guess)).group_by("key", "then")
    common = nets.agg(pl.len(), pl.mean("truth", "guess")).filter(pl.col("len") >= _FEWEST_POSTS)
    people, model = common["truth"].to_numpy(), common["guess"].to_numpy()
    clear = np.abs(people) >= _CLEAR_NET
    return float(np.abs(people - model).mean()), float((people * model > 0)[clear].mean())
