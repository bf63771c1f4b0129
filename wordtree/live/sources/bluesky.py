"""Bluesky, through Jetstream: every post arrives, and the monitor picks those that match."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from wordtree.languages import N_
from wordtree.languages.translator import Message
from wordtree.live import http
from wordtree.live.source import Delivery, RetryError, Source, SourceRunner, StopError
from wordtree.live.sources.terms import alternatives, search_term
from wordtree.read.formats import BLUESKY_POST
from wordtree.text.keyword import Keyword

JETSTREAM = "wss://jetstream2.us-east.bsky.network/subscribe"
SEARCH = "https://api.bsky.app"
SILENCE = 60.0
_REWIND = 5
_BACKFILL_SECONDS = 15 * 60
_SEARCHED_TERMS, _SEARCHED_PAGES = 10, 3
# The network is never quiet for this long, so a first event so far past the cursor means that some are gone.
_JUMP = 120
_EARLIEST, _CLOCK_ERROR = 1.5e9, 365 * 86_400


class Bluesky(Source):
    def __init__(self, where: str, keywords: Sequence[Keyword], search: str | None) -> None:
        where = where.replace("https://", "wss://", 1).replace("http://", "ws://", 1)
        self.url = http.address(where or JETSTREAM, "Jetstream", ("wss", "ws"))
        # The cursor is a time, so it holds good on any server.
        self.name = "bluesky"
        # Someone who names their own server has not asked for the public one to be told their keywords.
        self.search = (
            http.address(search, Message("Bluesky's search")) if search else None if where else SEARCH
        )
        self.terms = [search_term(each) for each in alternatives(keywords)]
        self._start: float | None = None
        self._cursor_refused = self._has_worked = False

    def collect(self, runner: SourceRunner) -> None:
        if "time" not in runner.cursor and self._start is None:
            self._start = time.time() - (30 if self._backfill(runner) else _BACKFILL_SECONDS)
        start = runner.cursor["time"] - _REWIND if "time" in runner.cursor else self._start
        try:
            with connect(
                self._address(None if self._cursor_refused else start),
                open_timeout=http.TIMEOUT,
                close_timeout=1,
                ping_interval=None,  # The answer to a ping would wait behind a long replay.
                max_size=http.MAX_BYTES,
                max_queue=1024,
                user_agent_header=http.USER_AGENT,
            ) as socket:
                runner.connected()
                self._has_worked = True
                self._listen(socket, runner)
        except InvalidStatus as error:
            raise self._refusal(error.response.status_code, error.response.headers) from None
        except (OSError, WebSocketException) as error:
            was_open = isinstance(error, ConnectionClosed) or runner.state == "live"
            raise (http.dropped() if was_open else http.unreachable(self.url)) from None

    def _address(self, start: float | None) -> str:
        parts = urlsplit(self.url)
        filter_name = "collections" if parts.path.startswith("/xrpc/") else "wantedCollections"
        query = [
            (name, value) for name, value in parse_qsl(parts.query) if name not in (filter_name, "cursor")
        ]
        query += [(filter_name, BLUESKY_POST), *([("cursor", str(int(start * 1e6)))] if start else [])]
        return parts._replace(path=parts.path.rstrip("/") or "/subscribe", query=urlencode(query)).geturl()

    def _refusal(self, status: int, headers: Any) -> Exception:
        if status == 400 and not self._cursor_refused:
            self._cursor_refused = True
            return RetryError("dropped", Message("The server cannot go back as far as the last post."))
        english = N_("The server refused the connection (HTTP {status}). Check its address.")
        if error := http.passing_trouble(status, headers):
            return error
        return (
            RetryError("server", Message(english, status=str(status)))
            if self._has_worked
            else StopError(english, status=str(status))
        )

    def _listen(self, socket: ClientConnection, runner: SourceRunner) -> None:
        last = runner.cursor.get("time")
        while not runner.stopping:
            try:
                event = msgspec.json.decode(socket.recv(SILENCE, decode=False), type=dict)
                if event.get("$type") == "error":
                    raise http.dropped()
                moment = _time_of(event)
                if moment is not None and not _EARLIEST < moment < time.time() + _CLOCK_ERROR:
                    raise ValueError  # It would wreck the cursor.
            except (ValueError, TypeError, AttributeError, RecursionError, msgspec.DecodeError):
                runner.skip()
                continue
            if moment is None:
                continue
            if last and (self._cursor_refused or moment - last > _JUMP):
                runner.missed(last, moment, N_("The server no longer had these posts."))
            last, self._cursor_refused = None, False
            runner.send(Delivery([event], cursor={"time": moment}))

    def _backfill(self, runner: SourceRunner) -> bool:
        """Ask once for the latest posts. Without a login this often fails, and then the stream is rewound instead."""
        if not self.search:
            return False
        terms = [term for term in self.terms if term][:_SEARCHED_TERMS]
        return sum(self._search(runner, term) for term in terms) == len(self.terms)

    def _search(self, runner: SourceRunner, term: str) -> bool:
        url, cursor, pages = f"{self.search}/xrpc/app.bsky.feed.searchPosts", None, 0
        with suppress(RetryError, StopError, ValueError, KeyError, TypeError):
            while pages < _SEARCHED_PAGES and (cursor or not pages) and not runner.stopping:
                page = json.loads(http.get(url, {}, q=term, sort="latest", limit=100, cursor=cursor)[1])
                runner.send(Delivery(page["posts"][::-1]))
                cursor, pages = page.get("cursor"), pages + 1
        return pages > 0


def _time_of(event: dict[str, Any]) -> float | None:
    """When the server saw an event, in either protocol. A notice about the stream itself has no time."""
    if "time_us" in event:
        return float(event["time_us"]) / 1e6
    written = event.get("payload", {}).get("time")
    return datetime.fromisoformat(written).timestamp() if written else None
