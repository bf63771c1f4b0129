"""Where everything in a word tree goes, as plain data. The keyword's centre is the origin."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from wordtree.common.checkpoints import checkpoint
from wordtree.draw.canvas import Span
from wordtree.draw.captions import marks_of, quoted, rest_of
from wordtree.index.schemes import scheme_of
from wordtree.languages.translator import Translator
from wordtree.tree import DIRECTIONS, sides_of

if TYPE_CHECKING:
    from networkx import DiGraph

BAR_WIDTH = 26
NOTE_SIZE = 12
FOOTNOTE_HEIGHT = 14
_SAMPLE_SIZE = 13.5
_QUOTATION_SIZE = 12.5
_COUNT_SIZE = 10.5
_EM = "\xa0" * 3
_LABEL_ROOM = 330
_LEAST_LEAF_ROOM = 240
_ROOT_ROOM = 380
# Grey words fill a side up to this far from the keyword.
SIDE_ROOM = 540
_NOTE_HEIGHT = 19
_AIR = 6
_SLIGHT = 0.12
_QUOTATION_ROOM = (280, 420)
STEP_WIDTH = 15
FLAG_PADDING = 4


@dataclass(frozen=True)
class Scale:
    """What sets sizes: the count of the largest branch, and the most hits that leave the keyword on a side."""

    largest: int
    total: int

    @classmethod
    def of(cls, graphs: Iterable["DiGraph[str]"]) -> "Scale":
        """One scale for some trees, so that they can be compared."""
        sides = [
            [graph.nodes[child]["count"] for child in graph[side]]
            for graph in graphs
            for side in sides_of(graph)
        ]
        return cls(max((max(counts) for counts in sides if counts), default=1), max([1, *map(sum, sides)]))

    def font_size(self, count: int) -> float:
        # In a tiny tree, two hits are not a headline.
        smallest = 14.5 if self.total > 12 else 17
        return round(smallest + (31 - smallest) * math.pow((count - 1) / max(self.largest - 1, 15), 0.55), 1)

    def thickness(self, count: int) -> float:
        return max(1.1, count * min(3, 120 / self.total, 48 / self.largest))


@dataclass
class Mark:
    """A label, or a note of what was cut, and the ribbon that leads to it.

    `x` is the edge nearest the keyword, `y` the height of the ribbon, and `outwards` is 1 to the right.
    """

    node: str
    parent: "Mark | None"
    outwards: int
    label: Span
    x: float
    is_note: bool = False
    footnotes: tuple[Span, ...] = ()
    """What was cut from a link in a chain. It goes under the label, so that the phrase stays on one line."""
    sample: Span | None = None
    count: Span | None = None
    flags: tuple[Span, ...] = ()
    """They follow the count."""
    is_stepped: bool = False
    """Whether words may lie between it and its parent."""
    thickness: float = 1
    y: float = 0
    source_y: float = 0
    height: float = 0
    fan: float = 0
    """How thick its children's ribbons are together."""
    children: list["Mark"] = field(default_factory=list)

    @property
    def width(self) -> float:
        """How far the label and its count reach. Children start from here."""
        flags = sum(flag.width + 3 * FLAG_PADDING for flag in self.flags)
        return max(self.label.width, BAR_WIDTH + 4 + self.count.width + flags if self.count else 0)

    @property
    def footnote_y(self) -> float:
        """The top of the footnotes."""
        return self.y + self.label.size * 0.6 + 14

    @property
    def far_x(self) -> float:
        return self.x + self.outwards * max(
            self.width, self.label.width + (self.sample.width if self.sample else 0)
        )

    @property
    def above(self) -> float:
        return _NOTE_HEIGHT / 2 if self.is_note else max(self.label.size * 0.66, self.thickness / 2) + 1

    @property
    def below(self) -> float:
        if self.is_note:
            return _NOTE_HEIGHT / 2
        return max(self.label.size * 0.6 + 14 + FOOTNOTE_HEIGHT * len(self.footnotes), self.thickness / 2) + 1


@dataclass(frozen=True)
class Layout:
    root: Span
    marks: list[Mark]
    """Parents come before their children."""
    left: float
    top: float
    right: float
    bottom: float


def lay_out(
    graph: "DiGraph[str]", say: Translator, scale: Scale | None = None, side_room: float = SIDE_ROOM
) -> Layout:
    scale = scale or Scale.of([graph])
    root = Span(graph.nodes[sides_of(graph)[0]]["text"], 40, "text", 600)
    root = root._replace(size=round(max(22, min(40, 40 * 300 / max(root.width, 1))))).within(_ROOT_ROOM)
    half = max(root.width, 84) / 2
    marks = []
    for side in sides_of(graph):
        outwards = DIRECTIONS[side] * (-1 if graph.graph["right_to_left"] else 1)
        stem = Mark(side, None, outwards, Span("", 0), outwards * (half + 4))
        marks += _placed(_measured(graph, stem, scale, say, half + side_room), 3 if len(graph) > 24 else 12)
    return Layout(
        root,
        marks,
        left=min([-half, *(mark.far_x for mark in marks)]),
        top=min([-34, *(mark.y - mark.above for mark in marks)]),
        right=max([half, *(mark.far_x for mark in marks)]),
        bottom=max([58, *(mark.y + mark.below for mark in marks)]),
    )


