"""The gist tree: its counts against a slow reading of the posts, its families, and what it tells of real ones."""

import json
import random
import re
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordtree

FAMILIES = {
    "bag": "bag",
    "bags": "bag",
    "luggage": "bag",
    "delay": "delay",
    "delayed": "delay",
    "seat": "seat",
}
corpora = st.lists(
    st.lists(st.sampled_from([*FAMILIES, "the", "the", "my", "tram", "tram"]), min_size=1, max_size=7),
    min_size=1,
    max_size=25,
)
KEYWORDS = {
    "airline.en": "@united @jetblue flight bag service gate seat hours",
    "tweets-mg.pt": "pimentel governo minas",
    "bolsonaro.pt": "bolsonaro brasil",
    "health-news.en": "ebola cancer",
}


def nodes(node, side, steps=()):
    """Each node below one, with the value of `before` or `after` that chooses it."""
    for child in node["children"]:
        path = (*steps, child["text"])
        yield child, " … ".join(path if side == "after" else path[::-1])
        yield from nodes(child, side, path)


def branches(texts, keyword="tram", **options):
    tree = wordtree.load(texts).draw(keyword, gist=True, count_copies=True, **options).to_dict()
    return {child["text"]: child["count"] for child in tree["after"]["children"]}


def adds_up(node):
    children = sum(child["count"] for child in node["children"])
    return node["count"] == node["ended"] + node["hidden"] + children == sum(node["sentiment"].values())


@settings(max_examples=40)
@given(corpora, st.integers(1, 6))
def test_counts_equal_a_reading_of_the_posts(corpus, rows):
    # "The" between the words keeps any two from being taken for a fixed phrase.
    texts = [{"id": str(n), "text": " the ".join(words)} for n, words in enumerate([*corpus, ["tram"]])]
    posts = wordtree.load(texts, gist=True, count_copies=True).indexed()
    few, many = (posts.draw("tram", rows=each).to_dict() for each in (rows, 1000))

    def hits(side, **branch):
        """The families on one side of each hit, from the keyword outwards."""
        lines, direction = posts.kwic("tram", **branch).table, 1 if side == "after" else -1
        return {
            (post, before): [FAMILIES[word] for word in text.split()[::direction] if word in FAMILIES]
            for post, before, text in zip(lines["id"], lines["before"], lines[side], strict=True)
        }

    for side in ("before", "after"):
        everything, root = hits(side), many[side]
        assert adds_up(root)
        assert (root["hidden"], root["ended"]) == (0, list(everything.values()).count([]))
        taken = {}
        for node, words in nodes(root, side):
            own = hits(side, **{side: words})
            path = [FAMILIES[word] for word in words.split(" … ")][:: 1 if side == "after" else -1]
            assert adds_up(node)
            assert len(own) == node["count"]
            assert {FAMILIES[word] for word in (node["text"], *node["words"])} == {path[-1]}
            for families in map(iter, own.values()):
                assert all(step in families for step in path), "its words come in order"
            siblings = taken.setdefault(tuple(path[:-1]), set())
            assert not siblings & own.keys()
            siblings |= own.keys()
        counts = {words: node["count"] for node, words in nodes(root, side)}
        for node, words in nodes(few[side], side):
            assert adds_up(node)
            assert node["count"] == counts.get(words) or words not in counts
            assert node["count"] == len(hits(side, **{side: words}))


def test_forms_and_synonyms_join_under_the_commonest():
    texts = ["tram lost my bag", "tram kept the Bags", "tram took her luggage", "tram where is my bag"]
    (node,) = wordtree.load(texts).draw("tram", gist=True).to_dict()["after"]["children"]
    assert (node["text"], node["words"], node["count"]) == ("bag", ["Bags", "luggage"], 4)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            ["tram is working", "tram is not working", "tram isn't working"],
            {"working": 1, "isn't working": 2},
        ),
        (["tram was early", "tram was late"], {"early": 1, "late": 1}),
        (["tram put me on hold", "tram, still on hold", "tram can hold it"], {"on hold": 2, "hold": 1}),
        (
            ["o tram não funciona", "o tram nao funcionou", "o tram funciona"],
            {"nao funcionou": 2, "funciona": 1},
        ),
        (["o tram está atrasado", "o tram com um atraso", "o tram é que atrasou"], {"atrasado": 3}),
        (["el tram y las maletas", "el tram con el equipaje"], {"equipaje": 2}),
        (["die tram und die Verspätung", "die tram mit den Verspätungen"], {"Verspätung": 2}),
        (["tram, the trams and the #tram"], {}),
    ],
)
def test_what_is_one_branch(texts, expected):
    assert branches(texts) == expected


