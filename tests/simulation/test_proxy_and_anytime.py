"""A quick part of the studies of `proxy` and `anytime`, on cases where simpler methods fail."""

import pytest
from coverage_study import anytime, proxy


@pytest.mark.parametrize("size", [1, 3])
def test_a_few_labels_and_a_lenient_judge_are_covered(size):
    case = proxy.Case("passes", "lenient", 0.15, 45, 900, 0.75, size)
    for limits, truth in proxy.simulate(case, 50).values():
        covered, *_, wider_by = proxy.scored(limits, truth)
        assert covered >= 0.93
        assert wider_by <= 0


def test_a_good_judge_narrows_the_interval():
    limits, truth = proxy.simulate(proxy.WIDTH[0], 10)["mean", "model"]
    assert proxy.scored(limits, truth)[3] <= 0.65


def test_many_looks_are_seldom_wrong():
    case = anytime.TUNING[0]
    assert anytime.ever_wrong(case, 40) <= 0.05
    assert anytime.ever_wrong(case, 10, anytime=False) >= 0.2
    assert anytime.width(case, 2) <= 1.7
