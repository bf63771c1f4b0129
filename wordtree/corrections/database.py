"""Corrections and retrained models in one SQLite file: a collection, or a file of the same format without posts."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.store.changes import held
from wordtree.store.database import Database, since_format_2

KEPT_MODELS = 10
HeldBack = dict[int, tuple[str, float]]
"""By a post's fingerprint, the label and confidence that it got while it was held back from training."""


class Correction(NamedTuple):
    key: int
    scheme: str
    label: str
    corrected_at: str
    anchor: str | None = None
    """What finds the post again in a file that has changed. A collection's keys never do."""


@dataclass(frozen=True, order=True)
class Version:
    """A retrained model's place in the history."""

    adopted_at: str
    withdrawn: bool
    origin: str
    """The name of the model that it was retrained from."""
    size: int = 0
    """How many of a collection's posts it came with, and labels. With 0 it labels them all."""

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.adopted_at)


class SavedModel(NamedTuple):
    data: bytes
    held_back: HeldBack
    posts: pl.Series | None = None
    """The keys of the posts that it labels, unless it labels them all."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@dataclass(frozen=True)
class CorrectionsDatabase:
    """It is opened for each use, and made by the first that writes."""

    path: Path

    def contents(self) -> tuple[list[Correction], list[Version]]:
        with self._reading() as db:
            anchor, posts = since_format_2(db, "anchor", "posts")
            rows = db.execute(
                f"SELECT key, scheme, label, corrected_at, {anchor} FROM corrections"
            ).fetchall()
            models = db.execute(f"SELECT adopted_at, withdrawn, origin, length({posts}) / 8 FROM models")
            versions = [Version(time, bool(gone), origin, size or 0) for time, gone, origin, size in models]
        return [Correction(key % 2**64, *rest) for key, *rest in rows], sorted(versions)

    def model(self, version: Version) -> SavedModel:
        with self._reading() as db:
            query = (
                f"SELECT data, held_back, {since_format_2(db, 'posts')[0]} FROM models WHERE adopted_at = ?"
            )
            data, said, posts = db.execute(query, (version.adopted_at,)).fetchone() or (b"", "[]", None)
        held_back = {key: (label, confidence) for key, label, confidence in json.loads(said)}
        return SavedModel(data, held_back, pl.Series(np.frombuffer(posts, "<u8")) if posts else None)

    def holding(self, keys: Iterable[int]) -> set[int]:
        """Those of some keys whose posts a collection has."""
        with self._reading() as db:
            return set(held(db, pl.Series(list(keys), dtype=pl.UInt64))["_key"])

    def change(self, dropped: Sequence[Correction], made: Sequence[Correction]) -> None:
        """Of two corrections of one post, the later stays."""
        with self._writing() as db:
            query = "DELETE FROM corrections WHERE key = ? AND scheme = ?"
            db.executemany(query, ((_signed(each.key), each.scheme) for each in dropped))
            db.executemany(
                "INSERT INTO corrections VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET label = excluded.label, "
                "corrected_at = excluded.corrected_at, anchor = excluded.anchor "
                "WHERE excluded.corrected_at > corrected_at",
                ((_signed(key), *rest) for key, *rest in made),
            )

    def adopt(self, version: Version, model: SavedModel) -> None:
        said = json.dumps([(key, *verdict) for key, verdict in model.held_back.items()])
        posts = None if model.posts is None else model.posts.to_numpy().astype("<u8").tobytes()
        with self._writing() as db:
            values = (version.adopted_at, version.origin, version.withdrawn, said, model.data, posts)
            db.execute("REPLACE INTO models VALUES (?, ?, ?, ?, ?, ?)", values)
            own = "FROM models WHERE origin = ?1 AND posts IS NULL"
            db.execute(
                f"DELETE {own} AND adopted_at NOT IN "
                f"(SELECT adopted_at {own} ORDER BY withdrawn, adopted_at DESC LIMIT ?2)",
                (version.origin, KEPT_MODELS),
            )

    def withdraw(self, version: Version) -> None:
        """Keep only its date, which stops a schedule from learning the same corrections again."""
        with self._writing() as db:
            query = "UPDATE models SET withdrawn = 1, data = x'', held_back = '[]', posts = NULL WHERE adopted_at = ?"
            db.execute(query, (version.adopted_at,))

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        with closing(Database(self.path, create=False)) as database, database.reading() as db:
            yield db

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WordtreeError(
                "Cannot make the folder {folder} ({reason}). Set WORDTREE_HOME to another.",
                folder=self.path.parent,
                reason=error.strerror,
            ) from None
        with closing(Database(self.path, create=True)) as database, database.writing() as db:
            yield db


def _signed(key: int) -> int:
    return key - (key >> 63 << 64)
