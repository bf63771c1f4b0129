"""Recognises a file by its content, opens whatever it is packed in, and hands it to its reader.

Readers are imported as they are needed, so that a plain CSV pays for none of the others.
"""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO

import polars as pl

from wordtree.errors import WordtreeError
from wordtree.read import limits
from wordtree.read.inputs import PACKED, worth_reading
from wordtree.read.reading import NoPostsError, Reading, because, brief
from wordtree.read.streams import Meter, decompressed, gathered, metered, utf8_blocks, whole_lines
from wordtree.read.table import finish

_ZIP, _PARQUET, _OLD_EXCEL = (b"PK\x03\x04", b"PK\x05\x06"), b"PAR1\x15", b"\xd0\xcf\x11\xe0"
_OTHER_KINDS = {
    b"%PDF-": "a PDF. Save its text as .txt",
    b"{\\rtf": "an RTF document. Save it as .txt",
    b"SQLite format 3": "a database. Export its posts as CSV, or name a collection NAME.wordtree",
    **dict.fromkeys((b"\x89PNG", b"\xff\xd8\xff", b"GIF89a"), "a picture. Try a CSV, JSON or .txt file"),
    **dict.fromkeys((b"7z\xbc\xaf", b"Rar!\x1a"), "a 7-Zip or RAR archive. Unpack it first"),
    b"version https://git-lfs": "a Git LFS pointer. Fetch the real file with git lfs pull",
}
_JSON = re.compile(
    rb'\s*(?:\{\s*["}]|\[\s*(?:\{\s*["}]|\[\s*[\[{"\d]|"[^\n]*"\s*[,\]]|\]\s*$))|[^\n]*\n\{"[^\n]*\}\s*\n\{"'
)
_FEED = re.compile(rb"<(?:rss|feed|rdf:RDF)[\s>]")
_HTML = re.compile(rb"(?is)\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,2000}?-->\s*)?<(?:!doctype html|html[\s>])")
_EVENTS = re.compile(rb"(?::[^\n]*\n\s*)*event: ?[\w.]+\r?\ndata:")


@dataclass(frozen=True)
class File:
    """A file to read, wherever it is."""

    name: str
    stream: io.BufferedReader
    meter: Meter
    path: Path | None = None  # Where these very bytes are on the disk, if they are.
    sibling: Callable[[str], IO[bytes] | None] = lambda _: None
    depth: int = 0

    def inside(self, stream: IO[bytes], name: str) -> "File":
        """Something that was packed in this file."""
        if self.depth >= limits.PACKING_DEPTH:
            raise WordtreeError(
                f"{self.name} is packed more than {limits.PACKING_DEPTH} deep, which is the limit. Unpack it first."
            )
        unpacked = metered(stream, self.meter, name, unpacking=True)
        return replace(self, name=name, stream=unpacked, path=None, depth=self.depth + 1)


def read_file(file: File, reading: Reading) -> Iterator[pl.DataFrame]:
    """Batches of the posts table. A file that holds none adds to `reading.refusals`."""
    magic = file.stream.peek(512)[:512]
    if inner := decompressed(file.stream, magic):
        yield from read_file(file.inside(inner, file.name), reading)
    elif magic.startswith(_ZIP):
        yield from _read_zip(file, reading)
    elif magic[257:262] == b"ustar":
        from wordtree.read.archives import tar_members

        with _scratch() as scratch:
            yield from _read_members(file, tar_members(file.stream, file.name, scratch), reading)
    elif magic.startswith((_PARQUET, _OLD_EXCEL)):
        from wordtree.read.binary_tables import read_parquet, read_workbook

        with _on_disk(file) as path:
            reader = read_parquet if magic.startswith(_PARQUET) else read_workbook
            yield from posts_of(file.name, lambda: reader(path, reading), reading)
    else:
        pace = _ahead if file.meter.on_disk else iter
        yield from posts_of(file.name, lambda: pace(_read_text(file, magic, reading)), reading)


