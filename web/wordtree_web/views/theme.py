"""The palette and the font as a style sheet, so that pages and pictures cannot drift apart."""

from flask import Blueprint, Response, current_app, send_from_directory

from wordtree.draw import typeface
from wordtree.draw.canvas import TEXT_CSS
from wordtree.draw.palette import INKS, colour
from wordtree_web.http.responses import with_etag

blueprint = Blueprint("theme", __name__)


@blueprint.get("/theme.css")
@with_etag
def theme_css() -> Response:
    light, dark = (
        f"color-scheme:{theme};" + "".join(f"--{ink}:{colour(ink, theme)};" for ink in INKS)
        for theme in ("light", "dark")
    )
    rules = [
        typeface.font_css(None, lambda path: f"/fonts/{path.name}"),
        TEXT_CSS,
        f":root{{{light}}}:root[data-theme=dark]{{{dark}}}",
        f"@media(prefers-color-scheme:dark){{:root[data-theme=auto]{{{dark}}}}}",
        *(
            f".f-{ink}{{fill:var(--{ink})}}.s-{ink}{{stroke:var(--{ink})}}.ink-{ink}{{--ink:var(--{ink})}}"
            for ink in INKS
        ),
    ]
    return Response("\n".join(rules), mimetype="text/css")


@blueprint.get("/fonts/<name>.woff2")
def font(name: str) -> Response:
    return send_from_directory(typeface.FOLDER, f"{name}.woff2", max_age=86_400)


@blueprint.get("/favicon.ico")
def icon() -> Response:
    """Browsers ask for this beside a picture or a report, which names no icon of its own."""
    return current_app.send_static_file("icon.svg")
