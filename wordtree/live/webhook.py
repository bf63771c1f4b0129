"""Messages to a Slack or Discord channel. The address is a secret, so it is never shown."""

import html
import re
import threading
from typing import Any

import requests

from wordtree.common.progress import log
from wordtree.live import http
from wordtree.live.source import RetryError, pause_after

_LONGEST = 1900  # Discord refuses more than 2,000 characters.
_TRIES = 5


def body_of(message: str) -> dict[str, Any]:
    """One body for both: Slack reads `text` and Discord `content`. Nothing in it can mention anyone."""
    # A zero-width space breaks @everyone, @here and Discord's <@id>, and keeps words from becoming links.
    harmless = re.sub(r"(@|<|\.(?=[^\W\d]{2})|:(?=//))", "\\1\u200b", message)[:_LONGEST]
    return {
        "text": html.escape(harmless, quote=False),
        "mrkdwn": False,
        "content": re.sub(r"([\\*_~`|\[\]])", r"\\\1", harmless)[: _LONGEST + 100],
        "allowed_mentions": {"parse": []},
    }


def post(url: str, message: str, stopping: threading.Event) -> bool:
    """Send a message, trying again for a while if the trouble may pass. Says whether it arrived."""
    for failures in range(_TRIES):
        try:
            with (
                http.reaching(url),
                requests.post(
                    url, json=body_of(message), timeout=http.TIMEOUT, allow_redirects=False, stream=True
                ) as response,
            ):
                if error := http.passing_trouble(response.status_code, response.headers):
                    raise error
                if response.status_code < 300:
                    return True
                log.warning(
                    "The webhook refused a message (HTTP %d). Check its address.", response.status_code
                )
                return False
        except RetryError as error:
            if stopping.wait(min(pause_after(error, failures), 60)):
                break
    log.warning("The webhook at %s could not be reached, so a message was not sent.", http.host_of(url))
    return False
