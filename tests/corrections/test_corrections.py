import io
import json
import os
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from corrections.skating import skating, written

import wordtree
from wordtree import WordtreeError
from wordtree.api.add import add_inputs
from wordtree.api.recorder import Recorder
from wordtree.cli._shared import sample_files
from wordtree.live.monitor import Monitor
from wordtree.options import ReadOptions
from wordtree.options.training import Learning
from wordtree.sentiment import load_model
from wordtree.store import Collection, parts
from wordtree_web.workspace import LiveWorkspace

LOVE = "I love the wonderful tram but I hate the awful bus"
TEXTS = [LOVE, f"RT @ada: {LOVE}", LOVE.upper(), "lovely tram!", "lovely tram!", "tram 今日は電車が遅いです"]


@pytest.fixture(params=["file", "collection"])
def posts(request, tmp_path):
    path = written(tmp_path / "tram.csv", [{"text": text, "author": f"a{n}"} for n, text in enumerate(TEXTS)])
    if request.param == "collection":
        add_inputs([path], path := tmp_path / "tram.wordtree", load_model(), ReadOptions())
    return path


def sentiments(*inputs):
    return wordtree.load(*inputs).classify()["sentiment"].to_list()


def test_a_correction_wins_everywhere_and_reaches_copies_but_not_short_twins(app, posts):
    served, before = app(posts), sentiments(posts)
    for word in ("RT @ada", "lovely", "今日"):
        served.correct(served.keys(word)[0], "negative")
    assert sentiments(posts) == ["negative"] * 4 + ["positive", "negative"] != before
    for options in ({}, {"towards": True}):
        wanted = {"negative": 3, "neutral": 0, "positive": 1, "unscored": 0}
        assert wordtree.load(posts).draw("tram", **options).to_dict()["sentiment"] == wanted
        assert served.counts("tram", **options) == {"negative": 3, "positive": 1}
    lines = wordtree.load(posts).kwic("wonderful", author="a2", sentiment="negative").table
    assert lines["confidence"].to_list() == [1]
    served.correct(served.keys("I LOVE")[0], "")
    assert sentiments(posts)[:3] == before[:3]


def test_the_latest_label_among_copies_holds_and_is_exported_once(app, posts, command):
    served = app(posts)
    for key, label in zip(served.keys("I love"), ("negative", "neutral"), strict=True):
        served.correct(key, label)
    assert sentiments(posts)[:3] == ["neutral"] * 3
    (line,) = map(json.loads, command("corrections", posts).stdout.splitlines())
    assert (line["text"], line["label"], line["author"]) == (TEXTS[1], "neutral", "a1")
    assert json.loads(served.client.get("/corrections.jsonl").text) == line


def test_nothing_is_written_until_the_first_correction_and_never_to_the_input(app, skate, home):
    content, served = skate.read_bytes(), app(skate)
    assert "skate.csv.corrections" in served.client.get("/review").text
    served.correct(served.keys("sick")[0], "")
    assert [*skate.parent.iterdir(), *home.iterdir()] == [skate]
    served.correct(served.keys("sick")[0], "positive")
    assert sorted(path.name for path in skate.parent.iterdir()) == ["skate.csv", "skate.csv.corrections"]
    assert "skate.csv.corrections" in served.client.get("/?q=sick").text
    assert skate.read_bytes() == content
    assert sentiments(skate.parent / "*") == sentiments(skate.parent) == sentiments(skate)


def test_a_correction_follows_its_post_when_the_file_grows_or_is_opened_alone(app, tmp_path):
    rows = skating(20)
    first, second = written(tmp_path / "a.csv", rows[:10]), written(tmp_path / "b.csv", rows[10:])
    served = app(first, second)
    served.correct(served.keys(rows[12]["text"])[0], "positive")
    assert not (tmp_path / "a.csv.corrections").exists()
    table = wordtree.load(written(second, rows[::-1])).classify()
    assert table.filter(confidence=1)["text"].to_list() == [rows[12]["text"]]


