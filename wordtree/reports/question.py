"""What every analysis is asked: which posts, which keywords, and with which options."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from wordtree.common.arrays import Ints, ranges
from wordtree.common.errors import NoHitsError, WordtreeError
from wordtree.index.corpus import Corpus
from wordtree.index.hits import Hits
from wordtree.options import Group, Look
from wordtree.options.query import OF_HITS, Query
from wordtree.options.reports import Presentation
from wordtree.reports.render.method import Origin
from wordtree.stats.bag import Wanted
from wordtree.stats.profile import Depth, Profile
from wordtree.stats.selection import select
from wordtree.text.keyword import Keyword, parse_keyword


class Searchable(Protocol):
    """The part of `wordtree.Posts` that an analysis uses."""

    @property
    def corpus(self) -> Corpus: ...
    def corpus_about(self, keywords: Sequence[Keyword], query: Query) -> Corpus: ...
    def search(self, query: Query) -> Hits: ...
    def with_defaults(self, options: Mapping[str, Any], *groups: type[Group]) -> dict[str, Any]: ...
    def __len__(self) -> int: ...


class Question:
    def __init__(
        self, posts: Searchable, keywords: Sequence[str], options: Mapping[str, Any], depth: Depth
    ) -> None:
        self.posts, self.options = posts, options
        # A report's `rows` are its own, and do not suit the page that a link leads to.
        self.query, self.look = Query.of(None, {**options, "rows": None}), Look.pick(options)
        self.filters, self.counting = self.query.filters, self.query.counting
        self.keywords = [parse_keyword(each) for each in keywords]
        presentation = Presentation.pick(options)
        self.wanted = Wanted(self.keywords, presentation.show_authors)
        self.depth = replace(depth, tz=self.filters.tz, terms=presentation.terms)
        if not keywords and (needless := self.counting.changed().keys() & OF_HITS):
            raise WordtreeError(
                "{flag} is about a keyword's hits. Give one with -k.",
                flag=f"--{min(needless).replace('_', '-')}",
            )

    def corpus_of(self, posts: Searchable) -> Corpus:
        """An index that has at least the posts that the keywords may match."""
        return posts.corpus_about(self.keywords, self.query) if self.keywords else posts.corpus

    def profile(
        self,
        corpus: Corpus,
        keyword: Keyword | None,
        name: str = "",
        among: Ints | None = None,
        **search: Any,
    ) -> Profile:
        """The posts with a keyword `among` some rows. `search` has the filters that keep those rows."""
        selection, wanted = select(corpus, keyword, self.filters, self.counting, among), self.wanted
        if self.counting.stem and (hits := selection.hits):
            forms = np.unique(corpus.words[ranges(hits.first, hits.last - hits.first + 1)])
            wanted = replace(wanted, forms=corpus.keys["key"].gather(forms).to_list())
        typed = keyword.text if keyword else None
        query = replace(self.query, keyword=typed).where(**search)
        by_words = not name or bool(search.keys() & {"where", "lang"})
        return Profile(name or typed or "", selection, wanted, self.depth, query, by_words)

    def refuse_empty(self, profiles: Sequence[Profile]) -> None:
        """Raise `NoHitsError` if there is not one post among them all."""
        if any(len(each.selection) for each in profiles):
            return
        if not len(self.posts):
            raise NoHitsError("There are no posts yet. Add some, and try again.")
        if len(self.keywords) == 1:
            self.posts.search(
                replace(self.query, keyword=self.keywords[0].text)
            )  # its error says why, and suggests others
        if len(self.keywords) > 1:
            raise NoHitsError("No hits for any of the keywords. Try others, or fewer conditions.")
        raise NoHitsError("No posts meet these conditions. Try fewer.")

    def origin(self, *others: Searchable) -> Origin:
        total = sum(map(len, (self.posts, *others)))
        return Origin(Presentation.pick(self.options).source, total, self.query)
