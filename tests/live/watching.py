"""Two ways to run the monitor for a test: on a thread, and as the real command."""

import json
import re
import signal
import subprocess
import sys
import threading
import time
from urllib.request import urlopen

from wordtree.api.recorder import Recorder
from wordtree.languages.translator import Translator
from wordtree.live.monitor import Monitor
from wordtree.live.sources import make_sources
from wordtree.options import ReadOptions
from wordtree.options.live import Collecting, Window
from wordtree.sentiment import load_model
from wordtree.store import Collection
from wordtree.text.keyword import parse_keyword


def until(test, seconds=15):
    deadline = time.monotonic() + seconds
    while not (result := test()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


def texts_of(corpus):
    return corpus.posts["text"].filter(corpus.alive).to_list()


class Watch:
    def __init__(self, path, sources, keywords, options):
        collecting = Collecting.pick(options | {"source": sources})
        keywords = [parse_keyword(each) for each in keywords]
        live = make_sources(keywords, collecting, ReadOptions.pick(options))
        self.collection = Collection(path, create=True)
        keep = Window.of("keep", collecting.keep)
        self.monitor = Monitor(Recorder(self.collection, load_model(), keep), keywords, live)
        self.runner = self.monitor.runners[0]
        self._thread = threading.Thread(target=self.monitor.run, daemon=True)
        self._thread.start()

    @property
    def texts(self):
        return texts_of(self.monitor.recorder.corpus)

    def shows(self, *texts):
        """Wait until exactly these posts are served."""
        try:
            until(lambda: sorted(self.texts) == sorted(texts))
        except AssertionError:
            raise AssertionError(f"{self.texts} is not {texts}; {self.runner.state}: {self.said}") from None

    def becomes(self, state):
        until(lambda: self.runner.state == state)
        return self.said

    @property
    def said(self):
        return " ".join(
            words.said(Translator()) for words in (self.runner.words, *self.runner.notes.values()) if words
        )

    def stop(self):
        self.monitor.stop()
        self._thread.join(20)
        self.collection.close()


class Running:
    """`wordtree watch` or `serve` as a process."""

    def __init__(self, folder, *arguments, **more):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "wordtree", *map(str, arguments), "--port", "0"],
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            encoding="utf-8",
            **more,
        )
        self.said = ""
        while not (found := re.search(r"Serving at (http://[^/]+)(\S*)", self.said)):
            line = self.process.stderr.readline()
            assert line, self.said
            self.said += line
        self.url, self.page = found[1], found[1] + found[2]

    def get(self, path):
        with urlopen(self.url + path, timeout=60) as response:
            return json.load(response)

    def count(self):
        return self.get("/api/live")["posts"]

    def write(self, *records):
        self.process.stdin.write("".join(json.dumps(each) + "\n" for each in records))
        self.process.stdin.flush()

    def end(self, how=signal.SIGINT):
        """Stop it, and give its exit status."""
        if how:
            self.process.send_signal(how)
        self.process.wait(60)
        self.said += self.process.stderr.read()
        assert "Traceback" not in self.said, self.said
        return self.process.returncode
