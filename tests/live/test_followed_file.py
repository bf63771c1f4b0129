"""`watch` gets from a file what `posts` gets, however the file is written, replaced or named."""

import json
import random
import time

import pytest
from live.watching import until

import wordtree
from wordtree.api.add import add_inputs
from wordtree.live.sources import lines
from wordtree.options import ReadOptions
from wordtree.read.opening import growing
from wordtree.sentiment import load_model

COLUMNS = ("id", "text", "author", "repost")
TEXTS = [f"tram {number}" for number in range(40)]
FILES = {
    "dates.csv": b"date,text\n01/09/2026,tram one\n13/09/2026,tram two\n01/10/2026,tram three\n",
    "quote.csv": b'n,text\n1,"tram one\n2,tram two\n3,tram three\n',
    "lines.csv": b'n;text\n1;"tram; one\nand\n2;more"\n2;tram two\n3;tram three',
    "windows.csv": "texto\nnão há tram\no tram é ótimo\n".encode("cp1252"),
    "wide.csv": "text\r\nnão há tram\r\no tram é ótimo\r\n".encode("utf-16"),
    "cut.log": b'xt": "tram cut"}\n' + b"".join(b'{"text": "tram %d"}\n' % n for n in range(3)),
    "ids.csv": b"id,text\n2100000000000012345,tram one\n2100000000000013000,tram two\n",
    "title.tsv": b"Posts about trams\n\nUser\tMessage\nada\ttram one\nbea\ttram &amp; two\n",
}


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(lines, "TIMEOUT", 0.05)


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def lines_of(texts):
    return "".join(f"{text}\n" for text in texts).encode()


def replace(path, data):
    path.with_name("draft").write_bytes(data)
    path.with_name("draft").replace(path)


def agrees(watching, path):
    wanted = wordtree.load(path).table()
    watching.shows(*wanted["text"])
    held = watching.monitor.recorder.corpus.posts.filter(watching.monitor.recorder.corpus.alive)
    columns = (*COLUMNS, "created_at") if wanted["created_at"].count() else COLUMNS
    assert held.select(columns).sort("text").equals(wanted.select(columns).sort("text"))


@pytest.mark.parametrize("name", FILES)
def test_a_file_written_in_pieces_gives_what_it_gives_whole(watch, tmp_path, name):
    (path := tmp_path / name).touch()
    watching, rng, data = watch(str(path)), random.Random(name), FILES[name]
    while data:
        size = rng.randint(5, 30)
        append(path, data[:size])
        data = data[size:]
        time.sleep(rng.choice([0.03, 0.12]))
    agrees(watching, path)
    assert watching.runner.damaged == (name == "cut.log")


def test_a_feed_is_read_in_the_named_encoding_or_stopped(watch, feed):
    body = '<rss version="2.0"><channel><item><title>tram опоздал</title></item></channel></rss>'
    feed.answer = lambda _: (200, body.encode("cp1251"))
    assert "is not valid utf-8 at line 1" in watch(feed.url, encoding="utf-8").becomes("stopped")
    watch(feed.url, encoding="cp1251").shows("tram опоздал")


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".txt"])
def test_a_long_file_is_read_a_tail_at_a_time_and_across_restarts(watch, tmp_path, monkeypatch, suffix):
    for module in (growing, lines):
        monkeypatch.setattr(module, "HEAD_BYTES", 200)
    forms = {
        ".csv": lambda n: f"{13 if n == 5 else n % 12 + 1}/09/2026,tram {n % 7}",
        ".jsonl": lambda n: json.dumps({"text": f"tram {n % 7}"}),
        ".txt": lambda n: f"tram {n % 7}",
    }
    (path := tmp_path / f"posts{suffix}").write_bytes(b"date,text\n" * (suffix == ".csv"))
    for start in (0, 120):
        watching = watch(str(path))
        for first in range(start, start + 120, 30):
            append(path, lines_of(map(forms[suffix], range(first, first + 30))))
            agrees(watching, path)
        watching.stop()
    assert add_inputs([path], watching.collection.path, load_model(), ReadOptions())[0].new == 0


