"""Every command, address and library call at several sizes: python tests/benchmarks/wide.py [POSTS...]"""

import random
import sys
from collections import defaultdict

import polars as pl
from rig import WORDTREE, WORK, corpus, new_collection, process_seconds, seconds, serving

import wordtree

SEED = 2027
ADDRESSES = [
    ("/", {}),
    ("/", {"q": "water"}),
    ("/", {"q": "the"}),
    ("/tree.svg", {"q": "thank you"}),
    ("/tree.svg", {"q": "the * of"}),
    ("/tree.svg", {"q": "*ing"}),
    ("/tree.svg", {"q": "não"}),
    ("/tree.svg", {"q": "new", "since": "2026-01-10", "sentiment": "negative", "exclude": "york"}),
    ("/tree.svg", {"q": "new", "lang": "en"}),
    ("/tree.svg", {"q": "work", "stem": 1}),
    ("/tree.svg", {"q": "people", "statements": 1}),
    ("/tree.svg", {"q": "people", "towards": 1}),
    ("/tree.svg", {"q": "the", "rows": 1000}),
    ("/tree.png", {"q": "water"}),
    ("/api/kwic", {"q": "the", "sort": "right", "limit": 25}),
    ("/api/kwic", {"q": "love", "format": "csv"}),
    ("/api/complete", {"q": "wa"}),
    ("/api/tree", {"q": "watter"}),
    ("/api/sentiment/classify", {"text": "Adorei o filme"}),
    ("/trends", {}),
    ("/trends", {"q": "water"}),
    ("/compare", {"q": ["love", "hate"]}),
    ("/report.html", {"q": "love"}),
]
COMMANDS = [
    "--help",
    "draw love FILE",
    "draw the FILE",
    "draw 天 CHINESE",
    "kwic love FILE --sort left --format csv",
    "posts FILE",
    "classify FILE",
    "add FILE --to COLLECTION",
    "draw love COLLECTION",
    "report FILE -k love -o report.html",
    "trends FILE",
    "compare FILE -k love -k hate",
]


def chinese(posts):
    """Random text without spaces, in which no stretch repeats: the tokeniser's worst case."""
    rng, letters = random.Random(SEED), [chr(0x5929 + step) for step in range(3000)]
    pool = "".join(rng.choices(letters, [1 / (rank + 10) for rank in range(3000)], k=2_000_000))
    starts = [rng.randrange(len(pool) - 30) for _ in range(posts)]
    path = WORK / f"chinese-{posts}.csv"
    pl.DataFrame(
        {"text": [f"{pool[at : at + 14]}，{pool[at // 2 : at // 2 + 14]}。" for at in starts]}
    ).write_csv(path)
    return path


def measure(posts, times):
    names = {"FILE": corpus(posts, SEED), "COLLECTION": new_collection("wide"), "CHINESE": chinese(posts)}
    for line in COMMANDS:
        times[f"wordtree {line}"].append(
            process_seconds(*WORDTREE, *(names.get(word, word) for word in line.split()))
        )
    with serving(names["COLLECTION"]) as server:
        for path, query in ADDRESSES:
            name = path + "?" * bool(query) + "&".join(f"{key}={value}" for key, value in query.items())
            times[f"GET {name}"].append(seconds(server.get, path, **query))
    loaded = wordtree.load(names["FILE"])
    for name, call in {
        "posts.indexed()": loaded.indexed,
        'posts.draw("love")': lambda: loaded.draw("love"),
        'posts.kwic("love")': lambda: loaded.kwic("love"),
        "posts.classify()": loaded.classify,
    }.items():
        times[name].append(seconds(call))


if __name__ == "__main__":
    sizes, times = [int(each) for each in sys.argv[1:]] or [1000, 100_000, 1_000_000], defaultdict(list)
    for size in sizes:
        measure(size, times)
    print("| Seconds | " + " | ".join(f"{size:,}" for size in sizes) + " |\n|---|" + "--:|" * len(sizes))
    for job, row in times.items():
        print(f"| `{job}` | " + " | ".join(f"{each:.2f}" for each in row) + " |")
