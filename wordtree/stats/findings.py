"""The conclusions that a profile's figures allow. Nothing is claimed that chance could explain."""

from typing import NamedTuple

import numpy as np

from wordtree.index.schemes import SENTIMENT
from wordtree.languages import N_
from wordtree.sentiment.scores import UNSCORED
from wordtree.stats.contrast import marked_terms, significant
from wordtree.stats.profile import Profile
from wordtree.stats.statistics import ALPHA, FEWEST, Estimate, net_score, welch
from wordtree.stats.terms import Term
from wordtree.stats.timeline import Bucket, dated, microseconds

_LARGE_SHARE = 0.2
# Cohen's names for the sizes of an effect.
_SIZES = ((0.2, N_("very small")), (0.5, N_("small")), (0.8, N_("medium")), (float("inf"), N_("large")))


class Balance(NamedTuple):
    leader: str | None
    """`negative` or `positive`, if one of them leads by more than chance."""
    majority: str | None
    """The leader or `neutral`, if one of them has most of the scored posts."""


class Share(NamedTuple):
    part: int
    whole: int


def balance_of(profile: Profile) -> Balance | None:
    """None if too few posts are scored to tell."""
    counts, net = profile.mix["sentiment"], profile.net
    if net.posts < FEWEST:
        return None
    leader = "positive" if net.low > 0 else "negative" if net.high < 0 else None
    return Balance(
        leader, next((each for each in (leader, "neutral") if each and 2 * counts[each] > net.posts), None)
    )


def many_unscored(profile: Profile) -> Share | None:
    share = Share(profile.mix["sentiment"]["unscored"], len(profile.selection))
    return share if _LARGE_SHARE * share.whole <= share.part < share.whole else None


def dominant_author(profile: Profile) -> Share | None:
    share = Share(max(profile.posts_by_author, default=0), len(profile.selection))
    return share if share.part >= max(FEWEST, _LARGE_SHARE * share.whole) else None


def many_copies(profile: Profile) -> Share | None:
    share = Share(profile.selection.copies, len(profile.selection) + profile.selection.copies)
    return share if share.part >= max(FEWEST, share.whole / 2) else None


def direction(net: float, difference: float) -> str:
    """How a net sentiment differs from another. It is called positive only if it is, not if the other is worse."""
    if difference > 0:
        return "more positive" if net > 0 else "less negative"
    return "more negative" if net < 0 else "less positive"


def size_of(effect: float) -> str:
    return next(name for limit, name in _SIZES if abs(effect) < limit)


def marks_of(profile: Profile, bucket: Bucket) -> list[Term]:
    """The terms that mark one period off from all the others."""
    posts = dated(profile.selection)
    times = profile.selection.times[posts]
    within = (times >= microseconds(bucket.start)) & (times < microseconds(bucket.end))
    return significant(marked_terms(profile.selection, posts[within], posts[~within], profile.wanted, 3))


def peak_of(profile: Profile) -> tuple[Bucket, float] | None:
    """The busiest period and the median one's size, if it stands well clear of that."""
    if profile.timeline is None or len(profile.timeline.buckets) < 3:
        return None
    peak = max(profile.timeline.buckets, key=lambda bucket: bucket.posts)
    usual = float(np.median([bucket.posts for bucket in profile.timeline.buckets]))
    return (peak, usual) if peak.posts >= max(1.3 * usual, usual + 4 * usual**0.5, FEWEST) else None


def turn_of(profile: Profile) -> tuple[Bucket, Estimate] | None:
    """The period whose sentiment differs most surely from the rest, and the rest's, if it is beyond chance."""
    buckets = profile.timeline.buckets if profile.timeline else []
    counts = np.array([list(bucket.mix["sentiment"].values()) for bucket in buckets])
    tests = []
    for bucket, own in zip(buckets, counts, strict=True):
        rest = counts.sum(axis=0) - own
        net, others = (
            net_score(bucket.mix["sentiment"]),
            net_score(dict(zip(SENTIMENT.labels, rest.tolist(), strict=True))),
        )
        # Intervals that overlap rule a period out, before the dearer test is run.
        if net.low > others.high or net.high < others.low:
            test = welch(*(np.repeat([-1.0, 0, 1], each[:UNSCORED]) for each in (own, rest)))
            if test and test.is_testable and test.p * len(buckets) < ALPHA:
                tests.append((abs(net.value - others.value) * net.posts**0.5, bucket, others))
    return max(tests, key=lambda each: each[0])[1:] if tests else None
