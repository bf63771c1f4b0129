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
from xxhash import xxh3_64_intdigest

from wordtree.common.arrays import Ints
from wordtree.common.errors import WordtreeError
from wordtree.index.corpus import Corpus
from wordtree.index.segment import BATCH, Segment, in_threads, make_segment
from wordtree.read.posts.deletions import notices_in
from wordtree.read.posts.identity import DELETED
from wordtree.read.posts.table import SCHEMA, joined
from wordtree.sentiment import Model
from wordtree.store import changes, parts, removing
from wordtree.store.changes import Added
from wordtree.store.database import SUFFIX, TIMEOUT, Database
from wordtree.store.erasing import Sweep
from wordtree.store.parts import Blobs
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
            "A collection's name ends in {suffix}. Try {name}.",
            suffix=SUFFIX,
            name=(Path(path).stem or "posts") + SUFFIX,
        )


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

    def as_one_file(self) -> Iterator[pl.DataFrame]:
        """The posts and then the deletions, as the rows of a file that another collection can take."""
        with self.database.reading() as db:
            state = f"{os.path.realpath(self.path)} {changes.counter(db, 'added')}"
            file = pl.lit(xxh3_64_intdigest(os.fsencode(state)), pl.UInt64)
            yield from (posts.with_columns(_file=file) for posts in self.batches())
            traces = changes.unsigned(
                db.execute("SELECT key FROM deleted WHERE forget_at IS NULL").fetchall()
            )
        notices = pl.concat([SCHEMA.to_frame(), traces.to_frame()], how="diagonal")
        yield notices.with_columns(
            text=pl.lit(""), repost=False, _version=pl.lit(DELETED, pl.Int64), _file=file
        )

    def resume_from(self, original: Path) -> None:
        """Let a copy's live sources go on from where the original's stopped, with what they had spent and missed."""
        with Collection(original) as other, other.database.reading() as theirs, self.database.writing() as db:
            for table in ("sources", "gaps"):
                for row in theirs.execute(f"SELECT * FROM {table}"):
                    db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({','.join('?' * len(row))})", row)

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

        def remade(stored: Blobs) -> tuple[Blobs, Segment]:
            return stored, make_segment(stored.posts(), model)

        def stale() -> Iterator[Blobs]:
            with self.database.reading() as db:
                # A slow model's scores took too long to throw away for a look with another.
                wanted = [part for part in parts.listed(db) if not (part.slow or part.scored_by(model))]
            for part in wanted:
                with self.database.writing(timeout=0) as db:
                    stored = parts.fetch(db, part, parts.POSTS)
                yield stored

        with suppress(WordtreeError):
            for stored, segment in in_threads(remade, [] if model.slow else stale()):
                with self.database.writing(timeout=0) as db:
                    if stored.part in parts.listed(db):
                        parts.drop(db, stored.part)
                        parts.store(db, segment, stored.array("serials"), model.name, slow=False)

    def unseen(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """Batches of a size to store, without the rows that would change nothing and so need no tokenising."""
        was_empty = not len(self)
        for posts in batches:
            if not was_empty:
                with self.database.reading() as db:
                    held, news = changes.held(db, posts["_key"])["_key"], changes.news(db, posts)["_key"]
                same = posts["_key"].is_in(held.implode()) & ~posts["_key"].is_in(news.implode())
                posts = posts.filter(~same | (posts["_version"] == DELETED))
            if posts.height:
                yield from posts.iter_slices(_part_size(posts))

    def add(self, segments: Iterable[Segment], model: Model) -> Added:
        """Store segments that `model` scored, a part in each transaction. Known posts change nothing.

        What edits and deletions replace is hidden at once, and stays in the file until `erase`.
        """
        added, notices = Added(), []
        for segment in segments:
            size, rows = _part_size(segment.posts), np.arange(segment.posts.height)
            with self.database.writing() as db:
                if changes.note_deletions(db, segment.posts):
                    notices.append(notices_in(segment.posts).select("_key", "_network", "id", "created_at"))
            for start in range(0, len(rows), size):
                with self.database.writing() as db:
                    changes.put(db, only(segment, (rows >= start) & (rows < start + size)), model, added)
        if notices:
            with self.database.writing() as db:
                added.deleted = removing.sweep(db, pl.concat(notices))
        return added

    def erase(self) -> bool:
        """Take every removed post's text out of the file. False if a reader keeps some of it in the log for now."""
        sweep = Sweep(self.database)
        while sweep.step():
            pass
        return self.database.empty_log(TIMEOUT, shrink=True)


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

    def of(self, stored: Blobs) -> tuple[Segment, Ints]:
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
