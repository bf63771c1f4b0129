import numpy as np
import pytest
from scipy import stats

from wordtree.stats.statistics import enrichment_p_value, net_score, share_of, welch

FIRST = "15.2 15.3 16 15.8 15.6 14.9 15 15.4 15.6 15.7 15.5 15.2 15.5 15.1 15.3 15"
SECOND = "15.9 15.9 15.2 16.6 15.2 15.8 15.8 16.2 15.6 15.6 15.8 15.5 15.5 15.5 14.9 15.9"


def test_welch_on_a_known_pair_of_samples():
    first, second = ([float(value) for value in each.split()] for each in (FIRST, SECOND))
    test = welch(first, second)
    assert test.t == pytest.approx(-2.3388, abs=1e-4)
    assert test.p == pytest.approx(0.026, abs=1e-3)
    assert (test.low, test.high) == pytest.approx(
        stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    )
    assert test.effect_size == pytest.approx(test.t * (2 / 16) ** 0.5)


@pytest.mark.parametrize(("first", "second"), [([], [1, 0]), ([1], [1, 0]), ([1, 1], [-1, -1])])
def test_there_is_no_test_without_variation(first, second):
    assert welch(first, second) is None


@pytest.mark.parametrize(("part", "whole"), [(0, 5), (3, 10), (40, 40), (512, 2000)])
def test_shares_have_wilsons_interval(part, whole):
    share = share_of(part, whole)
    expected = stats.binomtest(part, whole).proportion_ci(method="wilson")
    assert (share.low, share.high) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("posts", [12, 300])
def test_the_interval_of_a_net_score_holds_the_truth_nineteen_times_in_twenty(posts):
    draws = np.random.default_rng(1).multinomial(posts, [0.5, 0.3, 0.2], 2000).tolist()
    nets = [
        net_score({"negative": bad, "neutral": rest, "positive": good, "unscored": 7})
        for bad, rest, good in draws
    ]
    assert 0.93 < np.mean([net.low <= -0.3 <= net.high for net in nets]) < 0.985


def test_the_chance_of_a_term_is_fishers():
    [chance] = enrichment_p_value(np.array([8]), np.array([5]), 40, 200)
    assert chance == pytest.approx(stats.fisher_exact([[8, 32], [5, 195]], alternative="greater").pvalue)
