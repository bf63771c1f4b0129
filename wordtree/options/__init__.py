"""Every shared option, declared once for the commands, the addresses and the library.

An option is a field of one of the groups below. `Group.pick` fills a group from keyword arguments, flags or
a query string alike.
"""

import difflib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, ClassVar, Self

from wordtree.common.errors import WordtreeError

MAX_ROWS = 20_000
MAX_VALUES = 1000


@dataclass(frozen=True)
class Option:
    """How one option is explained and checked. Its default gives its type; a tuple may be repeated."""

    help: str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    limits: tuple[int, int] | None = None


def option(default: Any, help: str, metavar: str | None = None, **checks: Any) -> Any:
    return field(default=default, metadata={"option": Option(help, metavar, **checks)})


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
        values = {name: getattr(self, name) for name in self.declared()}
        return {name: value for name, value in values.items() if value != self.declared()[name][0]}


_TZ = "The time zone of days, and of times that name none, such as America/Sao_Paulo."


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Group):
    heading = "Reading"
    text_column: str | None = option(None, "The column that holds the text.", "NAME")
    time_column: str | None = option(None, "The column that holds the time.", "NAME")
    author_column: str | None = option(None, "The column that holds the author.", "NAME")
    unit: str | None = option(
        None, "What plain text is: a post a line, or prose.", choices=("line", "document")
    )
    date_order: str | None = option(None, "How to read a date such as 03/04/2026.", choices=("dmy", "mdy"))
    encoding: str | None = option(None, "The text's encoding, such as cp1251, if it is misread.", "NAME")
    tz: str = option("UTC", _TZ, "ZONE")


@dataclass(frozen=True, kw_only=True)
class Labelling(Group):
    heading = "Labels"
    model: str | None = option(
        None, "A file from 'wordtree train', or an ONNX classifier's folder or hub name.", "MODEL"
    )
    label_column: str | None = option(None, "Colour and count by your own labels in this column.", "NAME")


@dataclass(frozen=True, kw_only=True)
class Filters(Group):
    heading = "Filters"
    since: str | None = option(None, "Keep posts from this day or time on, such as 2026-09-14.", "WHEN")
    until: str | None = option(None, "Keep posts up to and including this day or time.", "WHEN")
    tz: str = option("UTC", _TZ, "ZONE")
    lang: tuple[str, ...] = option((), "Keep this language, such as en or pt.", "CODE")
    author: tuple[str, ...] = option((), "Keep this author's posts.", "NAME")
    sentiment: tuple[str, ...] = option(
        (), "Keep posts with this sentiment.", choices=("negative", "neutral", "positive", "unscored")
    )
    where: tuple[str, ...] = option((), "Keep posts with this value in one of your columns.", "COLUMN=VALUE")
    also: tuple[str, ...] = option((), "Keep posts that also match this keyword.", "KEYWORD")
    pattern: tuple[str, ...] = option((), "Keep posts that match at least one of these keywords.", "KEYWORD")
    opinions: bool = option(False, "Keep posts that the model finds subjective.")
    exclude: tuple[str, ...] = option((), "Leave out posts that match this keyword.", "KEYWORD")
    exclude_author: tuple[str, ...] = option((), "Leave out this author's posts.", "NAME")
    last: int = option(0, "Keep only the newest N of the posts that pass.", "N", limits=(1, 10**9))


@dataclass(frozen=True, kw_only=True)
class Counting(Group):
    heading = "Counting"
    count_copies: bool = option(False, "Count every repost and copy, to show reach.")
    across_sentences: bool = option(False, "Let a branch run on past the end of its sentence.")
    stem: bool = option(False, "Match the keyword's other forms too: delay, delayed, delays.")
    match_case: bool = option(False, "Match the keyword's exact letter case.")
    statements: bool = option(False, "Keep the hits where the keyword is the subject and a verb follows.")
    near: str | None = option(None, "Keep the hits that have this keyword close by.", "KEYWORD")
    within: int = option(5, "How many words away --near may be.", "N", limits=(1, 1000))
    towards: bool = option(False, "Colour by the feeling towards the keyword, not that of the whole post.")
    before: str | None = option(None, "Keep the hits that follow these words.", "WORDS")
    after: str | None = option(None, "Keep the hits that these words follow.", "WORDS")


