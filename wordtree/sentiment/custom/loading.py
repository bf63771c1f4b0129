"""A model from its file, after checking that its parts fit together."""

import os
from pathlib import Path

import numpy as np

from wordtree.common.errors import WordtreeError
from wordtree.sentiment.bundled import bundled_model
from wordtree.sentiment.custom.model import MAX_LABELS, METHODS, OwnModel
from wordtree.sentiment.custom.model_file import MAX_BYTES, About, unpacked
from wordtree.text.keyword import parse_keyword


def read_model(path: str | os.PathLike[str]) -> OwnModel:
    """The model that `wordtree train` wrote to a file."""
    try:
        with Path(path).expanduser().open("rb") as file:
            return from_bytes(file.read(MAX_BYTES), str(path))
    except OSError as error:
        raise WordtreeError(
            "Cannot read the model {path} ({reason}). Check the path, or make it with 'wordtree train'.",
            path=path,
            reason=error.strerror,
        ) from None


def from_bytes(content: bytes, name: str) -> OwnModel:
    try:
        about, model = _parsed(content, name)
    except WordtreeError:
        raise
    except Exception:  # zipfile, zlib and NumPy each have their own for bytes that make no sense
        raise WordtreeError(
            "{name} is not a Wordtree model, or is damaged. Make it again with 'wordtree train'.", name=name
        ) from None
    if about.bundled != bundled_model().name:
        raise WordtreeError(
            "{name} was built on another version of the bundled model. Train it again.", name=name
        )
    return model


def _parsed(content: bytes, name: str) -> tuple[About, OwnModel]:
    about, arrays = unpacked(content, name)
    head, bias, weights = numbers = [arrays[part] for part in ("head", "bias", "weights")]
    words, learnt = arrays["words"].ravel(), arrays["learnt"].ravel()
    count = len(about.labels)
    sound = (
        2 <= len(set(about.labels)) == count <= MAX_LABELS
        and about.method in METHODS
        and (words[1:] > words[:-1]).all()
        and (bias.shape, weights.shape) == ((count,), (len(words), count))
        and (
            about.bundled != bundled_model().name or head.shape == (len(bundled_model().network.head), count)
        )
        and all((np.abs(part) < 1e6).all() for part in numbers)
        and all(map(parse_keyword, about.masks))
    )
    if not sound:
        raise ValueError("its parts do not fit together")
    return about, OwnModel(
        about.labels, head, bias, words, weights, about.method, about.masks, about.foreign, learnt
    )
