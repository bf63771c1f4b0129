"""X, by its filtered stream or by polling its recent search.

Both keep one kind of cursor: `time`, up to which everything was either fetched or is listed in `owed`, the
periods that search has yet to fill.
"""

import json
import math
import time
from contextlib import suppress
from typing import Any
from uuid import uuid4

import requests
import tweepy

from wordtree.languages import N_
from wordtree.languages.translator import Message
from wordtree.live import http
from wordtree.live.source import Delivery, RetryError, Source, SourceRunner, StopError
from wordtree.live.sources.x_api import FIELDS, SMALLEST_PAGE, Api, StaleCursorError

SETTLING = 30.0  # A post takes this long to appear in search.
_EVERY = 60.0
_FIRST_POSTS = 20
_OVERLAP = 5
# While search runs the stream is not read, so its posts are not counted, and X drops a slow reader.
_PAGES_AT_ONCE, _BETWEEN_SEARCHES = 3, 2.0
# Search reaches back seven days. The rest allows for a clock that is a little wrong.
_REACH = 7 * 86_400 - 600
_TOO_OLD = N_("X's search reaches back only seven days.")
_TOO_DEAR = N_("The spending cap was reached.")
_FOREIGN = N_("Stream rules of other programs: {n}. They are left alone, and their posts count as spent.")


def _time_of(post_id: str) -> float:
    return ((int(post_id) >> 22) + 1288834974657) / 1000


class _X(Source):
    name = "x"

    def __init__(self, api: Api) -> None:
        self.api, self.cap = api, api.cap

    def _begin(self, runner: SourceRunner) -> None:
        """The first time, a few of the latest posts, so that the page is not empty."""
        if "time" not in runner.cursor:
            now = time.time() - SETTLING
            meta = self.api.search(runner, _FIRST_POSTS)
            runner.send(Delivery(cursor={"time": now, "since_id": meta.get("newest_id")}))

    def _owe(self, runner: SourceRunner, start: float, end: float, **cursor: Any) -> None:
        owed = runner.cursor.get("owed", [])
        # A run of short connections leaves one period to search, not one for each.
        if owed and start <= owed[-1][1]:
            owed, start = owed[:-1], min(start, owed[-1][0])
        runner.send(Delivery(cursor={"owed": [*owed, [start, end]], **cursor}))

    def _repay(self, runner: SourceRunner, pages: float = math.inf) -> None:
        """Search the owed periods that have settled, newest post first, noting progress after every page."""
        while (owed := runner.cursor.get("owed")) and pages > 0 and not runner.stopping:
            (start, end), now = owed[0], time.time()
            if start < now - _REACH:
                edge = min(end, now - _REACH + 60)
                runner.missed(start, edge, _TOO_OLD, owed=[[edge, end]] * (edge < end) + owed[1:])
                continue
            settled = min(end, now - SETTLING)
            if settled < end and settled - start < SETTLING:
                return
            later = [[settled, end]] * (settled < end) + owed[1:]
            meta: dict[str, Any] = {}
            while pages > 0 and not runner.stopping:
                pages -= 1
                meta = self.api.search(
                    runner, start_time=start, end_time=settled + 1, next_token=meta.get("next_token")
                )
                left = [[start, _time_of(meta["oldest_id"])]] if "next_token" in meta else []
                runner.send(Delivery(cursor={"owed": left + later}))
                if not left:
                    break

    def _write_off(self, runner: SourceRunner, reason: str) -> None:
        for start, end in runner.cursor.get("owed", []):
            runner.missed(start, end, reason, owed=runner.cursor["owed"][1:])


class XSearch(_X):
    def __init__(self, api: Api, every: float | None) -> None:
        super().__init__(api)
        self.every = every or _EVERY

    def collect(self, runner: SourceRunner) -> None:
        try:
            self._begin(runner)
            while not runner.stopping:
                self._poll(runner)
                self._repay(runner)
                runner.connected()
                runner.wait(self.every)
        except StopError:
            if self.api.room(runner) < SMALLEST_PAGE:
                self._write_off(runner, _TOO_DEAR)
            raise

    def _poll(self, runner: SourceRunner) -> None:
        """Fetch the newest page. Whatever lies between it and the cursor is then owed."""
        now, since_id, last = time.time(), runner.cursor.get("since_id"), runner.cursor["time"]
        oldest = max(last - _OVERLAP, now - _REACH + 60)
        usable = since_id and _time_of(since_id) > now - _REACH
        try:
            meta = self.api.search(runner, **({"since_id": since_id} if usable else {"start_time": oldest}))
        except StaleCursorError:
            runner.send(Delivery(cursor={"since_id": None}))
            return self._poll(runner)
        if oldest > last:
            runner.missed(last, oldest, _TOO_OLD)
        cursor = {"time": now - SETTLING, "since_id": meta.get("newest_id") or since_id}
        if "next_token" in meta:
            return self._owe(runner, oldest, _time_of(meta["oldest_id"]), **cursor)
        return runner.send(Delivery(cursor=cursor))


