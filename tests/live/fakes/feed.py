"""An RSS feed that shows its latest few entries."""

import time
from email.utils import formatdate

from live.fakes.server import Fake


class FakeFeed(Fake):
    def __init__(self):
        super().__init__()
        self.entries = []

    def post(self, *titles, ago=0):
        self.entries = self.entries + [(title, time.time() - ago) for title in titles]

    def answer(self, asked):
        entries = self.entries
        etag = f'"{len(entries)}"'
        if asked.headers.get("If-None-Match") == etag:
            return 304, b""
        items = [
            f"<item><guid>tag:news.example,2026:{n}</guid><title>{title}</title>"
            f"<pubDate>{formatdate(moment)}</pubDate></item>"
            for n, (title, moment) in enumerate(entries)
        ]
        body = f'<rss version="2.0"><channel><title>News</title>{"".join(items[::-1][:3])}</channel></rss>'
        return 200, body.encode(), {"ETag": etag}
