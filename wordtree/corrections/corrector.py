"""Teaching while posts are served: each change is saved first, and then shown."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from wordtree.common.errors import WordtreeError
from wordtree.common.progress import log
from wordtree.corrections.saved import SavedCorrections
from wordtree.index.corpus import Corpus
from wordtree.index.corrections import families, rows_of

_SCORED_AT_A_TIME = 20_000


@dataclass(frozen=True)
class Outcome:
    """What came of retraining: both models' macro recall on the held-back corrections."""

    adopted: bool
    new: float
    old: float
    corrections: int


class Corrector:
    """`corpus` is the latest snapshot of some posts, under the corrections and the model that hold now."""

    def __init__(
        self, lessons: SavedCorrections, corpus: Corpus, changed: Callable[[], object] = lambda: None
    ) -> None:
        self.lessons = lessons
        self.outcome: Outcome | None = None
        self.from_confident = False
        self._untaught, self._changed = corpus, changed
        self._showing, self._saving, self._training = threading.Lock(), threading.RLock(), threading.Lock()
        self._tried: object = None
        self.corpus = corpus.taught(lessons.taught)
        self._score_ahead()

    def follow(self, corpus: Corpus | None = None) -> None:
        """Show the lessons on a newer snapshot of the posts, or on the same one."""
        with self._showing:
            earlier, self._untaught = self.corpus, corpus or self._untaught
            self.corpus = self._untaught.taught(self.lessons.taught, earlier)
        self._changed()
        if self.corpus.model is not earlier.model:
            self._score_ahead()

    def catch_up(self) -> None:
        """Take in what other programs have taught."""
        with self._saving:
            if self.lessons.read():
                self.follow()

    def correct(self, key: int, scheme: str, label: str | None) -> None:
        """Give a post and its copies a label, or with None hand them back to the model."""
        rows = rows_of(corpus := self.corpus, [key])
        if not len(rows):
            raise WordtreeError("That post is no longer here. Load the page again.")
        with self._saving:
            self.lessons.read()
            self.lessons.correct(scheme, key, label, families(corpus, rows)["_key"].to_list())
            self.outcome = None
            self.follow()

    def retrain(self) -> Outcome:
        """Learn from the corrections, and adopt the result if it is no worse."""
        from wordtree.corrections.retraining import retrain

        if not self._training.acquire(blocking=False):
            raise WordtreeError("The model is being retrained already. Try again in a moment.")
        try:
            with self._saving:
                corpus, latest, held_back = self.corpus, self.lessons.model, self.lessons.held_back
            attempt = retrain(
                corpus, self.lessons.origin, latest, held_back, from_confident=self.from_confident
            )
            scores = (attempt.new.macro_recall, attempt.old.macro_recall)
            with self._saving:
                in_use = getattr(self.lessons.model, "digest", None) == attempt.model.digest
                if attempt.is_no_worse and not in_use:
                    self.lessons.adopt(attempt.model, attempt.held_back)
                self.outcome = outcome = Outcome(attempt.is_no_worse, *scores, len(attempt.new))
                self.follow()
            return outcome
        finally:
            self._training.release()

    def go_back(self) -> None:
        with self._saving:
            self.lessons.go_back()
            self.outcome = None
            self.follow()

    def retrain_if_due(self) -> Outcome | None:
        """For a schedule. It waits for new corrections, so a model that the user took back stays away."""
        self.catch_up()
        corrections, history = self.lessons.taught.corrections, self.lessons.history
        latest = corrections["corrected_at"].max()
        if not isinstance(latest, datetime):
            return None
        state = (latest, corrections.height, self.from_confident and len(self.corpus.alive))
        settled = history and history[-1].time > latest and (history[-1].withdrawn or not self.from_confident)
        if settled or state == self._tried:
            return None
        self._tried = state
        return self.retrain()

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

    def _score_ahead(self) -> None:
        """Score a large corpus with a new model bit by bit, so that the next search need not wait for it."""
        model = self.corpus.model

        def score() -> None:
            for first in range(0, len(self.corpus.alive), _SCORED_AT_A_TIME):
                if (corpus := self.corpus).model is not model:
                    return
                rows = np.arange(first, min(first + _SCORED_AT_A_TIME, len(corpus.alive)))
                corpus.labels(rows, corpus.scheme("sentiment"))

        is_new = model is not self._untaught.model or self.corpus.model_categories
        if is_new and not model.slow and len(self.corpus.alive) > _SCORED_AT_A_TIME:
            threading.Thread(target=score, name="scoring", daemon=True).start()
