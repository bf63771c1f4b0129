import json

import numpy as np
import polars as pl
import pytest
from scipy import stats

import wordtree
from wordtree.draw.time_charts import span_of
from wordtree.languages.translator import Translator
from wordtree.options import Counting, Filters
from wordtree.stats.bag import Wanted
from wordtree.stats.comparison import Contrast
from wordtree.stats.profile import Depth, Profile
from wordtree.stats.selection import select


def test_the_test_is_welchs_on_the_scores_without_posts_in_both(labelled):
    posts = labelled(
        ("tea", "positive", 20),
        ("tea", "neutral", 6),
        ("tea", "negative", 4),
        ("tea", "", 3),
        ("coffee", "positive", 5),
        ("coffee", "negative", 9),
        ("tea and coffee", "negative", 7),
    )
    found = posts.compare("tea", "coffee").to_dict()
    expected = stats.ttest_ind([1] * 20 + [0] * 6 + [-1] * 4, [1] * 5 + [-1] * 9, equal_var=False)
    assert (found["t"], found["p"]) == pytest.approx((expected.statistic, expected.pvalue))
    assert found["interval"] == pytest.approx(expected.confidence_interval())
    assert (found["both"], found["tested"], found["significant"]) == (7, [30, 14], True)
    assert "“tea” is more positive than “coffee”. Without the 7 posts" in found["summary"]
    assert posts.compare("coffee", "tea").to_dict()["t"] == pytest.approx(-found["t"])


@pytest.mark.parametrize(
    ("side", "claims"),
    [("negative", ("less negative", "more negative")), ("positive", ("less positive", "more positive"))],
)
def test_a_group_is_not_called_what_it_is_not(labelled, side, claims):
    posts = labelled(("tea", side, 15), ("tea", "neutral", 35), ("rum", side, 45), ("rum", "neutral", 5))
    assert f"“tea” is {claims[0]} than “rum”" in posts.compare("tea", "rum").to_dict()["summary"]
    assert f"“rum” is {claims[1]} than “tea”" in posts.compare("rum", "tea").to_dict()["summary"]


def test_an_interval_shows_which_side_of_zero_it_ends_on():
    assert span_of(0.003, 0.33, Translator()) == "+0.3 to +33"


def test_random_halves_differ_about_one_time_in_twenty(tram):
    corpus, everything = tram.corpus, np.arange(len(tram))
    alarms = 0
    for seed in range(400):
        is_first = np.random.default_rng(seed).random(len(tram)) < 0.5
        halves = [
            select(corpus, None, Filters(), Counting(), everything[half]) for half in (is_first, ~is_first)
        ]
        [pair] = Contrast([Profile("", half, Wanted(), Depth()) for half in halves], count_copies=False).pairs
        alarms += pair.differs
    assert 10 <= alarms <= 32


def test_few_posts_make_no_claim(labelled):
    posts = labelled(("tea", "positive", 5), ("tea", "neutral", 1), ("coffee", "negative", 6))
    found = posts.compare("tea", "coffee").to_dict()
    assert found["p"] < 0.05
    assert not found["significant"]
    assert "cannot be tested" in found["summary"]


def test_groups_that_never_vary_have_no_test(labelled):
    found = labelled(("tea", "positive", 20), ("coffee", "negative", 20)).compare("tea", "coffee").to_dict()
    assert (found["t"], found["p"]) == (None, None)
    assert "same sentiment" in found["summary"]


def test_three_groups_are_tested_in_corrected_pairs(tram):
    found = tram.compare("tram", "bus", "film").to_dict()
    assert found["t"] is None
    assert [pair["corrected_p"] for pair in found["pairs"]] == [
        min(3 * pair["p"], 1) for pair in found["pairs"]
    ]
    assert len(found["pairs"]) == 3


def test_phrases_set_groups_apart_without_their_keywords(labelled):
    posts = labelled(("tea with lemon", "positive", 30), ("coffee with oat milk", "negative", 30))
    groups = posts.compare("tea", "coffee").to_dict()["groups"]
    assert [[term["text"] for term in group["phrases"]] for group in groups] == [["lemon"], ["oat milk"]]


def test_a_group_with_no_hits_is_said_to_be_empty(tram):
    found = tram.compare("tram", "zeppelin").to_dict()
    assert (found["p"], found["groups"][1]["posts"]) == (None, 0)
    assert "No posts for “zeppelin”" in found["summary"]
    with pytest.raises(wordtree.NoHitsError):
        tram.compare("airship", "zeppelin")


def test_periods(tram):
    found = tram.compare("tram", split="2026-09-18").to_dict()
    assert found == tram.compare("tram", period=["..2026-09-17", "2026-09-18.."]).to_dict()
    assert [group["name"] for group in found["groups"]] == ["14–17 Sep 2026", "18–20 Sep 2026"]
    assert found["groups"][1]["posts"] == tram.draw("tram", since="2026-09-18").to_dict()["posts"]


def test_a_repost_in_another_period_is_in_both():
    text = "the new tram is very late again"
    posts = [
        {"text": text, "created_at": "2026-09-14"},
        {"text": f"RT @a: {text}", "created_at": "2026-09-15"},
    ]
    assert wordtree.load(posts).compare(period=["2026-09-14", "2026-09-15"]).to_dict()["both"] == 1


def test_values_of_a_column(labelled):
    shops = ["North", " north", "north", "South", "South", "East", "East", "West", "West", "Mid", "", ""]
    posts = labelled(("tea", "positive", 12), shop=shops)
    found = posts.compare(by="SHOP").to_dict()
    assert [(group["name"], group["posts"]) for group in found["groups"]] == [
        ("East", 2),
        ("North", 3),
        ("South", 2),
        ("West", 2),
    ]
    assert "5 values" in found["notes"][0]
    chosen = posts.compare(by="shop", value=["mid", "North"]).to_dict()
    assert [group["posts"] for group in chosen["groups"]] == [1, 3]


def test_files_that_overlap(command, tram_table, tmp_path):
    originals = tram_table.filter(~pl.col("text").str.starts_with("RT @"))
    originals.head(500).write_csv(tmp_path / "early.csv")
    originals.slice(450).write_csv(tmp_path / "late.csv")
    found = json.loads(
        command("compare", "early.csv", "late.csv", "--format", "json", "-o", "both.svg").stdout
    )
    assert [(group["name"], group["posts"]) for group in found["groups"]] == [
        ("early.csv", 500),
        ("late.csv", 410),
    ]
    assert found["both"] == 50
    assert "early.csv and late.csv compared" in (tmp_path / "both.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("keywords", "options", "message"),
    [
        (["tram"], {}, "two to four"),
        (list("abcde"), {}, "two to four"),
        (["tram", "bus"], {"by": "topic"}, "not both"),
        ([], {"by": "colour"}, "no column"),
        ([], {"by": "lang"}, "fewer than two values"),
        ([], {"value": ["a", "b"]}, "--by"),
        ([], {"period": ["May", "June"]}, "--period cannot read"),
        ([], {"split": "18/09"}, "--split cannot read"),
        ([], {"by": "topic", "near": "bus"}, "Give one with -k"),
    ],
)
def test_a_bad_question_says_what_to_try(tram, keywords, options, message):
    with pytest.raises(wordtree.WordtreeError, match=message):
        tram.compare(*keywords, **options)
