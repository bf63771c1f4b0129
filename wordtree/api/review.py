"""What a page needs to let people correct a model: labels to choose from, posts to label, and how it is doing."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from wordtree.api.posts import Posts
from wordtree.common.arrays import Ints
from wordtree.corrections import reviewing
from wordtree.corrections.corrector import Corrector
from wordtree.corrections.saved import SavedCorrections, lost_in_words
from wordtree.index.corpus import Corpus
from wordtree.index.corrections import rows_of
from wordtree.index.schemes import CATEGORY, SENTIMENT, category_scheme
from wordtree.options.query import Query
from wordtree.sentiment.custom.evaluation import Evaluation
from wordtree.sentiment.custom.examples import FEWEST
from wordtree.sentiment.custom.explanation import Explanation, explain
from wordtree.sentiment.custom.model import POLARITIES, OwnModel
from wordtree.sentiment.scores import WEAK_EVIDENCE
from wordtree.stats.selection import select
from wordtree.text.keyword import parse_keyword

__all__ = [
    "FEWEST",
    "WEAK_EVIDENCE",
    "Choices",
    "Corrector",
    "Evaluation",
    "OwnModel",
    "Review",
    "choices_for",
    "corrections_of",
    "explained",
    "labels_in",
    "lost_in_words",
    "review",
]

_corrected: WeakKeyDictionary[Corpus, dict[str, set[int]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Choices:
    """What a post can be corrected to."""

    scheme: str
    inks: dict[str, str]
    """Each label, and its ink."""
    corrected: set[int]
    """The keys of the posts that have been."""


@dataclass(frozen=True)
class Review:
    queue: list[dict[str, Any]]
    recent: list[dict[str, Any]]
    corrections: int
    can_retrain: bool
    agreement: Evaluation | None
    """How the model does on the corrections, if there are any."""


def labels_in(posts: Posts, scheme: str) -> tuple[str, ...] | None:
    """What a post can be corrected to in a scheme, or None if there is no such scheme."""
    return {SENTIMENT.name: POLARITIES, CATEGORY: posts.corpus.model_categories}.get(scheme)


def choices_for(posts: Posts, shown: Posts | None = None) -> Choices | None:
    """For the model's labels. A column's labels may stand in their place in the posts as they are `shown`."""
    corpus = posts.corpus
    scheme, labels = reviewing.teachable(corpus)
    if column := shown is not None and shown.corpus.own_labels:
        if column.scheme == SENTIMENT:
            return None
        scheme, labels = SENTIMENT.name, POLARITIES
    known = _corrected.setdefault(corpus, {})
    if scheme not in known:
        rows = np.arange(len(corpus.alive) if corpus.corrections.height else 0)
        known[scheme] = set(corpus.posts["_key"].gather(rows[corpus.corrected(rows, scheme)]))
    inks = (category_scheme(labels) if scheme == CATEGORY else SENTIMENT).inks
    return Choices(scheme, {label: inks.get(label, "neutral") for label in labels}, known[scheme])


def review(posts: Posts, saved: SavedCorrections, query: Query, size: int, *, at_random: bool) -> Review:
    """So many of a query's posts to label, and as many of the latest that were."""
    corpus = posts.corpus
    keyword = parse_keyword(query.keyword) if query.keyword else None
    rows = select(corpus, keyword, query.filters, query.counting).rows
    examples = reviewing.corrected_posts(corpus)
    return Review(
        _labelled(corpus, reviewing.to_review(corpus, rows, size, at_random=at_random)),
        _labelled(corpus, examples.table["row"].tail(size).reverse().to_numpy()),
        len(examples),
        len(examples) >= FEWEST and len(examples.labels) > 1,
        reviewing.measured(saved.model, saved.held_back, examples) if len(examples) else None,
    )


def explained(posts: Posts, key: int) -> tuple[dict[str, Any], Explanation] | None:
    """A post, and why its model labels it so."""
    rows = rows_of(posts.corpus, [key])
    if not len(rows):
        return None
    (post,) = _labelled(posts.corpus, rows[:1])
    return post, explain(posts.corpus.model_of(int(rows[0])), post["text"], post["lang"])


def corrections_of(posts: Posts) -> pl.DataFrame:
    return reviewing.corrections_table(posts.corpus)


def _labelled(corpus: Corpus, rows: Ints) -> list[dict[str, Any]]:
    posts = corpus.posts.select("_key", "text", "lang", "author")[rows]
    return posts.hstack(reviewing.labels_of(corpus, rows)).to_dicts()
