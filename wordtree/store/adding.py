"""From any inputs to a collection, a batch at a time."""

import os
from collections.abc import Generator, Sequence
from itertools import chain
from pathlib import Path

import polars as pl

from wordtree.errors import WordtreeError
from wordtree.index.segment import in_threads, make_segment
from wordtree.options import Reading
from wordtree.progress import log
from wordtree.read import Input, expand, read_batches
from wordtree.sentiment import Model
from wordtree.store.changes import Added
from wordtree.store.collection import Collection, check_name, is_collection


def add_inputs(inputs: Sequence[Input], to: str | Path, model: Model, reading: Reading) -> tuple[Added, int]:
    """Read, tokenise, score and store. Gives what changed, and how many posts the collection then holds."""
    check_name(to)
    # A folder of exports often holds the collection that is made from them.
    others = [
        item
        for item in expand(inputs)
        if not (isinstance(item, Path) and os.path.realpath(item) == os.path.realpath(to))
    ]
    if not others:
        raise WordtreeError(f"{to} cannot be added to itself. Give a file or folder of posts.")
    batches = batches_of(others, reading)
    # No file is made for an input that cannot be read.
    first = [batch] if (batch := next(batches, None)) is not None else []
    with Collection(to, create=True) as collection:
        unseen = collection.unseen(chain(first, batches))
        try:
            added = collection.add(in_threads(lambda posts: make_segment(posts, model), unseen), model)
        finally:
            batches.close()
        collection.refresh(model)
        if (added.edited or added.deleted) and not collection.erase():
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
        yield from read_batches(files, **vars(reading))
