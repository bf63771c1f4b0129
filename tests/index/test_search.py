"""Keywords, filters, folding, labels and the options that sharpen a search."""

import networkx
import pandas
import polars as pl
import pytest

import wordtree

POSTS = [
    {
        "text": "tea is lovely",
        "author": "Ada",
        "created_at": "2026-09-14T01:00:00Z",
        "lang": "en",
        "shop": "North",
    },
    {
        "text": "tea is awful",
        "author": "bo",
        "created_at": "2026-09-15T23:59:59Z",
        "lang": "en",
        "shop": "south",
    },
    {
        "text": "o tea chegou hoje",
        "author": "Ada",
        "created_at": "2026-09-16T00:00:00Z",
        "lang": "pt",
        "shop": "south",
    },
    {"text": "tea and cake", "author": None, "created_at": None, "lang": "en", "shop": None},
]


def matches(posts, keyword, **options):
    try:
        return wordtree.load(posts).kwic(keyword, **options).table["match"].to_list()
    except wordtree.NoHitsError:
        return []


def texts(posts, keyword, **options):
    return wordtree.load(posts).kwic(keyword, **options).table["text"].to_list()


@pytest.mark.parametrize(
    ("keyword", "found"),
    [
        ("delay*", ["Delayed", "#delays"]),
        ("the * of", ["the end of", "the Bank of"]),
        ("no no", ["no no", "no no"]),
        ("new|new york", ["new york", "new"]),
        ("york the", []),
        ("@*", ["@ada"]),
    ],
)
def test_keyword_syntax(keyword, found):
    posts = ["Delayed #delays", "the end of the Bank of new york. The new one", "no no no @ada"]
    assert matches(posts, keyword) == found


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ({"since": "2026-09-15", "until": "2026-09-15"}, [1]),
        ({"until": "2026-09-15", "tz": "America/Sao_Paulo"}, [0, 1, 2]),
        ({"until": "2026-09-15T23:59"}, [0, 1]),
        ({"lang": "pt-BR"}, [2]),
        ({"author": "@ada"}, [0, 2]),
        ({"exclude_author": ["ADA"]}, [1, 3]),
        ({"sentiment": "negative"}, [1]),
        ({"where": ["Shop=north", "shop=South"]}, [0, 1, 2]),
        ({"where": "shop="}, [3]),
        ({"exclude": ["awful", "c*"]}, [0]),
        ({"also": ["is", "lovely|cake"]}, [0]),
        ({"pattern": ["is awful", "* cake"]}, [1, 3]),
        ({"last": 2, "lang": "en", "since": "2026-01-01", "exclude_author": "bo"}, [0]),
        ({"after": "IS"}, [0, 1]),
        ({"before": "o", "after": "chegou hoje"}, [2]),
    ],
)
def test_filters(options, rows):
    assert texts(POSTS, "tea", **options) == [POSTS[row]["text"] for row in rows]


@pytest.mark.parametrize(
    "options",
    [{"since": "15/09/2026"}, {"since": "2027-01-01", "until": "2026-01-01"}, {"tz": "../etc"}, {"where": "nope=1"},
     {"where": "shop"}, {"lang": "english!"}, {"rows": 0}, {"last": 0},
     {"side": "up"}, {"rowz": 3}, {"after": "..."}],
)  # fmt: skip
def test_a_bad_option_is_refused(options):
    with pytest.raises(wordtree.WordtreeError) as caught:
        wordtree.load(POSTS).draw("tea", **options)
    assert not isinstance(caught.value, wordtree.NoHitsError)


