"""The builder, narrowing and the tokeniser, held to slow and obvious versions of themselves."""

from collections import Counter
from itertools import pairwise

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import wordtree
from wordtree.text import split_sentences, tokenise

sentences = st.lists(st.sampled_from("abcd"), min_size=1, max_size=7)
corpora = st.lists(
    st.tuples(st.booleans(), st.lists(sentences, min_size=1, max_size=3)), min_size=1, max_size=14
)
phrases = st.sampled_from(["a", "b", "a a", "a b", "a * b", "* c"])


def written(corpus):
    return [("RT @x: " if repost else "") + "! ".join(map(" ".join, post)) for repost, post in corpus]


def brute_force(corpus, keyword, *, across, count_copies):
    """Each hit's words before (nearest first) and after, and how many posts were folded away."""
    terms, matching = keyword.split(), []
    for repost, post in corpus:
        words, contexts, start = [word for sentence in post for word in sentence], [], 0
        for sentence in post:
            for at in range(len(sentence) - len(terms) + 1):
                if all(term in ("*", word) for term, word in zip(terms, sentence[at:], strict=False)):
                    among, first = (words, start + at) if across else (sentence, at)
                    contexts.append((among[:first][::-1], among[first + len(terms) :]))
            start += len(sentence)
        if contexts:
            matching.append((repost, words, contexts))
    seen, hits, copies = [], [], 0
    for repost, words, contexts in sorted(matching, key=lambda post: post[0]):
        if not count_copies and words in seen and (repost or len(words) >= 6):
            copies += 1
        else:
            hits += contexts
        seen.append(words)
    return hits, copies


def check(node, contexts, direction):
    """Hold a node to the contexts that reach it. Gives its number of leaves and of hidden hits."""
    assert node["count"] == len(contexts) == sum(node["sentiment"].values())
    assert node["ended"] == contexts.count([])
    assert node["count"] == node["ended"] + node["hidden"] + sum(child["count"] for child in node["children"])
    sizes = sorted(Counter(each[0] for each in contexts if each).values(), reverse=True)
    assert [child["count"] for child in node["children"]] == sizes[: len(node["children"])]
    leaves, hidden = 0, node["hidden"]
    for child in node["children"]:
        words = child["text"].split()[::direction]
        through = [each for each in contexts if each[:1] == words[:1]]
        assert all(each[: len(words)] == words for each in through)
        rest = [each[len(words) :] for each in through]
        assert [] in rest or len({each[0] for each in rest}) > 1, "the words should have merged"
        below = check(child, rest, direction)
        leaves, hidden = leaves + below[0], hidden + below[1]
    return leaves or 1, hidden


@settings(max_examples=120)
@given(corpora, phrases, st.booleans(), st.booleans(), st.integers(1, 8))
def test_both_sides_equal_a_brute_force_count(corpus, keyword, across, count_copies, rows):
    hits, copies = brute_force(corpus, keyword, across=across, count_copies=count_copies)
    posts = wordtree.load(written(corpus), across_sentences=across, count_copies=count_copies).indexed()
    try:
        whole = posts.draw(keyword, rows=10_000).to_dict()
    except wordtree.NoHitsError:
        assert not hits
        return
    assert (whole["hits"], whole["copies"]) == (len(hits), copies)
    for side, direction in (("before", -1), ("after", 1)):
        contexts = [hit[direction > 0] for hit in hits]
        leaves, hidden = check(whole[side], contexts, direction)
        assert hidden == 0
        assert check(posts.draw(keyword, rows=rows).to_dict()[side], contexts, direction)[0] <= rows
        assert posts.draw(keyword, rows=leaves).to_dict()[side] == whole[side]


AWKWARD = [
    "café", "CAFE\u0301", "cafe", "don't", "DON’T", "Straße", "STRASSE", "İstanbul", "istanbul", "ΟΔΟΣ", "οδος",
    "te\u00ada", "tea", "#tea", "@Tea", "tea's", "_tea_", "❤️", "❤", "U.S.", "u.s.", "$5", "5%", "5", "猫", "한",
    "\u1112\u1161\u11ab", "\u212aing", "king", ":D", "&", ".", "\n", "http://t.co/tea",
]  # fmt: skip
awkward_posts = st.lists(
    st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=4).map(" ".join), min_size=1, max_size=20
)


def outcome(posts, keyword):
    try:
        return posts.draw(keyword).to_bytes("svg")
    except wordtree.WordtreeError as error:
        return type(error)


@settings(max_examples=60)
@given(awkward_posts, st.sampled_from([*AWKWARD, "caf*", "*e", "tea|猫", "tea *", "*ß*"]))
def test_narrowing_never_changes_a_result(texts, keyword):
    texts = [*texts, *AWKWARD]
    assert outcome(wordtree.load(texts), keyword) == outcome(wordtree.load(texts).indexed(), keyword)


messy = st.lists(
    st.text() | st.sampled_from([*AWKWARD, " ", "?", "RT @a:", "…", "\u200d", "'"]), max_size=8
).map("".join)


@settings(max_examples=100)
@given(st.lists(messy, max_size=4))
def test_pieces_and_sentences_are_the_text_as_written(texts):
    tokens = tokenise(pl.Series(texts, dtype=pl.String), offsets=True)
    pieces = tokens.forms["text"].gather(tokens.pieces).to_list()
    for text, (start, end) in zip(texts, pairwise(tokens.starts), strict=True):
        for piece, at in zip(pieces[start:end], tokens.offsets[start:end], strict=True):
            assert piece == "…" or text[at : at + len(piece)] == piece
    for text, found in zip(texts, split_sentences(tokens.texts).to_list(), strict=True):
        assert "".join("".join(found).split()) == "".join(text.split())


@settings(max_examples=40)
@given(corpora, st.sampled_from(["left", "right"]), st.integers(0, 5))
def test_a_page_of_sorted_lines_is_a_slice_of_them_all(corpus, sort, offset):
    posts = wordtree.load([*written(corpus), "a"]).indexed()
    everything = posts.kwic("a", sort=sort).table
    side, direction = ("before", -1) if sort == "left" else ("after", 1)
    keys = [text.replace("RT @x:", "").replace("!", "").split()[::direction][:5] for text in everything[side]]
    assert keys == sorted(keys)
    assert posts.kwic("a", sort=sort, offset=offset, limit=3).table.equals(everything.slice(offset, 3))
