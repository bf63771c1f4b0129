"""Text as a CSV cell that neither a spreadsheet nor a terminal will act on, and the way back."""

import polars as pl

from wordtree.common.arrays import where

_FORMULA = r"^'*(?:\s*[=+\-@＝＋－＠]|[\t\r])"
_NUMBER = r"^[+-]?[0-9]+(?:\.[0-9]+)?$"
_REFERENCES = {chr(code): f"&#{code};" for code in (*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0))}
_CONTROL = f"[{''.join(_REFERENCES)}]"
# What follows the & of a character reference.
_CODE = r"#[0-9]{1,3};"


def guarded(cells: pl.Series) -> pl.Series:
    """A formula gets an apostrophe, which makes it text, and a control character becomes a reference: `&#27;`.

    Text that already looks guarded is guarded again, so that `unguarded` can tell the two apart.
    """
    cells = where(cells, _is_formula(cells), lambda some: "'" + some)
    return where(cells, cells.str.contains(f"{_CONTROL}|&{_CODE}"), _with_references)


def unguarded(cells: pl.Series) -> pl.Series:
    """The inverse of `guarded`. Apostrophes and references that it would not have written stay."""
    cells = where(cells, cells.str.contains("&#", literal=True), _without_references)
    return where(cells, cells.str.starts_with("'"), _without_apostrophe)


def _is_formula(cells: pl.Series) -> pl.Series:
    return cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)


def _without_apostrophe(cells: pl.Series) -> pl.Series:
    rest = cells.str.slice(1)
    return rest.zip_with(_is_formula(rest), cells)


def _with_references(cells: pl.Series) -> pl.Series:
    cells = cells.str.replace_all(f"&({_CODE})", "&#38;$1").str.replace_many(_REFERENCES)
    # Only on its own does a carriage return let later text overwrite earlier.
    return cells.str.replace_all("&#13;\n", "\r\n", literal=True)


def _without_references(cells: pl.Series) -> pl.Series:
    cells = cells.str.replace_many(list(_REFERENCES.values()), list(_REFERENCES))
    return cells.str.replace_all(f"&#38;({_CODE})", "&$1")
