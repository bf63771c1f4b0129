from pathlib import Path
from typing import Any

import click

import wordtree
from wordtree.cli._shared import check_output, command_with, inputs_argument, output_option, show
from wordtree.common.progress import log
from wordtree.options import Filters, ReadOptions
from wordtree.options.training import LabelSources, Training


@command_with(LabelSources, Training, Filters, ReadOptions)
@inputs_argument
@click.option("--label-column", metavar="NAME", help="The column that holds your labels.")
@output_option("Write the model to this .model file.", required=True)
@click.option("--model", metavar="MODEL", help="Teach this model of yours further.")
@click.option(
    "--informative",
    type=click.IntRange(0, 10_000),
    default=10,
    metavar="N",
    help="How many of each label's most informative words to list.  [default: 10]",
)
def command(inputs: tuple[str, ...], output: Path, informative: int, **options: Any) -> None:
    """Make your own model from labelled posts, for --model in any command.

    Labels are sentiments in any usual spelling, or categories of your own. They come from a column, from
    emoticons or hashtags, or else from the corrections that you made in the page.

    \b
    wordtree train labelled.csv --label-column sentiment -o own.model
    wordtree train tweets.csv --emoticons --method bayes --mask acme -o bayes.model
    wordtree draw tram tweets.csv --model own.model -o tram.svg
    """
    from wordtree.api.training import is_free_name
    from wordtree.draw.canvas import printable

    check_output(
        output, [output.suffix.lower().removeprefix(".") if is_free_name(output) else "model"], inputs
    )
    reading = {name: options.pop(name) for name in ReadOptions.declared() if name in options}
    model = wordtree.load(*inputs, **reading).train(**options)
    model.save(output)
    if informative:
        words = model.informative(informative)
        lines = [
            f"  {printable(label)}: {printable(', '.join(each))}" for label, each in words.items() if each
        ]
        show("\n".join([click.style("Most informative words", bold=True), *lines]))
    log.info("Wrote %s. Use it with --model, and measure it with 'wordtree evaluate'.", output)
