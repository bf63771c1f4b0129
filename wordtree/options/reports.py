"""The options of reports, trends and comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from wordtree.common.errors import WordtreeError
from wordtree.options import Counting, Filters, Group, Look, option

MAX_GROUPS = 4
_SOURCES_NAMED = 6


@dataclass(frozen=True, kw_only=True)
class Presentation(Group):
    heading = "What is shown"
    terms: int = option(10, "How many terms each list has.", "N", limits=(1, 100))
    show_authors: bool = option(False, "Name authors and @handles, which are otherwise left out.")
    source: str | None = option(None, "Where the posts came from, in place of the files' names.", "TEXT")


@dataclass(frozen=True, kw_only=True)
class Trending(Group):
    heading = "What is shown"
    latest: str | None = option(
        None, "The period of the hot terms, such as 6h, 3d or 2w. Otherwise it is the last day.", "LENGTH"
    )
    topics: int = option(8, "How many topics to look for. 0 is quicker.", "N", limits=(0, 30))


@dataclass(frozen=True, kw_only=True)
class Reporting(Trending):
    topics: int = option(0, "Add up to this many topics for each keyword.", "N", limits=(0, 30))
    rows: int = option(12, "How many branch ends each side of a tree has.", "N", limits=(1, 40))


@dataclass(frozen=True, kw_only=True)
class Comparing(Group):
    heading = "What is compared"
    by: str | None = option(None, "Compare the commonest values of this column.", "COLUMN")
    value: tuple[str, ...] = option((), "With --by, compare these values, in this order.", "VALUE")
    period: tuple[str, ...] = option((), "Compare periods, such as 2026-09-14..2026-09-16.", "FROM..TO")
    split: str | None = option(None, "Compare the posts before this day with those from it on.", "DAY")
    rows: int = option(7, "How many branch ends each side of a tree has.", "N", limits=(1, 40))


@dataclass(frozen=True, kw_only=True)
class Naming(Group):
    heading = "What is compared"
    name: str | None = option(None, "What to call these posts beside others.", "TEXT")


_SHARED = (Presentation, Look, Counting, Filters)
REPORT_GROUPS, TRENDS_GROUPS, COMPARE_GROUPS = ((own, *_SHARED) for own in (Reporting, Trending, Comparing))


def check_count(groups: int) -> None:
    if not 2 <= groups <= MAX_GROUPS:
        raise WordtreeError(
            "A comparison takes two to four groups, not {groups}. "
            "Try -k A -k B, --by COLUMN, --split DAY, or two files.",
            groups=str(groups),
        )


def source_of(inputs: Sequence[str]) -> str:
    """The `source` of some inputs: their names, without the folders that they are in."""
    names = ["stdin" if each == "-" else PurePath(each).name or each for each in inputs]
    rest = len(names) - _SOURCES_NAMED
    return ", ".join(names[:_SOURCES_NAMED]) + (f" (+{rest:,})" if rest > 0 else "")
