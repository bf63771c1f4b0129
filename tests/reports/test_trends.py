import json
import random
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

import wordtree
from wordtree.stats import contrast, terms


def texts(found):
    return [term["text"] for term in found]


def planted(table, word="zorblax"):
    day = pl.col("created_at").dt.date()
    chosen = (day == day.max()) & (pl.int_range(pl.len()) % 5 == 0)
    return table.with_columns(text=pl.when(chosen).then(pl.col("text") + f" {word}").otherwise("text"))


@pytest.mark.parametrize("word", ["zorblax", "#zorblax", "signal outage"])
def test_a_term_planted_in_a_fifth_of_the_last_day_is_hot(tram_table, word):
    hot = wordtree.load(planted(tram_table, word)).trends(topics=0).to_dict()["hot"]
    assert word in texts(hot[:3])
    assert hot[texts(hot).index(word)]["significant"]


@pytest.mark.parametrize("name", ["airline.en", "health-news.en"])
def test_a_planted_term_is_hot_among_real_posts(shared, name):
    table = wordtree.load(shared / f"data/corpora/{name}.jsonl.gz").table().sort("created_at").tail(15_000)
    assert "zorblax" in texts(wordtree.load(planted(table)).trends(topics=0).to_dict()["hot"][:3])


def test_shuffled_dates_yield_no_significant_term(tram_table):
    for seed in range(20):
        shuffled = tram_table.with_columns(pl.col("created_at").shuffle(seed))
        hot = wordtree.load(shuffled).trends(topics=0).to_dict()["hot"]
        assert not any(term["significant"] for term in hot)


def test_the_latest_period_is_the_last_day_unless_another_is_asked_for(tram):
    assert tram.trends(topics=0).to_dict()["latest"]["since"] == "2026-09-20"
    latest = tram.trends(topics=0, latest="3d").to_dict()["latest"]
    assert (latest["since"], latest["until"]) == ("2026-09-18", "2026-09-20")
    with pytest.raises(wordtree.WordtreeError, match="Try a length"):
        tram.trends(latest="soon").to_dict()


def test_within_one_day_the_latest_period_is_an_hour():
    start = datetime(2026, 9, 14, 8, tzinfo=UTC)
    posts = [
        {"text": f"{'smoke' if n >= 240 else 'coffee'} here {n}", "created_at": start + timedelta(minutes=n)}
        for n in range(300)
    ]
    found = wordtree.load(posts).trends(topics=0).to_dict()
    assert (found["latest"]["since"], texts(found["hot"])) == ("2026-09-14T12:00Z", ["smoke"])


@pytest.mark.parametrize("sample", [30_000, 200])
@pytest.mark.parametrize("keyword", [None, "tram"])
def test_every_term_is_a_keyword_that_finds_as_many_posts(tram, keyword, sample, monkeypatch):
    monkeypatch.setattr(terms, "SAMPLE", sample)
    monkeypatch.setattr(contrast, "SAMPLE", sample)
    found = tram.trends(keyword, topics=0).to_dict()
    for term in found["top"] + found["phrases"] + found["hashtags"]:
        assert tram.draw(term["text"], also=keyword).to_dict()["posts"] == term["posts"]
    for term in found["hot"]:
        assert tram.draw(term["text"], also=keyword, since="2026-09-20").to_dict()["posts"] == term["posts"]
    assert len(found["top"]) == 10
    assert "cat" in texts(found["hot"])


def test_a_word_that_lives_in_one_phrase_is_given_as_that_phrase(tram):
    found = tram.trends("film|orchard", topics=0, terms=30).to_dict()
    assert "film" not in texts(found["top"])
    found = tram.trends(topics=0, terms=30).to_dict()
    assert "Salt Orchard" in texts(found["phrases"])
    assert "Orchard" not in texts(found["top"])


def test_stop_words_follow_the_language():
    english = wordtree.load([{"text": f"the era of the tram {n}", "lang": "en"} for n in range(9)])
    portuguese = wordtree.load([{"text": f"ela era do the {n}", "lang": "pt"} for n in range(9)])
    assert texts(english.trends().to_dict()["top"]) == ["era", "tram"]
    assert texts(portuguese.trends().to_dict()["top"]) == ["the"]


def test_the_keywords_other_forms_are_no_terms():
    posts = wordtree.load([f"{form} again, sorry {n}" for n in range(9) for form in ("delayed", "delays")])
    assert texts(posts.trends("delay", stem=True).to_dict()["top"]) == ["sorry"]


def test_collocates_and_words_used_alike(tram):
    found = tram.trends("tram", topics=0).to_dict()
    assert "ticket" in texts(found["collocates"][:4])
    assert "bus" in texts(found["similar"][:3])


@pytest.mark.parametrize("sample", [150, 240])
def test_topics_part_subjects_that_share_no_words_and_count_every_post(labelled, monkeypatch, sample):
    monkeypatch.setattr("wordtree.stats.topics.SAMPLE", sample)
    subjects = {
        "positive": ["bread", "flour", "oven", "yeast", "dough", "crust"],
        "negative": ["train", "ticket", "platform", "delay", "signal", "driver"],
        "neutral": ["goal", "striker", "referee", "league", "keeper", "penalty"],
    }
    choose = random.Random(1)
    groups = [
        (" ".join(choose.sample(words, 3)), label, 1) for label, words in subjects.items() for _ in range(80)
    ]
    topics = labelled(*groups).trends(topics=3).to_dict()["topics"]
    assert sorted(sorted(topic["words"]) for topic in topics) == sorted(map(sorted, subjects.values()))
    for topic in topics:
        label = next(label for label, words in subjects.items() if topic["words"][0] in words)
        assert topic["posts"] == topic["sentiment"][label] == 80
        assert topic["share"] == 0.3333


def test_top_terms_are_ranked_by_tf_idf():
    found = (
        wordtree.load(["apple. apple. pear", "apple. plum", "plum. pear. fig", "plum"])
        .trends()
        .to_dict()["top"]
    )
    assert texts(found) == ["apple", "plum", "pear", "fig"]
    assert found[0]["tf_idf"] == pytest.approx(3 * (1 + np.log(5 / 3)), abs=0.01)


def test_without_dates_the_command_gives_the_rest_and_says_why(command, tram_table, tmp_path):
    tram_table.select("text").write_csv(tmp_path / "undated.csv")
    done = command("trends", "undated.csv", "--format", "json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["hot"], found["timeline"]) == (0, [], None)
    assert found["top"][0]["text"] == "tram"
    assert found["topics"]
    assert "no dates" in found["notes"][0]
    assert "no dates" in done.stderr


def test_trends_print_as_tables(tram):
    text = str(tram.trends("tram", topics=0))
    assert all(
        part in text for part in ("18 Sep 2026  125", "Hot terms", "ticket machine", "Add one to the search")
    )


def test_a_keyword_with_no_hits_gets_suggestions(tram):
    with pytest.raises(wordtree.NoHitsError, match="Did you mean “tram”"):
        tram.trends("trram")


def test_a_term_with_signs_counts_what_a_search_for_it_finds():
    posts = wordtree.load(["C++", "C++", "C#", "C#", "Disney+", "Disney+", "Disney+", "Disney", "#Disney"])
    top = {term["text"]: term["posts"] for term in posts.trends().to_dict()["top"]}
    assert top.items() >= {"C++": 2, "C#": 2, "Disney": 5}.items()
    assert top == {text: posts.draw(text).to_dict()["posts"] for text in top}
