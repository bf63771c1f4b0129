"""Bytes to UTF-8, for files and live sources alike.

Valid UTF-8 passes untouched, and costs no import. The rest goes to charset-normalizer, unless the user names it.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import polars as pl

from wordtree.common.errors import WordtreeError
from wordtree.read.context import ReadContext

# With Mac Roman, Windows-1251, Latin-1 or UTF-16 on offer beside it, short Portuguese files are taken for those.
_CODE_PAGE = "cp1252"
# A word at a time, so that one damaged character cannot garble the valid UTF-8 around it.
_BEYOND_ASCII = re.compile(rb'([\x80-\xff][^\s"]*)')


def as_utf8(blocks: Iterable[bytes], reading: ReadContext) -> Iterator[bytes]:
    """The blocks of one text as UTF-8 with no byte-order mark. None may end within a character of UTF-8."""
    blocks = iter(blocks)
    first = next(blocks, b"")
    start, blocks = first[:1000], chain(iter([first]), blocks)
    del first  # Or it would stay in memory to the end.
    if encoding := encoding_of(start, reading.encoding):
        blocks = _decoded(blocks, encoding, reading)
    else:
        blocks = (block if _is_utf8(block) else _guessed(block, start, reading) for block in blocks)
    yield from filter(None, (block.removeprefix(codecs.BOM_UTF8) for block in blocks))


def encoding_of(start: bytes, named: str | None) -> str | None:
    """The encoding of a whole text, if it is named or is UTF-16, which opens with a mark or a zero byte."""
    unit = start[:2]
    if named or not (0 in unit or unit in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return named
    # English with its bytes swapped is tidy Chinese, so only the order that the zero allows is on offer.
    return _best(unit, "utf_16", "utf_16_le" if unit[0] else "utf_16_be")


def _best(sample: bytes, *likely: str) -> str | None:
    from charset_normalizer import from_bytes

    # Posts are messier than the prose that the usual threshold is for.
    match = from_bytes(sample, cp_isolation=list(likely), threshold=float("inf")).best()
    return None if match is None else match.encoding


def _guessed(block: bytes, start: bytes, reading: ReadContext) -> bytes:
    from charset_normalizer.utils import any_specified_encoding

    # A feed or a page may say what it is in. As in browsers, Latin-1 means Windows-1252.
    declared = any_specified_encoding(start) if start.startswith(b"<") else None
    declared = _CODE_PAGE if declared == "latin_1" else declared
    if declared and not declared.startswith("utf") and (encoding := _best(block, declared)):
        return block.decode(encoding).encode()
    pieces = _BEYOND_ASCII.split(block)
    others = [word for word in dict.fromkeys(pieces[1::2]) if word.decode(errors="ignore").encode() != word]
    if encoding := _best(b" ".join(others), _CODE_PAGE):
        reading.warn("not UTF-8, so read as Windows-1252. If letters look wrong, give --encoding.")
    else:
        reading.warn("some bytes are not UTF-8 or Windows-1252, and are shown as �. Try --encoding.")
    words = {word: word.decode(encoding or "utf-8", "replace").encode() for word in others}
    pieces[1::2] = [words.get(word, word) for word in pieces[1::2]]
    return b"".join(pieces)


def _decoded(blocks: Iterable[bytes], encoding: str, reading: ReadContext) -> Iterator[bytes]:
    # Half an emoji in UTF-16 costs no rows, but a misfit in what the user named means that the name is wrong.
    decoder = codecs.getincrementaldecoder(encoding)("strict" if reading.encoding else "replace")
    line = 1
    for block in chain(blocks, [b""]):
        try:
            text = decoder.decode(block, final=not block).encode()
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].count(b"\n")
            raise WordtreeError(
                "{name} is not valid {encoding} at line {line}. Try another --encoding, or none.",
                name=reading.name,
                encoding=encoding,
                line=str(line),
            ) from None
        line += text.count(b"\n")
        yield text


def _is_utf8(block: bytes) -> bool:
    """Polars tells several times quicker than decoding takes."""
    try:
        return block.isascii() or pl.Series([block]).cast(str).len() == 1
    except pl.exceptions.ComputeError:
        return False
