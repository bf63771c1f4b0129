from pathlib import Path
from typing import Any

from wordtree.cli._analysing import asked, deliver, format_option, keywords_option, load
from wordtree.cli._shared import check_output, command_with, inputs_argument, output_option
from wordtree.common.files import REPORT_FORMATS
from wordtree.options import Labelling, ReadOptions
from wordtree.options.reports import COMPARE_GROUPS, check_count


@command_with(*COMPARE_GROUPS, ReadOptions, Labelling)
@inputs_argument
@keywords_option("Two to four are compared. One narrows any other comparison to its posts.  [repeatable]")
@format_option
@output_option("Write the panels to an .html, .pdf, .svg, .png or .json file.")
def command(
    inputs: tuple[str, ...], keywords: tuple[str, ...], format: str, output: Path | None, **options: Any
) -> None:
    """Compare keywords, periods, files or the values of a column.

    It gives what sets each group apart, and tests whether their sentiment differs by more than chance. With
    nothing else to compare, each INPUT is a group.

    \b
    wordtree compare posts.csv -k tram -k bus -o tram-bus.html
    wordtree compare posts.csv -k tram --split 2026-09-18
    wordtree compare posts.csv --by topic --format json
    wordtree compare june.csv july.csv
    """

    if output:
        check_output(output, REPORT_FORMATS, inputs)
    if len(keywords) > 1 or options.keys() & {"by", "value", "period", "split"}:
        comparison = load(inputs, options).compare(*keywords, **asked(inputs, options))
    else:
        check_count(len(inputs))
        files = {name: load([each], options) for name, each in zip(_names(inputs), inputs, strict=True)}
        name, first = next(iter(files.items()))
        del files[name]
        comparison = first.compare(*keywords, others=files, name=name, **asked(inputs, options))
    deliver(comparison, format, output)


def _names(inputs: tuple[str, ...]) -> list[str]:
    """As little of each path as tells them apart."""
    for parts in (1, 2, 3):
        names = ["/".join(Path(each).parts[-parts:]) or each for each in inputs]
        if len(set(names)) == len(names):
            return names
    return [f"{place}. {Path(each).name}" for place, each in enumerate(inputs, 1)]
