"""A document as text for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from click import style
from wcwidth import wcswidth

from wordtree.draw.canvas import printable
from wordtree.reports.render.document import Block, Card, Document, Facts, Heading


def to_text(document: Document, columns: int) -> str:
    """With colour codes. A figure is given as its table, and left out if it is only a picture."""
    columns = min(columns, 110)
    parts = [_paragraph(document.title, document.subtitle, columns)]
    parts += [part for block in document.blocks for part in _parts(block, columns)]
    return "\n\n".join(parts)


def _parts(block: Block, columns: int) -> Iterator[str]:
    if isinstance(block, Heading):
        yield _paragraph(block.text, block.note, columns)
    elif isinstance(block, Facts):
        yield from (_paragraph(name, text, columns) for name, text in block.entries)
    else:
        for item in block.items:
            if isinstance(item, Card):
                yield _paragraph(item.title, f"{item.text} {item.footer}", columns)
            elif item.table or item.paint is None:
                yield "\n".join([_paragraph(item.title, item.caption, columns), *_aligned(item.table)])


def _paragraph(title: str, text: str, columns: int) -> str:
    return "\n".join([style(printable(title), bold=True), *textwrap.wrap(printable(text), columns)])


def _aligned(table: Sequence[Sequence[str]]) -> Iterator[str]:
    """The first column stands to the left, the last runs on, and those between stand to the right."""
    rows = [[printable(cell) for cell in row] for row in table]
    widths = [max(map(wcswidth, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        pads = [" " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True)]
        middle = [pad + cell for pad, cell in zip(pads[1:-1], row[1:-1], strict=True)]
        yield "  ".join(["", row[0] + pads[0], *middle, row[-1]]).rstrip()
