from pathlib import Path
from typing import Any

import click

import wordtree
from wordtree.cli._shared import (
    check_output,
    command_with,
    emit,
    optional_inputs_argument,
    output_option,
    save_table,
)
from wordtree.common.files import LINE_FORMATS
from wordtree.options import ClusterOptions, Filters, Labelling, ReadOptions


@command_with(Filters, ReadOptions, Labelling, ClusterOptions)
@optional_inputs_argument
@click.option("--text", "texts", metavar="TEXT", multiple=True, help="Classify this text.  [repeatable]")
@output_option("Write to a .csv or .jsonl file.")
def command(inputs: tuple[str, ...], texts: tuple[str, ...], output: Path | None, **options: Any) -> None:
    """Print each post's sentiment, a JSON line for each, in order.

    Each has text, sentiment, confidence, emotions and subjective, then the post's other columns.

    \b
    wordtree classify --text "Não gostei nada do filme"
    wordtree classify tweets.csv -o labelled.csv
    """
    from wordtree.draw.export import to_jsonl

    if not inputs and not texts:
        raise click.UsageError("Give an INPUT or --text.")
    if output:
        check_output(output, LINE_FORMATS, inputs)
    posts = wordtree.load(*([list(texts)] if texts else []), *inputs, **options)
    if output:
        save_table(posts.classify(), output)
        return
    for batch in posts.classify_in_batches():
        emit(to_jsonl(batch))
