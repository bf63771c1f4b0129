from typing import Any

import wordtree
from wordtree.cli._shared import command_with, emit, inputs_argument
from wordtree.options import Filters, Labelling, Reading


@command_with(Filters, Reading, Labelling)
@inputs_argument
def command(inputs: tuple[str, ...], **options: Any) -> None:
    """Print what was read, a JSON line for each post.

    Each has id, text, created_at, author, lang, repost and url, then your other columns.

    \b
    wordtree posts archive.zip --since 2026-01-01 > posts.jsonl
    """
    from wordtree.draw.export import to_jsonl
    from wordtree.index.segment import in_batches

    for lines in in_batches("Writing", wordtree.load(*inputs, **options).table(), to_jsonl):
        emit(lines)
