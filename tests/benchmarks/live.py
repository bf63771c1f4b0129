"""Time collections and the live monitor, each through the real command. Linux only, for its memory figures.

    python tests/benchmarks/live.py store POSTS.csv KEYWORD...
    python tests/benchmarks/live.py watch POSTS.csv [--into NAME.wordtree] [--rate N] [--seconds N] [--keep N]

`store` gives the time and memory of `add`, of drawing from the collection, and of serving it.
`watch` sends the texts through a fake Jetstream, all matching and 1% deleted soon after, while a reader
polls the page as a browser does. It reports how long a post takes to be served, and memory over time.
"""

import argparse
import csv
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import threading
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

# The fakes are in the package tests/live, which this file would hide.
sys.path.pop(0)
sys.path.insert(0, str(Path(__file__).parent.parent))

from live.fakes.jetstream import FakeJetstream, commit
from live.watching import Running, until

WORDTREE = [sys.executable, "-m", "wordtree"]


def timed(*command):
    """A whole process's seconds and peak megabytes."""
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_maxrss // 1024


def megabytes(running, field):
    return (
        int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{running.process.pid}/status").read_text())[1])
        // 1024
    )


def store(folder, given):
    def report(job, taken):
        print(f"{job}: {taken[0]:.2f} s, {taken[1]} MB", flush=True)

    path = folder / "posts.wordtree"
    report("add", timed(*WORDTREE, "add", given.posts, "--to", path))
    print(f"file: {path.stat().st_size / 1e6:.0f} MB")
    for keyword in given.keywords:
        runs = sorted(timed(*WORDTREE, "draw", keyword, path, "-o", folder / "tree.svg") for _ in range(3))
        report(f"draw {keyword}", runs[1])
    if given.keywords:
        began = time.perf_counter()
        served = Running(folder, "serve", path)
        opened = time.perf_counter() - began
        for keyword in given.keywords:
            urlopen(f"{served.url}/?q={keyword}").read()
        print(f"serve: ready in {opened:.1f} s, {megabytes(served, 'VmHWM')} MB at most")
        served.end()


def watch(folder, given):
    with given.posts.open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in islice(csv.DictReader(file), 1_000_000)]
    if given.into:
        shutil.copy(given.into, folder / "zzz.wordtree")
    jetstream, sent_at, done = FakeJetstream(), [], threading.Event()
    keep = ["--keep", given.keep] if given.keep else []
    running = Running(folder, "watch", "zzz", "--source", f"bluesky:{jetstream.url}", *keep)
    until(lambda: jetstream.connections)
    before, began = running.count(), time.perf_counter()
    pages, lags, memory = [], [], {}

    def send():
        for number in range(given.rate * given.seconds):
            due = began + number / given.rate
            if (early := due - time.perf_counter()) > 0.005:
                time.sleep(early)
            text = f"{texts[number % len(texts)]} zzz"
            jetstream.write(
                json.dumps(commit("create", f"k{number}", text, did=f"did:plc:{number % 50_000}"))
            )
            if number % 100 == 99:
                # One more post keeps the count of those held equal to the count of those timed.
                jetstream.write(json.dumps(commit("create", f"more{number}", text)))
                jetstream.write(
                    json.dumps(commit("delete", f"k{number - 99}", did=f"did:plc:{(number - 99) % 50_000}"))
                )
            sent_at.append(due)
        done.set()

    def browse():
        while not done.wait(max([0.5, *pages[-1:]])):
            asked = time.perf_counter()
            urlopen(running.page).read()
            pages.append(time.perf_counter() - asked)

    for job in (send, browse):
        threading.Thread(target=job, daemon=True).start()
    while not done.is_set() or (not given.keep and len(lags) < len(sent_at)):
        served, now = running.count() - before, time.perf_counter()
        lags += [now - due for due in sent_at[len(lags) : served]]
        memory[int(min(now - began, given.seconds - 0.01) * 6 // given.seconds)] = megabytes(running, "VmRSS")
        time.sleep(0.05)
    print(f"{len(sent_at):,} posts in {time.perf_counter() - began:.1f} s, into {before:,}")
    if not given.keep:
        cuts = statistics.quantiles(lags, n=100)
        print(f"served after: median {cuts[49]:.2f} s, 99% {cuts[98]:.2f} s, most {max(lags):.2f} s")
    print(
        f"page: median {statistics.median(pages):.2f} s; MB at each sixth of the run: {list(memory.values())}"
    )
    running.end()
    jetstream.close()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=["store", "watch"])
    parser.add_argument("posts", type=lambda name: Path(name).resolve())
    parser.add_argument("keywords", nargs="*")
    for name in ("--into", "--keep"):
        parser.add_argument(name)
    parser.add_argument("--rate", type=int, default=5000)
    parser.add_argument("--seconds", type=int, default=30)
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        {"store": store, "watch": watch}[given.job](Path(folder), given)


if __name__ == "__main__":
    main()
