"""What the page's controls offer: columns to filter by, the trail back, and the matching command."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import polars as pl

from wordtree.draw.captions import conditions_of
from wordtree.index.corpus import Corpus
from wordtree.index.labels import own_columns
from wordtree.languages.translator import Translator
from wordtree.options import Counting, Filters, Labelling, Look, ReadOptions, Shape, flag_name
from wordtree.read import SCHEMA
from wordtree_web.http import asked

_SAMPLED_POSTS = 5000
_MOST_VALUES = 30


@dataclass(frozen=True)
class Facets:
    languages: list[str]
    all_columns: list[str]
    columns: dict[str, list[str]]
    """The user's columns that have few values, with those values."""


_facets: WeakKeyDictionary[Corpus, Facets] = WeakKeyDictionary()


def facets_of(corpus: Corpus) -> Facets:
    """Choices for the filters, from an even sample. Any other value can still be typed."""
    if corpus not in _facets:
        names = [name for name in own_columns(corpus.posts) if name not in SCHEMA and "=" not in name][:60]
        rows = pl.int_range(0, corpus.posts.height, corpus.posts.height // _SAMPLED_POSTS + 1, eager=True)
        values = {name: _values(corpus.posts[name].gather(rows)) for name in ["lang", *names] if len(rows)}
        languages = values.pop("lang", [])[:_MOST_VALUES] or ["en", "es", "pt"]
        few = {
            name: each for name, each in values.items() if 1 < len(each) <= min(_MOST_VALUES, len(rows) - 1)
        }
        _facets[corpus] = Facets(
            languages, names, {name: each for name, each in few.items() if max(map(len, each)) <= 60}
        )
    return _facets[corpus]


def _values(column: pl.Series) -> list[str]:
    distinct = column.drop_nulls().unique()
    return sorted(filter(None, distinct.cast(pl.String).head(500).to_list()))


def chips(say: Translator) -> list[tuple[str, str]]:
    """Each filter in force, and the address without it."""
    shown = [
        name
        for group in (Filters, Counting)
        for name in group.declared()
        if name not in (*asked.PLACE, "towards")
    ]
    return [
        (words, asked.link(**{name: asked.toggled(name, value)}))
        for name in shown
        for value in asked.arguments().get(name, [])
        for words in conditions_of({name: (value,)}, say)
    ]


def trail(side: str) -> list[tuple[str, str]]:
    """Each word of the chosen branch on one side, in reading order, and the address of the branch up to it."""
    words = asked.arguments().get(side, [""])[-1].split()
    steps = [words[: place + 1] if side == "after" else words[place:] for place in range(len(words))]
    return [
        (word, asked.link(**{side: " ".join(step), f"skip_{side}": None}))
        for word, step in list(zip(words, steps, strict=True))[:40]
    ]


def command(keyword: str, inputs: tuple[str, ...], options: Mapping[str, Any]) -> str:
    """The command that draws the same picture."""
    groups = (Shape, Look, Counting, Filters, ReadOptions, Labelling)
    changed = {name: value for group in groups for name, value in group.pick(options).changed().items()}
    flags = []
    for name, value in changed.items():
        for each in value if isinstance(value, tuple) else [value]:
            flags += [flag_name(name)] if each is True else [flag_name(name), str(each)]
    flags += ["-o", "tree.svg"]
    words = [keyword, *(inputs or ["FILE"])]
    looks_like_a_flag = any(word.startswith("-") and word != "-" for word in words)
    return shlex.join(
        ["wordtree", "draw", *([*flags, "--", *words] if looks_like_a_flag else [*words, *flags])]
    )
