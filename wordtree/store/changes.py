"""Changes to the stored posts. Each function runs inside its caller's transaction.

Removing a post has two steps. *Withdrawing* it is instant, and hides it from every reader. *Erasing* it
writes its part again without it.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from sqlite3 import Connection

import numpy as np
import polars as pl

from wordtree.arrays import Ints, Mask
from wordtree.index.segment import Segment, make_segment
from wordtree.read.identity import DELETED, superseded
from wordtree.sentiment import Model
from wordtree.store import parts
from wordtree.store.parts import Part
from wordtree.store.segments import merged, only

# Live posts arrive a few at a time. Their parts are joined up to a size that is still quick to write again.
_JOINED_POSTS = 20_000
_JOINED_PARTS = 8
_FILTER_BITS = 22


@dataclass
class Added:
    """What became of the rows that were offered."""

    new: int = 0
    edited: int = 0
    deleted: int = 0


def counter(db: Connection, name: str) -> int:
    """How many posts were ever `added` or `removed`."""
    return int(db.execute("SELECT value FROM counters WHERE name = ?", (name,)).fetchone()[0])


def withdrawn(db: Connection) -> Ints:
    return np.array([serial for (serial,) in db.execute("SELECT serial FROM withdrawn")], np.int64)


def held(db: Connection, keys: pl.Series) -> pl.DataFrame:
    """The `_key`, `serial` and `held_version` of the stored posts that have these keys."""
    # Keys are hashes, so their low bits rule out nearly all the others at the cost of one look-up each.
    low_bits = np.uint64((1 << _FILTER_BITS) - 1)
    maybe = np.zeros(1 << _FILTER_BITS, bool)
    maybe[keys.to_numpy() & low_bits] = True
    wanted = np.sort(keys.to_numpy())
    found = [pl.DataFrame(schema={"_key": pl.UInt64, "serial": pl.Int64, "held_version": pl.Int64})]
    for part in parts.listed(db) if len(keys) else []:
        stored = parts.fetch(db, part, ["keys"]).array("keys")
        rows = np.flatnonzero(maybe.take((stored & low_bits).view(np.int64)))
        rows = rows[wanted.take(wanted.searchsorted(stored[rows]), mode="clip") == stored[rows]]
        if len(rows):
            more = parts.fetch(db, part, ["serials", "versions"])
            columns = [stored[rows], more.array("serials")[rows], more.array("versions")[rows]]
            found.append(pl.DataFrame(columns, schema=found[0].schema, orient="col"))
    return pl.concat(found).filter(~pl.col("serial").is_in(pl.Series(withdrawn(db)).implode()))


def news(db: Connection, posts: pl.DataFrame) -> pl.DataFrame:
    """For each row, whether it `is_news`, and the `serial` of the stored post that it replaces or deletes."""
    rows = posts.select("_key", "_version")
    rows = rows.join(held(db, rows["_key"]), on="_key", how="left", maintain_order="left")
    later = (pl.col("_version") > pl.col("held_version")).fill_null(True)
    return rows.with_columns(is_news=later & ~pl.col("_key").is_in(_deleted(db, rows["_key"]).implode()))


def put(db: Connection, segment: Segment, model: Model, added: Added) -> None:
    """Store a batch's new posts, and apply its edits and deletions, as `superseded` would to one table."""
    rows = news(db, segment.posts)
    kept = rows["is_news"] & ~superseded(segment.posts)
    added.deleted += delete(db, rows.filter(pl.col("_version") == DELETED)["_key"])
    replaced = rows["serial"].filter(kept).drop_nulls()
    withdraw(db, replaced.to_numpy())
    if not (count := int(kept.sum())):
        return
    serials = counter(db, "added") + np.arange(count)
    parts.store(db, only(segment, kept.to_numpy()), serials, model.name, slow=model.slow)
    db.execute("UPDATE counters SET value = value + ? WHERE name = 'added'", (count,))
    added.new += count - len(replaced)
    added.edited += len(replaced)
    _join_small_parts(db)


def delete(db: Connection, keys: pl.Series, *, strangers_for: float | None = None) -> int:
    """Remove posts that their authors took back, and refuse them from now on.

    A live network deletes far more posts than we ever held: those keys are kept for `strangers_for` seconds.
    """
    if keys.is_empty():
        return 0
    ours = held(db, keys)
    lasting = keys if strangers_for is None else ours["_key"]
    db.executemany("REPLACE INTO deleted VALUES (?, NULL)", zip(signed(lasting)))
    if strangers_for is not None:
        until = time.time() + strangers_for
        db.executemany("INSERT OR IGNORE INTO deleted VALUES (?, ?)", ((key, until) for key in signed(keys)))
    return remove(db, ours)


def remove(db: Connection, posts: pl.DataFrame) -> int:
    """Withdraw posts, given by `_key` and `serial`, and drop their corrections."""
    withdraw(db, posts["serial"].to_numpy())
    db.execute(
        "DELETE FROM corrections WHERE key IN (SELECT value FROM json_each(?))",
        (json.dumps(signed(posts["_key"])),),
    )
    return posts.height


def withdraw(db: Connection, serials: Ints) -> None:
    if len(serials):
        db.execute("INSERT INTO withdrawn SELECT value FROM json_each(?)", (json.dumps(serials.tolist()),))
        db.execute("UPDATE counters SET value = value + ? WHERE name = 'removed'", (len(serials),))


def present(serials: Ints, gone: Ints) -> Mask:
    return ~np.isin(serials, gone[(gone >= serials[0]) & (gone <= serials[-1])])


def rewrite(db: Connection, run: Sequence[Part]) -> None:
    """Write neighbouring parts again as one, without their withdrawn posts."""
    gone, segments, serials = withdrawn(db), [], []
    for part in run:
        stored = parts.fetch(db, part)
        kept = present(stored.array("serials"), gone)
        if kept.any():
            segment = stored.segment() or replace(
                make_segment(stored.posts(), None), scores=stored.scores() if part.slow else None
            )
            segments.append(only(segment, kept))
            serials.append(stored.array("serials")[kept])
        parts.drop(db, part)
    db.execute("DELETE FROM withdrawn WHERE serial BETWEEN ? AND ?", (run[0].first, run[-1].last))
    if segments:
        whole = merged(segments) if len(segments) > 1 else segments[0]
        parts.store(db, whole, np.concatenate(serials), run[0].model, slow=run[0].slow)


def signed(keys: pl.Series) -> list[int]:
    """SQLite's integers have a sign."""
    return keys.reinterpret(signed=True).to_list()


def _deleted(db: Connection, keys: pl.Series) -> pl.Series:
    found = []
    if db.execute("SELECT 1 FROM deleted").fetchone():
        query = "SELECT key FROM deleted WHERE key IN (SELECT value FROM json_each(?))"
        found = [key for (key,) in db.execute(query, (json.dumps(signed(keys)),))]
    return pl.Series(found, dtype=pl.Int64).reinterpret(signed=False)


def _join_small_parts(db: Connection) -> None:
    """Join the newest parts once the oldest of them is outweighed, so that no post is copied many times."""
    stored = parts.listed(db)
    total, length = 0, 0
    for count, part in enumerate(reversed(stored), 1):
        alike = (part.tokeniser, part.model) == (stored[-1].tokeniser, stored[-1].model)
        if not alike or total + part.size > _JOINED_POSTS:
            break
        length = count if part.size <= total else length
        total += part.size
    if length >= _JOINED_PARTS or (length and total > _JOINED_POSTS // 2):
        rewrite(db, stored[-length:])
