"""Time the readers on each common format, and JSON Lines beside a plain `json.loads` loop.

    python tests/benchmarks/read.py [--posts 100000 1000000] [--only NAME ...]

The texts are the samples', numbered so that each differs. Records have the fields of real ones.
Each file is written to a temporary folder, read in a process of its own, and deleted.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import polars as pl

from wordtree.read import read_batches, settled

SAMPLES = Path(__file__).parents[2] / "samples"
V1_TIME, ISO = "Wed Sep 16 08:00:05 +0000 2026", "2026-09-16T08:00:05.000Z"
COUNTS = {f"{name}_count": 12 for name in ("retweet", "reply", "like", "quote", "bookmark", "impression")}
ENTITIES = {"hashtags": [{"text": "tram", "indices": [3, 8]}], "symbols": [], "user_mentions": [], "urls": []}
USER = {
    "id": 501,
    "id_str": "501",
    "name": "Ada",
    "screen_name": "<author>",
    "description": "Rides the tram. " * 6,
}
USER |= {f"profile_{n}": f"https://images.example/profile/{n}.jpg" if n % 2 else False for n in range(30)}
TWEET = {"id_str": "<id>", "created_at": V1_TIME, "full_text": "<text>", "lang": "en", "entities": ENTITIES}
TWEET |= {"truncated": False, "display_text_range": [0, 99], "source": "<a href='https://a.example'>App</a>"}
V1 = TWEET | {"user": USER, "geo": None, "place": None, "in_reply_to_status_id": None, **COUNTS}
V2 = {
    "id": "<id>",
    "text": "<text>",
    "created_at": ISO,
    "lang": "en",
    "author_id": "501",
    "conversation_id": "<id>",
}
V2 |= {"edit_history_tweet_ids": ["<id>"], "public_metrics": COUNTS, "entities": ENTITIES}
REDDIT = {
    "id": "<id>",
    "body": "<text>",
    "author": "<author>",
    "created_utc": 1789545605,
    "subreddit": "trams",
}
REDDIT |= {
    "score": 3,
    "permalink": "/r/trams/comments/a/b/c/",
    "link_id": "t3_a",
    "gildings": {},
    "awards": [],
}
REDDIT |= {f"author_flair_{n}": (None, False, "text")[n % 3] for n in range(34)}
RECORD = {"$type": "app.bsky.feed.post", "text": "<text>", "createdAt": ISO, "langs": ["en"]}
COMMIT = {
    "rev": "3mr1",
    "operation": "create",
    "collection": "app.bsky.feed.post",
    "rkey": "<id>",
    "cid": "b" * 59,
}
EVENT = {
    "did": "did:plc:ada",
    "time_us": 1789545605000000,
    "kind": "commit",
    "commit": COMMIT | {"record": RECORD},
}
STATUS = {"id": "<id>", "uri": "<id>", "created_at": ISO, "language": "en", "visibility": "public"}
STATUS |= {
    "content": "<text>",
    "spoiler_text": "",
    "account": USER | {"acct": "<author>"},
    "tags": [],
    **COUNTS,
}
FLAT = {"id": "<id>", "created_at": ISO, "author": "<author>", "text": "<text>"}


def corpus(size):
    texts = settled(read_batches([SAMPLES]))["text"].str.replace_all(r"\s+", " ")
    n = pl.int_range(size)
    return pl.select(
        id=(n * 4097 + 2100000000000000001).cast(str),
        created_at=pl.from_epoch(n + 1789545605).dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        author="user" + (n % 50_000).cast(str),
        text=pl.lit(texts).gather(n % len(texts)) + " " + n.cast(str),
    )


def records(posts, template):
    layout = json.dumps(template).replace("%", "%%")
    for name in ("id", "author", "text"):
        layout = layout.replace(f'"<{name}>"', f"%({name})s")
    for post in posts.iter_rows(named=True):
        yield layout % {name: json.dumps(value) for name, value in post.items()}


def lines(template):
    def write(posts, path):
        with path.open("w") as file:
            file.writelines(f"{line}\n" for line in records(posts, template))

    return write


def pages(posts, path):
    includes = json.dumps({"users": [USER | {"id": "501", "username": "ada"}] * 60})
    with path.open("w") as file:
        for page in posts.iter_slices(100):
            file.write(
                f'{{"data": [{", ".join(records(page, V2))}], "includes": {includes}, "meta": {{}}}}\n'
            )


def archive(posts, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        items = ",\n".join(records(posts, {"tweet": TWEET}))
        packed.writestr("data/tweets.js", f"window.YTD.tweets.part0 = [\n{items}\n]")


def workbook(posts, path):
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"constant_memory": True, "strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([posts.columns, *posts.iter_rows()]):
            sheet.write_row(number, 0, row)


WRITERS = {
    "table.csv": lambda posts, path: posts.write_csv(path),
    "no-ids.csv": lambda posts, path: posts.drop("id").write_csv(path),
    "table.csv.gz": lambda posts, path: path.write_bytes(gzip.compress(posts.write_csv().encode(), 1)),
    "table.parquet": lambda posts, path: posts.write_parquet(path),
    "table.xlsx": workbook,
    "lines.txt": lambda posts, path: path.write_text("\n".join(posts["text"]), "utf-8"),
    "table.jsonl": lines(FLAT),
    "x-v1.jsonl": lines(V1),
    "x-v2.jsonl": pages,
    "reddit.jsonl": lines(REDDIT),
    "jetstream.jsonl": lines(EVENT),
    "mastodon.jsonl": lines(STATUS),
    "x-archive.zip": archive,
}


def best_of(runs, job):
    """The least time on the clock, and the least on all cores together."""
    seconds = []
    for _ in range(runs):
        start, used = time.perf_counter(), processor_time()
        job()
        seconds.append((time.perf_counter() - start, processor_time() - used))
    return [min(each) for each in zip(*seconds, strict=True)]


def processor_time():
    return sum(os.times()[:4])


def measure(path, size, runs):
    def ours():
        assert sum(batch.height for batch in read_batches([path])) == size

    def peer():
        with path.open(encoding="utf-8") as file:
            for line in file:
                json.loads(line)

    seconds, work = best_of(runs, ours)
    report = f"{path.name:16}{size:>10,} posts {path.stat().st_size / 1e6:6.0f} MB {seconds:6.2f} s, CPU {work:5.2f} s"
    if (status := Path("/proc/self/status")).exists():
        report += f"  peak {int(status.read_text().split('VmHWM:')[1].split()[0]) / 1024:5.0f} MB"
    if path.suffix == ".jsonl":
        plain, plain_work = best_of(runs, peer)
        report += f"  json.loads {plain:6.2f} s ({plain / seconds:.1f}x, CPU {plain_work / work:.1f}x)"
    print(report, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--posts", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--only", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--runs", type=int, default=2, help="the best of this many is shown")
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        measure(args.measure, args.posts[0], args.runs)
        return
    for size in args.posts:
        posts = corpus(size)
        for name in args.only:
            with tempfile.TemporaryDirectory() as folder:
                WRITERS[name](posts, Path(folder, name))
                options = ["--measure", Path(folder, name), "--posts", str(size), "--runs", str(args.runs)]
                subprocess.run([sys.executable, __file__, *options], check=True)


if __name__ == "__main__":
    main()
