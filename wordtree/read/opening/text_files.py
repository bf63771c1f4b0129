"""Tells the kinds of text file apart by how they begin, and by their names where that is not enough.

The readers of JSON are slow to import, so a plain CSV does not pay for them.
"""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePosixPath

import polars as pl

from wordtree.languages import N_
from wordtree.languages.translator import Message
from wordtree.read import limits
from wordtree.read.context import NoPostsError, ReadContext
from wordtree.read.opening.inputs import PACKED
from wordtree.read.opening.streams import Sibling, gathered, whole_lines
from wordtree.read.parsers import delimited, documents
from wordtree.read.parsers.feeds import read_feed

Drafts = Iterator[pl.DataFrame]

_OTHER_KINDS = {
    b"%PDF-": N_("{name} is a PDF. Save its text as .txt."),
    b"{\\rtf": N_("{name} is an RTF document. Save it as .txt."),
    b"SQLite format 3": N_(
        "{name} is a database. Export its posts as CSV, or name a collection NAME.wordtree."
    ),
    **dict.fromkeys(
        (b"\x89PNG", b"\xff\xd8\xff", b"GIF89a"), N_("{name} is a picture. Try a CSV, JSON or .txt file.")
    ),
    **dict.fromkeys((b"7z\xbc\xaf", b"Rar!\x1a"), N_("{name} is a 7-Zip or RAR archive. Unpack it first.")),
    b"version https://git-lfs": N_("{name} is a Git LFS pointer. Fetch the real file with git lfs pull."),
}
_JSON = re.compile(
    rb'\s*\{\s*["}]'  # An object,
    rb'|\s*\[\s*(?:\{\s*["}]|\[\s*[\[{"\d]|"[^\n]*"\s*[,\]]|\]\s*$)'  # an array,
    rb'|[^\n]*\n\{"[^\n]*\}\s*\n\{"'  # or lines of objects after a damaged one.
)
_NEARLY_JSON = re.compile(rb'\s*["\[{]|.*\n\{"')
_X_ASSIGNMENT = re.compile(rb"\s*(?:window\.YTD\.(\w+)\.part\d+|Grailbird\.data\.(tweets)_\w+)\s*=")
_EVENTS = re.compile(rb"(?::[^\n]*\n\s*)*event: ?[\w.]+\r?\ndata:")
_IDS = re.compile(rb'(?:"?\w*id"?\s+)?(?:"?\d{15,20}"?\s+)+"?\d*"?')
_FEED = re.compile(rb"<(?:rss|feed|rdf:RDF)[\s>]")
_HTML = re.compile(rb"(?is)\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,2000}?-->\s*)?<(?:!doctype html|html[\s>])")

_TABLES, _JSONS = (".csv", ".tsv", ".tab"), (".json", ".jsonl", ".ndjson")
_PAGES, _MARKDOWN = (".html", ".htm", ".xhtml"), (".md", ".markdown")
_NEVER_PLAIN = (*_JSONS, ".rss", ".atom", ".xlsx", ".zip", ".parquet")


def read_text(start: bytes, rest: Iterator[bytes], sibling: Sibling, reading: ReadContext) -> Drafts:
    """Drafts from the file called `reading.name`, given its first bytes as they are and all of it as UTF-8."""
    first = _opening(start, rest, reading)
    suffixes = [suffix for suffix in PurePosixPath(reading.name.lower()).suffixes if suffix not in PACKED]
    suffix = suffixes[-1] if suffixes else ""
    blocks = chain([first], rest)
    if suffix in (".txt", *_MARKDOWN) and (reading.unit or suffix != ".txt"):
        return _read_plain(blocks, suffix, reading)
    head = first[: 1 << 16]
    if assignment := _X_ASSIGNMENT.match(head):
        from wordtree.read.parsers.x_archive import read_x_archive

        holds = (assignment[1] or assignment[2]).decode()
        return read_x_archive(holds, chain([first[assignment.end() :]], rest), sibling, reading)
    if _JSON.match(head.removeprefix(b"```json")) or (suffix in _JSONS and _NEARLY_JSON.match(head)):
        from wordtree.read.parsers.json_files import read_json

        return read_json(first.removeprefix(b"```json"), rest, reading)
    if _EVENTS.match(head):
        from wordtree.read.parsers.json_files import read_events

        return read_events(blocks, reading)
    if suffix == ".js":
        raise NoPostsError(
            "{name} is a script, not posts. Of an X archive, give data/tweets.js.", name=reading.name
        )
    if _IDS.fullmatch(head):
        raise NoPostsError(
            "{name} is a list of post ids with no text. Ask its owner for the full posts.", name=reading.name
        )
    return _read_tagged(blocks, head.lstrip(), suffix, reading) or _read_plain(blocks, suffix, reading)


