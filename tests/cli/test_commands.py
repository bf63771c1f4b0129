import csv
import gzip
import json
import os
import re
import socket
import subprocess
import sys
import urllib.request

import networkx
import polars as pl
import pytest
from pypdf import PdfReader

import wordtree
from wordtree.store import Collection
from wordtree.store.sources import Gap, note_gap
from wordtree.text.cells import unguarded


@pytest.fixture
def posts(tmp_path):
    (tmp_path / "posts.csv").write_text("text,author\nI love tea with milk,ada\ntea with lemon is awful,bo\n")
    return "posts.csv"


def test_a_pipe_gets_svg_and_the_counts_go_to_stderr(command):
    done = command("draw", "tea", "-", stdin="more tea\ntea time\n")
    assert (done.returncode, done.stdout[:4]) == (0, "<svg")
    assert "2 hits in 2 posts" in done.stderr


def test_the_extension_picks_the_format(command, posts, tmp_path):
    for name in ("t.png", "t.PDF", "t.json", "t.graphml"):
        assert command("draw", "tea", posts, "-o", name).returncode == 0
    assert (tmp_path / "t.png").read_bytes().startswith(b"\x89PNG")
    assert "milk" in PdfReader(tmp_path / "t.PDF").pages[0].extract_text()
    assert json.loads((tmp_path / "t.json").read_text())["after"]["children"][0]["count"] == 2
    graph = networkx.read_graphml(tmp_path / "t.graphml")
    assert [graph.nodes[child]["text"] for child in graph["after"]] == ["with"]


def test_the_same_input_gives_the_same_bytes(command, samples, tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress((samples / "tram.en.csv").read_bytes()))
    assert (
        command("draw", "tram", samples / "tram.en.csv").stdout
        == command("draw", "tram", "a.csv.gz").stdout
        != ""
    )


def test_kwic_posts_and_classify(command, posts):
    def lines(*arguments):
        return [json.loads(line) for line in command(*arguments).stdout.splitlines()]

    found = lines("kwic", "tea", posts, "--format", "jsonl", "--sort", "right")
    assert [(line["before"], line["match"], line["after"], line["author"]) for line in found] == [
        ("", "tea", " with lemon is awful", "bo"),
        ("I love ", "tea", " with milk", "ada"),
    ]
    (post,) = lines("posts", posts, "--author", "bo")
    blank = dict.fromkeys(["id", "created_at", "lang", "url"])
    assert post == blank | {"text": "tea with lemon is awful", "author": "bo", "repost": False}
    scored = lines("classify", posts, "--text", "Adorei o filme!")
    assert [line["sentiment"] for line in scored] == ["positive", "positive", "negative"]
    assert list(scored[0])[:5] == ["text", "sentiment", "confidence", "emotions", "subjective"]


