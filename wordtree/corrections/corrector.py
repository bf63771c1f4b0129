"""Correcting posts and retraining while they are served. Each change is saved first, and then seen."""

import threading
from dataclasses import dataclass
from datetime import datetime

from wordtree.common.errors import WordtreeError
from wordtree.corrections.saved import SavedCorrections
from wordtree.index.corpus import Corpus
from wordtree.index.corrections import families, rows_of


@dataclass(frozen=True)
class Outcome:
    """What came of retraining: both models' macro recall on the held-back corrections."""

    adopted: bool
    new: float
    old: float
    corrections: int


class Corrector:
    """Lets threads take turns to change what is saved. Readers take `saved.classifier`, and need no lock."""

    def __init__(self, saved: SavedCorrections) -> None:
        self.saved = saved
        self.outcome: Outcome | None = None
        self.version = 0
        """It goes up with each change."""
        self._saving, self._training = threading.Lock(), threading.Lock()
        self._tried: object = None

    def catch_up(self) -> None:
        """Take in what other programs have saved."""
        with self._saving:
            self.version += self.saved.read()

    def correct(self, corpus: Corpus, key: int, scheme: str, label: str | None) -> None:
        """Give a post and its copies a label, or with None hand them back to the model."""
        rows = rows_of(corpus, [key])
        if not len(rows):
            raise WordtreeError("That post is no longer here. Load the page again.")
        with self._saving:
            self.saved.read()
            self.saved.correct(scheme, key, label, families(corpus, rows)["_key"].to_list())
            self._changed()

    def retrain(self, corpus: Corpus, *, from_confident: bool = False) -> Outcome:
        """Learn from the corrections, and adopt the result if it is no worse."""
        from wordtree.corrections.retraining import retrain

        if not self._training.acquire(blocking=False):
            raise WordtreeError("The model is being retrained already. Try again in a moment.")
        try:
            with self._saving:
                classifier, latest, held_back = self.saved.classifier, self.saved.model, self.saved.held_back
            attempt = retrain(
                corpus.classified_by(classifier),
                self.saved.origin,
                latest,
                held_back,
                from_confident=from_confident,
            )
            outcome = Outcome(
                attempt.is_no_worse, attempt.new.macro_recall, attempt.old.macro_recall, len(attempt.new)
            )
            with self._saving:
                if attempt.is_no_worse and getattr(self.saved.model, "digest", None) != attempt.model.digest:
                    self.saved.adopt(attempt.model, attempt.held_back)
                self._changed(outcome)
            return outcome
        finally:
            self._training.release()

    def go_back(self) -> None:
        with self._saving:
            self.saved.go_back()
            self._changed()

    def retrain_if_due(self, corpus: Corpus, *, from_confident: bool = False) -> Outcome | None:
        """For a schedule. It waits for new corrections, so a model that the user took back stays away."""
        self.catch_up()
        corrections, history = self.saved.classifier.corrections, self.saved.history
        latest = corrections["corrected_at"].max()
        if not isinstance(latest, datetime):
            return None
        state = (latest, corrections.height, from_confident and len(corpus.alive))
        settled = history and history[-1].time > latest and (history[-1].withdrawn or not from_confident)
        if settled or state == self._tried:
            return None
        self._tried = state
        return self.retrain(corpus, from_confident=from_confident)

    def _changed(self, outcome: Outcome | None = None) -> None:
        self.outcome = outcome
        self.version += 1
