"""From any inputs to a collection, a batch at a time."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import polars as pl

from wordtree.errors import WordtreeError
from wordtree.index.segment import Segment, in_threads, make_segment
from wordtree.options import Reading
from wordtree.progress import log
from wordtree.read import Input, expand, read_batches
from wordtree.sentiment import Model
from wordtree.store.changes import Added, withdrawn
from wordtree.store.collection import Collection, check_name, is_collection

_Item = TypeVar("_Item")


def add_inputs(
    inputs: Sequence[Input],
    to: str | Path,
    model: Model,
    reading: Reading,
    spread: Callable[[list[Input]], Iterator[Segment]] | None = None,
) -> tuple[Added, int]:
    """Read, tokenise, score and store. Gives what changed, and how many posts the collection then holds.

    `spread` does all but the storing somewhere else.
    """
    check_name(to)
    # A folder of exports often holds the collection that is made from them.
    others = [
        item
        for item in expand(inputs)
        if not (isinstance(item, Path) and os.path.realpath(item) == os.path.realpath(to))
    ]
    if not others:
        raise WordtreeError(f"{to} cannot be added to itself. Give a file or folder of posts.")
    with ExitStack() as stack:
        # No file is made for an input that cannot be read.
        if spread:
            segments = _begun(spread(others))
            collection = stack.enter_context(Collection(to, create=True))
        else:
            batches = _begun(stack.enter_context(closing(batches_of(others, reading))))
            collection = stack.enter_context(Collection(to, create=True))
            segments = in_threads(lambda posts: make_segment(posts, model), collection.unseen(batches))
        added = collection.add(segments, model)
        collection.refresh(model)
        with collection.database.reading() as db:
            has_removed = added.edited or added.deleted or len(withdrawn(db))
        if has_removed and not collection.erase():
            log.warning(
                "Another program is reading %s, so replaced text stays in its log until that ends.", to
            )
        return added, len(collection)


def batches_of(inputs: Sequence[Input], reading: Reading) -> Generator[pl.DataFrame, None, None]:
    """The rows of collections and of other inputs alike, as `read_batches` gives them."""
    for path in inputs:
        if isinstance(path, Path) and is_collection(path):
            with Collection(path) as collection:
                yield from collection.batches()
    if files := [item for item in inputs if not is_collection(item)]:
        yield from read_batches(files, reading)


def _begun(items: Iterator[_Item]) -> Iterator[_Item]:
    """The same items, with the first already made."""
    return chain(list(islice(items, 1)), items)
