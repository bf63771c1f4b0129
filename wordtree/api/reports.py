"""Trends, comparisons and reports by name, for an interface that treats them alike."""

from collections.abc import Mapping, Sequence
from typing import Any

from wordtree.api.posts import Posts
from wordtree.options.query import OF_HITS
from wordtree.options.reports import COMPARE_GROUPS, REPORT_GROUPS, TRENDS_GROUPS
from wordtree.reports.render.markup import STYLE_SHEET
from wordtree.reports.result import Analysis

__all__ = ["KINDS", "STYLE_SHEET", "Analysis", "analyse"]

# Each is a method of `Posts`, and takes these options.
KINDS = {"trends": TRENDS_GROUPS, "compare": COMPARE_GROUPS, "report": REPORT_GROUPS}


def analyse(kind: str, posts: Posts, keywords: Sequence[str], options: Mapping[str, Any]) -> Analysis:
    """Options about a keyword's hits are passed over where there is no keyword."""
    usable = {name: value for name, value in options.items() if keywords or name not in OF_HITS}
    analysis: Analysis = getattr(posts, kind)(*keywords[: 1 if kind == "trends" else None], **usable)
    return analysis
