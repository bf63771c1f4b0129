"""An SVG as PNG or PDF, in the bundled font. The system's fonts supply emoji and other scripts."""

import math
import re
from functools import cache
from typing import TYPE_CHECKING

from wordtree.draw.typeface import FOLDER, WEIGHTS
from wordtree.errors import WordtreeError

if TYPE_CHECKING:
    from svg2pdf_py import FontDatabase

MAX_PIXELS = 80_000_000
_FONTS = [str(FOLDER / f"inter-{weight}.otf") for weight in WEIGHTS]


def to_png(svg: str) -> bytes:
    """At twice the picture's size, for print and sharp screens, or as near to that as `MAX_PIXELS` allows."""
    import resvg_py

    size = re.search(r'viewBox="0 0 (\d+) (\d+)"', svg)
    assert size is not None
    zoom = min(2, math.sqrt(MAX_PIXELS / (int(size[1]) * int(size[2]))))
    if zoom < 0.75:
        raise WordtreeError("This picture is too large for a legible PNG. Try fewer --rows, or .svg or .pdf.")
    return bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=zoom, font_files=_FONTS))


def to_pdf(svg: str) -> bytes:
    import svg2pdf_py

    return bytes(svg2pdf_py.svg_to_pdf(svg, _pdf_fonts()))


@cache
def _pdf_fonts() -> "FontDatabase":
    from svg2pdf_py import FontDatabase

    fonts = FontDatabase()
    for path in _FONTS:
        fonts.load_font_file(path)
    fonts.load_system_fonts()
    return fonts
