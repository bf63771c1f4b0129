"""Ways of colouring. Each hit has one label of a scheme, and every node counts its hits by label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.cached import cached
from wordtree.languages import N_
from wordtree.languages.translator import Translator
from wordtree.sentiment import EMOTIONS, SENTIMENTS, Scores
from wordtree.sentiment.scores import net_sentiment

MAX_CATEGORIES = 8
CATEGORY = "category"
# A sign beside the count says what the colour says.
SIGNS = {"negative": "▼", "positive": "▲"}
_CLEAR = 0.25
# A colour is judged as though there were this many more hits that lean no way, so a few earn little of it.
_DOUBT = 4
_CATEGORY_INKS = ("positive", "amber", "green", "violet", "negative", "teal", "pink", "brown")
_EMOTION_INKS = {
    "anger": "negative",
    "disgust": "green",
    "fear": "violet",
    "joy": "amber",
    "sadness": "positive",
}
_BLANK_INKS = {
    N_("none"): "neutral",
    N_("other"): "neutral",
    "unscored": "unscored",
    N_("unlabelled"): "unscored",
}


@dataclass(frozen=True)
class Scheme:
    """A name, which is also the key of its counts in a tree, and its labels. The last label means "not known"."""

    name: str
    labels: tuple[str, ...]
    colours: tuple[str, ...]
    """The names of inks in `draw.palette`, for the labels in order. A label that says nothing has its own."""

    @cached
    def inks(self) -> dict[str, str]:
        named = dict(zip(self.labels, self.colours, strict=False))
        return {label: _BLANK_INKS.get(label) or named[label] for label in self.labels}

    def parts(self, counts: Mapping[str, int]) -> list[tuple[str, float]]:
        """Counts by label, as the inks and sizes of a bar's parts."""
        return [(ink, counts[label]) for label, ink in self.inks.items() if counts[label]]

    def legend(self, counts: Mapping[str, int]) -> dict[str, str]:
        """The ink of each label that needs explaining."""
        return {label: ink for label, ink in self.inks.items() if counts[label] or ink != "unscored"}

    def verdict(self, counts: Mapping[str, int]) -> tuple[str, str | None]:
        """The ink of a word with these counts, and the label that clearly prevails in it, if one does."""
        label = max(counts, key=lambda each: -1 if each in _BLANK_INKS else counts[each])
        if label in _BLANK_INKS or counts[label] < 0.4 * sum(counts.values()):
            return "plain", None
        return self.inks[label] if counts[label] * firmness(counts) >= 1 else "plain", label

    def sign(self, label: str | None) -> str:
        return ""

    def word_for(self, label: str, say: Translator) -> str:
        """A label as it is shown. The user's own categories are never translated."""
        return label if self.name == CATEGORY and label not in ("other", "unlabelled") else say(label)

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


class _Polarities(Scheme):
    """Labels on a scale, so a word's colour goes by their net."""

    net = staticmethod(net_sentiment)

    def verdict(self, counts: Mapping[str, int]) -> tuple[str, str | None]:
        net = self.net(counts) * firmness(counts)
        label = "positive" if net > 0 else "negative"
        if abs(net) < _CLEAR:
            return "plain", None
        return label if abs(net) >= 2 * _CLEAR else f"leaning-{label}", label

    def sign(self, label: str | None) -> str:
        return SIGNS.get(label or "", "")


class _Uncoloured(Scheme):
    """For posts of which too few have a label for a colour to mean anything."""

    def parts(self, counts: Mapping[str, int]) -> list[tuple[str, float]]:
        return [("neutral", sum(counts.values()))]

    def legend(self, counts: Mapping[str, int]) -> dict[str, str]:
        return {}

    def verdict(self, counts: Mapping[str, int]) -> tuple[str, str | None]:
        return "text", None


SENTIMENT = _Polarities("sentiment", SENTIMENTS, SENTIMENTS)
EMOTION = Scheme("emotion", (*EMOTIONS, "none", "unscored"), tuple(map(_EMOTION_INKS.__getitem__, EMOTIONS)))


def scheme_of(totals: Mapping[str, Any]) -> Scheme:
    """The scheme that colours a tree, from its graph's totals."""
    name = totals["scheme"]
    known = {each.name: each for each in (SENTIMENT, EMOTION)}
    scheme = known.get(name) or Scheme(name, tuple(totals[name]), _CATEGORY_INKS)
    return scheme if totals["is_coloured"] else _Uncoloured(name, scheme.labels, scheme.colours)


def firmness(counts: Mapping[str, int]) -> float:
    """How far some counts by label can be trusted, from 0 for none towards 1 for hundreds."""
    known = sum(counts.values()) - counts.get("unscored", 0) - counts.get("unlabelled", 0)
    return known / (known + _DOUBT)


def strongest_emotion(scores: Scores) -> NDArray[np.uint8]:
    """Each post's label in `EMOTION`."""
    codes = np.where(scores.emotions.max(axis=1) >= 0.5, scores.emotions.argmax(axis=1), len(EMOTIONS))
    codes[scores.sentiment == SENTIMENTS.index("unscored")] = len(EMOTIONS) + 1
    return codes.astype(np.uint8)


def category_scheme(values: Sequence[str]) -> Scheme:
    """Colours for the first few of some categories, and `other` for the rest."""
    named = sorted(value for value in values[:MAX_CATEGORIES] if value not in ("other", "unlabelled"))
    rest = ["other"] if len(values) > len(named) else []
    return Scheme(CATEGORY, (*named, *rest, "unlabelled"), _CATEGORY_INKS)
