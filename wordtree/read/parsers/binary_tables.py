"""Parquet files and workbooks.

Their parsers abort the whole process on some damaged files, which would take the server down with them,
so they run in a process of their own.
"""

import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import brief
from wordtree.languages import N_
from wordtree.languages.translator import Message
from wordtree.read import limits
from wordtree.read.context import DamagedError, NoPostsError, ReadContext
from wordtree.read.opening.streams import Meter
from wordtree.read.parsers import unpack_table
from wordtree.read.parsers.frames import typed_tables
from wordtree.read.records.tables import HEADER_SEARCH_ROWS, find_header, numbered, table_drafts

_DAMAGED = {
    "parquet": N_("{name} is a damaged Parquet file. Copy or export it again."),
    "workbook": N_("{name} is damaged, has a password or is not a workbook. Save it again as .xlsx or .csv."),
}


def read_parquet(path: Path, reading: ReadContext) -> Iterator[pl.DataFrame]:
    """Drafts from a Parquet file."""
    tables = (table for _, _, table in _unpacked("parquet", path, reading.name))
    return table_drafts(typed_tables(tables, reading), reading)


def read_workbook(path: Path, reading: ReadContext) -> Iterator[pl.DataFrame]:
    """Drafts from every visible sheet that has a text column."""
    name = reading.name
    _check_span(path, name)
    for title, hidden, cells in _unpacked("workbook", path, name):
        reading.name = f'{name}, sheet "{brief(title)}"' if title else name
        try:
            if hidden:
                raise NoPostsError("{name} is hidden. Unhide it to have it read.", name=reading.name)
            head = [[cell or "" for cell in row] for row in cells.head(HEADER_SEARCH_ROWS).iter_rows()]
            above, cells.columns = find_header(head, reading)
            yield from table_drafts(
                numbered(cells[above:], above + 1).iter_slices(limits.BATCH_POSTS), reading, guarded=True
            )
        except NoPostsError as refusal:
            reading.refusals.append(refusal)
    reading.name = name


def _unpacked(kind: str, path: Path, name: str) -> Iterator[tuple[str | None, bool, pl.DataFrame]]:
    most = max(limits.UNPACKED_FREELY, path.stat().st_size * limits.UNPACKED_RATIO)
    command = [
        sys.executable,
        "-P",
        unpack_table.__file__,
        kind,
        str(path),
        str(most),
        str(limits.BATCH_POSTS),
    ]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        assert child.stdout
        try:
            while (header := child.stdout.readline()).endswith(b"\n"):
                title, hidden, size = json.loads(header)
                if len(data := child.stdout.read(size)) == size:
                    yield title, hidden, pl.read_ipc(data)
        except BaseException:
            child.kill()
            raise
    if child.returncode == unpack_table.TOO_LARGE:
        Meter(name).refuse()
    if child.returncode:
        raise DamagedError(_DAMAGED[kind], name=name)


def _check_span(path: Path, name: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away would take all the memory."""
    if not zipfile.is_zipfile(path):
        return
    allowed = min(
        limits.WORKBOOK_BYTES, max(limits.UNPACKED_FREELY, path.stat().st_size * limits.UNPACKED_RATIO)
    )
    try:
        with zipfile.ZipFile(path) as book:
            parts = [part for part in book.infolist() if part.filename.endswith((".xml", ".bin"))]
            size = sum(part.file_size for part in parts)
            sheets = (part for part in parts if "worksheets/" in part.filename and size <= allowed)
            cells = max((_span(book, sheet) for sheet in sheets), default=0)
    except Exception:  # Each decompressor has errors of its own.
        raise DamagedError(_DAMAGED["workbook"], name=name) from None
    if size > allowed:
        raise limits.too_large(name, Message("unpacked sheets"), allowed)
    if cells > limits.WORKBOOK_CELLS:
        raise WordtreeError(
            "{name} has a sheet that spans more than {most} cells, which is the limit. "
            "Delete stray cells far from the table, or save it as .csv.",
            name=name,
            most=limits.WORKBOOK_CELLS,
        )


def _span(book: zipfile.ZipFile, part: zipfile.ZipInfo) -> int:
    """Rows times columns, counting at least the columns A to Z."""
    columns, rows = 26, 1
    with book.open(part) as sheet:
        while block := sheet.read(limits.BLOCK_BYTES):
            for letters in set(re.findall(rb' r="([A-Z]{2,8})\d+"[^<>/]{0,99}>', block)):
                columns = max(columns, sum((c - 64) * 26**place for place, c in enumerate(reversed(letters))))
            last_cells = re.findall(rb' r="[A-Z]+(\d{1,12})"[^<>/]{0,99}>', block[-limits.MB :])
            rows = max([rows, *map(int, last_cells)])
    return columns * rows
