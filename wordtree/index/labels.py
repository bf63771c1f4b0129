"""Labels in a column of the user's own, and finding such columns by name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.errors import WordtreeError
from wordtree.index.schemes import SENTIMENT, Scheme, category_scheme
from wordtree.languages.lists import pooled
from wordtree.read.posts.table import RESERVED

_WORDS = {
    **dict.fromkeys(("-", *pooled(lambda language: language.labels.negative)), 0),
    **dict.fromkeys(pooled(lambda language: language.labels.neutral), 1),
    **dict.fromkeys(("+", *pooled(lambda language: language.labels.positive)), 2),
}
_WORDS |= {
    f"{degree}{joint}{word}": _WORDS[word]
    for word in pooled(lambda language: language.labels.negative[:1] + language.labels.positive[:1])
    for degree in pooled(lambda language: language.labels.degrees)
    for joint in " _-"
}
_SCALES = [
    {"-1": 0, "0": 1, "1": 2},
    {"0": 0, "2": 1, "4": 2},
    {"-2": 0, "-1": 0, "0": 1, "1": 2, "2": 2},
]


@dataclass(frozen=True)
class OwnLabels:
    """The user's labels: a column, the scheme that its values belong to, and each value's label in it."""

    column: str
    scheme: Scheme
    codes: dict[str, int] | None = None

    def of(self, posts: pl.DataFrame) -> NDArray[np.uint8]:
        return self.scheme.codes(plain_values(posts[self.column]), self.codes)


def own_labels(posts: pl.DataFrame, name: str) -> OwnLabels:
    """Read a column as sentiment if it is spelt like it, and as the user's own categories if not."""
    column = find_column(posts, name)
    values = values_in(posts, column)
    if codes := sentiment_codes(values):
        return OwnLabels(column, SENTIMENT, codes)
    return OwnLabels(column, category_scheme(values))


def values_in(posts: pl.DataFrame, column: str) -> list[str]:
    """A column's distinct labels, commonest first."""
    found = plain_values(posts[column]).alias("value").value_counts()
    values: list[str] = (
        found.filter(pl.col("value") != "")
        .sort(["count", "value"], descending=[True, False])["value"]
        .to_list()
    )
    if not values:
        raise WordtreeError(
            "The column {column} has no labels in it. Try another --label-column.", column=repr(column)
        )
    return values


def sentiment_codes(values: Sequence[str]) -> dict[str, int] | None:
    """The sentiment that each value stands for, if they are spelt like sentiments and leave no doubt."""
    # A few rows marked "irrelevant" or mistyped do not turn sentiment into categories.
    if {_WORDS.get(value) for value in values} >= {0, 2} or set(values) <= _WORDS.keys():
        return _WORDS
    scales = [scale for scale in _SCALES if set(values) <= scale.keys()]
    if scales and {scales[0][value] for value in values} >= {0, 2} and set(values) != {"0", "2"}:
        return scales[0]
    return None


def plain_values(column: pl.Series) -> pl.Series:
    """A column's values as people compare them: `Yes` is `yes`, and `+1.0` is `1`."""
    if column.dtype.is_nested():
        raise WordtreeError(
            "The column {column} holds lists or records. Try a column of plain values.",
            column=repr(column.name),
        )
    text = column.cast(pl.String).fill_null("").str.strip_chars().str.to_lowercase().str.normalize("NFC")
    return text.str.replace(r"^\+?(-?[0-9]+)(?:\.0+)?$", "$1")


def own_columns(posts: pl.DataFrame) -> list[str]:
    """The columns that users see: all but those that say which post a row is, and where it came from."""
    return [name for name in posts.columns if name not in RESERVED or not name.startswith("_")]


def find_column(posts: pl.DataFrame, name: str) -> str:
    """The column with this name, in any letter case."""
    columns = own_columns(posts)
    alike = [column for column in columns if column.casefold() == name.strip().casefold()]
    if name not in columns and not alike:
        known = ", ".join(each if each.isprintable() else repr(each) for each in columns[:40])
        raise WordtreeError(
            "There is no column {name}. Try one of: {known}.", name=repr(name[:60]), known=known
        )
    return name if name in columns else alike[0]