def _measured(graph: "DiGraph[str]", stem: Mark, scale: Scale, say: Translator, edge: float) -> list[Mark]:
    """One side's marks, parents first, with everything but their heights."""
    marks, stack = [], [stem]
    while stack:
        checkpoint()
        mark = stack.pop()
        marks.append(mark)
        children = [] if mark.is_note else list(graph[mark.node])
        if not children and mark is not stem:
            continue
        # A wide fan needs a longer run to stay a curve.
        reach = min(46 + 8 * len(children), 128) if mark is stem else min(30 + 5 * len(children), 96)
        reach += STEP_WIDTH * graph.graph["is_gist"]
        rest = rest_of(graph.nodes[mark.node], say)
        if rest and len(children) == 1 and mark is not stem:
            mark.footnotes, rest = tuple(Span(part, _COUNT_SIZE, "faint") for part in rest.split(" · ")), ""
        x = mark.x + mark.outwards * max([mark.width + reach, *(each.width + 14 for each in mark.footnotes)])
        mark.children = [_label(graph, child, mark, x, scale, say, edge) for child in children]
        if rest:
            mark.children.append(
                Mark(mark.node, mark, mark.outwards, Span(rest, NOTE_SIZE, "faint"), x, is_note=True)
            )
        stack += reversed(mark.children)
    return marks


def _label(
    graph: "DiGraph[str]", name: str, parent: Mark, x: float, scale: Scale, say: Translator, edge: float
) -> Mark:
    node, scheme = graph.nodes[name], scheme_of(graph.graph)
    keep_end = node["side"] == "before"
    ink, prevailing = scheme.verdict(node[scheme.name])
    size = scale.font_size(node["count"])
    room = _LABEL_ROOM if graph[name] else max(_LEAST_LEAF_ROOM, edge - abs(x))
    label = Span(node["text"], size, ink, 600 if size >= 19 else 400).within(room, keep_end=keep_end)
    sign = scheme.sign(prevailing) or scheme.word_for(prevailing, say) if prevailing else ""
    parts = [say.number(node["count"]), sign][:: parent.outwards]
    count = Span(" ".join(parts).strip(), _COUNT_SIZE, "faint").within(130)
    mark = Mark(
        name, parent, parent.outwards, label, x, count=count, thickness=scale.thickness(node["count"])
    )
    mark.flags = tuple(Span(words, _COUNT_SIZE, ink, 600) for words, ink in marks_of(node, say))
    mark.is_stepped = graph.graph["is_gist"]
    if "sample" not in node or _is_slight(graph, node["side"]):
        return mark
    if mark.is_stepped:
        room = min(max(edge + 80 - abs(x) - label.width, _QUOTATION_ROOM[0]), _QUOTATION_ROOM[1])
        words = quoted(node, room, lambda text: Span(text, _QUOTATION_SIZE).width, say)
        mark.sample = Span(_EM + words if parent.outwards > 0 else words + _EM, _QUOTATION_SIZE, "faint")
    elif label.text == node["text"]:
        room = min(max(edge - abs(x) - label.width, 110), 290)
        sample = Span(node["sample"], _SAMPLE_SIZE, "faint").within(room, keep_end=keep_end)
        gap = node["joint"][:3]
        mark.sample = sample._replace(text=gap + sample.text if parent.outwards > 0 else sample.text + gap)
    return mark


def _is_slight(graph: "DiGraph[str]", side: str) -> bool:
    """Whether a side has so few of a large tree's hits that it should take little of the picture."""
    going = {name: graph.nodes[name]["count"] - graph.nodes[name]["ended"] for name in sides_of(graph)}
    return bool(going[side] + 10 < _SLIGHT * max(going.values()))


def _placed(marks: list[Mark], air: float) -> list[Mark]:
    """Give each leaf a row, and set each parent level with the middle of its children."""
    for mark in reversed(marks):
        # Until the second pass, `y` is measured from the top of the mark's own band.
        top = 0.0
        for child in mark.children:
            child.source_y, top = top, top + child.height
        anchors = [
            child.source_y + child.y
            for child in mark.children
            if not child.is_note or child is mark.children[0]
        ]
        middle = (anchors[0] + anchors[-1]) / 2 if anchors else 0
        shift = max(mark.above - middle, 0)
        for child in mark.children:
            child.source_y += shift
        mark.y = middle + shift
        mark.height = max(top + shift, mark.y + mark.below) + (_AIR if len(mark.children) > 1 else 0)
        mark.height += _AIR if mark.footnotes else 0 if mark.is_note or mark.children else air
    stem = marks[0]
    tops = {id(stem): -stem.y}
    for mark in marks:
        top = tops[id(mark)]
        mark.y += top
        mark.fan = sum(child.thickness for child in mark.children if not child.is_note)
        edge = mark.y - mark.fan / 2
        for child in mark.children:
            tops[id(child)] = top + child.source_y
            child.source_y, edge = edge + child.thickness / 2, edge + child.thickness
    return marks[1:]
