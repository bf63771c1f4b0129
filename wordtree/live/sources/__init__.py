"""The sources, and how `--source` names them. Each imports its client library only when it is used."""

import os
from collections.abc import Sequence
from pathlib import Path

from wordtree.common.errors import WordtreeError
from wordtree.languages import N_
from wordtree.live.source import Source
from wordtree.live.sources.lines import GrowingFile, Stdin
from wordtree.live.sources.replay import Replay
from wordtree.options import ReadOptions
from wordtree.options.live import Collecting, amount, seconds
from wordtree.read.context import ReadContext
from wordtree.text.keyword import Keyword, either_of

MAX_SOURCES = 50
_SERVICES = ("bluesky", "x", "mastodon")
_KINDS = (*_SERVICES, "feed", "file", "replay")
_OTHER_NAMES = {"twitter": "x", "bsky": "bluesky", "rss": "feed", "atom": "feed"}


def make_sources(
    keywords: Sequence[Keyword], collecting: Collecting, reading: ReadOptions, samples: Sequence[str] = ()
) -> list[Source]:
    """The sources that the options ask for. Nothing is contacted yet."""
    ReadContext(**vars(reading))  # A bad option is refused now, and not at the first post.
    given = [_kind_and_address(each) for each in collecting.source or ("bluesky",)]
    # One file may be named by several paths.
    named = list(
        {(kind, os.path.realpath(it) if kind == "file" else it): (kind, it) for kind, it in given}.values()
    )
    kinds = [kind for kind, _ in named]
    if len(named) > MAX_SOURCES or kinds.count("x") > 1:
        raise WordtreeError("Watch at most {most} sources at once, and X only once.", most=MAX_SOURCES)
    maker = _Maker(keywords, collecting, reading, kinds.count("mastodon") == 1)
    sources = [maker.make(kind, where) for kind, where in named if kind not in ("replay", "samples")]
    inputs = [where for kind, where in named if kind == "replay"]
    if inputs or "samples" in kinds:
        speed = amount("speed", collecting.speed) if collecting.speed else None
        name = " ".join([N_("replay of the samples") if "samples" in kinds else "replay of", *inputs])
        sources.append(
            Replay(
                name, [*(samples if "samples" in kinds else ()), *inputs], either_of(keywords), reading, speed
            )
        )
    return list({source.name: source for source in sources}.values())


def _kind_and_address(given: str) -> tuple[str, str]:
    word, _, where = given.partition(":")
    kind = _OTHER_NAMES.get(word.lower(), word.lower())
    if kind in ("http", "https"):
        return "feed", given
    if given in ("-", "samples"):
        return given, ""
    if kind in _SERVICES or (kind in _KINDS and where):
        return kind, where
    if os.path.isfile(os.path.expanduser(given)):  # noqa: PTH111, PTH113 - Path raises on a name that is too long
        return "file", given
    raise WordtreeError(
        "{value} is neither a source nor a file. "
        "Try bluesky, x, mastodon:HOST, a feed's https:// address, file:PATH, replay:INPUT, samples or -.",
        value=repr(given.partition("?")[0][:60]),
    )


class _Maker:
    def __init__(
        self, keywords: Sequence[Keyword], options: Collecting, reading: ReadOptions, one_mastodon: bool
    ) -> None:
        self.keywords, self.options, self.reading, self.one_mastodon = (
            keywords,
            options,
            reading,
            one_mastodon,
        )
        self.poll = seconds("poll", options.poll) if options.poll else None

    def make(self, kind: str, where: str) -> Source:
        match kind:
            case "bluesky":
                from wordtree.live.sources.bluesky import Bluesky

                return Bluesky(where, self.keywords, self.options.bluesky_search)
            case "mastodon":
                from wordtree.live.sources.mastodon import Mastodon

                return Mastodon(where, self.keywords, self.poll, alone=self.one_mastodon)
            case "feed":
                from wordtree.live.sources.feed import Feed

                return Feed(where, self.poll, self.reading.encoding)
            case "x":
                from wordtree.live.sources.x import XSearch, XStream
                from wordtree.live.sources.x_api import Api

                cap, price = amount("x_cap", self.options.x_cap), amount("x_price", self.options.x_price)
                api = Api(where, self.keywords, cap, price, streaming=self.options.x_mode == "stream")
                return XStream(api) if self.options.x_mode == "stream" else XSearch(api, self.poll)
        return Stdin(self.reading) if kind == "-" else GrowingFile(Path(where).expanduser(), self.reading)
