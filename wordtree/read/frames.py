"""Tables that have types of their own: Polars and pandas frames, Parquet files and workbooks."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from wordtree.errors import WordtreeError
from wordtree.read import limits
from wordtree.read.fields import flatten, text_column
from wordtree.read.reading import NoPostsError, Reading, brief
from wordtree.read.tables import HEADER_SEARCH_ROWS, check_width, find_header, numbered, table_drafts

_FAILURES = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def read_frame(frame: Any, reading: Reading) -> Iterator[pl.DataFrame]:
    """Drafts from a Polars or pandas frame. Every row is a post, so that results line up with it."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    elif not isinstance(frame, pl.DataFrame):
        frame = _from_pandas(frame, reading)
    return table_drafts(_pieces(frame.iter_slices(limits.BATCH_POSTS), reading), reading, whole=True)


def _from_pandas(frame: Any, reading: Reading) -> pl.DataFrame:
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    columns = []
    for name, column in frame.items():
        values = column.astype(object).where(column.notna(), None).tolist()
        if dict in set(map(type, values)):
            columns += flatten([{name: value} for value in values], reading)
        else:
            columns.append(text_column(str(name), values))
    return pl.DataFrame(list({column.name: column for column in reversed(columns)}.values())[::-1])


def read_parquet(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    """Drafts from a Parquet file."""
    reading.place = "row"
    try:
        table = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        rows = table.select(pl.len()).collect().item()
        if rows > max(limits.UNPACKED_FREELY, path.stat().st_size * 10):
            raise WordtreeError(
                f"{reading.name} claims {rows:,} rows, far more than its size can hold. Check it."
            )
        yield from table_drafts(
            _pieces(table.collect_batches(chunk_size=limits.BATCH_POSTS), reading), reading
        )
    except _FAILURES:
        raise WordtreeError(f"{reading.name} is a damaged Parquet file. Copy or export it again.") from None


def _pieces(tables: Iterable[pl.DataFrame], reading: Reading) -> Iterator[pl.DataFrame]:
    first = 1
    for table in tables:
        columns = [simple for column in table for simple in _simple(column)]
        check_width(len(columns), reading)
        yield numbered(pl.DataFrame(list({column.name: column for column in columns}.values())), first)
        first += table.height


def _simple(column: pl.Series) -> list[pl.Series]:
    """A column as text, or as several for a struct. Dates and times keep their type."""
    kind = column.dtype
    if isinstance(kind, pl.Struct):
        inner = column.struct.unnest()
        return [simple for field in inner for simple in _simple(field.alias(f"{column.name}.{field.name}"))]
    if kind in (pl.Datetime, pl.Date):
        return [column]
    if kind.is_nested() or kind.is_float() or kind in (pl.Object, pl.Duration):
        return [text_column(column.name, column.to_list())]
    return [column.cast(str, strict=False)]


def read_workbook(path: Path, reading: Reading) -> Iterator[pl.DataFrame]:
    """Drafts from every visible sheet that has a text column."""
    import fastexcel

    name, refusals = reading.name, []
    reading.place = "row"
    try:
        _check_size(path, reading)
        book = fastexcel.read_excel(path.read_bytes())
        for title in book.sheet_names:
            reading.name = f'{name}, sheet "{brief(title)}"' if len(book.sheet_names) > 1 else name
            sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
            try:
                if sheet.visible != "visible":
                    raise NoPostsError(f"{reading.name} is hidden. Unhide it to have it read.")
                if sheet.height:
                    yield from _sheet_drafts(sheet.to_polars(), reading)
            except NoPostsError as refusal:
                refusals.append(refusal)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, *_FAILURES):
        raise WordtreeError(
            f"{name} is damaged, has a password or is not a workbook. Save it again as .xlsx or .csv."
        ) from None
    finally:
        reading.name = name
    reading.refusals += refusals


def _sheet_drafts(cells: pl.DataFrame, reading: Reading) -> Iterator[pl.DataFrame]:
    head = [[cell or "" for cell in row] for row in cells.head(HEADER_SEARCH_ROWS).iter_rows()]
    above, names = find_header(head, reading)
    cells = cells[above:]
    cells.columns = names
    return table_drafts(numbered(cells, above + 1).iter_slices(2 * limits.BATCH_POSTS), reading)


def _check_size(path: Path, reading: Reading) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away would take all the memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as book:
        parts = [part for part in book.infolist() if part.filename.endswith((".xml", ".bin"))]
        allowed = min(limits.WORKBOOK_BYTES, max(limits.UNPACKED_FREELY, path.stat().st_size * 100))
        if sum(part.file_size for part in parts) > allowed:
            raise limits.too_large(reading.name, "unpacked sheets", allowed)
        for part in (part for part in parts if "worksheets/" in part.filename):
            columns = rows = 1
            with book.open(part) as sheet:
                while block := sheet.read(limits.BLOCK_BYTES):
                    wide = re.findall(rb' r="([A-Z]{2,})\d+"[^<>/]*>', block)
                    columns = max([columns, 26, *(_column_number(letters) for letters in set(wide))])
                    rows = max(
                        [rows, *map(int, re.findall(rb' r="[A-Z]+(\d{1,12})"[^<>/]*>', block[-limits.MB :]))]
                    )
            if columns * rows > limits.WORKBOOK_CELLS:
                raise WordtreeError(
                    f"{reading.name} has a sheet that spans more than {limits.WORKBOOK_CELLS:,} cells, which is "
                    "the limit. Delete stray cells far from the table, or save it as .csv."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters[:8])))
