"""One Mastodon server. With a token, its stream of all public posts; without, the keywords' hashtags."""

import json
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import requests

from wordtree.common.errors import WordtreeError
from wordtree.languages import N_
from wordtree.languages.translator import Message
from wordtree.live import http
from wordtree.live.source import Delivery, Source, SourceRunner, StopError
from wordtree.live.sources.terms import alternatives, hashtag
from wordtree.text.keyword import Keyword

SERVER = "mastodon.social"
SILENCE = 60.0
_EVERY = 30.0
_PAGE = 40
_NOTICEABLE_GAP = 5


class Mastodon(Source):
    def __init__(self, where: str, keywords: Sequence[Keyword], every: float | None, *, alone: bool) -> None:
        self.url = http.address(where or SERVER, Message("a Mastodon server")).rstrip("/")
        self.name = f"mastodon {http.host_of(self.url)}"
        # One server's token must never be sent to another.
        own = "MASTODON_TOKEN_" + re.sub(r"\W", "_", http.host_of(self.url)).upper()
        self.variable = "MASTODON_TOKEN" if alone else own
        token = http.token_for(self.url, own, self.variable)
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        typed = alternatives(keywords)
        self.tags = list(dict.fromkeys(tag for each in typed if (tag := hashtag(each))))
        self.only_tags = all(re.fullmatch(r"#\w+", each) for each in typed)
        # The server allows 300 calls in five minutes.
        self.every = every or max(_EVERY, 2.0 * len(self.tags))
        if not (token or self.tags):
            raise WordtreeError(
                "Without {variable}, Mastodon gives only whole hashtags. Try a keyword without *.",
                variable=self.variable,
            )

    def collect(self, runner: SourceRunner) -> None:
        if self.headers:
            self._stream(runner)
        if not self.tags:
            raise StopError("The token was refused. Check {variable}.", variable=self.variable)
        words = Message("Only posts tagged {tags} are seen.", tags=" ".join(f"#{tag}" for tag in self.tags))
        while not runner.stopping:
            for tag in self.tags:
                self._read_timeline(runner, tag)
            runner.connected(words)
            runner.wait(self.every)

    def _stream(self, runner: SourceRunner) -> None:
        """Returns if the server has no stream for us."""
        one_tag = self.only_tags and len(self.tags) == 1
        url = f"{self._streaming_host()}/api/v1/streaming/{'hashtag' if one_tag else 'public'}"
        with (
            http.reaching(url),
            http.opened(url, self.headers, SILENCE, tag=self.tags[0] if one_tag else None) as response,
        ):
            if response.status_code == 401:
                raise self._refusal(response)
            if not response.ok:
                return runner.note(
                    Message("The server refuses its stream, so its hashtag timelines are read instead.")
                )
            runner.connected()
            last, now = runner.cursor.get("time"), time.time()
            # The stream is already open, so nothing falls between the two.
            with suppress(StopError):
                for tag in self.tags:
                    self._read_timeline(runner, tag)
            if last and now - last > _NOTICEABLE_GAP and not self.only_tags:
                runner.missed(last, now, N_("Only posts with the keyword as a hashtag could be recovered."))
            runner.send(Delivery(cursor={"time": now}))
            with suppress(requests.RequestException):
                self._listen(runner, response)
        if not runner.stopping:
            raise http.dropped()
        return None

    def _listen(self, runner: SourceRunner, response: requests.Response) -> None:
        for name, data in _events(response.iter_content(None)):
            if runner.stopping:
                return
            cursor: dict[str, Any] = {"time": time.time()}
            try:
                payload: Any = json.loads(data) if name in ("update", "status.update") else data
                cursor |= (
                    {"streamed": int(payload["id"])}
                    if name == "update" and str(payload["id"]).isdecimal()
                    else {}
                )
            except (ValueError, KeyError, TypeError, RecursionError):
                runner.skip()
                continue
            runner.send(Delivery([{"event": name, "payload": payload}] if name else [], cursor=cursor))

    def _streaming_host(self) -> str:
        body = http.get(f"{self.url}/api/v2/instance", {})[1]
        with suppress(ValueError, KeyError, TypeError):
            url = re.sub("^ws", "http", json.loads(body)["configuration"]["urls"]["streaming"])
            if http.is_private(url):
                return url.rstrip("/")
        return self.url

    def _read_timeline(self, runner: SourceRunner, tag: str) -> None:
        """All that is new under a tag, oldest first; the first time, its latest page."""
        while not runner.stopping:
            after = runner.cursor.get(f"#{tag}")
            if after is not None and str(after).isdecimal():
                after = max(int(after), runner.cursor.get("streamed", 0))
            url = f"{self.url}/api/v1/timelines/tag/{quote(tag, safe='')}"
            # `min_id` walks forward. `since_id` would jump to the newest page.
            response, body = http.get(url, self.headers, limit=_PAGE, min_id=after)
            if not response.ok:
                raise self._refusal(response)
            statuses = json.loads(body)
            newest = statuses[0]["id"] if statuses else after or 0
            runner.send(Delivery(statuses[::-1], cursor={f"#{tag}": newest}))
            if after is None or str(newest) == str(after):
                return

    def _refusal(self, response: requests.Response) -> StopError:
        if response.status_code not in (401, 403, 422):
            return StopError(
                "The server refused the connection (HTTP {status}). Check its address.",
                status=str(response.status_code),
            )
        if self.headers:
            return StopError("The token was refused. Check {variable}.", variable=self.variable)
        return StopError("This server shows posts only to its users. Set {variable}.", variable=self.variable)


def _events(pieces: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    """The name and data of each server-sent event. A heartbeat has neither."""
    rest, name, data = b"", "", ""
    for piece in pieces:
        *lines, rest = (rest + piece).split(b"\n")
        if len(rest) + len(data) > http.MAX_BYTES:
            return
        for line in lines:
            field, colon, value = line.decode(errors="replace").rstrip("\r").partition(":")
            if field == "event":
                name = value.strip()
            elif field == "data":
                data += value.removeprefix(" ")
            elif colon and not field:
                yield "", ""
            elif not field and name:
                yield name, data
                name = data = ""
