"""A search: match the keyword, filter, fold copies, and keep the chosen branch."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask, run_starts
from wordtree.common.errors import NoHitsError, WordtreeError
from wordtree.index.corpus import Corpus
from wordtree.index.filters import apply_filters
from wordtree.index.hit_filters import are_near, are_statements
from wordtree.index.index import NO_AUTHOR, NO_TIME
from wordtree.index.match import continues, find_keyword
from wordtree.index.schemes import SENTIMENT, Scheme
from wordtree.index.towards import feeling_towards
from wordtree.languages import N_
from wordtree.options import Counting, Filters
from wordtree.options.query import search_in
from wordtree.text.copies import fold
from wordtree.text.keyword import Keyword, parse_keyword, phrase_keys
from wordtree.text.words import POST_BREAK, SENTENCE_BREAK

_MOST_AMONG = 10


@dataclass(frozen=True)
class Hits:
    """Where a keyword stands. Each array has an item for every hit, in the order of the posts."""

    corpus: Corpus
    keyword: Keyword
    filters: Filters
    counting: Counting
    first: Ints
    last: Ints
    rows: Ints
    copies: Ints
    """How many posts were folded into the hit's post."""
    towards: NDArray[np.uint8] | None = None
    """The feeling towards the keyword, where that was asked for in place of the post's."""
    towards_confidence: NDArray[np.float32] | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, kept: Mask | Ints) -> "Hits":
        arrays = {name: value[kept] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, **arrays)  # type: ignore[arg-type]

    def labels(self, scheme: Scheme = SENTIMENT) -> NDArray[np.uint8]:
        if scheme == SENTIMENT and self.towards is not None:
            return self.towards
        return self.corpus.labels(self.rows, scheme)

    @property
    def stop(self) -> int:
        """The weakest break that ends a branch."""
        return POST_BREAK if self.counting.across_sentences else SENTENCE_BREAK

    def edge(self, direction: int) -> Ints:
        """The positions from which one side's branches grow."""
        return self.last if direction > 0 else self.first

    def path(self, direction: int) -> tuple[str, ...]:
        """The keys of the chosen branch on one side, from the keyword outwards."""
        words = self.counting.after if direction > 0 else self.counting.before
        keys = phrase_keys(words)[::direction] if words else ()
        if words and not keys:
            raise WordtreeError(
                "A branch is chosen by its words, and {value} has none. Try others.", value=repr(words[:60])
            )
        return keys


class AbsentKeywordError(NoHitsError):
    """No post has the keyword, whatever the filters."""


def find_hits(corpus: Corpus, keyword: Keyword, filters: Filters, counting: Counting) -> Hits:
    """Search a corpus. Raises `NoHitsError` rather than give no hits."""
    first, last = find_keyword(corpus, keyword, stem=counting.stem, match_case=counting.match_case)
    rows = corpus.rows_at(first)
    matching = rows[run_starts(rows)]
    # The user's own labels are of whole posts, and no clause overrules them.
    by_hit = counting.towards and not (corpus.own_labels and corpus.own_labels.scheme == SENTIMENT)
    counting = replace(counting, towards=by_hit)
    of_posts = replace(filters, sentiment=()) if by_hit else filters
    kept, copies = select_posts(corpus, matching, of_posts, count_copies=counting.count_copies)
    copies_by_row = np.full(corpus.posts.height, -1, np.int32)
    copies_by_row[kept] = copies
    hits = Hits(corpus, keyword, filters, counting, first, last, rows, copies_by_row[rows])
    hits = _filtered(_on_branch(hits.only(hits.copies >= 0)))
    if by_hit and len(hits):
        labels, confidence = feeling_towards(corpus, hits.first, hits.last)
        hits = replace(hits, towards=labels, towards_confidence=confidence)
        hits = hits.only(
            np.isin(labels, [SENTIMENT.labels.index(each) for each in filters.sentiment or SENTIMENT.labels])
        )
    if len(hits):
        return hits
    found = int(corpus.alive[matching].sum())
    if not found:
        raise AbsentKeywordError("No hits for “{keyword}”.", keyword=keyword.text)
    message = N_(
        "No hits: “{keyword}” is in {n} post, but the conditions leave none. Try fewer.|"
        "No hits: “{keyword}” is in {n} posts, but the conditions leave none. Try fewer."
    )
    if (filters.since or filters.until) and (corpus.time[matching] == NO_TIME).all():
        message = N_(
            "No hits: “{keyword}” is in {n} post, but no date was read for any. Try --time-column.|"
            "No hits: “{keyword}” is in {n} posts, but no date was read for any. Try --time-column."
        )
    elif filters.author and (corpus.author[matching] == NO_AUTHOR).all():
        message = N_(
            "No hits: “{keyword}” is in {n} post, but no author was read for any. Try --author-column.|"
            "No hits: “{keyword}” is in {n} posts, but no author was read for any. Try --author-column."
        )
    raise NoHitsError(message, keyword=keyword.text, n=found)


def _on_branch(hits: Hits) -> Hits:
    keys = hits.corpus.keys["key"]
    for direction in (-1, 1):
        if path := hits.path(direction):
            known = keys.is_in(path).arg_true()
            ids = dict(zip(keys.gather(known), known, strict=True))
            steps: list[Ints | None] = [np.array([ids[key]] if key in ids else [], int) for key in path]
            hits = hits.only(continues(hits.corpus, hits.edge(direction), direction, steps, hits.stop))
    return hits


def _filtered(hits: Hits) -> Hits:
    corpus, counting = hits.corpus, hits.counting
    if counting.near:
        hits = hits.only(
            are_near(corpus, hits.first, hits.last, parse_keyword(counting.near), counting.within)
        )
    if counting.statements and len(hits):
        hits = hits.only(are_statements(corpus, hits.first, hits.last, corpus.languages(hits.rows)))
    return hits


def passing(corpus: Corpus, rows: Ints, filters: Filters) -> Ints:
    """Those of the rows that pass the filters."""
    if len(filters.among) > _MOST_AMONG:
        raise WordtreeError("The filters take at most {most} --among. Try fewer.", most=_MOST_AMONG)
    for search in map(search_in, filters.among):
        if search.keyword is None:
            found = passing(corpus, np.arange(corpus.posts.height), search.filters)
        else:
            unfolded = replace(search.counting, count_copies=True)
            try:
                found = find_hits(corpus, parse_keyword(search.keyword), search.filters, unfolded).rows
            except NoHitsError:
                found = rows[:0]
        rows = rows[np.isin(rows, found)]
    return apply_filters(corpus, rows, filters)


def select_posts(corpus: Corpus, rows: Ints, filters: Filters, *, count_copies: bool) -> tuple[Ints, Ints]:
    """Filter some rows, then fold them. Gives the rows that count, and how many were folded into each."""
    rows = passing(corpus, rows, filters)
    if count_copies:
        return rows, np.zeros(len(rows), np.int32)
    into = fold(corpus.signature[rows], corpus.foldable[rows], corpus.time[rows], corpus.repost[rows])
    sizes = np.bincount(into, minlength=len(rows))
    kept = np.flatnonzero(sizes)
    return rows[kept], sizes[kept] - 1
