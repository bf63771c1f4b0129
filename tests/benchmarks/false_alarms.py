"""Count how often chance alone yields a hot term, or a difference between two halves of some posts.

python tests/benchmarks/false_alarms.py posts.csv
"""

import sys

import numpy as np

import wordtree
from wordtree.options import Counting, Filters
from wordtree.stats.bag import Wanted
from wordtree.stats.comparison import Contrast
from wordtree.stats.contrast import significant
from wordtree.stats.hot import hot_terms
from wordtree.stats.profile import Depth, Profile
from wordtree.stats.selection import select

SHUFFLES, HALVINGS = 200, 1000


def main(path):
    corpus, random = wordtree.load(path).corpus, np.random.default_rng(0)
    rows, different, hot = np.arange(corpus.posts.height), 0, 0
    for _ in range(HALVINGS):
        halves = np.array_split(random.permutation(rows), 2)
        groups = [
            Profile("", select(corpus, None, Filters(), Counting(), half), Wanted(), Depth())
            for half in halves
        ]
        different += Contrast(groups, count_copies=False).pairs[0].differs
    print(f"{different} of {HALVINGS} pairs of random halves were called different")
    for _ in range(SHUFFLES):
        random.shuffle(corpus.time)
        hot += bool(
            significant(hot_terms(select(corpus, None, Filters(), Counting()), "UTC", Wanted(), 10).terms)
        )
    print(f"{hot} of {SHUFFLES} shuffles of the dates had a significant hot term")


if __name__ == "__main__":
    main(*sys.argv[1:])
