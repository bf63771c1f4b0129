"""Bytes on their way to a reader: unpacked within limits, and turned into blocks of UTF-8."""

import bz2
import gzip
import io
import lzma
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from wordtree.common.errors import WordtreeError
from wordtree.languages.translator import Message
from wordtree.read import limits
from wordtree.read.context import DamagedError, ReadContext
from wordtree.read.opening.decoding import as_utf8

# Gives the text of another file in the same folder, which is empty if it is not there.
Sibling = Callable[[str], bytes]

_PEEK = 4096
_CR_ALONE = re.compile(rb"[^\r\n]{0,1000000}+\r++(?!\n)")


@dataclass
class Meter:
    """How many bytes one input has given, and how many they have unpacked to, through any depth of packing."""

    name: str
    on_disk: bool = False  # Then reading it never waits on anybody.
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
            "{name} unpacks to more than {most} times its size, which is the limit. "
            "If you trust it, unpack it yourself first.",
            name=self.name,
            most=limits.UNPACKED_RATIO,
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
            raise DamagedError(
                "{name} is damaged or cut short ({reason}). Copy it again.", name=self.name, reason=error
            ) from None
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
        opened = gzip.GzipFile(fileobj=stream)
    elif magic.startswith(b"\x28\xb5\x2f\xfd") or magic[1:4] == b"\x2a\x4d\x18":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        # Reddit's dumps use the largest window that there is.
        opened = zstd.ZstdFile(stream, options={zstd.DecompressionParameter.window_log_max: 31})
    elif magic.startswith(b"BZh") and magic[4:10] == b"1AY&SY":
        opened = bz2.BZ2File(stream)
    elif magic.startswith(b"\xfd7zXZ\0"):
        opened = lzma.LZMAFile(stream)  # noqa: SIM115
    return opened  # type: ignore[no-any-return]


def utf8_blocks(stream: io.BufferedReader, reading: ReadContext) -> Iterator[bytes]:
    """The stream's text as UTF-8 with no byte-order mark, in large blocks that end at a line's end if they can."""
    return as_utf8(_blocks(stream), reading)


def _blocks(stream: io.BufferedReader) -> Iterator[bytes]:
    while True:
        if stream.seekable():
            # Finding the block's end first saves copying the block to add it.
            start = stream.tell()
            size = stream.seek(limits.BLOCK_BYTES, io.SEEK_CUR) - start + len(_rest_of_line(stream))
            stream.seek(start)
            block = stream.read(size)
        else:
            block = stream.read(limits.BLOCK_BYTES) + _rest_of_line(stream)
        if not block:
            return
        yield block


def _rest_of_line(stream: io.BufferedReader) -> bytes:
    """Up to the end of the line or, if that is far off, of a character."""
    rest = stream.readline(limits.MB)
    for _ in range(3):
        if not rest.endswith(b"\n") and b"\x80" <= stream.peek(1)[:1] <= b"\xbf":
            rest += stream.read(1)
    return rest


def whole_lines(blocks: Iterable[bytes], reading: ReadContext) -> Iterator[bytes]:
    """Blocks of whole lines, each closed by LF. A file whose lines end in CR alone is given LF instead."""
    remaining, carried = filter(None, blocks), b""
    block = next(remaining, b"")
    while block:
        block = carried + block
        following = None if block.endswith(b"\n") else next(remaining, b"")
        if _CR_ALONE.match(block):
            held = b"\r" * (block.endswith(b"\r") and bool(following))
            block = block.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\r", b"\n") + held
        if following == b"" and not block.endswith(b"\n"):
            block += b"\n"
        end = block.rfind(b"\n") + 1
        if max(len(block) - end, block.find(b"\n")) > limits.LINE_BYTES:
            raise limits.too_large(reading.name, Message("a line"), limits.LINE_BYTES)
        carried = block[end:]
        if end:
            yield block[:end]
        block = following or next(remaining, b"")


def gathered(blocks: Iterable[bytes], what: Message | str, limit: int, reading: ReadContext) -> bytes:
    """All the blocks as one, for what cannot be read in pieces."""
    whole = io.BytesIO()
    for block in blocks:
        if whole.tell() + len(block) > limit:
            raise limits.too_large(reading.name, what, limit)
        whole.write(block)
    return whole.getvalue()
