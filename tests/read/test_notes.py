"""Reading gives back what it has to tell, and logs it once."""

import logging

import pytest

from wordtree.api.inputs import open_inputs
from wordtree.options import ReadOptions
from wordtree.text.keyword import parse_keyword


@pytest.mark.parametrize("level", [logging.INFO, logging.WARNING, logging.CRITICAL])
def test_notes_are_the_same_at_every_log_level(write, tmp_path, monkeypatch, caplog, level):
    write("f/a.csv", "text,n\ncafé,1\ntea,2\n".encode("cp1252"))
    write("f/b.csv", "")
    write("f/c.png", "")
    monkeypatch.chdir(tmp_path)
    with caplog.at_level(level, "wordtree"):
        notes = open_inputs(["f"], ReadOptions()).notes
    expected = [
        (logging.INFO, "f: passed over 1 other file, such as c.png"),
        (
            logging.WARNING,
            "f/a.csv: not UTF-8, so read as Windows-1252. If letters look wrong, give --encoding.",
        ),
        (
            logging.INFO,
            'f/a.csv: columns: text = "text"; no time or author (name one with --time-column or --author-column)',
        ),
        (logging.WARNING, "Skipped: f/b.csv is empty. Check that the export finished."),
        (logging.INFO, "Read 2 posts from f/a.csv."),
    ]
    assert list(notes) == [line for _, line in expected]
    assert [(it.levelno, it.message) for it in caplog.records] == [it for it in expected if it[0] >= level]


@pytest.mark.parametrize(("author", "held"), [("", 1), ("ada", 2)], ids=["sifted", "read again"])
def test_a_search_while_reading_tells_the_same_once(write, said, author, held):
    # A version that cannot match has the author that the matching one lacks, so every row is needed after all.
    first = {"id_str": "2100000000000012345", "full_text": "tram", "user": {"screen_name": author or None}}
    edited = first | {"full_text": "tram late", "user": {}}
    path = write("a.jsonl", [first, first | {"id_str": "2100000000000012346"}, edited])
    plain = open_inputs([path], ReadOptions()).notes
    said.clear()
    source = open_inputs([path], ReadOptions(), about=parse_keyword("late"))
    assert len(source) == held
    assert list(source.notes) == said == list(plain)
    assert sum(line.startswith("Read 2 posts") for line in said) == 1
