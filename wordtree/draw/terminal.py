"""Trees and concordance lines as text for a terminal."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import polars as pl
from click import style, unstyle
from wcwidth import wcswidth

from wordtree.draw.canvas import printable
from wordtree.draw.captions import facts_of, marks_of, mix_of, quoted, rest_of
from wordtree.draw.typeface import shortened
from wordtree.index.concordance import Lines
from wordtree.index.gist import STEP
from wordtree.index.schemes import SENTIMENT, scheme_of
from wordtree.languages.translator import Translator
from wordtree.tree import sides_of

if TYPE_CHECKING:
    from networkx import DiGraph

# From the 256 colours, those that can be read on both a light and a dark background.
_COLOURS = {
    "negative": 166, "leaning-negative": 173, "positive": 33, "leaning-positive": 68, "faint": 244, "neutral": 248,
    "unscored": 187, "violet": 135, "green": 35, "amber": 172, "pink": 169, "teal": 37, "brown": 137,
}  # fmt: skip
_MIRROR = str.maketrans("├└", "┤┘")
_SIDE_BY_SIDE = 110


def tree_text(graph: "DiGraph[str]", columns: int, say: Translator) -> str:
    """The tree with colour codes: its sides face each other if there is room, or else one follows the other."""
    totals = graph.graph
    scheme = scheme_of(totals)
    heading = [printable(" · ".join(facts_of(totals, say)))]
    if totals["is_coloured"]:
        counts = totals[scheme.name]
        bar = "".join(_paint("━" * round(24 * n / totals["hits"]), ink) for ink, n in scheme.parts(counts))
        heading.append(f"{bar} {printable(mix_of(scheme, counts, say))}")
    sides = sides_of(graph)[::-1]
    room = (columns - 3) // 2 if len(sides) == 2 and columns >= _SIDE_BY_SIDE else columns - 1
    drawn = [list(_side_lines(graph, side, room, say)) for side in sides]
    if sides[0] == "before":
        widest = max(_cells(unstyle(line)) for line in drawn[0])
        drawn[0] = [" " * (widest - _cells(unstyle(line))) + line for line in drawn[0]]
        if room < columns - 1:
            drawn = [
                [f"{left or ' ' * widest}  {right}" for left, right in zip_longest(*drawn, fillvalue="")]
            ]
    return "\n\n".join("\n".join(lines) for lines in [heading, *drawn])


def concordance_text(lines: Lines, columns: int) -> Iterator[str]:
    """Lines with colour codes, aligned on the keyword, a batch at a time."""
    margin = middle = 0
    # All the batches share their widths, so those are found first.
    for batch in lines:
        margin = max([margin, *map(_cells, _places(batch, columns).values())])
        middle = max([middle, *(_cells(_one_line(match)) for match in batch["match"].unique())])
    for batch in lines:
        yield "\n".join(_aligned(batch, columns, margin, min(middle, max(columns // 3, 8))))


def _origins(lines: pl.DataFrame) -> Iterable[tuple[Any, ...]]:
    is_prose = lines.columns[-2:] == ["source", "place"]
    return lines.select("source", "place").iter_rows() if is_prose else [(None, None)] * lines.height


def _places(lines: pl.DataFrame, columns: int) -> dict[tuple[Any, ...], str]:
    """The words for each place in a document."""
    return {
        (source, place): shortened(
            _one_line(f"{PurePath(source).name}, {place or ''}"), columns // 4, _cells, keep_end=True
        )
        for source, place in set(_origins(lines))
        if source
    }


def _aligned(lines: pl.DataFrame, columns: int, margin: int, middle: int) -> Iterator[str]:
    room = max((columns - margin - middle - 4) // 2, 8)
    places, rows = _places(lines, columns), lines.select("before", "match", "after", "sentiment").iter_rows()
    for origin, (before, match, after, label) in zip(_origins(lines), rows, strict=True):
        place = places.get(origin, "")
        before = shortened(_one_line(before).lstrip(), room, _cells, keep_end=True)
        match = shortened(_one_line(match), middle, _cells)
        after = shortened(_one_line(after).rstrip(), room + middle - _cells(match), _cells)
        ink = label if SENTIMENT.sign(label) else "plain"
        sign = _paint(SENTIMENT.sign(label) or ("·" if label == "neutral" else "?"), ink)
        gap = " " * (bool(margin) + margin - _cells(place) + room - _cells(before))
        yield f"{sign} {_paint(place, 'faint') if place else ''}{gap}{before}{_paint(match, ink, bold=True)}{after}"


def _side_lines(graph: "DiGraph[str]", side: str, room: int, say: Translator) -> Iterator[str]:
    backwards = side == "before"
    yield style(shortened(printable(graph.nodes[side]["text"]), room, _cells), bold=True)
    stack = _below(graph, side, "", say)
    while stack:
        name, rail, indent, note = stack.pop()
        parts = [_paint(rail.translate(_MIRROR)[::-1] if backwards else rail, "faint")]
        left = max(room - len(rail), 24)
        if note:
            parts.append(_paint(note, "faint"))
        else:
            parts += _label(graph, name, left, say)
            stack += _below(graph, name, indent, say) if graph[name] else []
        yield " ".join(parts[::-1] if backwards else parts)


def _label(graph: "DiGraph[str]", name: str, room: int, say: Translator) -> list[str]:
    """The parts of a branch's row, from the keyword outwards."""
    node, scheme, is_gist = graph.nodes[name], scheme_of(graph.graph), graph.graph["is_gist"]
    backwards = node["side"] == "before"
    ink, prevailing = scheme.verdict(node[scheme.name])
    count = [say.number(node["count"]) + scheme.sign(prevailing), *[STEP] * is_gist]
    flags = [_paint(f"[{words}]", ink) for words, ink in marks_of(node, say)]
    parts = [*(_paint(each, "faint") for each in count), *flags]
    room -= sum(_cells(unstyle(each)) + 1 for each in parts) + 1
    text = shortened(printable(node["text"]), max(room, 12), _cells, keep_end=backwards)
    parts.insert(len(count), _paint(text, ink, bold=node["count"] > 1))
    room -= _cells(text) + 1
    if "sample" in node and is_gist and room > 24:
        parts.append(_paint(quoted(node, room, _cells, say), "faint"))
    elif "sample" in node and not is_gist and room > 8:
        parts.append(_paint(shortened(printable(node["sample"]), room, _cells, keep_end=backwards), "faint"))
    return parts


def _below(graph: "DiGraph[str]", name: str, indent: str, say: Translator) -> list[tuple[str, str, str, str]]:
    """The rows under a node, last first: each one's node, its rail, its children's indent, and its note."""
    rest = rest_of(graph.nodes[name], say)
    rows = [(child, "") for child in graph[name]] + ([(name, rest)] if rest else [])
    return [
        (child, indent + ("├─" if place else "└─"), indent + ("│  " if place else "   "), note)
        for place, (child, note) in enumerate(reversed(rows))
    ]


def _paint(text: str, ink: str, *, bold: bool = False) -> str:
    return style(text, fg=_COLOURS.get(ink), bold=bold or None)


def _cells(text: str) -> int:
    return len(text) if text.isascii() else max(int(wcswidth(text)), 0)


def _one_line(text: str) -> str:
    return printable(text.replace("\r\n", " ")).replace("\u2028", " ").replace("\u2029", " ")
