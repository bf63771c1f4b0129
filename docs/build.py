"""Write the parts of the manual that come from the product: the command reference and the pictures.

python docs/build.py             everything, which needs Chromium
python docs/build.py reference   only commands.md
"""

import inspect
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import click

import wordtree
from wordtree.cli import cli

DOCS = Path(__file__).parent
IMAGES = DOCS / "images"
SAMPLE = DOCS.parent / "samples/tram.en.csv"


def reference() -> str:
    """Each command with its own options, then each group of options that commands share."""
    root = click.Context(cli, info_name="wordtree")
    commands = {name: cli.get_command(root, name) for name in cli.list_commands(root)}
    groups = {
        name: _groups(command, click.Context(command, root, name)) for name, command in commands.items()
    }
    uses = Counter((heading, rows) for each in groups.values() for heading, rows in each.items())
    shared = {}
    for (heading, rows), count in uses.most_common():
        if heading != "Options" and count > 1:
            shared.setdefault(heading, rows)
    parts = [
        "# Commands",
        "<!-- Made from the code by docs/build.py. -->",
        "INPUT is any number of [files](formats.md), [collections](collections.md), folders or globs, or `-` for\n"
        "stdin. Data goes to stdout, and progress, counts and warnings to stderr; `-q` leaves only the warnings.\n"
        "The exit status is 0 when done, 1 for no hits, and 2 for bad input or usage.",
    ]
    for name, command in commands.items():
        usage = " ".join(command.collect_usage_pieces(click.Context(command)))
        text, _, examples = inspect.cleandoc(command.help).partition("\b\n")
        parts += [f"## {name}", f"`wordtree {name} {usage}`", text.strip().replace("*", r"\*")]
        parts += ["```console\n" + "\n".join(f"$ {line}" for line in examples.splitlines()) + "\n```"] * bool(
            examples
        )
        own = [row for heading, rows in groups[name].items() if shared.get(heading) != rows for row in rows]
        links = [
            f"[{each.lower()}](#{each.lower().replace(' ', '-')})"
            for each, rows in groups[name].items()
            if shared.get(each) == rows
        ]
        parts += [_table(own)] * bool(own) + [f"Shared options: {', '.join(links)}."] * bool(links)
    parts.append("## Shared options")
    for heading, rows in shared.items():
        parts += [f"### {heading}", _table(rows)]
    return "\n\n".join(parts) + "\n"


def _groups(command, context):
    groups = {}
    for parameter in command.params:
        if isinstance(parameter, click.Option) and parameter.name != "quiet" and not parameter.hidden:
            groups.setdefault(getattr(parameter, "heading", "Options"), []).append(
                parameter.get_help_record(context)
            )
    return {heading: tuple(rows) for heading, rows in groups.items()}


def _table(rows):
    lines = [
        f"`{flags}` ¦ {' '.join(words.split())}".replace("|", r"\|").replace("¦", "|")
        for flags, words in rows
    ]
    return "| Option | |\n|---|---|\n" + "\n".join(f"| {line} |" for line in lines)


def drawings():
    posts, portuguese = wordtree.load(SAMPLE), SAMPLE.with_name("bonde.pt.csv")
    posts.draw("tram", rows=14).save(IMAGES / "tram.svg")
    posts.draw("tram", gist=True, rows=12).save(IMAGES / "gist.svg")
    posts.draw("film", rows=6, sentiment=["negative", "positive"]).save(IMAGES / "film.svg")
    posts.draw("tram", rows=6, colour="emotion").save(IMAGES / "emotions.svg")
    wordtree.load(SAMPLE, portuguese).draw("bus|ônibus", rows=7).save(IMAGES / "bus.svg")
    posts.report("tram", source=SAMPLE.name).save(IMAGES / "report.svg")
    posts.evaluate(label_column="topic").save(IMAGES / "confusion.svg")


@contextmanager
def served(*arguments):
    """The address of a command's page. It gets a copy of the sample, and none of the builder's corrections."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(SAMPLE, folder)
        with subprocess.Popen(
            [sys.executable, "-m", "wordtree", *arguments, "--port", "0", "-q"],
            cwd=folder,
            env={name: value for name, value in os.environ.items() if not name.startswith("WORDTREE_")}
            | {"WORDTREE_HOME": folder},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ) as process:
            try:
                yield next(found[0] for line in process.stdout if (found := re.search(r"http://[^/]+", line)))
            finally:
                process.terminate()


def screenshots():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def opened(address, width, height, scheme="light"):
            size = {"width": width, "height": height}
            page = browser.new_page(viewport=size, color_scheme=scheme, locale="en-US")
            page.goto(address)
            return page

        def save(page, name, **how):
            page.wait_for_timeout(400)
            page.screenshot(path=IMAGES / name, **how)

        with served("serve", SAMPLE.name) as address:
            page = opened(f"{address}/?q=tram&rows=13&gist=0", 1520, 900, "dark")
            page.locator('[data-node^="after"][data-parent="after"][data-text="is"] .wt-target').hover()
            save(page, "browser.png")
            save(opened(address, 1100, 640), "start.png", full_page=True)
            # The other column names the temporary folder.
            left = {"x": 0, "y": 60, "width": 680, "height": 440}
            save(opened(f"{address}/review?q=tram", 1100, 520), "teach.png", clip=left)
        with served("watch", "tram", "--source", "samples", "--speed", "10000") as address:
            page = opened(f"{address}/?q=tram&rows=8&sort=newest", 1300, 720)
            page.get_by_text("has turned negative").first.wait_for(timeout=120_000)
            save(page, "live.png")


if __name__ == "__main__":
    (DOCS / "commands.md").write_text(reference(), encoding="utf-8")
    if sys.argv[1:] != ["reference"]:
        drawings()
        screenshots()
