"""Time whole-process reports beside a plain `draw` of the same posts, and trends with and without topics.

python tests/benchmarks/report.py posts.csv [KEYWORD...]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

RUNS = 3


def seconds(*commands):
    """For each command, the least wall and processor time of a few runs. They take turns, so load falls on all."""
    times = np.zeros((RUNS, len(commands), 2))
    for run, place in np.ndindex(RUNS, len(commands)):
        start = time.perf_counter(), sum(os.times()[2:4])
        arguments = [sys.executable, "-m", "wordtree", *map(str, commands[place]), "-q"]
        subprocess.run(arguments, check=True, capture_output=True)
        times[run, place] = np.subtract((time.perf_counter(), sum(os.times()[2:4])), start)
    return times.min(axis=0)


def main(posts, *keywords):
    with tempfile.TemporaryDirectory() as folder:
        for keyword in keywords:
            draw, *reports = seconds(
                ["draw", keyword, posts, "-o", Path(folder, "tree.svg")],
                *(
                    ["report", posts, "-k", keyword, "-o", Path(folder, f"report.{each}")]
                    for each in ("html", "pdf")
                ),
            )
            print(f"{keyword}: draw {draw[0]:.2f} s, {draw[1]:.2f} s of processor time")
            for name, report in zip(("html", "pdf"), reports, strict=True):
                print(
                    f"  {name} report: {report[0] / draw[0]:.1f} draws, {report[1] / draw[1]:.1f} in processor time"
                )
    if not keywords:
        without, full = seconds(
            *(["trends", posts, "--topics", topics, "--format", "json"] for topics in (0, 8))
        )
        print(f"trends: {without[0]:.1f} s, {without[1]:.1f} s of processor time")
        print(f"  topics add {full[0] - without[0]:.1f} s, {full[1] - without[1]:.1f} s of processor time")


if __name__ == "__main__":
    main(*sys.argv[1:])
