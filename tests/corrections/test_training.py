import io
import json
import pickle
import random

import numpy as np
import polars as pl
import pytest
from corrections.skating import skating, written

import wordtree
from wordtree import WordtreeError
from wordtree.sentiment import load_model
from wordtree.sentiment.custom.explanation import explain
from wordtree.sentiment.custom.loading import from_bytes
from wordtree.sentiment.custom.model import verdicts
from wordtree.text import tokenise

POSTS = skating(400)
TAUGHT, REST = POSTS[:150], POSTS[150:]


def said(model, *texts):
    return verdicts(model, tokenise(pl.Series(texts)))


def accuracy(model, rows=REST, column="label"):
    return np.mean(
        said(model, *(row["text"] for row in rows))["label"].to_numpy() == [row[column] for row in rows]
    )


def relabelled(spellings):
    names = dict(zip(("negative", "neutral", "positive"), spellings, strict=True))
    return wordtree.load(
        [row | {"label": names[row["label"]]} for row in TAUGHT if names[row["label"]] is not None]
    )


@pytest.fixture(scope="module")
def own():
    return wordtree.load(TAUGHT).train(label_column="label")


def test_it_learns_a_trades_words_and_keeps_what_the_bundled_model_knows(own):
    assert accuracy(load_model()) < 0.7 < 0.95 < accuracy(own)
    assert said(own, "I love it, wonderful!", "I hate this awful rubbish")["label"].to_list() == [
        "positive",
        "negative",
    ]
    assert "sick" in own.informative(3)["positive"]


@pytest.mark.parametrize("method", ["bayes", "maxent", "svm"])
def test_the_classics_learn_from_nothing(method):
    model = wordtree.load(TAUGHT).train(label_column="label", method=method)
    assert accuracy(model) > 0.95
    assert "resurfaced" in model.informative(3)["negative"]
    assert said(model, "wonderful")["label"].item() == "unscored"


def test_a_score_does_not_depend_on_its_batch_or_on_the_run(own):
    texts = [row["text"] for row in REST]
    assert said(own, *texts)[:20].equals(pl.concat([said(own, text) for text in texts[:20]]))
    assert wordtree.load(TAUGHT).train(label_column="label").to_bytes() == own.to_bytes()


@pytest.mark.parametrize(
    "spellings",
    [
        ("neg", "neu", "pos"),
        ("Negativo", " NEUTRO", "Positivo"),
        (-1, 0, 1),
        (0, 2, 4),
        ("-1.0", "0.0", "+1"),
        ("Very Negative", "neutral", "very_positive"),
    ],
)
def test_the_usual_spellings_give_one_model(own, spellings):
    assert relabelled(spellings).train(label_column="label").name == own.name


@pytest.mark.parametrize("spellings", [(0, 1, 2), (1, 3, 5), (0, None, 1), (0, None, 2)])
def test_bare_numbers_are_asked_about(spellings):
    with pytest.raises(WordtreeError, match=f"ambiguous.*--labels {spellings[0]}=negative"):
        relabelled(spellings).train(label_column="label")


def test_the_answer_settles_them(own):
    posts = relabelled((2, 0, 1))
    assert posts.train(label_column="label", labels="2=neg,0=Neutro,1=positive").name == own.name
    assert sorted(posts.train(label_column="label", labels="categories").categories) == ["0", "1", "2"]


def test_the_mix_of_a_small_sample_is_not_learnt():
    things = [
        "bus",
        "tram",
        "film",
        "soup",
        "park",
        "road",
        "song",
        "game",
        "book",
        "shop",
        "room",
        "café",
        "hall",
        "pier",
        "lift",
        "gate",
        "desk",
        "lamp",
    ]
    rows = [{"text": f"I hate this awful {thing}", "label": "neg"} for thing in things]
    rows += [{"text": "I love it, wonderful", "label": "pos"}, {"text": "It opens at noon", "label": "neu"}]
    model, texts = wordtree.load(rows).train(label_column="label"), [row["text"] for row in REST]
    assert (said(model, *texts)["label"] == said(load_model(), *texts)["label"]).mean() > 0.9


def test_neutral_is_dropped_only_when_many_labels_lack_it():
    rows = [row for row in POSTS if row["label"] != "neutral"]
    few, many = (wordtree.load(some).train(label_column="label") for some in (rows[:20], rows))
    assert few.labels == ("negative", "neutral", "positive")
    assert accuracy(few, rows[20:]) > 0.9
    assert many.labels == ("negative", "positive")


def test_a_masked_name_carries_no_opinion_even_later(tmp_path):
    brands = {"positive": "Blue Moon", "negative": "#zorblax", "neutral": "Quimby"}
    posts = wordtree.load(
        [row | {"text": f"{brands[row['label']]} {REST[n]['text']}"} for n, row in enumerate(TAUGHT)]
    )
    texts = [f"{brand} opens at noon" for brand in ("blue moon", "Zorblax", "@quimby")]
    assert said(posts.train(label_column="label"), *texts)["label"].n_unique() > 1
    posts.train(label_column="label", mask=["blue moon", "zorblax", "quimby"]).save(tmp_path / "own.model")
    assert said(load_model(tmp_path / "own.model"), *texts).n_unique() == 1


@pytest.mark.parametrize(
    ("marks", "options"),
    [
        ((":)", ":-("), {"emoticons": True}),
        (("😍", "😡"), {"emoticons": True}),
        (("#Yay", "#boo"), {"hashtag": ["#yay=pos", "BOO=neg"]}),
    ],
)
def test_marks_give_labels_and_are_hidden(marks, options):
    rows = [row for row in TAUGHT if row["label"] != "neutral"]
    plain = wordtree.load(rows).train(label_column="label", method="bayes")
    marked = [f"{row['text']} {marks[row['label'] == 'negative']}" for row in rows]
    model = wordtree.load([*marked, "no mark here", f"both {marks[0]} and {marks[1]}"]).train(
        method="bayes", **options
    )
    assert model.name == plain.name