def test_a_read_only_folder_and_the_samples_keep_corrections_at_home(app, posts, home, monkeypatch):
    # Permissions do not bind the superuser, whom tests often run as.
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: path != posts.parent and access(path, mode))
    for path in (posts, sample_files()[-1]):
        served = app(path)
        served.correct(served.keys("tram")[0], "neutral")
        assert str(home) in served.client.get("/review").text
        assert wordtree.load(path).classify().row(0)[1:3] == ("neutral", 1)
    assert len(list(home.rglob("*.corrections"))) == 2


def test_an_upload_finds_its_corrections_again(app, skate):
    def upload(served):
        answer = served.client.post(
            "/upload", data={"files": (io.BytesIO("\n".join(TEXTS).encode()), "../t.txt")}
        )
        return parse_qs(urlsplit(answer.location).query)["data"][0]

    served = app(skate)
    name = upload(served)
    served.correct(served.keys("lovely", name)[0], "negative", data=name)
    restarted = app(skate)
    assert restarted.counts("lovely", data=upload(restarted)) == {"negative": 1, "positive": 1}
    assert list(skate.parent.iterdir()) == [skate]


def test_a_category_and_a_sentiment_are_corrected_apart(app, skate, tmp_path):
    wordtree.load(skate).train(label_column="topic").save(model := tmp_path / "own.model")
    served = app(skate, model=model)
    key = served.keys("skate")[0]
    assert ">Category</a>" in served.client.get("/?q=skate").text
    served.correct(key, "plaza", "category")
    served.correct(key, "neutral")
    row = wordtree.load(skate, model=model).classify().row(0, named=True)
    assert [row[name] for name in ("category", "category_confidence", "sentiment", "confidence")] == [
        "plaza",
        1,
        "neutral",
        1,
    ]


def test_retraining_generalises_outlasts_a_restart_and_can_be_taken_back(app, skate):
    served = app(skate)
    served.teach()
    corrected = served.counts("sick")
    assert served.client.post("/retrain").status_code == 303
    retrained = served.counts("sick")
    assert retrained["positive"] > 0.9 * sum(retrained.values()) > corrected["positive"]
    assert served.counts("starts").keys() == {"neutral"}
    assert app(skate).counts("sick") == retrained
    assert wordtree.load(skate).draw("sick").to_dict()["sentiment"]["positive"] == retrained["positive"]
    measured = wordtree.load(skate).evaluate(label_column="label")
    assert (len(measured), measured.accuracy > 0.9) == (240 - 16, True)
    assert app(skate).client.post("/go-back").status_code == 303
    assert app(skate).counts("sick") == corrected
    assert app(skate).workspace.served.retrain_if_due() is None


def test_commands_leave_a_retrained_collections_stored_scores_alone(app, skate, tmp_path):
    add_inputs([skate], path := tmp_path / "skate.wordtree", load_model(), ReadOptions())
    served = app(path)
    served.teach()
    served.client.post("/retrain")
    drawn = wordtree.load(path).indexed().draw("sick").to_dict()
    assert drawn["sentiment"]["positive"] > 0.9 * drawn["hits"]
    with Collection(path) as collection, collection.database.reading() as db:
        assert {part.model for part in parts.listed(db)} == {load_model().name}


def test_a_worse_model_is_not_adopted(app, skate):
    served = app(skate)
    served.teach()
    dataset = served.workspace.served
    assert dataset.corrector.retrain(dataset.posts.corpus).adopted
    good = served.workspace.served.posts.model
    # With most of the lesson taken back, a new model knows less than the one in use.
    for key in served.keys("sick")[1:8]:
        served.correct(key, "")
    for key in served.keys("starts")[:3]:
        served.correct(key, "neutral")
    outcome = dataset.corrector.retrain(dataset.posts.corpus)
    assert not outcome.adopted and outcome.new < outcome.old
    assert served.workspace.served.posts.model is good
    assert app(skate).workspace.served.posts.model.name == good.name


