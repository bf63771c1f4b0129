"""Posts scored a second, from raw text, beside VADER: `python tests/benchmarks/score.py posts.csv`."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import polars as pl
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from wordtree.sentiment import load_model
from wordtree.text import tokenise

BATCH, VADER_POSTS, ROUNDS = 100_000, 50_000, 3


def seconds(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def main():
    texts = pl.read_csv(sys.argv[1], columns=["text"])["text"]
    few = tokenise(texts.head(500))
    print(f"Load the model and score 500 posts: {seconds(lambda: load_model().score(few)) * 1000:.0f} ms")

    model, vader = load_model(), SentimentIntensityAnalyzer()
    batches = [texts.slice(first, BATCH) for first in range(0, len(texts), BATCH)]
    sample, tokens = texts.head(VADER_POSTS).to_list(), tokenise(batches[0])

    def from_text(threads):
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda batch: model.score(tokenise(batch)), batches))

    jobs = {
        "VADER": (len(sample), lambda: [vader.polarity_scores(text) for text in sample]),
        "Wordtree from tokens, one thread": (len(batches[0]), lambda: model.score(tokens)),
        "Wordtree from text, a batch at a time": (len(texts), lambda: from_text(1)),
        "Wordtree from text, a batch a core": (len(texts), lambda: from_text(os.cpu_count())),
    }
    rates = {name: count / min(seconds(job) for _ in range(ROUNDS)) for name, (count, job) in jobs.items()}
    for name, rate in rates.items():
        print(f"{name}: {rate:,.0f} posts a second, {rate / rates['VADER']:.1f}x")


if __name__ == "__main__":
    main()
