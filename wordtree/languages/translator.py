"""Messages, numbers and dates in a locale: from its gettext catalogue, and from CLDR through Babel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from numbers import Integral
from typing import NamedTuple

from wordtree.languages import FOLDER, LOCALES


class Message:
    """A message that is put into a language when it is shown. It may be a value in another."""

    def __init__(self, english: str, /, **values: object) -> None:
        self.english, self.values = english, values

    def said(self, say: "Translator") -> str:
        return say(self.english, **self.values)

    def __str__(self) -> str:
        return self.said(Translator())


def chained(pair: str, parts: Sequence[Message | str]) -> Message | str:
    """Join parts with a template that has `{first}` and `{second}`.

    >>> str(chained("{first} or {second}", ["a", "b", "c"]))
    'a or b or c'
    """
    *head, last = parts
    return Message(pair, first=chained(pair, head), second=last) if head else last


@dataclass(frozen=True)
class Translator:
    """Says things in one of `LOCALES`.

    >>> Translator("pt")("{n} hit|{n} hits", n=1500)
    '1.500 ocorrências'
    """

    locale: str = "en"

    def __call__(self, english: str, /, **values: object) -> str:
        """A message with its values filled in. One that has `{n}` may be `one|many`, and `n` chooses."""
        known = _locale(self.locale)
        if not values:
            return known.messages.get((english,), (english,))[0]
        forms, plural = message_id(english), _locale("en").plural
        if forms in known.messages:
            forms, plural = known.messages[forms], known.plural
        n = values.get("n")
        form = forms[plural(int(n)) if len(forms) > 1 and isinstance(n, Integral) else -1]
        return form.format(**{name: self._written(value) for name, value in values.items()})

    def number(self, value: float, decimals: int = 0) -> str:
        return f"{value:,.{decimals}f}".translate(_locale(self.locale).separators)

    def share(self, part: float, whole: float) -> str:
        """A percentage that never rounds some to none, or most to all."""
        percent = round(100 * part / whole) if whole else 0
        return "<1%" if part and not percent else ">99%" if part < whole and percent == 100 else f"{percent}%"

    def day(self, day: date, *, year: bool = True) -> str:
        return f"{day.day} {_locale(self.locale).months[day.month - 1]}" + (f" {day.year}" if year else "")

    def days(self, first: date, last: date) -> str:
        if first == last:
            return self.day(first)
        if (first.year, first.month) == (last.year, last.month):
            return f"{first.day}–{self.day(last)}"
        return f"{self.day(first, year=first.year != last.year)} – {self.day(last)}"

    def _written(self, value: object) -> object:
        if isinstance(value, Message):
            return value.said(self)
        return self.number(value) if isinstance(value, int) else value


@cache
def locale_names() -> dict[str, str]:
    """What each locale calls its own language."""
    from babel import Locale

    return {code: (Locale.parse(code).display_name or code).capitalize() for code in LOCALES}


def message_id(english: str) -> tuple[str, ...]:
    """Gettext's msgid, and its msgid_plural if the message counts: other languages may need one where we do not."""
    if "{n}" not in english:
        return (english,)
    one, _, many = english.partition("|")
    return one, many or one


def forms_of(text: str | Sequence[str] | None) -> tuple[str, ...]:
    """A msgid or a translation as Babel holds it, which is a sequence only if it has plural forms."""
    return (text,) if isinstance(text, str) else tuple(text or ("",))


class _Locale(NamedTuple):
    messages: Mapping[tuple[str, ...], tuple[str, ...]]
    plural: Callable[[int], int]
    separators: Mapping[int, str]
    months: Sequence[str]


@cache
def _locale(code: str) -> _Locale:
    if code == "en":
        # Python writes English by itself, which spares each run Babel's import and data.
        return _Locale(
            {}, lambda n: int(n != 1), {}, [date(2000, n, 1).ctime().split()[1] for n in range(1, 13)]
        )

    from gettext import c2py

    from babel.dates import get_month_names
    from babel.messages.pofile import read_po
    from babel.numbers import get_decimal_symbol, get_group_symbol

    with (FOLDER / f"{code}.po").open("rb") as file:
        catalogue = read_po(file)
    finished = (each for each in catalogue if each.id and all(forms_of(each.string)) and not each.fuzzy)
    months = get_month_names("abbreviated", locale=code)
    return _Locale(
        {forms_of(each.id): forms_of(each.string) for each in finished},
        # The catalogue's rule, not CLDR's, by which Portuguese would say "0 ocorrência".
        c2py(catalogue.plural_expr),
        {ord(","): get_group_symbol(code), ord("."): get_decimal_symbol(code)},
        # A full stop would crowd an axis, and be doubled at the end of a sentence.
        [months[n].removesuffix(".") for n in range(1, 13)],
    )
