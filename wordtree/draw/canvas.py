"""A surface that draws in named inks. This is the only module that knows svgwrite."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import svgwrite
from svgwrite.base import BaseElement

from wordtree.common.checkpoints import checkpoint
from wordtree.draw import typeface
from wordtree.draw.palette import colour, theme_css
from wordtree.text.patterns import RIGHT_TO_LEFT

# What XML forbids, and the controls that would reorder the text around a label.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
TEXT_CSS = ".wt text{font-kerning:none;font-variant-ligatures:none;text-rendering:geometricPrecision}"


def printable(text: str) -> str:
    return (
        text
        if text.isascii() and text.isprintable()
        else _UNPRINTABLE.sub(" ", unicodedata.normalize("NFC", text))
    )


class Span(NamedTuple):
    """Some text in one style."""

    text: str
    size: float
    ink: str = "text"
    weight: int = 400

    @property
    def width(self) -> float:
        return typeface.width(self.text, self.size, self.weight)

    def within(self, room: float, *, keep_end: bool = False) -> "Span":
        """This span, cut to fit."""
        text = typeface.shortened(
            printable(self.text),
            room,
            lambda each: typeface.width(each, self.size, self.weight),
            keep_end=keep_end,
        )
        return self._replace(text=text)


class _Mark(BaseElement):  # type: ignore[misc]
    """An element whose attributes are ready. svgwrite's own classes take longer to check them than to grow a tree."""

    def __init__(self, name: str, attributes: dict[str, str], text: str | None = None) -> None:
        self.elementname, self.attribs, self.text = name, attributes, text
        self.elements: list[_Mark] = []

    def get_xml(self) -> Element:
        xml = Element(self.elementname, self.attribs)
        xml.text = self.text
        if self.elements:
            checkpoint()
            xml.extend([each.get_xml() for each in self.elements])
        return xml

    def child(self, name: str, attributes: dict[str, str], text: str | None = None) -> "_Mark":
        self.elements.append(mark := _Mark(name, attributes, text))
        return mark


