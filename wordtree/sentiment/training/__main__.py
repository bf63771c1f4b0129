"""Rebuild the bundled model: `python -m wordtree.sentiment.training DATA WORK`."""

import argparse
from pathlib import Path

from wordtree.sentiment.bundled import WEIGHTS
from wordtree.sentiment.training.build import build


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the bundled model. Run it again to resume.")
    parser.add_argument("data", type=Path, help="the folder of train/, unlabelled/, lexicons/ and evaluate/")
    parser.add_argument("work", type=Path, help="a folder for checkpoints and the exported teachers")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="where the weights go")
    options = parser.parse_args()
    build(options.data, options.work, options.out)


if __name__ == "__main__":
    main()
