"""A document as plain data: what it says and shows, whatever it will be written as."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from wordtree.draw.canvas import Canvas
from wordtree.index.schemes import Scheme
from wordtree.options.query import Query

WIDTH = 1008
GUTTER = 36
# For a web page: the address of the tree and posts of a query.
Link = Callable[[Query], str]


@dataclass(frozen=True)
class Heading:
    text: str
    note: str = ""
    is_major: bool = True
    href: str | None = None


@dataclass(frozen=True)
class Card:
    """A few words: a finding, or a quoted post with a stripe of its label's `ink`."""

    title: str
    text: str
    footer: str = ""
    ink: str | None = None
    href: str | None = None


@dataclass(frozen=True)
class Figure:
    """`paint` is given a canvas and a width, and gives the height. `table` has the same in words."""

    title: str
    caption: str
    paint: Callable[[Canvas, float], float] | None = None
    table: Sequence[Sequence[str]] = ()
    href: str | None = None
    more: Sequence[tuple[str, str]] = ()
    """In a web page, the words and addresses of links to show beneath it."""


@dataclass(frozen=True)
class Row:
    """Things side by side, in so many columns."""

    items: Sequence[Card | Figure]
    columns: int

    @property
    def column_width(self) -> float:
        return (WIDTH - GUTTER * (self.columns - 1)) / self.columns

    @property
    def is_of_panels(self) -> bool:
        """Whether these are like figures that the heading above them explains."""
        return any(isinstance(item, Figure) and not item.caption for item in self.items)


@dataclass(frozen=True)
class Facts:
    """Names, each with a few sentences."""

    entries: Sequence[tuple[str, str]]


Block = Heading | Row | Facts


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    blocks: Sequence[Block]
    legend: tuple[Scheme, Mapping[str, int]]
    """The scheme that colours the charts, and its counts."""


def rows_of(items: Sequence[Card | Figure], columns: int) -> list[Row]:
    return [Row(items[start : start + columns], columns) for start in range(0, len(items), columns)]


def even_rows(items: Sequence[Card | Figure]) -> list[Row]:
    """In twos or threes, whichever leaves fewer gaps."""
    return rows_of(items, 2 if len(items) in (1, 2, 4, 8, 10) else 3)
