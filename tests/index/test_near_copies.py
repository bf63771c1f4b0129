import random

import pytest

import wordtree

NEWS = "City council closes the night tram line after 12 years of service"


def counted(*texts, keyword="tram"):
    return wordtree.load(list(texts)).draw(keyword).to_dict()["posts"]


@pytest.mark.parametrize(
    "variant",
    [
        f"{NEWS} #Lisbon #news",
        f"{NEWS} https://t.co/abc via @daily",
        f"New post: {NEWS}",
        f"#Breaking {NEWS}",
        f"{NEWS} - Daily Post",
        "City council closes the night tram line after 12 ye…",
        "City council closes the night tram line after... https://t.co/abc",
    ],
)
def test_what_bots_add_or_cut_makes_no_new_post(variant):
    tree = wordtree.load([variant, NEWS]).draw("tram").to_dict()
    assert (tree["posts"], tree["copies"]) == (1, 1)
    assert wordtree.load([variant, NEWS]).draw("tram", count_copies=True).to_dict()["posts"] == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (NEWS, NEWS.replace("closes", "never closes")),
        (NEWS, f"{NEWS} #not"),
        (NEWS, NEWS.replace("12", "21")),
        (NEWS, NEWS.replace("City", "Porto")),
        (f"I told @ada that {NEWS}", f"I told @bo that {NEWS}"),
        (f"{NEWS} in #Lisbon", f"{NEWS} in #Porto"),
        (f"#Lisbon {NEWS}", f"#Porto {NEWS}"),
        ("I love the tram #monday", "I love the tram"),
        (NEWS, f"{NEWS} and I am furious"),
    ],
)
def test_posts_that_say_different_things_stay_apart(one, other):
    assert counted(one, other) == 2


def test_a_cut_post_that_could_be_either_of_two_is_neither():
    cut = "City council closes the night tram line after…"
    assert counted(cut, NEWS, NEWS.replace("12", "21")) == 3


def test_the_whole_post_stands_for_its_cuts():
    assert wordtree.load([NEWS[:50] + "…", NEWS]).kwic("tram").table["text"].to_list() == [NEWS]


def test_order_and_batches_have_no_say(command, tmp_path):
    rng = random.Random(5)
    heads = [NEWS, NEWS.replace("12", "21"), NEWS.replace("closes", "opens")]
    ways = ["{}", "{} #a", "#b {}", "New post: {} via @x", "{:.48}…", "{:.60}…"]
    texts = [way.format(head) for head in heads for way in ways]
    expected = wordtree.load(texts).draw("tram").to_bytes("json")
    for _ in range(5):
        rng.shuffle(texts)
        assert wordtree.load(texts).draw("tram").to_bytes("json") == expected
    for part in range(2):
        (tmp_path / f"{part}.txt").write_text("\n".join(texts[part::2]), "utf-8")
        command("add", f"{part}.txt", "--unit", "line", "--to", "all.wordtree")
    assert wordtree.load(tmp_path / "all.wordtree").draw("tram").to_bytes("json") == expected


def test_headlines_fold_and_people_do_not(shared):
    news = wordtree.load(shared / "data/corpora/tweets-mg.pt.jsonl.gz")
    assert news.draw("febre amarela").to_dict()["posts"] < 150
    people = wordtree.load(shared / "data/corpora/airline.en.jsonl.gz").trends(topics=0).to_dict()
    assert people["posts"] > 0.99 * 14_446
