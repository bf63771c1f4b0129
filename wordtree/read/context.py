"""One reading of some inputs: the user's options, and a record of all that was chosen or left out."""

import codecs
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import brief
from wordtree.languages import N_
from wordtree.languages.translator import Message
from wordtree.read import limits
from wordtree.read.notes import Notes

_PLACES_SHOWN = 3
_NOTES_SHOWN = 8
_NOT_FOR_FILES = ("idna", "punycode", "unicode-escape", "raw-unicode-escape")


class NoPostsError(WordtreeError):
    """A file is something other than posts. Beside files that do hold posts, this is only a warning."""


class DamagedError(NoPostsError):
    """A file cannot be read to its end. That too is only a warning beside other files."""


@dataclass
class ReadContext:
    """What every reader is handed. `name` is the file now being read, and `place` what it is counted in."""

    text_column: str | None = None
    unit: str | None = None
    date_order: str | None = None
    encoding: str | None = None
    tz: str = "UTC"
    lasting_keys: bool = True
    alone: bool = False  # Whether one file is all that there is to read.
    joining: bool = False  # Whether its posts will join others, in a collection.
    growing: bool = False  # Whether the file is still being written, so that nobody can mend it first.
    time_column: str | None = None
    author_column: str | None = None
    name: str = "the input"
    place: str = N_("row")
    digest: int | None = None  # A number for the file's content.
    rows: int = 0  # How many rows it has given.
    proven_order: str | None = None  # The order of day and month, once its dates have settled that.
    unfinished: bool = False  # Whether it ends within quotation marks.
    skipped: Counter[str] = field(default_factory=Counter)
    kinds: dict[str, None] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    refusals: list[NoPostsError] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)
    held: list[tuple[str, str, str]] | None = None  # If a list, what would be said is kept here instead.
    _places: defaultdict[str, list[tuple[str, str, int]]] = field(default_factory=lambda: defaultdict(list))
    _said: set[str] = field(default_factory=set)
    _warned: set[tuple[str, str]] = field(default_factory=set)

    def __post_init__(self) -> None:
        try:
            pl.Series([0], dtype=pl.Datetime).dt.replace_time_zone(self.tz)
        except pl.exceptions.PolarsError:
            raise WordtreeError(
                '"{value}" is not a time zone. Try UTC or America/Sao_Paulo.', value=self.tz
            ) from None
        if self.encoding and not _is_encoding(self.encoding):
            raise WordtreeError(
                '"{value}" is not an encoding. Try utf-8, cp1252 or utf-16.', value=brief(self.encoding)
            )

    @property
    def chosen_columns(self) -> dict[str, str]:
        """The columns that the user named, by the part of a post that each holds."""
        chosen = {"text": self.text_column, "time": self.time_column, "author": self.author_column}
        return {role: name for role, name in chosen.items() if name is not None}

    def note(self, choice: str) -> None:
        """Say what was assumed. A folder of like files says it once."""
        if choice not in self._said and len(self._said) < _NOTES_SHOWN:
            self._said.add(choice)
            self._tell("note", choice)

    def warn(self, trouble: str) -> None:
        """Say, once for each file, what may be wrong with posts that were kept."""
        if (self.name, trouble) not in self._warned:
            self._warned.add((self.name, trouble))
            self._tell("warn", trouble)

    def _tell(self, how: str, message: str) -> None:
        if self.held is None:
            self.notes.add(f"{self.name}: {message}", warning=how == "warn")
        else:
            self.held.append((how, self.name, message))

    def absorb(self, other: "ReadContext") -> None:
        """Take over the record of files that were read apart, and say what it held back."""
        for how, name, message in other.held or ():
            self.name = name
            (self.note if how == "note" else self.warn)(message)
        self.skipped.update(other.skipped)
        self.kinds |= other.kinds
        self.files += other.files
        self.refusals += other.refusals
        for reason, places in other._places.items():
            self._places[reason] = (self._places[reason] + places)[:_PLACES_SHOWN]

    def skip(self, reason: str, numbers: Sequence[int] | pl.Series) -> None:
        """Count the lines, rows or items with these numbers as left out."""
        if len(numbers):
            self.skipped[reason] += len(numbers)
            places = self._places[reason]
            places += [(self.name, self.place, n) for n in numbers[: _PLACES_SHOWN - len(places)]]

    def without(self, rows: pl.DataFrame, reason: str, unwanted: pl.Expr) -> pl.DataFrame:
        """Drop and count some of the rows, which are numbered in `_row`."""
        mask = rows.select(unwanted.fill_null(False)).to_series()
        if not mask.any():
            return rows
        self.skip(reason, rows["_row"].filter(mask))
        return rows.filter(~mask)

    def omissions(self, *, name_files: bool) -> list[str]:
        """A phrase for each reason, such as `200 damaged (line 4, 17, 80, …)`."""
        phrases = []
        for reason, count in self.skipped.items():
            spots, last = [], None
            for name, place, number in self._places[reason]:
                lead = "" if name == last else f"{name} {place} " if name_files else f"{place} "
                spots.append(f"{lead}{number}")
                last = name
            phrases.append(f"{because(count, reason)} ({', '.join(spots)}{', …' * (count > len(spots))})")
        return phrases


def _is_encoding(name: str) -> bool:
    try:
        return bool("a".encode(name)) and codecs.lookup(name).name not in _NOT_FOR_FILES
    except (LookupError, ValueError):
        return False


def because(count: int, reason: str) -> Message:
    """A number of things left out. A reason is a template with `{n}`, and may have `{depth}`."""
    return Message(reason, n=count, depth=limits.JSON_DEPTH)
