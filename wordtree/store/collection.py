"""A collection: posts, their scores and their sources' cursors, in one file."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection
from typing import Self

import numpy as np
import polars as pl

from wordtree.arrays import Ints
from wordtree.errors import WordtreeError
from wordtree.index.corpus import Corpus, plain_names
from wordtree.index.segment import BATCH, Segment, in_threads, make_segment
from wordtree.read.table import SCHEMA, joined
from wordtree.sentiment import Model
from wordtree.store import changes, parts
from wordtree.store.changes import Added
from wordtree.store.database import PATIENCE, SUFFIX, Database
from wordtree.store.erasing import Sweep
from wordtree.store.parts import Stored
from wordtree.store.segments import only, some_scores, with_words_of
from wordtree.text.keyword import Keyword, either_of

# Far below SQLite's largest blob, however long the posts are.
_PART_BYTES = 64 << 20


def is_collection(path: object) -> bool:
    """Whether an input names a collection."""
    return isinstance(path, str | os.PathLike) and os.fspath(path).lower().endswith(SUFFIX)


def check_name(path: str | os.PathLike[str]) -> None:
    if not is_collection(path):
        raise WordtreeError(
            f"A collection's name ends in {SUFFIX}. Try {Path(path).stem or 'posts'}{SUFFIX}."
        )


def in_accounts(dids: Iterable[str]) -> pl.Expr:
    """Whether a post is by one of these Bluesky accounts."""
    return pl.col("id").str.contains_any([f"at://{did}/" for did in dids])


class Collection:
    """An open collection. Any number of processes can read it while one writes."""

    def __init__(self, path: str | os.PathLike[str], *, create: bool = False) -> None:
        check_name(path)
        self.path = Path(os.path.expanduser(path))  # noqa: PTH111
        self.database = Database(self.path, create=create)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def __len__(self) -> int:
        with self.database.reading() as db:
            return changes.counter(db, "added") - changes.counter(db, "removed")

    def batches(self) -> Iterator[pl.DataFrame]:
        """The posts table, a part at a time."""
        with self.database.reading() as db:
            gone = changes.withdrawn(db)
            yield from in_threads(
                lambda stored: stored.posts().filter(changes.present(stored.array("serials"), gone)),
                (parts.fetch(db, part, parts.POSTS) for part in parts.listed(db)),
            )

    def table(self) -> pl.DataFrame:
        """The posts table."""
        return joined(self.batches())

    def corpus(self, empty: Corpus, about: Sequence[Keyword] = ()) -> Corpus:
        """An empty corpus, which brings the model, filled with the posts.

        With keywords it has only the posts that may match one of them, and is several times quicker to make.
        """
        return self.extend(empty, about=either_of(about) if about else None)[0]

    def extend(self, corpus: Corpus, first: int = 0, about: Keyword | None = None) -> tuple[Corpus, Ints]:
        """A corpus with the posts from serial number `first` on, and their serial numbers."""
        serials: list[Ints] = [np.empty(0, np.int64)]

        def segments(db: Connection) -> Iterator[Segment]:
            choice = _Choice(corpus.model, first, changes.withdrawn(db), about)
            stored = (parts.fetch(db, part) for part in parts.listed(db) if part.last >= first)
            for segment, numbers in in_threads(choice.of, stored):
                serials.append(numbers)
                yield segment

        with self.database.reading() as db:
            filled = corpus.filled(segments(db))
        if not filled.posts.width:
            filled = filled.extended([make_segment(SCHEMA.to_frame(), None)])
        return filled, np.concatenate(serials)

    def refresh(self, model: Model) -> None:
        """Store again the arrays that another tokeniser or model made, if the file can be written just now."""

        def remade(stored: Stored) -> tuple[Stored, Segment]:
            return stored, make_segment(stored.posts(), model)

        def stale() -> Iterator[Stored]:
            with self.database.reading() as db:
                # A slow model's scores took too long to throw away for a look with another.
                wanted = [part for part in parts.listed(db) if not (part.slow or part.scored_by(model))]
            for part in wanted:
                with self.database.writing(patience=0) as db:
                    stored = parts.fetch(db, part, parts.POSTS)
                yield stored

        with suppress(WordtreeError):
            for stored, segment in in_threads(remade, [] if model.slow else stale()):
                with self.database.writing(patience=0) as db:
                    if stored.part in parts.listed(db):
                        parts.drop(db, stored.part)
                        parts.store(db, segment, stored.array("serials"), model.name, slow=False)

    def unseen(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """Batches of a size to store, without the rows that would change nothing and so need no tokenising."""
        was_empty = not len(self)
        for posts in batches:
            if not was_empty:
                with self.database.reading() as db:
                    posts = posts.filter(changes.news(db, posts)["is_news"])
            if posts.height:
                yield from posts.iter_slices(_part_size(posts))

    def add(self, segments: Iterable[Segment], model: Model) -> Added:
        """Store segments that `model` scored, a part in each transaction. Known posts change nothing.

        What edits and deletions replace is hidden at once, and stays in the file until `erase`.
        """
        added = Added()
        for segment in segments:
            size, rows = _part_size(segment.posts), np.arange(segment.posts.height)
            for start in range(0, len(rows), size):
                with self.database.writing() as db:
                    changes.put(db, only(segment, (rows >= start) & (rows < start + size)), model, added)
        return added

    def remove(self, unwanted: pl.Expr, *, dry_run: bool = False) -> int:
        """Hide the posts for which an expression is true, and say how many. `erase` takes them from the file."""
        count = 0
        with self.database.reading() if dry_run else self.database.writing() as db:
            gone = changes.withdrawn(db)
            for part in parts.listed(db):
                stored = parts.fetch(db, part, parts.POSTS)
                posts, serials = stored.posts(), stored.array("serials")
                chosen = posts.select(unwanted.fill_null(False)).to_series() & pl.Series(
                    changes.present(serials, gone)
                )
                rows = posts.select("_key").with_columns(serial=serials).filter(chosen)
                count += rows.height if dry_run else changes.remove(db, rows)
        return count

    def written_by(self, authors: Sequence[str]) -> pl.Expr:
        """An expression for `remove`. Bluesky's stream names an author only by `did`, which a handle leads to."""
        names = pl.DataFrame({"name": authors}).select(plain_names(pl.col("name"))).to_series()
        named = plain_names(pl.col("author")).is_in(set(names) - {""})
        accounts = {name for name in names if name.startswith("did:")}
        for posts in self.batches():
            accounts |= set(posts.filter(named)["id"].str.extract("^at://([^/]+)/").drop_nulls())
        return named | in_accounts(accounts) if accounts else named

    def erase(self) -> bool:
        """Take every removed post's text out of the file. False if a reader keeps some of it in the log for now."""
        sweep = Sweep(self.database)
        while sweep.step():
            pass
        return self.database.empty_log(PATIENCE, shrink=True)


def _part_size(posts: pl.DataFrame) -> int:
    pieces = max(-(-posts.height // BATCH), int(posts.estimated_size() // _PART_BYTES) + 1)
    return max(-(-posts.height // pieces), 1)


@dataclass(frozen=True)
class _Choice:
    """Which of the stored posts a corpus wants."""

    model: Model
    first: int
    gone: Ints
    about: Keyword | None

    def of(self, stored: Stored) -> tuple[Segment, Ints]:
        serials = stored.array("serials")
        kept = changes.present(serials, self.gone) & (serials >= self.first)
        if segment := stored.segment():
            segment = segment if stored.part.scored_by(self.model) else replace(segment, scores=None)
            kept &= with_words_of(segment, self.about) if self.about else True
            return only(segment, kept), serials[kept]
        posts = stored.posts()
        kept &= self.about.may_match(posts["text"]).to_numpy() if self.about else True
        scores = stored.scores() if stored.part.scored_by(self.model) else None
        segment = make_segment(posts.filter(kept), None if scores or self.model.slow else self.model)
        return replace(segment, scores=some_scores(scores, kept)) if scores else segment, serials[kept]
