"""The monitor with the user's own sources, and the command as a whole."""

import json
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from xml.etree import ElementTree

import pytest
from live.fakes.jetstream import iso
from live.watching import until

import wordtree
from wordtree.api import recorder
from wordtree.common.errors import WordtreeError

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def append(path, text):
    with path.open("a", encoding="utf-8", newline="") as file:
        file.write(text)


def test_a_growing_file_is_followed_through_half_lines_restarts_and_rotation(watch, tmp_path):
    log = tmp_path / "posts.jsonl"
    append(log, '\ufeff{"text": "tram"}\r\n{broken\n{"text": "tram"}\n{"text": "tram hal')
    watching = watch(str(log))
    watching.shows("tram", "tram")
    assert watching.runner.damaged == 1
    watching.stop()
    append(log, 'ved"}\n{"text": "tram"}\n{"text": "bus"}\n')
    watching = watch(f"file:{log}")
    watching.shows("tram", "tram", "tram", "tram halved")
    log.rename(tmp_path / "old")
    append(log, '{"text": "tram rotated"}\n')
    watching.shows("tram", "tram", "tram", "tram halved", "tram rotated")
    log.write_text('{"text": "tram 2"}\n')
    watching.shows("tram", "tram", "tram", "tram halved", "tram rotated", "tram 2")


def test_posts_removed_from_the_collection_do_not_return_from_their_file(watch, tmp_path):
    append(log := tmp_path / "posts.txt", "tram one\ntram two\n")
    watching = watch(str(log), keep="1")
    watching.shows("tram two")
    watching.stop()
    append(log, "tram three\n")
    watch(str(log)).shows("tram two", "tram three")


def test_a_growing_table_keeps_its_columns_and_is_what_add_would_store(watch, tmp_path, path, command):
    append(table := tmp_path / "posts.csv", 'date;user;said;topic\n2026-09-14;ada;"tram; two\nlines";new\n')
    watching = watch(str(table), text_column="said")
    append(table, "2026-09-15;bob;tram again;old\n")
    watching.shows("tram; two\nlines", "tram again")
    assert watching.monitor.recorder.corpus.posts.select("author", "topic").rows() == [
        ("ada", "new"),
        ("bob", "old"),
    ]
    assert "Added 0 new" in command("add", table, "--to", path, "--text-column", "said").stderr


def test_one_unreadable_record_costs_no_other(watch, tmp_path):
    records = [{"text": "tram one"}, {"text": "tram " * 300_000}, [[[1]]], {"text": "tram two"}]
    append(log := tmp_path / "posts.jsonl", "".join(json.dumps(each) + "\n" for each in records))
    watching = watch(str(log))
    watching.shows("tram one", "tram two")
    assert "limit" in watching.said


def test_posts_leave_the_page_and_the_file_as_they_pass_the_age_limit(watch, tmp_path, path):
    records = [("tram ancient", 9000), ("tram expiring", 3598), ("tram fresh", 0)]
    lines = (json.dumps({"text": text, "created_at": iso(time.time() - age)}) + "\n" for text, age in records)
    append(log := tmp_path / "posts.jsonl", "".join(lines))
    watching = watch(str(log), keep="1h")
    watching.shows("tram expiring", "tram fresh")
    watching.shows("tram fresh")
    watching.stop()
    assert [word in path.read_bytes() for word in (b"ancient", b"expiring", b"fresh")] == [False, False, True]


def test_removed_text_is_erased_while_posts_keep_coming_and_going(watch, tmp_path, path, monkeypatch):
    monkeypatch.setattr(recorder, "ERASE_EVERY", 0.2)
    append(log := tmp_path / "posts.txt", "tram zxqvjk\n")
    watching = watch(str(log), keep="2")
    watching.shows("tram zxqvjk")
    # Another process looks, since opening the file here would drop this one's locks.
    code = "import sys; sys.exit(any(b'zxqvjk' in open(name, 'rb').read() for name in sys.argv[1:]))"

    def is_gone():
        append(log, "tram more\n")
        return subprocess.run([sys.executable, "-S", "-c", code, path, f"{path}-wal"]).returncode == 0

    assert not is_gone()
    until(is_gone)


def test_undated_repeats_stay_apart(watch, tmp_path):
    watching = watch(f"file:{tmp_path / 'posts.txt'}")
    for count in (1, 2, 3):
        append(tmp_path / "posts.txt", "tram\n")
        watching.shows(*["tram"] * count)


