"""Which branch of a gist tree each hit is in.

`vocabulary` sorts the posts' words into families, `units` finds their uses, phrases and negations included,
`weights` says how much each tells, and `branches` shares the hits out among them.
"""

from wordtree.index.gist.branches import STEP, Gist, Path, Steps

__all__ = ["STEP", "Gist", "Path", "Steps"]
