"""Intervals and tests. SciPy is imported only when a test is run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordtree.common.arrays import Ints
from wordtree.sentiment.scores import net_sentiment, scored_count

ALPHA = 0.05
# With fewer posts than this, scores of -1, 0 and 1 are too coarse for a test to be trusted.
FEWEST = 10
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)
Sample = Sequence[float] | NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval, from so many posts."""

    value: float
    low: float
    high: float
    posts: int


def share_of(part: int, whole: int) -> Estimate:
    """A share with Wilson's interval, which stays honest for few posts and for shares near none or all."""
    if not whole:
        return Estimate(0, 0, 1, 0)
    middle = (part + _Z**2 / 2) / (whole + _Z**2)
    reach = _Z * math.sqrt(part * (whole - part) / whole + _Z**2 / 4) / (whole + _Z**2)
    return Estimate(part / whole, max(middle - reach, 0), min(middle + reach, 1), whole)


def net_score(sentiment: Mapping[str, int]) -> Estimate:
    """Net sentiment, which is the scored posts' mean score.

    The interval adds one imagined post to each side (Bonett and Price), so a few alike are not a certainty.
    """
    scored, value = scored_count(sentiment), net_sentiment(sentiment)
    good, bad = ((sentiment[label] + 1) / (scored + 2) for label in ("positive", "negative"))
    reach = _Z * math.sqrt((good + bad - (good - bad) ** 2) / (scored + 2))
    return Estimate(value, max(good - bad - reach, -1), min(good - bad + reach, 1), scored)


@dataclass(frozen=True)
class Difference:
    """Welch's t-test of the first mean less the second, with its 95% interval and Cohen's d."""

    t: float
    p: float
    df: float
    difference: float
    low: float
    high: float
    effect_size: float
    sizes: tuple[int, int]

    @property
    def is_testable(self) -> bool:
        return min(self.sizes) >= FEWEST

    @property
    def is_significant(self) -> bool:
        return self.is_testable and self.p < ALPHA


def welch(first: Sample, second: Sample) -> Difference | None:
    """Test two samples. Gives None where there is no test: one has under two values, or neither varies."""
    sizes = len(first), len(second)
    if min(sizes) < 2 or not (np.ptp(first) or np.ptp(second)):
        return None
    from scipy import stats

    # SciPy warns of a sample that never varies, unless it is all zeros. Moving both alike changes no result.
    origin = next((each[0] for each in (first, second) if not np.ptp(each)), 0)
    test = stats.ttest_ind(np.subtract(first, origin), np.subtract(second, origin), equal_var=False)
    low, high = map(float, test.confidence_interval(1 - ALPHA))
    gap = float(np.mean(first) - np.mean(second))
    pooled = sum(float(np.var(each)) * len(each) for each in (first, second)) / (sum(sizes) - 2)
    t, p, df = float(test.statistic), float(test.pvalue), float(test.df)
    return Difference(t, p, df, gap, low, high, gap / math.sqrt(pooled), sizes)


def enrichment_p_value(inside: Ints, outside: Ints, posts_inside: int, posts_outside: int) -> NDArray[Any]:
    """For each term, Fisher's exact chance that shuffling the posts would put at least so many of its own inside."""
    from scipy import stats

    return np.asarray(
        stats.hypergeom.sf(inside - 1, posts_inside + posts_outside, inside + outside, posts_inside)
    )
