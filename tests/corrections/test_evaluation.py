import json
import random
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from corrections.skating import skating, written
from sklearn import metrics

import wordtree
from wordtree.sentiment.custom.examples import Examples
from wordtree.sentiment.custom.review import most_instructive

ROWS = [*skating(200), {"text": "今日は電車が遅い", "label": "negative", "topic": "station"}]


def test_the_figures_agree_with_scikit_learn():
    posts = wordtree.load(ROWS)
    result, guessed, truth = (
        posts.evaluate(label_column="label"),
        posts.classify(),
        [row["label"] for row in ROWS],
    )
    guesses, labels = guessed["sentiment"].to_list(), list(result.labels)
    assert result.accuracy == pytest.approx(metrics.accuracy_score(truth, guesses))
    assert result.macro_recall == pytest.approx(
        metrics.recall_score(truth, guesses, labels=labels, average="macro")
    )
    assert result.macro_f1 == pytest.approx(metrics.f1_score(truth, guesses, labels=labels, average="macro"))
    assert (
        result.confusion == metrics.confusion_matrix(truth, guesses, labels=[*labels, "unscored"])[:3]
    ).all()
    assert sum(band["posts"] for band in result.calibration) == 200
    wrong = guessed.filter(pl.col("sentiment") != pl.col("label"))
    assert result.mistakes(1)[0]["confidence"] == wrong["confidence"].max()


def test_copies_stay_on_one_side_so_noise_cannot_be_learnt():
    chance, rows = random.Random(0), []
    for _ in range(60):
        text = " ".join("".join(chance.choices("bcdfglmnprst", k=5)) for _ in range(22))
        label = chance.choice(["left", "right"])
        copies = [
            text,
            text.upper() + "!",
            f"RT @ada: {text}",
            f"{text} https://t.co/x",
            f"RT @bo: {text[:110]}…",
        ]
        rows += [{"text": copy, "label": label} for copy in copies]
    folds = Examples(pl.DataFrame(rows)).folds().reshape(-1, 5)
    assert (folds == folds[:, :1]).all()
    assert np.bincount(folds[:, 0]).tolist() == [12] * 5
    assert wordtree.load(rows).evaluate(label_column="label", method="maxent").accuracy < 0.7


def test_a_model_is_never_measured_on_what_it_learnt():
    model = wordtree.load(ROWS[:60]).train(label_column="label")
    reposts = [row | {"text": f"RT @ada: {row['text']}"} for row in ROWS[:10]]
    result = wordtree.load(ROWS + reposts).evaluate(label_column="label", model=model)
    assert result.table["text"].to_list() == [row["text"] for row in ROWS[60:]]
    assert "Left out: 70" in str(result)
    again = wordtree.load(ROWS[:60]).evaluate(label_column="label", model=model)
    assert "its method is measured in its place" in again.how


def test_the_command_gives_text_json_and_svg(command, tmp_path):
    rows = [row | {"topic": "<b>&\x1b" if row["topic"] == "docks" else row["topic"]} for row in ROWS]
    path = written(tmp_path / "rows.csv", rows)
    text = command("evaluate", path, "--label-column", "topic", "--folds", "2", "-o", "matrix.svg").stdout
    assert all(
        words in text for words in ("Accuracy", "Macro recall", "Macro F1", "Confusion", "Calibration")
    )
    assert "\x1b" not in text
    assert "<b>&" in "".join(ElementTree.parse(tmp_path / "matrix.svg").getroot().itertext())
    data = json.loads(command("evaluate", path, "--label-column", "label", "--format", "json").stdout)
    assert data["posts"] == sum(sum(row.values()) for row in data["confusion"].values()) == 201


def test_the_queue_prefers_doubt_and_words_not_yet_taught():
    texts = pl.Series(["sick grind today"] * 4 + ["delayed bus again"] * 4 + ["sure thing"] * 4)
    confidence = np.repeat(np.float32([0.5, 0.55, 0.99]), 4)
    assert most_instructive(texts, confidence, texts[:0], 2).tolist() == [0, 4]
    assert most_instructive(texts, confidence, texts[:2], 1).tolist() == [4]
