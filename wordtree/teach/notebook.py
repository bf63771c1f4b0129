"""Corrections and retrained models in one SQLite file: a collection, or a file of the same format without posts."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection

import polars as pl

from wordtree.errors import WordtreeError
from wordtree.index.corrections import NO_CORRECTIONS
from wordtree.store.changes import signed
from wordtree.store.database import Database

KEPT_MODELS = 10
HeldBack = dict[int, tuple[str, float]]
"""By a post's fingerprint, the label and confidence that it got while it was held back from training."""


@dataclass(frozen=True, order=True)
class Version:
    """A retrained model's place in the history."""

    adopted_at: str
    withdrawn: bool

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.adopted_at)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@dataclass(frozen=True)
class Notebook:
    """It is opened for each use, and made by the first that writes."""

    path: Path

    def contents(self, origin: str) -> tuple[pl.DataFrame, list[Version]]:
        """The corrections, and the models that were retrained from one of this name."""
        with closing(Database(self.path, create=False)) as database, database.reading() as db:
            rows = db.execute("SELECT key, scheme, label, corrected_at FROM corrections").fetchall()
            models = db.execute(
                "SELECT adopted_at, withdrawn FROM models WHERE origin = ?", (origin,)
            ).fetchall()
        schema = dict.fromkeys(NO_CORRECTIONS.columns, pl.String) | {"_key": pl.Int64}
        table = pl.DataFrame(rows, schema=schema, orient="row").with_columns(
            pl.col("_key").reinterpret(signed=False),
            pl.col("corrected_at").str.to_datetime("%+", time_unit="us", time_zone="UTC"),
        )
        return table, [Version(time, bool(withdrawn)) for time, withdrawn in models]

    def model(self, version: Version) -> tuple[bytes, HeldBack]:
        """A model's file, and how it did on the corrections that it learnt from."""
        with closing(Database(self.path, create=False)) as database, database.reading() as db:
            query = "SELECT data, held_back FROM models WHERE adopted_at = ?"
            data, said = db.execute(query, (version.adopted_at,)).fetchone() or (b"", "[]")
        return data, {key: (label, confidence) for key, label, confidence in json.loads(said)}

    def correct(self, scheme: str, labels: Mapping[int, str | None]) -> None:
        """Set the labels of posts, by `_key`. None takes a correction back."""
        keys = signed(pl.Series(list(labels), dtype=pl.UInt64))
        with self._writing() as db:
            for key, label in zip(keys, labels.values(), strict=True):
                db.execute("DELETE FROM corrections WHERE key = ? AND scheme = ?", (key, scheme))
                if label is not None:
                    db.execute("INSERT INTO corrections VALUES (?, ?, ?, ?)", (key, scheme, label, now()))

    def adopt(self, version: Version, origin: str, data: bytes, held_back: HeldBack) -> None:
        said = json.dumps([(key, *verdict) for key, verdict in held_back.items()])
        with self._writing() as db:
            db.execute("INSERT INTO models VALUES (?, ?, 0, ?, ?)", (version.adopted_at, origin, said, data))
            db.execute(
                "DELETE FROM models WHERE origin = ?1 AND adopted_at NOT IN "
                "(SELECT adopted_at FROM models WHERE origin = ?1 ORDER BY withdrawn, adopted_at DESC LIMIT ?2)",
                (origin, KEPT_MODELS),
            )

    def withdraw(self, version: Version) -> None:
        """Keep only its date, which stops a schedule from learning the same corrections again."""
        with self._writing() as db:
            query = "UPDATE models SET withdrawn = 1, data = x'', held_back = '[]' WHERE adopted_at = ?"
            db.execute(query, (version.adopted_at,))

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WordtreeError(
                f"Cannot make the folder {self.path.parent} ({error.strerror}). Set WORDTREE_HOME to another."
            ) from None
        with closing(Database(self.path, create=True)) as database, database.writing() as db:
            yield db
