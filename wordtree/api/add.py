"""From any inputs to a collection, a batch at a time, with all that has been taught about their posts."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import polars as pl

from wordtree.api.inputs import batches_of
from wordtree.common.errors import WordtreeError
from wordtree.common.progress import log
from wordtree.corrections.places import places_of
from wordtree.corrections.saved import SavedCorrections, posts_among
from wordtree.index.segment import Segment, in_threads, make_segment
from wordtree.options import ReadOptions
from wordtree.read import Input
from wordtree.read.posts.matching import Matcher
from wordtree.read.posts.table import joined
from wordtree.sentiment import Model
from wordtree.store.changes import Added, withdrawn
from wordtree.store.collection import Collection, check_name, is_collection

_Item = TypeVar("_Item")


def add_inputs(
    inputs: Sequence[Input],
    to: str | Path,
    model: Model,
    reading: ReadOptions,
    spread: Callable[[list[Input], Matcher], Iterator[Segment]] | None = None,
) -> tuple[Added, int]:
    """Read, tokenise, score and store. Gives what changed, and how many posts the collection then holds.

    `spread` does all but the storing somewhere else.
    """
    check_name(to)
    path = Path(os.path.expanduser(to))  # noqa: PTH111
    # A folder of exports often holds the collection that is made from them.
    items = [item for item in posts_among(inputs) if not _is_file(item, path)]
    if not items:
        raise WordtreeError("{path} cannot be added to itself. Give a file or folder of posts.", path=to)
    places = {number: place for number, place in places_of(items).items() if place.exists}
    taught: list[pl.DataFrame] = []

    def noted(rows: pl.DataFrame) -> pl.DataFrame:
        own = rows.filter(pl.col("_input").is_in(list(places))) if "_input" in rows else rows
        if places:
            is_stored = all(place.collection for place in places.values())
            taught.append(own.select(r"^_(key|own_key|version|input)$") if is_stored else own)
        return rows

    matcher = _matcher_for(path)
    is_copy = not len(matcher) and len(items) == 1 and is_collection(items[0])
    with ExitStack() as stack:
        # No file is made for an input that cannot be read.
        if spread:
            segments = _begun(each for each in spread(items, matcher) if noted(each.posts) is not None)
            collection = stack.enter_context(Collection(path, create=True))
        else:
            batches = _begun(
                map(
                    noted,
                    stack.enter_context(
                        closing(batches_of(items, reading, matcher=None if is_copy else matcher))
                    ),
                )
            )
            collection = stack.enter_context(Collection(path, create=True))
            segments = in_threads(lambda posts: make_segment(posts, model), collection.unseen(batches))
        added = collection.add(segments, model)
        if is_copy:
            collection.resume_from(Path(str(items[0])))
        if places:
            lessons = SavedCorrections(places, model, joined(taught))
            lessons.announce("Keeping")
            lessons.copy_to(path, whole=is_copy)
        collection.refresh(model)
        with collection.database.reading() as db:
            has_removed = added.edited or added.deleted or len(withdrawn(db))
        if has_removed and not collection.erase():
            log.warning(
                "Another program is reading %s, so replaced text stays in its log until that ends.", to
            )
        return added, len(collection)


def _is_file(item: Input, path: Path) -> bool:
    return isinstance(item, Path) and os.path.realpath(item) == os.path.realpath(path)


def _matcher_for(path: Path) -> Matcher:
    """One that knows a collection's posts."""
    if not (os.path.isfile(path) and os.path.getsize(path)):  # noqa: PTH113, PTH202
        return Matcher()
    with Collection(path) as collection:
        return Matcher(collection.batches())


def _begun(items: Iterator[_Item]) -> Iterator[_Item]:
    """The same items, with the first already made."""
    return chain(list(islice(items, 1)), items)
