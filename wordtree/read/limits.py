"""How much the readers accept. Each limit is far above real files, and is listed in docs/formats.md."""

from wordtree.common.errors import WordtreeError
from wordtree.languages.translator import Message

MB = 1 << 20

POST_CHARACTERS = 1_000_000
LINE_BYTES = 64 * MB
COLUMNS = 5_000
JSON_FIELDS = 500
JSON_DEPTH = 100
PACKING_DEPTH = 4
ARCHIVE_FILES = 100_000

# Dumps really unpack to hundreds of gigabytes, so what gives a bomb away is its ratio, not its size.
UNPACKED_RATIO = 500
UNPACKED_FREELY = 8 * MB

# These cannot be read in pieces.
JSON_VALUE_BYTES = 1024 * MB
DOCUMENT_BYTES = 128 * MB
WORKBOOK_BYTES = 2048 * MB
WORKBOOK_CELLS = 50_000_000

BLOCK_BYTES = 16 * MB
BATCH_POSTS = 100_000


def too_large(name: str, what: Message | str, limit: int) -> WordtreeError:
    """The error for something of more than `limit` bytes."""
    return WordtreeError(
        "{name} has {what} of more than {most} MB, which is the limit. "
        "Check that it is the right file, or split it.",
        name=name,
        what=what,
        most=limit // MB,
    )
