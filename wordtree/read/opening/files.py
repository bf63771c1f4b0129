"""Recognises a file by its content, opens whatever it is packed in, and hands it to its reader."""

import io
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO, TypeVar

import polars as pl
from xxhash import xxh3_64_intdigest

from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import brief
from wordtree.languages import N_
from wordtree.languages.translator import chained
from wordtree.read import limits
from wordtree.read.context import DamagedError, NoPostsError, ReadContext, because
from wordtree.read.opening.inputs import worth_reading
from wordtree.read.opening.streams import Meter, decompressed, gathered, metered, utf8_blocks
from wordtree.read.opening.text_files import read_text
from wordtree.read.parsers.binary_tables import read_parquet, read_workbook
from wordtree.read.posts.identity import IS_POST, NO_POST
from wordtree.read.posts.table import finish

_ZIP, _PARQUET, _OLD_EXCEL = (b"PK\x03\x04", b"PK\x05\x06"), b"PAR1\x15", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class File:
    """A file to read, wherever it is."""

    name: str
    stream: io.BufferedReader
    meter: Meter
    path: Path | None = None  # Where these very bytes are on the disk, if they are.
    sibling: Callable[[str], IO[bytes] | None] = lambda _: None
    depth: int = 0

    def beside(self, name: str, reading: ReadContext) -> bytes:
        """The text of another file in the same folder, if there is one."""
        if (stream := self.sibling(name)) is None:
            return b""
        with stream:
            blocks = utf8_blocks(metered(stream, self.meter, name, unpacking=self.depth > 0), reading)
            return gathered(blocks, name, limits.DOCUMENT_BYTES, reading)

    def inside(self, stream: IO[bytes], name: str) -> "File":
        """Something that was packed in this file."""
        if self.depth >= limits.PACKING_DEPTH:
            raise WordtreeError(
                "{name} is packed more than {most} deep, which is the limit. Unpack it first.",
                name=self.name,
                most=limits.PACKING_DEPTH,
            )
        unpacked = metered(stream, self.meter, name, unpacking=True)
        return replace(self, name=name, stream=unpacked, path=None, depth=self.depth + 1)


def read_file(file: File, reading: ReadContext) -> Iterator[pl.DataFrame]:
    """Batches of the posts table. A file that holds none adds to `reading.refusals`."""
    try:
        yield from _read_by_content(file, reading)
    except NoPostsError as refusal:
        if reading.alone:
            raise
        reading.refusals.append(refusal)


def _read_by_content(file: File, reading: ReadContext) -> Iterator[pl.DataFrame]:
    magic = file.stream.peek(512)[:512]
    # A bomb is measured against the bytes read so far. Against the whole file's, it would pass for gigabytes.
    counted_stream = (
        metered(file.stream, file.meter, file.name, unpacking=False) if file.path else file.stream
    )
    if inner := decompressed(counted_stream, magic):
        yield from read_file(file.inside(inner, file.name), reading)
    elif magic.startswith(_ZIP):
        yield from _read_zip(file, reading)
    elif magic[257:262] == b"ustar":
        from wordtree.read.opening.archives import tar_members

        with _scratch() as scratch:
            yield from _read_members(file, tar_members(file.stream, file.name, scratch), reading)
    elif magic.startswith((_PARQUET, _OLD_EXCEL)):
        with _on_disk(file) as path:
            reader = read_parquet if magic.startswith(_PARQUET) else read_workbook
            yield from posts_of(file.name, lambda: _read_binary(reader, path, reading), reading)
    else:
        yield from posts_of(file.name, lambda: _text_drafts(file, reading), reading)


def _text_drafts(file: File, reading: ReadContext) -> Iterator[pl.DataFrame]:
    """A large file's reading, parsing and finishing run side by side, unless reading may wait on somebody."""
    start, sibling = file.stream.peek(1000)[:1000], partial(file.beside, reading=reading)
    blocks = _digested(utf8_blocks(file.stream, reading), reading)
    if not file.meter.on_disk:
        return read_text(start, blocks, sibling, reading)
    drafts = read_text(start, _ahead(blocks, len), sibling, reading)
    return _ahead((draft for draft in drafts if draft.height), pl.DataFrame.estimated_size)


def _digested(blocks: Iterator[bytes], reading: ReadContext) -> Iterator[bytes]:
    for block in blocks:
        reading.digest = reading.digest or xxh3_64_intdigest(block)
        yield block


