"""Where the posts of a `Posts` come from before they are indexed: a table in memory, or a collection."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Protocol

import polars as pl

from wordtree.arrays import copied_rows
from wordtree.errors import WordtreeError
from wordtree.index.corpus import Corpus
from wordtree.options import Reading
from wordtree.read import Input, expand, read_batches, settled, superseded
from wordtree.read.table import joined
from wordtree.store import Collection, is_collection
from wordtree.store.adding import batches_of
from wordtree.text.keyword import Keyword, either_of

SAMPLED_POSTS = 30_000


class Unindexed(Protocol):
    def __len__(self) -> int: ...

    def table(self) -> pl.DataFrame: ...

    def sample(self) -> pl.DataFrame:
        """Enough posts to suggest a word from."""
        ...

    def index(self, empty: Corpus, about: Sequence[Keyword] = ()) -> Corpus:
        """Fill a corpus with all the posts, or with at least those that match one of some keywords."""
        ...


def open_inputs(
    inputs: Sequence[Input],
    reading: Reading,
    *,
    most: int | None = None,
    lasting_keys: bool = True,
    retrained: bool = False,
    about: Keyword | None = None,
) -> Unindexed:
    """Read the inputs, refusing more than `most` posts. Keys need not last if nothing will be stored under them.

    With `about`, files are searched as they are read, and can answer for that keyword alone.
    """
    items = expand(inputs)
    collections = [item for item in items if isinstance(item, Path) and is_collection(item)]
    if len(items) == len(collections) == 1:
        return _Stored(collections[0], retrained)
    batches = (
        batches_of(items, reading) if collections else read_batches(items, reading, lasting_keys=lasting_keys)
    )
    if about:
        return _sifted(batches, about)
    held, count = [], 0
    for batch in batches:
        held.append(batch)
        count += batch.height
        if most and count > most:
            raise WordtreeError(f"That is more than {most:,} posts. Try giving the file to `wordtree serve`.")
    return _Read(settled(held))


def _sifted(batches: Iterable[pl.DataFrame], keyword: Keyword) -> "_Read":
    """Only the posts that may match, so that memory grows with those and not with the files."""
    versions, kept = [], []
    opening: list[pl.DataFrame] = []
    for batch in batches:
        matching = keyword.may_match(batch["text"])
        versions.append(batch.select("_key", "_version", matching=matching))
        kept.append(copied_rows(batch, matching.arg_true().to_numpy()))
        if sum(each.height for each in opening) < SAMPLED_POSTS:
            opening.append(batch)
    every = pl.concat(versions)
    return _Read(joined(kept).filter(~superseded(every).filter(every["matching"])), settled(opening))


@dataclass(frozen=True)
class _Read:
    posts: pl.DataFrame
    opening: pl.DataFrame | None = None
    """The first of all the posts, when `posts` are only some."""

    def __len__(self) -> int:
        return self.posts.height

    def table(self) -> pl.DataFrame:
        return self.posts

    def sample(self) -> pl.DataFrame:
        posts = self.posts if self.opening is None else self.opening
        return posts.gather_every(posts.height // SAMPLED_POSTS + 1)

    def index(self, empty: Corpus, about: Sequence[Keyword] = ()) -> Corpus:
        if not about or self.opening is not None:  # all are wanted, or they are sifted already
            return empty.with_posts(self.posts)
        return empty.with_posts(self.posts.filter(either_of(about).may_match(self.posts["text"])))


@dataclass(frozen=True)
class _Stored:
    path: Path
    retrained: bool
    """A retrained model's scores are not stored, since `add` and `serve` would put back those of its origin."""

    def __post_init__(self) -> None:
        Collection(self.path).close()  # a file that is no collection is refused now, not at the first search

    def __len__(self) -> int:
        with Collection(self.path) as collection:
            return len(collection)

    def table(self) -> pl.DataFrame:
        with Collection(self.path) as collection:
            return collection.table()

    def sample(self) -> pl.DataFrame:
        with Collection(self.path) as collection:
            return _Read(joined(islice(collection.batches(), 2))).sample()

    def index(self, empty: Corpus, about: Sequence[Keyword] = ()) -> Corpus:
        with Collection(self.path) as collection:
            if not about and not self.retrained:
                collection.refresh(empty.model)
            return collection.corpus(empty, about)
