"""What a search gives: a tree, or concordance lines."""

import json
import os
import shutil
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from click import unstyle

from wordtree.draw import convert, export, pdf
from wordtree.draw.picture import tree_svg
from wordtree.errors import WordtreeError
from wordtree.files import LINE_FORMATS, TREE_FORMATS, format_of, write_file
from wordtree.locales import Voice
from wordtree.options import Look
from wordtree.tree import tree_data

if TYPE_CHECKING:
    from networkx import DiGraph


@dataclass(frozen=True, repr=False)
class Tree:
    """A word tree. It shows itself in a notebook, and prints as text."""

    graph: "DiGraph[str]"
    look: Look

    @cached_property
    def svg(self) -> str:
        return tree_svg(self.graph, self.look)

    def to_dict(self) -> dict[str, Any]:
        return tree_data(self.graph)

    def to_bytes(self, format: str) -> bytes:
        """The tree as `svg`, `png`, `pdf`, `json` or `graphml`."""
        match format:
            case "svg":
                return self.svg.encode()
            case "png" | "pdf":
                # These cannot follow the viewer's theme.
                svg = (
                    self.svg
                    if self.look.theme != "auto"
                    else tree_svg(self.graph, replace(self.look, theme="light"))
                )
                return (
                    convert.to_png(svg) if format == "png" else pdf.to_pdf([svg], self.graph.graph["keyword"])
                )
            case "json":
                return (json.dumps(self.to_dict(), ensure_ascii=False) + "\n").encode()
            case "graphml":
                return export.to_graphml(self.graph)
        raise WordtreeError(f"A tree cannot be written as {format!r}. Try one of {', '.join(TREE_FORMATS)}.")

    def to_text(self, columns: int | None = None) -> str:
        """The tree for a terminal, with colour codes."""
        from wordtree.draw.terminal import tree_text

        return tree_text(self.graph, columns or _columns(), Voice(self.look.locale))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tree in the format that the file's extension names."""
        write_file(Path(path), self.to_bytes(format_of(Path(path), TREE_FORMATS)))

    def __str__(self) -> str:
        return unstyle(self.to_text())

    def __repr__(self) -> str:
        return f"<Tree of {self.graph.graph['keyword']!r}: {self.graph.graph['hits']:,} hits>"

    def _repr_svg_(self) -> str:
        return self.svg


@dataclass(frozen=True, repr=False)
class Concordance:
    """Lines of a concordance, and how many hits there are in all."""

    table: pl.DataFrame
    total: int

    def to_dicts(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in export.to_jsonl(self.table).splitlines()]

    def to_bytes(self, format: str) -> bytes:
        """The lines as `csv` or `jsonl`."""
        if format not in LINE_FORMATS:
            raise WordtreeError(f"Lines cannot be written as {format!r}. Try csv or jsonl.")
        return export.to_csv(self.table) if format == "csv" else export.to_jsonl(self.table)

    def to_file_bytes(self, format: str) -> bytes:
        """The same for a file. Without a byte order mark, Excel misreads a CSV's accents."""
        return b"\xef\xbb\xbf" * (format == "csv") + self.to_bytes(format)

    def to_text(self, columns: int | None = None) -> str:
        """The lines aligned on the keyword, with colour codes."""
        from wordtree.draw.terminal import concordance_text

        return "\n".join(concordance_text(self.table, columns or _columns()))

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(Path(path), self.to_file_bytes(format_of(Path(path), LINE_FORMATS)))

    def __len__(self) -> int:
        return self.table.height

    def __str__(self) -> str:
        return unstyle(self.to_text())

    def __repr__(self) -> str:
        return f"<Concordance: {len(self):,} of {self.total:,} hits>"

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


def _columns() -> int:
    return shutil.get_terminal_size((140, 24)).columns
