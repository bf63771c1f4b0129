"""Bring the catalogues up to date with the messages in the code and the templates.

    python -m wordtree.languages.update        every catalogue
    python -m wordtree.languages.update es     and start one for Spanish

Then fill in each empty msgstr, check each one marked fuzzy and remove the mark, and delete the obsolete
entries (#~) at the end. The tests fail until that is done.

Babel's own extractors know neither `one|many` nor a choice between two messages, so the syntax trees are
read here.
"""

import ast
import io
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po
from jinja2 import Environment, nodes

from wordtree.languages import FOLDER, LOCALES
from wordtree.languages.translator import message_id

_SOURCES = (FOLDER.parent, FOLDER.parents[1] / "web")
# Calls whose first argument is a message. So are our errors, which `_markers` finds.
_MARKERS = {"say", "_say", "N_", "Message", "StopError", "UsageError"}
# Babel fills a header's unknown fields with these.
_UNKNOWN_FIELD = re.compile(rb'^"[\w-]+: .*(EMAIL@ADDRESS|LL@li\.org|YEAR-MO-DA).*\n', re.MULTILINE)


def extract(folders: Sequence[Path] = _SOURCES) -> set[tuple[str, ...]]:
    """The id of every message under these folders."""
    return {message_id(english) for use in _uses(folders) for english in _choices(use.message) if english}


def misuses(folders: Sequence[Path] = _SOURCES) -> list[str]:
    """The places whose message could never be translated, or could not be filled in."""
    return [f"{use.path}:{use.message.lineno}: {fault}" for use in _uses(folders) if (fault := _fault(use))]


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
        catalogue.version = ""
    # An obsolete message may have come back.
    for message in list(catalogue.obsolete.values()):
        catalogue[message.id] = message
    catalogue.obsolete.clear()
    catalogue.update(template, update_creation_date=False)
    for message in catalogue:
        # Babel takes the "% i" of "95% intervals" for a placeholder.
        message.flags.discard("python-format")
    written = io.BytesIO()
    write_po(written, catalogue, width=0)
    header, gap, entries = written.getvalue().partition(b"\n\n")
    path.write_bytes(_UNKNOWN_FIELD.sub(b"", header) + gap + entries)


class _Use(NamedTuple):
    path: Path
    message: ast.expr | nodes.Expr
    values: set[str] | None
    """The names of the values given with it, where they can be known."""
    variables: Mapping[str, list[ast.expr]]
    """What is assigned to each name that it can see."""


def _uses(folders: Sequence[Path]) -> Iterator[_Use]:
    def sources(pattern: str) -> Iterator[tuple[Path, str]]:
        return ((path, path.read_text(encoding="utf-8")) for each in folders for path in each.rglob(pattern))

    modules = {path: ast.parse(source) for path, source in sources("*.py")}
    markers = _markers(modules.values())
    for path, module in modules.items():
        yield from _in_python(path, module, markers, {})
    for path, source in sources("*.html"):
        for call in Environment().parse(source).find_all(nodes.Call):
            match call:
                case nodes.Call(node=nodes.Name(name="say"), args=[first, *_]):
                    yield _Use(
                        path, first, None if call.dyn_kwargs else {each.key for each in call.kwargs}, {}
                    )


def _markers(modules: Iterable[ast.Module]) -> set[str]:
    """`_MARKERS`, the errors taken from werkzeug, and `WordtreeError` with all its subclasses."""
    errors, bases = {"WordtreeError"}, {}
    for node in chain.from_iterable(module.body for module in modules):
        match node:
            case ast.ClassDef(name):
                bases[name] = set(map(_name, node.bases))
            case ast.ImportFrom("werkzeug.exceptions"):
                errors |= {each.asname or each.name for each in node.names}
    while more := {name for name in bases.keys() - errors if bases[name] & errors}:
        errors |= more
    return _MARKERS | errors


def _in_python(
    path: Path, node: ast.AST, markers: set[str], variables: Mapping[str, list[ast.expr]]
) -> Iterator[_Use]:
    match node:
        case ast.Module():
            variables = _assigned(node.body)
        case ast.FunctionDef():
            variables = {**variables, **_assigned(ast.walk(node))}
        case ast.Call(function, [first, *_], keywords) if _name(function) in markers:
            values = {each.arg or "**" for each in keywords}
            yield _Use(path, first, None if "**" in values or _name(function) == "N_" else values, variables)
    for child in ast.iter_child_nodes(node):
        yield from _in_python(path, child, markers, variables)


def _name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", "")


def _assigned(statements: Iterable[ast.AST]) -> dict[str, list[ast.expr]]:
    found = defaultdict(list)
    for node in statements:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                found[name].append(value)
    return found


def _fault(use: _Use) -> str | None:
    assigned = use.variables.get(use.message.id, []) if isinstance(use.message, ast.Name) else []
    if any(map(_is_composed, [use.message, *assigned])):
        return "composed text"
    if any(english for value in assigned for english in _choices(value)):
        return "not marked with N_"
    for english in _choices(use.message):
        if use.values is not None and set(re.findall(r"(?<!{){(\w+)", english)) - use.values:
            return "a value is missing"
    return None


def _is_composed(node: ast.expr | nodes.Expr | None) -> bool:
    match node:
        case (
            ast.IfExp(body=one, orelse=other)
            | nodes.CondExpr(expr1=one, expr2=other)
            | nodes.Or(left=one, right=other)
        ):
            return _is_composed(one) or _is_composed(other)
        case ast.BoolOp(values=values):
            return any(map(_is_composed, values))
        case ast.Call(ast.Attribute(attr=method)) | nodes.Call(node=nodes.Getattr(attr=method)):
            return hasattr(str, method)
        case ast.Call(ast.Name(name)):
            return name in ("str", "repr", "format")
    return isinstance(node, ast.JoinedStr | ast.BinOp | nodes.Concat | nodes.BinExpr | nodes.Filter)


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
