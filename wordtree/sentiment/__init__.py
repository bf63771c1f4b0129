"""Sentiment, emotions, subjectivity and language of posts."""

import os
from functools import cache
from pathlib import Path

import polars as pl

from wordtree.sentiment.bundled import bundled_model
from wordtree.sentiment.custom.loading import read_model
from wordtree.sentiment.encoding import read
from wordtree.sentiment.language import identify
from wordtree.sentiment.scores import EMOTIONS, SENTIMENTS, Model, Scores
from wordtree.text import Tokens

__all__ = ["EMOTIONS", "SENTIMENTS", "Model", "Scores", "detect_languages", "load_model"]


def load_model(name: str | Path | None = None) -> Model:
    """The bundled model, a file that `train` wrote, or the ONNX text classifier in a folder or under a hub name."""
    if name is None:
        return bundled_model()
    suffix, is_file = Path(name).suffix.lower(), os.path.isfile(os.path.expanduser(name))  # noqa: PTH111, PTH113
    if suffix == ".model" or (is_file and suffix != ".onnx"):
        return read_model(name)
    return _onnx(name)


def detect_languages(tokens: Tokens) -> pl.Series:
    """Each post's primary language subtag, or null where it cannot be told."""
    vocabulary = bundled_model().vocabulary
    return identify(tokens.texts, read(tokens, vocabulary), vocabulary)


@cache
def _onnx(name: str | Path) -> Model:
    from wordtree.sentiment.onnx_model import OnnxModel

    return OnnxModel(name, bundled_model())