def test_dates_that_could_be_read_both_ways_wait_and_say_why(watch, tmp_path):
    append(path := tmp_path / "posts.csv", b"date,text\n01/10/2026,tram one\n")
    watching = watch(str(path))
    assert "--date-order" in until(lambda: watching.said)
    append(path, b"13/10/2026,tram two\n")
    agrees(watching, path)
    assert not watching.said


@pytest.mark.parametrize("save", [replace, lambda path, data: path.write_bytes(data)])
@pytest.mark.parametrize("restart", [False, True])
def test_saving_in_an_editor_adds_only_what_is_new(watch, tmp_path, save, restart):
    (path := tmp_path / "posts.txt").write_bytes(lines_of(TEXTS))
    watching = watch(str(path))
    watching.shows(*TEXTS)
    for texts in ([*TEXTS, "tram 3"], ["tram first", *TEXTS[:20], "tram between", *TEXTS[20:], "tram 3"]):
        if restart:
            watching.stop()
        save(path, lines_of(texts))
        watching = watch(str(path)) if restart else watching
        watching.shows(*texts)


def test_posts_that_were_let_go_do_not_return_when_the_file_is_edited(watch, tmp_path):
    (path := tmp_path / "posts.txt").write_bytes(lines_of(TEXTS))
    watching = watch(str(path), keep="2")
    watching.shows(*TEXTS[-2:])
    replace(path, lines_of(["tram new", *TEXTS]))
    watching.shows(TEXTS[-1], "tram new")


def test_another_path_to_the_file_doubles_nothing(watch, tmp_path, monkeypatch):
    (path := tmp_path / "posts.txt").write_bytes(lines_of(["tram", "tram", "tram 2"]))
    monkeypatch.chdir(tmp_path)
    (watching := watch(str(path), "./posts.txt")).shows("tram", "tram", "tram 2")
    watching.stop()
    append(path, b"tram\n")
    watch("posts.txt").shows("tram", "tram", "tram", "tram 2")


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_file_rotated_between_runs_is_finished_or_shown_as_a_gap(watch, tmp_path, is_kept):
    (path := tmp_path / "posts.txt").write_bytes(b"tram one\n")
    (watching := watch(str(path))).shows("tram one")
    watching.stop()
    append(path, b"tram two\n")
    path.rename(tmp_path / ("posts.txt.1" if is_kept else "elsewhere"))
    path.write_bytes(b"tram three\n")
    (watching := watch(str(path))).shows("tram one", *["tram two"] * is_kept, "tram three")
    watching.stop()
    assert len(watching.monitor.recorder.gaps) == (not is_kept)


def test_the_newest_posts_by_their_own_time_are_kept(watch, tmp_path, path):
    rows = [{"date": f"2026-09-{day}", "text": f"tram {day}"} for day in (20, 19, 18, 17)]
    add_inputs([[*rows, {"text": "tram undated"}]], path, load_model(), ReadOptions())
    assert wordtree.load(path).table(last=2)["text"].to_list() == ["tram 20", "tram 19"]
    (log := tmp_path / "posts.txt").touch()
    watch(str(log), keep="2").shows("tram 20", "tram 19")


def test_a_deletion_takes_its_reposts_and_keeps_later_ones_out(watch, tmp_path):
    original = {"id_str": "2100000000000012345", "full_text": "tram secret", "user": {"screen_name": "ada"}}
    repost = {"id_str": "2100000000000012346", "full_text": "RT @ada: tram…", "retweeted_status": original}
    append(log := tmp_path / "posts.jsonl", lines_of(map(json.dumps, [original, repost])))
    (watching := watch(str(log))).shows("tram secret", "tram secret")
    append(log, lines_of([json.dumps({"delete": {"status": {"id_str": original["id_str"]}}})]))
    watching.shows()
    append(log, lines_of(map(json.dumps, [{"text": "RT @ada: tram secret"}, {"text": "tram last"}])))
    watching.shows("tram last")
