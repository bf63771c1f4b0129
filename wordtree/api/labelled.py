"""Labelled posts from a table: by a column, or by the emoticons or hashtags that they carry."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.common.progress import log
from wordtree.index.labels import find_column, plain_values, sentiment_codes, values_in
from wordtree.languages.translator import Message
from wordtree.sentiment import SENTIMENTS
from wordtree.sentiment.custom.examples import Examples
from wordtree.sentiment.custom.words import without
from wordtree.sentiment.encoding import post_sums
from wordtree.sentiment.scores import UNSCORED
from wordtree.text import tokenise
from wordtree.text.tokens import keys_of

_AS_THEY_ARE = "categories"
_EMOTICONS = {
    "positive": r"^(?:[:;=]-?(?:\)+|d+)|\(-?:|<3+|\^_*\^|[😀😃😄😁😊🙂☺😍🥰😘❤💕💖💙👍🎉].*)$",
    "negative": r"^(?:[:;=]'?-?\(+|\)-?:|</3+|[🙁☹😞😔😟😢😠😡🤬😒😩😫💔👎].*)$",
}
# What numbers most often mean, offered when they could mean something else.
_GUESSES = {
    2: "negative positive",
    3: "negative neutral positive",
    5: "negative negative neutral positive positive",
}


def by_column(posts: pl.DataFrame, name: str, meanings: Sequence[str] = ()) -> Examples:
    """The posts that have a label in a column. Raises `WordtreeError` to ask what bare numbers mean."""
    column = find_column(posts, name)
    values, found = values_in(posts, column), plain_values(posts[column])
    if [each.strip().lower() for each in meanings] == [_AS_THEY_ARE]:
        spellings = {value: value for value in values}
    elif meanings:
        spellings = _pairs("--labels", meanings, "0=negative,1=positive")
        spellings = {
            value: label for value, label in _unambiguous(values).items() if value in values
        } | spellings
    else:
        spellings = _unambiguous(values) or _ask(column, values)
    labels = found.replace_strict(spellings, default=None, return_dtype=pl.String)
    if strangers := [value for value in values if value not in spellings]:
        count, shown = int(found.is_in(strangers).sum()), ", ".join(repr(each[:30]) for each in strangers[:5])
        log.warning(f"Left out {count:,} labelled {shown}. To use them, say what they mean with --labels.")
    return _examples(
        posts.select("text", "lang").with_columns(label=labels),
        Message("in the column {column}", column=repr(column)),
    )


def by_marks(posts: pl.DataFrame, *, emoticons: bool, hashtags: Sequence[str]) -> Examples:
    """The posts whose emoticons and hashtags agree on a label, with those cut out of their text."""
    tokens = tokenise(posts["text"], offsets=True)
    tags = _pairs("--hashtag", hashtags, "fail=negative")
    keys = keys_of(pl.Series([f"#{tag.removeprefix('#')}" for tag in tags], dtype=pl.String))
    meaning = pl.col("key").replace_strict(
        dict(zip(keys, tags.values(), strict=True)), default=None, return_dtype=pl.String
    )
    for label, pattern in _EMOTICONS.items() if emoticons else ():
        meaning = pl.when(pl.col("key").str.contains(pattern)).then(pl.lit(label)).otherwise(meaning)
    marks = tokens.forms.select(meaning).to_series()
    names = marks.drop_nulls().unique().sort().to_list()
    having = np.zeros((posts.height, len(names) + 1), bool)
    for place, name in enumerate(names):
        having[:, place] = post_sums(marks.eq_missing(name).to_numpy().take(tokens.pieces), tokens.starts)
    labels = pl.Series([*names, None], dtype=pl.String).gather(
        np.where(having.sum(axis=1) == 1, having.argmax(axis=1), -1)
    )
    texts = without(tokens, marks.is_not_null().to_numpy().take(tokens.pieces))
    table = posts.select("lang").with_columns(text=texts, label=labels).filter(pl.col("text") != "")
    # These marks never say that a post is neutral, so its absence means nothing.
    return Examples(_examples(table, Message("from its emoticons or hashtags")).table, partial=True)


def _examples(table: pl.DataFrame, where: Message) -> Examples:
    table = table.drop_nulls("label")
    if table.is_empty():
        raise WordtreeError(
            "No post has a label {where}. Check the labels' options and the filters.", where=where
        )
    return Examples(table.with_columns(pl.col("label").replace(SENTIMENTS[UNSCORED], "not scored")))


def _unambiguous(values: list[str]) -> dict[str, str]:
    if codes := sentiment_codes(values):
        return {value: SENTIMENTS[code] for value, code in codes.items()}
    return {} if all(map(_is_number, values)) else {value: value for value in values}


def _is_number(value: str) -> bool:
    return bool(re.fullmatch(r"-?[0-9]{0,18}[.,]?[0-9]{1,18}", value))


def _ask(column: str, values: list[str]) -> dict[str, str]:
    values = sorted(values, key=lambda value: float(value.replace(",", ".")))
    if len(values) == 1:
        return {values[0]: values[0]}
    guess = _GUESSES.get(len(values), "negative positive").split()
    example = ",".join(
        map(
            "=".join,
            zip(values if len(guess) == len(values) else (values[0], values[-1]), guess, strict=True),
        )
    )
    raise WordtreeError(
        "The labels in {column} are ambiguous: what do {values} mean? Say so, as in --labels {example}, or "
        "keep them as they are with --labels {as_they_are}.",
        column=repr(column),
        values=", ".join(values[:8]) + "…" * (len(values) > 8),
        example=example,
        as_they_are=_AS_THEY_ARE,
    )


def _pairs(flag: str, given: Sequence[str], example: str) -> dict[str, str]:
    """`a=x,b=y` as a dict, with each sentiment in its usual spelling."""
    pairs = [pair.partition("=") for each in given for pair in each.split(",") if pair.strip()]
    values, labels = (
        plain_values(pl.Series([pair[side] for pair in pairs], dtype=pl.String)).to_list() for side in (0, 2)
    )
    if not all([*values, *labels]):
        raise WordtreeError(
            "{flag} takes pairs such as {example}, not {value}.",
            flag=flag,
            example=example,
            value=repr(",".join(given)[:60]),
        )
    codes = sentiment_codes(labels) or {}
    return {
        value: SENTIMENTS[codes[label]] if label in codes else label
        for value, label in zip(values, labels, strict=True)
    }
