"""The suffix-tree builder. Its result, a `networkx.DiGraph`, is what layout and every export read."""

from wordtree.tree.graph import branch_words, build_graph, joint_of, sides_of, tree_data
from wordtree.tree.sides import DIRECTIONS, gist_gain, opens_as_gist

__all__ = [
    "DIRECTIONS",
    "branch_words",
    "build_graph",
    "gist_gain",
    "joint_of",
    "opens_as_gist",
    "sides_of",
    "tree_data",
]
