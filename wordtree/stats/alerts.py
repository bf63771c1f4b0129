"""Noticing when a keyword's volume or negative share leaves its usual range, and which branches did it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordtree.common.arrays import Ints, Mask, run_starts
from wordtree.index.hits import Hits
from wordtree.index.match import END, continues, next_words
from wordtree.languages import N_
from wordtree.languages.translator import Translator
from wordtree.sentiment.scores import NEGATIVE, UNSCORED
from wordtree.store.sources import Gap
from wordtree.tree.wording import Speller

# A burst shows in ten minutes, and a slow keyword's bad day only over hours.
WINDOWS = (600, 3600, 4 * 3600)
HISTORY = 7 * 86_400
_USUAL_WINDOWS = 6
_FEWEST_POSTS = 20
_FEWEST_USUAL_POSTS = 50
_SHARE_JUMP = 0.2
# So many standard deviations. The test is repeated all day, so three would cry wolf daily.
_SURPRISE = 5
_BRANCH_WORDS = 3
_BRANCH_HITS = 3_000


@dataclass(frozen=True)
class Alert:
    keyword: str
    kind: str
    """`volume` or `negative`."""
    time: float
    window: int
    value: float
    usual: float
    branches: tuple[tuple[str, int], ...]

    def said(self, say: Translator) -> str:
        period = (
            say("{n} minutes", n=self.window // 60)
            if self.window < 3600
            else say("{n} hour|{n} hours", n=self.window // 3600)
        )
        if self.kind == "volume":
            english = N_("“{keyword}” is busy: {value} posts in {period}, where up to {usual} is usual.")
            said = say(
                english, keyword=self.keyword, period=period, value=int(self.value), usual=int(self.usual)
            )
        else:
            english = N_(
                "“{keyword}” has turned negative: {value} of posts in {period}, where {usual} is usual."
            )
            value, usual = say.share(self.value, 1), say.share(self.usual, 1)
            said = say(english, keyword=self.keyword, period=period, value=value, usual=usual)
        return f"{said} {listed(self.branches, say)}".strip()


def listed(branches: Sequence[tuple[str, int]], say: Translator) -> str:
    names = ", ".join(f"“{text}” ({say.number(count)})" for text, count in branches)
    return say("Branches: {names}.", names=names) if names else ""


def find_alerts(hits: Hits, now: float, began: float, gaps: Sequence[Gap] = ()) -> list[Alert]:
    """At most one alert of each kind. Only the time since `began`, less any gaps, says what is usual."""
    ages = now - hits.corpus.time[hits.rows] / 1e6
    labels = hits.corpus.labels(hits.rows)
    is_post = np.zeros(len(hits), bool)
    is_post[run_starts(hits.rows)] = True
    found: dict[str, Alert] = {}
    for window in WINDOWS:
        heard = _heard(now, window, int(min(now - began, HISTORY) // window), gaps)
        if heard.sum() < _USUAL_WINDOWS:
            continue
        # A sender's clock may run a little ahead of ours.
        which = np.where(ages < -window, -1, np.maximum(ages, 0) // window).astype(np.int64)
        recent, earlier = which == 0, (which > 0) & (which < len(heard)) & heard.take(which, mode="clip")
        counts = np.bincount(which[earlier & is_post])
        tests = {
            "volume": (_volume(int((recent & is_post).sum()), counts[counts > 0]), recent),
            "negative": (
                _negativity(labels[recent & is_post], labels[earlier & is_post]),
                recent & (labels == NEGATIVE),
            ),
        }
        for kind, (jump, culprits) in tests.items():
            if jump and kind not in found:
                found[kind] = Alert(
                    hits.keyword.text, kind, now, window, *jump, rising_branches(hits, culprits, earlier)
                )
    return list(found.values())


def rising_branches(hits: Hits, recent: Mask, earlier: Mask) -> tuple[tuple[str, int], ...]:
    """The three phrases around the keyword that most exceed their earlier share, and their recent counts."""
    now, before = hits.only(recent), hits.only(earlier)
    before = before.only(np.arange(0, len(before), len(before) // _BRANCH_HITS + 1))
    ranked = []
    for direction in (1, -1):
        usual = Counter(path for _, path in _paths(before, direction))
        some = now.only(np.arange(0, len(now), len(now) // _BRANCH_HITS + 1))
        paths = _paths(some, direction)
        examples = {path: hit for hit, path in paths}
        for path, count in Counter(path for _, path in paths).items():
            excess = count - usual[path] * len(some) / max(len(before), 1)
            if count > 1:
                # One word, such as "the", says less than a phrase.
                ranked.append(
                    (excess * len(path), count, direction, path, int(some.edge(direction)[examples[path]]))
                )
    chosen: dict[tuple[int, int], tuple[str, int]] = {}
    speller = Speller(hits.corpus)
    for _, _, direction, path, edge in sorted(ranked, reverse=True):
        if len(chosen) < 3 and (direction, path[0]) not in chosen:
            words = speller.at(edge + 1 if direction > 0 else edge - len(path), len(path))[:80]
            steps: list[Ints | None] = [np.array([word]) for word in path]
            count = int(continues(hits.corpus, now.edge(direction), direction, steps, hits.stop).sum())
            chosen[direction, path[0]] = " ".join([speller.root(now), words][::direction]), count
    return tuple(sorted(chosen.values(), key=lambda branch: -branch[1]))


def _paths(hits: Hits, direction: int) -> list[tuple[int, tuple[int, ...]]]:
    """Each hit with its first word on one side, its first two, and so on."""
    edge = hits.edge(direction)
    steps = [
        next_words(hits.corpus, edge + step * direction, direction, hits.stop)
        for step in range(_BRANCH_WORDS)
    ]
    rows = np.column_stack(steps).tolist()
    return [
        (hit, tuple(words[:length]))
        for hit, words in enumerate(rows)
        for length in range(1, [*words, END].index(END) + 1)
    ]


def _heard(now: float, window: int, count: int, gaps: Sequence[Gap]) -> Mask:
    """Which of the windows before the present one were collected whole."""
    ends = now - window * np.arange(max(count, 1))
    heard = ends < now
    for gap in gaps:
        heard &= np.minimum(ends, gap.end) - np.maximum(ends - window, gap.start) < window / 10
    return heard


def _volume(count: int, usual: Ints) -> tuple[float, float] | None:
    # Empty windows are left out, so nights and pauses never make an ordinary day look busy.
    high = float(np.percentile(usual, 95, method="higher")) if len(usual) else 1.0
    return (
        (count, high) if count >= max(_FEWEST_POSTS, 2 * high, high + _SURPRISE * math.sqrt(high)) else None
    )


def _negativity(recent: Ints, earlier: Ints) -> tuple[float, float] | None:
    recent, earlier = recent[recent != UNSCORED], earlier[earlier != UNSCORED]
    if len(recent) < _FEWEST_POSTS or len(earlier) < _FEWEST_USUAL_POSTS:
        return None
    share, usual = float((recent == NEGATIVE).mean()), float((earlier == NEGATIVE).mean())
    both = (share * len(recent) + usual * len(earlier)) / (len(recent) + len(earlier))
    spread = math.sqrt(both * (1 - both) * (1 / len(recent) + 1 / len(earlier)))
    return (share, usual) if share - usual >= max(_SHARE_JUMP, _SURPRISE * spread) else None
