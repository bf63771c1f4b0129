"""Where the posts of a `Posts` come from before they are indexed: a table in memory, or a collection."""

import os
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Protocol

import polars as pl

from wordtree.common.arrays import copied_rows
from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import counted
from wordtree.index.corpus import Corpus
from wordtree.options import ReadOptions
from wordtree.read import Input, Notes, expand, read_batches, settled, superseded
from wordtree.read.posts.matching import Matcher
from wordtree.read.posts.settling import as_listed, ledger_of, settled_among, worth_keeping
from wordtree.read.posts.table import joined
from wordtree.sentiment import Model
from wordtree.store import Collection, is_collection
from wordtree.text.keyword import Keyword, either_of

SAMPLED_POSTS = 30_000


class Unindexed(Protocol):
    @property
    def notes(self) -> Sequence[str]:
        """What reading chose, what it warns of, and its summary, whatever the log's level."""
        ...

    def __len__(self) -> int: ...

    def table(self) -> pl.DataFrame: ...

    def rows(self) -> pl.DataFrame | None:
        """The rows of the files as they were read, each with the `_key` of its post. A lone collection has none."""
        ...

    def listed(self) -> "Unindexed | None":
        """The same with a row for each row of a table, if that may be more than its posts."""
        ...

    def sample(self) -> pl.DataFrame:
        """Enough posts to suggest a word from."""
        ...

    def index(self, empty: Corpus, about: Sequence[Keyword] = ()) -> Corpus:
        """Fill a corpus with all the posts, or with at least those that match one of some keywords."""
        ...


def open_inputs(
    inputs: Sequence[Input],
    reading: ReadOptions,
    *,
    most: int | None = None,
    lasting_keys: bool = True,
    scorer: Model | None = None,
    about: Keyword | None = None,
) -> Unindexed:
    """Read the inputs, refusing more than `most` posts. Keys need not last if nothing will be stored under them.

    A collection may keep the scores of the `scorer`. With `about`, files are searched as they are read, and can
    answer for that keyword alone.
    """
    notes = Notes()
    items = expand(inputs, notes)
    if len(items) == 1 and isinstance(items[0], Path) and is_collection(items[0]):
        return _Stored(items[0], scorer, tuple(notes.lines))
    # Sifting may find that it needs all the rows after all, and a pipe cannot be read twice.
    can_sift = about and all(isinstance(item, Path) and os.path.isfile(item) for item in items)  # noqa: PTH113
    unsaid = notes
    if about and can_sift:
        if sifted := _sifted(
            batches_of(items, reading, lasting_keys=lasting_keys, notes=notes), about, notes
        ):
            return sifted
        unsaid = Notes(quiet=True)  # A second reading has nothing new to tell.
    held, count = [], 0
    for batch in batches_of(items, reading, lasting_keys=lasting_keys, notes=unsaid):
        held.append(batch)
        count += batch.height
        if most and count > most:
            raise WordtreeError(
                "That is more than {most} posts. Try giving the file to `wordtree serve`.", most=most
            )
    rows = joined(held)
    posts = settled([rows])
    if posts.height < rows.height and (gone := rows.height - posts.height - int(superseded(rows).sum())):
        notes.add(f"Left out {counted(gone, 'more post')} that had been deleted, or that reposted one.")
    return _Read(posts, rows, tuple(notes.lines))


