"""What `report`, `trends` and `compare` have in common."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import wordtree
from wordtree.cli._shared import emit, is_bare_word, show
from wordtree.common.errors import WordtreeError
from wordtree.common.progress import log
from wordtree.options import Labelling, ReadOptions
from wordtree.options.reports import source_of

if TYPE_CHECKING:
    from wordtree.reports.result import Analysis

format_option = click.option(
    "--format",
    type=click.Choice(["table", "json"], case_sensitive=False),
    default="table",
    help="What stdout gets.  [default: table]",
)


def keywords_option(help: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option("-k", "--keyword", "keywords", metavar="KEYWORD", multiple=True, help=help)


def load(inputs: Sequence[str], options: dict[str, Any]) -> "wordtree.Posts":
    if len(inputs) > 1 and is_bare_word(inputs[0]):
        raise WordtreeError("There is no file {name}. For a keyword, try -k {name}.", name=inputs[0])
    names = {*ReadOptions.declared(), *Labelling.declared()}
    return wordtree.load(*inputs, **{name: value for name, value in options.items() if name in names})


def asked(inputs: Sequence[str], options: dict[str, Any]) -> dict[str, Any]:
    """The options that are not for `load` alone."""
    names = {*ReadOptions.declared(), *Labelling.declared()} - {"tz"}
    return {"source": source_of(inputs)} | {
        name: value for name, value in options.items() if name not in names
    }


def deliver(analysis: "Analysis", format: str, output: Path | None) -> None:
    """Write the file if one is named. Stdout gets JSON if that is asked for, and a table unless there is a file."""
    if output:
        analysis.save(output)
        log.info("Wrote %s.", output)
    if format == "json":
        emit(analysis.to_bytes("json"))
    elif not output:
        show(analysis.to_text())
