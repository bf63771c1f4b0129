"""Painting a laid-out tree, with its title and legend."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from wordtree.draw import typeface
from wordtree.draw.canvas import Canvas, Span, printable
from wordtree.draw.captions import facts_of, mix_of, summary_of, title_of
from wordtree.draw.layout import (
    BAR_WIDTH,
    FLAG_PADDING,
    FOOTNOTE_HEIGHT,
    NOTE_SIZE,
    SIDE_ROOM,
    STEP_WIDTH,
    Layout,
    Mark,
    lay_out,
)
from wordtree.index.gist import STEP
from wordtree.index.schemes import Scheme, firmness, scheme_of
from wordtree.languages.translator import Translator
from wordtree.options import Look

if TYPE_CHECKING:
    from networkx import DiGraph

MARGIN = 36
_NARROWEST = 720
_GAP = 6
# For a page: the attributes of a node's mark, or of its note, with `href` if it is a link.
Linker = Callable[[str, bool], dict[str, Any]]


def tree_svg(graph: "DiGraph[str]", look: Look, linker: Linker | None = None) -> str:
    """The whole picture. With a linker it is made to stand inside a web page, which has its own heading."""
    say, totals = Translator(look.locale), graph.graph
    # A page has the posts themselves beside the tree, and less room.
    layout = lay_out(graph, say, side_room=420 if linker else SIDE_ROOM)
    canvas = Canvas(look.theme)
    margin = 14 if linker else MARGIN
    width = max(layout.right - layout.left + 2 * margin, 0 if linker else _NARROWEST)
    title, facts = look.title or title_of(totals, say), " · ".join(facts_of(totals, say))
    y = margin if linker else _paint_heading(canvas, totals, title, facts, width, say)
    with canvas.moved((width - layout.left - layout.right) / 2, y - layout.top):
        paint_tree(canvas, graph, layout, say, linker)
    y += layout.bottom - layout.top
    if not linker:
        y = (
            _paint_lines(
                canvas, reading_guide(layout, say), y + 14, width, Span("", NOTE_SIZE, "faint"), " · "
            )
            - 10
        )
    description = f"{facts} · {mix_of(scheme_of(totals), totals[totals['scheme']], say)}"
    return canvas.svg(width, y + margin, title, description, in_page=linker is not None)


def reading_guide(layout: Layout, say: Translator) -> str:
    parts = [say("Size and thickness show the number of hits")]
    if any(mark.is_stepped for mark in layout.marks):
        parts.append(say("… steps over words, and a word stands for all its forms"))
    if any(mark.sample for mark in layout.marks):
        parts.append(say("Grey words are from one typical post"))
    if any(flag.ink != "amber" for mark in layout.marks for flag in mark.flags):
        parts.append(say("Worse and better compare a branch with the whole"))
    if len({mark.outwards for mark in layout.marks}) > 1:
        parts.append(say("Read each side on its own"))
    return " · ".join(parts)


def paint_tree(
    canvas: Canvas, graph: "DiGraph[str]", layout: Layout, say: Translator, linker: Linker | None = None
) -> None:
    """Paint the keyword at the canvas's origin, and its branches around it."""
    totals = graph.graph
    scheme, mirrored = scheme_of(totals), totals["right_to_left"]
    with canvas.group({"class": "wt-root"}):
        canvas.text(0, layout.root.size * 0.3, layout.root, anchor="middle", right_to_left=mirrored)
        width = max(layout.root.width, 84)
        canvas.bar(-width / 2, 26, width, 6, scheme.parts(totals[scheme.name]))
        canvas.text(0, 50, Span(say("{n} hit|{n} hits", n=totals["hits"]), 13, "faint"), anchor="middle")
    for mark in layout.marks:
        node = graph.nodes[mark.node]
        attributes = {"class": "wt-note" if mark.is_note else "wt-branch"}
        attributes |= linker(mark.node, mark.is_note) if linker else {}
        tooltip = None if linker or mark.is_note else f"{node['text']}: {summary_of(node, totals, say)}"
        href = attributes.pop("href", None)
        with canvas.group(attributes, href=href, tooltip=tooltip):
            if href:
                left, right = sorted((mark.x, mark.far_x))
                height = mark.above + mark.below - FOOTNOTE_HEIGHT * len(mark.footnotes)
                canvas.rect(left - 4, mark.y - mark.above, right - left + 8, height, None, 5)
            counts = node[scheme.name]
            _paint_ribbon(canvas, mark, scheme.parts(counts), firmness(counts))
            _paint_label(canvas, mark, scheme.parts(counts) if totals["is_coloured"] else [], mirrored)
        if mark.footnotes:
            attributes = {"class": "wt-note"} | (linker(mark.node, True) if linker else {})
            with canvas.group(href=(href := attributes.pop("href", None)), attributes=attributes):
                _paint_footnotes(canvas, mark, is_link=bool(href))


def legend_rows(
    scheme: Scheme, counts: Mapping[str, int], say: Translator, room: float
) -> list[list[tuple[str, Span]]]:
    """The ink and words of each entry of a legend, in rows that fit."""
    rows: list[list[tuple[str, Span]]] = []
    for label, ink in scheme.legend(counts).items():
        share = say.share(counts[label], sum(counts.values()))
        name = Span(scheme.word_for(label, say), 13).within(200).text
        entry = (ink, Span(f"{share} {name} {scheme.sign(label)}".rstrip(), 13, "plain"))
        if not rows or legend_width([*rows[-1], entry]) > room:
            rows.append([])
        rows[-1].append(entry)
    return rows


