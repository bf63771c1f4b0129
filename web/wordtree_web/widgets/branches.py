"""What makes a tree in a page come alive: where each branch leads, and what it says to scripts and readers."""

import re
import zlib
from typing import TYPE_CHECKING, Any

from wordtree.api.browsing import joint_of, sides_of
from wordtree.draw.captions import rest_of, summary_of
from wordtree.languages.translator import Translator
from wordtree.options.query import Query
from wordtree_web.http import asked

if TYPE_CHECKING:
    from networkx import DiGraph

# A branch is known by its first words, so a long sentence need not all go into the address.
_LONGEST_STEP = 120
# So many of a family's wordings fit in one keyword.
_MOST_WORDS = 20


class Branches:
    def __init__(self, graph: "DiGraph[str]", query: Query, say: Translator) -> None:
        self._graph, self._query, self._say = graph, query, say
        self._paths = dict.fromkeys(sides_of(graph), "")
        self._keys = {side: side for side in self._paths}
        self._parents: dict[str, str] = {}
        for parent, child in graph.edges:
            node = graph.nodes[child]
            outwards = 1 if node["side"] == "after" else -1
            words = node["text"].split(" ")[::outwards]
            if len(node["text"]) > _LONGEST_STEP and not graph[child]:
                words = words[:8] if len(words) > 8 else [node["text"][::outwards][:20][::outwards]]
            self._parents[child] = parent
            steps = [self._paths[parent], " ".join(words[::outwards])][::outwards]
            self._paths[child] = joint_of(graph.graph["is_gist"]).join(filter(None, steps))
            # The same from one drawing to the next, even when a phrase comes apart or a family is worded anew.
            place = (
                (self._keys[parent], node["family"]) if "family" in node else (self._paths[parent], words[0])
            )
            first = " ".join([node["side"], *place]).casefold()
            self._keys[child] = f"{zlib.crc32(first.encode()):x}"

    def keep_order(self, keys: list[str], *, by_count: bool) -> None:
        """Leave branches in the order in which they are on the screen, with new ones after them.

        In order of count, one still overtakes another that it has far outgrown.
        """
        places = {key: place for place, key in enumerate(keys)}
        for parent in self._graph:
            children = sorted(
                self._graph[parent], key=lambda child: places.get(self._keys[child], len(places))
            )
            counts = {child: self._graph.nodes[child]["count"] for child in children}
            for place in range(1, len(children) if by_count else 0):
                while place and counts[children[place]] > 1.5 * counts[children[place - 1]] + 2:
                    children[place - 1], children[place] = children[place], children[place - 1]
                    place -= 1
            self._graph.remove_edges_from((parent, child) for child in children)
            self._graph.add_edges_from((parent, child) for child in children)

    def attributes(self, name: str, is_note: bool) -> dict[str, Any]:
        graph, node = self._graph, self._graph.nodes[name]
        if is_note:
            marks = {"data-key": f"{self._keys[name]}+", "data-parent": name}
            if not node["hidden"]:
                return marks
            skip = node["skipped"] + len(graph[name])
            href = self._link(name, skip if skip < node["forks"] else 0)
            return marks | {"href": href, "aria-label": f"{rest_of(node, self._say)} ({self._phrase(name)})"}
        summary = summary_of(node, graph.graph, self._say)
        return (
            {
                "href": self._link(name),
                "aria-label": f"{self._phrase(name)}: {summary}",
                "data-node": name,
                "data-parent": self._parents[name],
                "data-key": self._keys[name],
                "data-text": node["text"][:300],
                "data-path": self._paths[name][:600],
                "data-count": node["count"],
                "data-summary": summary,
            }
            | self._gist_attributes(node)
            | ({"aria-current": "true"} if "is_chosen" in node else {})
        )

    def _gist_attributes(self, node: dict[str, Any]) -> dict[str, str]:
        if "words" not in node:
            return {}
        return {
            "data-words": "|".join(
                re.sub(r"[*|]", " ", each) for each in [node["text"], *node["words"]][:_MOST_WORDS]
            )
        }

    def _link(self, name: str, skip: int = 0) -> str:
        return asked.link_to(self._query.on_branch(self._graph.nodes[name]["side"], self._paths[name], skip))

    def _phrase(self, name: str) -> str:
        side = self._graph.nodes[name]["side"]
        parts = [self._graph.nodes[side]["text"], self._paths[name]]
        return joint_of(self._graph.graph["is_gist"]).join(
            filter(None, parts if side == "after" else parts[::-1])
        )