def batches_of(
    inputs: Sequence[Input],
    reading: ReadOptions,
    *,
    lasting_keys: bool = True,
    matcher: Matcher | None = None,
    notes: Notes | None = None,
) -> Generator[pl.DataFrame, None, None]:
    """The rows of collections and of other inputs alike, as `read_batches` gives them.

    The rows of several inputs say which `_input` each is from. A `matcher` may know of other posts too.
    """
    stored = {
        number: item for number, item in enumerate(inputs) if isinstance(item, Path) and is_collection(item)
    }
    files = {number: item for number, item in enumerate(inputs) if number not in stored}
    if matcher is None and stored and len(inputs) > 1:
        matcher = Matcher()
    for number, path in stored.items():
        with Collection(path) as collection:
            for rows in collection.as_one_file():
                rows = rows.with_columns(_input=pl.lit(number, pl.UInt32)) if len(inputs) > 1 else rows
                yield rows if matcher is None else matcher.matched(rows)
    if files:
        numbers = list(files) if len(inputs) > 1 else None
        lasting_keys |= bool(stored)
        yield from read_batches(
            list(files.values()),
            reading,
            lasting_keys=lasting_keys,
            matcher=matcher,
            numbers=numbers,
            notes=notes,
        )


def _sifted(batches: Iterable[pl.DataFrame], keyword: Keyword, notes: Notes) -> "_Sifted | None":
    """Only the posts that may match, so that memory grows with those and not with the files."""
    ledgers, kept = [], []
    opening: list[pl.DataFrame] = []
    for batch in batches:
        matching = worth_keeping(batch, keyword)
        ledgers.append(ledger_of(batch, matching))
        kept.append(copied_rows(batch, matching.arg_true().to_numpy()))
        if sum(each.height for each in opening) < SAMPLED_POSTS:
            opening.append(batch)
    posts = settled_among(pl.concat(ledgers), joined(kept)) if ledgers else None
    return None if posts is None else _Sifted(posts, joined(opening), tuple(notes.lines))


@dataclass(frozen=True)
class _Read:
    posts: pl.DataFrame
    read: pl.DataFrame
    notes: Sequence[str]

    def __len__(self) -> int:
        return self.posts.height

    def __bool__(self) -> bool:
        return True

    def table(self) -> pl.DataFrame:
        return self.posts

    def rows(self) -> pl.DataFrame | None:
        return self.read

    def listed(self) -> "Unindexed | None":
        lines = as_listed(self.read) if self.read.height > len(self) else self.posts
        return _Read(lines, lines, self.notes) if lines.height > len(self) else None

    def sample(self) -> pl.DataFrame:
        return _spread_over(self.posts)

    def index(self, empty: Corpus, about: Sequence[Keyword] = ()) -> Corpus:
        wanted = either_of(about).may_match(self.posts["text"]) if about else None
        return empty.with_posts(self.posts if wanted is None else self.posts.filter(wanted))


class _Sifted(_Read):
    """The posts that may match one keyword, and the first rows of all."""

    def listed(self) -> None:
        return None

    def sample(self) -> pl.DataFrame:
        return _spread_over(settled([self.read]))

    def index(self, empty: Corpus, about: Sequence[Keyword] = ()) -> Corpus:
        return empty.with_posts(self.posts)


@dataclass(frozen=True)
class _Stored:
    path: Path
    scorer: Model | None
    notes: Sequence[str]

    def __post_init__(self) -> None:
        Collection(self.path).close()  # a file that is no collection is refused now, not at the first search

    def __len__(self) -> int:
        with Collection(self.path) as collection:
            return len(collection)

    def table(self) -> pl.DataFrame:
        with Collection(self.path) as collection:
            return collection.table()

    def rows(self) -> None:
        return None

    def listed(self) -> None:
        return None

    def sample(self) -> pl.DataFrame:
        with Collection(self.path) as collection:
            return _spread_over(joined(islice(collection.batches(), 2)))

    def index(self, empty: Corpus, about: Sequence[Keyword] = ()) -> Corpus:
        with Collection(self.path) as collection:
            # A retrained model's scores are not stored, since `add` and `serve` would put back those of its origin.
            if not about and empty.model is self.scorer:
                collection.refresh(empty.model)
            return collection.corpus(empty, about)


def _spread_over(posts: pl.DataFrame) -> pl.DataFrame:
    return posts.gather_every(posts.height // SAMPLED_POSTS + 1)
