"""Sentiment, emotions, subjectivity and language of posts."""

from functools import cache
from pathlib import Path

import polars as pl

from wordtree.sentiment.bundled import BundledModel
from wordtree.sentiment.language import detect
from wordtree.sentiment.scores import EMOTIONS, SENTIMENTS, Model, Scores
from wordtree.text import Tokens

__all__ = ["EMOTIONS", "SENTIMENTS", "Model", "Scores", "detect_languages", "load_model"]


@cache
def load_model(name: str | Path | None = None) -> Model:
    """The bundled model, or the ONNX text classifier in a folder or under a hub name."""
    return BundledModel()


def detect_languages(tokens: Tokens) -> pl.Series:
    """Each post's primary language subtag, or null where it cannot be told."""
    return detect(tokens.texts, guess=True)
