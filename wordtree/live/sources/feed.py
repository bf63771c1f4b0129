"""An RSS or Atom feed, asked every few minutes whether it has changed."""

import time
from urllib.parse import urlsplit

from xxhash import xxh3_64_hexdigest

from wordtree.errors import WordtreeError
from wordtree.live import http
from wordtree.live.source import Delivery, Link, RetryError, Source, StopError, Words
from wordtree.read.feeds import posts_from_feed
from wordtree.read.reading import Reading

_EVERY = 300.0
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Feed(Source):
    def __init__(self, where: str, every: float | None) -> None:
        self.url = http.address(where, "a feed")
        self.every = every or _EVERY
        # A private feed's key may be anywhere after the host.
        tail = urlsplit(self.url)._replace(scheme="", netloc="").geturl()
        self.name = f"feed {http.host_of(self.url)} {xxh3_64_hexdigest(tail.encode())[:4]}"

    def collect(self, link: Link) -> None:
        while not link.stopping:
            try:
                self._poll(link)
            except RetryError as error:
                # A feed is in no hurry, and its server may be small.
                raise RetryError(
                    "server" if error.failure == "network" else error.failure, error.words, error.wait
                ) from None
            link.connected()
            link.wait(self.every)

    def _poll(self, link: Link) -> None:
        now = time.time()
        known = {asks: link.cursor[has] for has, asks in _VALIDATORS.items() if link.cursor.get(has)}
        response, body = http.get(self.url, known)
        if response.status_code == 304:
            return link.send(Delivery(cursor={"time": now}))
        try:
            if not response.ok:
                raise WordtreeError
            posts = posts_from_feed(body, Reading(name=self.name, unit="line"))
        except WordtreeError:
            english = "That address gives no RSS or Atom feed (HTTP {status}). Check it."
            # A feed that has worked is more likely to be under repair than gone.
            if "seen" in link.cursor and response.status_code != 410:
                raise RetryError("server", Words(english, status=response.status_code)) from None
            raise StopError(english, status=response.status_code) from None
        entries = [[key, version] for key, version in posts.select("_key", "_version").iter_rows()]
        seen = dict(link.cursor.get("seen", []))
        if seen and entries and seen.keys().isdisjoint(posts["_key"]):
            oldest = min(posts["created_at"].dt.epoch("s").drop_nulls(), default=now)
            if oldest > link.cursor["time"]:
                link.missed(link.cursor["time"], min(oldest, now), "Entries may have left the feed unseen.")
        cursor = {has: response.headers.get(has) for has in _VALIDATORS} | {"seen": entries, "time": now}
        unseen = posts.filter([seen.get(key) != version for key, version in entries]) if entries else posts
        return link.send(Delivery(posts=unseen.reverse(), cursor=cursor))