def test_patterns_can_come_from_a_file(command, posts, tmp_path):
    (tmp_path / "list.txt").write_text("\ufeffsugar\r\n\r\nwith lem*\r\n", encoding="utf-8")
    assert "1 of 1 lines" in command("kwic", "tea", posts, "--pattern-file", "list.txt").stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["tea", "missing.csv"], 2, "missing.csv"),
        (["tea", "empty.csv"], 2, "empty"),
        (["tea", "numbers.csv"], 2, "--text-column"),
        (["***", "posts.csv"], 2, "Try tea"),
        (["tea", "posts.csv", "--rows", "many"], 2, "--rows takes"),
        (["tea", "posts.csv", "--rowz", "3"], 2, "--rows"),
        (["tea", "posts.csv", "-o", "nowhere/t.svg"], 2, "no folder"),
        (["tea", "posts.csv", "-o", "t.jpg"], 2, ".svg"),
        (["tea", "posts.csv", "-o", "folder.svg"], 2, "Cannot write"),
        (["tea", "posts.json", "-o", "posts.json"], 2, "also an input"),
        (["posts.csv", "tea"], 2, "The keyword comes first"),
        (["green", "tea", "posts.csv"], 2, '"green tea"'),
        (["tea OR milk", "posts.csv"], 1, "“tea|milk”"),
        (["tea", "posts.csv", "--since", "2026-01-01"], 1, "no date was read"),
        (["teaa", "posts.csv"], 1, "Did you mean “tea”?"),
    ],
)
def test_a_failure_is_one_line_and_damages_nothing(command, posts, tmp_path, arguments, status, words):
    files = {
        "empty.csv": "",
        "numbers.csv": "a,b\n1,2\n3,4\n",
        "old.svg": "old",
        "posts.json": '{"text": "tea"}',
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "folder.svg").mkdir()
    done = command("draw", "-o", "old.svg", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr.splitlines()[-1]
    assert {name: (tmp_path / name).read_text() for name in files} == files
    assert not list(tmp_path.glob(".*"))


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_coloured_text_and_is_told_how_many_lines_it_shows(tmp_path):
    import pty

    def on_terminal(*arguments):
        ours, theirs = pty.openpty()
        environment = os.environ | {"NO_COLOR": "", "COLUMNS": "100"}
        with subprocess.Popen(
            [sys.executable, "-m", "wordtree", *arguments], stdout=theirs, stderr=theirs, env=environment
        ):
            os.close(theirs)
            shown = b""
            with os.fdopen(ours, "rb", buffering=0) as screen, pytest.raises((OSError, EOFError)):
                while True:
                    chunk = screen.read(65536)
                    if not chunk:
                        raise EOFError
                    shown += chunk
        return shown.decode()

    path = tmp_path / "many.txt"
    path.write_text("".join(f"I hate tea {n} \x1b[2J\n" for n in range(1500)))
    tree, lines = on_terminal("draw", "tea", path), on_terminal("kwic", "tea", path)
    assert re.search(r"\x1b\[38;5;166m(\x1b\[1m)?I hate", tree)
    assert "50 of 1,500 lines" in lines
    assert "\x1b[2J" not in tree + lines


def test_help_needs_no_heavy_imports():
    script = (
        "import sys; from wordtree.cli import cli; cli.main(['--help'], standalone_mode=False);"
        "print(sorted({'polars', 'numpy', 'flask'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "draw" in done.stdout
    assert done.stdout.splitlines()[-1] == "[]"


def test_serve_opens_the_samples_and_a_busy_port_is_named(command, tmp_path):
    arguments = [sys.executable, "-m", "wordtree", "serve", "--port", "0", "-q"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, cwd=tmp_path) as server:
        try:
            address, port = re.search(r"(http://127\.0\.0\.1:(\d+))", server.stderr.readline()).groups()
            for keyword in ("tram", "bonde"):
                with urllib.request.urlopen(f"{address}/api/tree?q={keyword}") as answer:
                    assert json.load(answer)["hits"] > 200
            busy = command("serve", "--port", port)
            assert (busy.returncode, f"Port {port} is in use" in busy.stderr) == (2, True)
        finally:
            server.terminate()
    with socket.socket() as probe:
        assert probe.connect_ex(("127.0.0.1", int(port))) != 0


def test_a_document_goes_through_every_command_and_says_where_each_line_is(command, tmp_path, posts):
    (tmp_path / "speech.md").write_text("We want tea.\n\nWe shall have\ntea today. Then cake.\n")
    for name in ("posts", "classify"):
        rows = [json.loads(line) for line in command(name, "speech.md", posts).stdout.splitlines()]
        assert [row["source"] for row in rows] == ["speech.md"] * 3 + [None] * 2
    assert re.search(
        r"speech.md, line 3 +We shall have tea today", command("kwic", "tea", "speech.md").stdout
    )


def test_classify_writes_a_spreadsheet_that_can_be_classified_again(command, tmp_path):
    assert command("classify", "--text", "=I love it", "-o", "once.csv").returncode == 0
    assert command("classify", "once.csv", "-o", "twice.csv").returncode == 0
    with (tmp_path / "twice.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["text"], row["sentiment"], row["sentiment_original"]) == (
        "'=I love it",
        "positive",
        "positive",
    )
    assert min(float(row["joy"]), float(row["emotions_joy"])) > 0.5
    assert command("posts", "once.csv", "-o", "once.csv").returncode == 2


def test_a_keyword_among_a_reports_inputs_is_pointed_out(command, posts):
    assert "try -k tea" in command("report", "tea", posts, "-o", "a.html").stderr


def test_an_edit_that_drops_the_keyword_takes_its_hit_away(command, tmp_path):
    versions = [("100", "tea is bad"), ("101", "milk is bad")]
    lines = [{"id": id, "text": text, "edit_history_tweet_ids": ["100", id]} for id, text in versions]
    lines.append({"id": "200", "text": "tea is good", "edit_history_tweet_ids": ["200"]})
    (tmp_path / "posts.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (line,) = command("kwic", "tea", "posts.jsonl", "--format", "jsonl").stdout.splitlines()
    assert json.loads(line)["id"] == "200"


CONTROLS = "\x1b]0;title\x07\x1b[2J\x9b2J\x7f"


def obeyed(done):
    """The characters in a command's output that a terminal would act on."""
    return re.findall(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", done.stdout + done.stderr)


@pytest.fixture
def hostile(tmp_path):
    """Posts with control characters in their text, their labels, a column's name and the file's."""
    name = "posts.csv" if os.name == "nt" else f"posts{CONTROLS}.csv"
    with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [["text", "author", "label", f"note{CONTROLS}"]]
            # Without some plain text, the file would be taken for a binary one.
            + [["plain words " * 1000, "ada", "", ""]]
            + [[f"tea {CONTROLS} number {n}", CONTROLS, f"{n % 2}{CONTROLS}", CONTROLS] for n in range(40)]
        )
    return name


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["kwic", "tea"], 0),
        (["kwic", "tea", "--format", "csv"], 0),
        (["kwic", "tea", "--where", "nope=1"], 2),
        (["kwic", "tea", f"--{CONTROLS}"], 2),
        (["draw", "tea", "--label-column", "label"], 0),
        (["classify"], 0),
        (["compare", "--by", "label"], 0),
        (["compare", "--by", "label", "--format", "json"], 0),
        (["evaluate", "--label-column", "label", "--method", "bayes"], 0),
        (["evaluate", "--label-column", "label", "--method", "bayes", "--format", "json"], 0),
    ],
)
def test_no_output_has_control_characters(command, hostile, arguments, status):
    done = command(*arguments, hostile)
    assert (done.returncode, obeyed(done)) == (status, [])


