"""The suffix-tree builder. Its result, a `networkx.DiGraph`, is what layout and every export read."""

from wordtree.tree.graph import DIRECTIONS, build_graph, sides_of, tree_data

__all__ = ["DIRECTIONS", "build_graph", "sides_of", "tree_data"]
