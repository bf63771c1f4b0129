"""A typical post for each of a tree's main branches."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

import numpy as np

from wordtree.common.arrays import Ints, tally
from wordtree.common.clock import time_zone
from wordtree.index.filters import moment
from wordtree.index.hits import Hits
from wordtree.index.index import NO_TIME
from wordtree.stats.bag import Bag, Wanted
from wordtree.stats.handles import anonymous_text
from wordtree.stats.selection import Mix, Selection, sample
from wordtree.text.keyword import phrase_keys
from wordtree.text.words import SOMEONE
from wordtree.tree import DIRECTIONS, branch_words, joint_of, sides_of

if TYPE_CHECKING:
    from networkx import DiGraph

_CANDIDATES = 300
_PLAIN_WORTH = 0.25
_EASY_LENGTH = (8, 40)


@dataclass(frozen=True)
class Quote:
    """A branch, which is `words` on one `side` of the keyword, and one of its posts."""

    side: str
    words: str
    phrase: str
    hits: int
    mix: Mix
    text: str
    label: str
    created_at: datetime | None
    author: str | None


def typical_posts(
    selection: Selection, hits: Hits, graph: "DiGraph[str]", wanted: Wanted, limit: int
) -> list[Quote]:
    """The largest branches that say something, each with a different post. Authors come only with handles."""
    corpus, scheme = hits.corpus, hits.corpus.scheme(graph.graph["scheme"])
    quotes: list[Quote] = []
    quoted: list[int] = []
    for name, words, keys in _main_branches(graph, selection.stop_words):
        node = graph.nodes[name]
        direction = DIRECTIONS[node["side"]]
        if graph.graph["is_gist"]:
            branch = hits.in_gist(direction, node["path"])
        else:
            branch = hits.going_on(direction, keys[::direction])
        branch = branch.only(~np.isin(branch.rows, quoted))
        if not len(branch):
            continue
        labels = branch.labels(scheme)
        usual = int(np.bincount(labels).argmax())
        row = _most_typical(selection, sample(np.unique(branch.rows[labels == usual]), _CANDIDATES), wanted)
        quoted.append(row)
        text, time = corpus.posts["text"][row], int(corpus.time[row])
        quote = Quote(
            node["side"],
            words,
            joint_of(graph.graph["is_gist"]).join([graph.nodes[node["side"]]["text"], words][::direction]),
            node["count"],
            {each: node[each] for each in ("sentiment", scheme.name)},
            text if wanted.handles else anonymous_text(text, wanted.keywords),
            scheme.labels[usual],
            None if time == NO_TIME else moment(time, time_zone(hits.filters.tz)),
            corpus.posts["author"][row] if wanted.handles else None,
        )
        quotes.append(quote)
        if len(quotes) == limit:
            break
    return sorted(quotes, key=lambda quote: -quote.hits)


def _main_branches(
    graph: "DiGraph[str]", stops: frozenset[str]
) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Large branches that say more than "the" or "is so", in an order that keeps their labels in proportion."""
    nodes, totals = graph.nodes, graph.graph[graph.graph["scheme"]]
    texts = {name: branch_words(graph, name) for name in graph if name not in sides_of(graph)}
    keys = {name: _keys_of(text) for name, text in texts.items()}
    telling = {name for name in keys if any(key not in stops and key[0].isalpha() for key in keys[name])}
    worth = {
        name: nodes[name]["count"]
        * (1 if name in telling else _PLAIN_WORTH ** (1 + 2 * (SOMEONE in keys[name])))
        for name in keys
        if (next(graph.predecessors(name)) not in telling if name in telling else not graph[name])
    }
    usual = {name: max(totals, key=nodes[name][graph.graph["scheme"]].get) for name in worth}
    taken: Counter[str] = Counter()
    while worth:
        name = max(
            worth, key=lambda each: worth[each] ** 0.5 * totals[usual[each]] / (2 * taken[usual[each]] + 1)
        )
        taken[usual[name]] += 1
        del worth[name]
        # A phrase that nearly always goes on in one way is named in full.
        while longer := [each for each in graph[name] if nodes[each]["count"] >= 0.8 * nodes[name]["count"]]:
            name = longer[0]
        yield name, texts[name], keys[name]


def _keys_of(words: str) -> tuple[str, ...]:
    first, *rest = (phrase_keys(part) for part in words.split(SOMEONE))
    return (*first, *(key for keys in rest for key in (SOMEONE, *keys)))


def _most_typical(selection: Selection, rows: Ints, wanted: Wanted) -> int:
    """The post that shares most words with the others, is easy to read, and leaves the model in least doubt."""
    corpus, bag = selection.corpus, Bag(selection, rows, wanted)
    pairs, _ = tally(bag.posts.astype(np.int64) << 32 | bag.words)
    posts, words = pairs >> 32, pairs & 0xFFFFFFFF
    frequencies = np.log(np.bincount(words, minlength=len(bag.keys)).clip(1)) * bag.alone
    lengths = np.bincount(bag.posts, minlength=len(rows))
    scores = (1 + np.bincount(posts, frequencies[words], len(rows))) / np.sqrt(lengths)
    scores *= np.where((lengths >= _EASY_LENGTH[0]) & (lengths <= _EASY_LENGTH[1]), 1, 0.3)
    scores *= np.where(corpus.repost[rows], 0.5, 1)
    if not corpus.own_labels:
        scores *= np.nan_to_num(corpus.scores(rows).confidence, nan=1)
    return int(rows[scores.argmax()])
