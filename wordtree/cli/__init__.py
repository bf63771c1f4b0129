"""The `wordtree` command. Each module here that has a `command` is the subcommand of its name."""

import logging
import sys
from importlib import import_module
from pathlib import Path

import click

from wordtree.common import process
from wordtree.common.errors import NoHitsError, WordtreeError
from wordtree.common.progress import log
from wordtree.languages.translator import Message, Translator

_ORDER = (
    "draw",
    "kwic",
    "serve",
    "watch",
    "report",
    "trends",
    "compare",
    "posts",
    "classify",
    "add",
    "info",
    "remove",
    "train",
    "evaluate",
    "explain",
    "corrections",
)
_ESCAPES = {
    code: " " if chr(code) in "\t\n\r" else f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))
}


class _Printable(logging.Formatter):
    """Messages quote files and servers, whose control characters a terminal would obey."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return super().formatMessage(record).translate(_ESCAPES)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = {path.stem for path in Path(__file__).parent.glob("[a-z]*.py")}
        return [name for name in _ORDER if name in names] + sorted(names - set(_ORDER))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="wordtree-live", prog_name="wordtree")
def cli() -> None:
    """See what people say about something: word trees of posts, coloured by sentiment.

    \b
    wordtree serve --open                       browse the sample posts
    wordtree draw tram posts.csv -o tram.svg    draw what is said before and after "tram"

    Exit status: 0 done, 1 no hits, 2 bad input or usage.
    """


def main() -> None:
    """Run a command, and turn each error that a user can mend into one line on stderr."""
    process.tune_for_command()
    handler = logging.StreamHandler()
    # Other packages' warnings go to the last resort.
    for each in filter(None, (handler, logging.lastResort)):
        each.setFormatter(_Printable())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    chosen = {"say": Translator()}  # A command that is given --locale replaces it.
    try:
        status = cli.main(prog_name="wordtree", standalone_mode=False, obj=chosen)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        status = 2
    except click.UsageError as error:
        where = error.ctx.command_path if error.ctx else "wordtree"
        words = Message(
            "{problem} Try '{command} --help'.", problem=Message(error.format_message()), command=where
        )
        status = _fail(" ".join(words.said(chosen["say"]).split()), 2)
    except WordtreeError as error:
        status = _fail(
            " ".join(error.said(chosen["say"]).splitlines()), 1 if isinstance(error, NoHitsError) else 2
        )
    except click.Abort:
        status = 130
    process.prepare_to_exit()
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    log.error("%s", message)
    return status
