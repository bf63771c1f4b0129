from pathlib import Path
from typing import Any

import click

from wordtree.cli._analysing import asked, deliver, format_option, keywords_option, load
from wordtree.cli._shared import check_output, command_with, inputs_argument, output_option
from wordtree.common.files import REPORT_FORMATS
from wordtree.common.progress import log
from wordtree.options import Labelling, ReadOptions
from wordtree.options.reports import TRENDS_GROUPS


@command_with(*TRENDS_GROUPS, ReadOptions, Labelling)
@inputs_argument
@keywords_option(
    "Look only at the posts with this keyword, and add its collocates and the words used like it."
)
@format_option
@output_option("Write to an .html, .pdf, .svg, .png or .json file.")
def command(
    inputs: tuple[str, ...], keywords: tuple[str, ...], format: str, output: Path | None, **options: Any
) -> None:
    """Show the timeline, top and hot terms, and topics.

    Hot terms are those that mark the last day off from the days before it.

    \b
    wordtree trends posts.csv
    wordtree trends posts.csv -k tram --latest 3d --format json
    """

    if len(keywords) > 1:
        raise click.UsageError("Trends take one keyword. Join several with |, or use compare.")
    if output:
        check_output(output, REPORT_FORMATS, inputs)
    trends = load(inputs, options).trends(*keywords, **asked(inputs, options))
    deliver(trends, format, output)
    for note in trends.notes if output or format == "json" else ():
        log.warning(note)