def test_labels_in_a_language_that_the_bundled_model_cannot_read_teach_it():
    words = {"positive": "отличный", "negative": "ужасный"}
    things = ["трамвай", "автобус", "поезд", "фильм", "рынок", "город", "парк", "музей"]
    rows = [
        {"text": f"сегодня {word} {thing}", "label": label}
        for label, word in words.items()
        for thing in things
    ]
    model = wordtree.load(rows).train(label_column="label")
    assert said(model, "отличный новый трамвай", "今日は電車が遅い")["label"].to_list() == [
        "positive",
        "unscored",
    ]


def test_a_model_can_be_taught_further(own):
    more = [row | {"text": row["text"].replace("sick", "gnarly")} for row in REST[:60]]
    model = wordtree.load(more).train(label_column="label", model=own)
    assert said(model, "the grind was gnarly", "the grind was sick")["label"].to_list() == ["positive"] * 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (TAUGHT[:9], "Too few labels"),
        (TAUGHT[:3] * 10, "Too few labels"),
        ([row | {"label": "pos"} for row in TAUGHT], "at least two classes"),
        ([row | {"label": f"kind {n}"} for n, row in enumerate(TAUGHT)], "150 different labels"),
        ([row | {"label": " "} for row in TAUGHT], "has no labels"),
    ],
)
def test_labels_that_cannot_teach_are_refused_and_change_nothing(command, tmp_path, rows, message):
    (tmp_path / "own.model").write_text("the old one")
    done = command(
        "train", written(tmp_path / "rows.csv", rows), "--label-column", "label", "-o", "own.model", "-q"
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr
    assert (tmp_path / "own.model").read_text() == "the old one"


def test_the_file_is_plain_arrays_without_any_posts_words(own):
    with np.load(io.BytesIO(own.to_bytes()), allow_pickle=False) as arrays:
        assert arrays["format"] == 1
        assert not any(b"kickflip" in arrays[name].tobytes() for name in arrays)
    assert from_bytes(own.to_bytes(), "own").name == own.name


def test_a_damaged_file_is_refused_or_unharmed(own):
    content, chance = own.to_bytes(), random.Random(0)
    for _ in range(200):
        at = chance.randrange(len(content))
        damaged = chance.choice(
            [content[:at], content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :]]
        )
        try:
            assert from_bytes(damaged, "own").name == own.name
        except WordtreeError as error:
            assert "damaged" in str(error)


def changed(model, **parts):
    with np.load(io.BytesIO(model.to_bytes())) as arrays:
        np.savez(file := io.BytesIO(), **dict(arrays) | parts)
    return file.getvalue()


def test_a_file_is_checked_and_never_unpickled(own, tmp_path):
    class Touch:
        def __reduce__(self):
            return (tmp_path / "touched").touch, ()

    about = json.loads(np.load(io.BytesIO(own.to_bytes()))["about"].tobytes())
    older = np.frombuffer(json.dumps(about | {"bundled": "older"}).encode(), np.uint8)
    for content, message in [
        (pickle.dumps(Touch()), "not a Wordtree model"),
        (changed(own, bias=np.array([Touch()])), "damaged"),
        (changed(own, bias=own.bias * np.float32("nan")), "damaged"),
        (changed(own, weights=own.weights[1:]), "damaged"),
        (changed(own, format=np.array(2)), "format 2"),
        (changed(own, about=older), "another version"),
    ]:
        (tmp_path / "own.model").write_bytes(content)
        with pytest.raises(WordtreeError, match=message):
            load_model(tmp_path / "own.model")
    assert not (tmp_path / "touched").exists()


def test_the_commands_train_and_use_categories(command, skate, app, tmp_path):
    assert "harbour: harbour" in command("train", skate, "--label-column", "topic", "-o", "own.model").stdout
    line = json.loads(command("classify", "--text", "I love the docks", "--model", "own.model").stdout)
    assert (line["category"], line["sentiment"]) == ("docks", "positive")
    served = app(skate, model=tmp_path / "own.model")
    assert served.counts("plaza", "category") == {"plaza": len(served.keys("plaza"))}
    assert (
        served.client.get("/api/sentiment/classify?text=at+the+bridge").json["results"]["category"]
        == "bridge"
    )
    assert "library" in wordtree.load(skate, model=tmp_path / "own.model").draw("sick").svg


def test_more_categories_than_colours_keep_their_names(tmp_path):
    rows = [row | {"topic": row["text"].split("skate ")[1].split()[0]} for row in POSTS]
    wordtree.load(rows).train(label_column="topic").save(tmp_path / "own.model")
    posts = wordtree.load(rows, model=tmp_path / "own.model")
    assert posts.classify()["category"].to_list() == [row["topic"] for row in rows]
    assert posts.draw("skate").to_dict()["category"]["other"] > 0


def test_an_explanation_points_at_the_words_that_pushed(own):
    text = "Wonderful crew, awful food 😡\nat https://example.org"
    why = explain(load_model(), text)
    assert "".join(part.text for part in why.parts) == text
    assert {("Wonderful", "positive"), ("awful", "negative")} <= {
        (word.text, word.towards) for word in why.words
    }
    strongest = [explain(model, "sick kickflip").words[0] for model in (load_model(), own)]
    assert [(word.text, word.towards) for word in strongest] == [("sick", "negative"), ("sick", "positive")]
    assert [explain(own, odd).words for odd in ("", "…", "今日は電車が遅い")] == [[]] * 3
