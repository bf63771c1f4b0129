"""Pictures as the pages of a PDF, whose words can be searched and copied."""

import base64
import io
import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from svg2pdf_py import ConversionOptions, FontDatabase, svg_to_pdf

from wordtree.common.checkpoints import checkpoint
from wordtree.draw.canvas import printable
from wordtree.draw.convert import to_png
from wordtree.draw.typeface import EMOJI, FOLDER, WEIGHTS
from wordtree.text.patterns import RIGHT_TO_LEFT

if TYPE_CHECKING:
    from pypdf import PageObject
# In a canvas's SVG, whatever leaves a mark.
_MARK = re.compile(r"<text\b.*?</text>|<(?:rect|path)\b[^>]*/>", re.DOTALL)


def to_pdf(pictures: Sequence[str], title: str = "", size: tuple[float, float] | None = None) -> bytes:
    """A page for each of a canvas's SVGs, at its own size or at this one in points."""
    from pypdf import PdfWriter

    writer = PdfWriter()
    for svg in pictures:
        page = writer.add_page(_page(words := _only(svg, awkward=False), as_text=True))
        if words != svg:
            page.merge_page(_page(_drawn(_only(svg, awkward=True)), as_text=False))
        if size:
            page.scale_to(*size)
        page.compress_content_streams()
    writer.add_metadata({"/Title": printable(title), "/Producer": "Wordtree"})
    writer.write(file := io.BytesIO())
    return file.getvalue()


def _only(svg: str, *, awkward: bool) -> str:
    """The picture with only its awkward labels, or only the rest. Those are laid over the rest as drawings.

    The converter cannot embed a font of colour emoji, and fails on right-to-left text that needs two fonts.
    """

    def kept(mark: re.Match[str]) -> str:
        return (
            mark[0]
            if bool(EMOJI.search(mark[0]) or RIGHT_TO_LEFT.search(mark[0]) or "\u202b" in mark[0]) == awkward
            else ""
        )

    return _MARK.sub(kept, svg)


def _drawn(svg: str) -> str:
    """Right-to-left labels become one image. Emoji alone can stay outlines."""
    if not (RIGHT_TO_LEFT.search(svg) or "\u202b" in svg):
        return svg
    image = base64.b64encode(to_png(svg)).decode()
    opening = svg[: svg.index(">") + 1]
    return f'{opening}<image width="100%" height="100%" xlink:href="data:image/png;base64,{image}"/></svg>'


def _page(svg: str, *, as_text: bool) -> "PageObject":
    from pypdf import PdfReader

    checkpoint()
    return PdfReader(io.BytesIO(svg_to_pdf(svg, _fonts(), ConversionOptions(embed_text=as_text)))).pages[0]


@cache
def _fonts() -> "FontDatabase":
    """The bundled font, and the system's for emoji and other scripts."""
    fonts = FontDatabase()
    for weight in WEIGHTS:
        fonts.load_font_file(str(FOLDER / f"inter-{weight}.otf"))
    fonts.load_system_fonts()
    return fonts
