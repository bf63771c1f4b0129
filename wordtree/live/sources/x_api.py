"""X's API through tweepy: the query, what it may cost, and what each refusal means."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

import requests
import tweepy
from requests.adapters import HTTPAdapter

from wordtree.common.errors import WordtreeError
from wordtree.common.phrases import brief
from wordtree.languages.translator import Message
from wordtree.live import http
from wordtree.live.source import Delivery, RetryError, SourceRunner, StopError
from wordtree.live.sources.terms import alternatives, search_term
from wordtree.text.keyword import Keyword

HOST = "https://api.x.com"
TOKEN = "X_BEARER_TOKEN"
# No expansions: the users and posts that they bring may be billed too.
FIELDS = ["created_at", "lang", "author_id", "note_tweet", "referenced_tweets"]
SMALLEST_PAGE, _LARGEST_PAGE = 10, 100
SILENCE = 25.0  # X sends a blank line every 20 seconds.
_LONGEST_QUERY = 512
_IN_FLIGHT = 50


class _Rerouted(HTTPAdapter):
    """tweepy has X's old host written into it, and no timeout."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self.url = url

    def send(
        self, request: Any, stream: bool = False, timeout: Any = None, *more: Any, **named: Any
    ) -> requests.Response:
        request.url = self.url + request.path_url
        return super().send(request, stream, SILENCE if stream else http.TIMEOUT, *more, **named)


class Api:
    def __init__(
        self, where: str, keywords: Sequence[Keyword], cap: float, price: float, *, streaming: bool
    ) -> None:
        self.url = http.address(where or HOST, "X").rstrip("/")
        token = http.token_for(self.url, TOKEN)
        if not token:
            raise WordtreeError(
                "X needs a token. Set {variable} to your app's bearer token, or try --source bluesky.",
                variable=TOKEN,
            )
        self._token, self.query = token, _query(keywords)
        self.cap, self.price = cap, price
        self.margin = min(_IN_FLIGHT, int(cap / price) // 5) if streaming else 0
        """How many posts short of the cap a stream is closed, since some are already on their way."""
        # At DEBUG it would log the token, and its errors are said better here.
        logging.getLogger("tweepy").setLevel(logging.CRITICAL)
        self._client = self.client(tweepy.Client)

    def client(self, kind: Any) -> Any:
        client = kind(self._token, return_type=dict)
        client.session.mount("https://", _Rerouted(self.url))
        # A proxy is chosen for the host that tweepy names, which is no use for a server on this machine.
        client.session.trust_env = self.url.startswith("https")
        return client

    def room(self, runner: SourceRunner) -> int:
        """How many more posts the cap allows, less the margin."""
        return int((self.cap - runner.spent) / self.price + 1e-6) - self.margin

    def capped(self, runner: SourceRunner) -> StopError:
        return StopError(
            "Spent ${spent} of the ${cap} cap. To go on, raise --x-cap.",
            spent=f"{runner.spent:,.2f}",
            cap=f"{self.cap:,.2f}",
        )

    def cost(self, page: dict[str, Any]) -> float:
        data, includes = page.get("data") or [], page.get("includes") or {}
        others = sum(len(each) * (2 if kind == "users" else 1) for kind, each in includes.items())
        return self.price * ((1 if isinstance(data, dict) else len(data)) + others)

    def search(self, runner: SourceRunner, most: int = _LARGEST_PAGE, **bounds: Any) -> dict[str, Any]:
        """Fetch and deliver one page, newest first. Gives its `meta`."""
        if self.room(runner) < SMALLEST_PAGE:
            raise self.capped(runner)
        for name in bounds.keys() & {"start_time", "end_time"}:
            bounds[name] = datetime.fromtimestamp(int(bounds[name]), UTC)
        with self.asking():
            page = self._client.search_recent_tweets(
                self.query, max_results=min(most, self.room(runner)), tweet_fields=FIELDS, **bounds
            )
        posts = page.get("data") or []
        runner.send(Delivery([page | {"data": posts[::-1]}] if posts else [], cost=self.cost(page)))
        return dict(page.get("meta") or {})

    @contextmanager
    def asking(self) -> Iterator[None]:
        try:
            with http.reaching(self.url):
                yield
        except tweepy.HTTPException as error:
            raise self.refusal(error.response) from None

    def refusal(self, response: requests.Response) -> Exception:
        status, body = response.status_code, {}
        with suppress(ValueError, TypeError):
            body = dict(response.json())
        problem = str(body.get("type", "")).rpartition("/")[2]
        errors = [each for each in body.get("errors") or [] if isinstance(each, dict)]
        if status == 401:
            return StopError("The token was refused. Check {variable}.", variable=TOKEN)
        if status == 402 or problem == "usage-capped" or body.get("title") == "UsageCapExceeded":
            return StopError("X's credit or monthly allowance is used up. See its developer console.")
        if status == 403:
            return StopError(
                "This X app may not use that endpoint. See the developer console, or try another --x-mode."
            )
        if status == 409:
            return RetryError("server", Message("The stream rule has gone, and will be added again."))
        if "connection_issue" in body or problem == "streaming-connection":
            return RetryError("limited", Message("X allows one connection, and another program may have it."))
        if any("since_id" in (each.get("parameters") or ()) for each in errors):
            return StaleCursorError()
        return http.passing_trouble(status, response.headers) or self.objection(errors or [body])

    def objection(self, errors: list[dict[str, Any]]) -> StopError:
        said = next(
            (errors[0][name] for name in ("message", "details", "detail", "title") if name in errors[0]), "?"
        )
        text = str(said[0] if isinstance(said, list) and said else said).replace(self._token, "…")
        return StopError("X refused the request: {reason}", reason="".join(map(brief, text[:300])))


class StaleCursorError(Exception):
    """X no longer accepts the `since_id`."""


def _query(keywords: Sequence[Keyword]) -> str:
    terms = []
    for each in alternatives(keywords):
        if not (term := search_term(each)):
            raise WordtreeError(
                "X finds only whole words, so it cannot watch {keyword}. Try 'delay|delays|delayed'.",
                keyword=repr(each),
            )
        terms.append(f"({term})" if " " in term and "*" in each else term)
    # A repost is billed like any post, and would only be folded into its original.
    query = f"({' OR '.join(terms)}) -is:retweet"
    if len(query) > _LONGEST_QUERY:
        raise WordtreeError(
            "X takes a query of up to {most} characters. Try fewer keywords.", most=_LONGEST_QUERY
        )
    return query
