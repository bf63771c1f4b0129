"""Topics by latent Dirichlet allocation.

A post is too short to be one of LDA's documents. So each common word gets a document made of the words that
share posts with it (Zuo, Zhao and Xu's word network), which also makes the cost the same for any number of posts.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wordtree.common.arrays import Ints
from wordtree.stats.bag import SAMPLE, Bag, Wanted
from wordtree.stats.selection import Mix, Selection, sample
from wordtree.stats.terms import best, locate, word_ids

FEWEST_POSTS = 50
_VOCABULARY = 600
_WORDS_SHOWN = 8
_SEARCHED_WORDS = 4


@dataclass(frozen=True)
class Topic:
    """`posts` is how many of the posts lean most to this topic, and `share` is their part of them all."""

    words: list[str]
    posts: int
    share: float
    mix: Mix

    @property
    def keyword(self) -> str:
        return "|".join(self.words[:_SEARCHED_WORDS])

    def to_dict(self) -> dict[str, Any]:
        return {
            "words": self.words,
            "keyword": self.keyword,
            "posts": self.posts,
            "share": self.share,
        } | self.mix


def find_topics(selection: Selection, wanted: Wanted, most: int) -> list[Topic]:
    """Up to `most` topics, largest first. Too few posts or words give none."""
    if len(selection) < FEWEST_POSTS or not most:
        return []
    from scipy import sparse

    posts = sample(np.arange(len(selection)), SAMPLE)
    bag = Bag(selection, selection.rows[posts], wanted)
    shape = (len(posts), len(bag.keys))
    has = sparse.csc_array((np.ones(len(bag.words)), (bag.posts, bag.words)), shape=shape).sign()
    frequency: Any = has.sum(axis=0)
    words = np.array(best(frequency * (bag.alone & (frequency >= 3)), _VOCABULARY), int)
    has, frequency = has[:, words], frequency[words]
    # Words that meet no more often than chance would have them say nothing of a topic.
    network = (has.T @ has).toarray()
    np.fill_diagonal(network, 0)
    chance = np.outer(network.sum(axis=0), network.sum(axis=0)) / max(network.sum(), 1)
    network = np.sqrt(np.maximum(network - chance, 0) * (network > 1))
    linked = network.any(axis=0)
    count = min(most, int(linked.sum()) // 4)
    if count < min(2, most):
        return []
    np.fill_diagonal(network, network.max(axis=0))
    leanings = _leanings(network, count) * linked[:, None]
    chosen = _topics_of(selection, bag.keys.gather(words).to_list(), leanings)
    sampled = Selection(selection.corpus, bag.rows)
    topics = []
    for topic in range(count):
        members = np.flatnonzero(chosen == topic)
        own = (
            has.T
            @ (chosen[posts] == topic).astype(float)
            * leanings[:, topic]
            * (leanings.argmax(axis=1) == topic)
        )
        found = locate(sampled, [(bag.keys[int(words[word])],) for word in best(own, _WORDS_SHOWN)], wanted)
        if len(found) > 1:
            texts = [each.term(sampled).text for each in found]
            topics.append(
                Topic(texts, len(members), round(len(members) / len(selection), 4), selection.mix(members))
            )
    return sorted(topics, key=lambda topic: (-topic.posts, topic.words))


def _topics_of(selection: Selection, words: list[str], leanings: Any) -> Ints:
    """The topic that each post's words lean to, or -1."""
    from scipy import sparse

    corpus = selection.corpus
    ids = list(word_ids(corpus, words).values())
    keys, columns = np.concatenate(ids), np.repeat(np.arange(len(ids)), [len(each) for each in ids])
    meanings = sparse.csr_array((np.ones(len(keys), bool), (keys, columns)), (corpus.keys.height, len(ids)))
    positions, posts = selection.uses_of(np.diff(meanings.indptr) > 0)
    starts = posts.searchsorted(np.arange(len(selection) + 1))
    uses = sparse.csr_array(
        (np.ones(len(posts), bool), corpus.words[positions], starts), (len(selection), corpus.keys.height)
    )
    # A product of truths counts a word once in a post, however often it is used.
    votes = (uses @ meanings) @ leanings
    return np.where(votes.max(axis=1) > 0, votes.argmax(axis=1), -1)


def _leanings(network: Any, count: int) -> Any:
    """How much each word belongs to each topic."""
    from scipy import sparse
    from sklearn.decomposition import LatentDirichletAllocation

    model = LatentDirichletAllocation(
        count, doc_topic_prior=0.1, topic_word_prior=0.05, max_iter=15, max_doc_update_iter=12, random_state=0
    )
    weights = model.fit(sparse.csr_array(network)).components_
    return (weights / weights.sum(axis=0)).T
