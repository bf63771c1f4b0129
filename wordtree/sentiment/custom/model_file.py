"""A model's file: a NumPy `.npz` of plain arrays, so that loading one never runs code."""

import io
import zipfile
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from wordtree.common.errors import WordtreeError

FORMAT = 1
MAX_BYTES = 256 * 2**20
_TYPES = {
    "head": np.float32,
    "bias": np.float32,
    "weights": np.float32,
    "words": np.uint64,
    "learnt": np.uint64,
}


class About(msgspec.Struct):
    bundled: str
    labels: tuple[str, ...]
    method: str
    masks: tuple[str, ...]
    foreign: bool


def packed(about: About, arrays: Mapping[str, Any]) -> bytes:
    parts = {name: arrays[name] for name in _TYPES}
    parts |= {"format": np.array(FORMAT), "about": np.frombuffer(msgspec.json.encode(about), np.uint8)}
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **parts)
    return file.getvalue()


def unpacked(content: bytes, name: str) -> tuple[About, dict[str, NDArray[Any]]]:
    """Bytes that make no sense raise whatever zipfile, zlib or NumPy have for them."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES or archive.testzip():
            raise ValueError("too large, or its checksums are wrong")
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        if (found := int(arrays["format"])) != FORMAT:
            raise WordtreeError(
                "{name} is a model of format {found}, and this Wordtree reads {ours}. Upgrade, or train it again.",
                name=name,
                found=str(found),
                ours=str(FORMAT),
            )
        about = msgspec.json.decode(arrays["about"].tobytes(), type=About)
        return about, {part: arrays[part].astype(kind, casting="safe") for part, kind in _TYPES.items()}
