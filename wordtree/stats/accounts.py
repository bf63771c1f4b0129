"""Who is talking: the accounts with the most posts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wordtree.index.index import NO_AUTHOR
from wordtree.stats.selection import Mix, Selection


@dataclass(frozen=True)
class Account:
    name: str
    posts: int
    share: float
    mix: Mix

    def to_dict(self, *, is_named: bool) -> dict[str, Any]:
        return {
            "author": self.name if is_named else None,
            "posts": self.posts,
            "share": round(self.share, 5),
        } | self.mix


def top_accounts(selection: Selection, limit: int) -> list[Account]:
    """Those with two posts or more. Ties go by name."""
    corpus = selection.corpus
    authors = corpus.author[selection.rows]
    counts = np.bincount(authors, minlength=limit + 1)
    counts[NO_AUTHOR] = 0
    leading = np.flatnonzero(counts >= max(np.partition(counts, -limit)[-limit], 2))
    leading = leading[corpus.authors["author"].gather(leading).arg_sort().to_numpy()]
    accounts = []
    for author in leading[np.argsort(-counts[leading], kind="stable")[:limit]]:
        posts = np.flatnonzero(authors == author)
        name = corpus.posts["author"][int(selection.rows[posts[0]])].strip()
        accounts.append(Account(name, len(posts), len(posts) / len(selection), selection.mix(posts)))
    return accounts
