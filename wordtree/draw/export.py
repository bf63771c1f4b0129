"""Results as data for other programs: GraphML, CSV and JSON Lines."""

import io
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.common.files import LINE_FORMATS
from wordtree.draw.canvas import printable
from wordtree.index.concordance import batches, row_sizes
from wordtree.text.cells import guarded

if TYPE_CHECKING:
    from networkx import DiGraph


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


def to_csv(table: pl.DataFrame, *, header: bool = True) -> bytes:
    """The names and the cells are `guarded`."""
    table = _unnested(with_iso_times(table))
    names = pl.DataFrame([guarded(pl.Series(table.columns)).to_list()], orient="row")
    cells = pl.DataFrame([guarded(column) if column.dtype == pl.String else column for column in table])
    return (names.write_csv(include_header=False) * header + cells.write_csv(include_header=False)).encode()


def to_chunks(
    rows: pl.DataFrame | Iterable[pl.DataFrame], format: str, *, as_file: bool = False
) -> Iterator[bytes]:
    """A table, or its batches, as `csv` or `jsonl`, a few megabytes at a time."""
    if format not in LINE_FORMATS:
        raise WordtreeError("Lines cannot be written as {format}. Try csv or jsonl.", format=repr(format))
    tables = (rows[part] for part in batches(row_sizes(rows))) if isinstance(rows, pl.DataFrame) else rows
    # Without a byte order mark, Excel misreads a CSV file's accents.
    mark = b"\xef\xbb\xbf" * as_file
    for place, table in enumerate(tables):
        if format == "jsonl":
            yield to_jsonl(table)
        else:
            yield to_csv(table, header=False) if place else mark + to_csv(table)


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


def _flat(attributes: dict[str, Any]) -> dict[str, Any]:
    flat = {}
    for key, value in attributes.items():
        parts = (
            {f"{key}_{label}": each for label, each in value.items()}
            if isinstance(value, dict)
            else {key: value}
        )
        if key == "words":
            parts = {key: ", ".join(value)}
        for name, each in parts.items():
            if isinstance(each, str | int):
                flat[printable(name)] = printable(each) if isinstance(each, str) else each
    return flat
