"""A report: for each keyword, the findings and their evidence."""

from collections.abc import Mapping, Sequence
from typing import Any

from wordtree.common.errors import WordtreeError
from wordtree.options import Shape
from wordtree.options.reports import REPORT_GROUPS, Reporting
from wordtree.reports.comparison import pair_data
from wordtree.reports.question import Question, Searchable
from wordtree.reports.render.contents import report_document
from wordtree.reports.render.document import Document, Link
from wordtree.reports.render.findings import findings_of
from wordtree.reports.result import Analysis, course_data, estimate_data, totals_data
from wordtree.stats.comparison import Contrast
from wordtree.stats.profile import Depth, Profile, with_best_trees

MAX_KEYWORDS = 12


def report(posts: Searchable, keywords: Sequence[str], options: Mapping[str, Any]) -> "Report":
    """A report on some keywords, or on all the posts. Raises `NoHitsError` if no keyword has a hit."""
    options = posts.with_defaults(options, *REPORT_GROUPS)
    keywords = list(dict.fromkeys(keywords))
    if len(keywords) > MAX_KEYWORDS:
        raise WordtreeError(
            "A report takes up to {most} keywords. Try several reports, or join some with |.",
            most=MAX_KEYWORDS,
        )
    reporting = Reporting.pick(options)
    depth = Depth(topics=reporting.topics, latest=reporting.latest, shape=Shape(rows=reporting.rows))
    question = Question(posts, keywords, options, depth)
    corpus = question.corpus_of(posts)
    profiles = [question.profile(corpus, each) for each in question.keywords] or [
        question.profile(corpus, None)
    ]
    question.refuse_empty(profiles)
    profiles = [best for each in profiles for best in with_best_trees([each])]
    return Report(question, Contrast(profiles, question.counting.count_copies))


class Report(Analysis):
    def __init__(self, question: Question, contrast: Contrast) -> None:
        super().__init__(question.look)
        self._question, self._contrast = question, contrast

    @property
    def missing(self) -> list[str]:
        """The keywords that have no hits."""
        return [each.name for each in self._contrast.groups if not len(each.selection)]

    def to_dict(self) -> dict[str, Any]:
        return {
            "keywords": [totals_data(each) | self._data(each) for each in self._contrast.groups],
            "pairs": [pair_data(pair, self.say) for pair in self._contrast.pairs],
        }

    def _data(self, profile: Profile) -> dict[str, Any]:
        if not len(profile.selection):
            return {}
        return {
            "findings": [{"title": card.title, "text": card.text} for card in findings_of(profile, self.say)],
            "emotions": {name: estimate_data("share", share) for name, share in profile.emotions.items()},
            **course_data(profile),
            "typical": [
                {"branch": each.phrase, "hits": each.hits, "text": each.text} for each in profile.quotes
            ],
        }

    def _document(self, link: Link | None) -> Document:
        return report_document(self._contrast, self._question.origin(), self.say, link)

    def __repr__(self) -> str:
        return f"<Report on {', '.join(repr(each.name) for each in self._contrast.groups)}>"