class XStream(_X):
    """Rules live on X's server and are shared by all who use the app, so ours carry this collection's own tag."""

    def __init__(self, api: Api) -> None:
        super().__init__(api)
        self._rules = api.client(tweepy.StreamingClient)
        self._ours: list[str] = []
        self._wanted: list[str] = []
        self._next_search = 0.0

    def collect(self, runner: SourceRunner) -> None:
        self._check_cap(runner)
        if "tag" not in runner.cursor:
            runner.send(Delivery(cursor={"tag": f"wordtree:{uuid4().hex[:12]}"}, urgent=True))
        try:
            self._set_rule(runner)
            with suppress(RetryError, StopError):
                self._begin(runner)
            self._listen(runner)
        except StopError:
            self.close()
            raise

    def close(self) -> None:
        """Another program that opened the stream would be billed for our rule's posts."""
        ours, self._ours = self._ours, []
        with suppress(RetryError, StopError), self.api.asking():
            if ours:
                self._rules.delete_rules(ours)

    def _check_cap(self, runner: SourceRunner) -> None:
        if self.api.room(runner) <= 0:
            self._write_off(runner, _TOO_DEAR)
            raise self.api.capped(runner)

    def _set_rule(self, runner: SourceRunner) -> None:
        tag, query = runner.cursor["tag"], self.api.query
        with self.api.asking():
            rules = self._rules.get_rules().get("data") or []
            if foreign := sum(rule.get("tag") != tag for rule in rules):
                runner.note(Message(_FOREIGN, n=foreign))
            if stale := [rule["id"] for rule in rules if rule.get("tag") == tag and rule["value"] != query]:
                self._rules.delete_rules(stale)
            # X refuses a second rule with the same value, even if the first is someone else's.
            same = [rule for rule in rules if rule["value"] == query]
            if not same:
                answer = self._rules.add_rules(tweepy.StreamRule(query, tag))
                same = [rule | {"tag": tag} for rule in answer.get("data") or []]
                same += [each for each in answer.get("errors", []) if each.get("title") == "DuplicateRule"]
                if not same:
                    raise self.api.objection(answer.get("errors") or [answer])
        self._wanted = [rule["id"] for rule in same]
        self._ours = [rule["id"] for rule in same if rule.get("tag") == tag]

    def _listen(self, runner: SourceRunner) -> None:
        """One connection. tweepy would retry for ever, even with a bad token, so every way out raises."""
        stream = self.api.client(tweepy.StreamingClient)
        ending: list[Exception] = []

        def check(response: requests.Response, **_: Any) -> None:
            if response.status_code != 200:
                raise self.api.refusal(response)

        def opened() -> None:
            runner.connected(
                Message(
                    "The stream closes {n} post short of the cap.|The stream closes {n} posts short of the cap.",
                    n=self.api.margin,
                )
            )
            now = time.time()
            self._owe(runner, runner.cursor.get("time", now) - _OVERLAP, now, time=now)
            self._fill(runner)
            self._check_cap(runner)

        def heard(line: bytes = b"") -> None:
            self._take(runner, line)
            self._fill(runner)
            self._check_cap(runner)
            if runner.stopping:
                stream.disconnect()

        stream.session.hooks["response"].append(check)
        stream.on_connect, stream.on_data, stream.on_keep_alive = opened, heard, heard
        stream.on_closed = lambda _: stream.disconnect()
        stream.on_connection_error, stream.on_exception = stream.disconnect, ending.append
        stream.filter(tweet_fields=FIELDS)
        if ending:
            raise ending[0]
        if not runner.stopping:
            raise http.dropped() if runner.state == "live" else http.unreachable(self.api.url)

    def _take(self, runner: SourceRunner, line: bytes) -> None:
        delivery = Delivery(cursor={"time": time.time(), "since_id": None})
        try:
            event = json.loads(line) if line.strip() else {}
            delivery.cost = self.api.cost(event)
            if "data" in event and any(
                rule.get("id") in self._wanted for rule in event.get("matching_rules", [])
            ):
                delivery.payloads.append(event)
        except (ValueError, TypeError, AttributeError, RecursionError):
            delivery.cost = self.api.price
            runner.skip()
        runner.send(delivery)

    def _fill(self, runner: SourceRunner) -> None:
        """Search for what the stream missed. If search fails, the stream goes on."""
        if time.monotonic() < self._next_search:
            return
        try:
            self._repay(runner, _PAGES_AT_ONCE)
            self._next_search = time.monotonic() + _BETWEEN_SEARCHES * bool(runner.cursor["owed"])
        except RetryError as error:
            self._next_search = time.monotonic() + max(error.wait or 0, _EVERY)
        except StopError:
            is_capped = self.api.room(runner) < SMALLEST_PAGE
            self._write_off(
                runner, _TOO_DEAR if is_capped else N_("X's search could not be used to fill this.")
            )
