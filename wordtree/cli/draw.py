import logging
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
from wordtree.common.files import TREE_FORMATS
from wordtree.common.progress import log
from wordtree.languages.translator import Translator
from wordtree.options import ClusterOptions, Counting, Filters, Labelling, Look, ReadOptions, Shape

if TYPE_CHECKING:
    from wordtree.api.results import Tree


@command_with(Shape, Look, Counting, Filters, ReadOptions, Labelling, ClusterOptions)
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
    wordtree draw @united tweets.csv --gist -o united.png
    wordtree draw "delay*|late" exports/ --since 2026-09-01 --lang en
    """
    from wordtree.draw.captions import facts_of

    check_order(keyword, inputs)
    if output:
        check_output(output, TREE_FORMATS, inputs)
    tree, gist_tells_more = _drawn(keyword, inputs, options)
    if not output and sys.stdout.isatty():
        show(tree.to_text())
    else:
        if output:
            tree.save(output)
        else:
            emit(tree.to_bytes("svg"))
        log.info(
            "%s%s", " · ".join(facts_of(tree.graph.graph, Translator())), f" → {output}" if output else ""
        )
    if gist_tells_more:
        log.info("Add --gist to step over filler words: it would show far more of what these posts say.")


def _drawn(keyword: str, inputs: tuple[str, ...], options: dict[str, Any]) -> tuple["Tree", bool]:
    from wordtree.api.loading import load_for
    from wordtree.api.posts import draw_with_hint

    # While Polars reads a large file, Python is free to import what will draw it.
    with ThreadPoolExecutor(1) as spare:
        spare.map(import_module, ("networkx", "wordtree.api.results"))
        posts = load_for(keyword, inputs, options)
        return draw_with_hint(posts, keyword, may_hint=log.isEnabledFor(logging.INFO))
