from pathlib import Path
from typing import Any

import wordtree
from wordtree.cli._shared import check_output, command_with, inputs_argument, output_option, write_table
from wordtree.files import LINE_FORMATS
from wordtree.options import Filters, Labelling, Reading


@command_with(Filters, Reading, Labelling)
@inputs_argument
@output_option("Write to a .csv or .jsonl file.")
def command(inputs: tuple[str, ...], output: Path | None, **options: Any) -> None:
    """Print what was read, a JSON line for each post.

    Each has id, text, created_at, author, lang, repost and url, then your other columns.

    \b
    wordtree posts archive.zip --since 2026-01-01 -o posts.csv
    """
    from wordtree.index.segment import BATCH

    if output:
        check_output(output, LINE_FORMATS, inputs)
    table = wordtree.load(*inputs, **options).table()
    write_table(list(table.iter_slices(BATCH)) or [table], output)
