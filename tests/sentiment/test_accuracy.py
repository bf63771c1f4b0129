"""Floors on the dev parts, which catch a change in the tokeniser that the weights do not expect."""

import numpy as np
import polars as pl
import pytest

from wordtree.sentiment import load_model
from wordtree.sentiment.training.data import read_set
from wordtree.sentiment.training.measures import branches, macro_recall
from wordtree.text import tokenise


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("train/tweeteval-sentiment.en.dev", 0.69),
        ("evaluate/umsab.pt.dev", 0.61),
        ("evaluate/umsab.es.dev", 0.58),
    ],
)
def test_macro_recall(shared, name, floor):
    posts = read_set(shared / "data", name)
    guess = load_model().score(tokenise(posts["text"])).sentiment
    assert macro_recall(posts["sentiment"].to_numpy(), guess) >= floor


def test_branch_error_counts_each_post_once_and_skips_rare_phrases():
    texts = pl.Series(["so good, so good"] * 20 + ["rare phrase"] * 19)
    truth, guess = np.array([2] * 20 + [0] * 19), np.array([2] * 15 + [0] * 5 + [2] * 19)
    assert branches(texts, truth, guess) == (0.5, 1.0)
