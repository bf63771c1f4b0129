"""A model's file: a NumPy `.npz` of plain arrays, so that loading one never runs code."""

import io
import os
import zipfile
from pathlib import Path

import msgspec
import numpy as np

from wordtree.common.errors import WordtreeError
from wordtree.sentiment.custom.model import MAX_LABELS, METHODS, OwnModel, bundled
from wordtree.text.keyword import parse_keyword

FORMAT = 1
MAX_BYTES = 256 * 2**20
_NUMBERS = ("head", "bias", "weights")
_DIGESTS = ("words", "learnt")


class _About(msgspec.Struct):
    bundled: str
    labels: tuple[str, ...]
    method: str
    masks: tuple[str, ...]
    foreign: bool


def to_bytes(model: OwnModel) -> bytes:
    about = _About(bundled().name, model.labels, model.method, model.masks, model.foreign)
    arrays = {name: getattr(model, name) for name in (*_NUMBERS, *_DIGESTS)}
    arrays |= {"format": np.array(FORMAT), "about": np.frombuffer(msgspec.json.encode(about), np.uint8)}
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return file.getvalue()


def read_model(path: str | os.PathLike[str]) -> OwnModel:
    """The model that `wordtree train` wrote to a file."""
    try:
        with Path(path).expanduser().open("rb") as file:
            return from_bytes(file.read(MAX_BYTES), str(path))
    except OSError as error:
        raise WordtreeError(
            f"Cannot read the model {path} ({error.strerror}). Check the path, or make it with 'wordtree train'."
        ) from None


def from_bytes(content: bytes, name: str) -> OwnModel:
    try:
        about, model = _parsed(content, name)
    except WordtreeError:
        raise
    except Exception:  # zipfile, zlib and NumPy each have their own for bytes that make no sense
        raise WordtreeError(
            f"{name} is not a Wordtree model, or is damaged. Make it again with 'wordtree train'."
        ) from None
    if about.bundled != bundled().name:
        raise WordtreeError(f"{name} was built on another version of the bundled model. Train it again.")
    return model


def _parsed(content: bytes, name: str) -> tuple[_About, OwnModel]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES or archive.testzip():
            raise ValueError("too large, or its checksums are wrong")
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        if (found := int(arrays["format"])) != FORMAT:
            raise WordtreeError(
                f"{name} is a model of format {found}, and this Wordtree reads {FORMAT}. Upgrade, or train it again."
            )
        about = msgspec.json.decode(arrays["about"].tobytes(), type=_About)
        head, bias, weights = numbers = [arrays[part].astype(np.float32, casting="safe") for part in _NUMBERS]
        words, learnt = (arrays[part].astype(np.uint64, casting="safe").ravel() for part in _DIGESTS)
    count = len(about.labels)
    sound = (
        2 <= len(set(about.labels)) == count <= MAX_LABELS
        and about.method in METHODS
        and (words[1:] > words[:-1]).all()
        and (bias.shape, weights.shape) == ((count,), (len(words), count))
        and (about.bundled != bundled().name or head.shape == (len(bundled().network.head), count))
        and all((np.abs(part) < 1e6).all() for part in numbers)
        and all(map(parse_keyword, about.masks))
    )
    if not sound:
        raise ValueError("its parts do not fit together")
    return about, OwnModel(
        about.labels, head, bias, words, weights, about.method, about.masks, about.foreign, learnt
    )
