"""Reads any number of inputs as one run of batches, and says in one line what came of it."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import brief, counted
from wordtree.common.progress import log, progress
from wordtree.languages import N_
from wordtree.languages.translator import Message
from wordtree.options import ReadOptions
from wordtree.read import limits
from wordtree.read.context import ReadContext
from wordtree.read.notes import Notes
from wordtree.read.opening.files import File, posts_of, read_file
from wordtree.read.opening.inputs import Input, Upload, expand
from wordtree.read.opening.streams import Meter, metered
from wordtree.read.parsers.frames import read_frame
from wordtree.read.posts.identity import IS_POST, superseded
from wordtree.read.posts.matching import Matcher
from wordtree.read.posts.table import joined
from wordtree.read.records.fields import text_column
from wordtree.read.records.markup import unescape

_REFUSALS_SHOWN = 10
_USUAL = ReadOptions()


def read_batches(
    inputs: Sequence[Input],
    options: ReadOptions = _USUAL,
    *,
    lasting_keys: bool = True,
    matcher: Matcher | None = None,
    numbers: Sequence[int] | None = None,
    notes: Notes | None = None,
) -> Iterator[pl.DataFrame]:
    """The rows of files, folders, patterns, uploads, lists and frames, in order, about 100,000 at a time.

    Batches have the columns of `SCHEMA`, then the user's own as text. They still hold repeated, edited and
    deleted posts, until they are `settled`. Keys that need not last, because they will meet none from another
    call, are much quicker to make. With `numbers`, one for each input, each row has its input's in `_input`.
    What was chosen and left out is added to `notes`, and a summary once the batches are spent.

    Raises `WordtreeError` if an input cannot be read, or if none has any posts.
    """
    notes = notes or Notes()
    items = expand(inputs, notes)
    reading = ReadContext(
        **vars(options),
        lasting_keys=lasting_keys,
        alone=len(items) == 1,
        joining=matcher is not None,
        notes=notes,
    )
    versions, sentences = [], 0
    with progress("Reading") as advance:
        pieces = (
            posts.with_columns(_input=pl.lit(numbers[place], pl.UInt32)) if numbers else posts
            for place, item in enumerate(items)
            for posts in _read(item, reading)
        )
        for batch in _evened(pieces):
            # Whether an archive holds more than one file is known only once it is open.
            matcher = Matcher() if matcher is None and not reading.alone else matcher
            batch = (
                batch if matcher is None or (reading.alone and not len(matcher)) else matcher.matched(batch)
            )
            versions.append(batch.select("_key", "_version"))
            sentences += batch["_source"].count()
            advance(batch.height)
            yield batch
    _summarise(pl.concat(versions) if versions else pl.DataFrame(), sentences, reading)


def read_apart(
    path: Path, options: ReadOptions = _USUAL, *, base: Path
) -> tuple[Iterator[pl.DataFrame], ReadContext]:
    """The batches of one of several files that different processes read, and a record for `account`.

    A relative path is opened under `base`, but named as it is given. Nothing is logged, and a file without posts
    is no error. The record is complete, and can be pickled, once the batches are spent.
    """
    reading = ReadContext(**vars(options), held=[])
    return _evened(_read_path(Path(path), reading, base)), reading


def account(records: Iterable[ReadContext], versions: pl.DataFrame, sentences: int) -> list[str]:
    """Log and raise, of files that were read apart, what `read_batches` would have, and give those notes.

    `versions` has the `_key` and `_version` of all their rows, of which `sentences` came from documents.
    """
    reading = ReadContext()
    for record in records:
        reading.absorb(record)
    _summarise(versions, sentences, reading)
    return reading.notes.lines


def _evened(pieces: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    held: list[pl.DataFrame] = []
    rows = 0
    for piece in pieces:
        held.append(piece)
        rows += piece.height
        if rows >= limits.BATCH_POSTS:
            batch, held = joined(held), []
            yield from batch.iter_slices(-(-rows // -(-rows // (limits.BATCH_POSTS * 5 // 2))))
            rows = 0
    if held:
        yield joined(held)


def _read(item: Input, reading: ReadContext) -> Iterator[pl.DataFrame]:
    if isinstance(item, Path):
        return _read_path(item, reading)
    if isinstance(item, Upload):
        return _read_stream(item.file, "".join(map(brief, item.name[-200:])), reading)
    if isinstance(item, str):
        if sys.stdin.isatty():
            log.info("Reading posts from the keyboard. End them with Ctrl-D.")
        return _read_stream(sys.stdin.buffer, "standard input", reading)
    if isinstance(item, pl.DataFrame | pl.LazyFrame) or hasattr(item, "columns"):
        return posts_of("the frame", lambda: read_frame(item, reading), reading)
    if isinstance(item, Iterable) and not isinstance(item, bytes | Mapping):
        return posts_of("the list", lambda: _read_list(list(item), reading), reading)
    raise WordtreeError(
        "Posts cannot be read from a {kind}. Give a path, a list or a frame.", kind=type(item).__name__
    )


def _read_path(given: Path, reading: ReadContext, base: Path = Path()) -> Iterator[pl.DataFrame]:
    name, path = os.fsencode(given).decode(errors="replace"), base / given

    def sibling(other: str) -> IO[bytes] | None:
        beside = path.with_name(other)
        return beside.open("rb") if beside.is_file() and not beside.is_symlink() else None

    try:
        with path.open("rb") as stream:
            if path.is_file():
                yield from read_file(File(name, stream, Meter(name, on_disk=True), path, sibling), reading)
            else:
                yield from _read_stream(stream, name, reading)
    except OSError as error:
        raise WordtreeError(
            "{name} cannot be read ({reason}). Check it and its permissions.",
            name=name,
            reason=error.strerror,
        ) from None


def _read_stream(stream: IO[bytes], name: str, reading: ReadContext) -> Iterator[pl.DataFrame]:
    meter = Meter(name)
    return read_file(File(name, metered(stream, meter, name, unpacking=False), meter), reading)


def _read_list(items: list[Any], reading: ReadContext) -> Iterator[pl.DataFrame]:
    from wordtree.read.records.payloads import PayloadReader, draft_payloads

    reading.place = N_("item")
    reader = PayloadReader(reading, whole=True)
    for start in range(0, len(items), limits.BATCH_POSTS):
        piece = items[start : start + limits.BATCH_POSTS]
        if any(issubclass(kind, Mapping) for kind in set(map(type, piece))):
            yield draft_payloads(
                [dict(it) if isinstance(it, Mapping) else it for it in piece], reader, start + 1
            )
        else:
            texts = unescape(text_column("text", piece)).to_frame()
            yield texts.with_columns(_row=pl.int_range(pl.len()) + start + 1)


def _summarise(versions: pl.DataFrame, sentences: int, reading: ReadContext) -> None:
    if not reading.files:
        raise (
            reading.refusals[0]
            if reading.refusals
            else WordtreeError("Give a file or folder of posts to read.")
        )
    for refusal in reading.refusals[:_REFUSALS_SHOWN]:
        reading.notes.add(f"Skipped: {refusal}", warning=True)
    if (more := len(reading.refusals) - _REFUSALS_SHOWN) > 0:
        reading.notes.add(f"Skipped {counted(more, 'more file')} without posts.", warning=True)
    dropped = int(superseded(versions).sum())
    merged = dropped - versions.select((~IS_POST).sum()).item()
    kept = versions.height - dropped
    sentences = min(sentences, kept)
    amounts = [counted(n, noun) for n, noun in ((kept - sentences, "post"), (sentences, "sentence")) if n]
    source = reading.files[0] if len(reading.files) == 1 else counted(len(reading.files), "file")
    kinds = f" ({', '.join(reading.kinds)})" if reading.kinds else ""
    omissions = reading.omissions(name_files=len(reading.files) + len(reading.refusals) > 1)
    if merged:
        omissions.append(
            str(Message("{n} duplicate or older version|{n} duplicates or older versions", n=merged))
        )
    skipped = f"; skipped {', '.join(omissions)}" if omissions else ""
    read = " and ".join(amounts) or "0 posts"
    reading.notes.add(f"Read {read} from {source}{kinds}{skipped}.", warning=bool(reading.skipped))
