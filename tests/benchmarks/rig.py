"""What the benchmarks share: corpora, the peers' environment, and timing whole processes and servers."""

import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

TOOLS = Path(__file__).resolve().parents[3] / "shared/tools"
WORK = Path(tempfile.gettempdir()) / "wordtree-benchmarks"
WORDTREE = [sys.executable, "-m", "wordtree"]


def corpus(posts, seed):
    """A CSV of so many posts, made once."""
    if not TOOLS.is_dir():
        sys.exit(f"The benchmarks need the corpus maker and the peers' script in {TOOLS}.")
    WORK.mkdir(exist_ok=True)
    path = WORK / f"posts-{posts}-{seed}.csv"
    if not path.exists():
        draft = path.with_suffix(".part")
        subprocess.run(
            [sys.executable, TOOLS / "make_corpus.py", str(posts), draft, "--seed", str(seed)], check=True
        )
        draft.rename(path)
    return path


def peer():
    """The command that runs the peers. They get an environment of their own, as one is also called wordtree."""
    python = WORK / "peers/bin/python"
    if not (WORK / "peers/ready").exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / "peers"], check=True)
        subprocess.run(
            [python, "-m", "pip", "install", "-q", "wordtree==0.1.0", "nltk", "vaderSentiment"], check=True
        )
        (WORK / "peers/ready").touch()
    return [python, TOOLS / "peers.py"]


def peer_seconds(*arguments):
    done = subprocess.run([*peer(), *arguments], check=True, capture_output=True, cwd=WORK)
    return json.loads(done.stdout)["seconds"]


def seconds(job, *arguments, **options):
    began = time.perf_counter()
    job(*arguments, **options)
    return time.perf_counter() - began


def process_seconds(*arguments):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return seconds(subprocess.run, list(map(str, arguments)), check=True, cwd=WORK, **quiet)


def new_collection(name):
    for path in WORK.glob(f"{name}.wordtree*"):
        path.unlink()
    return WORK / f"{name}.wordtree"


class Server:
    def __init__(self, process, port):
        self.process, self.port = process, port

    def get(self, path, **query):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)
        connection.request("GET", f"{path}?{urlencode(query, doseq=True)}")
        answer = connection.getresponse()
        body = answer.read()
        connection.close()
        assert answer.status in (200, 404), (path, query, body[:300])
        return body

    def megabytes(self):
        """Resident memory now, and at its peak. Linux only."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return [int(re.search(rf"{name}:\s+(\d+)", status)[1]) / 1024 for name in ("VmRSS", "VmHWM")]


@contextmanager
def serving(path):
    with subprocess.Popen(
        [*WORDTREE, "serve", path, "--port", "0", "-q"], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            port = next(
                found[1] for line in process.stderr if (found := re.search(r"http://[\d.]+:(\d+)", line))
            )
            yield Server(process, int(port))
        finally:
            process.terminate()
