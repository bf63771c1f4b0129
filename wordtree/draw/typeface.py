"""The bundled typeface: measuring text without a browser, fitting it, and embedding the font."""

import base64
import json
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "fonts"
FAMILY = "Inter, Helvetica, Arial, 'Liberation Sans', sans-serif"
WEIGHTS = {400: "Regular", 600: "SemiBold"}
# A picture embeds the second subset only if it has one of its letters.
SUBSETS = {
    "latin": [(0x20, 0x7E), (0xA0, 0x17F), (0x2010, 0x2026), (0x20AC, 0x20AC), (0x2190, 0x2193), (0x2212, 0x2212),
              (0x25B2, 0x25B2), (0x25BC, 0x25BC)],
    "extended": [(0x180, 0x24F), (0x384, 0x3CE), (0x400, 0x4FF), (0x1E00, 0x1EFF)],
}  # fmt: skip
_PICTURE = "[‼⁉ℹ↔-↪⌀-▫▶◀◻-\u2bff〰〽㊗㊙\U0001f000-\U0001faff]"
_MARKS = "[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
# One drawn emoji. Only its width matters here; the tokeniser decides what counts as a token.
EMOJI = re.compile(
    f"([\U0001f1e6-\U0001f1ff]{{2}}|[#*0-9]\ufe0f?\u20e3|{_PICTURE}{_MARKS}(?:\u200d{_PICTURE}{_MARKS})*)"
)
# In ems. Emoji are bitmaps whose boxes are rounded outwards, so each gets a margin on both sides.
EMOJI_MARGIN = 0.07
_EMOJI_WIDTH = 1.25 + 2 * EMOJI_MARGIN


@cache
def _widths(weight: int) -> dict[str, int]:
    widths: dict[str, int] = json.loads((FOLDER / "widths.json").read_bytes())[str(weight)]
    return widths


def is_covered(text: str) -> bool:
    """Whether the bundled font has every character, so that the text's width is known exactly."""
    return text.isascii() or _widths(400).keys() >= set(text)


def width(text: str, size: float, weight: int = 400) -> float:
    """The text's width in pixels. Scripts that the viewer's own fonts will draw are given ample room."""
    known = _widths(weight)
    try:
        return sum(map(known.__getitem__, text)) * size / 10_000
    except KeyError:
        letters, pictures = EMOJI.subn("", text)
        ems = sum(known[char] / 10_000 if char in known else _guess(char) for char in letters)
        return (ems + pictures * _EMOJI_WIDTH) * size


def _guess(char: str) -> float:
    if unicodedata.category(char) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(char) in "WF":
        return 1.02
    # Hebrew and Arabic, then Devanagari and Thai.
    return (
        0.64
        if "\u0590" <= char <= "\u06ff"
        else 0.75
        if char <= "\u097f" or "\u0e00" <= char <= "\u0eff"
        else 1.1
    )


def shortened(text: str, room: float, measure: Callable[[str], float], *, keep_end: bool = False) -> str:
    """The text if it fits, or as much of it as fits with an ellipsis, in whole words where it has them."""
    if measure(text) <= room:
        return text
    text = text.removeprefix("… ") if keep_end else text.removesuffix(" …")
    # No character is narrower than a unit of room, which bounds the work on a very long text.
    text = text[-int(room) - 1 :] if keep_end else text[: int(room) + 1]
    for units, joint in ((text.split(" "), " "), (_characters(text), "")):
        left, kept = room - measure("…"), []
        for unit in reversed(units) if keep_end else units:
            left -= measure(unit + joint)
            if left < 0:
                break
            kept.append(unit)
        if kept and measure(joint.join(kept)) > room / 4:
            break
    return joint.join(["…", *reversed(kept)] if keep_end else [*kept, "…"])


def _characters(text: str) -> list[str]:
    parts = EMOJI.split(text)
    return [char for place, part in enumerate(parts) for char in ([part] if place % 2 else part)]


def wrapped(text: str, room: float, size: float, weight: int = 400, separator: str = " ") -> list[str]:
    """The text in lines that fit, broken at the separator."""
    lines: list[str] = []
    for part in text.split(separator):
        if lines and width(lines[-1] + separator + part, size, weight) <= room:
            lines[-1] += separator + part
        else:
            lines.append(shortened(part, room, lambda each: width(each, size, weight)))
    return lines


def font_css(text: str | None, address: Callable[[Path], str] | None = None) -> str:
    """The `@font-face` rules that the text needs, or all for None. The fonts are embedded unless given addresses."""
    rules = []
    for name, spans in SUBSETS.items():
        letters = "".join(f"{re.escape(chr(low))}-{re.escape(chr(high))}" for low, high in spans)
        if text is None or re.search(f"[{letters}]", text):
            codes = ",".join(f"U+{low:X}-{high:X}" for low, high in spans)
            for weight in WEIGHTS:
                url = (address or _data_url)(FOLDER / f"inter-{name}-{weight}.woff2")
                rules.append(
                    f"@font-face{{font-family:Inter;font-weight:{weight};unicode-range:{codes};src:url({url})}}"
                )
    return "".join(rules)


@cache
def _data_url(path: Path) -> str:
    return "data:font/woff2;base64," + base64.b64encode(path.read_bytes()).decode()
