"""What the commands have in common: the shared options as flags, inputs, and output."""

import logging
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from wordtree.common.errors import WordtreeError
from wordtree.common.files import format_of
from wordtree.common.progress import log
from wordtree.languages import LOCALES
from wordtree.languages.translator import Translator
from wordtree.options import Group, flag_name

if TYPE_CHECKING:
    import polars as pl

inputs_argument = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
optional_inputs_argument = click.argument("inputs", metavar="[INPUT]...", nargs=-1)


class _Flag(click.Option):
    heading = "Options"


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections[getattr(parameter, "heading", "Options")].append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def command_with(*groups: type[Group]) -> Callable[[Callable[..., Any]], click.Command]:
    """Make a command that takes these groups of shared options. It is passed only those that were given."""

    def make(function: Callable[..., Any]) -> click.Command:
        command = click.command(function.__module__.rpartition(".")[2], cls=_Command)(function)
        flags = {name: _flag(group, name) for group in groups for name in group.declared()}
        quiet = click.Option(["-q", "--quiet"], is_flag=True, help="Say only warnings and errors.")
        command.params += [quiet, *flags.values()]
        if "pattern" in flags:
            listed = _Flag(
                ["--pattern-file"],
                type=click.File(encoding="utf-8-sig"),
                metavar="FILE",
                help="Take a --pattern from each line of a file.",
            )
            listed.heading = flags["pattern"].heading
            command.params.insert(command.params.index(flags["pattern"]) + 1, listed)

        def run(quiet: bool, pattern_file: TextIO | None = None, **values: Any) -> Any:
            if (locale := (values.get("locale") or "").lower()) in LOCALES:
                click.get_current_context().ensure_object(dict)["say"] = Translator(locale)
            if pattern_file:
                values["pattern"] += _lines_of(pattern_file)
            log.setLevel(logging.WARNING if quiet else logging.INFO)
            given = {
                name: value
                for name, value in values.items()
                if name not in flags or value or (value is False and flags[name].secondary_opts)
            }
            # A bad value should not wait behind the reading of a large file.
            for group in groups:
                group.pick(given)
            return function(**given)

        command.callback = run
        return command

    return make


def _lines_of(file: TextIO) -> tuple[str, ...]:
    try:
        lines = tuple(filter(None, map(str.strip, file)))
    except UnicodeError:
        raise WordtreeError(
            "{name} is not UTF-8 text. Save it as that, with a pattern on each line.", name=file.name
        ) from None
    if not lines:
        raise WordtreeError("{name} has no patterns. Put one on each line.", name=file.name)
    return lines


def _flag(group: type[Group], name: str) -> _Flag:
    default, declared = group.declared()[name]
    notes = "  [repeatable]" if default == () else f"  [default: {default}]" if default else ""
    flag = _Flag(
        [
            "/".join(filter(None, [flag_name(name), declared.opposite])),
            *(["--color"] if name == "colour" else []),
        ],
        is_flag=default is False or bool(declared.opposite) or None,
        default=None,
        multiple=default == (),
        metavar=declared.metavar or "|".join(declared.choices) or None,
        help=declared.help + notes,
    )
    flag.heading = group.heading
    return flag


def sample_files() -> tuple[str, ...]:
    """The sample posts that ship with the package."""
    from importlib.resources import files

    return tuple(
        sorted(str(file) for file in files("wordtree_samples").iterdir() if file.name.endswith(".csv"))
    )


def output_option(help: str, *, required: bool = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option("-o", "--output", metavar="FILE", type=Path, required=required, help=help)


def is_bare_word(argument: str) -> bool:
    """Whether what was given as an input is likelier to be a keyword."""
    return bool(re.fullmatch(r"[#@]?\w+", argument)) and not os.path.lexists(argument)


def check_order(keyword: str, inputs: Sequence[str]) -> None:
    """Catch a file given before the keyword, and a phrase given without its quotes."""
    is_word = is_bare_word(inputs[0])
    if is_word and os.path.isfile(keyword):  # noqa: PTH113
        raise WordtreeError(
            "There is no file {name}. The keyword comes first: try {name} {keyword}.",
            name=inputs[0],
            keyword=keyword,
        )
    if is_word and len(inputs) > 1:
        raise WordtreeError(
            'There is no file {name}. For a phrase, try quotes: "{keyword} {name}".',
            name=inputs[0],
            keyword=keyword,
        )


def check_output(output: Path, formats: Iterable[str], inputs: Sequence[str]) -> None:
    """Refuse, before any work is done, a file that cannot or must not be written."""
    format_of(output, formats)
    if not os.path.isdir(output.parent):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise WordtreeError(
            "Cannot write {path}: there is no folder {folder}. Make it, or try another.",
            path=output,
            folder=output.parent,
        )
    if os.path.realpath(output) in map(os.path.realpath, inputs):
        raise WordtreeError(
            "{path} is also an input, and would be overwritten. Try another name for -o.", path=output
        )


def emit(content: bytes) -> None:
    """Write data to stdout as UTF-8, whatever the terminal's own encoding is."""
    # JSON writers leave DEL and the C1 controls raw, and a terminal obeys them. Our other formats never have them.
    for control in (rb"\x7f", rb"\xc2[\x80-\x9f]"):
        content = re.sub(control, lambda found: b"\\u%04x" % found[0][-1], content)
    try:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(0)  # a reader such as `head` has all that it wanted
        raise WordtreeError(
            "Cannot write the output: {reason}. Try another place for it.", reason=error.strerror
        ) from None


def save_table(table: "pl.DataFrame", output: Path) -> None:
    """Write rows to a .csv or .jsonl file."""
    from wordtree.api.results import save_rows

    save_rows(table, output)
    log.info("Wrote %s.", output)


def show(text: str) -> None:
    """Write text to stdout, with its colours only on a terminal that wants them."""
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        click.echo(text)
    else:
        emit(f"{click.unstyle(text)}\n".encode())
