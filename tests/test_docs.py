"""The manual tells the truth: its examples run, its links lead somewhere, and its reference is current."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from wordtree.cli import cli

ROOT = Path(__file__).resolve().parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "samples/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [code for language, code in found if language in languages]


def invocations(page, *languages):
    for line in "\n".join(blocks(page, *languages)).replace("\\\n", " ").splitlines():
        if call := re.search(r"(?:^|[ /])wordtree ([a-z]+\b.*)", line):
            words = shlex.split(call[1], comments=True)
            yield words[
                : next(
                    (place for place, word in enumerate(words) if word in ["|", ">", "<", "&&", "&"]), None
                )
            ]


def test_the_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs/build.py"))["reference"]()
    assert (ROOT / "docs/commands.md").read_text(encoding="utf-8") == reference, "run python docs/build.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, caplog):
    """Every command has real flags. Those on the samples that end by themselves are run, and so is all Python."""
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    caplog.set_level("WARNING", "wordtree")  # A command changes the level, and this puts it back afterwards.
    for name, *arguments in invocations(page, "sh", "console"):
        context = click.Context(cli.get_command(click.Context(cli), name))
        context.command.make_parser(context).parse_args(list(arguments))
        on_hand = [
            each
            for each in arguments
            if each.startswith("samples") or (each.endswith(".wordtree") and Path(each).exists())
        ]
        if on_hand and name not in ("serve", "watch"):
            done = CliRunner().invoke(cli, [name, *arguments], catch_exceptions=False)
            assert done.exit_code == 0, (name, arguments, done.stderr)
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], (
                path,
                anchor,
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_paths_of_code_exist(page):
    for path in re.findall(r"`((?:wordtree|web|tests|docs)/[\w./]*)`", page.read_text(encoding="utf-8")):
        assert (ROOT / path).exists(), path
