"""The collection: one SQLite file in WAL mode, with a format version."""

from wordtree.store.changes import Added
from wordtree.store.collection import Collection, is_collection
from wordtree.store.follower import Follower

__all__ = ["Added", "Collection", "Follower", "is_collection"]
