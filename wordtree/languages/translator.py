"""The product's own words, in English and Portuguese.

English is written in place. Each JSON file in `pt/` gives the Portuguese of one part of the product.
"""

import json
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

_MONTHS = {
    "en": "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
    "pt": "jan fev mar abr mai jun jul ago set out nov dez",
}


@cache
def catalogue(locale: str) -> dict[str, str]:
    files = sorted(Path(__file__).parent.glob(f"{locale}/*.json"))
    return {english: other for file in files for english, other in json.loads(file.read_bytes()).items()}


@dataclass(frozen=True)
class Translator:
    """Says things in one language.

    >>> Translator("pt")("{n} hit|{n} hits", n=1500)
    '1.500 ocorrências'
    """

    locale: str = "en"

    def __call__(self, english: str, /, **values: object) -> str:
        """A message with its values filled in. `one|many` is chosen between by `n`."""
        message = catalogue(self.locale).get(english, english)
        if not values:
            return message
        one, _, many = message.partition("|")
        written = {
            name: self.number(each) if isinstance(each, int) else each for name, each in values.items()
        }
        return (many if many and values.get("n") != 1 else one).format(**written)

    def number(self, value: float, decimals: int = 0) -> str:
        text = f"{value:,.{decimals}f}"
        return text.translate(str.maketrans(",.", ".,")) if self.locale == "pt" else text

    def share(self, part: float, whole: float) -> str:
        """A percentage that never rounds some to none, or most to all."""
        percent = round(100 * part / whole) if whole else 0
        return "<1%" if part and not percent else ">99%" if part < whole and percent == 100 else f"{percent}%"

    def day(self, day: date, *, year: bool = True) -> str:
        return f"{day.day} {_MONTHS[self.locale].split()[day.month - 1]}" + (f" {day.year}" if year else "")

    def days(self, first: date, last: date) -> str:
        if first == last:
            return self.day(first)
        if (first.year, first.month) == (last.year, last.month):
            return f"{first.day}–{self.day(last)}"
        return f"{self.day(first, year=first.year != last.year)} – {self.day(last)}"
