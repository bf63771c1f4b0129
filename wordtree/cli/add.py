from typing import Any

import click

from wordtree.cli._shared import command_with, inputs_argument
from wordtree.common.phrases import counted
from wordtree.common.progress import log
from wordtree.options import ClusterOptions, ReadOptions


@command_with(ReadOptions, ClusterOptions)
@inputs_argument
@click.option(
    "--to", metavar="NAME.wordtree", required=True, help="The collection, which is made if need be."
)
@click.option(
    "--model",
    metavar="MODEL",
    help="A model made by `wordtree train`, or an ONNX classifier, in place of the bundled model.",
)
def command(inputs: tuple[str, ...], to: str, model: str | None, **options: Any) -> None:
    """Store posts in a collection, which any command then opens at once.

    Adding the same posts again changes nothing. An edit replaces its post, and a deletion removes it.
    Corrections and retrained models come along with their posts.

    \b
    wordtree add exports/ --to tram.wordtree
    wordtree draw tram tram.wordtree -o tram.svg
    """
    from wordtree.api.collection import add

    added, size = add(inputs, to, model, options)
    changes = [f"Added {counted(added.new, 'new post')}"]
    changes += [f"{verb} {n:,}" for verb, n in (("updated", added.edited), ("deleted", added.deleted)) if n]
    log.info("%s. %s holds %s.", ", ".join(changes), to, counted(size, "post"))
