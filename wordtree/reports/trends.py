"""Trends: what the posts are about, and what is changing."""

from collections.abc import Mapping
from typing import Any

from wordtree.common.cached import cached
from wordtree.options.reports import TRENDS_GROUPS, Trending
from wordtree.reports.question import Question, Searchable
from wordtree.reports.render.contents import trends_document
from wordtree.reports.render.document import Document, Link
from wordtree.reports.render.figures import why_no_hot_terms
from wordtree.reports.result import Analysis, course_data, totals_data
from wordtree.stats.collocations import background_of, collocates, similar_words
from wordtree.stats.profile import Depth, Profile
from wordtree.stats.selection import select
from wordtree.stats.terms import Term


def trends(posts: Searchable, keyword: str | None, options: Mapping[str, Any]) -> "Trends":
    """The trends of all the posts, or of those with a keyword. Raises `NoHitsError` if there are none."""
    options = posts.with_defaults(options, *TRENDS_GROUPS)
    trending = Trending.pick(options)
    depth = Depth(topics=trending.topics, latest=trending.latest)
    question = Question(posts, [] if keyword is None else [keyword], options, depth)
    # The whole index: the other posts are what a keyword's collocates are measured against.
    profile = question.profile(posts.corpus, next(iter(question.keywords), None))
    question.refuse_empty([profile])
    return Trends(question, profile)


class Trends(Analysis):
    def __init__(self, question: Question, profile: Profile) -> None:
        super().__init__(question.look)
        self._question, self._profile = question, profile

    @property
    def notes(self) -> list[str]:
        """Why a part is missing."""
        return [] if self._profile.hot else [why_no_hot_terms(self._profile, self.say)]

    def to_dict(self) -> dict[str, Any]:
        near, alike = ([term.to_dict() for term in terms] for terms in self._collocations)
        accounts = [each.to_dict(is_named=self._profile.wanted.handles) for each in self._profile.accounts]
        rest = {"collocates": near, "similar": alike, "accounts": accounts, "notes": self.notes}
        return totals_data(self._profile) | course_data(self._profile) | rest

    def _document(self, link: Link | None) -> Document:
        return trends_document(self._profile, *self._collocations, self._question.origin(), self.say, link)

    @cached
    def _collocations(self) -> tuple[list[Term], list[Term]]:
        question, selection = self._question, self._profile.selection
        if selection.hits is None:
            return [], []
        everything = select(selection.corpus, None, question.filters, question.counting)
        bag, limit = background_of(selection, everything, self._profile.wanted), question.depth.terms
        return collocates(selection, bag, limit), similar_words(selection.hits, everything, bag, limit)

    def __repr__(self) -> str:
        return f"<Trends of {len(self._profile.selection):,} posts>"
