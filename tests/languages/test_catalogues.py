import re
from string import Formatter

import pytest
from babel.messages.pofile import read_po

from wordtree.languages import FOLDER, LOCALES
from wordtree.languages.translator import forms_of
from wordtree.languages.update import extract, misuses, update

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


def test_errors_are_found_through_their_classes(tmp_path):
    (tmp_path / "a.py").write_text("class Worse(Bad): ...\nWorse('A {x}', x=1); ValueError('no')")
    (tmp_path / "b.py").write_text(
        "from werkzeug.exceptions import Gone\nclass Bad(errors.WordtreeError): ...\nGone('B'); WordtreeError('C')"
    )
    assert extract([tmp_path]) == {("A {x}",), ("B",), ("C",)}


def test_every_message_is_a_literal_template():
    assert misuses() == []


@pytest.mark.parametrize(
    ("name", "source", "found"),
    [
        ("a.py", 'WordtreeError(f"No {x}.")', ["composed text"]),
        ("a.py", 'WordtreeError("A" if x else "No " + x)', ["composed text"]),
        ("a.py", 'say("No %s." % x)', ["composed text"]),
        ("a.py", 'say(x or "No {}.".format(y))', ["composed text"]),
        ("a.py", "Message(str(error))", ["composed text"]),
        ("a.py", 'def f(): text = f"No {x}."; raise WordtreeError(text)', ["composed text"]),
        ("a.py", 'TEXT = "No."; say(TEXT)', ["not marked with N_"]),
        ("a.py", 'WordtreeError("No {x}.", y=1)', ["a value is missing"]),
        ("a.py", 'TEXT = N_("No {x}."); say(TEXT, x=f"{y}"); say("No {x}.", **values); say(words[x])', []),
        ("a.html", '{{ say("No " ~ x) }}', ["composed text"]),
        ("a.html", '{{ say("No {x}.") }}', ["a value is missing"]),
    ],
)
def test_each_misuse_is_noticed(tmp_path, name, source, found):
    (tmp_path / name).write_text(source)
    assert misuses([tmp_path]) == [f"{tmp_path / name}:1: {fault}" for fault in found]


def test_a_header_names_only_real_people(tmp_path):
    path, translator = tmp_path / "es.po", '"Last-Translator: Ana <ana@example.org>\\n"\n'
    update(path, {("Zoom",)})
    for each in (path, *FOLDER.glob("*.po")):
        assert not re.search("FULL NAME|EMAIL@ADDRESS|LL@li.org|YEAR-MO-DA|VERSION", each.read_text("utf-8"))
    path.write_text(path.read_text().replace('"Language:', translator + '"Language:'))
    update(path, {("Zoom",)})
    assert translator in path.read_text()


def test_updating_loses_no_translation(tmp_path):
    path = tmp_path / "pt.po"
    path.write_text(HEADER + 'msgid "Dates"\nmsgstr "Datas"\n\nmsgid "Top words"\nmsgstr "Palavras"\n')
    later = {("Top words:",), ("Zoom",)}
    update(path, later)
    assert faults(path, later) == {"Dates": "obsolete", "Top words:": "fuzzy", "Zoom": "missing"}
    update(path, later | {("Dates",)})
    assert faults(path, later | {("Dates",)}) == {"Top words:": "fuzzy", "Zoom": "missing"}
