"""Posts as long as a book: a line's context and a branch's reach are bounded, and so is memory."""

import csv
import html
import io
import json
import os
import re
import subprocess
import sys

import polars as pl
import pytest
import requests

import wordtree
from wordtree.api.dataset import Dataset
from wordtree.common.files import write_file
from wordtree.index import concordance
from wordtree_web.workspace import Workspace

needs_cap = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this cap")
CAPPED = [
    sys.executable,
    "-c",
    "import resource, runpy; resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30)); "
    "runpy.run_module('wordtree', run_name='__main__')",
]
# Each thread reserves memory, so their number must not depend on the machine.
THREADS = {"POLARS_MAX_THREADS": "2"}
HITS = 10_000


def speech(hits):
    """One sentence of about 60 characters for each "the"."""
    return " ".join(f"the café {n} was open until late on every day of that week" for n in range(hits))


def capped(*arguments):
    done = subprocess.run(
        [*CAPPED, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        timeout=100,
        env=os.environ | THREADS,
    )
    assert done.returncode == 0, done.stderr[-500:]
    return done.stdout


def written(path, *texts):
    pl.DataFrame({"text": texts}).write_csv(path)
    return path


@pytest.fixture
def book(tmp_path):
    return written(tmp_path / "book.csv", speech(HITS))


def test_a_post_stays_whole_up_to_the_limit_and_is_cut_at_words_beyond_it():
    texts = [("é " * 1000 + "tea " + "words " * 1000)[:length] for length in (5000, 5001)]
    whole, cut = wordtree.load(texts).kwic("tea", count_copies=True).to_dicts()
    assert whole["before"] + whole["match"] + whole["after"] == whole["text"] == texts[0]
    assert (cut["before"], cut["match"], cut["after"]) == ("… " + "é " * 149, "tea", " words" * 49 + " …")
    assert cut["text"] == cut["before"] + "tea" + cut["after"]


def test_only_what_was_cut_is_marked_and_other_cells_are_bounded_too():
    post = {"text": "My tea " + "猫" * 6000 + " tea time", "notes": "long " * 2000, "short": "a" * 5000}
    first, last = wordtree.load([post], text_column="text").kwic("tea").to_dicts()
    assert (first["before"], first["after"]) == ("My ", " " + "猫" * 298 + "…")
    assert (last["before"], last["after"]) == ("…" + "猫" * 298 + " ", " time")
    assert (first["notes"], first["short"]) == ("long " * 59 + "…", post["short"])


def test_batches_change_nothing(tmp_path, samples, monkeypatch):
    (tmp_path / "notes.md").write_text("We took the tram.\n")
    long = written(tmp_path / "long.csv", speech(100), "x " + speech(120))
    posts = wordtree.load(samples / "tram.en.csv", long, tmp_path / "notes.md").indexed()

    def outputs():
        lines = posts.kwic("the|tram was", sort="right")
        lines.save(tmp_path / "lines.csv")
        forms = (tmp_path / "lines.csv").read_bytes(), lines.to_dicts(), str(lines), lines.table.rows()
        return len(list(lines.to_chunks("csv"))), forms

    count, at_once = outputs()
    monkeypatch.setattr(concordance, "_BATCH_BYTES", 20_000)
    batches, in_batches = outputs()
    assert (count, batches > 20) == (1, True)
    assert in_batches == at_once


def test_a_stream_that_fails_leaves_the_old_file(tmp_path):
    def chunks():
        yield b"new"
        raise wordtree.WordtreeError("No more.")

    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(wordtree.WordtreeError):
        write_file(tmp_path / "a.csv", chunks())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@needs_cap
def test_the_command_lists_a_book_under_the_cap(book, tmp_path):
    capped("kwic", "the", book, "-o", tmp_path / "lines.csv")
    after = pl.read_csv(tmp_path / "lines.csv")["after"]
    assert after.str.extract(r"(\d+)").cast(int).to_list() == list(range(HITS))
    assert len(capped("kwic", "the", book, "--format", "jsonl").splitlines()) == HITS
    assert len(capped("kwic", "the", book, "--sort", "right").splitlines()) == HITS


@needs_cap
def test_lines_that_outweigh_the_cap_are_streamed(tmp_path):
    posts = written(tmp_path / "posts.csv", *(f"{n} " + "ha " * 1600 for n in range(70)))
    arguments = [*CAPPED, "kwic", "ha", posts, "--format", "csv"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, env=os.environ | THREADS) as lister:
        size = sum(map(len, iter(lambda: lister.stdout.read(1 << 20), b"")))
    assert (lister.returncode, size > 1 << 30) == (0, True)


@needs_cap
def test_the_server_lists_a_book_under_the_cap(book):
    arguments = [*CAPPED, "serve", book, "--port", "0", "-q"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, env=os.environ | THREADS) as server:
        try:
            site = re.search(r"http://[\d.:]+", server.stderr.readline())[0]
            as_csv, as_lines, as_json = (
                requests.get(f"{site}/api/kwic?q=the&format={format}", timeout=100).content.decode()
                for format in ("csv", "jsonl", "json")
            )
            assert requests.get(f"{site}/?q=the&limit=500", timeout=100).ok
        finally:
            server.terminate()
    lines = [json.loads(line) for line in as_lines.splitlines()]
    assert json.loads(as_json) == {"keyword": "the", "total": HITS, "shown": HITS, "lines": lines}
    assert [row["text"] for row in csv.DictReader(io.StringIO(as_csv))] == [line["text"] for line in lines]


def test_the_page_shows_context_under_ids_of_its_own_and_links_to_the_whole_post(serve):
    texts = [speech(200), "x " + speech(150)]
    site = serve(Workspace(Dataset(wordtree.load([*texts, "the café 0"]))))
    page = requests.get(f"{site}/?q=the&sort=right&limit=100", timeout=60).text
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids)) > 200
    assert max(map(len, re.findall(r'<p class="post".*', page))) < 800
    links = re.findall(r'href="([^"]+)" target="_blank">Whole post', page)
    assert len(links) == 99
    assert {requests.get(site + html.unescape(link), timeout=60).text for link in set(links)} == set(texts)
    assert {requests.get(f"{site}/posts/{key}.txt", timeout=60).status_code for key in (7, 2**64)} == {404}