def test_copies_fold_into_the_earliest_after_filtering():
    long = "tea is best with a slice of cake"
    posts = [
        {"text": f"RT @ada: {long}", "author": "cy", "created_at": "2026-01-03"},
        {"text": long.upper() + "!", "author": "bo", "created_at": "2026-01-02"},
        {"text": long, "author": "ada", "created_at": "2026-01-01"},
        {"text": "more tea", "author": "di", "created_at": "2026-01-01"},
        {"text": "more tea", "author": "ed", "created_at": "2026-01-02"},
    ]
    lines = wordtree.load(posts).kwic("tea").table
    assert lines.select("author", "copies").rows() == [("ada", 2), ("di", 0), ("ed", 0)]
    lines = wordtree.load(posts).kwic("tea", since="2026-01-02").table
    assert lines.select("author", "copies").rows() == [("bo", 1), ("ed", 0)]


def test_a_node_counts_its_authors_and_has_its_commonest_spelling():
    posts = [
        {"text": text, "author": author}
        for text, author in [("in New York", "a"), ("in New York", "A"), ("in new york", "b")]
    ]
    (node,) = wordtree.load(posts).draw("in").to_dict()["after"]["children"]
    assert (node["text"], node["count"], node["authors"]) == ("New York", 3, 2)
    assert wordtree.load(["in York"]).draw("in").to_dict()["after"]["authors"] is None


def test_a_sample_is_how_a_real_post_goes_on():
    posts = ["tea is hot today", "tea is hot now", "tea is cold", *(f"tea {word} x" for word in "abcdefg")]
    (leaf,) = wordtree.load(posts).draw("tea", rows=1).to_dict()["after"]["children"]
    assert (leaf["text"], leaf["hidden"]) == ("is", 3)
    assert f"tea is {leaf['sample']}" in posts


def test_skipping_pages_through_every_branch():
    posts = wordtree.load([f"tea w{n}" for n in range(25)])
    pages = [
        posts.draw("tea", rows=10, skip_after=skip).to_dict()["after"]["children"] for skip in (0, 10, 20)
    ]
    assert sorted(child["text"] for page in pages for child in page) == sorted(f"w{n}" for n in range(25))


def test_branches_can_be_ordered():
    posts = wordtree.load(
        [
            {"text": f"tea {word}", "mood": mood}
            for word, mood in [("b", "pos"), ("b", "pos"), ("c", "neg"), ("a", "neutral")]
        ],
        label_column="mood",
    )
    orders = {
        order: "".join(
            child["text"] for child in posts.draw("tea", order=order).to_dict()["after"]["children"]
        )
        for order in ("count", "sentiment", "alphabet")
    }
    assert orders == {"count": "bac", "sentiment": "cab", "alphabet": "abc"}


@pytest.mark.parametrize(
    "labels", [["NEG", "Neutro", "positive"], [-1, 0, 1], ["0", "2", "4"], [-1.0, 0.0, 1.0]]
)
def test_own_labels_replace_the_model(labels):
    posts = pl.DataFrame(
        {"text": ["tea is lovely", "tea is great", "tea is super", "tea"], "y": [*labels, None]}
    )
    found = wordtree.load(posts, label_column="y").draw("tea").to_dict()
    assert found["sentiment"] == {"negative": 1, "neutral": 1, "positive": 1, "unscored": 1}


def test_own_categories_colour_a_tree():
    drawn = wordtree.load(POSTS, label_column="shop").draw("tea")
    assert drawn.to_dict()["category"] == {"north": 1, "south": 2, "unlabelled": 1}
    assert "50% south" in drawn.svg


def test_a_tree_can_be_coloured_by_emotion():
    drawn = wordtree.load(["tea makes me so happy, I love it!", "tea. I am so scared and terrified"]).draw(
        "tea", colour="emotion"
    )
    assert {name for name, count in drawn.to_dict()["emotion"].items() if count} == {"joy", "fear"}
    assert "50% fear" in drawn.svg


def test_posts_that_cannot_be_read_are_unscored_and_the_picture_says_so():
    drawn = wordtree.load(
        ["Ich habe heute leider keinen tea bekommen und bin deshalb sehr traurig", "nice tea"]
    ).draw("tea")
    assert drawn.to_dict()["sentiment"]["unscored"] == 1
    assert "1 hit unscored" in drawn.svg


