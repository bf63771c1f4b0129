"""Posts that another program writes a line at a time: to stdin, or to a file that keeps growing."""

import csv
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import msgspec
from xxhash import xxh3_64_hexdigest

from wordtree.errors import WordtreeError
from wordtree.live.source import Delivery, Link, RetryError, Source, StopError, Words
from wordtree.read.limits import LINE_BYTES, POST_CHARACTERS

_BLOCK = 1 << 16
_LOOK_AGAIN = 0.1
_GROWING = {"", ".json", ".jsonl", ".ndjson", ".txt", ".log", ".csv", ".tsv"}
_DELIMITERS = {".csv": ",;", ".tsv": "\t"}


class Stdin(Source):
    name, local = "standard input", True

    def collect(self, link: Link) -> None:
        link.connected()
        # Not through sys.stdin, whose lock this thread would still hold when the program ends.
        blocks = iter(lambda: os.read(0, _BLOCK), b"")
        for record in _records(_Lines(blocks), link):
            link.send(Delivery([record]))


class GrowingFile(Source):
    """Follows the name, so a log that is rotated or emptied is read on from its new start."""

    local = True

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, f"file {path}"
        if path.suffix.lower() not in _GROWING or os.path.isdir(path):  # noqa: PTH112
            raise WordtreeError(
                f"Only JSON lines, CSV or plain text can be followed. Try --source replay:{path}."
            )

    def collect(self, link: Link) -> None:
        while not link.stopping:
            try:
                with self.path.open("rb", buffering=0) as file:
                    link.connected()
                    self._follow(file, link)
            except OSError as error:
                raise RetryError(
                    "network", Words("Cannot read the file: {reason}.", reason=error.strerror)
                ) from None

    def _follow(self, file: IO[bytes], link: Link) -> None:
        done = link.cursor.get("offset", 0)
        # The same start means the same file, and the posts up to the cursor are already stored.
        head = file.read(min(done, _BLOCK))
        if xxh3_64_hexdigest(head) != link.cursor.get("head") or os.fstat(file.fileno()).st_size < done:
            done = 0
        file.seek(0)
        lines = _Lines(self._blocks(file, link))
        for record in _records(lines, link, _DELIMITERS.get(self.path.suffix.lower())):
            if lines.offset <= done:
                link.send(Delivery([record], again=True))
            elif not link.stopping:  # The last line may be only half written.
                link.send(Delivery([record], cursor={"offset": lines.offset, "head": lines.head()}))
        link.send(Delivery(cursor={} if link.stopping else {"offset": 0}))

    def _blocks(self, file: IO[bytes], link: Link) -> Iterator[bytes]:
        while not link.stopping:
            if block := file.read(_BLOCK):
                yield block
                continue
            mine = os.fstat(file.fileno())
            named = self.path.stat() if self.path.exists() else mine
            if mine.st_size < file.tell() or (named.st_ino != mine.st_ino and mine.st_size == file.tell()):
                return
            link.wait(_LOOK_AGAIN)


class _Lines:
    """Whole lines from blocks of bytes, and how far they reach."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self.offset = blocks, 0
        self._head = b""

    def head(self) -> str:
        return xxh3_64_hexdigest(self._head)

    def __iter__(self) -> Iterator[str]:
        rest = bytearray()
        for block in self._blocks:
            rest += block
            if b"\n" in block:
                *lines, rest = rest.split(b"\n")
                yield from (self._counted(line + b"\n") for line in lines)
            elif len(rest) > LINE_BYTES:
                raise StopError("A line is over {n} MB. Give one post a line.", n=LINE_BYTES >> 20)
        if rest:
            yield self._counted(rest)

    def _counted(self, line: bytearray) -> str:
        if b"\0" in line and not self.offset:
            raise StopError("This is not text in UTF-8. Convert it, or use replay: for a finished file.")
        self._head += line[: _BLOCK - len(self._head)]
        self.offset += len(line)
        return line.decode("utf-8-sig", errors="replace")


def _records(lines: _Lines, link: Link, delimiters: str | None = None) -> Iterator[Any]:
    """The first line says whether these are JSON values or plain posts, or names a table's columns."""
    texts = iter(lines)
    first = next((line for line in texts if line.strip()), None)
    if first is None:
        return
    texts = chain([first], texts)
    if delimiters:
        csv.field_size_limit(max(csv.field_size_limit(), POST_CHARACTERS))
        rows = csv.DictReader(texts, delimiter=max(delimiters, key=first.count))
        yield from ({name: cell for name, cell in row.items() if name and cell} for row in rows)
    elif not first.lstrip().startswith(("{", "[{")):
        yield from ({"text": line.strip()} for line in texts if line.strip())
    else:
        for line in texts:
            try:
                if line.strip():
                    yield msgspec.json.decode(line)
            except (msgspec.DecodeError, RecursionError):
                link.skip()
