import json

import numpy as np
import polars as pl
import pytest

from wordtree.common.errors import WordtreeError
from wordtree.sentiment import EMOTIONS, SENTIMENTS, load_model
from wordtree.text import tokenise

onnx = pytest.importorskip("onnx")
tokenizers = pytest.importorskip("tokenizers")


def classifier(folder, labels, **config):
    """A model in which the word `w0` votes for the first label, `w1` for the second, and so on."""
    words = {"?": 0} | {f"w{number}": number + 1 for number in range(len(labels))}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "?"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 17]>
        votes (int64[N, T] input_ids) => (float[N, L] logits) {
            each = Gather(table, input_ids)
            logits = ReduceMax<axes = [1], keepdims = 0>(each)
        }""")
    table = np.eye(len(words), len(labels), -1, np.float32) * 5
    model.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
    onnx.save(model, folder / "model.onnx")
    (folder / "config.json").write_text(json.dumps({"id2label": dict(enumerate(labels))} | config))
    return folder


def score(model, *texts):
    return load_model(model).score(tokenise(pl.Series(texts, dtype=pl.String)))


def labels_of(model, *texts):
    return [SENTIMENTS[index] for index in score(model, *texts).sentiment]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["Positive", "Negative", "Neutral"], ["positive", "negative", "neutral"]),
        (["LABEL_0", "LABEL_1", "LABEL_2"], ["negative", "neutral", "positive"]),
        (["NEG", "POS"], ["negative", "positive", "neutral"]),
        (["1 star", "3 stars", "5 stars", "2 stars", "4 stars"], ["negative", "neutral", "positive"]),
        (["joy", "sadness", "neutral"], ["positive", "negative", "neutral"]),
    ],
)
def test_labels_are_read_by_name(tmp_path, labels, expected):
    assert labels_of(classifier(tmp_path, labels), "w0", "w1", "w2", "") == [*expected, "unscored"]


def test_what_the_classifier_lacks_comes_from_the_bundled_model(tmp_path):
    folder, text = classifier(tmp_path, ["joy", "sadness"]), "I am so angry about w0"
    theirs, ours = score(folder, text), score(None, text)
    assert theirs.emotions[0, EMOTIONS.index("joy")] > 0.9
    assert theirs.emotions[0, 0] == ours.emotions[0, 0]
    assert theirs.subjective == ours.subjective
    assert load_model(folder).slow
    assert score(folder).sentiment.size == 0


def test_a_model_that_names_its_languages_leaves_others_unscored(tmp_path):
    folder = classifier(tmp_path, ["negative", "positive"], languages=["en"])
    assert labels_of(folder, "this is w1", "Das Essen war leider kalt w1") == ["positive", "unscored"]


def test_the_name_follows_the_files(tmp_path):
    first, second = tmp_path / "a" / "model", tmp_path / "b" / "model"
    for folder, labels in ((first, ["neg", "pos"]), (second, ["pos", "neg"])):
        folder.mkdir(parents=True)
        classifier(folder, labels)
    assert load_model(first).name != load_model(second).name


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "model.onnx").unlink(), "no .onnx file"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer.json"),
        (lambda folder: (folder / "model.onnx").write_text("not a model"), "did not load"),
        (lambda folder: (folder / "config.json").write_text("{}"), "did not load"),
        (lambda folder: classifier(folder, ["sport", "politics"]), "not sentiments"),
    ],
)
def test_a_bad_folder_gives_one_clear_line(tmp_path, spoil, message):
    spoil(classifier(tmp_path, ["negative", "positive"]))
    with pytest.raises(WordtreeError, match=message) as raised:
        load_model(tmp_path)
    assert "\n" not in str(raised.value)


def test_a_missing_path_is_not_taken_for_a_hub_name(tmp_path):
    with pytest.raises(WordtreeError, match="Check the path"):
        load_model(tmp_path / "absent")
