import gzip
import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from reading import read_posts

import wordtree
from wordtree.api.add import add_inputs
from wordtree.common.errors import WordtreeError
from wordtree.corrections.database import Correction, CorrectionsDatabase, now
from wordtree.index.corpus import Corpus
from wordtree.index.segment import make_segment
from wordtree.options import ReadOptions
from wordtree.sentiment import load_model
from wordtree.store import Collection, Follower, database, parts
from wordtree.store.summary import summary_of
from wordtree.store.unwanted import Unwanted

FIRST_ID = 2_100_000_000_000_000_001


@pytest.fixture
def path(tmp_path):
    return tmp_path / "posts.wordtree"


@pytest.fixture
def filled(path, samples):
    add(path, samples / "tram.en.csv")
    add(path, samples / "bonde.pt.csv")
    return path


class Counted:
    """The bundled model under another name, which counts the posts that it is given."""

    def __init__(self, name, slow=False):
        self.name, self.slow, self.posts = name, slow, 0

    def score(self, tokens, langs=None):
        self.posts += len(tokens.texts)
        return load_model().score(tokens, langs)


def add(path, *inputs, model=None):
    return add_inputs(inputs, path, model or load_model(), ReadOptions())[0]


def tweet(number, text, first=None):
    name = str(FIRST_ID + number)
    return {"id": name, "text": text, "edit_history_tweet_ids": [str(FIRST_ID + (first or number)), name]}


def texts(path):
    return wordtree.load(path).table()["text"].to_list()


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


def on_disk(path):
    return b"".join(each.read_bytes() for each in path.parent.glob(f"{path.name}*") if "shm" not in each.name)


@pytest.mark.parametrize("keyword", ["tram", "the * of|bonde novo", "ônibus", "l*ve"])
def test_a_collection_gives_what_its_files_give(filled, samples, keyword):
    files = wordtree.load(samples / "tram.en.csv", samples / "bonde.pt.csv")
    for posts in (wordtree.load(filled), wordtree.load(filled).indexed()):
        assert posts.draw(keyword).to_dict() == files.draw(keyword).to_dict()
        assert posts.kwic(keyword).to_dicts() == files.kwic(keyword).to_dicts()
    assert wordtree.load(filled).table().equals(files.table())


@pytest.mark.parametrize(
    "options",
    [{"stem": True}, {"match_case": True}, {"near": "bus", "exclude": "late"}, {"last": 5, "lang": "en"}],
)
def test_opening_only_the_posts_about_a_keyword_changes_no_result(filled, options):
    tree = wordtree.load(filled).indexed().draw("trams|tram", **options).to_dict()
    assert wordtree.load(filled).draw("trams|tram", **options).to_dict() == tree


def test_adding_the_same_posts_again_changes_no_byte(filled, samples):
    before = filled.read_bytes()
    assert add(filled, samples).new == 0
    assert filled.read_bytes() == before


def test_repeats_within_a_file_are_different_posts(path):
    assert (add(path, ["tea", "tea"]).new, add(path, ["tea", "tea", "tea"]).new) == (2, 1)


def test_edits_and_deletions_win_in_whichever_order_they_are_added(path):
    def deletion(number):
        return {"delete": {"status": {"id_str": str(FIRST_ID + number)}}}

    add(path, [tweet(1, "tea tpyo"), tweet(5, "tea mended", first=2), tweet(3, "tea regretted"), deletion(4)])
    added = add(path, [tweet(6, "tea typo", first=1), tweet(2, "tea old"), deletion(3), tweet(4, "tea late")])
    assert (added.new, added.edited, added.deleted) == (0, 1, 1)
    assert add(path, [tweet(3, "tea regretted")]).new == 0
    assert texts(path) == ["tea mended", "tea typo"]
    assert b"tpyo" not in on_disk(path)
    assert b"regretted" not in on_disk(path)


