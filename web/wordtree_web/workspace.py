"""What one server has open: the posts that it was started on, and those that people uploaded."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from werkzeug.exceptions import NotFound

from wordtree.index.corpus import Corpus
from wordtree.library import Posts

MAX_UPLOADS = 8
MAX_UPLOADED_POSTS = 3_000_000


@dataclass(frozen=True)
class Dataset:
    """Some posts, and the inputs that a command would be given to read them."""

    posts: Posts
    inputs: tuple[str, ...]
    note: str = ""


class Workspace:
    """Requests read whole snapshots, so new posts can be published while they run."""

    live: Any = None
    """What is collecting or following posts, if anything is."""

    def __init__(self, posts: Posts, inputs: Sequence[str] = (), note: str = "") -> None:
        self.posts = posts.indexed()
        self.inputs, self.note = tuple(inputs), note
        self.version = 0
        self.started = secrets.token_hex(8)
        self._uploads: OrderedDict[str, Dataset] = OrderedDict()
        self._lock = threading.RLock()

    def publish(self, corpus: Corpus) -> None:
        """Serve this snapshot from now on."""
        with self._lock:
            self.posts = Posts(corpus, defaults=self.posts.defaults)
            self.version += 1

    def resolve(self, options: dict[str, Any]) -> dict[str, Any]:
        """A request's options as the library takes them. A subclass replaces its own with shared ones here."""
        return options

    def dataset(self, upload: str | None = None) -> Dataset:
        if not upload:
            return Dataset(self.posts, self.inputs, self.note)
        with self._lock:
            if upload not in self._uploads:
                raise NotFound("Those uploaded posts are no longer open. Open the file again.")
            self._uploads.move_to_end(upload)
            return self._uploads[upload]

    def keep(self, dataset: Dataset) -> str:
        """Hold an upload in memory, in place of the least recently used if there are many. Gives its name."""
        name = secrets.token_hex(6)
        with self._lock:
            self._uploads[name] = dataset
            while len(self._uploads) > 1 and (
                len(self._uploads) > MAX_UPLOADS
                or sum(len(each.posts) for each in self._uploads.values()) > MAX_UPLOADED_POSTS
            ):
                self._uploads.popitem(last=False)
        return name
