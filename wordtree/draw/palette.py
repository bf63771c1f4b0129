"""Every colour, by name, in both themes. Red, grey and blue stay distinct for colour-blind readers."""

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


def colour(ink: str, theme: str) -> str:
    return INKS[ink][theme == "dark"]


def theme_css(theme: str, scope: str = "") -> str:
    """Rules that repaint a picture in a theme, by the classes that `Canvas` gives its parts."""
    return "".join(
        f"{scope} .f-{ink}{{fill:{colour(ink, theme)}}}{scope} .s-{ink}{{stroke:{colour(ink, theme)}}}"
        for ink in INKS
    )