def test_removed_text_is_gone_from_the_file_and_its_log_while_another_process_has_it_open(filled, command):
    secret = {"text": "Zxqvjk tram Wplmzq", "author": "Qwzkfx"}
    with closing(sqlite3.connect(filled)) as other:
        other.execute("SELECT * FROM parts").fetchall()
        for number in range(12):
            add(filled, [secret | {"created_at": f"2026-09-{number + 1:02}"}, {"text": f"stays {number}"}])
        assert b"zxqvjk" in subprocess_bytes(filled).lower()
        assert "Would remove 12 posts" in command("remove", filled, "--author", "@qwzkfx", "--dry-run").stderr
        assert "Removed 12 posts" in command("remove", filled, "--author", "@qwzkfx").stderr
        stored = subprocess_bytes(filled).lower()
    assert b"stays 11" in stored
    assert not [word for word in (b"zxqvjk", b"wplmzq", b"qwzkfx") if word in stored]


def subprocess_bytes(path):
    """Reading the file here would drop this process's locks on it."""
    code = (
        "import sys, pathlib; [sys.stdout.buffer.write(pathlib.Path(f).read_bytes()) for f in sys.argv[1:]]"
    )
    return subprocess.check_output([sys.executable, "-c", code, *path.parent.glob(f"{path.name}*")])


def test_the_commands_add_describe_and_remove(command, samples, tmp_path):
    assert "Added 962 new posts" in command("add", samples / "tram.en.csv", "--to", "a.wordtree").stderr
    size = (tmp_path / "a.wordtree").stat().st_size
    assert command("remove", "a.wordtree").returncode == 2
    command("remove", "a.wordtree", "--before", "2026-09-20")
    summary = json.loads(command("info", "a.wordtree", "--format", "json").stdout)
    assert summary["posts"] == len(wordtree.load(samples / "tram.en.csv").table(since="2026-09-20"))
    assert summary["first"].startswith("2026-09-20")
    assert summary["bytes"] == (tmp_path / "a.wordtree").stat().st_size < size
    command("remove", "a.wordtree", "--older-than", "1s")
    assert command("info", "a.wordtree").stdout.split()[:2] == ["Posts", "0"]
    assert command("draw", "tram", "a.wordtree").returncode == 1


def test_a_correction_is_kept_and_goes_with_its_post(path):
    add(path, [f"tea {number}" for number in range(20)])
    with Collection(path) as collection:
        keys = collection.table()["_key"].to_list()
        CorrectionsDatabase(path).change(
            [], [Correction(key, "sentiment", "negative", now()) for key in keys]
        )
        Unwanted(where=("text=tea 0",)).remove_from(collection)
    assert {each.key for each in CorrectionsDatabase(path).contents()[0]} == set(keys[1:])


def test_stored_scores_are_used_only_by_the_model_and_tokeniser_that_made_them(path, monkeypatch):
    def scored(model):
        with Collection(path) as collection:
            collection.refresh(model)
            corpus = collection.corpus(Corpus(model))
        corpus.scores(np.arange(3))
        return model.posts

    add(path, ["good tea", "bad tea", "tea"], model=Counted("a"))
    assert [scored(Counted(name)) for name in "abb"] == [0, 3, 0]
    monkeypatch.setattr(parts, "tokeniser", lambda: "another")
    assert [scored(Counted("b")) for _ in range(2)] == [3, 0]


def test_a_slow_models_scores_outlast_a_look_with_another_model_and_a_new_tokeniser(path, monkeypatch):
    slow = Counted("slow", slow=True)
    add(path, ["good tea", "bad tea", "tea"], model=slow)
    monkeypatch.setattr(parts, "tokeniser", lambda: "another")
    assert wordtree.load(path).indexed().draw("tea").to_dict()["hits"] == 3
    with Collection(path) as collection:
        Unwanted(where=("text=tea",)).remove_from(collection)
        for _ in range(2):
            assert collection.corpus(Corpus(slow)).labels(np.arange(2)).tolist() == [2, 0]
            collection.erase()
    assert slow.posts == 3


def test_a_read_only_collection_opens_even_with_a_stale_cache(filled, monkeypatch):
    sql(filled, "UPDATE parts SET tokeniser = 'old'")
    before = filled.read_bytes()
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions alone would not hold back root.
    assert (
        wordtree.load(filled).indexed().draw("tram").to_dict() == wordtree.load(filled).draw("tram").to_dict()
    )
    with pytest.raises(WordtreeError, match="read-only"):
        add(filled, ["more"])
    assert (filled.read_bytes(), list(filled.parent.iterdir())) == (before, [filled])


