"""Time whole-process reports and trends beside a plain `draw` of the same posts.

python tests/benchmarks/report.py posts.csv KEYWORD...
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 3


def seconds(*arguments):
    """The best of a few runs."""
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "wordtree", *map(str, arguments), "-q"], check=True, capture_output=True
        )
        times.append(time.perf_counter() - start)
    return min(times)


def main(posts, *keywords):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for keyword in keywords:
            draw = seconds("draw", keyword, posts, "-o", folder / "tree.svg")
            print(f"{keyword}: draw {draw:.2f} s")
            for format in ("html", "pdf"):
                report = seconds("report", posts, "-k", keyword, "-o", folder / f"report.{format}")
                print(f"  report as {format} {report:.2f} s, {report / draw:.1f} draws")
    without, full = (seconds("trends", posts, "--topics", topics, "--format", "json") for topics in (0, 8))
    print(f"trends of all the posts {without:.2f} s, and {full - without:.2f} s more for topics")


if __name__ == "__main__":
    main(*sys.argv[1:])
