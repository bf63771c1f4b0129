"""Reports, trends and comparisons, as the library gives them: insight's figures, joined to their documents."""

from wordtree.analysis.comparing import COMPARE_GROUPS, Comparison, compare
from wordtree.analysis.question import OF_HITS
from wordtree.analysis.reporting import REPORT_GROUPS, Report, report
from wordtree.analysis.result import FORMATS, Analysis
from wordtree.analysis.trending import TRENDS_GROUPS, Trends, trends

__all__ = [
    "COMPARE_GROUPS",
    "FORMATS",
    "OF_HITS",
    "REPORT_GROUPS",
    "TRENDS_GROUPS",
    "Analysis",
    "Comparison",
    "Report",
    "Trends",
    "compare",
    "report",
    "trends",
]
