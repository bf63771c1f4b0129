"""Files that the first release wrote. `labels.json` has each post's text and label then, and if that was corrected."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from corrections.conftest import App
from live.watching import Watch

import wordtree
from wordtree.api.add import add_inputs
from wordtree.options import ReadOptions
from wordtree.sentiment import load_model


@pytest.fixture
def then(tmp_path, monkeypatch):
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as kept:
        kept.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORDTREE_HOME", str(tmp_path / "home"))
    return json.loads(Path("labels.json").read_text())


def labels(*inputs, **options):
    table = wordtree.load(*inputs, **options).classify()
    return [
        [text, label, sure == 1]
        for text, label, sure in table.select("text", "sentiment", "confidence").rows()
    ]


def add(name, to, **options):
    return add_inputs([name], to, load_model(), ReadOptions(**options))[0]


@pytest.mark.parametrize("tz", ["UTC", "Europe/Lisbon", "America/Sao_Paulo"])
@pytest.mark.parametrize("name", ["skate.csv", "lisbon.csv", "skate.wordtree", "notes.md"])
def test_every_correction_is_on_its_post_and_the_retrained_model_is_used(then, name, tz, caplog):
    before = {path: path.read_bytes() for path in Path().glob(f"{name}*")}
    assert labels(name, tz=tz) == then[name]
    assert not caplog.records
    assert {path: path.read_bytes() for path in Path().glob(f"{name}*")} == before


def test_a_model_file_gives_the_same_labels(then):
    assert labels([text for text, *_ in then["own.model"]], model="own.model") == then["own.model"]


def test_a_retyped_name_keeps_its_corrections(then):
    Path("skate.csv").write_text(Path("skate.csv").read_text().replace(",ada,", ",Ada,"))
    assert labels("skate.csv") == then["skate.csv"]


@pytest.mark.parametrize("name", ["skate.csv", "skate.wordtree"])
def test_they_take_more_corrections_and_travel(then, name):
    served = App(name)
    served.correct(served.keys("C++")[0], "negative")
    wanted = [[text, "negative", True] if "C++" in text else [text, *rest] for text, *rest in then[name]]
    assert labels(name) == wanted
    add(name, "copy.wordtree")
    assert labels("copy.wordtree") == wanted


@pytest.mark.parametrize("tz", ["UTC", "Europe/Lisbon"])
@pytest.mark.parametrize("name", ["skate", "lisbon"])
def test_adding_the_same_file_again_adds_nothing(then, name, tz):
    assert add(f"{name}.csv", f"{name}.wordtree", tz=tz).new == 0


def test_a_deleted_post_stays_out(then):
    name = "2100000000000000003"
    assert add([{"id": name, "text": "back", "edit_history_tweet_ids": [name]}], "skate.wordtree").new == 0


def test_an_upload_finds_its_corrections(then):
    served = App("notes.md")
    answer = served.client.post(
        "/upload", data={"files": (io.BytesIO(Path("upload.txt").read_bytes()), "a.txt")}
    )
    assert served.counts("lovely", data=answer.location.partition("data=")[2]) == {
        "negative": 1,
        "positive": 1,
    }


def test_a_followed_file_is_read_on_from_its_cursor(then):
    with Path("log.txt").open("a") as file:
        file.write("tram four\n")
    watching = Watch(Path("log.wordtree"), ["./log.txt"], ["tram"], {})
    try:
        watching.shows("tram two", "tram three", "tram four")
    finally:
        watching.stop()
