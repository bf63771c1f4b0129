"""Word trees as figures, on one scale."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from wordtree.draw.canvas import Canvas
from wordtree.draw.layout import Layout, Scale, lay_out
from wordtree.draw.picture import paint_tree, reading_guide
from wordtree.languages.translator import Translator
from wordtree.reports.render.document import WIDTH, Figure
from wordtree.reports.render.figures import Figures
from wordtree.text.words import SOMEONE
from wordtree.tree import branch_words, sides_of

if TYPE_CHECKING:
    from networkx import DiGraph

# A tree must fit on one page with its heading, and its small words must stay legible.
_TALLEST = 1150
_WIDEST = WIDTH / 0.8


def tree_figures(panels: Sequence[tuple[str, Figures]]) -> list[Figure]:
    """A figure with its title for each selection that has a tree. Sizes agree, and the keywords line up."""
    panels = [(title, each) for title, each in panels if each.profile.graph is not None]
    graphs = [each.profile.graph.copy() for _, each in panels if each.profile.graph is not None]
    if not graphs:
        return []
    layouts = _fitted(graphs, panels[0][1].say)
    left, right = min(each.left for each in layouts), max(each.right for each in layouts)
    zoom = min(1, WIDTH / (right - left), _TALLEST / max(each.bottom - each.top for each in layouts))
    origin = (WIDTH - zoom * (left + right)) / 2
    return [
        Figure(
            title,
            _caption(figures, layout),
            partial(_paint, figures, graph, layout, origin, zoom),
            href=figures.href(),
        )
        for (title, figures), graph, layout in zip(panels, graphs, layouts, strict=True)
    ]


def _fitted(graphs: list["DiGraph[str]"], say: Translator) -> list[Layout]:
    """Lay the trees out, trimming whatever reaches farthest until they are narrow enough."""
    from networkx import descendants

    scale = Scale.of(graphs)
    layouts = [lay_out(graph, say, scale) for graph in graphs]
    while max(each.right for each in layouts) - min(each.left for each in layouts) > _WIDEST:
        marks = [(place, mark) for place, layout in enumerate(layouts) for mark in layout.marks]
        place, mark = max(marks, key=lambda each: abs(each[1].far_x))
        graph, stem = graphs[place], mark.parent.node if mark.parent else mark.node
        if stem in sides_of(graph):
            break
        if mark.sample:
            del graph.nodes[mark.node]["sample"]
        else:
            graph.nodes[stem]["hidden"] += sum(graph.nodes[child]["count"] for child in graph[stem])
            graph.remove_nodes_from(descendants(graph, stem))
        layouts[place] = lay_out(graph, say, scale)
    return layouts


def _caption(figures: Figures, layout: Layout) -> str:
    parts = [reading_guide(layout, figures.say)]
    if any(SOMEONE in mark.label.text + (mark.sample.text if mark.sample else "") for mark in layout.marks):
        parts.append(figures.say("@… stands for any handle, address or telephone"))
    return " · ".join(parts)


def _paint(
    figures: Figures,
    graph: "DiGraph[str]",
    layout: Layout,
    origin: float,
    zoom: float,
    canvas: Canvas,
    width: float,
) -> float:
    def linker(name: str, is_note: bool) -> dict[str, Any]:
        return (
            {}
            if is_note
            else {"href": figures.href_of_branch(graph.nodes[name]["side"], branch_words(graph, name))}
        )

    with canvas.group({"transform": f"translate({origin:.1f} {-zoom * layout.top:.1f}) scale({zoom:.4f})"}):
        paint_tree(canvas, graph, layout, figures.say, linker if figures.link else None)
    return zoom * (layout.bottom - layout.top)