def test_json_and_csv_lose_nothing_by_that(command, hostile):
    text = f"tea {CONTROLS} number 0"
    for arguments in (["posts", hostile, "--also", "tea"], ["explain", text], ["kwic", "tea", hostile]):
        done = command(*arguments, *["--format", "jsonl"] * (arguments[0] != "posts"))
        assert (json.loads(done.stdout.splitlines()[0])["text"], obeyed(done)) == (text, [])
    names, first, *_ = csv.reader(command("kwic", "tea", hostile, "--format", "csv").stdout.splitlines())
    line = dict(zip(unguarded(pl.Series(names)), unguarded(pl.Series(first)), strict=True))
    assert (line["text"], line[f"note{CONTROLS}"]) == (text, CONTROLS)


def test_info_and_the_librarys_errors_have_no_control_characters(command, hostile, tmp_path):
    assert command("add", hostile, "--to", "a.wordtree").returncode == 0
    with Collection(tmp_path / "a.wordtree") as collection, collection.database.writing() as db:
        note_gap(db, Gap(CONTROLS, 0, 1, CONTROLS))
    table, data = command("info", "a.wordtree"), command("info", "a.wordtree", "--format", "json")
    assert ("title" in table.stdout, obeyed(table), obeyed(data)) == (True, [], [])
    with pytest.raises(wordtree.WordtreeError, match="note") as error:
        wordtree.load(tmp_path / hostile).kwic("tea", where=["nope=1"])
    assert str(error.value).isprintable()
