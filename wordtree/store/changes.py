"""Changes to the stored posts. Each function runs inside its caller's transaction.

Removing a post has two steps. *Withdrawing* it is instant, and hides it from every reader. *Erasing* it
writes its part again without it.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from sqlite3 import Connection

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints, Mask, maybe_among
from wordtree.index.segment import Segment, make_segment
from wordtree.read.posts.deletions import are_traced, for_good, named_by, notices_in, traces_of
from wordtree.read.posts.settling import settled
from wordtree.read.posts.table import PASSING, joined
from wordtree.sentiment import Model
from wordtree.store import parts
from wordtree.store.parts import Part
from wordtree.store.segments import merged, only, refitted

# Live posts arrive a few at a time. Their parts are joined up to a size that is still quick to write again.
_JOINED_POSTS = 20_000
_JOINED_PARTS = 8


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


def held(db: Connection, keys: pl.Series, *, whole: bool = False) -> pl.DataFrame:
    """The `_key` and `_serial` of the stored posts that have these keys, and with `whole` their other columns."""
    wanted = np.sort(keys.to_numpy())
    found = [pl.DataFrame(schema={"_key": pl.UInt64, "_serial": pl.Int64})]
    listed = parts.listed(db) if len(keys) else []
    stored = [parts.fetch(db, part, ["keys"]).array("keys") for part in listed]
    for part, its_keys in zip(listed, stored, strict=True):
        rows = np.flatnonzero(maybe_among(its_keys, wanted))
        rows = rows[wanted.take(wanted.searchsorted(its_keys[rows]), mode="clip") == its_keys[rows]]
        if len(rows):
            more = parts.fetch(db, part, parts.POSTS if whole else ["serials"])
            posts = more.posts()[rows] if whole else pl.DataFrame({"_key": its_keys[rows]})
            found.append(posts.with_columns(_serial=more.array("serials")[rows]))
    return joined(found).filter(~pl.col("_serial").is_in(pl.Series(withdrawn(db)).implode()))


def news(db: Connection, rows: pl.DataFrame) -> pl.DataFrame:
    """The posts among some rows that would change the collection, as it would hold them.

    Each has the `_row` that it came from, and the `_serial` of any stored post that it replaces.
    """
    posts = settled([rows.with_row_index("_row")]).drop(PASSING, strict=False)
    posts = posts.filter(~_were_deleted(db, posts))
    old = held(db, posts["_key"], whole=True)
    if old.is_empty():
        return posts.with_columns(_serial=pl.lit(None, pl.Int64))
    stored = old.select("_key", place=pl.int_range(pl.len()))
    places = posts.select("_key").join(stored, on="_key", how="left", maintain_order="left")["place"]
    was = joined([posts.clear(), old])[places]
    # Of equals the first stays, so a post changes only by a later version, or by filling what it lacked.
    changed = (posts["_version"] > was["_version"]).fill_null(True)
    for each in posts.drop("_row", "_wall", "_file"):
        changed |= each.is_not_null() & was[each.name].is_null()
    posts, was = posts.filter(changed), was.filter(changed)
    both = settled([was.drop_nulls("_key"), posts])
    order = posts.select("_key", "_row", was["_serial"])
    return order.join(both.drop("_row", "_serial"), on="_key", maintain_order="left").select(both.columns)


def put(db: Connection, segment: Segment, model: Model, added: Added) -> None:
    """Store a batch's new posts and edits."""
    posts = news(db, segment.posts)
    replaced = posts["_serial"].drop_nulls()
    withdraw(db, replaced.to_numpy())
    append(db, refitted(segment, posts.drop("_serial"), model), model)
    added.new += posts.height - len(replaced)
    added.edited += len(replaced)


def note_deletions(db: Connection, rows: pl.DataFrame) -> bool:
    """Refuse from now on what some rows delete, and the reposts of those that were deleted before they came.

    Says whether there were any, and so whether stored posts may have to go.
    """
    notices = notices_in(rows)
    gone = named_by(for_good(notices), rows) | _were_deleted(db, rows)
    refuse(db, traces_of(rows.filter(gone)))
    return gone.any() or not notices.is_empty()


def _were_deleted(db: Connection, posts: pl.DataFrame) -> pl.Series:
    if not db.execute("SELECT 1 FROM deleted").fetchone():
        return pl.repeat(False, posts.height, eager=True)
    return are_traced(posts, partial(are_deleted, db))


def append(db: Connection, segment: Segment, model: Model) -> None:
    if count := segment.posts.height:
        parts.store(db, segment, counter(db, "added") + np.arange(count), model.name, slow=model.slow)
        db.execute("UPDATE counters SET value = value + ? WHERE name = 'added'", (count,))
        _join_small_parts(db)


def refuse(db: Connection, traces: pl.Series, seconds: float | None = None) -> None:
    """Take no post with one of these traces, for ever or for a while."""
    if seconds is None:
        db.executemany("REPLACE INTO deleted VALUES (?, NULL)", zip(signed(traces)))
    else:
        until = time.time() + seconds
        db.executemany(
            "INSERT OR IGNORE INTO deleted VALUES (?, ?)", ((key, until) for key in signed(traces))
        )


def are_deleted(db: Connection, traces: pl.Series) -> pl.Series:
    query = "SELECT key FROM deleted WHERE key IN (SELECT value FROM json_each(?))"
    found = db.execute(query, (json.dumps(signed(traces.drop_nulls())),)).fetchall()
    return traces.is_in(unsigned(found).implode())


def remove(db: Connection, posts: pl.DataFrame) -> int:
    """Withdraw posts, given by `_key` and `_serial`, and drop their corrections."""
    withdraw(db, posts["_serial"].to_numpy())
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


def unsigned(rows: Sequence[tuple[int]]) -> pl.Series:
    return pl.Series("_key", [key for (key,) in rows], pl.Int64).reinterpret(signed=False)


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
