"""What a collection remembers of its live sources: how far each got, what it cost, and what it missed."""

import json
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import Any

ALERTS = "(alerts)"  # Not a source: its cursor says when alerts and digests were last sent.
_GAPS_SHOWN = 200


@dataclass(frozen=True)
class Gap:
    """A time, in seconds since 1970, of which a source's posts may be missing."""

    source: str
    start: float
    end: float
    reason: str


@dataclass(frozen=True)
class Bookmark:
    cursor: dict[str, Any] = field(default_factory=dict)
    spent: float = 0.0
    """In US dollars."""


def bookmarks(db: Connection) -> dict[str, Bookmark]:
    rows = db.execute("SELECT name, cursor, spent FROM sources ORDER BY name")
    return {name: Bookmark(json.loads(cursor), spent) for name, cursor, spent in rows}


def advance(db: Connection, name: str, cursor: dict[str, Any], cost: float = 0.0) -> None:
    """Change some of a cursor's values, and add to what the source has spent."""
    db.execute("INSERT OR IGNORE INTO sources (name) VALUES (?)", (name,))
    (old,) = db.execute("SELECT cursor FROM sources WHERE name = ?", (name,)).fetchone()
    db.execute(
        "UPDATE sources SET cursor = ?, spent = round(spent + ?, 6) WHERE name = ?",
        (json.dumps(json.loads(old) | cursor), cost, name),
    )


def gaps(db: Connection) -> list[Gap]:
    """The latest gaps, newest first."""
    rows = db.execute("SELECT source, start, end, reason FROM gaps ORDER BY end DESC LIMIT ?", (_GAPS_SHOWN,))
    return [Gap(*row) for row in rows]


def note_gap(db: Connection, gap: Gap) -> None:
    db.execute("REPLACE INTO gaps VALUES (?, ?, ?, ?)", (gap.source, gap.start, gap.end, gap.reason))
