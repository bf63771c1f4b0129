"""A corpus that keeps up with what any process writes to its collection."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from wordtree.common.arrays import Growing
from wordtree.index.corpus import Corpus
from wordtree.store import changes, parts
from wordtree.store.collection import Collection

# Removed posts are only masked in memory. When they are this share of it, the corpus is built afresh.
_WASTE = 0.25
_NEGLIGIBLE = 2_000


class Follower:
    """`corpus` has exactly what was committed when `catch_up` last ran, so nothing shown can be lost."""

    def __init__(self, collection: Collection, empty: Corpus) -> None:
        self.collection = collection
        self.corpus = Corpus(empty.model, empty.own_labels)
        self._serials = Growing(np.empty(0, np.int64))
        self._seen = (0, -1)
        self._successor: Future[Follower] | None = None
        collection.refresh(empty.model)
        self.catch_up()

    @property
    def added(self) -> int:
        """How many posts the collection has ever taken."""
        return self._seen[0]

    def catch_up(self) -> bool:
        """Read what has changed, and say whether anything had."""
        before = self.corpus
        if self._successor and self._successor.done():
            successor, self._successor = self._successor, None
            fresh = successor.result()
            self.corpus, self._serials, self._seen = fresh.corpus, fresh._serials, fresh._seen
        with self.collection.database.reading() as db:
            added, removed = changes.counter(db, "added"), changes.counter(db, "removed")
            if (added, removed) == self._seen:
                return self.corpus is not before
            corpus, serials = self.corpus, self._serials.values
            if removed != self._seen[1] and len(serials):
                stored = [parts.fetch(db, part, ["serials"]).array("serials") for part in parts.listed(db)]
                gone = ~np.isin(serials, np.concatenate([serials[:0], *stored]))
                corpus = corpus.without(gone | np.isin(serials, changes.withdrawn(db)))
            corpus, more = self.collection.extend(corpus, self._seen[0])
        self.corpus, self._serials, self._seen = corpus, self._serials.plus([more]), (added, removed)
        masked = len(corpus.alive) - (added - removed)
        if masked > max(_NEGLIGIBLE, _WASTE * len(corpus.alive)) and not self._successor:
            # On its own thread and connection, so that new posts do not wait for it.
            pool = ThreadPoolExecutor(1)
            self._successor = pool.submit(self._afresh)
            pool.shutdown(wait=False)
        return True

    def _afresh(self) -> "Follower":
        with Collection(self.collection.path) as collection:
            return Follower(collection, Corpus(self.corpus.model, self.corpus.own_labels))
