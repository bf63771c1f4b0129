"""Wordtree beside its peers, each ratio beside its target: python tests/benchmarks/ratios.py [--seed N]"""

import argparse
import random
from contextlib import suppress
from statistics import median
from subprocess import CalledProcessError

import polars as pl
from rig import WORDTREE, corpus, new_collection, peer, peer_seconds, process_seconds, seconds, serving

import wordtree


def keywords_of(path, seed):
    """Words that a person might search for, drawn from ranks 100 to 2,000, and the commonest word of all."""
    words = pl.read_csv(path, n_rows=100_000)["text"].str.to_lowercase().str.split(" ").explode()
    counts = words.filter(words.str.contains("^[a-z]+$")).value_counts()
    ranked = counts.sort(["count", "text"], descending=True)["text"]
    return random.Random(seed).sample(ranked[100:2000].to_list(), 31), ranked[0]


def report(job, ours, theirs, target):
    verdict = "met" if theirs / ours >= target else "missed"
    print(
        f"| {job} | {theirs:.3g} s | {ours:.3g} s | {theirs / ours:.3g}x | {target}x, {verdict} |", flush=True
    )


def drawing(path, keywords, inputs, count):
    """Median whole-process seconds, the peer's on the file and then ours on each input, and the keywords used."""
    rounds = {}
    for keyword in keywords:
        # The peer hands Graphviz some posts' words unquoted, and fails. Those keywords cannot be compared.
        with suppress(CalledProcessError):
            rounds[keyword] = [process_seconds(*peer(), "draw", path, keyword)]
        if keyword in rounds:
            rounds[keyword] += [
                process_seconds(*WORDTREE, "draw", keyword, each, "-o", "tree.svg") for each in inputs
            ]
        if len(rounds) == count:
            break
    return *(median(times) for times in zip(*rounds.values(), strict=True)), list(rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--posts", type=int, default=1_000_000)
    asked = parser.parse_args()
    small, large, many = corpus(15_000, asked.seed), corpus(asked.posts, asked.seed), f"{asked.posts:,} posts"
    keywords, commonest = keywords_of(large, asked.seed)
    drawing(small, keywords, [small], 1)  # compiles both sides' bytecode

    print("| Job | Peer | Wordtree | Ratio | Target |\n|---|--:|--:|--:|---|")
    theirs, ours, _ = drawing(small, keywords, [small], 9)
    report("File to SVG, whole process, 15,000 posts", ours, theirs, 1.5)

    collection = new_collection("ratios")
    adding = process_seconds(*WORDTREE, "add", large, "--to", collection)
    theirs, from_file, from_collection, usable = drawing(large, keywords, [large, collection], 3)
    report(f"The same, {many}", from_file, theirs, 10)

    with serving(large) as server:
        server.get("/tree.svg", q="warm")
        ours = median(seconds(server.get, "/tree.svg", q=keyword) for keyword in keywords)
        common = median(seconds(server.get, "/tree.svg", q=commonest) for _ in range(5))
        memory = server.megabytes()
        server.get("/tree.svg", q="warm", gist=1)
        gist = median(seconds(server.get, "/tree.svg", q=keyword, gist=1) for keyword in keywords)
    report("A gist over HTTP, beside our exact tree", gist, ours, 0.4)
    report(
        "A new keyword over HTTP, median",
        ours,
        median(peer_seconds("query", large, each) for each in usable),
        200,
    )
    report(f"The commonest word, `{commonest}`", common, peer_seconds("query", large, commonest), 60)
    report(f"`add` {many}", adding, peer_seconds("index", large), 10)
    report("Open that collection and draw", from_collection, theirs, 10)

    texts = pl.read_csv(large, columns=["text"])["text"].to_list()
    theirs = peer_seconds("score", large)
    report(f"Score {many} in the library", seconds(lambda: wordtree.load(texts).classify()), theirs, 6)
    report("`classify` them, whole process", process_seconds(*WORDTREE, "classify", large), theirs, 4)
    print(f"\nServing {many} takes {memory[0]:.0f} MB, and {memory[1]:.0f} MB at the peak (target: 800).")


if __name__ == "__main__":
    main()