class Canvas:
    """Draw on it in any order, then ask for the SVG at the size that it turned out to need."""

    def __init__(self, theme: str = "light") -> None:
        self._theme = theme
        self._parent = self._body = _Mark("g", {})
        self._written: list[str] = []

    @contextmanager
    def group(
        self,
        attributes: Mapping[str, Any] | None = None,
        *,
        href: str | None = None,
        tooltip: str | None = None,
    ) -> Iterator[None]:
        """Put what is drawn inside into a group, or into a link."""
        checkpoint()
        written = {name: printable(str(value)) for name, value in (attributes or {}).items()}
        group = (
            self._parent.child("a", written | {"xlink:href": href})
            if href
            else self._parent.child("g", written)
        )
        if tooltip:
            group.child("title", {}, printable(tooltip))
        outer, self._parent = self._parent, group
        yield
        self._parent = outer

    def moved(self, x: float, y: float) -> Any:
        """A group whose origin is at this point."""
        return self.group({"transform": f"translate({x:.1f} {y:.1f})"})

    def rect(
        self, x: float, y: float, width: float, height: float, ink: str | None, radius: float = 0
    ) -> None:
        """A rectangle. Without an ink it is unseen, and only catches the pointer."""
        box = {"x": f"{x:.1f}", "y": f"{y:.1f}", "width": f"{width:.1f}", "height": f"{height:.1f}"}
        paint = self._fill(ink) if ink else {"fill": "none", "pointer-events": "all", "class": "wt-target"}
        self._parent.child("rect", box | paint | ({"rx": str(radius)} if radius else {}))

    def shape(self, path: str, ink: str, opacity: float = 1) -> None:
        self._parent.child(
            "path", {"d": path} | self._fill(ink) | ({"fill-opacity": str(opacity)} if opacity < 1 else {})
        )

    def line(self, path: str, ink: str, thickness: float = 1, *, dashed: bool = False) -> None:
        stroke = {"stroke": colour(ink, self._theme), "stroke-width": str(thickness), "class": f"s-{ink}"}
        self._parent.child(
            "path", {"d": path, "fill": "none"} | stroke | ({"stroke-dasharray": "2 3"} if dashed else {})
        )

    def bar(
        self, x: float, y: float, width: float, height: float, parts: Sequence[tuple[str, float]]
    ) -> None:
        """A bar divided among inks, in proportion to their amounts."""
        total = sum(amount for _, amount in parts)
        for ink, amount in parts:
            if amount:
                self.rect(x, y, width * amount / total, height, ink)
                x += width * amount / total

    def text(
        self, x: float, y: float, *spans: Span, anchor: str = "start", right_to_left: bool = False
    ) -> None:
        """Spans on one baseline, from left to right, whose `start`, `middle` or `end` is at x."""
        spans = tuple(Span(printable(span.text), *span[1:]) for span in spans if span.text)
        whole = "".join(span.text for span in spans)
        self._written.append(whole)
        if typeface.is_covered(whole) and not right_to_left:
            self._flow(x, y, spans, anchor)
            return
        # Renderers pick one font for a whole run, so other scripts and emoji are placed piece by piece.
        pieces = [piece for span in spans for piece in _pieces(span, right_to_left)]
        if anchor == "middle" and len(pieces) > 1:
            x, anchor = x - sum(piece.width for piece in pieces) / 2, "start"
        outwards = -1 if anchor == "end" else 1
        for piece in pieces[::outwards]:
            if core := piece.text.strip(" "):
                gap = piece._replace(text=piece.text[::outwards].partition(core[::outwards])[0]).width
                gap += typeface.EMOJI_MARGIN * piece.size * bool(typeface.EMOJI.fullmatch(core))
                text = f"\u202b{core}\u202c" if right_to_left else core
                self._flow(x + outwards * gap, y, [piece._replace(text=text)], anchor)
            x += outwards * piece.width

    def svg(
        self, width: float, height: float, title: str, description: str = "", *, in_page: bool = False
    ) -> str:
        """The picture. One for a web page leaves its font and theme to that page's style sheet."""
        width, height = round(width), round(height)
        drawing = svgwrite.Drawing(size=(width, height), viewBox=f"0 0 {width} {height}", debug=False)
        drawing.attribs |= {
            "class": "wt",
            "font-family": typeface.FAMILY,
            "role": "group" if in_page else "img",
        }
        if in_page:
            drawing["aria-label"] = printable(f"{title}. {description}")
        else:
            drawing.set_desc(title=printable(title), desc=printable(description) or None)
            css = (
                typeface.font_css("".join(self._written)) + TEXT_CSS + "svg:root{max-width:100%;height:auto}"
            )
            if self._theme == "auto":
                css += f"@media(prefers-color-scheme:dark){{{theme_css('dark', '.wt')}}}"
            # svgwrite's own style element is CDATA, which HTML would not read.
            drawing.defs.add(_Mark("style", {}, css))
            drawing.add(drawing.rect(size=(width, height))).attribs |= self._fill("paper")
        drawing.add(self._body)
        return str(drawing.tostring())

    def _flow(self, x: float, y: float, spans: Sequence[Span], anchor: str) -> None:
        if not spans:
            return
        if len(spans) == 2 and spans[1].text.startswith(" "):
            # librsvg and resvg drop a space that starts a span, but keep one that ends the span before.
            spans = [spans[0]._replace(text=spans[0].text + " "), spans[1]._replace(text=spans[1].text[1:])]
        place = {"x": f"{x:.1f}", "y": f"{y:.1f}"} | ({"text-anchor": anchor} if anchor != "start" else {})
        text = self._parent.child("text", place | self._style(spans[0]), spans[0].text)
        for span in spans[1:]:
            text.child("tspan", {"font-weight": "400"} | self._style(span), span.text)

    def _style(self, span: Span) -> dict[str, str]:
        weight = {"font-weight": str(span.weight)} if span.weight != 400 else {}
        return {"font-size": f"{span.size:g}"} | weight | self._fill(span.ink)

    def _fill(self, ink: str) -> dict[str, str]:
        return {"fill": colour(ink, self._theme), "class": f"f-{ink}"}


def _pieces(span: Span, right_to_left: bool) -> list[Span]:
    if right_to_left or RIGHT_TO_LEFT.search(span.text):
        return [span]
    return [span._replace(text=part) for part in typeface.EMOJI.split(span.text) if part]
