"""Results as data for other programs: GraphML, CSV and JSON Lines."""

import io
from typing import TYPE_CHECKING, Any

import polars as pl

from wordtree.draw.canvas import printable

if TYPE_CHECKING:
    from networkx import DiGraph

_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_NUMBER = r"^[+-]?[0-9]+(?:\.[0-9]+)?$"


def to_graphml(graph: "DiGraph[str]") -> bytes:
    """GraphML holds only plain values, so counts by label become `sentiment_negative` and the like."""
    import networkx

    flat: DiGraph[str] = networkx.DiGraph()
    flat.graph.update(_flat(graph.graph))
    flat.add_nodes_from((name, _flat(node | {"label": node["text"]})) for name, node in graph.nodes.items())
    flat.add_edges_from(
        (parent, child, {"weight": graph.nodes[child]["count"]}) for parent, child in graph.edges
    )
    file = io.BytesIO()
    networkx.write_graphml_xml(flat, file, named_key_ids=False)
    return file.getvalue()


def to_jsonl(table: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    with_iso_times(table).write_ndjson(file)
    return file.getvalue()


def to_csv(table: pl.DataFrame) -> bytes:
    """A cell that a spreadsheet would run as a formula starts with an apostrophe, which makes it text."""
    table = _unnested(with_iso_times(table))
    table = pl.DataFrame([_inert(column) if column.dtype == pl.String else column for column in table])
    header = pl.DataFrame([_inert(pl.Series(table.columns)).to_list()], orient="row")
    return (header.write_csv(include_header=False) + table.write_csv(include_header=False)).encode()


def with_iso_times(table: pl.DataFrame) -> pl.DataFrame:
    return (
        table.with_columns(pl.col("created_at").dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ"))
        if "created_at" in table
        else table
    )


def _unnested(table: pl.DataFrame) -> pl.DataFrame:
    """A column for each of the emotions. The user's own columns keep their names."""
    columns = []
    for column in table:
        if not isinstance(column.dtype, pl.Struct):
            columns.append(column)
            continue
        for field in column.struct.unnest():
            name = field.name
            while name in table:
                name = f"{column.name}_{name}"
            columns.append(field.alias(name))
    return pl.DataFrame(columns)


def _inert(column: pl.Series) -> pl.Series:
    risky = column.str.contains(_FORMULA) & ~column.str.contains(_NUMBER)
    return ("'" + column).zip_with(risky.fill_null(False), column).alias(column.name)


def _flat(attributes: dict[str, Any]) -> dict[str, Any]:
    flat = {}
    for key, value in attributes.items():
        parts = (
            {f"{key}_{label}": each for label, each in value.items()}
            if isinstance(value, dict)
            else {key: value}
        )
        for name, each in parts.items():
            if isinstance(each, str | int):
                flat[printable(name)] = printable(each) if isinstance(each, str) else each
    return flat