@pytest.mark.parametrize(
    ("sort", "rows"),
    [
        ("input", [0, 1, 2, 3]),
        ("time", [0, 1, 2, 3]),
        ("newest", [2, 1, 0, 3]),
        ("right", [3, 2, 1, 0]),
        ("left", [0, 1, 3, 2]),
    ],
)
def test_lines_can_be_sorted(sort, rows):
    assert texts(POSTS, "tea", sort=sort) == [POSTS[row]["text"] for row in rows]


def test_lines_can_be_sorted_by_sentiment_and_by_copies():
    posts = [
        "I love tea",
        "I hate tea",
        "RT @a: I love tea",
        "RT @b: tea is ok",
        "RT @c: tea is ok",
        "RT @d: tea is ok",
    ]
    assert texts(posts, "tea", sort="sentiment")[0] == "I hate tea"
    assert texts(posts, "tea", sort="copies") == ["RT @b: tea is ok", "I love tea", "I hate tea"]


def test_a_random_sample_follows_its_seed():
    posts = wordtree.load([f"tea {n}" for n in range(100)])
    first, again, other = (posts.kwic("tea", sample=10, seed=seed) for seed in (1, 1, 2))
    assert (len(first), first.total) == (10, 100)
    assert first.table.equals(again.table)
    assert not first.table.equals(other.table)


def test_a_column_named_like_ours_is_kept():
    (line,) = wordtree.load([{"text": "lovely tea", "sentiment": "mine"}]).kwic("tea").to_dicts()
    assert (line["sentiment"], line["sentiment_original"]) == ("positive", "mine")


def test_a_keyword_that_is_no_string_is_refused():
    with pytest.raises(wordtree.WordtreeError, match="one string"):
        wordtree.load(POSTS).draw(["tea", "cake"])


def test_a_picture_of_own_labels_does_not_claim_to_be_towards_the_keyword():
    posts = wordtree.load([{"text": "tea", "y": "pos"}], label_column="y")
    assert "towards" not in posts.draw("tea", towards=True).svg


def test_frames_and_lists_give_one_tree():
    inputs = [POSTS, pl.DataFrame(POSTS), pandas.DataFrame(POSTS)]
    trees = [wordtree.load(each).draw("tea") for each in inputs]
    assert trees[0].svg == trees[1].svg == trees[2]._repr_svg_()
    assert isinstance(trees[0].graph, networkx.DiGraph)
    assert networkx.is_branching(trees[0].graph)


def test_stems_follow_the_language_of_each_post():
    posts = [
        {"text": "delay delayed #delays delaying delta", "lang": "en"},
        {"text": "atrasou atrasado atrasos atrair", "lang": "pt"},
        {"text": "a cart, the carta", "lang": "en"},
    ]
    assert matches(posts, "delays", stem=True) == ["delay", "delayed", "#delays", "delaying"]
    assert matches(posts, "atraso", stem=True) == ["atrasou", "atrasado", "atrasos"]
    assert matches(posts, "cart", stem=True) == ["cart"]


def test_exact_case():
    posts = ["Apple apple APPLE #Apple Apples the US and us"]
    assert matches(posts, "Apple", match_case=True) == ["Apple", "#Apple"]
    assert matches(posts, "App*s|the US", match_case=True) == ["Apples", "the US"]
    assert matches(posts, "Apple", match_case=True, stem=True) == ["Apple", "#Apple", "Apples"]


def test_nearness_counts_words_within_one_post():
    posts = ["tea a b milk", "tea a b c milk", "milk", "tea", "milk. Tea", "milk a b c tea"]
    assert texts(posts, "tea", near="milk", within=3) == ["tea a b milk", "milk. Tea"]
    assert texts(["tea", "tea x tea"], "tea", near="tea") == ["tea x tea"] * 2


