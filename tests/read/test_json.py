import json
import random

import polars as pl
import pytest
from reading import read_posts

from wordtree.common.errors import WordtreeError
from wordtree.read import read_batches

ROWS = [
    {"n": n, "text": f'tea }},{{"n": {n}\u2028é', "user": {"name": "ada"}, "tags": [{"n": 1}, {"n": 2}]}
    for n in range(300)
]
FRAME = {name: [row[name] for row in ROWS] for name in ("n", "text")}
LAYOUTS = {
    "lines": "\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS),
    "lines, crlf and gaps": "\r\n\r\n".join(map(json.dumps, ROWS)),
    "lines, cr": "\r".join(map(json.dumps, ROWS)),
    "lines of arrays": "\n".join(json.dumps(ROWS[n : n + 10]) for n in range(0, 300, 10)),
    "array": json.dumps(ROWS),
    "array, a row a line": "[\n" + ",\n".join(map(json.dumps, ROWS)) + "\n]\n",
    "array, indented": "\n" + json.dumps(ROWS, indent=2),
    "objects, indented": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "wrapped": json.dumps({"title": "Tea", "count": 300, "posts": ROWS}),
    "wrapped, a row a line": '{"found": [\n' + ",\n".join(map(json.dumps, ROWS)) + "\n]}",
    "wrapped in data": json.dumps({"data": ROWS}),
    "strings": json.dumps(FRAME["text"]),
    "columns": json.dumps(FRAME),
    "pandas": json.dumps({name: dict(enumerate(values)) for name, values in FRAME.items()}),
    "pandas, split": json.dumps({"columns": ["n", "text"], "data": [[r["n"], r["text"]] for r in ROWS]}),
    "by id": json.dumps({f"p{row['n']}": row for row in ROWS}),
    "utf-16": json.dumps(ROWS, ensure_ascii=False).encode("utf-16"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(read, layout, request):
    assert read("download", LAYOUTS[layout])["text"].to_list() == FRAME["text"]
    request.getfixturevalue("small_blocks")
    assert read("a.json", LAYOUTS[layout])["text"].to_list() == FRAME["text"]


def test_a_long_array_is_read_in_pieces(write, small_blocks, monkeypatch):
    monkeypatch.setattr("wordtree.read.limits.JSON_VALUE_BYTES", 10_000)
    assert sum(batch.height for batch in read_batches([write("a.json", LAYOUTS["array, indented"])])) == 300
    with pytest.raises(WordtreeError, match="one JSON value"):
        read_posts([write("b.json", LAYOUTS["wrapped, a row a line"])])


def test_200_damaged_lines_among_300000(read, said):
    damaged = sorted({1, *random.Random(2).sample(range(2, 300_000), 199)})
    lines = [f'{{"text": "tea {n}"}}' for n in range(1, 300_001)]
    for number in damaged:
        lines[number - 1] = lines[number - 1][:-4]
    assert read("a.jsonl", "\n".join(lines)).height == 299_800
    assert said[-1].endswith(f"skipped 200 damaged (line 1, {damaged[1]}, {damaged[2]}, …).")


def test_what_python_writes_is_read(read):
    rows = [{"text": "half \ud83d", "score": float("nan")}, {"text": 7, "score": 2.5}]
    for content in (rows, json.dumps(rows)):
        assert read("a.json", content).select("text", "score").rows() == [("half \ufffd", None), ("7", "2.5")]


def test_a_field_that_first_appears_late_is_kept(read, request):
    rows = [{"text": 'a "b"', "n": 1, "note": None} for _ in range(2000)]
    rows[1900] |= {"label": "x", "author": "ada"}
    for _ in range(2):
        posts = read("a.jsonl", rows)
        assert posts.filter(pl.col("label").is_not_null()).select("label", "author").rows() == [("x", "ada")]
        request.getfixturevalue("small_blocks")


def test_a_numeric_id_keeps_its_digits_and_a_float_is_known_as_rounded(read):
    assert read("a.jsonl", [{"id": 2100000000000012345, "text": "a"}])["id"][0] == "2100000000000012345"
    assert (
        read("b.jsonl", [{"id": 2.1000000000000123e18, "text": t} for t in "aab"])["id"].to_list()
        == [None] * 3
    )


def test_invalid_json_names_the_line(read):
    with pytest.raises(WordtreeError, match="not valid JSON at line 4"):
        read("a.json", '[\n {"text": "a"},\n {"text": "b"},\n]\n')


def test_a_saved_mastodon_stream(read):
    status = {"id": "1", "uri": "https://s.example/1", "account": {"acct": "ada"}, "content": "<p>a<br>b</p>"}
    events = f":)\nevent: update\ndata: {json.dumps(status)}\n\nevent: notification\ndata: {{}}\n\n:thump\n"
    assert read("a.sse", events)["text"].to_list() == ["a\nb"]
