"""An RSS or Atom feed, asked every few minutes whether it has changed."""

import time
from urllib.parse import urlsplit

from xxhash import xxh3_64_hexdigest

from wordtree.common.errors import WordtreeError
from wordtree.languages import N_
from wordtree.languages.translator import Message
from wordtree.live import http
from wordtree.live.source import Delivery, RetryError, Source, SourceRunner, StopError
from wordtree.read.context import NoPostsError, ReadContext
from wordtree.read.parsers.feeds import posts_from_feed

_EVERY = 300.0
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Feed(Source):
    def __init__(self, where: str, every: float | None, encoding: str | None = None) -> None:
        self.url = http.address(where, Message("a feed"))
        self.every, self.encoding = every or _EVERY, encoding
        # A private feed's key may be anywhere after the host.
        tail = urlsplit(self.url)._replace(scheme="", netloc="").geturl()
        self.name = f"feed {http.host_of(self.url)} {xxh3_64_hexdigest(tail.encode())[:4]}"

    def collect(self, runner: SourceRunner) -> None:
        while not runner.stopping:
            try:
                self._poll(runner)
            except RetryError as error:
                # A feed is in no hurry, and its server may be small.
                raise RetryError(
                    "server" if error.failure == "network" else error.failure, error.words, error.wait
                ) from None
            runner.connected()
            runner.wait(self.every)

    def _poll(self, runner: SourceRunner) -> None:
        now = time.time()
        known = {asks: runner.cursor[has] for has, asks in _VALIDATORS.items() if runner.cursor.get(has)}
        response, body = http.get(self.url, known)
        if response.status_code == 304:
            return runner.send(Delivery(cursor={"time": now}))
        try:
            if not response.ok:
                raise NoPostsError
            posts = posts_from_feed(body, ReadContext(name=self.name, unit="line", encoding=self.encoding))
        except WordtreeError as error:
            words = error.message
            if isinstance(error, NoPostsError):
                words = Message(
                    "That address gives no RSS or Atom feed (HTTP {status}). Check it.",
                    status=str(response.status_code),
                )
            # A feed that has worked is more likely to be under repair than gone.
            if "seen" in runner.cursor and response.status_code != 410:
                raise RetryError("server", words) from None
            raise StopError(words.english, **words.values) from None
        entries = [[key, version] for key, version in posts.select("_key", "_version").iter_rows()]
        seen = dict(runner.cursor.get("seen", []))
        if seen and entries and seen.keys().isdisjoint(posts["_key"]):
            oldest = min(posts["created_at"].dt.epoch("s").drop_nulls(), default=now)
            if oldest > runner.cursor["time"]:
                runner.missed(
                    runner.cursor["time"], min(oldest, now), N_("Entries may have left the feed unseen.")
                )
        cursor = {has: response.headers.get(has) for has in _VALIDATORS} | {"seen": entries, "time": now}
        unseen = posts.filter([seen.get(key) != version for key, version in entries]) if entries else posts
        return runner.send(Delivery(posts=unseen.reverse(), cursor=cursor))
