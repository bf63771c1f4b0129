"""Taking withdrawn posts' text out of the file, a part at a time, so that other writers hardly wait."""

import time

from wordtree.store import changes, parts
from wordtree.store.database import Database


class Sweep:
    """One pass over the posts that were stored when it began. It ends however many are withdrawn meanwhile."""

    def __init__(self, database: Database) -> None:
        self._database, self._reached = database, 0
        with database.reading() as db:
            self._end = changes.counter(db, "added")
            self.removed = changes.counter(db, "removed")
            """How many posts had ever been removed. When the pass ends, those are all erased."""

    def step(self, timeout: float | None = None) -> bool:
        """Write one part again without its withdrawn posts. False when there was none left."""
        with self._database.writing(timeout) as db:
            query = "SELECT min(serial) FROM withdrawn WHERE serial >= ? AND serial < ?"
            (serial,) = db.execute(query, (self._reached, self._end)).fetchone()
            if serial is None:
                db.execute("DELETE FROM deleted WHERE forget_at < ?", (time.time(),))
                return False
            part = [part for part in parts.listed(db) if part.first <= serial][-1]
            changes.rewrite(db, [part])
        self._reached = max(part.last, serial) + 1
        return True
