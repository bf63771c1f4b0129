from pathlib import Path
from typing import Any

import click

import wordtree
from wordtree.cli._shared import check_output, command_with, emit, inputs_argument, output_option
from wordtree.common.files import LINE_FORMATS
from wordtree.common.progress import log
from wordtree.options import ReadOptions


@command_with(ReadOptions)
@inputs_argument
@click.option(
    "--format",
    type=click.Choice(["jsonl", "csv"], case_sensitive=False),
    default="jsonl",
    help="What stdout gets.  [default: jsonl]",
)
@output_option("Write to a .csv or .jsonl file.")
def command(inputs: tuple[str, ...], format: str, output: Path | None, **options: Any) -> None:
    """Export the labels that you corrected in the page.

    Each has text, label, scheme and corrected_at, then the post's other columns.

    \b
    wordtree corrections tram.wordtree -o corrected.csv
    """
    from wordtree.api.results import save_rows
    from wordtree.api.review import corrections_of
    from wordtree.draw.export import to_chunks

    if output:
        check_output(output, LINE_FORMATS, inputs)
    table = corrections_of(wordtree.load(*inputs, **options))
    if output:
        save_rows(table, output)
    else:
        for chunk in to_chunks(table, format):
            emit(chunk)
    if table.is_empty():
        log.info("These posts have no corrections. Make some in the page that 'wordtree serve' opens.")
