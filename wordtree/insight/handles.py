"""Leaving people's names out of what will be passed on."""

import copy
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from wordtree.index.hits import Hits
from wordtree.text import tokenise
from wordtree.text.keyword import Keyword
from wordtree.text.patterns import REPOST_PREFIX

# A handle or an e-mail address, as a token.
IS_HANDLE = r"@.|\.bsky\.social$"
SOMEONE = "@…"


def searched_handles(keywords: Sequence[Keyword]) -> list[str]:
    """The handles that are the subject, and so are shown. A pattern with `*` names nobody."""
    terms = {term for keyword in keywords for phrase in keyword.phrases for term in phrase}
    return sorted(terms | {f"@{term}" for term in terms})


def anonymous_hits(hits: Hits, shown: list[str]) -> Hits:
    """The same hits among words in which every other handle is one word, so that they make one branch."""
    corpus = hits.corpus
    keys, texts = corpus.keys["key"], corpus.spellings["text"]
    hidden = (keys.str.contains(IS_HANDLE) & ~keys.is_in(shown)).arg_true().to_numpy()
    lower = texts.str.to_lowercase()
    spelt = (lower.str.contains(IS_HANDLE) & ~lower.is_in(shown)).arg_true()
    numbers = np.arange(len(keys), dtype=np.int32)
    numbers[hidden] = len(keys)
    view = copy.copy(corpus)
    view.keys = pl.concat([corpus.keys.select("key"), pl.DataFrame({"key": [SOMEONE]})])
    view.spellings = corpus.spellings.with_columns(texts.clone().scatter(spelt, SOMEONE))
    vars(view)["words"] = numbers.take(corpus.words)
    return replace(hits, corpus=view)


def anonymous_text(text: str, shown: list[str]) -> str:
    """A post without its handles, or its links, which often hold one."""
    text = re.sub(REPOST_PREFIX, "", text)
    tokens = tokenise(pl.Series([text]), offsets=True)
    assert tokens.offsets is not None
    pieces = tokens.forms[tokens.pieces].with_columns(offset=tokens.offsets)
    for piece in pieces.reverse().iter_rows(named=True):
        is_handle = re.search(IS_HANDLE, piece["key"]) and piece["key"] not in shown
        if is_handle or piece["kind"] == "link":
            start, end = piece["offset"], piece["offset"] + len(piece["text"])
            text = text[:start] + ("[link]" if piece["kind"] == "link" else SOMEONE) + text[end:]
    return re.sub(r"(\[link\])(?:\s*\[link\])+", r"\1", text).strip()