def chain(node):
    """The nodes under one that never forks, after checking that their counts add up."""
    assert node["count"] == node["ended"] + node["hidden"] + sum(each["count"] for each in node["children"])
    assert len(node["children"]) <= 1
    return [each for child in node["children"] for each in (child, *chain(child))]


@pytest.mark.parametrize(
    ("options", "levels"),
    [({"rows": 1}, 12), ({"rows": 30}, 30), ({"rows": 5000}, 200), ({"rows": 1, "after": "ha ha ha"}, 13)],
)
def test_a_chain_of_one_word_has_bounded_levels(options, levels):
    nodes = chain(wordtree.load(["ha " * 2000]).draw("ha", **options).to_dict()["after"])
    assert (len(nodes), nodes[-1]["hidden"]) == (levels, nodes[-1]["count"] - 1)


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize(("words", "beyond"), [(200, False), (201, True), (5000, True)])
def test_a_branch_reaches_200_words(copies, words, beyond):
    side = [f"w{n}" for n in range(words)]
    posts = wordtree.load([" ".join([*side[::-1], "tea", *side])] * copies, count_copies=True)
    tree = posts.draw("tea").to_dict()
    for name, direction in (("after", 1), ("before", -1)):
        (leaf,) = chain(tree[name])
        assert leaf["text"].split()[::direction] == side[:200]
        assert (leaf["hidden"], leaf["ended"]) == ((copies, 0) if beyond else (0, copies))
        assert ("w200" in leaf.get("sample", ""), "…" in leaf.get("sample", "")) == (beyond, words == 5000)
    (leaf,) = chain(posts.draw("tea", after="w0 w1").to_dict()["after"])
    assert leaf["text"].split() == side[:202]


@needs_cap
@pytest.mark.parametrize(
    ("keyword", "texts", "flags"),
    [
        ("ha", ["ha " * 20_000], []),
        ("ha", ["ha! " * 20_000], ["--across-sentences", "--rows", 20_000]),
        ("the", [speech(HITS)], ["--rows", 200]),
        ("the", [speech(HITS)] * 2, ["--count-copies"]),
        ("the", [speech(HITS)], ["--towards"]),
        ("the", [speech(HITS)], ["--stem"]),
    ],
    ids=["one word", "across sentences", "one sentence", "twins", "towards", "stems"],
)
def test_a_huge_post_is_drawn_under_the_cap(tmp_path, keyword, texts, flags):
    svg = capped("draw", keyword, written(tmp_path / "posts.csv", *texts), *flags)
    assert f"{sum(text.count(keyword) for text in texts):,} hits" in svg
    assert len(svg) < 2 << 20
