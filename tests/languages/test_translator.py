import pickle
import subprocess
import sys
import threading
from datetime import date

import pytest
from babel.dates import format_date

from wordtree.common.errors import NoHitsError, WordtreeError
from wordtree.languages import LOCALES, translator
from wordtree.languages.translator import Message, Translator

EN, PT = Translator(), Translator("pt")


def test_english_is_the_first_locale():
    assert LOCALES[0] == "en"
    assert "pt" in LOCALES


@pytest.mark.parametrize(
    ("n", "english", "portuguese"),
    [(0, "0 hits", "0 ocorrências"), (1, "1 hit", "1 ocorrência"), (1500, "1,500 hits", "1.500 ocorrências")],
)
def test_plurals(n, english, portuguese):
    assert [say("{n} hit|{n} hits", n=n) for say in (EN, PT)] == [english, portuguese]


def test_a_translation_may_have_a_plural_that_english_lacks():
    assert [PT("+{n} more", n=n) for n in (1, 2)] == ["+1 outra", "+2 outras"]


def test_a_bar_parts_only_a_message_that_counts():
    assert PT("Try {word}|coffee", word="tea") == "Try tea|coffee"


def test_a_locale_takes_one_file(tmp_path, monkeypatch):
    (tmp_path / "pl.po").write_text(
        'msgid ""\nmsgstr "Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n<5 ? 1 : 2);\\n"\n\n'
        'msgid "{n} cat"\nmsgid_plural "{n} cats"\n'
        'msgstr[0] "{n} kot"\nmsgstr[1] "{n} koty"\nmsgstr[2] "{n} kotów"\n\n'
        '#, fuzzy\nmsgid "Dates"\nmsgstr "Dane"\n\nmsgid "Model"\nmsgstr ""\n',
        encoding="utf-8",
    )
    monkeypatch.setattr(translator, "FOLDER", tmp_path)
    say = Translator("pl")
    assert [say("{n} cat|{n} cats", n=n) for n in (1, 2, 5)] == ["1 kot", "2 koty", "5 kotów"]
    assert [say("Dates"), say("Model"), say("{n} dog|{n} dogs", n=5)] == ["Dates", "Model", "5 dogs"]
    assert (say.number(12345.5, 1), say.day(date(2026, 9, 1))) == ("12\xa0345,5", "1 wrz 2026")


def test_numbers_and_dates():
    assert [say.number(-1234567.891, 2) for say in (EN, PT)] == ["-1,234,567.89", "-1.234.567,89"]
    assert PT.days(date(2026, 9, 14), date(2026, 9, 20)) == "14–20 set 2026"
    assert PT.days(date(2026, 2, 1), date(2026, 5, 2)) == "1 fev – 2 mai 2026"
    assert EN.days(date(2025, 12, 31), date(2026, 1, 1)) == "31 Dec 2025 – 1 Jan 2026"


def test_english_dates_are_those_of_babel():
    days = [date(2026, month, 3) for month in range(1, 13)]
    assert [EN.day(day) for day in days] == [format_date(day, "d MMM y", "en") for day in days]


def test_english_does_not_import_babel():
    script = """
import datetime, sys
from wordtree.languages.translator import Translator
Translator()("{n} hits on {day}", n=1000, day=Translator().day(datetime.date.today()))
print("babel" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_an_error_is_english_until_it_is_said():
    inner = WordtreeError("{n} hit|{n} hits", n=1500)
    error = WordtreeError("{some} and {last}", some=inner, last=Message("Dates"))
    assert (str(error), error.said(PT)) == ("1,500 hits and Dates", "1.500 ocorrências e Datas")


@pytest.mark.parametrize("text", ['Send {"texts": []}', "{n} a|b", "}"])
def test_an_error_without_values_is_never_formatted(text):
    assert str(WordtreeError(text)) == WordtreeError(text).said(PT) == text


def test_an_error_can_be_pickled():
    error = pickle.loads(pickle.dumps(NoHitsError("No hits for “{keyword}”", ("tea",), keyword="{tee}")))
    assert (type(error), error.suggestions, str(error)) == (NoHitsError, ("tea",), "No hits for “{tee}”")
    assert error.said(PT) == "Nenhuma ocorrência de “{tee}”"
    unusual = WordtreeError("{what}", what=threading.Lock())
    assert str(pickle.loads(pickle.dumps(unusual))) == str(unusual)
