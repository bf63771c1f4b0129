"""Write the parts of the manual that come from the product: the command reference and the pictures."""

import inspect
import shutil
import threading
from collections import Counter
from pathlib import Path

import click

import wordtree
from wordtree.cli import cli

DOCS = Path(__file__).parent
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


def pictures():
    from playwright.sync_api import sync_playwright

    from wordtree.api.dataset import Dataset
    from wordtree.options import Serving
    from wordtree_web.server import listen, make_server
    from wordtree_web.workspace import Workspace

    posts = wordtree.load(SAMPLE)
    posts.draw("tram", rows=14).save(DOCS / "images/tram.svg")
    posts.report("tram", source=SAMPLE.name).save(DOCS / "images/report.svg")
    listener = listen(Serving(port=0))
    threading.Thread(
        target=make_server(Workspace(Dataset(posts, [SAMPLE.name])), listener).run, daemon=True
    ).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1520, "height": 900}, color_scheme="dark", locale="en-US")
        page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}/?q=tram&rows=13")
        page.locator('[data-node^="after"][data-parent="after"][data-text="is"] .wt-target').hover()
        page.wait_for_timeout(400)
        page.screenshot(path=DOCS / "images/browser.png")


if __name__ == "__main__":
    (DOCS / "commands.md").write_text(reference(), encoding="utf-8")
    pictures()