@dataclass(frozen=True, kw_only=True)
class Shape(Group):
    heading = "The tree"
    side: str = option("both", "Which side of the keyword to show.", choices=("both", "after", "before"))
    rows: int = option(18, "How many branch ends to show on each side.", "N", limits=(1, MAX_ROWS))
    order: str = option("count", "The order of branches.", choices=("count", "sentiment", "alphabet"))
    colour: str = option("sentiment", "What the colours show.", choices=("sentiment", "emotion"))
    skip_before: int = option(
        0, "Pass over this many of the largest branches before.", "N", limits=(0, 10**7)
    )
    skip_after: int = option(0, "Pass over this many of the largest branches after.", "N", limits=(0, 10**7))


@dataclass(frozen=True, kw_only=True)
class Look(Group):
    heading = "The picture"
    title: str | None = option(None, "The picture's title.", "TEXT")
    theme: str = option("light", "Auto follows the viewer's setting.", choices=("light", "dark", "auto"))
    locale: str = option("en", "The language of the picture's own words.", choices=("en", "pt"))


@dataclass(frozen=True, kw_only=True)
class Listing(Group):
    heading = "The lines"
    sort: str = option(
        "input",
        "The order of lines. Left and before sort by the words before the keyword, nearest first; "
        "right and after by those after it.",
        choices=("input", "left", "before", "right", "after", "time", "newest", "sentiment", "copies"),
    )
    sample: int = option(0, "Keep this many lines, chosen at random.", "N", limits=(0, 10**9))
    seed: int = option(0, "The same seed gives the same sample.", "N", limits=(0, 2**63))
    limit: int = option(0, "Give at most this many lines.", "N", limits=(0, 10**9))
    offset: int = option(0, "Pass over this many lines first.", "N", limits=(0, 10**9))


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(Group):
    heading = "Many machines"
    cluster: str | None = option(
        None, 'Read and score the files on the workers of a Dask scheduler, or of a "local" one.', "ADDRESS"
    )


@dataclass(frozen=True, kw_only=True)
class Serving(Group):
    heading = "Serving"
    port: int = option(8765, "The port. 0 takes any free one.", "N", limits=(0, 65535))
    open: bool = option(False, "Open the page in a browser.")
    host: str = option(
        "127.0.0.1",
        "The address to listen on. Any but loopback needs a token: one is made, unless WORDTREE_TOKEN is set.",
        "ADDRESS",
    )
    allow_host: tuple[str, ...] = option(
        (), "Another host name to answer to. It needs the token too.", "NAME"
    )


def refuse_unknown(given: Mapping[str, Any], *groups: type[Group]) -> None:
    """Raise `WordtreeError` for an option that is in none of the groups."""
    known = [name for group in groups for name in group.declared()]
    for name in given:
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            advice = f"Did you mean {near[0]}?" if near else f"The options are {', '.join(known)}."
            if name in ("keyword", "keywords"):
                advice = "A keyword is q in an address, and comes first, without a name, in the library."
            raise WordtreeError(f"There is no option {name[:60]!r} here. {advice}")


def _checked(name: str, value: Any, default: Any, declaration: Option) -> Any:
    if isinstance(default, tuple):
        values = list(value) if isinstance(value, list | tuple | set) else [value]
        if len(values) > MAX_VALUES:
            raise WordtreeError(f"{flag_name(name)} takes at most {MAX_VALUES} values.")
        return tuple(_checked(name, each, None, declaration) for each in values if each != "")
    text = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    if isinstance(default, bool):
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
                f"{flag_name(name)} takes a whole number from {low} to {high:,}, not {text[:60]!r}."
            )
        return int(text)
    return _chosen(name, text, declaration.choices) if declaration.choices else text


def _chosen(name: str, text: str, choices: tuple[str, ...]) -> str:
    if text.lower() not in choices:
        raise WordtreeError(f"{flag_name(name)} takes one of {', '.join(choices)}, not {text[:60]!r}.")
    return text.lower()
