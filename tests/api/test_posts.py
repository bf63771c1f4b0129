"""`Posts` gives the same answer whatever was asked before, and from any number of threads."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import wordtree
from wordtree.options.query import Query


def suggestions(posts):
    with pytest.raises(wordtree.NoHitsError) as caught:
        posts.draw("tramm")
    return caught.value.suggestions


QUESTIONS = [
    lambda posts: posts.draw("tram").to_dict(),
    lambda posts: posts.kwic("bus").to_dicts(),
    lambda posts: posts.draw("ticket", stem=True).to_dict(),
    lambda posts: posts.report("film").to_dict(),
    lambda posts: posts.classify().to_dicts(),
    lambda posts: posts.table(lang="en").to_dicts(),
    suggestions,
    len,
]


def test_threads_share_posts_that_were_never_indexed(samples):
    path = samples / "tram.en.csv"
    alone, shared = [ask(wordtree.load(path)) for ask in QUESTIONS], wordtree.load(path)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda ask: ask(shared), QUESTIONS * 3)) == alone * 3


def test_a_second_search_does_no_more_work_than_the_first(samples):
    posts = wordtree.load(samples / "tram.en.csv")
    indexed = [posts.search(Query(each)).corpus.posts.height for each in ("bus", "cat", "bus")]
    assert indexed[0] == indexed[2] and max(indexed) < len(posts) / 2
