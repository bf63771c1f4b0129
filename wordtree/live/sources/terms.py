"""Keywords as the services' own searches take them."""

import re
from collections.abc import Sequence

from wordtree.text.keyword import ANY, Keyword


def alternatives(keywords: Sequence[Keyword]) -> list[str]:
    """Every alternative as it was typed. Its keys would not do: they spell `ß` as `ss`."""
    typed = (
        each.replace('"', " ").replace("\\", " ") for keyword in keywords for each in keyword.text.split("|")
    )
    return list(dict.fromkeys(" ".join(each.split()) for each in typed))


def search_term(alternative: str) -> str | None:
    """A query that finds at least the posts with this alternative. None if only a part of a word is known."""
    whole = [word for word in alternative.split() if ANY not in word]
    if not whole:
        return None
    return " ".join(map(_quoted, whole)) if ANY in alternative else _quoted(alternative)


def hashtag(alternative: str) -> str | None:
    """`new tram` is tagged `#newtram`."""
    return None if ANY in alternative else re.sub(r"[\s!-/:-@\[-^`{-~’]", "", alternative).lower() or None


def _quoted(words: str) -> str:
    is_plain = re.fullmatch(r"[#@$]?\w+", words) and words.lower() not in ("or", "and")
    return words if is_plain else f'"{words}"'
