"""A program that writes out the tables in a Parquet file or a workbook, for `binary_tables` to read.

    unpack_table.py parquet|workbook PATH MOST_BYTES BATCH_ROWS

Each table is a line of JSON (its sheet, whether that is hidden, its size), then that many bytes of Arrow.
It imports nothing from Wordtree, so that it starts quickly.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl

TOO_LARGE = 3


def _tables(kind: str, path: Path, rows: int) -> Iterator[tuple[str | None, bool, pl.DataFrame]]:
    if kind == "parquet":
        for table in pl.scan_parquet(path, glob=False, hive_partitioning=False).collect_batches(
            chunk_size=rows
        ):
            yield None, False, table
        return
    import fastexcel

    book = fastexcel.read_excel(path.read_bytes())
    for title in book.sheet_names:
        sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
        if sheet.height:
            yield title if len(book.sheet_names) > 1 else None, sheet.visible != "visible", sheet.to_polars()


def _main(kind: str, path: str, most_bytes: str, rows: str) -> int:
    unpacked = 0
    for title, hidden, table in _tables(kind, Path(path), int(rows)):
        # Both formats store a repeated text once, so the file's size says little about the table's.
        texts = (column.str.len_bytes().cast(pl.Int64) for column in table if column.dtype == pl.String)
        unpacked += table.height * table.width + sum(int(sizes.sum()) for sizes in texts)
        if unpacked > int(most_bytes):
            return TOO_LARGE
        data = table.write_ipc(None).getbuffer()
        sys.stdout.buffer.write(json.dumps([title, hidden, len(data)]).encode() + b"\n")
        sys.stdout.buffer.write(data)
    return 0


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
