"""Who is behind a branch, and how much colour it has earned."""

import random

import pytest

import wordtree
from wordtree.index.schemes import SENTIMENT


def post(text, author=None, day=1, label="neutral"):
    return {"text": text, "author": author, "created_at": f"2026-09-{day:02}T10:00:00Z", "label": label}


def children(tree):
    return {child["text"]: child for child in tree.to_dict()["after"]["children"]}


def test_each_author_counts_once_by_their_earliest_post():
    posts = [post("tram late", "@Ada", 3), post("tram full, tram slow", "ada", 2), post("tram late", "bo")]
    posts = wordtree.load(
        [*posts, post("tram red"), post("tram blue"), post("bus", "ada")], once_per_author=True
    )
    assert sorted(posts.kwic("tram").table["after"]) == [" blue", " full, tram slow", " late", " red"]
    assert posts.kwic("tram", after="late").table["author"].to_list() == ["bo"]
    assert "each author once" in posts.draw("tram").svg
    assert posts.trends().to_dict()["posts"] == 4


@pytest.mark.parametrize("gist", [False, True])
def test_a_branch_that_is_mostly_one_account_says_so(gist):
    posts = [post("tram scandal", "bot", day) for day in (1, 2, 3)] + [post("tram scandal", "ada")]
    posts += [post("tram seats", name) for name in "abcde"] + [post("tram doors")] * 4
    tree = wordtree.load(posts).draw("tram", gist=gist)
    assert [text for text, child in children(tree).items() if child.get("one_account")] == ["scandal"]
    assert "[mostly one account]" in str(tree)
    alone = wordtree.load(posts).draw("tram", gist=gist, author="bot")
    assert str(alone).count("mostly one account") == 1


def test_trends_list_the_accounts_and_name_them_only_if_asked():
    posts = [
        post(f"tram {day}", name, day)
        for name, days in (("zed_9", 6), ("ada", 3), ("bo", 1))
        for day in range(1, days + 1)
    ]
    posts = wordtree.load(posts)
    named = posts.trends(show_authors=True)
    assert [(each["author"], each["posts"], each["share"]) for each in named.to_dict()["accounts"]] == [
        ("zed_9", 6, 0.6),
        ("ada", 3, 0.3),
    ]
    assert "zed_9" in str(named)
    for hidden in (posts.trends(), posts.report("tram")):
        assert all(b"zed_9" not in hidden.to_bytes(each) for each in ("json", "html", "svg"))


def test_colour_weakens_with_the_evidence():
    counts = dict.fromkeys(SENTIMENT.labels, 0)
    inks = [SENTIMENT.verdict(counts | {"negative": hits})[0] for hits in (1, 2, 200)]
    assert inks == ["plain", "leaning-negative", "negative"]


def test_branches_are_marked_against_the_whole_and_not_by_chance():
    def labelled(word, negative, positive):
        labels = ["negative"] * negative + ["positive"] * positive
        return [post(f"tram {word}", label=each) for each in labels]

    posts = (
        labelled("doors", 140, 60)
        + labelled("fares", 60, 0)
        + labelled("views", 10, 30)
        + labelled("rats", 3, 0)
    )
    tree = wordtree.load(posts, label_column="label").draw("tram")
    marks = {text: child.get("standing") for text, child in children(tree).items()}
    assert marks == {"doors": None, "fares": "worse", "views": "better", "rats": None}

    rng, marked = random.Random(3), 0
    for _ in range(10):
        posts = [
            post(f"tram w{rng.randrange(15)}", label=rng.choice(SENTIMENT.labels[:3])) for _ in range(600)
        ]
        marked += sum(
            "standing" in each
            for each in children(wordtree.load(posts, label_column="label").draw("tram")).values()
        )
    assert marked <= 2


def test_posts_that_the_model_cannot_read_get_a_clean_tree():
    texts = ["Трамвай опять сильно опоздал сегодня утром", "Трамвай был полон людей весь вечер"]
    svg = wordtree.load(texts).draw("трамвай").svg
    assert "the model cannot read" in svg
    assert "f-unscored" not in svg
    assert "f-negative" not in svg
