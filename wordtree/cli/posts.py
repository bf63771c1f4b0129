from pathlib import Path
from typing import Any

import wordtree
from wordtree.cli._shared import check_output, command_with, emit, inputs_argument, output_option, save_table
from wordtree.common.files import LINE_FORMATS
from wordtree.options import Filters, Labelling, ReadOptions


@command_with(Filters, ReadOptions, Labelling)
@inputs_argument
@output_option("Write to a .csv or .jsonl file.")
def command(inputs: tuple[str, ...], output: Path | None, **options: Any) -> None:
    """Print what was read, a JSON line for each post.

    Each has id, text, created_at, author, lang, repost and url, then your other columns.

    \b
    wordtree posts archive.zip --since 2026-01-01 -o posts.csv
    """
    from wordtree.draw.export import to_chunks

    if output:
        check_output(output, LINE_FORMATS, inputs)
    table = wordtree.load(*inputs, **options).table()
    if output:
        save_table(table, output)
        return
    for chunk in to_chunks(table, "jsonl"):
        emit(chunk)
