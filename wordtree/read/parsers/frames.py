"""Tables that have types of their own: Polars and pandas frames, and what Parquet files hold."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from wordtree.read import limits
from wordtree.read.context import ReadContext
from wordtree.read.records.fields import flatten, text_column
from wordtree.read.records.tables import check_width, numbered, table_drafts
from wordtree.read.records.times import plausible


def read_frame(frame: Any, reading: ReadContext) -> Iterator[pl.DataFrame]:
    """Drafts from a Polars or pandas frame. Every row is a post, so that results line up with it."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    elif not isinstance(frame, pl.DataFrame):
        frame = _from_pandas(frame, reading)
    return table_drafts(typed_tables(frame.iter_slices(limits.BATCH_POSTS), reading), reading, whole=True)


def _from_pandas(frame: Any, reading: ReadContext) -> pl.DataFrame:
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


def typed_tables(tables: Iterable[pl.DataFrame], reading: ReadContext) -> Iterator[pl.DataFrame]:
    """The pieces of a table, numbered, and with every column but times as text."""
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
        return [plausible(column)]
    if kind == pl.Binary:
        return [
            text_column(
                column.name, [None if data is None else data.decode(errors="replace") for data in column]
            )
        ]
    if kind.is_nested() or kind.is_float() or kind in (pl.Object, pl.Duration):
        return [text_column(column.name, column.to_list())]
    return [column.cast(str, strict=False)]
