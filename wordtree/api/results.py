"""What a search gives: a tree, or concordance lines."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from click import unstyle

from wordtree.common.cached import cached
from wordtree.common.errors import WordtreeError
from wordtree.common.files import LINE_FORMATS, TREE_FORMATS, format_of, write_file
from wordtree.draw import convert, export, pdf
from wordtree.draw.picture import tree_svg
from wordtree.draw.terminal import concordance_text, tree_text
from wordtree.index.concordance import Lines
from wordtree.languages.translator import Translator
from wordtree.options import Look
from wordtree.tree import tree_data

if TYPE_CHECKING:
    from networkx import DiGraph


@dataclass(frozen=True, repr=False)
class Tree:
    """A word tree. It shows itself in a notebook, and prints as text."""

    graph: "DiGraph[str]"
    look: Look

    @cached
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
        raise WordtreeError(
            "A tree cannot be written as {format}. Try one of {choices}.",
            format=repr(format),
            choices=", ".join(TREE_FORMATS),
        )

    def to_text(self, columns: int | None = None) -> str:
        """The tree for a terminal, with colour codes."""
        return tree_text(self.graph, columns or _columns(), Translator(self.look.locale))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tree in the format that the file's extension names."""
        write_file(Path(path), self.to_bytes(format_of(Path(path), TREE_FORMATS)))

    def __str__(self) -> str:
        return unstyle(self.to_text())

    def __repr__(self) -> str:
        return f"<Tree of {self.graph.graph['keyword']!r}: {self.graph.graph['hits']:,} hits>"

    def _repr_svg_(self) -> str:
        return self.svg


class Concordance:
    """Lines of a concordance, and how many hits there are in all."""

    def __init__(self, lines: Lines, total: int) -> None:
        self._lines, self.total = lines, total

    @cached
    def table(self) -> pl.DataFrame:
        """All the lines at once."""
        return pl.concat(list(self._lines))

    def to_dicts(self) -> list[dict[str, Any]]:
        return [json.loads(line) for chunk in self.to_chunks("jsonl") for line in chunk.splitlines()]

    def to_bytes(self, format: str) -> bytes:
        """The lines as `csv` or `jsonl`."""
        return b"".join(self.to_chunks(format))

    def to_chunks(self, format: str, *, as_file: bool = False) -> Iterator[bytes]:
        """The same, a few megabytes of whole lines at a time."""
        return export.to_chunks(self._lines, format, as_file=as_file)

    def to_text(self, columns: int | None = None) -> str:
        """The lines aligned on the keyword, with colour codes."""
        return "\n".join(self.to_text_chunks(columns))

    def to_text_chunks(self, columns: int | None = None) -> Iterator[str]:
        return concordance_text(self._lines, columns or _columns())

    def save(self, path: str | os.PathLike[str]) -> None:
        save_rows(self._lines, Path(path))

    def __len__(self) -> int:
        return len(self._lines)

    def __str__(self) -> str:
        return unstyle(self.to_text())

    def __repr__(self) -> str:
        return f"<Concordance: {len(self):,} of {self.total:,} hits>"

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


def save_rows(rows: pl.DataFrame | Iterable[pl.DataFrame], path: Path) -> None:
    """Write a table, or its batches, in the format that the file's extension names."""
    write_file(path, export.to_chunks(rows, format_of(path, LINE_FORMATS), as_file=True))


def _columns() -> int:
    return shutil.get_terminal_size((140, 24)).columns
