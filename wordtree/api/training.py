"""What `train` and `evaluate` do, for the commands and the library alike."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from click import unstyle

from wordtree.api import labelled
from wordtree.common.cached import cached
from wordtree.common.errors import WordtreeError
from wordtree.common.files import EVALUATION_FORMATS, format_of, write_file
from wordtree.common.progress import log
from wordtree.corrections.retraining import steadying
from wordtree.corrections.reviewing import corrected_posts
from wordtree.draw.confusion import evaluation_svg, evaluation_text
from wordtree.index.corpus import Corpus
from wordtree.index.corrections import Classifier
from wordtree.index.hits import passing
from wordtree.languages.translator import Message
from wordtree.options import Filters, Labelling, Look, flag_name
from wordtree.options import training as options
from wordtree.read.opening.inputs import may_hold_posts
from wordtree.sentiment import Model, load_model
from wordtree.sentiment.custom import training
from wordtree.sentiment.custom.evaluation import Evaluation
from wordtree.sentiment.custom.examples import FEWEST, Examples
from wordtree.sentiment.custom.model import METHODS, POLARITIES, OwnModel, are_sentiments, as_own

TRAIN_GROUPS = (Labelling, options.LabelSources, options.Training, Filters)
EVALUATE_GROUPS = (*TRAIN_GROUPS, options.Measuring, Look)


@dataclass(frozen=True, repr=False)
class Measured(Evaluation):
    """An evaluation that prints as text, and shows its confusion matrix in a notebook."""

    how: str
    look: Look
    listed: int

    @cached
    def svg(self) -> str:
        return evaluation_svg(self, self.look)

    def to_text(self) -> str:
        """With colour codes."""
        return evaluation_text(self, self.how, self.listed)

    def to_bytes(self, format: str) -> bytes:
        """As `svg`, `json` or `txt`."""
        if format == "json":
            return (
                json.dumps({"how": self.how} | self.to_dict(self.listed), ensure_ascii=False) + "\n"
            ).encode()
        return (self.svg if format == "svg" else f"{self}\n").encode()

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(Path(path), self.to_bytes(format_of(Path(path), EVALUATION_FORMATS)))

    def __str__(self) -> str:
        return unstyle(self.to_text())

    def __repr__(self) -> str:
        return f"<Evaluation on {len(self):,} posts: macro recall {self.macro_recall:.1%}>"

    def _repr_svg_(self) -> str:
        return self.svg


def train(corpus: Corpus, given: Mapping[str, Any]) -> OwnModel:
    """A model that has learnt the posts' labels. With a `model` among the options, it is taught further."""
    model = _model(given)
    examples, how = _examples(corpus, model, given), options.Training.pick(given)
    examples.check()
    start = _start(model, how) if given.get("model") else None
    learnt = _learner(corpus, examples, how, start)(examples)
    counts = dict(examples.table["label"].value_counts().iter_rows())
    mix = ", ".join(f"{counts[label]:,} {label[:30]}" for label in examples.labels[:12])
    log.info("%s", f"Learnt from {len(examples):,} labelled posts: {mix}{'…' * (len(counts) > 12)}.")
    return learnt


def evaluate(corpus: Corpus, given: Mapping[str, Any]) -> Measured:
    """How well a model gives the posts' labels, or with a `method`, how well training on them would."""
    model, how, measuring = _model(given), options.Training.pick(given), options.Measuring.pick(given)
    examples, start = _examples(corpus, model, given), None
    name = os.fspath(given["model"]) if isinstance(given.get("model"), str | os.PathLike) else "The model"
    name = name if given.get("model") else "The bundled model"
    answers = model.labels if isinstance(model, OwnModel) and model.categories else POLARITIES
    if given.get("model") and not set(answers) & set(examples.labels):
        raise WordtreeError(
            "{name} gives {answers}, and the labels are {labels}. "
            "Try another --label-column, or say what they mean with --labels.",
            name=name if isinstance(given["model"], str | os.PathLike) else Message("The model"),
            answers=", ".join(answers[:5]),
            labels=", ".join(examples.labels[:5])[:100],
        )
    direct = not how.changed() and (bool(given.get("model")) or are_sentiments(examples.labels))
    if direct and not given.get("model") and isinstance(corpus.model, OwnModel):
        model, name = corpus.model, "The retrained model"
    seen = np.isin(examples.fingerprints, model.learnt if isinstance(model, OwnModel) else [])
    if direct and (not seen.any() or (~seen).sum() >= FEWEST):
        said = f"{name}, on {int((~seen).sum()):,} labelled posts."
        said += f" Left out: {int(seen.sum()):,} that it learnt from, or copies of them." * bool(seen.any())
        result = Evaluation.of(model, examples.only(~seen))
    else:
        said = ""
        if direct and isinstance(model, OwnModel):
            how = options.Training(method=model.method, mask=model.masks)
            said = f"{name} learnt from these posts, so its method is measured in its place. "
        elif given.get("model"):
            start = _start(model, how)
            examples = examples.only(~seen)
        examples.check()
        said += (
            f"Method {how.method or METHODS[0]}, on {len(examples):,} labelled posts in {measuring.folds} parts: "
            "each is scored by a model that learnt only from the others, and copies stay together."
        )
        result = Evaluation.held_back(_learner(corpus, examples, how, start), examples, measuring.folds)
    return Measured(result.table, said, Look.pick(given), measuring.mistakes)


def is_free_name(path: Path) -> bool:
    """Any name will do for a model but that of a file of posts, which is more likely a slip than meant."""
    return not may_hold_posts(path.name) and path.suffix.lower() not in (".onnx", ".corrections")


def _model(given: Mapping[str, Any]) -> Model:
    model = given.get("model")
    return model if isinstance(model, OwnModel) else load_model(Labelling.pick(given).model)


def _start(model: Model, how: options.Training) -> OwnModel:
    start = as_own(model)
    if start is None or how.method not in (None, METHODS[0]):
        raise WordtreeError(
            "Only a model made by 'wordtree train' can be taught further, and only by the method bundled. "
            "Leave out --model or --method."
        )
    return start


def _examples(corpus: Corpus, model: Model, given: Mapping[str, Any]) -> Examples:
    """Labels from a column, or from marks in the text, or else the corrections."""
    column, source = Labelling.pick(given).label_column, options.LabelSources.pick(given)
    rows = passing(corpus, Filters.pick(given))
    if not len(rows):
        raise WordtreeError("The filters leave no posts. Try fewer.")
    if marks := [name for name in source.changed() if name != "labels"]:
        if column:
            raise WordtreeError(
                "Labels come from --label-column or from {flag}. Leave one out.", flag=flag_name(marks[0])
            )
        return labelled.by_marks(corpus.posts[rows], emoticons=source.emoticons, hashtags=source.hashtag)
    if column:
        return labelled.by_column(corpus.posts[rows], column, source.labels)
    corrected = corrected_posts(corpus.classified_by(Classifier(model, corpus.corrections)))
    if not len(corrected := corrected.only(np.isin(corrected.table["row"].to_numpy(), rows))):
        raise WordtreeError(
            "These posts have no corrections. Name their labels with --label-column, --emoticons or --hashtag."
        )
    return corrected


def _learner(
    corpus: Corpus, examples: Examples, how: options.Training, start: OwnModel | None
) -> Callable[[Examples], OwnModel]:
    start = training.starting_point(examples, how.method or METHODS[0], start, how.mask)
    background = []
    if "_key" in examples.table and start.head.any():
        background.append(steadying(corpus, start, examples))
    return lambda some: training.fit(some, start, background)
