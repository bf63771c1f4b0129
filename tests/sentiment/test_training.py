"""The whole training pipeline, on the first lines of each data set and with tiny teachers that start from nothing."""

import gzip
import os
from importlib.util import find_spec
from itertools import islice
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from wordtree.sentiment import load_model
from wordtree.sentiment.bundled import BundledModel
from wordtree.sentiment.training import data as sets
from wordtree.sentiment.training.exercises import phrases
from wordtree.sentiment.training.measures import macro_recall
from wordtree.sentiment.training.pool import training_posts
from wordtree.text import tokenise

LINES, PHRASES = 120, 1500


@pytest.fixture(scope="module")
def patch():
    with pytest.MonkeyPatch.context() as patch:
        yield patch


@pytest.fixture(scope="module")
def data(shared, tmp_path_factory, patch):
    folder = tmp_path_factory.mktemp("data")
    for kind in ("train", "evaluate", "unlabelled", "lexicons"):
        (folder / kind).mkdir()
        for path in (shared / "data" / kind).iterdir():
            opened = gzip.open if path.suffix == ".gz" else open
            with opened(path, "rb") as whole, opened(folder / kind / path.name, "wb") as start:
                start.writelines(islice(whole, LINES * (5 if "goemotions" in path.name else 1)))
    for path in sets.WRITTEN.glob("*.tsv"):
        rows = [row for row in path.read_text(encoding="utf-8").splitlines(keepends=True) if row.strip()]
        is_labels = path.stem == "labels"
        rows = [row for row in rows if int(row.split("\t")[1]) < LINES] if is_labels else rows[::4]
        (folder / path.name).write_text("".join(rows), encoding="utf-8")
    patch.setattr(sets, "WRITTEN", folder)
    return folder


def make_base(folder, texts, mark):
    """An encoder with random weights, whose whole words open with `mark` as those of the real one do."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    words = Tokenizer(models.WordLevel(unk_token="<unk>"))
    words.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Whitespace(), pre_tokenizers.Metaspace(mark)]
    )
    words.train_from_iterator(
        texts, trainers.WordLevelTrainer(vocab_size=3000, special_tokens=["<pad>", "<unk>", "<s>"])
    )
    words.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 2)])
    PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>").save_pretrained(folder)
    torch.manual_seed(0)
    # Words are described by 256 of a teacher's axes.
    shape = {"hidden_size": 288, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 4}
    BertModel(BertConfig(vocab_size=words.get_vocab_size(), **shape)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def run(data, tmp_path_factory, patch):
    if not os.environ.get("CI") and not all(map(find_spec, ("torch", "transformers", "onnx"))):
        pytest.skip("no training packages: install the extra `train`")
    import torch

    from wordtree.sentiment.training import build, student, targets, teacher, variations

    torch.set_num_threads(1)  # Several threads add gradients up in any order.
    work, posts = tmp_path_factory.mktemp("work"), training_posts(data)
    patch.setattr(variations, "_COUNTS", {"en": 200, "pt": 100, "es": 100})
    patch.setattr(targets, "_WITH_SIGNS", {None: 200, "pt": 50, "es": 50, "en": 50})
    patch.setattr(targets, "_PHRASES", PHRASES)
    patch.setattr(build, "EPOCHS", 7)
    patch.setattr(student, "BATCH", 128)
    for recipe, mark in zip(teacher.RECIPES, "Ġ▁", strict=True):
        base = make_base(work / f"{recipe.name}-base", posts["text"], mark)
        tiny = {
            "base": base,
            "layers": 1,
            "frozen": 0,
            "rate": 3e-3,
            "steady_steps": 10,
            "closing_posts": 200,
        }
        for name, value in tiny.items():
            patch.setitem(vars(recipe), name, value)
    for recipe in teacher.RECIPES:
        build.teach(recipe, data, work)
    build.distil(data, work, work / "weights")
    return SimpleNamespace(work=work, model=BundledModel(work / "weights"))


def test_no_post_that_is_measured_on_is_learnt_from(data, tmp_path):
    posts = training_posts(data)
    assert set(posts["lang"]) == {"en", "pt", "es"}
    assert posts["text"].is_unique().all()
    assert posts.equals(training_posts(data))
    learnt = posts.filter(pl.col("text").str.len_chars() > 100)["text"][0]
    planted = data / "evaluate/planted.en.test.jsonl.gz"
    planted.write_bytes(gzip.compress(pl.DataFrame({"text": [learnt.upper()]}).write_ndjson().encode()))
    try:
        assert set(posts["text"]) - set(training_posts(data)["text"]) == {learnt}
    finally:
        planted.unlink()


def test_an_exported_teacher_is_a_model_that_has_learnt_its_posts(run):
    posts = sets.read_written().drop_nulls("sentiment")
    scores = load_model(str(run.work / "multilingual")).score(tokenise(posts["text"]), posts["lang"])
    assert macro_recall(posts["sentiment"].to_numpy(), scores.sentiment) > 0.42  # Chance is a third.


def test_the_small_model_labels_phrases_that_it_has_not_seen(run):
    unseen = phrases(2 * PHRASES).join(phrases(PHRASES), on="text", how="anti")
    truth = unseen.select(sets.POLARITIES).to_numpy().argmax(axis=1)
    assert macro_recall(truth, run.model.score(tokenise(unseen["text"])).sentiment) > 0.6


def test_a_second_run_gives_the_same_weights(run, data, monkeypatch):
    from wordtree.sentiment.training import build

    monkeypatch.setattr(build, "EPOCHS", 1)
    for name in ("first", "again"):
        build.distil(data, run.work, run.work / name)
    first, again = BundledModel(run.work / "first"), BundledModel(run.work / "again")
    assert np.array_equal(again.network.head, first.network.head)
    assert again.name == first.name != run.model.name
