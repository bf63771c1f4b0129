"""Labelled posts, and how they are split so that copies stay together."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask
from wordtree.common.cached import cached
from wordtree.common.errors import WordtreeError
from wordtree.sentiment.custom.model import MAX_LABELS, POLARITIES, are_sentiments
from wordtree.sentiment.custom.words import fingerprints
from wordtree.text import Tokens, tokenise

FEWEST, MOST = 10, 2_000_000
_MOST_LOGITS = 20_000_000
FOLDS = 5


@dataclass(frozen=True)
class Examples:
    table: pl.DataFrame
    """`text`, `lang` and `label`."""
    partial: bool = False
    """Whether a label may be missing from them by chance, as neutral is from those that emoticons give."""

    def __len__(self) -> int:
        return self.table.height

    def only(self, kept: Mask) -> "Examples":
        return Examples(self.table.filter(kept), self.partial)

    @cached
    def tokens(self) -> Tokens:
        return tokenise(self.table["text"])

    @cached
    def fingerprints(self) -> NDArray[np.uint64]:
        return fingerprints(self.tokens)

    @cached
    def labels(self) -> tuple[str, ...]:
        """Sentiments in their usual order, and categories commonest first."""
        counts = self.table["label"].value_counts().sort(["count", "label"], descending=[True, False])
        found = tuple(counts["label"])
        return tuple(label for label in POLARITIES if label in found) if are_sentiments(found) else found

    def codes(self, labels: tuple[str, ...]) -> Ints:
        return self.table["label"].cast(pl.Enum(labels)).to_physical().to_numpy().astype(np.intp)

    def shares(self) -> NDArray[np.float64]:
        """What each post counts for, when it and its copies together count once."""
        _, group, sizes = np.unique(self.fingerprints, return_inverse=True, return_counts=True)
        return 1 / sizes[group]

    def folds(self, count: int = FOLDS) -> Ints:
        """Each post's part in an even split. Copies share a part, and each label is spread over them all."""
        distinct, first, group = np.unique(self.fingerprints, return_index=True, return_inverse=True)
        parts = np.empty(len(distinct), np.intp)
        parts[np.argsort(self.codes(self.labels)[first], kind="stable")] = np.arange(len(distinct)) % count
        return parts[group]

    def check(self) -> None:
        """Raise `WordtreeError` unless there is enough here to learn from."""
        if len(self) > (most := min(MOST, _MOST_LOGITS // min(max(len(self.labels), 1), MAX_LABELS))):
            raise WordtreeError(
                "Learning takes at most {most} posts with these labels, not {count}. Try --last {last}.",
                most=most,
                count=len(self),
                last=str(most),
            )
        distinct = len(np.unique(self.fingerprints))
        if distinct < FEWEST:
            raise WordtreeError(
                "Too few labels: learning takes at least {fewest} different labelled posts, not {distinct}. "
                "Label some more.",
                fewest=FEWEST,
                distinct=str(distinct),
            )
        if len(self.labels) < 2:
            raise WordtreeError(
                "Every label is {label}, and learning takes at least two classes. Label some posts of another.",
                label=repr(self.labels[0][:60]),
            )
        if len(self.labels) > min(MAX_LABELS, len(self) / 2):
            raise WordtreeError(
                "There are {labels} different labels among {count} posts. A model takes at most {most}, "
                "with a few posts of each. Try another column, or label some more.",
                labels=len(self.labels),
                count=len(self),
                most=MAX_LABELS,
            )