def test_mistakes_alone_do_not_turn_the_model_upside_down(app, samples, tmp_path):
    path = tmp_path / "tram.csv"
    path.write_bytes((samples / "tram.en.csv").read_bytes())
    served, before = app(path), sentiments(path)
    keys = served.keys("")
    for label, opposite in (("positive", "negative"), ("negative", "positive")):
        for key in [key for key, had in zip(keys, before, strict=True) if had == label][:10]:
            served.correct(key, opposite)
    served.workspace.served.corrector.retrain(served.workspace.served.posts.corpus)
    assert sum(map(str.__eq__, sentiments(path), before)) > 0.8 * len(before)


def test_too_few_corrections_change_nothing(app, skate):
    served = app(skate)
    served.teach(2)
    answer = served.client.post("/retrain")
    assert (answer.status_code, served.workspace.served.posts.model) == (400, load_model())
    assert "Too few labels" in answer.json["error"]["message"]


@pytest.mark.parametrize("from_confident", [False, True])
def test_a_monitor_retrains_on_a_schedule_and_scores_new_posts_with_the_result(
    skate, tmp_path, from_confident
):
    path = tmp_path / "skate.wordtree"
    add_inputs([skate], path, load_model(), ReadOptions())
    with Collection(path) as collection:
        monitor = Monitor(Recorder(collection, load_model()))
        workspace = LiveWorkspace(monitor, {})
        corrector, posts = workspace.served.corrector, monitor.recorder.corpus.posts
        for word, label in (("sick", "positive"), ("resurfaced", "negative")):
            for key in posts.filter(posts["text"].str.contains(word))["_key"][:8]:
                corrector.correct(monitor.recorder.corpus, key, "sentiment", label)
        stop = workspace.keep_learning(Learning(retrain_every="0.05s", learn_from_confident=from_confident))
        deadline = time.monotonic() + 60
        while workspace.served.posts.model is load_model() and time.monotonic() < deadline:
            time.sleep(0.05)
        stop.set()
        assert workspace.served.retrain_if_due() is None
        workspace.served.posts.draw("skate")
        add_inputs([["the newest skate edit at the docks was sick"]], path, load_model(), ReadOptions())
        monitor.step()
        assert workspace.served.posts.kwic("newest").table["sentiment"].item() == "positive"
        assert workspace.served.posts.classify().equals(wordtree.load(path).classify())


def test_a_damaged_file_of_corrections_is_named_and_left_alone(skate):
    (damaged := skate.with_name("skate.csv.corrections")).write_text(
        "not a database, but perhaps precious" * 50
    )
    with pytest.raises(WordtreeError, match=r"skate\.csv\.corrections"):
        wordtree.load(skate)
    assert damaged.read_text().startswith("not a database")


def test_bad_requests_are_refused_plainly(app, skate):
    served = app(skate)
    key = served.keys("sick")[0]
    odd = [
        "",
        "x",
        f"{key}",
        f"{key}:sentiment:glad",
        f"{key}:category:docks",
        "1:sentiment:neutral",
        f"{2**64}:sentiment:",
        "٣:sentiment:",
    ]
    assert {served.client.post("/correct", data={"choice": choice}).status_code for choice in odd} == {400}
    for path in (
        "/why",
        "/why?post=-1",
        "/why?post=1",
        "/review?q=|",
        "/review?data=x",
        "/retrained.model",
        "/api/sentiment/explain",
    ):
        assert served.client.get(path).status_code in (400, 404), path
    assert served.client.post("/go-back").status_code == 400
    foreign = {"data": {"choice": f"{key}:sentiment:neutral"}, "headers": {"Origin": "https://example.org"}}
    assert served.client.post("/correct", **foreign).status_code == 403
    assert "No posts are left" in served.client.get("/review?q=absent").text
    assert list(skate.parent.iterdir()) == [skate]
