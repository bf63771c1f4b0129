"""What labels gain, and how long training and scoring take: `python tests/benchmarks/teach.py curve|speed`."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from rig import seconds

from wordtree.sentiment import load_model
from wordtree.sentiment.custom.evaluation import Evaluation
from wordtree.sentiment.custom.examples import Examples
from wordtree.sentiment.custom.training import train
from wordtree.text import tokenise

DATA = Path(__file__).resolve().parents[3] / "shared/data"
DOMAINS = {"gop-debate": "evaluate/gop-debate.*", "umsab.pt": "evaluate/umsab.pt.*"}
SIZES, DRAWS, ROUNDS = (20, 50, 100, 200, 500, 1000), 10, 5


def labelled(pattern):
    """A domain's posts, with one of each set of copies, so that none is both learnt from and measured on."""
    table = pl.concat(
        pl.read_ndjson(path).select("text", "lang", "label") for path in sorted(DATA.glob(pattern))
    )
    return table[np.sort(np.unique(Examples(table).fingerprints, return_index=True)[1])]


def curve():
    for name, pattern in DOMAINS.items():
        posts = labelled(pattern)
        print(
            f"\n{name}: {posts.height:,} posts. Macro recall on the rest, the mean of {DRAWS} random draws\n"
        )
        print("| Labels | Bundled | Taught | Gain (worst draw) | From nothing |\n|--:|--:|--:|--:|--:|")
        for size in SIZES:
            recalls = []
            for draw in range(DRAWS):
                shuffled = posts.sample(fraction=1, shuffle=True, seed=draw)
                given, rest = Examples(shuffled[:size]), Examples(shuffled[size:])
                models = (load_model(), train(given), train(given, "bayes"))
                recalls.append([100 * Evaluation.of(model, rest).macro_recall for model in models])
            (bundled, taught, scratch), worst = np.mean(recalls, axis=0), min(b - a for a, b, _ in recalls)
            print(
                f"| {size:,} | {bundled:.1f} | {taught:.1f} | {taught - bundled:+.1f} ({worst:+.1f}) | {scratch:.1f} |",
                flush=True,
            )


def speed():
    posts = labelled(DOMAINS["gop-debate"]).sample(500, seed=0)
    for method in ("bundled", "bayes", "maxent", "svm"):
        times = [seconds(train, Examples(posts), method) for _ in range(ROUNDS)]
        print(f"Train on 500 labels, method {method}: {np.median(times):.2f} s")
    tokens = tokenise(pl.read_ndjson(DATA / "corpora/tweeteval-emoji.en.jsonl.gz")["text"])
    models = {
        "bundled": load_model(),
        "taught": train(Examples(posts)),
        "taught, with masks": train(Examples(posts), masks=["trump", "fox news"]),
    }
    times = np.min(
        [[seconds(model.score, tokens) for model in models.values()] for _ in range(ROUNDS)], axis=0
    )
    for name, time in zip(models, times, strict=True):
        print(f"Score with {name}: {len(tokens.texts) / time:,.0f} posts a second, {times[0] / time:.2f}x")


if __name__ == "__main__":
    if not DATA.is_dir():
        sys.exit(f"This benchmark needs the labelled posts in {DATA}.")
    {"curve": curve, "speed": speed}[sys.argv[1]]()
