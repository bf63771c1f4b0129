"""A search: match the keyword, filter, fold copies, and keep the chosen branch."""

from dataclasses import dataclass, replace

import numpy as np

from wordtree.arrays import Ints, Mask, run_starts
from wordtree.errors import NoHitsError, WordtreeError
from wordtree.index.corpus import Corpus
from wordtree.index.filters import passing
from wordtree.index.match import continues, find_keyword
from wordtree.options import Counting, Filters
from wordtree.text.copies import fold
from wordtree.text.keyword import Keyword, phrase_keys
from wordtree.text.words import POST_BREAK, SENTENCE_BREAK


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

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, kept: Mask | Ints) -> "Hits":
        return replace(
            self, first=self.first[kept], last=self.last[kept], rows=self.rows[kept], copies=self.copies[kept]
        )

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
        keys = phrase_keys([words])[0][::direction] if words else ()
        if words and not keys:
            raise WordtreeError(f"A branch is chosen by its words, and {words[:60]!r} has none. Try others.")
        return keys


class AbsentKeywordError(NoHitsError):
    """No post has the keyword, whatever the filters."""


def find_hits(corpus: Corpus, keyword: Keyword, filters: Filters, counting: Counting) -> Hits:
    """Search a corpus. Raises `NoHitsError` rather than give no hits."""
    first, last = find_keyword(corpus, keyword)
    rows = corpus.rows_at(first)
    matching = rows[run_starts(rows)]
    kept, copies = select_posts(corpus, matching, filters, count_copies=counting.count_copies)
    copies_by_row = np.full(corpus.posts.height, -1, np.int32)
    copies_by_row[kept] = copies
    hits = Hits(corpus, keyword, filters, counting, first, last, rows, copies_by_row[rows])
    hits = hits.only(hits.copies >= 0)
    for direction in (-1, 1):
        if path := hits.path(direction):
            known = corpus.keys.with_row_index().filter(corpus.keys["key"].is_in(path))
            ids = dict(zip(known["key"], known["index"], strict=True))
            steps: list[Ints | None] = [np.array([ids[key]] if key in ids else [], int) for key in path]
            hits = hits.only(continues(corpus, hits.edge(direction), direction, steps, hits.stop))
    if len(hits):
        return hits
    found = int(corpus.alive[matching].sum())
    if not found:
        raise AbsentKeywordError(f"No hits for “{keyword.text}”.")
    reason = "none has the chosen words beside it" if len(kept) else "the filters leave none"
    raise NoHitsError(
        f"No hits: “{keyword.text}” is in {found:,} post{'s' * (found > 1)}, but {reason}. Try fewer conditions."
    )


def select_posts(corpus: Corpus, rows: Ints, filters: Filters, *, count_copies: bool) -> tuple[Ints, Ints]:
    """Filter some rows, then fold them. Gives the rows that count, and how many were folded into each."""
    rows = passing(corpus, rows, filters)
    if count_copies:
        return rows, np.zeros(len(rows), np.int32)
    into = fold(corpus.signature[rows], corpus.foldable[rows], corpus.time[rows], corpus.repost[rows])
    sizes = np.bincount(into, minlength=len(rows))
    kept = np.flatnonzero(sizes)
    return rows[kept], sizes[kept] - 1
