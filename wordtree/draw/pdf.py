"""Pictures as the pages of a PDF, whose words can be searched and copied."""

import io
import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from wordtree.draw.canvas import printable
from wordtree.draw.typeface import EMOJI, FOLDER, WEIGHTS

if TYPE_CHECKING:
    from pypdf import PageObject
    from svg2pdf_py import FontDatabase

# In a canvas's SVG, whatever leaves a mark.
_MARK = re.compile(r"<text\b.*?</text>|<(?:rect|path)\b[^>]*/>", re.DOTALL)


def to_pdf(pictures: Sequence[str], title: str = "", size: tuple[float, float] | None = None) -> bytes:
    """A page for each of a canvas's SVGs, at its own size or at this one in points."""
    from pypdf import PdfWriter

    writer = PdfWriter()
    for svg in pictures:
        # A font of colour emoji cannot be embedded as text, so those are laid over the rest as drawings.
        words = _MARK.sub(lambda mark: "" if EMOJI.search(mark[0]) else mark[0], svg)
        page = writer.add_page(_page(words, as_text=True))
        if words != svg:
            page.merge_page(
                _page(_MARK.sub(lambda mark: mark[0] if EMOJI.search(mark[0]) else "", svg), as_text=False)
            )
        if size:
            page.scale_to(*size)
        page.compress_content_streams()
    writer.add_metadata({"/Title": printable(title), "/Producer": "Wordtree"})
    writer.write(file := io.BytesIO())
    return file.getvalue()


def _page(svg: str, *, as_text: bool) -> "PageObject":
    from pypdf import PdfReader
    from svg2pdf_py import ConversionOptions, svg_to_pdf

    return PdfReader(io.BytesIO(svg_to_pdf(svg, _fonts(), ConversionOptions(embed_text=as_text)))).pages[0]


@cache
def _fonts() -> "FontDatabase":
    """The bundled font, and the system's for emoji and other scripts."""
    from svg2pdf_py import FontDatabase

    fonts = FontDatabase()
    for weight in WEIGHTS:
        fonts.load_font_file(str(FOLDER / f"inter-{weight}.otf"))
    fonts.load_system_fonts()
    return fonts