@pytest.mark.parametrize(
    ("lang", "statements", "others"),
    [
        ("en", ["The tram is late", "I think the new tram just stopped", "the tram's so slow",
                "on Monday the tram won't run"],
         ["I love the tram", "the driver of the tram is rude", "a tram ticket costs more",
          "the tram's driver", "My tram. Is it late"]),
        ("pt", ["o tram novo é lindo", "esse tram nunca chega", "acho que o tram atrasou"],
         ["peguei o tram hoje", "a porta do tram está quebrada", "tram lotado de novo"]),
    ],
)  # fmt: skip
def test_statements(lang, statements, others):
    posts = [{"text": text, "lang": lang} for text in statements + others]
    assert texts(posts, "tram", statements=True) == statements


def test_opinions():
    opinion, fact = (
        "I think the film is wonderful, I loved it!",
        "The film opens in cinemas on 3 May, the studio said",
    )
    assert texts([opinion, fact], "film", opinions=True) == [opinion]


@pytest.mark.parametrize(
    "text",
    [
        "I hate Acme but love Bolt",
        "Acme is awful, Bolt is great",
        "Odeio a Acme mas amo a Bolt",
        "Bolt is great. Acme is terrible",
    ],
)
def test_feeling_towards_the_keyword(text):
    posts = wordtree.load([text], towards=True)
    assert posts.kwic("acme|bolt").table.sort("match")["sentiment"].to_list() == ["negative", "positive"]
    assert posts.kwic("acme|bolt", sentiment="positive").table["match"].to_list() == ["Bolt"]
    assert posts.draw("acme").to_dict()["sentiment"]["negative"] == 1


def test_branches_are_ordered_by_the_net_sentiment_of_their_scored_hits():
    moods = {"tea soothes": ["positive"] * 2 + [None] * 8, "tea warms": ["positive", "neutral"]}
    posts = [{"text": text, "mood": mood} for text in moods for mood in moods[text]]
    tree = wordtree.load(posts, label_column="mood").draw("tea", order="sentiment").to_dict()
    assert [each["text"] for each in tree["after"]["children"]] == ["warms", "soothes"]
    assert tree["after"]["children"][1]["sentiment"]["unscored"] == 8


SIGNED = ["vitamin C", "C++", "C#", "5", "$5", "£5", "5€", "5%", "-5", "−5", "+5", "Disney+", "#Disney+"]


@pytest.mark.parametrize(
    ("keyword", "found"),
    [
        ("c++", ["C++"]),
        ("C#", ["C#"]),
        ("C+", []),
        ("c", ["C", "C++", "C#"]),
        ("$5", ["$5"]),
        ("5%", ["5%"]),
        ("-5", ["-5", "−5"]),
        ("5", SIGNED[3:11]),
        ("5*", SIGNED[3:11]),
        ("£5*", ["£5"]),
        ("disney+", ["Disney+", "#Disney+"]),
        ("#disney", ["#Disney+"]),
        ("d*y", ["Disney+", "#Disney+"]),
    ],
)
def test_a_sign_narrows_a_keyword(keyword, found):
    assert matches(SIGNED, keyword) == found


def test_signs_part_branches_and_copies():
    prices = ["$5", "5%", "-5", "£5", "5"]
    tree = wordtree.load([f"the price has gone to {each}" for each in prices]).draw("to").to_dict()
    assert sorted(each["text"] for each in tree["after"]["children"]) == sorted(prices)
    assert tree["copies"] == 0


@pytest.mark.parametrize(
    ("keyword", "root"), [("c", "C"), ("5", "5"), ("c++ 5", "C++ 5"), ("c 11", "C 11"), ("c $5", "C $5")]
)
def test_a_root_has_only_the_signs_that_were_typed(keyword, root):
    assert wordtree.load(["C++ $5", "C++11"]).draw(keyword).to_dict()["after"]["text"] == root


def test_case_is_matched_behind_a_sign():
    assert matches(["$5K", "$5k", "Disney+"], "5K|D*y", match_case=True) == ["$5K", "Disney+"]


def test_a_keyword_with_an_unknown_sign_is_offered_without_it():
    with pytest.raises(wordtree.NoHitsError, match="“tea”"):
        wordtree.load(["tea"]).draw("tea++++")
