"""Parsed JSON records to columns of text, a level at a time, so that Python does little for each record."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.read import limits
from wordtree.read.context import ReadContext

Record = dict[str, Any]
Tree = dict[str, "Tree"]

_NOTHING: Record = {}
_FLATTENED_DEPTH = 3
_FLATTENED_FIELDS = 60


def path_tree(paths: Iterable[str]) -> Tree:
    """Paths as nested dictionaries, in which the key "" marks the end of one."""
    tree: Tree = {}
    for path in paths:
        node = tree
        for step in path.split("."):
            node = node.setdefault(step, {})
        node[""] = {}
    return tree


def pick(values: Sequence[Any], tree: Tree, prefix: str = "") -> list[pl.Series]:
    """A column for each path that any of the records has."""
    kinds = set(map(type, values))
    if not kinds & {dict, list}:
        return []
    records = values if kinds == {dict} else [v if type(v) is dict else _NOTHING for v in values]
    present = set().union(*records) if len(tree) > 2 else tree
    columns = []
    for step, branch in tree.items():
        if step == "0" and kinds <= {list, type(None)}:
            found = [v[0] if v else None for v in values]
        elif list in kinds:
            found = [
                _item(v, step) if type(v) is list else r.get(step)
                for v, r in zip(values, records, strict=True)
            ]
        elif step in present:
            found = list(map(dict.get, records, repeat(step)))
        else:
            continue
        if found[0] is None and found.count(None) == len(found):
            continue
        if "" in branch:
            columns.append(text_column(prefix + step, found))
        if branch.keys() - {""}:
            columns += pick(found, branch, f"{prefix}{step}.")
    return columns


def _item(items: list[Any], step: str) -> Any:
    if step == "0":
        return items[0] if items else None
    for item in items:
        if type(item) is dict and item.get("type") == step:
            return item
    return None


def flatten(
    records: Sequence[Record], reading: ReadContext, prefix: str = "", depth: int = 1
) -> list[pl.Series]:
    """A column for every field. Small objects are opened into `user.name`; lists stay as JSON."""
    names = dict.fromkeys(chain.from_iterable(records))
    if len(names) > limits.JSON_FIELDS:
        raise WordtreeError(
            "{name} has records with more than {most} different fields, which is the limit. "
            "Check that each record is a post.",
            name=reading.name,
            most=limits.JSON_FIELDS,
        )
    columns = []
    for name in names:
        found = list(map(dict.get, records, repeat(name)))
        if depth < _FLATTENED_DEPTH and dict in set(map(type, found)):
            inner = [value if type(value) is dict else _NOTHING for value in found]
            if len(set(chain.from_iterable(inner))) <= _FLATTENED_FIELDS:
                columns += flatten(inner, reading, f"{prefix}{name}.", depth + 1)
                found = [None if type(value) is dict else value for value in found]
                if found.count(None) == len(found):
                    continue
        columns.append(text_column(_valid(f"{prefix}{name}"), found))
    return list({column.name: column for column in columns}.values())


def text_column(name: str, values: Sequence[Any]) -> pl.Series:
    """Any values as a column of text. A float keeps its exponent, by which a rounded id is known."""
    try:
        if values and type(values[0]) is str:
            with suppress(TypeError):
                return pl.Series(name, values, dtype=pl.String)
        kinds = set(map(type, values)) - {type(None)}
        if kinds <= {str}:
            return pl.Series(name, values, dtype=pl.String)
        if kinds in ({int}, {bool}):
            return pl.Series(name, values, dtype=pl.Int64 if int in kinds else pl.Boolean).cast(str)
    except (UnicodeError, OverflowError, TypeError):
        pass
    return pl.Series(name, [_text(value) for value in values], dtype=pl.String)


def _text(value: Any) -> str | None:
    if value is None or (isinstance(value, float) and value != value):
        return None
    if isinstance(value, dict | list | tuple | bool):
        return _valid(json.dumps(value, ensure_ascii=False, default=str))
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return _valid(str(value))


def _valid(text: str) -> str:
    """Half of an emoji, left where a program cut a post short, becomes U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
