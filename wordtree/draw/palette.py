"""Every colour, by name, in both themes. Red, grey and blue stay distinct for colour-blind readers."""

from collections.abc import Mapping

from wordtree.sentiment.scores import net_sentiment

INKS = {
    "paper": ("#ffffff", "#15181d"),
    "text": ("#1a1e25", "#eef1f5"),
    "plain": ("#3f4652", "#cdd3dc"),
    "faint": ("#687180", "#98a2b1"),
    "rule": ("#d9dde3", "#363d48"),
    "negative": ("#c23a12", "#ff8a62"),
    "neutral": ("#aeb5bf", "#6d7684"),
    "positive": ("#0f62b7", "#66b1ff"),
    "unscored": ("#cfc29b", "#6b6244"),
    "leaning-negative": ("#8d4630", "#e8b3a1"),
    "leaning-positive": ("#305a88", "#a5c6ec"),
    "violet": ("#7b46b8", "#c39bf5"),
    "green": ("#1b7a52", "#5ccf9d"),
    "amber": ("#9c6800", "#f0bc45"),
    "pink": ("#b5307c", "#f58cc6"),
    "teal": ("#087683", "#55cddb"),
    "brown": ("#6e5340", "#c9a88e"),
}
# A sign beside the count says what the colour says.
SIGNS = {"negative": "▼", "positive": "▲"}
CLEAR = 0.25

_EMOTIONS = {"anger": "negative", "disgust": "green", "fear": "violet", "joy": "amber", "sadness": "positive"}
_CATEGORIES = ("positive", "amber", "green", "violet", "negative", "teal", "pink", "brown")
_BLANKS = {"none": "neutral", "other": "neutral", "unscored": "unscored", "unlabelled": "unscored"}


def inks_of(scheme: str, labels: Mapping[str, int]) -> dict[str, str]:
    """The ink of each label of a scheme."""
    if scheme == "sentiment":
        return {label: label for label in labels}
    named = _EMOTIONS if scheme == "emotion" else dict(zip(labels, _CATEGORIES, strict=False))
    return {label: _BLANKS.get(label) or named[label] for label in labels}


def verdict(scheme: str, counts: Mapping[str, int]) -> tuple[str, str | None]:
    """The ink of a word with these counts, and the label that clearly prevails in it, if one does."""
    if scheme == "sentiment":
        net = net_sentiment(counts)
        label = "positive" if net > 0 else "negative"
        if abs(net) < CLEAR:
            return "plain", None
        return label if abs(net) >= 2 * CLEAR else f"leaning-{label}", label
    label = max(counts, key=lambda each: -1 if each in _BLANKS else counts[each])
    if label in _BLANKS or counts[label] < 0.4 * sum(counts.values()):
        return "plain", None
    return inks_of(scheme, counts)[label], label


def colour(ink: str, theme: str) -> str:
    return INKS[ink][theme == "dark"]


def theme_css(theme: str, scope: str = "") -> str:
    """Rules that repaint a picture in a theme, by the classes that `Canvas` gives its parts."""
    return "".join(
        f"{scope} .f-{ink}{{fill:{colour(ink, theme)}}}{scope} .s-{ink}{{stroke:{colour(ink, theme)}}}"
        for ink in INKS
    )
