"""A part is a run of posts, stored as a few blobs: the posts as Parquet, and each of their arrays.

A row for each post would cost more to write and read than tokenising and scoring it does. Every post has a
serial number, which gives its order and is never used again, and a part is named by its first.
"""

import io
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields, replace
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_digest

from wordtree.common.arrays import Ints
from wordtree.index.segment import Segment
from wordtree.read.posts.table import SCHEMA
from wordtree.sentiment import EMOTIONS, Model, Scores
from wordtree.store.database import DamageError
from wordtree.text.patterns import PIECE

_LEDGER = {"serials": "<i8", "keys": "<u8", "versions": "<i8"}
_WORDS = {"tokens": "<i4", "break_after": "u1", "lengths": "<i4", "signatures": "<u8"}
_SCORES = {"sentiment": "u1", "confidence": "<f4", "emotions": "<f4", "subjective": "<f4"}
_TYPES = _LEDGER | _WORDS | _SCORES
POSTS = ("posts", *_LEDGER)
EVERYTHING = (*POSTS, "spellings", *_WORDS, *_SCORES)


@cache
def tokeniser() -> str:
    """A name that changes with anything that could change the stored arrays."""
    package = Path(__file__).parent.parent
    # The pattern has every language's abbreviations in it, which no source file does.
    digest = xxh3_64(PIECE.encode())
    for module in (
        "text/patterns",
        "text/signs",
        "text/tokens",
        "text/words",
        "text/copies",
        "index/segment",
    ):
        digest.update((package / f"{module}.py").read_text(encoding="utf-8").encode())
    return f"{digest.hexdigest()} polars-{pl.__version__}"


@dataclass(frozen=True)
class Part:
    """A row of the `parts` table."""

    first: int
    last: int
    size: int
    tokeniser: str | None
    model: str | None
    slow: bool

    def scored_by(self, model: Model) -> bool:
        # A slow model has its own tokeniser. Ours feeds the others.
        return self.model == model.name and (model.slow or self.tokeniser == tokeniser())


@dataclass(frozen=True)
class Blobs:
    """Some of a part's blobs, with their checksums. Decoding them needs no connection, so threads can share it."""

    part: Part
    blobs: dict[str, tuple[bytes, bytes]]

    def array(self, name: str) -> NDArray[Any]:
        return np.frombuffer(self._data(name), _TYPES[name])

    def posts(self) -> pl.DataFrame:
        posts = pl.read_parquet(self._data("posts"))
        # A column of the user's own may have a name that only a later format took.
        posts = posts.rename(
            {name: f"{name}_2" for name, kind in posts.schema.items() if SCHEMA.get(name, kind) != kind}
        )
        posts = posts.with_columns(
            *(pl.lit(None, kind).alias(name) for name, kind in SCHEMA.items() if name not in posts),
        )
        posts = posts.with_columns(_key=self.array("keys"), _version=self.array("versions"))
        return pl.DataFrame([posts[name] for name in dict.fromkeys([*SCHEMA, *posts.columns])])

    def segment(self) -> Segment | None:
        """The stored segment, unless its arrays are another tokeniser's or damaged, and must be made again."""
        if self.part.tokeniser != tokeniser():
            return None
        posts = self.posts()
        try:
            spellings = pl.read_parquet(self._data("spellings"))
            arrays = {name: self.array(name) for name in _WORDS}
        except DamageError:
            return None
        return Segment(posts, spellings, **arrays, scores=self.scores())

    def scores(self) -> Scores | None:
        try:
            arrays = {name: self.array(name) for name in _SCORES}
        except DamageError:
            return None
        return Scores(**arrays | {"emotions": arrays["emotions"].reshape(-1, len(EMOTIONS))})

    def _data(self, name: str) -> bytes:
        checksum, data = self.blobs.get(name, (None, b""))
        if checksum != xxh3_64_digest(data):
            raise DamageError(f"the {name} of part {self.part.first} fail their checksum")
        return data


def listed(db: Connection) -> list[Part]:
    names = ", ".join(each.name for each in fields(Part))
    return [Part(*row) for row in db.execute(f"SELECT {names} FROM parts ORDER BY first")]


def fetch(db: Connection, part: Part, names: Iterable[str] = EVERYTHING) -> Blobs:
    names = tuple(names)
    rows = db.execute(
        f"SELECT name, checksum, rowid FROM blobs WHERE part = ? AND name IN ({','.join('?' * len(names))})",
        (part.first, *names),
    )
    blobs = {}
    for name, checksum, row in rows.fetchall():
        # Selecting the data would copy it twice.
        with db.blobopen("blobs", "data", row, readonly=True) as blob:
            blobs[name] = checksum, blob.read()
    return Blobs(part, blobs)


def store(db: Connection, segment: Segment, serials: Ints, model: str | None, *, slow: bool) -> None:
    """Write a segment as a new part. `model` names the model that scored it."""
    posts = segment.posts
    part = Part(int(serials[0]), int(serials[-1]), len(serials), tokeniser(), model, slow)
    arrays = {"serials": serials, "keys": posts["_key"].to_numpy(), "versions": posts["_version"].to_numpy()}
    arrays |= {name: getattr(segment, name) for name in _WORDS}
    if segment.scores:
        arrays |= {name: getattr(segment.scores, name) for name in _SCORES}
    else:
        part = replace(part, model=None, slow=False)
    blank = [name for name in SCHEMA if not posts[name].count()]
    blobs = {
        name: np.ascontiguousarray(array, _TYPES[name]).data.cast("B") if array.size else b""
        for name, array in arrays.items()
    }
    blobs["posts"] = _parquet(posts.drop("_key", "_version", *blank))
    blobs["spellings"] = _parquet(segment.spellings)
    db.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?)", astuple(part))
    db.executemany(
        "INSERT INTO blobs VALUES (?, ?, ?, ?)",
        ((part.first, name, xxh3_64_digest(data), data) for name, data in blobs.items()),
    )


def drop(db: Connection, part: Part) -> None:
    db.execute("DELETE FROM blobs WHERE part = ?", (part.first,))
    db.execute("DELETE FROM parts WHERE first = ?", (part.first,))


def _parquet(table: pl.DataFrame) -> memoryview:
    # Left uncompressed, it opens sooner, and anyone can check with grep that a removed post is gone.
    buffer = io.BytesIO()
    table.write_parquet(buffer, compression="uncompressed", statistics=False)
    return buffer.getbuffer()
