"""Whatever Wordtree writes reads back as the same posts, and `classify` keeps in line with the user's sheet."""

import json
import tempfile
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordtree
from wordtree.api.results import save_rows

PIECES = [
    "@united",
    "'",
    "=1",
    "-5",
    "&amp;amp;",
    "&amp;#27;",
    "\x1b",
    "\x9b",
    " ",
    "\n",
    '"',
    ",",
    ";",
    "\\",
    "é",
    "tea",
]
cells = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join)


def written_and_read(table, path):
    save_rows(table, path)
    return wordtree.load(path).table()


@settings(max_examples=40)
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4), st.sampled_from(["csv", "jsonl"]))
def test_any_text_comes_back(rows, format):
    table = wordtree.load([f"{text} a" for text, _ in rows]).table()
    table = table.with_columns(pl.Series("-note", [note for _, note in rows]))
    with tempfile.TemporaryDirectory() as folder:
        assert written_and_read(table, Path(folder, f"out.{format}")).equals(table)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_real_posts_come_back_and_are_known_as_the_same(shared, tmp_path, format):
    checked = 0
    for path in [shared / "data/corpora/airline.en.jsonl.gz", *sorted(shared.glob("formats/*/*"))]:
        try:
            posts = wordtree.load(path)
        except wordtree.WordtreeError:
            continue
        if len(table := posts.table()):
            out = tmp_path / f"out.{format}"
            assert written_and_read(table, out).equals(table), path
            assert len(wordtree.load(path, out)) == len(table), path
            checked += 1
    assert checked > 25


def test_the_sentences_of_a_document_come_back_as_sentences(write, tmp_path):
    posts = wordtree.load(
        write("a.md", "We all drink tea with milk here.\n\nWe all drink tea with milk here.\n")
    )
    assert written_and_read(posts.table(), tmp_path / "out.csv").equals(posts.table())
    assert wordtree.load(tmp_path / "out.csv").draw("tea").to_dict()["hits"] == 2


def test_somebody_elses_apostrophes_stay(read):
    assert read("a.csv", "text\n'@home' she said\n")["text"].item() == "'@home' she said"


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "n,text\n1,I love it\n2,\n,\n4,I hate it\n,\n,\n", ["I love it", "", "", "I hate it"]),
        ("a.csv", 'text\n\nI love it\n""\n \nI hate it\n', ["", "I love it", "", "", "I hate it"]),
        ("a.csv", "text,n\nI love it,1\ntoo, many,2\ntext,n\n,4\n", ["I love it", "", "", ""]),
        ("a.csv", "id,text\n" + "2100000000000012345,I love it\n" * 2, ["I love it"] * 2),
        ("a.jsonl", [{"id": "2100000000000012345", "text": "I love it"}] * 2, ["I love it"]),
        ("a.jsonl", [{"text": "I love it"}, {"text": None, "n": 2}, {"text": "a"}], ["I love it", "", "a"]),
    ],
)
def test_classify_gives_every_row_a_line(write, command, name, content, texts):
    path = write(name, content)
    lines = [json.loads(line) for line in command("classify", path).stdout.splitlines()]
    assert [line["text"] for line in lines] == texts
    assert [line["sentiment"] == "unscored" for line in lines if len(line["text"]) != 1] == [
        not text for text in texts if len(text) != 1
    ]
    posts = wordtree.load(path)
    assert posts.indexed().classify()["text"].to_list() == texts
    assert len(posts) == len(set(texts) - {""})


def test_a_row_without_text_keeps_its_other_cells(write):
    assert wordtree.load(write("a.csv", "n,text\n1,tea\n2,\n")).classify()["n"].to_list() == ["1", "2"]


def test_a_document_and_a_large_table_are_classified_together(write):
    paths = write("a.md", "I love tea.\n"), write("b.csv", "text\n" + "tea\n" * 30_000)
    assert wordtree.load(*paths).classify()["place"].count() == 1
