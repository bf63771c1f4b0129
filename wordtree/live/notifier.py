"""Alerts, digests and snapshots. They are made on a thread of their own, so that they never hold posts up."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from wordtree.api.alerts import Alert, alerts_in, listed, recent_in
from wordtree.api.posts import Posts
from wordtree.common.errors import NoHitsError, WordtreeError
from wordtree.common.progress import log
from wordtree.languages import N_
from wordtree.languages.translator import Message, Translator
from wordtree.live import http, webhook
from wordtree.live.monitor import Monitor
from wordtree.options import Look
from wordtree.options.live import Notifying, Window, file_stem, seconds
from wordtree.options.query import Query
from wordtree.store.sources import ALERTS, Bookmark
from wordtree.text.keyword import Keyword

CHECK_EVERY = 30.0
_STEP = 0.25
_QUIET_AFTER_ALERT = 4 * 3600


@dataclass(frozen=True)
class Plan:
    """`Notifying`, checked."""

    webhook: str | None = field(repr=False)
    digest: float | None
    snapshot_every: Window
    folder: Path

    @classmethod
    def of(cls, notifying: Notifying) -> "Plan":
        url = notifying.webhook or os.environ.get("WORDTREE_WEBHOOK")
        plan = cls(
            http.address(url, Message("the webhook")) if url else None,
            None if notifying.digest.lower() == "never" else seconds("digest", notifying.digest),
            Window.of("snapshot_every", notifying.snapshot_every),
            Path(notifying.snapshots).expanduser(),
        )
        try:
            if notifying.snapshot_every:
                plan.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WordtreeError(
                "Cannot make {folder}: {reason}. Try another --snapshots.",
                folder=plan.folder,
                reason=error.strerror,
            ) from None
        return plan


class Notifier:
    """`view` has the filters and the look that snapshots, alerts and digests share with the page.

    `shown` gives the posts as the page has them, with the user's corrections.
    """

    def __init__(
        self, monitor: Monitor, plan: Plan, view: Mapping[str, Any], shown: Callable[[], Posts]
    ) -> None:
        self.monitor, self.plan, self.view, self._shown = monitor, plan, dict(view), shown
        self.alerts: deque[Alert] = deque(maxlen=20)
        self._say = Translator(Look.pick(view).locale)
        self._stop = threading.Event()
        self._memory = dict(monitor.recorder.bookmarks.get(ALERTS, Bookmark()).cursor)
        # Another source or keyword has another usual range.
        watched = sorted([runner.source.name for runner in monitor.runners]) + [
            each.text for each in monitor.keywords
        ]
        if self._memory.get("watched") != watched or self._memory["began"] > monitor.now():
            self._remember(watched=watched, began=monitor.now(), digested=monitor.now(), alerted={})
        self._checked = 0.0
        self._snapped = (time.monotonic(), 0)

    def start(self) -> None:
        threading.Thread(target=self._run, name="notifier", daemon=True).start()

    def stop(self) -> None:
        self._stop.set()

    def step(self) -> None:
        now = self.monitor.now()
        if now - self._checked >= CHECK_EVERY:
            self._checked = now
            for keyword in self.monitor.keywords:
                self._check(keyword, now)
        if self.plan.webhook and self.plan.digest and now - self._memory["digested"] >= self.plan.digest:
            self._send(self.digest(self._memory["digested"], now))
            self._remember(digested=now)
        every, (then, arrived) = self.plan.snapshot_every, self._snapped
        new = self.monitor.arrived - arrived
        if 0 < every.posts <= new or 0 < every.seconds <= time.monotonic() - then:
            self._snapped = (time.monotonic(), arrived + new - new % (every.posts or 1))
            for keyword in self.monitor.keywords:
                self._snapshot(keyword, now)

    def digest(self, since: float, now: float) -> str:
        say = self._say
        lines = [
            say(
                "Wordtree digest, since {time}",
                time=f"{datetime.fromtimestamp(since, UTC):%Y-%m-%d %H:%M} UTC",
            )
        ]
        for keyword in self.monitor.keywords:
            recent = recent_in(self._shown(), Query.of(keyword.text, self.view), since)
            if recent is None:
                lines.append(say("“{keyword}”: no posts.", keyword=keyword.text))
                continue
            total = sum(recent.sentiment.values())
            negative, positive = (
                say.share(recent.sentiment[each], total) for each in ("negative", "positive")
            )
            posts = say("{n} post|{n} posts", n=total)
            english = N_("“{keyword}”: {posts}, {negative} negative and {positive} positive.")
            totals = say(english, keyword=keyword.text, posts=posts, negative=negative, positive=positive)
            lines.append(f"{totals} {listed(recent.branches, say)}".strip())
        lines += [
            f"{runner.source.name}: {runner.words.said(say)}"
            for runner in self.monitor.runners
            if runner.state in ("stopped", "waiting") and runner.words
        ]
        if gaps := sum(gap.end > since for gap in self.monitor.recorder.gaps):
            lines.append(say("{n} gap in collection|{n} gaps in collection", n=gaps) + ".")
        return "\n".join(lines)

    def _run(self) -> None:
        while not self._stop.wait(_STEP):
            try:
                self.step()
            except WordtreeError as error:
                log.warning("%s", error.said(self._say))

    def _check(self, keyword: Keyword, now: float) -> None:
        query, gaps = Query.of(keyword.text, self.view), self.monitor.recorder.gaps
        for alert in alerts_in(self._shown(), query, now, self._memory["began"], gaps):
            name = f"{alert.kind} {alert.keyword}"
            if now - self._memory["alerted"].get(name, 0) > _QUIET_AFTER_ALERT:
                self._remember(alerted=self._memory["alerted"] | {name: now})
                self.alerts.appendleft(alert)
                log.warning("%s", alert.said(Translator()))
                self._send(alert.said(self._say))

    def _send(self, message: str) -> None:
        if self.plan.webhook:
            threading.Thread(
                target=webhook.post, args=(self.plan.webhook, message, self._stop), daemon=True
            ).start()

    def _remember(self, **values: Any) -> None:
        self._memory |= values
        self.monitor.remember(ALERTS, values)

    def _snapshot(self, keyword: Keyword, now: float) -> None:
        with suppress(NoHitsError):
            tree = self._shown().draw(keyword.text, **self.view)
            stem = f"{file_stem(keyword.text)}-{datetime.fromtimestamp(now, UTC):%Y%m%d-%H%M%S}"
            names = (self.plan.folder / f"{stem}{f'_{n}' * (n > 1)}.svg" for n in count(1))
            tree.save(next(name for name in names if not name.exists()))
