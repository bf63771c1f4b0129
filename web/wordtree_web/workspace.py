"""What one server has open: the posts that it was started on, and those that people uploaded."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl
from werkzeug.exceptions import NotFound

from wordtree.api.inputs import open_inputs
from wordtree.api.posts import Posts, open_posts
from wordtree.corrections.corrector import Corrector
from wordtree.corrections.places import Place, places_of
from wordtree.corrections.saved import SavedCorrections, posts_among
from wordtree.index.corpus import Corpus
from wordtree.options import Labelling, ReadOptions
from wordtree.options.live import seconds
from wordtree.options.training import Learning
from wordtree.sentiment import Model, load_model
from wordtree.store import is_collection

MAX_UPLOADS = 8
MAX_UPLOADED_POSTS = 3_000_000
_RETRAIN_WHILE_COLLECTING = "10m"


@dataclass(frozen=True)
class Dataset:
    """Some posts, and the inputs that a command would be given to read them."""

    posts: Posts
    inputs: tuple[str, ...]
    note: str = ""
    corrector: Corrector | None = None
    """None for posts that could not be known again, and so take no corrections."""


class Workspace:
    """Requests read whole snapshots, so new posts can be published while they run."""

    live: Any = None
    """What is collecting or following posts, if anything is."""

    def __init__(
        self,
        posts: Posts,
        inputs: Sequence[str] = (),
        note: str = "",
        lessons: SavedCorrections | None = None,
    ) -> None:
        """Only a collection's posts can be corrected, unless `open` has read them."""
        self.posts = posts.indexed()
        self.inputs, self.note = tuple(inputs), note
        self.version = 0
        self.started = secrets.token_hex(8)
        self._uploads: OrderedDict[str, Dataset] = OrderedDict()
        self._lock = threading.RLock()
        if not lessons and len(inputs) == 1 and is_collection(inputs[0]):
            lessons = SavedCorrections(places_of([Path(inputs[0]).expanduser()]), posts.model)
            lessons.announce()
        self.origin = lessons.origin if lessons else posts.model
        self.corrector = Corrector(lessons, self.posts.corpus, self._taught) if lessons else None
        self._taught()

    @classmethod
    def open(cls, inputs: Sequence[str], options: Mapping[str, Any], note: str = "") -> "Workspace":
        """Read some inputs with keys that last, so that their posts can be corrected."""
        items, origin = posts_among(inputs), load_model(Labelling.pick(options).model)
        source = open_inputs(items, ReadOptions.pick(options), scorer=origin)
        rows, places = source.rows(), places_of(items)
        lessons = (
            SavedCorrections(places, origin, rows)
            if places or rows is None
            else _lessons_of(rows, "piped", origin)
        )
        lessons.announce()
        return cls(open_posts(source, options, lessons.taught), inputs, note, lessons)

    def publish(self, corpus: Corpus) -> None:
        """Serve this snapshot from now on, under the corrections and any retrained model."""
        if self.corrector:
            self.corrector.follow(corpus)
        else:
            self._show(corpus)

    def keep_learning(self, learning: Learning) -> threading.Event:
        """Retrain on a schedule, if one is wanted, until the event that this gives is set."""
        stop, collecting = threading.Event(), self.live is not None and self.live.runners
        every = learning.retrain_every or (_RETRAIN_WHILE_COLLECTING if collecting else "never")
        interval = None if every.strip().lower() == "never" else seconds("retrain_every", every)
        if self.corrector:
            self.corrector.from_confident = learning.learn_from_confident
            if interval:
                learn = self.corrector.keep_learning
                threading.Thread(target=learn, args=(interval, stop), name="learner", daemon=True).start()
        return stop

    def resolve(self, options: dict[str, Any]) -> dict[str, Any]:
        """A request's options as the library takes them. A subclass replaces its own with shared ones here."""
        return options

    def dataset(self, upload: str | None = None) -> Dataset:
        if not upload:
            return Dataset(self.posts, self.inputs, self.note, self.corrector)
        with self._lock:
            if upload not in self._uploads:
                raise NotFound("Those uploaded posts are no longer open. Open the file again.")
            self._uploads.move_to_end(upload)
            found = self._uploads[upload]
        return (
            replace(found, posts=_showing(found.posts, found.corrector.corpus)) if found.corrector else found
        )

    def keep(self, dataset: Dataset, rows: pl.DataFrame) -> str:
        """Hold an upload in memory, in place of the least recently used if there are many. Gives its name."""
        name = secrets.token_hex(6)
        lessons = _lessons_of(rows, "upload", self.origin)
        dataset = replace(dataset, corrector=Corrector(lessons, dataset.posts.corpus, self._taught))
        with self._lock:
            self._uploads[name] = dataset
            while len(self._uploads) > 1 and (
                len(self._uploads) > MAX_UPLOADS
                or sum(len(each.posts) for each in self._uploads.values()) > MAX_UPLOADED_POSTS
            ):
                self._uploads.popitem(last=False)
        return name

    def _taught(self) -> None:
        with self._lock:
            self._show(self.corrector.corpus if self.corrector else self.posts.corpus)

    def _show(self, corpus: Corpus) -> None:
        with self._lock:
            self.posts = _showing(self.posts, corpus)
            self.version += 1


def _showing(posts: Posts, corpus: Corpus) -> Posts:
    return Posts(corpus, defaults=posts.defaults)


def _lessons_of(rows: pl.DataFrame, name: str, origin: Model) -> SavedCorrections:
    """For rows that have no file to keep corrections beside."""
    return SavedCorrections({0: Place.of_rows(name, rows)}, origin, rows.drop("_input", strict=False))
