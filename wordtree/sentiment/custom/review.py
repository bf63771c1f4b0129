"""Which posts' labels would teach the most: those that the model doubts, in common words that it has yet to learn."""

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints
from wordtree.sentiment.custom.words import bags, words_in
from wordtree.sentiment.scores import Floats
from wordtree.text import tokenise

# What is left of a word's worth each time that a labelled post has it.
_FADING = 0.5
# Past this much doubt, posts are merely mixed or sarcastic, and would fill the whole queue.
_MOST_DOUBT, _UNREAD = 0.5, 0.05


def most_instructive(texts: pl.Series, confidence: Floats, labelled: pl.Series, count: int) -> Ints:
    """Places among `texts`, best first. Each choice makes its words worth less, so that the next is unlike it."""
    tokens = tokenise(pl.concat([texts, labelled]))
    table = bags(tokens, np.fromiter(words_in(tokens), np.uint64))
    offered, taught = table[: len(texts)], table[len(texts) :]
    worth = np.log(np.bincount(offered.indices, minlength=table.shape[1]).clip(min=1))
    worth *= _FADING ** np.bincount(taught.indices, minlength=table.shape[1])
    doubt = np.nan_to_num(1 - confidence, nan=_UNREAD).clip(1e-6, _MOST_DOUBT)
    chosen: list[int] = []
    for _ in range(min(count, len(texts))):
        value = doubt * np.sqrt(offered @ worth + 0.1)
        value[chosen] = -1
        chosen.append(best := int(value.argmax()))
        worth[offered.indices[offered.indptr[best] : offered.indptr[best + 1]]] *= _FADING
    return np.array(chosen, np.intp)
