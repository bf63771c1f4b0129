"""Posts that are being served: more may arrive, and people may correct them."""

import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import numpy as np
import polars as pl

from wordtree.api.inputs import open_inputs
from wordtree.api.loading import open_posts
from wordtree.api.posts import Posts
from wordtree.common.errors import WordtreeError
from wordtree.common.progress import log
from wordtree.corrections.corrector import Corrector, Outcome
from wordtree.corrections.places import Place, places_of
from wordtree.corrections.saved import SavedCorrections, posts_among
from wordtree.index.corpus import Corpus
from wordtree.index.corrections import Classifier
from wordtree.options import Labelling, ReadOptions
from wordtree.read import Upload
from wordtree.sentiment import Model, load_model
from wordtree.store import is_collection

_CATCH_UP_EVERY = 1.0
_SCORED_AT_A_TIME = 20_000


class Snapshot(NamedTuple):
    posts: Posts
    version: tuple[int, int]
    """It differs whenever the posts or their labels do."""


class Dataset:
    """Whoever has new posts calls `publish`, and a reader asks for a `snapshot`. Nothing here calls back.

    `inputs` are what a command would be given to read the same posts.
    """

    def __init__(
        self, posts: Posts, inputs: Sequence[str] = (), note: str = "", saved: SavedCorrections | None = None
    ) -> None:
        """Without `saved` corrections, only a collection's posts can be corrected."""
        self.inputs, self.note, self.from_confident = tuple(inputs), note, False
        if not saved and len(inputs) == 1 and is_collection(inputs[0]):
            saved = SavedCorrections(places_of([Path(inputs[0]).expanduser()]), posts.model)
            saved.announce()
        self.origin = saved.origin if saved else posts.model
        self.corrector = Corrector(saved) if saved else None
        self._published = (posts.corpus, 0)
        self._shown = Snapshot(posts.indexed(), (-1, -1))
        self._showing, self._caught_up = threading.Lock(), 0.0
        self.snapshot()

    @classmethod
    def open(cls, inputs: Sequence[str], options: Mapping[str, Any], note: str = "") -> Self:
        """Read some inputs with keys that last, so that their posts can be corrected."""
        items, origin = posts_among(inputs), load_model(Labelling.pick(options).model)
        source = open_inputs(items, ReadOptions.pick(options), scorer=origin)
        rows, places = source.rows(), places_of(items)
        saved = (
            SavedCorrections(places, origin, rows)
            if places or rows is None
            else _saved("piped", rows, origin)
        )
        saved.announce()
        return cls(open_posts(source, options, saved.classifier), inputs, note, saved)

    @classmethod
    def of_uploads(
        cls, files: Sequence[tuple[str, IO[bytes]]], reading: ReadOptions, model: Model, most: int
    ) -> Self:
        """At most so many posts from some named streams. The note says how they were read."""
        source = open_inputs([Upload(*file) for file in files], reading, most=most)
        rows = source.rows()
        assert rows is not None
        posts = open_posts(source, reading.changed(), Classifier(model))
        note = " ".join(each.rstrip(".") + "." for each in source.notes)
        return cls(posts, [name for name, _ in files], note, _saved("upload", rows, model))

    @property
    def posts(self) -> Posts:
        return self.snapshot().posts

    def publish(self, corpus: Corpus) -> None:
        """Serve these posts from now on. One thread at a time may call this."""
        earlier, version = self._published
        self._published = (corpus.labelled_by(earlier.own_labels), version + 1)

    def snapshot(self) -> Snapshot:
        """The latest posts, under the corrections and the model that hold now."""
        with self._showing:
            (corpus, published), earlier = self._published, self._shown
            version = (published, self.corrector.version if self.corrector else 0)
            if version != earlier.version:
                if self.corrector:
                    corpus = corpus.classified_by(self.corrector.saved.classifier, earlier.posts.corpus)
                self._shown = Snapshot(Posts(corpus, defaults=earlier.posts.defaults), version)
                if corpus.model is not earlier.posts.model or (
                    corpus.model_categories and earlier.version[0] < 0
                ):
                    self._score_ahead(corpus)
            return self._shown

    def catch_up(self) -> None:
        """Now and then, take in the corrections of another server that has the same posts open."""
        if self.corrector and time.monotonic() - self._caught_up > _CATCH_UP_EVERY:
            self._caught_up = time.monotonic()
            self.corrector.catch_up()

    def retrain_if_due(self) -> Outcome | None:
        if self.corrector is None:
            return None
        return self.corrector.retrain_if_due(self.posts.corpus, from_confident=self.from_confident)

    def keep_learning(self, seconds: float, stop: threading.Event) -> None:
        """Retrain at intervals until told to stop."""
        while not stop.wait(seconds):
            try:
                outcome = self.retrain_if_due()
            except WordtreeError as error:
                log.info("Not retrained. %s", error)
                continue
            if outcome:
                log.info(
                    f"Retrained on {outcome.corrections:,} corrections: macro recall {outcome.new:.0%} on those held "
                    f"back, against {outcome.old:.0%}. "
                    + ("Adopted." if outcome.adopted else "The old model stays.")
                )

    def _score_ahead(self, corpus: Corpus) -> None:
        """Score a large corpus with a new model bit by bit, so that the next search need not wait for it."""
        model, count = corpus.model, len(corpus.alive)

        def score() -> None:
            for first in range(0, count, _SCORED_AT_A_TIME):
                if (latest := self.posts.corpus).model is not model:
                    return
                rows = np.arange(first, min(first + _SCORED_AT_A_TIME, len(latest.alive)))
                latest.labels(rows, latest.scheme("sentiment"))

        if not model.slow and count > _SCORED_AT_A_TIME:
            threading.Thread(target=score, name="scoring", daemon=True).start()


def _saved(name: str, rows: pl.DataFrame, origin: Model) -> SavedCorrections:
    """For rows that have no file to keep corrections beside."""
    return SavedCorrections({0: Place.of_rows(name, rows)}, origin, rows.drop("_input", strict=False))
