import random
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from wordtree.sentiment import EMOTIONS, SENTIMENTS, load_model
from wordtree.sentiment.bundled import WEIGHTS
from wordtree.sentiment.custom.words import fingerprints, masked, words_in
from wordtree.sentiment.network import LONGEST_POST
from wordtree.text import tokenise


def score(*texts):
    return load_model().score(tokenise(pl.Series(texts, dtype=pl.String)))


def label(text):
    return SENTIMENTS[score(text).sentiment[0]]


def numbers(scores):
    return np.column_stack([scores.sentiment, scores.confidence, scores.emotions, scores.subjective])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I love this little bakery", "positive"),
        ("Worst customer service I have ever had", "negative"),
        ("The meeting is at 3pm on Tuesday", "neutral"),
        ("on hold for 3 hours and still no answer", "negative"),
        ("The soup was not good", "negative"),
        ("I don't think the ending was very good", "negative"),
        ("Can't wait for the weekend!", "positive"),
        ("The room was small but the view was wonderful", "positive"),
        ("new phone 😍", "positive"),
        ("new phone 😡", "negative"),
        ("new phone 👍🏽", "positive"),
        ("back at work :(", "negative"),
        ("my commute #WorstDayEver", "negative"),
        ("my commute #worstdayofmylife", "negative"),
        ("this is goooooood", "positive"),
        ("THIS IS AWFUL", "negative"),
        ("𝐈 𝐥𝐨𝐯𝐞 𝐢𝐭", "positive"),
        ("Adorei o restaurante, comida maravilhosa", "positive"),
        ("atendimento pessimoooo", "negative"),
        ("Não gostei do livro", "negative"),
        ("A reunião começa às 15h", "neutral"),
        ("Me encanta esta canción", "positive"),
        ("No me gusta nada esta película", "negative"),
        ("El tren sale a las ocho", "neutral"),
    ],
)
def test_plain_cases(text, expected):
    assert label(text) == expected


@pytest.mark.parametrize(
    ("signs", "expected"), [("😡 🤬 😢 💔 👎 :(", "negative"), ("❤️ 😍 😊 🎉 :)", "positive")]
)
def test_a_sign_colours_plain_words(signs, expected):
    texts = [f"{words} {sign}" for words in ("today", "hoje", "hoy", "the bus") for sign in signs.split()]
    assert {text: label(text) for text in texts} == dict.fromkeys(texts, expected)


@pytest.mark.parametrize(
    ("text", "emotion"),
    [
        ("I am furious, these idiots lost my bag", "anger"),
        ("that is disgusting", "disgust"),
        ("I'm terrified of what comes next", "fear"),
        ("so happy for you!", "joy"),
        ("I miss her, I feel so sad", "sadness"),
        ("estou com muito medo", "fear"),
        ("estoy muy triste", "sadness"),
    ],
)
def test_the_strongest_emotion_is_shown(text, emotion):
    shown = score(text).emotions[0]
    assert EMOTIONS[shown.argmax()] == emotion
    assert shown.max() >= 0.5


def test_an_opinion_is_subjective_and_a_timetable_is_not():
    opinion, fact = score(
        "I think this album is brilliant", "The train leaves from platform 4 at noon"
    ).subjective
    assert opinion > 0.5 > fact


@pytest.mark.parametrize(
    "frame", ["{} is on the news again", "I love {}", "not sure about {}, honestly", "odeio {}"]
)
def test_a_name_changes_nothing(frame):
    names = [
        "@united",
        "United",
        "Trump",
        "Joe Biden",
        "Best Buy",
        "muslims",
        "North Korea",
        "Zbigniew Okonkwo",
    ]
    names += ["Bank of America", "brasileiros", "$TSLA", "obama"]
    scores = numbers(score(*(frame.format(name) for name in names)))
    assert (scores == scores[0]).all()


def test_links_and_a_repost_prefix_change_nothing():
    scores = numbers(score("what a mess", "RT @someone: what a mess https://example.com/love"))
    assert (scores[0] == scores[1]).all()


def test_a_score_does_not_depend_on_the_batch():
    chance = random.Random(0)
    phrases = "not good, bad, Best Buy of Bank, New York, #SoHappy #sosad 😍, não é ruim ! zxqv a.co/b"
    words = phrases.replace(",", "").split()
    texts = [" ".join(chance.choices(words, k=chance.choice([0, 1, 2, 5, 20, 90]))) for _ in range(2500)]
    together = numbers(score(*texts))
    np.testing.assert_array_equal(numbers(score(*texts[::-1]))[::-1], together)
    for row in range(40):
        np.testing.assert_array_equal(numbers(score(texts[row]))[0], together[row])


@pytest.mark.parametrize(("word", "expected"), [("wonderful", "positive"), ("horrible", "negative")])
def test_a_very_long_post_does_not_overflow(word, expected):
    assert label(f"{word} " * LONGEST_POST * 3) == expected


@pytest.mark.parametrize("text", ["", "   ", None, "https://example.com/a", "\0"])
def test_nothing_to_read_is_unscored(text):
    scores = score(text)
    assert SENTIMENTS[scores.sentiment[0]] == "unscored"
    assert np.isnan(numbers(scores)[0, 1:]).all()


def test_any_characters_give_probabilities_or_none():
    chance = random.Random(1)
    pool = [chr(point) for point in (*range(0x300), *range(0x300, 0xD800, 97), *range(0xFDC0, 0x1FB00, 41))]
    pool += list("####@@  aaeo'") * 40 + ["\ufffe", "\U0010ffff"]
    scores = score(*("".join(chance.choices(pool, k=chance.randint(1, 12))) for _ in range(3000)))
    values, unscored = numbers(scores)[:, 1:], scores.sentiment == SENTIMENTS.index("unscored")
    assert np.isnan(values[unscored]).all()
    assert ((values[~unscored] >= 0) & (values[~unscored] <= 1)).all()


def test_no_posts():
    assert score().emotions.shape == (0, len(EMOTIONS))


def test_the_model_is_small_and_needs_no_heavy_package():
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 15_000_000
    code = "import sys, wordtree.sentiment as s; s.load_model(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"torch", "onnxruntime", "pycld2"} & set(loaded)


def test_models_know_a_word_without_its_signs():
    signed, apart = "I love Disney+ and C++ at -5 for 5€", "I love Disney + and C + + at - 5 for 5 €"
    assert np.array_equal(numbers(score(signed)), numbers(score(apart)))
    tokens = tokenise(pl.Series([f"{signed} $5 5%", f"{apart} 5 5"]))
    assert len(set(fingerprints(tokens))) == 1
    assert set(words_in(tokens).values()) == {"i", "love", "disney", "and", "c", "at", "5", "for"}
    assert "disney" not in words_in(masked(tokens, ["Disney+"])).values()
