import sys
from pathlib import Path
from typing import Any

import click

from wordtree.cli._shared import (
    check_order,
    check_output,
    command_with,
    emit,
    inputs_argument,
    output_option,
    show,
)
from wordtree.common.files import LINE_FORMATS
from wordtree.common.progress import log
from wordtree.options import ClusterOptions, Counting, Filters, Labelling, Listing, ReadOptions

_SCREENFUL = 50


@command_with(Listing, Counting, Filters, ReadOptions, Labelling, ClusterOptions)
@click.argument("keyword")
@inputs_argument
@click.option(
    "--format",
    type=click.Choice(["table", "csv", "jsonl"], case_sensitive=False),
    default="table",
    help="What stdout gets.  [default: table]",
)
@output_option("Write to a .csv or .jsonl file.")
def command(keyword: str, inputs: tuple[str, ...], format: str, output: Path | None, **options: Any) -> None:
    """List the posts that have a keyword, aligned on it.

    A terminal shows 50 lines unless --limit or --sample says otherwise. A file or a pipe gets them all.

    \b
    wordtree kwic tram posts.csv --after "is so" --sort right
    wordtree kwic tram posts.csv --sample 100 --seed 7 -o sample.csv
    """
    from wordtree.api.loading import load_for

    check_order(keyword, inputs)
    if output:
        check_output(output, LINE_FORMATS, inputs)
    listing = {name: options.pop(name) for name in Listing.declared() if name in options}
    on_screen = format == "table" and not output and sys.stdout.isatty()
    if on_screen and "sample" not in listing:
        listing.setdefault("limit", _SCREENFUL)
    lines = load_for(keyword, inputs, options).kwic(keyword, **listing)
    if output:
        lines.save(output)
    elif format == "table":
        for text in lines.to_text_chunks():
            show(text)
    else:
        for chunk in lines.to_chunks(format):
            emit(chunk)
    advice = " Use --limit 0 for all." if on_screen and len(lines) == _SCREENFUL < lines.total else ""
    log.info(f"{len(lines):,} of {lines.total:,} lines.{advice}")
