import json

import click

from wordtree.cli._shared import command_with, emit, show


@command_with()
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@click.option("--model", metavar="MODEL", help="The model to ask, in place of the bundled one.")
@click.option(
    "--format",
    type=click.Choice(["table", "jsonl"], case_sensitive=False),
    default="table",
    help="What stdout gets.  [default: table]",
)
def command(texts: tuple[str, ...], model: str | None, format: str) -> None:
    """Show which words pushed a text towards which label.

    \b
    wordtree explain "Lovely crew, but the seats were filthy"
    """
    from wordtree.api.classify import explain, load_model
    from wordtree.draw.canvas import printable

    asked = load_model(model)
    for text in texts:
        why = explain(asked, text.encode(errors="replace").decode())
        if format == "jsonl":
            emit(f"{json.dumps(why.to_dict(), ensure_ascii=False)}\n".encode())
            continue
        verdict = printable(why.label) + (f" {why.confidence:.0%}" if why.confidence else "")
        lines = [
            f"  {word.push:5.2f} towards {printable(f'{word.towards}: {word.text}')}" for word in why.words
        ]
        show("\n".join([f"{click.style(verdict, bold=True)}  {printable(text)}", *lines]))