@posix
def test_deleting_the_collection_ends_the_watch_rather_than_losing_its_posts(run, path):
    watch = run("watch", "tram", "--source", "-")
    path.unlink()
    assert watch.end(None) == 2
    assert "deleted or replaced" in watch.said


def test_posts_wait_while_the_collection_is_locked(watch, tmp_path, path):
    append(log := tmp_path / "posts.txt", "")
    watching = watch(str(log))
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        append(log, "tram one\n")
        assert "locked" in str(until(lambda: watching.monitor.trouble))
        append(log, "tram two\n")
        assert watching.texts == []
    watching.shows("tram one", "tram two")


def test_a_replay_ends_with_the_tree_of_its_input(watch, samples, path):
    watching = watch(f"replay:{samples / 'tram.en.csv'}", speed="1000000")
    watching.becomes("finished")
    watching.stop()
    assert (
        wordtree.load(path).draw("tram").to_dict()
        == wordtree.load(samples / "tram.en.csv").draw("tram").to_dict()
    )


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("blusky", {}, "neither a source nor a file"),
        ("feed:ftp://news.example", {}, "cannot be read"),
        ("file:posts.xlsx", {}, "replay:"),
        ("replay:absent.csv", {}, "no file"),
        ("-", {"keep": "a week"}, "30d"),
        ("-", {"poll": "0s"}, "90s"),
    ],
)
def test_a_mistake_is_explained_before_anything_starts(watch, source, options, message):
    with pytest.raises(WordtreeError, match=message):
        watch(source, **options)


@posix
def test_what_the_page_has_shown_survives_a_kill_and_a_restart_repeats_nothing(run, jetstream, path):
    watch = run("watch", "tram", "--source", f"bluesky:{jetstream.url}")
    sent = []
    while len(shown := watch.get("/api/live")) and shown["posts"] < 30:
        sent.append(f"tram {len(sent)}")
        jetstream.post(sent[-1])
    watch.end(signal.SIGKILL)
    assert len(wordtree.load(path)) >= shown["posts"]
    jetstream.post("tram while away")
    watch = run("watch", "tram", "--source", f"bluesky:{jetstream.url}")
    until(lambda: watch.count() > len(sent))
    assert watch.end() == 0
    assert wordtree.load(path).table()["text"].to_list() == [*sent, "tram while away"]
    assert [each.name for each in path.parent.iterdir()] == ["tram.wordtree"]


@posix
def test_stdin_is_collected_snapshots_are_written_and_serve_follows(run, tmp_path):
    watch = run("watch", "tram", "--source", "-", "--snapshot-every", "3", "--snapshots", "shots")
    serve = run("serve", "tram.wordtree")
    for round_ in (1, 2):
        watch.write(*[{"text": "I love the tram"}] * 3)
        until(lambda round_=round_: len(list(tmp_path.glob("shots/tram-*.svg"))) == round_)
    until(lambda: serve.count() == 6)
    assert serve.get("/api/tree?q=tram") == watch.get("/api/tree?q=tram")
    assert serve.get("/api/tree?q=tram&window=4")["posts"] == 4
    assert "6 hits" in "".join(ElementTree.parse(max(tmp_path.glob("shots/*.svg"))).getroot().itertext())
    assert watch.end(signal.SIGTERM) == 0


@posix
def test_a_full_disk_ends_the_watch_with_a_message_and_harms_nothing(run, path):
    import resource

    watch = run(
        "watch",
        "tram",
        "--source",
        "-",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900_000,) * 2),
    )
    watch.write({"text": "tram first"})
    until(watch.count)
    watch.write({"text": "tram " * 190_000})
    assert watch.end(None) == 2
    assert "is full" in watch.said
    assert wordtree.load(path).table()["text"].to_list() == ["tram first"]


@posix
def test_the_demo_grows_and_leaves_no_file(run, tmp_path):
    watch = run("watch", "tram", "--source", "samples")
    first = until(watch.count)
    until(lambda: watch.count() > first)
    assert watch.get("/api/tree?q=tram&window=1h")["posts"] < watch.get("/api/tree?q=tram")["posts"]
    assert (watch.end(), list(tmp_path.iterdir())) == (0, [])
