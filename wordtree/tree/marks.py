"""What a reader should know of a branch besides its size: that it stands out, or is mostly one voice."""

import math
from collections.abc import Mapping

import numpy as np

from wordtree.common.arrays import Ints, run_starts, tally
from wordtree.index.index import NO_AUTHOR
from wordtree.sentiment.scores import net_sentiment, scored_count

# A tree has dozens of branches, so two standard errors would mark some by chance.
_SURPRISE = 3
_WORTH_SAYING = 0.15
_FEWEST_SCORED = 8
_FEWEST_BY_ONE = 3


def standing_of(branch: Mapping[str, int], whole: Mapping[str, int]) -> str | None:
    """`worse` or `better`, if a branch's net sentiment is farther from the whole tree's than chance would put it."""
    some, all_of = scored_count(branch), scored_count(whole)
    if min(some, all_of - some) < _FEWEST_SCORED:
        return None
    usual = net_sentiment(whole)
    gap = net_sentiment(branch) - usual
    variance = (whole["negative"] + whole["positive"]) / all_of - usual**2
    # That of the mean of so many hits, drawn from the tree without putting any back.
    error = math.sqrt(max(variance, 0) / some * (all_of - some) / (all_of - 1))
    if abs(gap) < max(_SURPRISE * error, _WORTH_SAYING):
        return None
    return "worse" if gap < 0 else "better"


def is_one_account(authors: Ints, rows: Ints) -> bool:
    """Whether one author wrote most of the posts of some hits, and several of them."""
    authors = authors[run_starts(rows)]
    names, posts = tally(authors)
    most = int(np.max(posts[names != NO_AUTHOR], initial=0))
    return most >= _FEWEST_BY_ONE and 2 * most > len(authors)
