"""A search: match the keyword, filter, fold copies, and keep the chosen branch."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordtree.common.arrays import Ints, Mask, run_starts
from wordtree.common.errors import NoHitsError, WordtreeError
from wordtree.index.corpus import Corpus
from wordtree.index.filters import apply_filters
from wordtree.index.folding import Folds, fold_copies
from wordtree.index.gist import Gist, Path
from wordtree.index.hit_filters import are_first_by_author, are_near, are_statements
from wordtree.index.index import NO_AUTHOR, NO_TIME
from wordtree.index.match import continues, find_keyword
from wordtree.index.schemes import SENTIMENT, Scheme
from wordtree.index.towards import feeling_towards
from wordtree.languages import N_
from wordtree.options import Counting, Filters
from wordtree.options.query import search_in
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
    folds: Folds
    gist: Gist
    places: Ints
    """Each hit's number among those of the `gist`."""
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

    def chosen(self, direction: int) -> str:
        """The words of the chosen branch on one side, in reading order."""
        return (self.counting.after if direction > 0 else self.counting.before) or ""

    def going_on(self, direction: int, path: tuple[str, ...]) -> "Hits":
        """Those that go on with exactly these keys, from the keyword outwards."""
        keys = self.corpus.keys["key"]
        known = keys.is_in(path).arg_true()
        ids = dict(zip(keys.gather(known), known, strict=True))
        steps: list[Ints | None] = [np.array([ids[key]] if key in ids else [], int) for key in path]
        return self.only(continues(self.corpus, self.edge(direction), direction, steps, self.stop))

    def in_gist(self, direction: int, path: Path) -> "Hits":
        """Those in one node of the gist tree."""
        return self.only(np.isin(self.places, self.gist.into(direction, path).hits))

    def seen_as(self, *, gist: bool) -> "Hits":
        """The same hits, for one kind of tree or the other. No branch may have been chosen."""
        return replace(self, counting=replace(self.counting, gist=gist))

    def with_gist(self, matching: Ints | None) -> "Hits":
        """The same, as all the hits of a gist tree of their own."""
        gist = Gist(self.corpus, self.first, self.last, self.rows, matching)
        return replace(self, gist=gist, places=np.arange(len(self)))

    def path(self, direction: int) -> tuple[str, ...]:
        """The keys of the chosen branch on one side, from the keyword outwards."""
        words = self.chosen(direction)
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
    among = _searches(corpus, filters, counting.count_copies)
    kept, copies, folds = _counted(corpus, matching, of_posts, among, counting.count_copies)
    copies_by_row = np.full(corpus.posts.height, -1, np.int32)
    copies_by_row[kept] = copies
    gist = Gist(corpus, first, last, rows, matching)
    hits = Hits(
        corpus, keyword, filters, counting, first, last, rows, copies_by_row[rows], folds, gist, first
    )
    hits = _filtered(hits.only(hits.copies >= 0), among)
    hits = _on_branch(hits.with_gist(matching))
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
    for direction in (-1, 1):
        if not ((path := hits.path(direction)) and len(hits)):
            continue
        if hits.counting.gist:
            families = hits.gist.path_of(direction, hits.chosen(direction))
            hits = hits.in_gist(direction, families) if families else hits.only(hits.places[:0])
        else:
            hits = hits.going_on(direction, path)
    return hits


def _filtered(hits: Hits, among: list["_Found"]) -> Hits:
    corpus, counting = hits.corpus, hits.counting
    for found in among:
        # A post may have the keyword twice, and be in the other search for only one of them.
        if found.hits is not None and found.hits.keyword == hits.keyword:
            hits = hits.only(np.isin(hits.first, found.hits.first))
    if counting.near:
        hits = hits.only(
            are_near(corpus, hits.first, hits.last, parse_keyword(counting.near), counting.within)
        )
    if counting.statements and len(hits):
        hits = hits.only(are_statements(corpus, hits.first, hits.last, corpus.languages(hits.rows)))
    if counting.towards and len(hits):
        labels, confidence = feeling_towards(corpus, hits.first, hits.last)
        wanted = [SENTIMENT.labels.index(each) for each in hits.filters.sentiment or SENTIMENT.labels]
        hits = replace(hits, towards=labels, towards_confidence=confidence).only(np.isin(labels, wanted))
    return hits.only(are_first_by_author(corpus, hits.rows)) if counting.once_per_author else hits


class _Found(NamedTuple):
    """The posts that a search counts, and how many were folded into each."""

    rows: Ints
    copies: Ints
    hits: Hits | None = None


def _searches(corpus: Corpus, filters: Filters, count_copies: bool) -> list[_Found]:
    """What each `among` finds."""
    if len(filters.among) > _MOST_AMONG:
        raise WordtreeError("The filters take at most {most} --among. Try fewer.", most=_MOST_AMONG)
    found = []
    for search in map(search_in, filters.among):
        counting = replace(search.counting, count_copies=count_copies)
        if search.keyword is None:
            found.append(_Found(*select_posts(corpus, search.filters, counting)[:2]))
            continue
        try:
            hits = find_hits(corpus, parse_keyword(search.keyword), search.filters, counting)
        except NoHitsError:
            found.append(_Found(np.empty(0, int), np.empty(0, int)))
        else:
            found.append(_Found(hits.rows, hits.copies, hits))
    return found


def _counted(
    corpus: Corpus, rows: Ints, filters: Filters, among: list[_Found], count_copies: bool
) -> tuple[Ints, Ints, Folds]:
    """Filter some rows, then fold them, unless another search has done so."""
    for found in among:
        rows = rows[np.isin(rows, found.rows)]
    rows = apply_filters(corpus, rows, filters)
    if among:
        return rows, among[0].copies[among[0].rows.searchsorted(rows)], Folds()
    if count_copies:
        return rows, np.zeros(len(rows), np.int32), Folds()
    into = fold_copies(corpus, rows)
    sizes = np.bincount(into, minlength=len(rows))
    kept = sizes > 0
    return rows[kept], sizes[kept] - 1, Folds(rows[~kept], rows[into[~kept]])


def select_posts(corpus: Corpus, filters: Filters, counting: Counting) -> tuple[Ints, Ints, Folds]:
    """The rows that count where there is no keyword, how many posts were folded into each, and which."""
    among = _searches(corpus, filters, counting.count_copies)
    rows, copies, folds = _counted(
        corpus, np.arange(corpus.posts.height), filters, among, counting.count_copies
    )
    kept = are_first_by_author(corpus, rows) if counting.once_per_author else slice(None)
    return rows[kept], copies[kept], folds


def passing(corpus: Corpus, filters: Filters) -> Ints:
    """The rows that pass the filters, copies included."""
    return select_posts(corpus, filters, Counting(count_copies=True))[0]
