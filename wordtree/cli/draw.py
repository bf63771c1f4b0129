import sys
from pathlib import Path
from typing import Any

import click

import wordtree
from wordtree.cli._shared import (
    check_order,
    check_output,
    command_with,
    emit,
    inputs_argument,
    output_option,
    show,
)
from wordtree.locales import Voice
from wordtree.options import Counting, Filters, Labelling, Look, Reading, Shape, Spreading
from wordtree.progress import log


@command_with(Shape, Look, Counting, Filters, Reading, Labelling, Spreading)
@click.argument("keyword")
@inputs_argument
@output_option("Write to an .svg, .png, .pdf, .json or .graphml file.")
def command(keyword: str, inputs: tuple[str, ...], output: Path | None, **options: Any) -> None:
    """Draw what is said before and after a keyword.

    KEYWORD is a word or phrase, with * for a part or the whole of a word, and | between alternatives. INPUT is
    any number of files, folders or globs, or - for stdin. Without -o, a terminal gets the tree as text and a
    pipe gets SVG.

    \b
    wordtree draw "customer service" tweets.csv -o service.svg
    wordtree draw "delay*|late" exports/ --since 2026-09-01 --lang en
    """
    from wordtree.draw.captions import facts_of
    from wordtree.results import TREE_FORMATS

    check_order(keyword, inputs)
    if output:
        check_output(output, TREE_FORMATS, inputs)
    tree = wordtree.load(*inputs, **options).draw(keyword)
    if not output and sys.stdout.isatty():
        show(tree.to_text())
        return
    if output:
        tree.save(output)
    else:
        emit(tree.to_bytes("svg"))
    log.info("%s%s", " · ".join(facts_of(tree.graph.graph, Voice())), f" → {output}" if output else "")