def test_a_collection_kept_from_format_1_opens_and_takes_more(path):
    with gzip.open(Path(__file__).with_name("format-1.wordtree.gz")) as kept:
        path.write_bytes(kept.read())
    assert texts(path) == ["I love the new tram", "O bonde é ótimo 🚋", "The tram is late again"]
    assert wordtree.load(path).draw("tram", where="topic=opening").to_dict()["sentiment"]["positive"] == 1
    assert (
        add(path, [tweet(9, "tram taken back"), {"text": "I love the new tram", "topic": "opening"}]).new == 0
    )
    with Collection(path) as collection:
        summary = summary_of(collection)
    assert (summary["sources"][0]["spent"], len(summary["gaps"]), summary["corrections"]) == (0.25, 1, 1)


def newer(path):
    sql(path, "PRAGMA user_version = 3")


def foreign(path):
    path.unlink()
    sql(path, "CREATE TABLE accounts (name)")


def flipped(path):
    path.write_bytes(path.read_bytes().replace(b"Gannet Quay", b"Gannet Quai"))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (newer, "newer Wordtree"),
        (foreign, "not a Wordtree collection"),
        (lambda path: path.write_text("id,text\n1,tea\n" * 20), "not a Wordtree collection"),
        (lambda path: path.write_bytes(path.read_bytes()[:200_000]), "damaged"),
        (flipped, "damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_left_as_it_is(filled, spoil, message):
    spoil(filled)
    before = filled.read_bytes()
    with pytest.raises(WordtreeError, match=message):
        wordtree.load(filled).draw("tram")
    if spoil is not flipped:
        with pytest.raises(WordtreeError, match=message):
            add(filled, ["more"])
    assert filled.read_bytes() == before


def test_damaged_arrays_are_made_again_from_the_posts(filled):
    tree = wordtree.load(filled).draw("tram").to_dict()
    sql(filled, "UPDATE blobs SET data = zeroblob(length(data)) WHERE name IN ('tokens', 'sentiment')")
    assert wordtree.load(filled).draw("tram").to_dict() == tree


def test_a_locked_collection_can_be_read_but_not_written(filled, monkeypatch):
    monkeypatch.setattr(database, "TIMEOUT", 0.05)
    with closing(sqlite3.connect(filled)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert wordtree.load(filled).indexed().draw("tram")
        with pytest.raises(WordtreeError, match="locked"):
            add(filled, ["more"])
    assert add(filled, ["more"]).new == 1


def test_a_full_disk_loses_nothing_that_was_stored(filled):
    before = texts(filled)
    with Collection(filled) as collection:
        with collection.database.reading() as db:
            db.execute("PRAGMA max_page_count = 1")
        posts = read_posts([[f"more tea {number}" for number in range(20_000)]])
        with pytest.raises(WordtreeError, match="full"):
            collection.add([make_segment(posts, None)], load_model())
    assert texts(filled) == before


def test_no_file_is_made_for_bad_input_and_no_other_file_is_touched(path, tmp_path):
    (tmp_path / "posts.csv").write_text("text\ntea\n")
    with pytest.raises(WordtreeError, match="no file"):
        add(path, "absent.csv")
    with pytest.raises(WordtreeError, match=r"posts\.wordtree"):
        add(tmp_path / "posts.csv", ["tea"])
    assert not path.exists()
    assert [add(path, tmp_path).new for _ in range(2)] == [1, 0]
    assert add(tmp_path / "odd?#%20.wordtree", path).new == 1


def test_a_follower_sees_other_writers_and_lets_go_of_what_they_remove(path):
    add(path, [{"text": f"word{number} tea", "keep": number == 7} for number in range(3000)])
    with Collection(path) as collection, Collection(path) as writer:
        follower = Follower(collection, Corpus(load_model()))
        assert not follower.catch_up()
        Unwanted(where=("keep=false",)).remove_from(writer)
        add(path, ["more tea"])
        deadline = time.monotonic() + 20
        while follower.corpus.posts.height > 2 and time.monotonic() < deadline:
            follower.catch_up()
        assert follower.corpus.posts["text"].to_list() == ["word7 tea", "more tea"]
        assert sorted(follower.corpus.keys["key"]) == ["more", "tea", "word7"]


def test_many_small_additions_make_few_parts(path):
    for number in range(20):
        add(path, [f"tea {number}"])
    assert texts(path) == [f"tea {number}" for number in range(20)]
    assert len(sql(path, "SELECT * FROM parts")) < 9
