"""Whatever is done to a file, reading it gives posts or one clear line."""

import gzip
import json
import os
import random

import pytest
from read import test_archives, test_documents, test_exports, test_json, test_tables
from reading import read_posts

from wordtree.common.errors import WordtreeError
from wordtree.read import SCHEMA

ROUNDS = int(os.environ.get("WORDTREE_FUZZ_ROUNDS", "150"))
SEED = int(os.environ.get("WORDTREE_FUZZ_SEED", "0"))

PAYLOADS = [
    *test_exports.ORIGINALS.values(),
    *test_exports.REPOSTS.values(),
    *test_exports.JETSTREAM.values(),
    test_exports.DELETE,
    {"text": "tea", "date": "16/09/2026", "time": "8:05", "id": 3, "user": {"name": "ada"}},
    {"id": "a", "created_utc": 1789545605, "title": "Tea", "selftext": "Hot", "author": "ada"},
    {
        "orderedItems": [
            {"type": "Create", "actor": "a", "to": ["as:Public"], "object": {"id": "1", "content": "t"}}
        ]
    },
]
FILES = [
    *(("a.csv", content) for content in (*test_tables.SAVED_AS.values(), *test_exports.TABLES.values())),
    *(("a.json", content[:1500]) for content in test_json.LAYOUTS.values()),
    *(("a.jsonl", json.dumps(payload)) for payload in PAYLOADS[::3]),
    *(
        ("a.zip", pack(dict(list(test_archives.ARCHIVE.items())[:-1])))
        for pack in (test_archives.zipped, test_archives.tarred)
    ),
    ("tweets.js", test_archives.ARCHIVE["data/tweets.js"]),
    ("a.xml", test_documents.rss("<p>tea</p>")),
    ("a.txt", test_documents.SPEECH),
    ("a.md", "---\ndate: 2026-09-16\n---\n# Tea\n\n> a *b* [c](d)\n\n<div>e</div>\n\n|a|b|\n|-|-|\n|c|d|"),
    ("a.html", "<html lang=en><main><p>Tea &amp; <b>milk</b>.<br>More</p></main>"),
    ("a.sse", 'event: update\ndata: {"content": "t", "spoiler_text": ""}\n\nevent: delete\ndata: 1\n'),
]
BYTES = [
    b'"',
    b",",
    b";",
    b"\t",
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"\\",
    b"{",
    b"[",
    b"]",
    b"<",
    b"&#",
    b"9" * 25,
    b"*",
    b"\\ud83d",
]
VALUES = [
    None,
    True,
    0,
    -1,
    10**30,
    1e308,
    float("nan"),
    "",
    "x",
    "\ud83d",
    "9" * 30,
    "0000-00-00",
    [],
    {},
    [[]],
    [None],
    [{}],
    ["x"],
]
NAMES = ["", "*", "^a$", "_row", "_key", "text", "data", "id", "a.b", "type", "\ud83d", "url", "repost"]


def damaged(data, rng):
    for _ in range(rng.choice([1, 1, 2, 6])):
        at = rng.randrange(len(data) + 1)
        new = rng.choice(
            [b"", rng.choice(BYTES), rng.randbytes(1), data[rng.randrange(len(data) + 1) :][:30]]
        )
        data = data[:at] + new + data[at + rng.choice([0, 1, len(new), len(new), 20, len(data)]) :]
    return data


def twisted(value, rng):
    if rng.random() < 0.06:
        return rng.choice(VALUES)
    if isinstance(value, dict):
        return {rng.choice(NAMES) if rng.random() < 0.04 else k: twisted(v, rng) for k, v in value.items()}
    return [twisted(item, rng) for item in value] if isinstance(value, list) else value


def check(read):
    try:
        posts = read()
    except WordtreeError as error:
        assert len(str(error).splitlines()) == 1
        str(error).encode()
    else:
        assert posts.select(*SCHEMA).schema == SCHEMA
        assert not any(posts[name].has_nulls() for name in ("text", "repost", "_key", "_version"))
        posts.rows()


def test_damaged_bytes(write):
    for number in range(ROUNDS):
        rng = random.Random(f"{SEED} {number}")
        name, content = rng.choice(FILES)
        data = damaged(content.encode() if isinstance(content, str) else content, rng)
        path = write(rng.choice([name, name, "download"]), gzip.compress(data) if number % 9 == 0 else data)
        check(lambda path=path: read_posts([path]))


@pytest.mark.parametrize("copies", [1, 25])
def test_twisted_payloads(write, copies):
    for number in range(ROUNDS // 3):
        rng = random.Random(f"{SEED} {copies} {number}")
        chosen = rng.sample(PAYLOADS, rng.choice([1, 1, 3]))
        payloads = [twisted(rng.choice(chosen), rng) for _ in range(copies)]
        check(lambda payloads=payloads: read_posts([write("a.jsonl", payloads)]))
        check(lambda payloads=payloads: read_posts([payloads]))
