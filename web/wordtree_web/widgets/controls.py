"""The page's controls: the Narrow menu, the filters in force, the trail back, and the matching command."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from wordtree.api.browsing import Facets, joint_of
from wordtree.languages.translator import Translator
from wordtree.options import Labelling, Look, Option, ReadOptions
from wordtree.options.query import GROUPS, PLACE, Query, caption
from wordtree_web.http import asked

_LONGEST_TRAIL = 40


@dataclass(frozen=True)
class Control:
    """A field of the Narrow menu, made from its option's declaration."""

    name: str
    kind: str
    """`ticks`, `tick`, `select`, `more` for a field that adds a value to the others, or the type of an input."""
    declared: Option
    value: Any
    default: Any
    suggestions: list[str]


def narrowing(query: Query, facets: Facets) -> list[Control]:
    offered = {
        "lang": facets.languages,
        "where": [f"{name}={value}" for name, values in facets.columns.items() for value in values],
    }
    return [
        Control(
            name,
            _kind(name, default, declared),
            declared,
            query.options.get(name),
            default,
            offered.get(name, []),
        )
        for group in GROUPS
        for name, (default, declared) in group.declared().items()
        if declared.label and (name != "where" or facets.all_columns)
    ]


def _kind(name: str, default: Any, declared: Option) -> str:
    if default is False:
        return "tick"
    if default == ():
        return "ticks" if declared.choices else "select" if name == "lang" else "more"
    if declared.choices:
        return "select"
    return "number" if declared.limits else "date" if declared.metavar == "WHEN" else "text"


def chips(say: Translator) -> list[tuple[str, str]]:
    """Each condition that the address sets, and the address without it. Others have a control of their own."""
    query, elsewhere = asked.query(), (*PLACE, "towards")
    return [
        (words, asked.link_to(query.toggled(name, value)))
        for name, values in query.conditions.items()
        if name in asked.arguments() and name not in elsewhere
        for value in (values if isinstance(values, tuple) else [values])
        if (words := caption(name, (value,), say))
    ]


def trail(query: Query, side: str) -> list[tuple[str, str]]:
    """Each step of the chosen branch on one side, in reading order, and the address of the branch up to it."""
    joint = joint_of(bool(query.counting.gist))
    words = [
        each.strip() for each in query.conditions.get(side, "").split(joint.strip() or None) if each.strip()
    ]
    return [
        (
            word,
            asked.link_to(
                query.on_branch(side, joint.join(words[: place + 1] if side == "after" else words[place:]))
            ),
        )
        for place, word in enumerate(words[:_LONGEST_TRAIL])
    ]


def command(query: Query, inputs: tuple[str, ...], options: Mapping[str, Any]) -> str:
    """The command that draws the same picture."""
    others = (
        Look.pick(options),
        ReadOptions.pick({**options, "tz": None}),
        Labelling(model=Labelling.pick(options).model),
    )
    flags = [*query.flags(), *(word for group in others for word in group.flags()), "-o", "tree.svg"]
    words = [query.keyword or "", *(inputs or ["FILE"])]
    looks_like_a_flag = any(word.startswith("-") and word != "-" for word in words)
    return shlex.join(
        ["wordtree", "draw", *([*flags, "--", *words] if looks_like_a_flag else [*words, *flags])]
    )
