"""The SQLite file: its tables, its transactions, and what to say when it cannot be used."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wordtree.common.errors import WordtreeError

FORMAT = 2
SUFFIX = ".wordtree"
TIMEOUT = 10.0  # Seconds to wait for another writer.
_APPLICATION = int.from_bytes(b"WdTr")
_TABLES = """
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO counters VALUES ('added', 0), ('removed', 0);
CREATE TABLE parts (
    first INTEGER PRIMARY KEY, last INTEGER NOT NULL, size INTEGER NOT NULL,
    tokeniser TEXT, model TEXT, slow INTEGER NOT NULL
);
CREATE TABLE blobs (
    part INTEGER NOT NULL, name TEXT NOT NULL, checksum BLOB NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (part, name)
);
CREATE TABLE withdrawn (serial INTEGER PRIMARY KEY);
CREATE TABLE deleted (key INTEGER PRIMARY KEY, forget_at REAL);
CREATE TABLE corrections (
    key INTEGER NOT NULL, scheme TEXT NOT NULL, label TEXT NOT NULL, corrected_at TEXT NOT NULL, anchor TEXT,
    PRIMARY KEY (key, scheme)
);
CREATE TABLE models (
    adopted_at TEXT PRIMARY KEY, origin TEXT NOT NULL, withdrawn INTEGER NOT NULL, held_back TEXT NOT NULL,
    data BLOB NOT NULL, posts BLOB
);
CREATE TABLE sources (name TEXT PRIMARY KEY, cursor TEXT NOT NULL DEFAULT '{}', spent REAL NOT NULL DEFAULT 0);
CREATE TABLE gaps (
    source TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL, reason TEXT NOT NULL, PRIMARY KEY (source, start)
)
"""
_FROM_FORMAT_1 = (
    "ALTER TABLE corrections ADD COLUMN anchor TEXT",
    "ALTER TABLE models ADD COLUMN posts BLOB",
    "PRAGMA user_version = 2",
)


def format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def since_format_2(db: sqlite3.Connection, *columns: str) -> tuple[str, ...]:
    """Columns to select, or NULL for each in a file of format 1. That is brought up to date only by writing to it."""
    return columns if format_of(db) > 1 else ("NULL",) * len(columns)


class LockedError(WordtreeError):
    """Another program is writing. Trying again later may work."""


class DamageError(Exception):
    """Stored bytes are not those that were written."""


class Database:
    """One connection, which threads take turns on.

    Nothing else in the process may open the file: closing it would drop the locks that SQLite holds.
    """

    def __init__(self, path: Path, *, create: bool) -> None:
        self.path, self._create = path, create
        self._turn = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._frozen = False
        self._inode: int | None = None
        with self._explained():
            self._connect()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A view that no other writer changes."""
        with self._transaction("BEGIN", TIMEOUT) as connection:
            yield connection

    @contextmanager
    def writing(self, timeout: float | None = None) -> Iterator[sqlite3.Connection]:
        """Changes that are kept all together or not at all. Within another transaction, it is part of that."""
        with self._transaction("BEGIN IMMEDIATE", TIMEOUT if timeout is None else timeout) as connection:
            for statement in _FROM_FORMAT_1 if format_of(connection) == 1 else ():
                connection.execute(statement)
            yield connection

    def empty_log(self, timeout: float, *, shrink: bool = False) -> bool:
        """Empty the write-ahead log, which keeps old pages. False if a reader still needs them."""
        with self._turn, self._explained():
            connection = self._connect()
            connection.execute(f"PRAGMA busy_timeout = {timeout * 1000:.0f}")
            if shrink:
                connection.executescript("PRAGMA incremental_vacuum")
            return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def close(self) -> None:
        with self._turn:
            if self._connection:
                self._connection.close()
            self._connection = None

    @contextmanager
    def _transaction(self, begin: str, timeout: float) -> Iterator[sqlite3.Connection]:
        with self._turn, self._explained():
            connection = self._connect()
            if connection.in_transaction:
                yield connection
                return
            self._check_in_place()
            connection.execute(f"PRAGMA busy_timeout = {timeout * 1000:.0f}")
            connection.execute(begin)
            try:
                yield connection
                connection.commit()
            finally:
                connection.rollback()
                if self._frozen:
                    self.close()  # A frozen connection would never see what the file's owner writes later.

    def _check_in_place(self) -> None:
        """SQLite would go on writing to a deleted file, and all of that would be lost."""
        inode = self.path.stat().st_ino if self.path.exists() else None
        self._inode = self._inode or inode
        if inode != self._inode:
            raise WordtreeError(
                "{path} was moved, deleted or replaced while it was open. Start again.", path=self.path
            )

    def _connect(self) -> sqlite3.Connection:
        if self._connection:
            return self._connection
        path = Path(os.path.realpath(self.path))
        exists = os.path.exists(path)  # noqa: PTH110 - Path.exists raises on a name that is too long
        if not (exists or self._create):
            raise WordtreeError(
                "There is no collection {path}. Make one with 'wordtree add' or 'watch'.", path=self.path
            )
        writable = not exists or (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))
        # Even reading needs two files beside this one, unless SQLite is promised that nobody is writing.
        self._frozen = not writable and not path.with_name(f"{path.name}-wal").exists()
        mode = "immutable=1&mode=ro" if self._frozen else "mode=rwc" if writable else "mode=ro"
        connection = sqlite3.connect(
            f"{path.as_uri()}?{mode}", TIMEOUT, uri=True, isolation_level=None, check_same_thread=False
        )
        try:
            self._prepare(connection)
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        return connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        def setting(name: str) -> int:
            return int(connection.execute(f"PRAGMA {name}").fetchone()[0])

        def has_tables() -> bool:
            return connection.execute("SELECT 1 FROM sqlite_master").fetchone() is not None

        connection.executescript(
            "PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF; PRAGMA journal_size_limit = 67108864"
        )
        if self._create and not has_tables():
            connection.executescript(
                "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
            )
            connection.execute("BEGIN IMMEDIATE")
            if not has_tables():  # Another process may have been quicker.
                marks = f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {FORMAT}"
                for statement in f"{_TABLES}; {marks}".split(";"):
                    connection.execute(statement)
            connection.commit()
        if setting("application_id") != _APPLICATION:
            raise self._foreign()
        if (found := setting("user_version")) > FORMAT:
            raise WordtreeError(
                "{path} was made by a newer Wordtree (format {found}; this one reads {ours}). "
                "Upgrade Wordtree to open it.",
                path=self.path,
                found=str(found),
                ours=str(FORMAT),
            )

    def _foreign(self) -> WordtreeError:
        return WordtreeError(
            "{path} is not a Wordtree collection, or its start is damaged. Try another name, or a backup.",
            path=self.path,
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, DamageError) as error:
            raise self._in_plain_words(error) from None

    def _in_plain_words(self, error: Exception) -> WordtreeError:
        path = self.path
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED | sqlite3.SQLITE_PROTOCOL:
                return LockedError(
                    "{path} is locked by another program. Close that, or try again later.", path=path
                )
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                return WordtreeError(
                    "The disk that holds {path} is full or failing. "
                    "What was already stored is safe: make room and run this again.",
                    path=path,
                )
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
                return WordtreeError(
                    "{path} is read-only. Change its permissions, or work on a copy.", path=path
                )
            case sqlite3.SQLITE_CANTOPEN:
                return WordtreeError(
                    "Cannot open {path}. Check that its folder exists, and its permissions.", path=path
                )
            case sqlite3.SQLITE_NOTADB:
                return self._foreign()
        return WordtreeError(
            "{path} is damaged ({reason}). Restore a backup, or add its sources to a new one.",
            path=path,
            reason=error,
        )
