"""Bytes on their way to a reader: unpacked within limits, and turned into blocks of UTF-8."""

import codecs
import io
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any

import polars as pl

from wordtree.errors import WordtreeError
from wordtree.read import limits
from wordtree.read.reading import NoPostsError, Reading

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_PEEK = 4096


@dataclass
class Meter:
    """How many bytes one input has given, and how many they have unpacked to, through any depth of packing."""

    name: str
    packed: int = 0
    unpacked: int = 0

    def add_unpacked(self, size: int) -> None:
        """Count bytes that came out of a decompressor."""
        self.unpacked += size
        if self.unpacked > max(limits.UNPACKED_FREELY, self.packed * limits.UNPACKED_RATIO):
            self.refuse()

    def refuse(self) -> None:
        """Stop at a decompression bomb."""
        raise WordtreeError(
            f"{self.name} unpacks to more than {limits.UNPACKED_RATIO} times its size, which is the limit. "
            "If you trust it, unpack it yourself first."
        )


class _Metered(io.RawIOBase):
    """Counts what is read, and turns every way in which unpacking can fail into one message."""

    def __init__(self, source: IO[bytes], meter: Meter, name: str, unpacking: bool) -> None:
        self.source, self.meter, self.name, self.unpacking = source, meter, name, unpacking

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self.source.read(min(len(buffer), limits.MB))
        except WordtreeError:
            raise
        except Exception as error:  # Each decompressor has errors of its own.
            raise WordtreeError(f"{self.name} is damaged or cut short ({error}). Copy it again.") from None
        if self.unpacking:
            self.meter.add_unpacked(len(data))
        else:
            self.meter.packed += len(data)
        buffer[: len(data)] = data
        return len(data)


def metered(source: IO[bytes], meter: Meter, name: str, *, unpacking: bool) -> io.BufferedReader:
    """A stream that can be peeked at. It leaves `source` open."""
    return io.BufferedReader(_Metered(source, meter, name, unpacking), _PEEK)


def decompressed(stream: IO[bytes], magic: bytes) -> IO[bytes] | None:
    """What is inside, if the stream is gzip, zstd, bzip2 or xz."""
    opened: Any = None
    if magic.startswith(b"\x1f\x8b"):
        import gzip

        opened = gzip.GzipFile(fileobj=stream)
    elif magic.startswith(b"\x28\xb5\x2f\xfd") or magic[1:4] == b"\x2a\x4d\x18":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        # Reddit's dumps use the largest window that there is.
        opened = zstd.ZstdFile(stream, options={zstd.DecompressionParameter.window_log_max: 31})
    elif magic.startswith(b"BZh") and magic[4:10] == b"1AY&SY":
        import bz2

        opened = bz2.BZ2File(stream)
    elif magic.startswith(b"\xfd7zXZ\0"):
        import lzma

        opened = lzma.LZMAFile(stream)  # noqa: SIM115
    return opened  # type: ignore[no-any-return]


def utf8_blocks(stream: io.BufferedReader, reading: Reading) -> Iterator[bytes]:
    """The stream's text as UTF-8 with no byte-order mark, in large blocks that end at a line's end if they can."""
    blocks = _blocks(stream)
    for number, block in enumerate(blocks):
        if not _is_utf8(block):
            yield from _recoded(block, blocks, reading)
            return
        yield block if number else block.removeprefix(codecs.BOM_UTF8)


def _blocks(stream: io.BufferedReader) -> Iterator[bytes]:
    while block := stream.read(limits.BLOCK_BYTES):
        end = stream.readline(limits.MB)
        for _ in range(3):
            if b"\x80" <= stream.peek(1)[:1] <= b"\xbf":
                end += stream.read(1)
        yield block + end


def _is_utf8(block: bytes) -> bool:
    # UTF-16 without accents or a byte-order mark is valid UTF-8 too, but half of it is zeros.
    return block.count(0, 0, 64) < 4 and not pl.Series([block]).cast(str, strict=False).has_nulls()


def _recoded(first: bytes, rest: Iterator[bytes], reading: Reading) -> Iterator[bytes]:
    import chardet

    encoding = chardet.detect(first, include_encodings=_ENCODINGS, max_bytes=len(first))["encoding"]
    if encoding is None:
        raise NoPostsError(f"{reading.name} is not text or any kind of export. Try a CSV, JSON or .txt file.")
    reading.note(f"read as {encoding}")
    decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
    for block in chain([first], rest, [b""]):
        text = decoder.decode(block, final=not block)
        if "\ufffd" in text:
            reading.warn(f"some bytes are not valid {encoding} and show as \ufffd. Save it again as UTF-8.")
        yield text.removeprefix("\ufeff").encode()


def whole_lines(blocks: Iterable[bytes], reading: Reading) -> Iterator[bytes]:
    """Blocks of whole lines that each end in LF, whether the file has LF, CRLF or CR. A CRLF is left as it is."""
    carried = b""
    for block in blocks:
        block = carried + block
        if b"\r" in block and block.count(b"\r") > block.count(b"\r\n") + block.endswith(b"\r"):
            held = b"\r" * block.endswith(b"\r")
            block = block.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\r", b"\n") + held
        end = block.rfind(b"\n") + 1
        if max(len(block) - end, block.find(b"\n")) > limits.LINE_BYTES:
            raise limits.too_large(reading.name, "a line", limits.LINE_BYTES)
        block, carried = block[:end], block[end:]
        if block:
            yield block
    if carried:
        yield carried + b"\n"


def gathered(blocks: Iterable[bytes], what: str, limit: int, reading: Reading) -> bytes:
    """All the blocks as one, for what cannot be read in pieces."""
    whole = io.BytesIO()
    for block in blocks:
        if whole.tell() + len(block) > limit:
            raise limits.too_large(reading.name, what, limit)
        whole.write(block)
    return whole.getvalue()
