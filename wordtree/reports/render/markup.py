"""A document as HTML: a file that needs nothing else, or a part of one of the web app's pages."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from wordtree.draw import typeface
from wordtree.draw.canvas import TEXT_CSS, Canvas, printable
from wordtree.draw.palette import INKS, colour
from wordtree.languages.translator import Translator
from wordtree.reports.render.document import Document, Figure
from wordtree.reports.render.wording import key_note, key_of

STYLE_SHEET = Path(__file__).with_name("document.css")


def to_article(document: Document, say: Translator, theme: str = "light") -> Markup:
    """The document for a page that has the palette, the font and `STYLE_SHEET`."""

    def picture(figure: Figure, width: float) -> Markup:
        assert figure.paint is not None
        canvas = Canvas(theme)
        height = figure.paint(canvas, width)
        said = "; ".join(" ".join(line) for line in figure.table[:12])
        return Markup(canvas.svg(width, height + 2, figure.title, said, in_page=True))

    template = _templates().get_template("article.html")
    key = key_of(*document.legend, say)
    return Markup(template.render(document=document, picture=picture, key=key, key_note=key_note(say)))


def to_html(document: Document, say: Translator, theme: str) -> str:
    article = to_article(document, say, theme)
    light, dark = (
        f":root{{color-scheme:{name};{''.join(f'--{ink}:{colour(ink, name)};' for ink in INKS)}}}"
        for name in ("light", "dark")
    )
    rules = [
        typeface.font_css(article),
        TEXT_CSS,
        dark if theme == "dark" else light,
        f"@media screen and (prefers-color-scheme:dark){{{dark}}}" if theme == "auto" else "",
        *(
            f".f-{ink}{{fill:var(--{ink})}}.s-{ink}{{stroke:var(--{ink})}}.ink-{ink}{{--ink:var(--{ink})}}"
            for ink in INKS
        ),
        STYLE_SHEET.read_text(encoding="utf-8"),
    ]
    template = _templates().get_template("file.html")
    return template.render(
        title=document.title, article=article, css=Markup("\n".join(rules)), locale=say.locale
    )


@cache
def _templates() -> Environment:
    return Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
