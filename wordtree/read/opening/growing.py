"""Reads a text that is still being written, with the very readers that read a finished one.

Each reading is of the text's *head*, which settles its format and columns, and of its *tail*, which is new. Until
the text is longer than a head, and while its last row may go on, a later reading can take rows back.
"""

import codecs
import io
from collections import Counter
from dataclasses import dataclass

import polars as pl

from wordtree.languages.translator import Message
from wordtree.options import ReadOptions
from wordtree.read import limits
from wordtree.read.context import ReadContext
from wordtree.read.opening.decoding import encoding_of
from wordtree.read.opening.streams import utf8_blocks
from wordtree.read.opening.text_files import read_text
from wordtree.read.posts.identity import NO_POST, moved_down
from wordtree.read.posts.table import finish, joined

HEAD_BYTES = 1 << 16
# A quotation mark that is still open after more than any post's length is a stray one.
_LONGEST_ROW = 2 * limits.POST_CHARACTERS


@dataclass(frozen=True)
class Growth:
    rows: pl.DataFrame
    retracted: list[int]
    """The keys of earlier rows that turned out to be something else."""
    skipped: Counter[str]
    warnings: list[str]


class GrowingText:
    """`name` has the file's suffix, and `file` is a number that no other text has."""

    def __init__(self, name: str, options: ReadOptions, file: int) -> None:
        self.file, self._name, self._options = file, name, vars(options).copy()
        self.size = self.read_to = 0
        """How many bytes have been added, and how many of them have been read."""
        self._head, self._tail = b"", bytearray()
        self._head_rows = self._rows_between = 0
        self._head_skipped, self._counted = Counter[str](), Counter[str]()
        self._given = pl.DataFrame(schema={"_key": pl.UInt64, "_version": pl.Int64})

    def add(self, data: bytes) -> None:
        self._tail += data
        self.size += len(data)
        if len(self._tail) > limits.LINE_BYTES:
            raise limits.too_large(self._name, Message("a part that cannot be read"), limits.LINE_BYTES)

    def read(self, *, half_line: bool = False, open_quote: bool = False) -> Growth | None:
        """What is new, if anything. Unless they are asked for, a half line and an open quotation wait for their end.

        Raises `WordtreeError` if the text cannot be read as it stands. More of it may mend that.
        """
        whole_lines = self._end_of_lines()
        end, start = len(self._tail) if half_line else whole_lines, self.size - len(self._tail)
        text = self._head + self._tail[:end]
        if start + end <= self.read_to or not text.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
            return None
        reading = ReadContext(
            **self._options, name=self._name, alone=True, growing=True, held=[], digest=self.file
        )
        blocks = utf8_blocks(io.BufferedReader(io.BytesIO(text)), reading)
        every = joined(finish(read_text(text[:1000], blocks, lambda _: b"", reading), reading))
        unfinished = reading.unfinished and end < _LONGEST_ROW
        if unfinished and not open_quote:
            return None
        self.read_to = start + end
        rows = moved_down(every[self._head_rows :], self._rows_between).filter(pl.col("_version") != NO_POST)
        skipped = reading.skipped - self._head_skipped if end == whole_lines else self._counted
        growth = Growth(
            rows.join(self._given, on=self._given.columns, how="anti", maintain_order="left"),
            self._given.join(rows, on="_key", how="anti")["_key"].to_list(),
            skipped - self._counted,
            [message for how, _, message in reading.held or () if how == "warn"],
        )
        self._given, self._counted = rows.select(self._given.columns), skipped
        if end == whole_lines and not unfinished and len(text) >= HEAD_BYTES:
            self._settle(text, end, every.height, reading)
        return growth

    def _settle(self, text: bytes, end: int, rows: int, reading: ReadContext) -> None:
        if self._head:
            self._rows_between += rows - self._head_rows
        else:
            self._head, self._head_rows, self._head_skipped = text, rows, reading.skipped
        del self._tail[:end]
        self._given, self._counted = self._given.clear(), Counter()
        self._options["date_order"] = self._options["date_order"] or reading.proven_order

    def _end_of_lines(self) -> int:
        start = self._head[:2] or bytes(self._tail[:2])
        encoding = encoding_of(start, self._options["encoding"]) or "utf-8"
        # Some encoders open with a byte-order mark, and write in their own order whatever the text's is.
        ending = "\n".encode(encoding).removeprefix("".encode(encoding))
        ending = b"\0\n" if start == codecs.BOM_UTF16_BE else ending
        end = self._tail.rfind(ending)
        while end > 0 and end % len(ending):
            end = self._tail.rfind(ending, 0, end + 1)
        return end + len(ending) if end >= 0 else 0
