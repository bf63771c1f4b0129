from pathlib import Path
from typing import Any

from wordtree.cli._analysing import asked, deliver, keywords_option, load
from wordtree.cli._shared import check_output, command_with, inputs_argument, output_option
from wordtree.common.files import REPORT_FORMATS
from wordtree.common.progress import log
from wordtree.options import Labelling, ReadOptions
from wordtree.options.reports import REPORT_GROUPS


@command_with(*REPORT_GROUPS, ReadOptions, Labelling)
@inputs_argument
@keywords_option("A keyword to report on. Without one, the report is on all the posts.  [repeatable]")
@output_option("The .html, .pdf, .svg, .png or .json file to write.", required=True)
def command(inputs: tuple[str, ...], keywords: tuple[str, ...], output: Path, **options: Any) -> None:
    """Write a report that is ready to send.

    For each keyword it has findings, the tree, sentiment, emotions, a timeline, terms and typical posts. Several
    keywords are compared too. The file needs no network, and names nobody unless you give --show-authors.

    \b
    wordtree report posts.csv -k tram -k bus -o week.pdf
    wordtree report posts.csv -k bonde --locale pt --tz America/Sao_Paulo -o semana.html
    """

    check_output(output, REPORT_FORMATS, inputs)
    report = load(inputs, options).report(*keywords, **asked(inputs, options))
    for keyword in report.missing:
        log.warning("No hits for “%s”. The report says so.", keyword)
    deliver(report, "table", output)
