"""Word trees as figures, on one scale."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from wordtree.draw.canvas import Canvas
from wordtree.draw.layout import Layout, Scale, lay_out
from wordtree.draw.picture import paint_tree, reading_guide
from wordtree.draw.reports.document import WIDTH, Figure
from wordtree.draw.reports.figures import Figures
from wordtree.insight.handles import SOMEONE
from wordtree.insight.quotes import branch_words

# A tree must fit on one page with its heading.
_TALLEST = 1150


def tree_figures(panels: Sequence[tuple[str, Figures]]) -> list[Figure]:
    """A figure with its title for each selection that has a tree. Sizes agree, and the keywords line up."""
    graphs = [(title, each, each.profile.graph) for title, each in panels if each.profile.graph is not None]
    if not graphs:
        return []
    scale = Scale.of(graph for *_, graph in graphs)
    layouts = [lay_out(graph, each.say, scale) for _, each, graph in graphs]
    left, right = min(each.left for each in layouts), max(each.right for each in layouts)
    zoom = min(1, WIDTH / (right - left), _TALLEST / max(each.bottom - each.top for each in layouts))
    origin = (WIDTH - zoom * (left + right)) / 2
    return [
        Figure(
            title,
            _caption(figures, layout),
            partial(_paint, figures, layout, origin, zoom),
            href=figures.href(),
        )
        for (title, figures, _), layout in zip(graphs, layouts, strict=True)
    ]


def _caption(figures: Figures, layout: Layout) -> str:
    parts = [reading_guide(layout, figures.say)]
    if any(SOMEONE in mark.label.text + (mark.sample.text if mark.sample else "") for mark in layout.marks):
        parts.append(figures.say("@… stands for any handle"))
    return " · ".join(parts)


def _paint(
    figures: Figures, layout: Layout, origin: float, zoom: float, canvas: Canvas, width: float
) -> float:
    graph = figures.profile.graph
    assert graph is not None

    def linker(name: str, is_note: bool) -> dict[str, Any]:
        words = branch_words(graph, name)
        branch = {} if SOMEONE in words else {graph.nodes[name]["side"]: words}
        return {} if is_note else {"href": figures.href(**branch)}

    with canvas.group({"transform": f"translate({origin:.1f} {-zoom * layout.top:.1f}) scale({zoom:.4f})"}):
        paint_tree(canvas, graph, layout, figures.say, linker if figures.link else None)
    return zoom * (layout.bottom - layout.top)
