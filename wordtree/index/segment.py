"""A batch of posts as arrays. This is all the work that can be done on a batch without seeing the others."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from wordtree.common.progress import progress
from wordtree.sentiment import Model, Scores
from wordtree.text import tokenise
from wordtree.text.copies import signatures
from wordtree.text.words import POST_BREAK, words_of

BATCH = 100_000
_SMALLEST_SHARE = 10_000
_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Segment:
    posts: pl.DataFrame
    spellings: pl.DataFrame
    """The distinct ways in which words are written here: `text`, `joint` and `key`, as in `Tokens`."""
    tokens: NDArray[np.int32]
    """Each word's row of `spellings`, post after post."""
    break_after: NDArray[np.uint8]
    lengths: NDArray[np.int32]
    signatures: NDArray[np.uint64]
    scores: Scores | None


def make_segment(posts: pl.DataFrame, model: Model | None) -> Segment:
    """Tokenise posts, and score them if a model is given."""
    tokens = tokenise(posts["text"])
    words = words_of(tokens)
    is_word = tokens.forms["kind"] == "word"
    spellings = tokens.forms.select("text", "joint", "key").filter(is_word)
    ids = (np.cumsum(is_word.to_numpy(), dtype=np.int32) - 1).take(tokens.pieces.take(words.pieces))
    return Segment(
        posts,
        spellings,
        ids,
        np.append(words.breaks, np.uint8(POST_BREAK))[1:],
        np.diff(words.starts).astype(np.int32),
        signatures(spellings["key"], ids, words.starts),
        model.score(tokens, posts["lang"]) if model and posts.height else None,
    )


def in_batches(
    task: str, posts: pl.DataFrame, work: Callable[[pl.DataFrame], _Result], most: int = BATCH
) -> Iterator[_Result]:
    """Do some work on each batch of a table, with a progress bar."""
    # An even number of equal batches keeps two cores busy to the end.
    pairs = max(math.ceil(posts.height / (2 * most)), 1)
    size = max(_SMALLEST_SHARE, math.ceil(posts.height / (2 * pairs)))
    batches = list(posts.iter_slices(size)) or [posts]
    if len(batches) == 1:
        # A new thread would compile every pattern again, which costs more than a small batch does.
        yield work(posts)
        return
    with progress(task, posts.height) as advance:
        for batch, result in zip(batches, in_threads(work, batches), strict=True):
            advance(batch.height)
            yield result


def in_threads(work: Callable[[_Batch], _Result], batches: Iterable[_Batch]) -> Iterator[_Result]:
    """`map` on a few cores, in order, never far ahead of its reader. Polars and NumPy release the GIL."""
    threads = min(4, os.cpu_count() or 1)
    running: deque[Future[_Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for batch in batches:
            running.append(pool.submit(work, batch))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
