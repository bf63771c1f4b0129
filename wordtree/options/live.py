"""The options of `watch`."""

import re
from dataclasses import dataclass

from wordtree.common.errors import WordtreeError
from wordtree.options import Group, flag_name, option

_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_LONGEST = 100 * 365 * 86_400


@dataclass(frozen=True, kw_only=True)
class Collecting(Group):
    heading = "Collecting"
    source: tuple[str, ...] = option(
        (),
        "bluesky (the default), x, mastodon, a feed's address, a file that grows, - for JSON lines on stdin, "
        "replay:INPUT, or samples. Add :ADDRESS for another server, as in mastodon:fosstodon.org.",
        "SOURCE",
    )
    to: str | None = option(
        None, "The collection. By default it is named after the keywords.", "NAME.wordtree"
    )
    keep: str | None = option(None, "Remove older posts: an age such as 30d, or a number of posts.", "AGE|N")
    poll: str | None = option(None, "How often to ask feeds, timelines and X's search, such as 2m.", "TIME")
    speed: str | None = option(
        None, "Replay at N times the posts' own pace, rather than at a steady one.", "N"
    )
    bluesky_search: str | None = option(None, "Where to ask for Bluesky's latest posts at the start.", "URL")
    x_mode: str = option("stream", "X's filtered stream, or its recent search.", choices=("stream", "search"))
    x_cap: str = option("2", "The most that this collection may ever spend on X, in US dollars.", "DOLLARS")
    x_price: str = option("0.005", "What X charges for a post.", "DOLLARS")


@dataclass(frozen=True, kw_only=True)
class Notifying(Group):
    heading = "Snapshots and alerts"
    snapshot_every: str | None = option(None, "Write a new SVG every N posts, or as often as 10m.", "N|TIME")
    snapshots: str = option("snapshots", "The folder for them.", "FOLDER")
    webhook: str | None = option(
        None,
        "A Slack or Discord webhook for alerts and digests. WORDTREE_WEBHOOK keeps it out of sight.",
        "URL",
    )
    digest: str = option("24h", "How often the webhook gets a digest, or never.", "TIME")


def seconds(name: str, text: str) -> float:
    """A length of time such as `90s`, `10m`, `1h`, `30d` or `2w`."""
    found = re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]+)?) ?(s|m|min|h|d|w)", text.strip().lower())
    if not found or not 0 < float(found[1]) * _SECONDS[found[2]] <= _LONGEST:
        raise WordtreeError(
            "{flag} takes a length of time such as 90s, 10m, 1h or 30d, not {value}.",
            flag=flag_name(name),
            value=repr(text[:60]),
        )
    return float(found[1]) * _SECONDS[found[2]]


def amount(name: str, text: str) -> float:
    """A number above zero."""
    found = re.fullmatch(r"\$?([0-9]{1,9}(?:\.[0-9]+)?|\.[0-9]+)x?", text.strip())
    if not found or not float(found[1]):
        raise WordtreeError(
            "{flag} takes a number above 0, such as 2.5, not {value}.",
            flag=flag_name(name),
            value=repr(text[:60]),
        )
    return float(found[1])


@dataclass(frozen=True)
class Window:
    """So many posts, or so many seconds. The other is 0."""

    posts: int = 0
    seconds: float = 0

    @classmethod
    def of(cls, name: str, text: str | None) -> "Window":
        if text and re.fullmatch("[1-9][0-9]{0,8}", text.strip()):
            return cls(posts=int(text))
        return cls(seconds=seconds(name, text)) if text else cls()


def file_stem(words: str) -> str:
    """Keywords as the start of a file's name."""
    return re.sub(r"\W+", "-", words.lower())[:50].strip("-") or "posts"
