"""How far to trust a model: what it said about some posts, beside their labels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints
from wordtree.common.cached import cached
from wordtree.sentiment.custom.examples import FOLDS, Examples
from wordtree.sentiment.custom.model import POLARITIES, are_sentiments, verdicts
from wordtree.sentiment.scores import SENTIMENTS, UNSCORED, Model

_UNSCORED = SENTIMENTS[UNSCORED]
_BANDS = 10


@dataclass(frozen=True, repr=False)
class Evaluation:
    """A post that the model could not read counts as a mistake."""

    table: pl.DataFrame
    """A row for each post: `text`, its true `label`, the label `predicted` and the `confidence` in that."""

    @classmethod
    def of(cls, model: Model, examples: Examples) -> "Evaluation":
        said = verdicts(model, examples.tokens, examples.table["lang"])
        return cls(examples.table.with_columns(predicted=said["label"], confidence=said["confidence"]))

    @classmethod
    def held_back(
        cls, learn: Callable[[Examples], Model], examples: Examples, folds: int = FOLDS
    ) -> "Evaluation":
        """Each post as scored by a model that learnt from neither it nor its copies."""
        parts = examples.folds(folds)
        tables = [
            cls.of(learn(examples.only(parts != part)), examples.only(parts == part)).table
            for part in np.unique(parts)
        ]
        return cls(pl.concat(tables)[np.argsort(np.argsort(parts, kind="stable"))])

    def __len__(self) -> int:
        return self.table.height

    @cached
    def labels(self) -> tuple[str, ...]:
        """The true labels: the rows of `confusion`."""
        return Examples(self.table).labels

    @cached
    def answers(self) -> tuple[str, ...]:
        """Those, and whatever else the model said: the columns of `confusion`."""
        others = set(self.table["predicted"]) - set(self.labels)
        named = (*self.labels, *sorted(others - {_UNSCORED}))
        named = tuple(label for label in POLARITIES if label in named) if are_sentiments(named) else named
        return (*named, _UNSCORED) if _UNSCORED in others else named

    @cached
    def confusion(self) -> Ints:
        counts = np.zeros((len(self.labels), len(self.answers)), np.int64)
        for label, predicted, count in self.table.group_by("label", "predicted").len().iter_rows():
            counts[self.labels.index(label), self.answers.index(predicted)] = count
        return counts

    @cached
    def by_label(self) -> dict[str, dict[str, float]]:
        """Each label's `posts`, `recall`, `precision` and `f1`."""
        figures: dict[str, dict[str, float]] = {}
        for label, row in zip(self.labels, self.confusion.tolist(), strict=True):
            column = self.answers.index(label)
            right, posts, given = row[column], sum(row), int(self.confusion[:, column].sum())
            figures[label] = {"posts": posts, "recall": right / posts, "precision": right / max(given, 1)}
            figures[label]["f1"] = 2 * right / (posts + given)
        return figures

    @property
    def right(self) -> int:
        return int((self.table["label"] == self.table["predicted"]).sum())

    @property
    def accuracy(self) -> float:
        return self.right / len(self)

    @property
    def macro_recall(self) -> float:
        return float(np.mean([each["recall"] for each in self.by_label.values()]))

    @property
    def macro_f1(self) -> float:
        return float(np.mean([each["f1"] for each in self.by_label.values()]))

    @cached
    def calibration(self) -> list[dict[str, float]]:
        """For each tenth of confidence, `from` and `to`: its `posts`, their mean `confidence` and their `accuracy`."""
        confidence = pl.col("confidence").cast(pl.Float64)
        bands = self.table.filter(confidence.is_not_nan()).group_by(
            band=(confidence * _BANDS).floor().clip(0, _BANDS - 1)
        )
        table = bands.agg(
            confidence.mean(), posts=pl.len(), accuracy=(pl.col("label") == pl.col("predicted")).mean()
        )
        return [
            {"from": (band := row.pop("band")) / _BANDS, "to": (band + 1) / _BANDS} | row
            for row in table.sort("band").to_dicts()
        ]

    @property
    def calibration_error(self) -> float:
        """How far confidence is from accuracy, on average."""
        gaps = [band["posts"] * abs(band["confidence"] - band["accuracy"]) for band in self.calibration]
        return sum(gaps) / max(sum(band["posts"] for band in self.calibration), 1)

    def mistakes(self, count: int = 10) -> list[dict[str, Any]]:
        """The posts that it got wrong while it was surest."""
        wrong = self.table.filter(pl.col("label") != pl.col("predicted"), pl.col("confidence").is_not_nan())
        worst = wrong.sort(["confidence", "text"], descending=[True, False]).unique(
            "text", maintain_order=True
        )
        sure = pl.col("confidence").cast(pl.Float64).round(3)
        return worst.head(count).select("text", "label", "predicted", sure).to_dicts()

    def to_dict(self, mistakes: int = 10) -> dict[str, Any]:
        figures = ("accuracy", "macro_recall", "macro_f1", "calibration_error")
        return {
            "posts": len(self),
            **{name: round(getattr(self, name), 4) for name in figures},
            "labels": {label: _rounded(each) for label, each in self.by_label.items()},
            "confusion": {
                label: dict(zip(self.answers, row, strict=True))
                for label, row in zip(self.labels, self.confusion.tolist(), strict=True)
            },
            "calibration": [_rounded(band) for band in self.calibration],
            "mistakes": self.mistakes(mistakes),
        }


def _rounded(figures: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 4) for name, value in figures.items()}
