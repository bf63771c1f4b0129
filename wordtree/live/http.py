"""What the sources that speak HTTP have in common: addresses, tokens, limits and the meaning of a status."""

import ipaddress
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import requests

from wordtree.common.errors import WordtreeError
from wordtree.languages.translator import Message
from wordtree.live.source import RetryError, StopError

TIMEOUT = 30.0
MAX_BYTES = 16 << 20
USER_AGENT = "Wordtree"


def address(given: str, what: Message | str, schemes: tuple[str, ...] = ("https", "http")) -> str:
    """A server's address, with the first of the schemes if it has none."""
    url = given.strip() if "://" in given else f"{schemes[0]}://{given.strip()}"
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in schemes and parts.hostname and parts.port != 0 and not re.search(r"\s", url):
            return url
    raise WordtreeError(
        "The address of {what} cannot be read. Try one such as {scheme}://host.example.",
        what=what,
        scheme=schemes[0],
    )


def host_of(url: str) -> str:
    """The host and port, without any password."""
    return urlsplit(url).netloc.rpartition("@")[2]


def is_private(url: str) -> bool:
    """Whether nobody on the way can read what is sent there."""
    parts = urlsplit(url)
    with suppress(ValueError):
        if ipaddress.ip_address(parts.hostname or "").is_loopback:
            return True
    return parts.scheme == "https" or parts.hostname == "localhost"


def token_for(url: str, *variables: str) -> str | None:
    """The token in the first of these environment variables that is set."""
    for variable in variables:
        if token := os.environ.get(variable, "").strip().strip("\"'").removeprefix("Bearer ").strip():
            if not re.fullmatch("[!-~]+", token):
                raise WordtreeError(
                    "{variable} has a space or a stray character in it. Copy the token again.",
                    variable=variable,
                )
            if not is_private(url):
                raise WordtreeError(
                    "{variable} would travel unencrypted to {host}. Try https://.",
                    variable=variable,
                    host=host_of(url),
                )
            return token
    return None


@contextmanager
def reaching(url: str) -> Iterator[None]:
    """Turn a failure of the network into a retry. The error's own text may quote a secret address."""
    try:
        yield
    except requests.exceptions.SSLError:
        raise RetryError("server", Message("No secure connection to {host}.", host=host_of(url))) from None
    except requests.RequestException:
        raise unreachable(url) from None


def unreachable(url: str) -> RetryError:
    return RetryError("network", Message("No answer from {host}.", host=host_of(url)))


def dropped() -> RetryError:
    return RetryError("dropped", Message("The connection closed or fell silent."))


def get(url: str, headers: Mapping[str, str], **query: Any) -> tuple[requests.Response, bytes]:
    """An answer and its body. Raises `RetryError` for the statuses that may pass."""
    with reaching(url), opened(url, headers, TIMEOUT, **query) as response:
        body, deadline = bytearray(), time.monotonic() + 4 * TIMEOUT
        for piece in response.iter_content(1 << 16):
            body += piece
            if len(body) > MAX_BYTES:
                raise StopError("The answer is over {n} MB. Check the address.", n=MAX_BYTES >> 20)
            if time.monotonic() > deadline:
                raise unreachable(url)
    return response, bytes(body)


@contextmanager
def opened(url: str, headers: Mapping[str, str], silence: float, **query: Any) -> Iterator[requests.Response]:
    headers = {"User-Agent": USER_AGENT, **headers}
    with requests.get(url, query, headers=headers, timeout=silence, stream=True) as response:
        if error := passing_trouble(response.status_code, response.headers):
            raise error
        yield response


def passing_trouble(status: int, headers: Mapping[str, str]) -> RetryError | None:
    if status == 429:
        return RetryError("limited", Message("The service asks for a pause."), asked_wait(headers))
    if status >= 500 or status == 408:
        words = Message("The service is in trouble (HTTP {status}).", status=str(status))
        return RetryError("server", words, asked_wait({"Retry-After": headers.get("Retry-After", "")}))
    return None


def asked_wait(headers: Mapping[str, str]) -> float | None:
    """The seconds until a limit is lifted, by the server's own clock. Each service has its own header."""
    now = time.time()
    with suppress(KeyError, ValueError):
        now = parsedate_to_datetime(headers["Date"]).timestamp()
    for name, read in (
        ("Retry-After", float),
        ("Retry-After", lambda text: parsedate_to_datetime(text).timestamp() - now),
        ("x-rate-limit-reset", lambda text: float(text) - now),
        ("X-RateLimit-Reset", lambda text: datetime.fromisoformat(text).timestamp() - now),
    ):
        with suppress(KeyError, ValueError):
            return float(read(headers[name]))
    return None
