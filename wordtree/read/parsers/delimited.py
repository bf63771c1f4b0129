"""CSV and its kin. Polars reads the blocks that are well formed, and Python's `csv` the others, row by row."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import polars as pl

from wordtree.languages import N_
from wordtree.languages.translator import Message
from wordtree.read import limits
from wordtree.read.columns import is_known, is_text_name
from wordtree.read.context import ReadContext
from wordtree.read.formats import RAGGED
from wordtree.read.records.tables import HEADER_SEARCH_ROWS, find_header, numbered, table_drafts

_HEAD_BYTES = 1 << 18
# Many programs write tabs and never quote. Polars would take the marks out of a text that opens with one.
_BARE_QUOTES = r'(?m)(?:^|\t)"(?:[^"\t]|"")*(?:"[^"\t\r\n]|\t)'


@dataclass
class Dialect:
    """How a file's table is written, and where its data starts."""

    separator: str
    names: list[str]
    lines_above: int
    rows_above: int
    padded: bool  # A space follows each separator.
    backslashed: bool  # A quote within quotes is written \", as Spark and MySQL do.
    regularity: float  # The share of the first rows that are as wide as the header.
    known: int  # How many of the names are usual ones.


def find_layout(block: bytes, reading: ReadContext) -> Dialect | None:
    """Try each separator on the first rows, and take the one that gives the most convincing table."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    head = re.sub("\r(?!\n)", " ", block[:_HEAD_BYTES].decode(errors="ignore"))
    declared = re.match(r'"?sep=(.)"?\r?\n', head)
    separators = [s for s in ",;\t|" if s in head] or [","]
    if declared and declared[1] in ",;\t|:^~":
        separators = [declared[1]]
    layouts = [layout for separator in separators if (layout := _layout(head, separator, reading))]
    return max(
        layouts, key=lambda it: (it.known, it.regularity * (len(it.names) > 1), len(it.names)), default=None
    )


def _layout(head: str, separator: str, reading: ReadContext) -> Dialect | None:
    reader = csv.reader(io.StringIO(head, newline="\n"), delimiter=separator, skipinitialspace=True)
    rows, ends = [], [0]
    try:
        for row in islice(reader, HEADER_SEARCH_ROWS):
            rows.append([] if row and re.match("sep=|```", row[0]) else row)
            ends.append(reader.line_num)
    except csv.Error:
        pass
    if not any(cell.strip() for row in rows for cell in row):
        return None
    above, names = find_header(rows, reading)
    widths = [len(row) for row in rows[above:] if any(cell.strip() for cell in row)]
    regularity = widths.count(len(names)) / len(widths) if widths else 1
    if regularity < 0.5 and not any(is_known(name, reading) for name in names):
        # The separators are punctuation, in a table of one column.
        above, names = find_header([[separator.join(row)] for row in rows], reading)
    header = head.split("\n", ends[above] + 1)[max(ends[above] - 1, 0)]
    padded = header.count(separator + " ") >= len(names) - 1 > 0
    known = sum(is_known(name, reading) for name in names)
    backslashed = (
        separator != "\t" and bool(re.search(r'\\"[^",;|\r\n]', head)) and '""' not in head.replace('\\"', "")
    )
    return Dialect(separator, names, ends[above], above, padded, backslashed, regularity, known)


def looks_like_table(layout: Dialect, reading: ReadContext) -> bool:
    """Whether a file whose name does not say so is a table. Lines of prose have commas too."""
    if len(layout.names) == 1:
        return reading.text_column is not None and is_text_name(layout.names[0], reading)
    if layout.rows_above > 6 or layout.regularity < 0.5:
        return False
    has_text = any(is_text_name(name, reading) for name in layout.names)
    likely = has_text or (layout.known == 1 and len(layout.names) > 2)
    return layout.known > 1 or (likely and not layout.padded and layout.regularity > 0.9)


def read_delimited(blocks: Iterable[bytes], layout: Dialect, reading: ReadContext) -> Iterator[pl.DataFrame]:
    """Drafts from blocks of whole lines."""
    reading.place = N_("row")
    return table_drafts(_tables(iter(blocks), layout, reading), reading, guarded=True)


def _tables(blocks: Iterator[bytes], layout: Dialect, reading: ReadContext) -> Iterator[pl.DataFrame]:
    if layout.backslashed:
        blocks = (re.sub(rb'\\([\\"])', lambda m: b'""' if m[1] == b'"' else m[1], block) for block in blocks)
    first, start = next(blocks), 0
    for _ in range(layout.lines_above):
        start = first.find(b"\n", start) + 1
    row, carried = layout.rows_above + 1, b""
    for block in chain([first[start:] or b"\n"], blocks, [b""]):
        last, block = not block, carried + block
        if not block:
            break
        end, table = len(block), _parse_quickly(block, layout)
        if table is None and not last and 0 < (end := _end_of_rows(block)) < len(block):
            table = _parse_quickly(block[:end], layout)
        if table is not None:
            yield numbered(table, row)
            row, carried = row + table.height, block[end:]
        else:
            table, row, carried = _parse_carefully(block, layout, row, last, reading)
            yield table
        if len(carried) > limits.LINE_BYTES:
            raise limits.too_large(reading.name, Message("a row"), limits.LINE_BYTES)


def _end_of_rows(block: bytes) -> int:
    """The end of the last line that is outside quotes, if one is near."""
    end, quotes = len(block), block.count(b'"')
    for _ in range(1000):
        if quotes % 2 == 0:
            return end
        start = block.rfind(b"\n", 0, end - 1) + 1
        end, quotes = start, quotes - block.count(b'"', start, end)
    return 0


def _parse_quickly(block: bytes, layout: Dialect) -> pl.DataFrame | None:
    if layout.padded or block[-8:].rstrip().endswith(b"\n```"):
        return None
    if (
        layout.separator == "\t"
        and b'"' in block
        and pl.Series([block]).cast(str).str.contains(_BARE_QUOTES)[0]
    ):
        return None
    try:
        # Without `ignore_errors`, rows that Polars miscounts are an error and never a mere warning.
        return pl.read_csv(
            block,
            has_header=False,
            separator=layout.separator,
            schema=dict.fromkeys((f"column_{n + 1}" for n in range(len(layout.names))), pl.String),
            raise_if_empty=False,
            ignore_errors=False,
        ).rename({f"column_{n + 1}": name for n, name in enumerate(layout.names)})
    except pl.exceptions.PolarsError:
        return None


def _parse_carefully(
    block: bytes, layout: Dialect, row: int, last: bool, reading: ReadContext
) -> tuple[pl.DataFrame, int, bytes]:
    """The block's rows, the next row's number, and the start of a row that goes on in the next block."""
    lines = io.StringIO(block.decode(), newline="").readlines()
    width, at, tried = len(layout.names), 0, 0
    rows, numbers = [], []
    while at < len(lines):
        # Lines that one stray quotation mark has already run through are not searched again for each of the next.
        cells, used, reached = _next_row(lines, at, at + 1 if at < tried else len(lines), layout)
        if used is None and reached == len(lines):
            if not last:
                break
            reading.unfinished = True
        if used is None and layout.separator != "\t":
            reading.warn(
                "some quotation marks are not closed or doubled, so they are kept as part of the text."
            )
        tried = max(tried, reached - 1)
        fitted = _fitted(cells, layout, reading)
        if fitted is None:
            reading.skip(RAGGED, [row])
        fitted = fitted if fitted and lines[at].strip() != "```" else []
        rows.append(fitted + [""] * (width - len(fitted)))
        numbers.append(row)
        at, row = at + (used or 1), row + 1
    columns = ([cells[n] or None for cells in rows] for n in range(width))
    table = pl.DataFrame([pl.Series(*named, pl.String) for named in zip(layout.names, columns, strict=True)])
    return numbered(table, numbers), row, "".join(lines[at:]).encode()


def _next_row(lines: list[str], at: int, stop: int, layout: Dialect) -> tuple[list[str], int | None, int]:
    """A row's cells, how many lines it took (None if its quotes break the rules), and how far that was read."""
    literal = lines[at].rstrip("\r\n").split(layout.separator)
    if '"' not in lines[at]:
        return literal, 1, at + 1
    following = map(lines.__getitem__, range(at, stop))
    reader = csv.reader(following, delimiter=layout.separator, skipinitialspace=layout.padded, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        return literal, None, at + reader.line_num
    width, end = len(layout.names), at + reader.line_num
    # Two stray marks may pair up across whole rows.
    rows = (
        layout.separator == "\t"
        and width > 1
        and {it.count("\t") for it in lines[at + 1 : end]} == {width - 1}
    )
    if len(literal) == width and (len(cells) != width or rows):
        return literal, 1, end
    return cells, reader.line_num, end


def _fitted(cells: list[str], layout: Dialect, reading: ReadContext) -> list[str] | None:
    """A row with too many cells fits if they are empty, or if they come of separators in a closing text."""
    width = len(layout.names)
    if not any(cell.strip() for cell in cells[width:]):
        return cells[:width]
    if width == 1 or is_text_name(layout.names[-1], reading):
        return [*cells[: width - 1], (layout.separator + " " * layout.padded).join(cells[width - 1 :])]
    return None