def _ahead(drafts: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Parse a large file's next block on another core while the caller works on the last."""
    draft = next((draft for draft in drafts if draft.height), None)
    if draft is None or draft.estimated_size() < limits.BLOCK_BYTES / 4:
        yield from chain([] if draft is None else [draft], drafts)
        return
    from concurrent.futures import ThreadPoolExecutor
    from contextvars import copy_context

    with ThreadPoolExecutor(1) as worker:
        while draft is not None:
            following = worker.submit(copy_context().run, lambda: next(drafts, None))
            yield draft
            draft = following.result()


def posts_of(
    name: str, drafts: Callable[[], Iterator[pl.DataFrame]], reading: Reading
) -> Iterator[pl.DataFrame]:
    """Finish the drafts of one file, or record what it seems to be if it has no posts."""
    reading.name, reading.place = name, "row"
    skipped, refusals, found = reading.skipped.copy(), len(reading.refusals), False
    try:
        for posts in finish(drafts(), reading):
            found = True
            yield posts
    except NoPostsError as refusal:
        reading.refusals.append(refusal)
    if found:
        reading.files.append(name)
    elif len(reading.refusals) == refusals:
        holds = ", ".join(because(count, reason) for reason, count in (reading.skipped - skipped).items())
        what = f"no posts, only {holds}" if holds else "no posts"
        reading.refusals.append(NoPostsError(f"{name} has {what}. Check that it is the right export."))


def _read_zip(file: File, reading: Reading) -> Iterator[pl.DataFrame]:
    from wordtree.read.archives import open_zip, zip_members

    with _on_disk(file) as path, open_zip(path, file.name) as archive:
        members = zip_members(archive, file.name, file.meter)
        if "word/document.xml" in members:
            reading.refusals.append(
                NoPostsError(f"{file.name} is a Word document. Save it as .txt or .html.")
            )
        elif members.keys() & {"xl/workbook.xml", "xl/workbook.bin"} or {"mimetype", "content.xml"} <= set(
            members
        ):
            from wordtree.read.binary_tables import read_workbook

            yield from posts_of(file.name, lambda: read_workbook(path, reading), reading)
        else:
            yield from _read_members(file, members, reading)


def _read_members(
    file: File, members: dict[str, Callable[[], IO[bytes]]], reading: Reading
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
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="wordtree-") as folder:
        yield Path(folder)


@contextmanager
def _on_disk(file: File) -> Iterator[Path]:
    """A path to the file's bytes, for the formats that cannot be read from front to back."""
    if file.path:
        yield file.path
        return
    from shutil import copyfileobj

    with _scratch() as scratch:
        with (scratch / "copy").open("wb") as copy:
            copyfileobj(file.stream, copy)
        yield scratch / "copy"


def _read_text(file: File, magic: bytes, reading: Reading) -> Iterator[pl.DataFrame]:
    for sign, what in _OTHER_KINDS.items():
        if magic.startswith(sign):
            raise NoPostsError(f"{file.name} is {what}.")
    rest = utf8_blocks(file.stream, reading)
    first = next(rest, b"")
    if not first or first.isspace():
        first += next(rest, b"")
    if not first or first.isspace():
        raise NoPostsError(f"{file.name} is empty. Check that the export finished.")
    if sum(byte < 8 for byte in first[:1000]) > max(5, len(first[:1000]) / 60):
        raise NoPostsError(f"{file.name} is not text or any kind of export. Try a CSV, JSON or .txt file.")
    suffixes = [suffix for suffix in PurePosixPath(file.name.lower()).suffixes if suffix not in PACKED]
    suffix = suffixes[-1] if suffixes else ""
    fence = re.match(rb"```json\w*", first)
    head = first[fence.end() if fence else 0 :][: 1 << 16]
    if re.match(rb"\s*(?:window\.YTD\.\w+\.part\d+|Grailbird\.data\.tweets_\w+)\s*=", head):
        from wordtree.read.x_archive import read_x_archive

        return read_x_archive(first, rest, lambda name: _sibling_blocks(file, name, reading), reading)
    if suffix == ".js" and not _JSON.match(head):
        raise NoPostsError(f"{file.name} is a script, not posts. Of an X archive, give data/tweets.js.")
    if re.fullmatch(rb'(?:"?\w*id"?\s+)?(?:"?\d{15,20}"?\s+)+"?\d*"?', head) and reading.unit is None:
        raise NoPostsError(
            f"{file.name} is a list of post ids with no text. Ask its owner for the full posts."
        )
    if (_JSON.match(head) and suffix not in (".md", ".markdown")) or (
        suffix in (".json", ".jsonl", ".ndjson") and re.match(rb'\s*["\[{]|.*\n\{"', head)
    ):
        from wordtree.read.json_files import read_json

        return read_json(first[fence.end() :] if fence else first, rest, reading)
    if _EVENTS.match(head):
        from wordtree.read.json_files import read_events

        return read_events(chain([first], rest), reading)
    return _read_markup(chain([first], rest), head, suffix, reading) or _read_plain(
        whole_lines(chain([first], rest), reading), suffix, reading
    )


def _sibling_blocks(file: File, name: str, reading: Reading) -> Iterator[bytes]:
    if stream := file.sibling(name):
        with stream:
            blocks = utf8_blocks(metered(stream, file.meter, name, unpacking=True), reading)
            yield gathered(blocks, name, limits.DOCUMENT_BYTES, reading)


def _read_markup(
    blocks: Iterator[bytes], head: bytes, suffix: str, reading: Reading
) -> Iterator[pl.DataFrame] | None:
    """Drafts if the file is a feed, a page or Markdown."""
    tagged = head.lstrip().startswith(b"<")
    is_page = bool(_HTML.match(head)) or (
        suffix in (".html", ".htm", ".xhtml") and not _FEED.search(head[:500])
    )
    if (
        not is_page
        and tagged
        and (_FEED.search(head) or head.lstrip().startswith(b"<?xml") or suffix == ".xml")
    ):
        from wordtree.read.feeds import read_feed

        return iter(
            [read_feed(gathered(blocks, "a feed", limits.DOCUMENT_BYTES, reading), reading, charset="utf-8")]
        )
    if is_page and suffix in (".csv", ".json", ".jsonl", ".rss", ".atom", ".xlsx", ".zip"):
        raise NoPostsError(
            f"{reading.name} is a web page, perhaps an error or a login page. Download it again."
        )
    if is_page or (suffix in (".md", ".markdown") and reading.unit != "line"):
        from wordtree.read.documents import read_html, read_markdown

        source = gathered(blocks, "a document", limits.DOCUMENT_BYTES, reading).decode()
        return iter([(read_html if is_page else read_markdown)(source, reading)])
    return None


def _read_plain(blocks: Iterator[bytes], suffix: str, reading: Reading) -> Iterator[pl.DataFrame]:
    from wordtree.read.delimited import find_layout, looks_like_table, read_delimited

    first = next(blocks)
    blocks = chain([first], blocks)
    named_table = suffix in (".csv", ".tsv", ".tab")
    if named_table or reading.unit is None:
        layout = find_layout(first, reading)
        if layout and (named_table or looks_like_table(layout, reading)):
            return read_delimited(blocks, layout, reading)
        if named_table:
            raise NoPostsError(f"{reading.name} has no rows. Check that the export finished.")
    if suffix in (".json", ".jsonl", ".ndjson", ".xlsx", ".zip", ".parquet") and reading.unit is None:
        raise NoPostsError(
            f"{reading.name} is plain text, not {suffix}. If it has a post a line, add --unit line."
        )
    from wordtree.read.documents import is_document, read_lines, read_prose

    if reading.unit == "document" or (reading.unit is None and is_document(first)):
        if reading.unit is None:
            reading.note("read as a document, a sentence at a time (--unit line reads a post a line)")
        return read_prose(blocks, reading)
    if reading.unit is None:
        reading.note("read as a post a line (--unit document joins lines into sentences)")
    return read_lines(blocks, reading)
