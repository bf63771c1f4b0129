"""How an option is declared and checked.

An option is a field of a `Group`. `Group.pick` fills a group from keyword arguments, flags or an address alike.
"""

import difflib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, ClassVar, Self

from wordtree.common.errors import WordtreeError
from wordtree.languages.translator import Message

MAX_VALUES = 1000


@dataclass(frozen=True)
class Option:
    """How one option is explained and checked. Its default gives its type; a tuple may be repeated."""

    help: str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    limits: tuple[int, int] | None = None
    caption: str | None = None
    """What a picture says when it is set, with `{value}` for its value."""
    label: str | None = None
    """The name of its control in the page's Narrow menu."""
    opposite: str | None = None
    """The flag for no, where yes, no and no answer all differ."""
    is_personal: bool = False
    """Whether its value names somebody, and so is hidden in a report."""


def option(default: Any, help: str, metavar: str | None = None, **checks: Any) -> Any:
    return field(default=default, metadata={"option": Option(help, metavar, **checks)})


def condition(
    default: Any, help: str, metavar: str | None = None, *, caption: str, label: str | None, **checks: Any
) -> Any:
    """An option that changes which hits are counted. It has to say how pictures and the page show it."""
    return option(default, help, metavar, caption=caption, label=label, **checks)


def flag_name(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Group:
    """Options that belong together."""

    heading: ClassVar[str]

    @classmethod
    @cache
    def declared(cls) -> dict[str, tuple[Any, Option]]:
        """Each option's default and declaration."""
        return {each.name: (each.default, each.metadata["option"]) for each in fields(cls)}

    @classmethod
    def pick(cls, given: Mapping[str, Any]) -> Self:
        """This group, from those of the given options that belong to it."""
        return cls(
            **{
                name: _checked(name, given[name], default, declaration)
                for name, (default, declaration) in cls.declared().items()
                if given.get(name) not in (None, "")
            }
        )

    def changed(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = vars(self)
        return {
            name: values[name] for name, (default, _) in self.declared().items() if values[name] != default
        }

    def flags(self) -> list[str]:
        """Those options as the words of a command."""
        words = []
        for name, value in self.changed().items():
            for each in value if isinstance(value, tuple) else [value]:
                flag = self.declared()[name][1].opposite if each is False else flag_name(name)
                words += [str(flag)] if isinstance(each, bool) else [str(flag), str(each)]
        return words


def from_parameters(parameters: Iterable[tuple[str, str]], *groups: type[Group]) -> dict[str, Any]:
    """An address's parameters as options. Blanks are dropped, and of one that cannot repeat the last holds."""
    lists = {name for group in groups for name, (default, _) in group.declared().items() if default == ()}
    given: dict[str, Any] = {}
    for spelt, value in parameters:
        if value and (name := spelt.replace("-", "_")) in lists:
            given.setdefault(name, []).append(value)
        elif value:
            given[name] = value
    return given


def refuse_unknown(given: Mapping[str, Any], *groups: type[Group]) -> None:
    """Raise `WordtreeError` for an option that is in none of the groups."""
    known = [name for group in groups for name in group.declared()]
    for name in given:
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            advice = (
                Message("Did you mean {option}?", option=near[0])
                if near
                else Message("The options are {options}.", options=", ".join(known))
            )
            if name in ("keyword", "keywords"):
                advice = Message(
                    "A keyword is q in an address, and comes first, without a name, in the library."
                )
            raise WordtreeError(
                "There is no option {name} here. {advice}", name=repr(name[:60]), advice=advice
            )


def _checked(name: str, value: Any, default: Any, declaration: Option) -> Any:
    if isinstance(default, tuple):
        values = list(value) if isinstance(value, list | tuple | set) else [value]
        if len(values) > MAX_VALUES:
            raise WordtreeError(
                "{flag} takes at most {most} values.", flag=flag_name(name), most=str(MAX_VALUES)
            )
        return tuple(_checked(name, each, None, declaration) for each in values if each != "")
    text = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    if isinstance(default, bool) or declaration.opposite:
        return _chosen(name, text, ("true", "1", "on", "yes", "false", "0", "off", "no")) in (
            "true",
            "1",
            "on",
            "yes",
        )
    if declaration.limits:
        low, high = declaration.limits
        if not (text.isdecimal() and len(text) < 20 and low <= int(text) <= high):
            raise WordtreeError(
                "{flag} takes a whole number from {low} to {high}, not {value}.",
                flag=flag_name(name),
                low=str(low),
                high=high,
                value=repr(text[:60]),
            )
        return int(text)
    return _chosen(name, text, declaration.choices) if declaration.choices else text


def _chosen(name: str, text: str, choices: tuple[str, ...]) -> str:
    if text.lower() not in choices:
        raise WordtreeError(
            "{flag} takes one of {choices}, not {value}.",
            flag=flag_name(name),
            choices=", ".join(choices),
            value=repr(text[:60]),
        )
    return text.lower()