def test_a_lone_hit_goes_by_its_nearest_word_that_is_not_the_keywords_initials():
    assert branches(["@CityTram, the CT is rusty and awful"], "@citytram") == {"rusty": 1}


def test_any_wording_chooses_a_branch_and_another_word_finds_nothing():
    posts = wordtree.load(["tram lost my bag", "tram kept the luggage", "tram seat"], gist=True)
    assert len(posts.kwic("tram", after="luggage")) == len(posts.kwic("tram", after="BAG")) == 2
    with pytest.raises(wordtree.NoHitsError):
        posts.kwic("tram", after="my")


def test_a_leaf_quotes_one_post_as_it_was_written():
    texts = ["Hi. @tram honestly, my bag's gone! Help", "@tram bag"]
    tree = wordtree.load(texts).draw("@tram", gist=True, side="after")
    assert tree.to_dict()["after"]["children"][0]["sample"] == "honestly, my bag's gone"
    assert "e.g. “honestly, my bag's gone”" in tree.svg
    assert "… bag e.g. “honestly" in str(tree)


def test_the_order_of_reading_and_the_way_of_indexing_have_no_say(samples):
    table = wordtree.load(samples / "tram.en.csv").table()
    shuffled = table.sample(fraction=1, shuffle=True, seed=1)
    trees = [wordtree.load(table), wordtree.load(table).indexed(), wordtree.load(shuffled)]
    assert len({each.draw("tram", gist=True).to_bytes("json") for each in trees}) == 1


def test_the_command_mentions_the_gist_only_where_it_would_help(command, tmp_path):
    fillers = ["i", "we", "you", "they", "it", "so", "and", "but", "as", "if", "or", "for", "to", "of"]
    rng = random.Random(1)
    lines = [f"tram {' '.join(rng.sample(fillers, 4))} {rng.choice(['bag', 'seat'])}" for _ in range(300)]
    (tmp_path / "many.txt").write_text("\n".join(lines))
    (tmp_path / "few.txt").write_text("tram bag\ntram seat\n")
    assert "--gist" in command("draw", "tram", "many.txt", "-o", "t.json").stderr
    assert "gist" not in json.loads((tmp_path / "t.json").read_text())
    for arguments in (["few.txt"], ["many.txt", "--exact"], ["many.txt", "--gist"]):
        assert "--gist" not in command("draw", "tram", *arguments, "-o", "t.json").stderr
    count = json.loads((tmp_path / "t.json").read_text())["after"]["children"][0]
    listed = command("kwic", "tram", "many.txt", "--gist", "--after", count["text"], "--format", "jsonl")
    assert len(listed.stdout.splitlines()) == count["count"]


@pytest.fixture(scope="module")
def real(shared):
    return {name: wordtree.load(shared / f"data/corpora/{name}.jsonl.gz").indexed() for name in KEYWORDS}


def test_most_hits_of_real_keywords_are_told(real):
    trees = [
        real[name].draw(each, gist=True).to_dict() for name in KEYWORDS for each in KEYWORDS[name].split()
    ]
    told = [
        max(
            sum(each["count"] for each in tree[side]["children"] if each["count"] > 1)
            for side in ("before", "after")
        )
        / tree["hits"]
        for tree in trees
    ]
    assert mean(told) >= 0.6
    first = [each["text"].lower() for each in trees[0]["after"]["children"]]
    assert {"bag", "delayed"} <= set(first[:3])
    assert not {"united", "ua", "flight"} & set(first)
    assert trees[8]["after"]["children"][0]["text"] == "helicóptero"


@pytest.mark.parametrize(("name", "keyword"), [("airline.en", "seat"), ("tweets-mg.pt", "pimentel")])
def test_every_real_branch_lists_its_count_and_quotes_its_posts(real, name, keyword):
    tree = real[name].draw(keyword, gist=True).to_dict()
    for side in ("before", "after"):
        for node, words in nodes(tree[side], side):
            lines = real[name].kwic(keyword, gist=True, **{side: words}).table
            wordings = [re.findall(r"\w+", each.casefold()) for each in (node["text"], *node["words"])]
            assert len(lines) == node["count"]
            for text in lines[side]:
                assert any(all(word in text.casefold() for word in each) for each in wordings)
            quotation = node.get("sample", "").strip("… ")
            assert any(quotation in " ".join(text.split()) for text in lines["text"])


def test_rows_go_to_the_side_that_has_the_hits(real):
    def leaves(tree, side):
        return sum(not node["children"] for node, _ in nodes(tree[side], side))

    exact, gist = (real["airline.en"].draw("@united", gist=each).to_dict() for each in (False, True))
    assert (leaves(exact, "before"), leaves(exact, "after")) == (3, 18)
    assert (leaves(gist, "before"), leaves(gist, "after")) == (3, 27)