def _read_binary(
    reader: Callable[[Path, ReadContext], Iterator[pl.DataFrame]], path: Path, reading: ReadContext
) -> Iterator[pl.DataFrame]:
    with path.open("rb") as file:
        reading.digest = xxh3_64_intdigest(file.read(limits.BLOCK_BYTES))
    return reader(path, reading)


def _ahead(items: Iterator[_Item], size: Callable[[_Item], float]) -> Iterator[_Item]:
    """If the first item is large, make each next one on another core while the caller works on the last."""
    item = next(items, None)
    if item is None or size(item) < limits.BLOCK_BYTES / 4:
        yield from chain([] if item is None else [item], items)
        return
    with ThreadPoolExecutor(1) as worker:
        while item is not None:
            following = worker.submit(copy_context().run, lambda: next(items, None))
            yield item
            item = following.result()


def posts_of(
    name: str, drafts: Callable[[], Iterator[pl.DataFrame]], reading: ReadContext
) -> Iterator[pl.DataFrame]:
    """Finish the drafts of one file, or record what it seems to be if it has no posts."""
    reading.name, reading.place, reading.digest, reading.rows, reading.proven_order = (
        name,
        "row",
        None,
        0,
        None,
    )
    skipped, refusals, found = reading.skipped.copy(), len(reading.refusals), 0
    try:
        for posts in finish(drafts(), reading):
            # A notice of deletion is worth reading wherever there may be a post for it to delete.
            alone = reading.alone and not reading.joining
            found += posts.select((IS_POST if alone else pl.col("_version") != NO_POST).sum()).item()
            yield posts
    except NoPostsError as refusal:
        if reading.alone and isinstance(refusal, DamagedError):
            raise
        rest = NoPostsError(
            "all but the first {n} post of a file. {reason}|all but the first {n} posts of a file. {reason}",
            n=found,
            reason=refusal,
        )
        reading.refusals.append(rest if found else refusal)
    if found:
        reading.files.append(name)
    elif len(reading.refusals) == refusals:
        reading.refusals.append(_without_posts(name, reading.skipped - skipped))


def _without_posts(name: str, skipped: Mapping[str, int]) -> NoPostsError:
    if not skipped:
        return NoPostsError("{name} has no posts. Check that it is the right export.", name=name)
    holds = chained(N_("{first}, {second}"), [because(count, reason) for reason, count in skipped.items()])
    return NoPostsError(
        "{name} has no posts, only {holds}. Check that it is the right export.", name=name, holds=holds
    )


def _read_zip(file: File, reading: ReadContext) -> Iterator[pl.DataFrame]:
    from wordtree.read.opening.archives import open_zip, zip_members

    with _on_disk(file) as path, open_zip(path, file.name) as archive:
        file.meter.packed += path.stat().st_size if file.path else 0
        members = zip_members(archive, file.name, file.meter)
        if "word/document.xml" in members:
            reading.refusals.append(
                NoPostsError("{name} is a Word document. Save it as .txt or .html.", name=file.name)
            )
        elif members.keys() & _WORKBOOK_PARTS:
            yield from posts_of(file.name, lambda: _read_binary(read_workbook, path, reading), reading)
        else:
            yield from _read_members(file, members, reading)


def _read_members(
    file: File, members: dict[str, Callable[[], IO[bytes]]], reading: ReadContext
) -> Iterator[pl.DataFrame]:
    reading.name = file.name
    names = worth_reading(members, file.name, reading.note)
    reading.alone &= len(names) == 1
    for name in names:

        def sibling(other: str, folder: str = name[: name.rfind("/") + 1]) -> IO[bytes] | None:
            return members[folder + other]() if folder + other in members else None

        with members[name]() as stream:
            member = file.inside(stream, f"{file.name}/{''.join(map(brief, name[-200:]))}")
            yield from read_file(replace(member, sibling=sibling), reading)


@contextmanager
def _scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="wordtree-") as folder:
        yield Path(folder)


@contextmanager
def _on_disk(file: File) -> Iterator[Path]:
    """A path to the file's bytes, for the formats that cannot be read from front to back."""
    if file.path:
        yield file.path
        return
    with _scratch() as scratch:
        with (scratch / "copy").open("wb") as copy:
            copyfileobj(file.stream, copy)
        yield scratch / "copy"
