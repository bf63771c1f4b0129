"""Schemes of labels. Each hit has one label of a scheme, and every node counts its hits by label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.sentiment import EMOTIONS, SENTIMENTS, Scores

MAX_CATEGORIES = 8
CATEGORY = "category"


@dataclass(frozen=True)
class Scheme:
    """A name, which is also the key of its counts in a tree, and its labels. The last label means "not known"."""

    name: str
    labels: tuple[str, ...]

    def counts(self, codes: NDArray[np.uint8]) -> dict[str, int]:
        return dict(zip(self.labels, np.bincount(codes, minlength=len(self.labels)).tolist(), strict=True))

    def codes(self, values: pl.Series, spellings: dict[str, int] | None = None) -> NDArray[np.uint8]:
        """The label of each value. A blank is not known, and a stranger is `other` if there is such a label."""
        unknown = len(self.labels) - 1
        other = unknown - 1 if "other" in self.labels[-2:] else unknown
        spellings = spellings or {label: code for code, label in enumerate(self.labels)}
        return values.replace_strict(
            spellings | {"": unknown}, default=other, return_dtype=pl.UInt8
        ).to_numpy()


SENTIMENT = Scheme("sentiment", SENTIMENTS)
EMOTION = Scheme("emotion", (*EMOTIONS, "none", "unscored"))


def strongest_emotion(scores: Scores) -> NDArray[np.uint8]:
    """Each post's label in `EMOTION`."""
    codes = np.where(scores.emotions.max(axis=1) >= 0.5, scores.emotions.argmax(axis=1), len(EMOTIONS))
    codes[scores.sentiment == SENTIMENTS.index("unscored")] = len(EMOTIONS) + 1
    return codes.astype(np.uint8)


def category_scheme(values: Sequence[str]) -> Scheme:
    """Colours for the first few of some categories, and `other` for the rest."""
    named = sorted(value for value in values[:MAX_CATEGORIES] if value not in ("other", "unlabelled"))
    rest = ["other"] if len(values) > len(named) else []
    return Scheme(CATEGORY, (*named, *rest, "unlabelled"))
