"""Bring the catalogues up to date with the messages in the code and the templates.

    python -m wordtree.languages.update        every catalogue
    python -m wordtree.languages.update es     and start one for Spanish

Then fill in each empty msgstr, check each one marked fuzzy and remove the mark, and delete the obsolete
entries (#~) at the end. The tests fail until that is done.

Babel's own extractors know neither `one|many` nor a choice between two messages, so the syntax trees are
read here.
"""

import ast
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po
from jinja2 import Environment, nodes

from wordtree.languages import FOLDER, LOCALES
from wordtree.languages.translator import message_id

_SOURCES = (FOLDER.parent, FOLDER.parents[1] / "web")
# Calls whose first argument is a message.
_MARKERS = {"say", "_say", "N_", "Message", "StopError"}


def extract(folders: Iterable[Path] = _SOURCES) -> set[tuple[str, ...]]:
    """The id of every message under these folders."""
    found: list[str] = []
    for folder in folders:
        for pattern, read in (("*.py", _in_python), ("*.html", _in_template)):
            for path in folder.rglob(pattern):
                found += read(path.read_text(encoding="utf-8"))
    return {message_id(english) for english in found if english}


def update(path: Path, ids: Iterable[tuple[str, ...]]) -> None:
    """Make a catalogue hold just these messages, with the translations that it has."""
    template = Catalog()
    for each in sorted(ids):
        template.add(each if len(each) > 1 else each[0])
    if path.exists():
        with path.open("rb") as file:
            catalogue = read_po(file)
    else:
        catalogue = Catalog(
            path.stem, project="Wordtree", header_comment="# Wordtree's own words.", fuzzy=False
        )
    # An obsolete message may have come back.
    for message in list(catalogue.obsolete.values()):
        catalogue[message.id] = message
    catalogue.obsolete.clear()
    catalogue.update(template, update_creation_date=False)
    for message in catalogue:
        # Babel takes the "% i" of "95% intervals" for a placeholder.
        message.flags.discard("python-format")
    with path.open("wb") as file:
        write_po(file, catalogue, width=0)


def _in_python(source: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [first, *_]) if name in _MARKERS:
                yield from _choices(first)


def _in_template(source: str) -> Iterator[str]:
    for call in Environment().parse(source).find_all(nodes.Call):
        match call:
            case nodes.Call(node=nodes.Name(name=name), args=[first, *_]) if name in _MARKERS:
                yield from _choices(first)


def _choices(node: ast.expr | nodes.Expr | None) -> Iterator[str]:
    """The literal strings that an expression may be."""
    match node:
        case ast.Constant(str(text)) | nodes.Const(value=str(text)):
            yield text
        case ast.IfExp(body=one, orelse=other) | nodes.CondExpr(expr1=one, expr2=other):
            yield from _choices(one)
            yield from _choices(other)


if __name__ == "__main__":
    messages = extract()
    for locale in {*LOCALES[1:], *sys.argv[1:]}:
        update(FOLDER / f"{locale}.po", messages)
