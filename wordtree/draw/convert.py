"""An SVG as PNG, in the bundled font. The system's fonts supply emoji and other scripts."""

import math
import re

import resvg_py

from wordtree.common.checkpoints import checkpoint
from wordtree.common.errors import WordtreeError
from wordtree.draw.typeface import FOLDER, WEIGHTS

MAX_PIXELS = 80_000_000
_FONTS = [str(FOLDER / f"inter-{weight}.otf") for weight in WEIGHTS]


def to_png(svg: str) -> bytes:
    """At twice the picture's size, for print and sharp screens, or as near to that as `MAX_PIXELS` allows."""
    size = re.search(r'viewBox="0 0 (\d+) (\d+)"', svg)
    assert size is not None
    zoom = min(2, math.sqrt(MAX_PIXELS / (int(size[1]) * int(size[2]))))
    if zoom < 0.75:
        raise WordtreeError("This picture is too large for a legible PNG. Try fewer --rows, or .svg or .pdf.")
    checkpoint()
    return bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=zoom, font_files=_FONTS))
