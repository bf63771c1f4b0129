import json
from typing import Any

import click

from wordtree.cli._shared import command_with, emit


@command_with()
@click.argument("name", metavar="NAME.wordtree")
@click.option(
    "--format",
    type=click.Choice(["table", "json"], case_sensitive=False),
    default="table",
    help="[default: table]",
)
def command(name: str, format: str) -> None:
    """Show what a collection holds: posts, dates, authors, models, sources, spending and gaps.

    \b
    wordtree info tram.wordtree
    """
    from wordtree.api import collection

    summary = collection.summary(name)
    emit(f"{json.dumps(summary, ensure_ascii=False) if format == 'json' else _table(summary)}\n".encode())


def _table(summary: dict[str, Any]) -> str:
    from wordtree.draw.canvas import printable

    def counts(name: str) -> list[str]:
        return [", ".join(f"{key} {count:,}" for key, count in summary[name].items())] * bool(summary[name])

    rows = {
        "Posts": [f"{summary['posts']:,}"],
        "Dates": [f"{summary['first']} to {summary['last']}"] * bool(summary["first"]),
        "Authors": [f"{summary['authors']:,}"],
        "Networks": counts("networks"),
        "Languages": counts("languages"),
        "Scored by": summary["models"],
        "Corrections": [f"{summary['corrections']:,}"] * bool(summary["corrections"]),
        "Sources": [
            each["name"]
            + (f", up to {each['until']}" if each["until"] else "")
            + (f", ${each['spent']:,.2f} spent" if each["spent"] else "")
            for each in summary["sources"]
        ],
        "Gaps": ["{source}, {start} to {end}: {reason}".format(**each) for each in summary["gaps"]],
        "File": [f"{summary['bytes'] / 1e6:,.1f} MB, format {summary['format']}"],
    }
    return "\n".join(
        f"{'' if n else name:<13}{printable(line)}"
        for name, lines in rows.items()
        for n, line in enumerate(lines)
    )
