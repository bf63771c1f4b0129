from pathlib import Path
from typing import Any

import click

import wordtree
from wordtree.cli._shared import check_output, command_with, emit, inputs_argument, output_option, show
from wordtree.common.files import EVALUATION_FORMATS
from wordtree.options import Filters, Look, ReadOptions
from wordtree.options.training import LabelSources, Measuring, Training


@command_with(LabelSources, Measuring, Training, Look, Filters, ReadOptions)
@inputs_argument
@click.option("--label-column", metavar="NAME", help="The column that holds the true labels.")
@click.option("--model", metavar="MODEL", help="The model to measure, in place of the bundled one.")
@click.option(
    "--format",
    type=click.Choice(["table", "json"], case_sensitive=False),
    default="table",
    help="What stdout gets.  [default: table]",
)
@output_option("Also write the confusion matrix to an .svg file, or everything to .json or .txt.")
def command(inputs: tuple[str, ...], format: str, output: Path | None, **options: Any) -> None:
    """Measure a model on labelled posts.

    It gives accuracy, macro recall and F1, the confusion matrix, calibration and the worst mistakes. A model is
    never measured on a post that it learnt from, nor on a copy of one. With --method, the posts are split to
    show what training on them would give.

    \b
    wordtree evaluate labelled.csv --label-column sentiment -o confusion.svg
    wordtree evaluate labelled.csv --label-column sentiment --method bundled
    wordtree evaluate others.csv --label-column sentiment --model own.model
    """
    if output:
        check_output(output, EVALUATION_FORMATS, inputs)
    reading = {name: options.pop(name) for name in ReadOptions.declared() if name in options}
    result = wordtree.load(*inputs, **reading).evaluate(**options)
    if output:
        result.save(output)
    if format == "json":
        emit(result.to_bytes(format))
    else:
        show(result.to_text())
