"""All the posts as flat arrays: what searches and trees run on."""

import copy
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Growing, Ints, Mask, bounds
from wordtree.common.process import release_memory
from wordtree.index.corrections import UNCORRECTED, Classifier, overlay
from wordtree.index.labels import OwnLabels
from wordtree.index.schemes import CATEGORY, EMOTION, SENTIMENT, Scheme, category_scheme, strongest_emotion
from wordtree.index.segment import BATCH, Segment, in_batches, make_segment
from wordtree.index.vocabulary import enrol, stacked
from wordtree.sentiment import EMOTIONS, Model, Scores, detect_languages
from wordtree.sentiment.custom.model import OwnModel
from wordtree.text import tokenise
from wordtree.text.copies import can_fold

NO_TIME = np.iinfo(np.int64).max
NO_AUTHOR = 0
_PENDING = 255
_SCORES = ("sentiment", "confidence", "emotions", "subjective")
_CATEGORIES = ("category", "category_confidence")


class _Array:
    """An attribute that reads one of a corpus's growing arrays."""

    def __init__(self, dtype: type, *row_shape: int) -> None:
        self.empty: NDArray[Any] = np.empty((0, *row_shape), dtype)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, corpus: "Corpus", owner: type) -> NDArray[Any]:
        return corpus._arrays[self.name].values


