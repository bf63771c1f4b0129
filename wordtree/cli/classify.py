from typing import Any

import click

import wordtree
from wordtree.cli._shared import command_with, emit, optional_inputs_argument
from wordtree.options import Filters, Labelling, Reading, Spreading


@command_with(Filters, Reading, Labelling, Spreading)
@optional_inputs_argument
@click.option("--text", "texts", metavar="TEXT", multiple=True, help="Classify this text.  [repeatable]")
def command(inputs: tuple[str, ...], texts: tuple[str, ...], **options: Any) -> None:
    """Print each post's sentiment, a JSON line for each, in order.

    Each has text, sentiment, confidence, emotions and subjective, then the post's other columns.

    \b
    wordtree classify --text "Não gostei nada do filme"
    wordtree classify tweets.csv > labelled.jsonl
    """
    from wordtree.draw.export import to_jsonl

    if not inputs and not texts:
        raise click.UsageError("Give an INPUT or --text.")
    posts = wordtree.load(*([list(texts)] if texts else []), *inputs, **options)
    for batch in posts.classify_in_batches():
        emit(to_jsonl(batch))
