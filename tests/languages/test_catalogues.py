from string import Formatter

import pytest
from babel.messages.pofile import read_po

from wordtree.languages import FOLDER, LOCALES
from wordtree.languages.translator import forms_of
from wordtree.languages.update import extract, update

HEADER = 'msgid ""\nmsgstr "Language: pt\\nPlural-Forms: nplurals=2; plural=(n != 1);\\n"\n\n'


def placeholders(text):
    return {(name, spec, how) for _, name, spec, how in Formatter().parse(text) if name is not None}


def fits(message, count):
    english, forms = forms_of(message.id), forms_of(message.string)
    wanted = set().union(*map(placeholders, english))
    # A form may spell its number out, as in "the post".
    needed = wanted - {("n", "", None)}
    try:
        found = [placeholders(form) for form in forms]
    except ValueError:
        return False
    return (
        len(forms) == (count if message.pluralizable else 1)
        and all(needed <= each <= wanted for each in found)
        and found[-1] == wanted
    )


def faults(path, ids):
    """What is wrong with a catalogue, by message."""
    with path.open("rb") as file:
        catalogue = read_po(file, abort_invalid=True)
    held = {forms_of(message.id): message for message in catalogue if message.id}
    found = {each[0]: "missing" for each in ids - held.keys()}
    found |= {forms_of(message.id)[0]: "obsolete" for message in catalogue.obsolete.values()}
    for each, message in held.items():
        if each not in ids:
            found[each[0]] = "obsolete"
        elif not all(forms_of(message.string)):
            found[each[0]] = "missing"
        elif message.fuzzy:
            found[each[0]] = "fuzzy"
        elif not fits(message, catalogue.num_plurals):
            found[each[0]] = "ill-formed"
    return found


@pytest.mark.parametrize("locale", LOCALES[1:])
def test_every_message_is_translated(locale):
    assert faults(FOLDER / f"{locale}.po", extract()) == {}, "Run: python -m wordtree.languages.update"


@pytest.mark.parametrize(
    ("entries", "found"),
    [
        ('msgid "by {who}"\nmsgstr "de {who}"', {}),
        ("", {"by {who}": "missing"}),
        ('msgid "by {who}"\nmsgstr ""', {"by {who}": "missing"}),
        ('#, fuzzy\nmsgid "by {who}"\nmsgstr "de {who}"', {"by {who}": "fuzzy"}),
        ('msgid "by {who}"\nmsgstr "de {quem}"', {"by {who}": "ill-formed"}),
        ('msgid "by {who}"\nmsgstr "de {who"', {"by {who}": "ill-formed"}),
        ('msgid "by {who}"\nmsgstr "de {who}"\n\nmsgid "Old"\nmsgstr "Velho"', {"Old": "obsolete"}),
        ('msgid "by {who}"\nmsgstr "de {who}"\n\n#~ msgid "Old"\n#~ msgstr "Velho"', {"Old": "obsolete"}),
    ],
)
def test_each_fault_is_noticed(tmp_path, entries, found):
    (tmp_path / "pt.po").write_text(HEADER + entries)
    assert faults(tmp_path / "pt.po", {("by {who}",)}) == found


def test_messages_are_found_in_code_and_templates(tmp_path):
    (tmp_path / "a.py").write_text(
        'self.say("A" if x else "B"); N_("tea|coffee"); say("{n} c|{n} cs", n=2); say(name); print("no")'
    )
    (tmp_path / "a.html").write_text("""{{ say('D' if x else "E") | own_filter }} {{ say("+{n}", n=1) }}""")
    assert extract([tmp_path]) == {
        ("A",), ("B",), ("tea|coffee",), ("{n} c", "{n} cs"), ("D",), ("E",), ("+{n}", "+{n}"),
    }  # fmt: skip


def test_updating_loses_no_translation(tmp_path):
    path = tmp_path / "pt.po"
    path.write_text(HEADER + 'msgid "Dates"\nmsgstr "Datas"\n\nmsgid "Top words"\nmsgstr "Palavras"\n')
    later = {("Top words:",), ("Zoom",)}
    update(path, later)
    assert faults(path, later) == {"Dates": "obsolete", "Top words:": "fuzzy", "Zoom": "missing"}
    update(path, later | {("Dates",)})
    assert faults(path, later | {("Dates",)}) == {"Top words:": "fuzzy", "Zoom": "missing"}