def _opening(start: bytes, rest: Iterator[bytes], reading: ReadContext) -> bytes:
    """The first block that is not blank, of a file that is text."""
    for sign, message in _OTHER_KINDS.items():
        if start.startswith(sign):
            raise NoPostsError(message, name=reading.name)
    first = next(rest, b"")
    while first.isspace() and (more := next(rest, b"")):
        if len(first := first + more) > limits.LINE_BYTES:
            raise limits.too_large(reading.name, Message("a blank start"), limits.LINE_BYTES)
    if not first or first.isspace():
        raise NoPostsError("{name} is empty. Check that the export finished.", name=reading.name)
    if sum(byte < 8 for byte in first[:1000]) > max(5, len(first[:1000]) / 60):
        raise NoPostsError(
            "{name} is not text or any kind of export. Try a CSV, JSON or .txt file, or name its --encoding.",
            name=reading.name,
        )
    return first


def _read_tagged(blocks: Iterator[bytes], head: bytes, suffix: str, reading: ReadContext) -> Drafts | None:
    """Drafts if the file is a page or a feed."""
    if _HTML.match(head) or (suffix in _PAGES and not _FEED.search(head[:500])):
        if suffix in (*_TABLES, *_NEVER_PLAIN):
            raise NoPostsError(
                "{name} is a web page, perhaps an error or a login page. Download it again.",
                name=reading.name,
            )
        return iter(
            [
                documents.read_html(
                    gathered(blocks, Message("a page"), limits.DOCUMENT_BYTES, reading).decode(), reading
                )
            ]
        )
    if head.startswith(b"<?xml") or (head.startswith(b"<") and (suffix == ".xml" or _FEED.search(head))):
        return iter([read_feed(gathered(blocks, Message("a feed"), limits.DOCUMENT_BYTES, reading), reading)])
    return None


def _read_plain(blocks: Iterator[bytes], suffix: str, reading: ReadContext) -> Drafts:
    """Drafts from a table, a post a line, prose or Markdown."""
    if suffix in _MARKDOWN and reading.unit != "line":
        source = gathered(blocks, Message("a document"), limits.DOCUMENT_BYTES, reading).decode()
        return iter([documents.read_markdown(source, reading)])
    lines = whole_lines(blocks, reading)
    first = next(lines)
    lines, unit = chain([first], lines), reading.unit
    if suffix in _TABLES or unit is None:
        layout = delimited.find_layout(first, reading)
        if layout and (suffix in _TABLES or delimited.looks_like_table(layout, reading)):
            return delimited.read_delimited(lines, layout, reading)
    if suffix in _TABLES:
        raise NoPostsError("{name} has no rows. Check that the export finished.", name=reading.name)
    if unit is None and suffix in _NEVER_PLAIN:
        raise NoPostsError(
            "{name} is plain text, not {suffix}. If it has a post a line, add --unit line.",
            name=reading.name,
            suffix=suffix,
        )
    if unit is None and documents.is_document(first):
        reading.note("read as a document, a sentence at a time (--unit line reads a post a line)")
        unit = "document"
    elif unit is None:
        reading.note("read as a post a line (--unit document joins lines into sentences)")
    return (documents.read_prose if unit == "document" else documents.read_lines)(lines, reading)