def legend_width(row: list[tuple[str, Span]]) -> float:
    return sum(words.width + 38 for _, words in row) - 20


def paint_legend(canvas: Canvas, row: list[tuple[str, Span]], x: float, y: float) -> None:
    for ink, words in row:
        canvas.rect(x, y - 10.5, 12, 12, ink, 3)
        canvas.text(x + 18, y, words)
        x += words.width + 38


def _paint_heading(
    canvas: Canvas, totals: Mapping[str, Any], title: str, facts: str, width: float, say: Translator
) -> float:
    room = width - 2 * MARGIN
    rows = legend_rows(scheme_of(totals), totals[totals["scheme"]], say, room)
    heading = Span(printable(title), 24, "text", 600)
    beside = len(rows) == 1 and heading.width + 40 + legend_width(rows[0]) <= room
    y = _paint_lines(canvas, title, MARGIN - 12, width, heading)
    if beside:
        paint_legend(canvas, rows[0], width - MARGIN - legend_width(rows[0]), y - 2)
    y = _paint_lines(canvas, facts, y + 6, width, Span("", 14, "faint"), " · ")
    for row in [] if beside else rows:
        y += 26
        paint_legend(canvas, row, MARGIN, y)
    return y + 26


def _paint_lines(
    canvas: Canvas, text: str, y: float, width: float, style: Span, separator: str = " "
) -> float:
    for line in typeface.wrapped(printable(text), width - 2 * MARGIN, style.size, style.weight, separator):
        y += style.size * 1.36
        canvas.text(MARGIN, y, style._replace(text=line))
    return y


def _paint_ribbon(canvas: Canvas, mark: Mark, parts: list[tuple[str, float]], firm: float) -> None:
    assert mark.parent is not None
    out = mark.outwards
    start, end = mark.parent.x + out * (mark.parent.width + _GAP), mark.x - out * _GAP
    if mark.is_stepped:
        canvas.text(end - out * (STEP_WIDTH / 2 - 2), mark.y + 1, Span(STEP, 14, "faint"), anchor="middle")
        end -= out * STEP_WIDTH
    # Steep ribbons are also set apart sideways, or each would thin to a hair. They nest like running lanes.
    rise = mark.source_y - mark.y
    lean = out * 0.9 * rise / math.hypot(rise, 0.6 * (end - start))
    lane = mark.source_y - mark.parent.y + math.copysign(mark.parent.fan / 4, rise)
    if mark.is_note:
        canvas.line(f"M{_curve(start, mark.source_y, end, mark.y, lean * lane)}", "neutral", dashed=True)
        return
    total, edge = sum(count for _, count in parts), -mark.thickness / 2
    for ink, count in parts:
        lower = edge + mark.thickness * count / total
        upper_side = _curve(start, mark.source_y + edge, end, mark.y + edge, lean * (lane + edge))
        lower_side = _curve(end, mark.y + lower, start, mark.source_y + lower, lean * (lane + lower))
        opacity = 0.85 if ink in ("neutral", "unscored") else round(0.32 + 0.32 * firm, 2)
        canvas.shape(f"M{upper_side}L{lower_side}Z", ink, opacity)
        edge = lower


def _paint_label(canvas: Canvas, mark: Mark, parts: list[tuple[str, float]], mirrored: bool) -> None:
    out, anchor = mark.outwards, "start" if mark.outwards > 0 else "end"
    baseline = mark.y + mark.label.size * 0.3
    spans = [mark.label, *([mark.sample] if mark.sample else [])]
    canvas.text(mark.x, baseline, *spans[::out], anchor=anchor, right_to_left=mirrored and not mark.is_note)
    if not mark.count:
        return
    y = baseline + mark.label.size * 0.26 + 5.5
    canvas.bar(min(mark.x, mark.x + out * BAR_WIDTH), y, BAR_WIDTH, 3, parts)
    x = mark.x + out * (BAR_WIDTH + 4) * bool(parts)
    canvas.text(x, y + 5.3, mark.count, anchor=anchor)
    x += out * mark.count.width
    for flag in mark.flags:
        near, x = x + out * FLAG_PADDING, x + out * (flag.width + 3 * FLAG_PADDING)
        canvas.rect(min(near, x), y - 4.6, abs(x - near), 12.6, flag.ink, 3.5)
        canvas.text((near + x) / 2, y + 5.3, flag._replace(ink="paper"), anchor="middle")


def _paint_footnotes(canvas: Canvas, mark: Mark, *, is_link: bool) -> None:
    width, height = max(span.width for span in mark.footnotes), FOOTNOTE_HEIGHT * len(mark.footnotes)
    if is_link:
        canvas.rect(
            min(mark.x, mark.x + mark.outwards * width) - 4, mark.footnote_y + 1, width + 8, height, None, 5
        )
    for line, span in enumerate(mark.footnotes, 1):
        y = mark.footnote_y + line * FOOTNOTE_HEIGHT - 3
        canvas.text(mark.x, y, span, anchor="start" if mark.outwards > 0 else "end")


def _curve(x0: float, y0: float, x1: float, y1: float, shift: float) -> str:
    reach = abs(x1 - x0) * 0.45
    middle = (x0 + x1) / 2 + max(-reach, min(shift, reach))
    return f"{x0:.1f} {y0:.1f}C{middle:.1f} {y0:.1f} {middle:.1f} {y1:.1f} {x1:.1f} {y1:.1f}"
