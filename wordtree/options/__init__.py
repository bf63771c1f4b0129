"""Every shared option, declared once for the commands, the addresses, the library and the page."""

from dataclasses import dataclass

from wordtree.languages import LOCALES
from wordtree.options.declaration import Group, Option, flag_name, option, refuse_unknown
from wordtree.options.search import TZ_HELP, Counting, Filters, Shape

__all__ = [
    "ClusterOptions",
    "Counting",
    "Filters",
    "Group",
    "Labelling",
    "Listing",
    "Look",
    "Option",
    "ReadOptions",
    "Serving",
    "Shape",
    "flag_name",
    "option",
    "refuse_unknown",
]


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
    tz: str = option("UTC", TZ_HELP, "ZONE")


@dataclass(frozen=True, kw_only=True)
class Labelling(Group):
    heading = "Labels"
    model: str | None = option(
        None, "A file from 'wordtree train', or an ONNX classifier's folder or hub name.", "MODEL"
    )
    label_column: str | None = option(None, "Colour and count by your own labels in this column.", "NAME")


@dataclass(frozen=True, kw_only=True)
class Look(Group):
    heading = "The picture"
    title: str | None = option(None, "The picture's title.", "TEXT")
    theme: str = option("light", "Auto follows the viewer's setting.", choices=("light", "dark", "auto"))
    locale: str = option("en", "The language of the picture's own words.", choices=LOCALES)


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
