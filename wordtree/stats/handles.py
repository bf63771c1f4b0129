"""Leaving people's handles, addresses and numbers out of what will be passed on."""

import copy
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from wordtree.common.arrays import Ints, Mask, bounds, ranges, run_starts
from wordtree.index.corpus import Corpus
from wordtree.index.hits import Hits
from wordtree.stats.private import IS_HANDLE, MAY_HAVE_MORE, merged, private_spans
from wordtree.stats.selection import positions_of
from wordtree.text import tokenise
from wordtree.text.keyword import Keyword
from wordtree.text.patterns import REPOST_PREFIX
from wordtree.text.words import NO_BREAK, SOMEONE, word_spans


def private_words(corpus: Corpus, rows: Ints, words: Ints, keywords: Sequence[Keyword]) -> tuple[Mask, Mask]:
    """Which of all the words of some rows are private, and which of those share their span with the next."""
    is_handle = np.zeros(corpus.keys.height, bool)
    is_handle[words] = True
    is_handle[is_handle] = _are_handles(corpus.keys["key"].filter(is_handle), keywords)
    private, goes_on = is_handle.take(words), np.zeros(len(words), bool)

    texts = corpus.posts["text"].gather(rows)
    flagged = texts.str.contains(MAY_HAVE_MORE).arg_true()
    found = {
        post: spans
        for post, text in zip(flagged, texts.gather(flagged), strict=True)
        if (spans := private_spans(text, keywords))
    }
    if found:
        firsts = bounds(corpus.ends[rows] - corpus.starts(rows))
        starts, begin, end = word_spans(texts.gather(list(found)))
        for (post, spans), low, high in zip(found.items(), starts, starts[1:], strict=False):
            for start, stop in spans:
                first = firsts[post] + end[low:high].searchsorted(start, "right")
                last = firsts[post] + begin[low:high].searchsorted(stop)
                private[first:last] = True
                goes_on[first:last][:-1] = True
    return private, goes_on


def anonymous_hits(hits: Hits, keywords: Sequence[Keyword]) -> Hits:
    """The same hits in a view of their posts in which each run of private words is one word, always the same."""
    corpus, rows = hits.corpus, hits.rows[run_starts(hits.rows)]
    positions, _ = positions_of(corpus, rows)
    words, spelt, breaks = (each.take(positions) for each in (corpus.words, corpus.spelt, corpus.break_after))
    private, goes_on = private_words(corpus, rows, words, keywords)
    first, last = positions.searchsorted(hits.first), positions.searchsorted(hits.last)
    in_hit = np.zeros(len(words), bool)
    in_hit[ranges(first, last - first + 1)] = True
    if hits.keyword.is_literal:
        # The root is spelt from these words, and they are what was typed.
        private &= ~in_hit
    words[private], spelt[private] = corpus.keys.height, corpus.spellings.height

    # The last word of a run stands for it, as it has the break that follows.
    # A gist finds its words by their distance from the keyword, so it keeps them all.
    loose = private & ~in_hit & (not hits.counting.gist)
    dropped = np.flatnonzero(loose[:-1] & loose[1:] & (goes_on | (breaks == NO_BREAK))[:-1])
    lengths = np.zeros(corpus.posts.height, np.int64)
    lengths[rows] = corpus.ends[rows] - corpus.starts(rows)
    ends, first, last = (each - dropped.searchsorted(each) for each in (lengths.cumsum(), first, last))

    view = copy.copy(corpus)
    view.keys = pl.concat([corpus.keys, pl.DataFrame({"key": [SOMEONE]})])
    view.spellings = pl.concat([corpus.spellings, pl.DataFrame({"text": [SOMEONE], "joint": [" "]})])
    arrays = {"words": words, "spelt": spelt, "break_after": breaks}
    vars(view).update({name: np.delete(array, dropped) for name, array in arrays.items()}, ends=ends)
    return replace(hits, corpus=view, first=first, last=last)


def anonymous_text(text: str, keywords: Sequence[Keyword]) -> str:
    """A post without its private spans, or its links, which often hold a handle."""
    text = re.sub(REPOST_PREFIX, "", text)
    tokens = tokenise(pl.Series([text]), offsets=True)
    pieces = tokens.forms[tokens.pieces].with_columns(start=tokens.offsets)
    pieces = pieces.with_columns(end=pl.col("start") + pl.col("text").str.len_chars())
    links = pieces.filter(kind="link").select("start", "end").rows()
    handles = pieces.filter(_are_handles(pieces["key"], keywords)).select("start", "end").rows()
    for start, end in reversed(merged([*links, *handles, *private_spans(text, keywords)])):
        text = text[:start] + ("[link]" if start in dict(links) else SOMEONE) + text[end:]
    return re.sub(r"(\[link\])(?:\s*\[link\])+", r"\1", text).strip()


def _are_handles(keys: pl.Series, keywords: Sequence[Keyword]) -> Mask:
    """Which keys are private wherever they stand. Most handles are, and their posts need no closer look."""
    terms = {term for keyword in keywords for phrase in keyword.phrases for term in phrase}
    searched = pl.Series([mark + term for term in terms for mark in ("", "@")], dtype=pl.String)
    return (keys.str.contains(IS_HANDLE) & ~keys.is_in(searched.implode())).to_numpy()
