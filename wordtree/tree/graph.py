"""Both sides of a word tree as one `networkx.DiGraph`, and that graph as plain data."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from wordtree.common.arrays import Ints, run_starts, tally
from wordtree.common.checkpoints import checkpoint
from wordtree.common.clock import time_zone
from wordtree.index.filters import moment
from wordtree.index.gist import STEP
from wordtree.index.hits import Hits
from wordtree.index.index import NO_AUTHOR, NO_TIME
from wordtree.index.schemes import SENTIMENT
from wordtree.options import Shape
from wordtree.tree.grow import Branch, Side
from wordtree.tree.marks import is_one_account, standing_of
from wordtree.tree.quotations import quotations
from wordtree.tree.sides import DIRECTIONS, grown_sides
from wordtree.tree.wording import Speller, reads_right_to_left

if TYPE_CHECKING:
    from networkx import DiGraph

_ORDERS: dict[str, Callable[[dict[str, Any]], float]] = {
    "count": lambda node: -node["count"],
    "alphabet": lambda node: 0,
    "sentiment": lambda node: SENTIMENT.net(node["sentiment"]),
}
_TOTALS = ("keyword", "hits", "posts", "copies", "sentiment")
_NODE_KEYS = ("text", "count", "ended", "hidden", "authors", "sample", "words", "standing", "one_account")


def build_graph(hits: Hits, shape: Shape) -> "DiGraph[str]":
    """A tree for each side, with the roots `after` and `before`, and edges that point away from the keyword.

    A node has `text`, `count`, `ended`, `hidden`, `authors`, its counts by label, and its `side`. It may have a
    `standing` or be `one_account`, a leaf may have a `sample`, and a gist's nodes have `words`. `graph.graph` has
    the totals.
    """
    from networkx import DiGraph

    builder = _Builder(hits, shape)
    graph: DiGraph[str] = DiGraph(**builder.totals())
    # Each hit's outermost node on each side, as its place in the graph.
    tips = [builder.add_side(graph, name, *grown) for name, grown in grown_sides(hits, shape).items()]
    if quoted := [node for node in graph.nodes.values() if "use" in node]:
        uses = np.array([node.pop("use") for node in quoted], int)
        for node, quotation in zip(quoted, quotations(hits.corpus, *uses.T), strict=True):
            node.update(quotation)
    if len(tips) == 2:
        names = list(graph)
        pairs, counts = tally(tips[0] * len(names) + tips[1])
        graph.graph["links"] = [
            (names[pair // len(names)], names[pair % len(names)], count)
            for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True)
        ]
    return graph


def sides_of(graph: "DiGraph[str]") -> list[str]:
    return [name for name in DIRECTIONS if name in graph]


def branch_words(graph: "DiGraph[str]", name: str) -> str:
    """The words between the keyword and the end of a node, in reading order, as `before` and `after` take them."""
    texts, side = [], graph.nodes[name]["side"]
    while name != side:
        texts.append(graph.nodes[name]["text"])
        name = next(graph.predecessors(name))
    return joint_of(graph.graph["is_gist"]).join(texts[:: -DIRECTIONS[side]])


def joint_of(is_gist: bool) -> str:
    """What is written between a node and the next."""
    return f" {STEP} " if is_gist else " "


def tree_data(graph: "DiGraph[str]") -> dict[str, Any]:
    """The tree as nested dicts, ready for JSON."""
    scheme = graph.graph["scheme"]
    data = {key: graph.graph[key] for key in (*_TOTALS, scheme)}
    data |= {"gist": True} if graph.graph["is_gist"] else {}
    nodes: dict[str, dict[str, Any]] = {
        name: {key: node[key] for key in (*_NODE_KEYS, "sentiment", scheme) if key in node} | {"children": []}
        for name, node in graph.nodes.items()
    }
    for parent, child in graph.edges:
        nodes[parent]["children"].append(nodes[child])
    return data | {side: nodes[side] for side in sides_of(graph)}


class _Builder:
    def __init__(self, hits: Hits, shape: Shape) -> None:
        self.hits, self.shape = hits, shape
        corpus = hits.corpus
        self.scheme = corpus.scheme(shape.colour)
        self.labels = {scheme: hits.labels(scheme) for scheme in (SENTIMENT, self.scheme)}
        self.authors = corpus.author[hits.rows]
        everything = np.arange(len(hits))
        self.root: dict[str, Any] = {"text": Speller(corpus).root(hits)} | self._counts(everything)
        self.root |= {"words": []} if hits.counting.gist else {}
        self.root |= {"one_account": True} if is_one_account(self.authors, hits.rows) else {}

    @property
    def is_coloured(self) -> bool:
        """Not if the model could read few of the posts. The user's own labels may well be few."""
        unscored = self.root[self.scheme.name].get("unscored", 0)
        return bool(self.hits.corpus.own_labels or 2 * unscored <= len(self.hits))

    def totals(self) -> dict[str, Any]:
        hits = self.hits
        posts = run_starts(hits.rows)
        times = hits.corpus.time[hits.rows]
        times = times[times != NO_TIME]
        zone = time_zone(hits.filters.tz)
        return {
            "keyword": hits.keyword.text,
            "hits": len(hits),
            "posts": len(posts),
            "copies": int(hits.copies[posts].sum()),
            **{scheme.name: self.root[scheme.name] for scheme in self.labels},
            "scheme": self.scheme.name,
            "is_coloured": self.is_coloured,
            "is_gist": bool(hits.counting.gist),
            "one_account": "one_account" in self.root,
            "unit": "posts" if hits.corpus.posts["_source"][int(hits.rows[0])] is None else "sentences",
            "dates": [moment(time, zone).date() for time in (times.min(), times.max())] if len(times) else [],
            "conditions": hits.filters.changed() | hits.counting.changed(),
            "right_to_left": reads_right_to_left(hits),
        }

    def add_side(self, graph: "DiGraph[str]", name: str, side: Side[Any], root: Branch) -> Ints:
        tips = np.zeros(len(self.hits), np.int64)
        first = len(graph)
        leaves: dict[str, Branch] = {}
        stack: list[tuple[str | None, Branch, dict[str, Any]]] = [(None, root, self.root)]
        while stack:
            checkpoint()
            parent, branch, node = stack.pop()
            tips[branch.hits] = len(graph)
            here = f"{name}-{len(graph) - first}" if parent else name
            graph.add_node(
                here,
                **node,
                side=name,
                ended=branch.ended,
                hidden=branch.hidden,
                forks=branch.forks,
                skipped=branch.skipped,
                **({"is_chosen": True} if branch.is_chosen else {}),
            )
            if parent:
                graph.add_edge(parent, here)
                leaves |= {} if branch.children else {here: branch}
            children = [(here, child, self._node(side, child)) for child in branch.children]
            stack += sorted(children, key=lambda child: self._place(child[2]), reverse=True)
        for leaf, sample in zip(
            leaves, side.samples([*leaves.values()], self.labels[self.scheme]), strict=True
        ):
            graph.nodes[leaf].update(sample)
        return tips

    def _place(self, node: dict[str, Any]) -> tuple[float, str, str]:
        return _ORDERS[self.shape.order](node), node["text"].casefold(), node["text"]

    def _node(self, side: Side[Any], branch: Branch) -> dict[str, Any]:
        checkpoint()
        node = side.wording(branch) | self._counts(branch.hits)
        if self.scheme == SENTIMENT and self.is_coloured:
            standing = standing_of(node["sentiment"], self.root["sentiment"])
            node |= {"standing": standing} if standing else {}
        # Where one account has most of the whole tree, that is said once.
        if "one_account" not in self.root and is_one_account(
            self.authors[branch.hits], self.hits.rows[branch.hits]
        ):
            node["one_account"] = True
        return node

    def _counts(self, hits: Ints) -> dict[str, Any]:
        authors = np.sort(self.authors[hits])
        known = len(run_starts(authors)) - int(authors[0] == NO_AUTHOR)
        by_label = {scheme.name: scheme.counts(codes[hits]) for scheme, codes in self.labels.items()}
        return {"count": len(hits), "authors": known or None} | by_label