class Corpus:
    """A snapshot that never changes under its readers: `extended` and `without` give a new one.

    A position counts words from the start of the first post, and a row counts posts.
    """

    # By position:
    words = _Array(np.int32)  # a row of `keys`
    spelt = _Array(np.int32)  # a row of `spellings`
    break_after = _Array(np.uint8)
    # By row:
    ends = _Array(np.int64)  # the position after the post's last word
    signature = _Array(np.uint64)
    foldable = _Array(np.bool_)
    repost = _Array(np.bool_)
    time = _Array(np.int64)  # microseconds since 1970, or NO_TIME
    author = _Array(np.int32)  # a row of `authors`
    alive = _Array(np.bool_)
    sentiment = _Array(np.uint8)  # these four may be pending: read them through `scores`
    confidence = _Array(np.float32)
    emotions = _Array(np.float32, len(EMOTIONS))
    subjective = _Array(np.float32)
    category = _Array(np.uint8)  # and these two through `categories`
    category_confidence = _Array(np.float32)

    def __init__(self, model: Model | Classifier, own_labels: OwnLabels | None = None) -> None:
        self.lessons = model if isinstance(model, Classifier) else Classifier(model)
        self.own_labels = own_labels
        self.posts = pl.DataFrame()
        self.keys = pl.DataFrame(schema={"key": pl.String})
        self.spellings = pl.DataFrame(schema={"text": pl.String, "joint": pl.String})
        self.authors = pl.DataFrame({"author": [""]})
        self._arrays = {
            name: Growing(each.empty) for name, each in vars(Corpus).items() if isinstance(each, _Array)
        }
        self._scoring = threading.Lock()
        self._overlays: dict[str, NDArray[np.uint8]] = {}
        # Snapshots that share this agree on what their rows are, as far as the shorter goes.
        self._lineage = object()

    @property
    def model(self) -> Model:
        """The model of every post that has none of its own."""
        return self.lessons.model

    @property
    def corrections(self) -> pl.DataFrame:
        return self.lessons.corrections

    def model_of(self, row: int) -> Model:
        key = self.posts["_key"][row]
        return next((model for model, keys in self.lessons.own_models if (keys == key).any()), self.model)

    def beside(self, other: "Corpus") -> "Corpus":
        """This corpus with another's posts after its own, each labelled as it was."""
        first, second = (each.posts.with_columns(_input=_inputs_of(each.posts)) for each in (self, other))
        offset = first.select(pl.col("_input").max().fill_null(0) + 1).item()

        # Both may have one post, with a different label in each.
        def apart(table: pl.DataFrame) -> pl.DataFrame:
            return table.with_columns(pl.col("_key") + offset, pl.col("^_input$") + offset)

        posts = apart(second.filter(other.alive))
        theirs = [(model, keys + offset) for model, keys in other.lessons.own_models]
        theirs += [(other.model, posts["_key"])] * (other.model is not self.model)
        corrections = pl.concat([self.corrections, apart(other.corrections)])
        both = self._copy()
        both.posts, both.lessons = (
            first,
            Classifier(self.model, corrections, (*self.lessons.own_models, *theirs)),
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
                release_memory()
        corpus = corpus.extended(waiting) if waiting else corpus
        if corpus.posts.height > self.posts.height + BATCH:
            release_memory()
        return corpus

    def extended(self, segments: Sequence[Segment]) -> "Corpus":
        new = self._copy()
        posts = stacked(pl.DataFrame(), [segment.posts for segment in segments])
        new.posts = stacked(self.posts, [posts])
        seen = pl.concat([segment.spellings for segment in segments])
        new.keys, words = enrol(self.keys, seen.select("key"))
        new.spellings, spelt = enrol(self.spellings, seen.select("text", "joint"))
        new.authors, authors = enrol(self.authors, posts.select(plain_names(pl.col("author"))))
        firsts = bounds(np.array([segment.spellings.height for segment in segments]))
        lengths = np.concatenate([segment.lengths for segment in segments])
        repost = posts["repost"].to_numpy()
        scores = [segment.scores or _pending(segment.posts.height) for segment in segments]
        more: dict[str, list[NDArray[Any]]] = {
            "words": [words[first:].take(each.tokens) for first, each in zip(firsts, segments, strict=False)],
            "spelt": [spelt[first:].take(each.tokens) for first, each in zip(firsts, segments, strict=False)],
            "break_after": [segment.break_after for segment in segments],
            "ends": [len(self.words) + bounds(lengths)[1:]],
            "signature": [segment.signatures for segment in segments],
            "foldable": [can_fold(repost, lengths) & posts["_source"].is_null().to_numpy()],
            "repost": [repost],
            "time": [posts["created_at"].dt.epoch("us").fill_null(NO_TIME).to_numpy()],
            "author": [authors],
            "alive": [np.ones(posts.height, bool)],
        }
        more |= {name: [getattr(each, name) for each in scores] for name in _SCORES}
        more |= {name: [self._unknown(name, posts.height)] for name in _CATEGORIES}
        for _, keys in self.lessons.own_models:
            own = posts["_key"].is_in(keys.implode()).to_numpy()
            more["sentiment"] = [np.where(own, _PENDING, np.concatenate(more["sentiment"]))]
        new._arrays = {name: array.plus(more[name]) for name, array in self._arrays.items()}
        return new

    def without(self, gone: Mask) -> "Corpus":
        """This corpus with some rows masked out. They keep their memory."""
        new = self._copy()
        new._arrays = self._arrays | {"alive": Growing(self.alive & ~gone)}
        return new

    def labelled_by(self, own_labels: OwnLabels | None) -> "Corpus":
        new = copy.copy(self)
        new.own_labels = own_labels
        return new

    def taught(self, lessons: Classifier, earlier: "Corpus | None" = None) -> "Corpus":
        """The same posts under other corrections and other models, which score them as they are asked for.

        What those models have scored in an earlier snapshot is kept.
        """
        new = copy.copy(self)
        new.lessons, new._overlays = lessons, {}
        if _same_models(lessons, self.lessons):
            return new
        related = earlier and _same_models(lessons, earlier.lessons) and earlier._lineage is self._lineage
        source = earlier if earlier and related and len(earlier.alive) <= len(self.alive) else Corpus(lessons)
        added = len(self.alive) - len(source.alive)
        names = {
            model.name for each in (lessons, self.lessons) for model in (each.model, *dict(each.own_models))
        }
        stale = _CATEGORIES if len(names) == 1 else (*_SCORES, *_CATEGORIES)
        new._arrays = self._arrays | {
            name: source._arrays[name].plus([self._unknown(name, added)]) for name in stale
        }
        return new

    def _unknown(self, name: str, count: int) -> NDArray[Any]:
        like = getattr(self, name)
        return np.full((count, *like.shape[1:]), _PENDING if like.dtype == np.uint8 else np.nan, like.dtype)

    def _copy(self) -> "Corpus":
        new = copy.copy(self)
        new._overlays = {}
        vars(new).pop("word_counts", None)
        return new

    def starts(self, rows: Ints) -> Ints:
        """The position of each post's first word."""
        return np.where(rows > 0, self.ends[rows - 1], 0)

    def rows_at(self, positions: Ints) -> Ints:
        return np.searchsorted(self.ends, positions, side="right")

    @cached_property
    def word_counts(self) -> Ints:
        """How often each row of `keys` occurs, copies included."""
        words = self.words
        if not self.alive.all():
            words = words[np.repeat(self.alive, np.diff(self.ends, prepend=0))]
        return np.bincount(words, minlength=self.keys.height)

    def scores(self, rows: Ints) -> Scores:
        """What the model says of some rows, but for a sentiment that was corrected, which is certain."""
        self._score(rows)
        scores = Scores(*(getattr(self, name)[rows] for name in _SCORES))
        self._correct(rows, SENTIMENT.name, scores.sentiment, scores.confidence)
        return scores

    def categories(self, rows: Ints) -> pl.DataFrame:
        """The `category` and `category_confidence` of some rows. No columns unless the model has categories."""
        if not self.model_categories:
            return pl.DataFrame()
        codes, confidence = self._categories(rows)
        names = pl.Series([*self.model_categories, None]).gather(codes)
        sure = pl.Series(confidence.astype(np.float64).round(3), nan_to_null=True)
        return pl.DataFrame([names, sure], schema=list(_CATEGORIES))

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
            return scheme.codes(pl.Series([*self.model_categories, ""])).take(self._categories(rows)[0])
        self._score(rows)
        codes: NDArray[np.uint8] = self.sentiment[rows]
        self._correct(rows, SENTIMENT.name, codes)
        return codes

    def _categories(self, rows: Ints) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        def predict(model: Model, posts: pl.DataFrame) -> Sequence[NDArray[Any]]:
            assert isinstance(model, OwnModel)
            codes, confidence = model.predict(tokenise(posts["text"]), posts["lang"])
            places = {label: place for place, label in enumerate(self.model_categories)}
            return np.array([places.get(each, len(places)) for each in (*model.labels, "")]).take(
                codes
            ), confidence

        self._fill(rows, _CATEGORIES, lambda posts: self._by_own_models(predict, posts))
        codes, confidence = self.category[rows], self.category_confidence[rows]
        self._correct(rows, CATEGORY, codes, confidence)
        return codes, confidence

    def _score(self, rows: Ints) -> None:
        self._fill(rows, _SCORES, lambda posts: list(vars(self.score_texts(posts)).values()))

    def score_texts(self, posts: pl.DataFrame) -> Scores:
        """Score each `text`, in its `lang`, by the model of the post that has its `_key`."""
        return Scores(
            *self._by_own_models(lambda model, some: list(vars(scorer(model)(some)).values()), posts)
        )

    def _by_own_models(
        self, work: Callable[[Model, pl.DataFrame], Sequence[NDArray[Any]]], posts: pl.DataFrame
    ) -> Sequence[NDArray[Any]]:
        found = work(self.model, posts)
        for model, keys in reversed(self.lessons.own_models):
            if len(rows := posts["_key"].is_in(keys.implode()).arg_true().to_numpy()):
                for whole, part in zip(found, work(model, posts[rows]), strict=True):
                    whole[rows] = part
        return found

    def _fill(
        self, rows: Ints, names: Sequence[str], work: Callable[[pl.DataFrame], Sequence[NDArray[Any]]]
    ) -> None:
        """Work out those of the rows that are pending in some arrays."""
        arrays = [getattr(self, name) for name in names]
        if not (arrays[0][rows] == _PENDING).any():
            return
        with self._scoring:
            pending = np.unique(rows[arrays[0][rows] == _PENDING])
            posts, done = self.posts.select("text", "lang", "_key")[pending], 0
            for found in in_batches("Scoring", posts, work) if len(pending) else ():
                batch = pending[done : done + len(found[0])]
                # The first array goes last, as it is what tells other threads that a row is ready.
                for array, values in reversed(list(zip(arrays, found, strict=True))):
                    array[batch] = values
                done += len(batch)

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
            self._overlays[scheme] = overlay(self, scheme, labels)
        return self._overlays[scheme]

    def languages(self, rows: Ints) -> pl.Series:
        """Each row's language, detected where the file gave none."""
        given = self.posts["lang"].gather(rows)
        unknown = given.is_null().arg_true()
        if unknown.is_empty():
            return given
        # A long post may be here once for each of its many hits.
        distinct, which = np.unique(rows[unknown.to_numpy()], return_inverse=True)
        posts = self.posts.select("text")[distinct]
        found = in_batches(
            "Detecting languages", posts, lambda batch: detect_languages(tokenise(batch["text"]))
        )
        return given.scatter(unknown, pl.concat(list(found)).gather(which))


def _same_models(one: Classifier, other: Classifier) -> bool:
    return one.model is other.model and one.own_models is other.own_models


def _inputs_of(posts: pl.DataFrame) -> pl.Expr:
    return pl.col("_input") if "_input" in posts else pl.lit(0, pl.UInt32)


def scorer(model: Model) -> Callable[[pl.DataFrame], Scores]:
    """A function that scores a batch of posts."""
    return lambda posts: model.score(tokenise(posts["text"]), posts["lang"]) if posts.height else _pending(0)


def plain_names(names: pl.Expr) -> pl.Expr:
    """Authors as people compare them: `@Ada` is `ada`."""
    return names.fill_null("").str.strip_chars().str.strip_prefix("@").str.to_lowercase()


def _pending(count: int) -> Scores:
    blank = np.full(count, np.nan, np.float32)
    return Scores(
        np.full(count, _PENDING, np.uint8), blank, np.repeat(blank[:, None], len(EMOTIONS), 1), blank
    )
