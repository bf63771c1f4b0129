"""An index, with what labels its posts: models, corrections, or a column of the user's own."""

import copy
from collections.abc import Callable, Iterable, Sequence
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask
from wordtree.index.corrections import UNCORRECTED, Classifier, overlay
from wordtree.index.index import Index
from wordtree.index.labels import OwnLabels
from wordtree.index.schemes import CATEGORY, EMOTION, SENTIMENT, Scheme, category_scheme, strongest_emotion
from wordtree.index.score_cache import Arrays, ScoreCache
from wordtree.index.segment import BATCH, Segment, in_batches, make_segment
from wordtree.sentiment import EMOTIONS, Model, Scores
from wordtree.sentiment.custom.model import OwnModel
from wordtree.text import tokenise

_NO_LABELS, _NO_NUMBERS = np.empty(0, np.uint8), np.empty(0, np.float32)
_NO_SCORES = (_NO_LABELS, _NO_NUMBERS, np.empty((0, len(EMOTIONS)), np.float32), _NO_NUMBERS)


class Corpus(Index):
    """Its answers never change. Scores are kept beside the index, and worked out when they are first needed."""

    def __init__(self, model: Model | Classifier, own_labels: OwnLabels | None = None) -> None:
        super().__init__()
        self.classifier = model if isinstance(model, Classifier) else Classifier(model)
        self.own_labels = own_labels
        self._scores, self._categories = ScoreCache(*_NO_SCORES), ScoreCache(_NO_LABELS, _NO_NUMBERS)
        self._overlays: dict[str, NDArray[np.uint8]] = {}
        # Snapshots that share this agree on what their rows are, as far as the shorter goes.
        self._lineage = object()

    @property
    def model(self) -> Model:
        """The model of every post that has none of its own."""
        return self.classifier.model

    @property
    def corrections(self) -> pl.DataFrame:
        return self.classifier.corrections

    def model_of(self, row: int) -> Model:
        key = self.posts["_key"][row]
        return next((model for model, keys in self.classifier.own_models if (keys == key).any()), self.model)

    def beside(self, other: "Corpus") -> "Corpus":
        """This corpus with another's posts after its own, each labelled as it was."""
        first, second = (each.posts.with_columns(_input=_inputs_of(each.posts)) for each in (self, other))
        offset = first.select(pl.col("_input").max().fill_null(0) + 1).item()

        # Both may have one post, with a different label in each.
        def apart(table: pl.DataFrame) -> pl.DataFrame:
            return table.with_columns(pl.col("_key") + offset, pl.col("^_input$") + offset)

        posts = apart(second.filter(other.alive))
        theirs = [(model, keys + offset) for model, keys in other.classifier.own_models]
        theirs += [(other.model, posts["_key"])] * (other.model is not self.model)
        corrections = pl.concat([self.corrections, apart(other.corrections)])
        both = self._copy()
        both.posts, both.classifier = (
            first,
            Classifier(self.model, corrections, (*self.classifier.own_models, *theirs)),
        )
        return both.with_posts(posts)

    def with_posts(self, posts: pl.DataFrame) -> "Corpus":
        """This corpus with more posts. A slow or unneeded model scores none of them until they are asked for."""
        model = None if self.model.slow or self.own_labels else self.model
        # Each thread holds several times its batch in temporary arrays, on top of a corpus that stays.
        return self.filled(
            in_batches("Indexing", posts, lambda batch: make_segment(batch, model), BATCH // 3)
        )

    def filled(self, segments: Iterable[Segment]) -> "Corpus":
        """`extended`, a few segments at a time, so that the posts are never all in memory twice."""
        corpus, waiting = self, []
        for segment in segments:
            waiting.append(segment)
            # Each step also looks through the words so far, so steps grow with the corpus.
            if sum(each.posts.height for each in waiting) >= max(BATCH // 2, corpus.posts.height // 12):
                corpus, waiting = corpus.extended(waiting), []
        return corpus.extended(waiting) if waiting else corpus

    def extended(self, segments: Sequence[Segment]) -> Self:
        new = super().extended(segments)
        keys = new.posts["_key"][len(self.alive) :]
        scores = [
            list(vars(each.scores).values()) if each.scores else self._scores.pending(each.posts.height)
            for each in segments
        ]
        own = [its_keys for _, its_keys in self.classifier.own_models]
        new._scores = self._scores.plus(
            scores, keys.is_in(pl.concat(own).implode()).to_numpy() if own else None
        )
        new._categories = self._categories.plus([self._categories.pending(len(keys))])
        return new

    def labelled_by(self, own_labels: OwnLabels | None) -> "Corpus":
        new = copy.copy(self)
        new.own_labels = own_labels
        return new

    def classified_by(self, classifier: Classifier, earlier: "Corpus | None" = None) -> "Corpus":
        """The same posts under other corrections and other models, which score them as they are asked for.

        What those models have scored in an earlier snapshot is kept.
        """
        new = copy.copy(self)
        new.classifier, new._overlays = classifier, {}
        if classifier.has_models_of(self.classifier):
            return new
        related = (
            earlier and classifier.has_models_of(earlier.classifier) and earlier._lineage is self._lineage
        )
        known = (
            earlier if earlier and related and len(earlier.alive) <= len(self.alive) else Corpus(classifier)
        )
        added = len(self.alive) - len(known.alive)
        new._categories = known._categories.plus([known._categories.pending(added)])
        # Models that differ only in their categories give the same scores, and have one name.
        if len(classifier.names | self.classifier.names) > 1:
            new._scores = known._scores.plus([known._scores.pending(added)])
        return new

    def _copy(self) -> Self:
        new = super()._copy()
        new._overlays = {}
        return new

    def scores(self, rows: Ints) -> Scores:
        """What the model says of some rows, but for a sentiment that was corrected, which is certain."""
        scores = Scores(*(each[rows] for each in self._scored(rows)))
        self._correct(rows, SENTIMENT.name, scores.sentiment, scores.confidence)
        return scores

    def categories(self, rows: Ints) -> pl.DataFrame:
        """The `category` and `category_confidence` of some rows. No columns unless the model has categories."""
        if not self.model_categories:
            return pl.DataFrame()
        codes, confidence = self._category_codes(rows)
        names = pl.Series([*self.model_categories, None]).gather(codes)
        sure = pl.Series(confidence.astype(np.float64).round(3), nan_to_null=True)
        return pl.DataFrame([names, sure], schema=["category", "category_confidence"])

    @property
    def model_categories(self) -> tuple[str, ...]:
        return self.model.categories if isinstance(self.model, OwnModel) else ()

    def corrected(self, rows: Ints, scheme: str = SENTIMENT.name) -> Mask:
        """Which rows have a label from the user, given to them or to a copy."""
        if self.corrections.is_empty():
            return np.zeros(len(rows), bool)
        found: Mask = self._overlay(scheme)[rows] != UNCORRECTED
        return found

    def scheme(self, colour: str) -> Scheme:
        """The scheme that a value of the `colour` option stands for. The user's own labels replace sentiment."""
        if colour == EMOTION.name:
            return EMOTION
        if self.own_labels:
            return self.own_labels.scheme
        return category_scheme(self.model_categories) if self.model_categories else SENTIMENT

    def labels(self, rows: Ints, scheme: Scheme = SENTIMENT) -> NDArray[np.uint8]:
        """Each row's label in a scheme."""
        if self.own_labels and self.own_labels.scheme == scheme:
            return self.own_labels.of(self.posts.select(self.own_labels.column)[rows])
        if scheme == EMOTION:
            return strongest_emotion(self.scores(rows))
        if scheme.name == CATEGORY:
            return scheme.codes(pl.Series([*self.model_categories, ""])).take(self._category_codes(rows)[0])
        codes: NDArray[np.uint8] = self._scored(rows)[0][rows]
        self._correct(rows, SENTIMENT.name, codes)
        return codes

    def _category_codes(self, rows: Ints) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        def predict(model: Model, posts: pl.DataFrame) -> Arrays:
            assert isinstance(model, OwnModel)
            codes, confidence = model.predict(tokenise(posts["text"]), posts["lang"])
            places = {label: place for place, label in enumerate(self.model_categories)}
            return np.array([places.get(each, len(places)) for each in (*model.labels, "")]).take(
                codes
            ), confidence

        arrays = self._categories.filled(rows, self.posts, lambda posts: self._by_own_models(predict, posts))
        codes, confidence = (each[rows] for each in arrays)
        self._correct(rows, CATEGORY, codes, confidence)
        return codes, confidence

    def _scored(self, rows: Ints) -> Arrays:
        return self._scores.filled(
            rows, self.posts, lambda posts: list(vars(self.score_texts(posts)).values())
        )

    def score_texts(self, posts: pl.DataFrame) -> Scores:
        """Score each `text`, in its `lang`, by the model of the post that has its `_key`."""
        return Scores(
            *self._by_own_models(lambda model, some: list(vars(scorer(model)(some)).values()), posts)
        )

    def _by_own_models(self, work: Callable[[Model, pl.DataFrame], Arrays], posts: pl.DataFrame) -> Arrays:
        found = work(self.model, posts)
        for model, keys in reversed(self.classifier.own_models):
            if len(rows := posts["_key"].is_in(keys.implode()).arg_true().to_numpy()):
                for whole, part in zip(found, work(model, posts[rows]), strict=True):
                    whole[rows] = part
        return found

    def _correct(
        self, rows: Ints, scheme: str, codes: NDArray[np.uint8], confidence: NDArray[np.float32] | None = None
    ) -> None:
        if self.corrections.height:
            changed = np.flatnonzero(self.corrected(rows, scheme))
            codes[changed] = self._overlay(scheme)[rows[changed]]
            if confidence is not None:
                confidence[changed] = 1

    def _overlay(self, scheme: str) -> NDArray[np.uint8]:
        if scheme not in self._overlays:
            labels = self.model_categories if scheme == CATEGORY else SENTIMENT.labels
            self._overlays[scheme] = overlay(self, self.corrections, scheme, labels)
        return self._overlays[scheme]


def _inputs_of(posts: pl.DataFrame) -> pl.Expr:
    return pl.col("_input") if "_input" in posts else pl.lit(0, pl.UInt32)


def scorer(model: Model) -> Callable[[pl.DataFrame], Scores]:
    """A function that scores a batch of posts."""
    return lambda posts: (
        model.score(tokenise(posts["text"]), posts["lang"]) if posts.height else Scores(*_NO_SCORES)
    )
