"""Means of any number per row, against SciPy's t tests."""

import numpy as np
import pytest
from scipy import stats
from support.recipes import one_more_row
from support.reports import assert_same, figures, limits

import surescore as ss

RANDOM = np.random.default_rng(0)
WILD, STEADY = RANDOM.normal(8, 3, 24), RANDOM.normal(7, 0.5, 24)
ARCHERS = {"wild": WILD, "steady": STEADY}


def assert_like(gap, test):
    assert (*limits(gap), gap.p_value) == pytest.approx((*test.confidence_interval(), test.pvalue))


def test_classic_is_students_paired_test():
    report = ss.means(ARCHERS, method="classic")
    assert_like(report.get("mean", "wild", "steady"), stats.ttest_rel(WILD, STEADY))
    assert limits(report.get("mean", "wild")) == pytest.approx(
        stats.ttest_1samp(WILD, 0).confidence_interval()
    )


def test_classic_unpaired_is_welchs_test():
    report = ss.means({"wild": WILD[:9], "steady": STEADY}, paired=False, method="classic")
    assert_like(
        report.get("mean", "wild", "steady"), stats.ttest_ind(WILD[:9], STEADY, equal_var=False)
    )


def test_equal_groups_give_the_test_of_their_means():
    report = ss.means(ARCHERS, groups=np.arange(24) // 3, method="classic")
    by_group = (each.reshape(8, 3).mean(axis=1) for each in (WILD, STEADY))
    assert_like(report.get("mean", "wild", "steady"), stats.ttest_rel(*by_group))


@pytest.mark.parametrize("paired", [True, False])
def test_the_default_is_a_little_wider_than_students(paired):
    ours, theirs = (ss.means(ARCHERS, paired=paired, method=each) for each in ("auto", "classic"))
    for a, b in zip(ours.entries, theirs.entries, strict=True):
        assert 1 <= np.ptp(limits(a.estimate)) / np.ptp(limits(b.estimate)) < 1.3


@pytest.mark.parametrize("paired", [True, False])
def test_units_and_the_scale_of_weights_change_nothing(paired):
    weights = np.arange(24) % 5
    report = ss.means(ARCHERS, sample_weight=weights, paired=paired)
    assert report.get("mean", "wild") == pytest.approx(np.average(WILD, weights=weights))
    moved = {name: (each + 1e6) * 1e-3 for name, each in ARCHERS.items()}
    found = figures(ss.means(moved, sample_weight=weights * 1e9, paired=paired))
    back = {
        key: (*(x * 1e3 - (0 if key[2] else 1e6) for x in numbers[:3]), *numbers[3:])
        for key, numbers in found.items()
    }
    assert_same(back, figures(report), 1e-6)


def test_zeros_and_ones_are_a_share():
    expected = one_more_row(1, 0, -1 / 31, 0)
    assert limits(ss.means([1] * 30)["mean"]) == pytest.approx(expected)


def test_the_verdict_follows_the_direction_and_mentions_a_wide_spread():
    columns = {"wild": WILD + 5, "steady": STEADY}
    assert ss.means(columns).verdict.startswith("wild is higher than steady")
    verdict = ss.means(columns, better="lower").verdict
    assert verdict.startswith("steady is better than wild")
    assert "wild varies more than steady" in verdict


@pytest.mark.parametrize("paired", [True, False])
def test_two_rows_settle_nothing(paired):
    report = ss.means({"a": [3, 3], "b": [4, 4]}, paired=paired)
    assert report.get("mean", "a", "b").p_value > 0.05


def test_unpaired_groups_give_welchs_test_of_their_means():
    options = {"paired": False, "method": "classic", "groups": np.arange(24) // 3}
    by_group = (each.reshape(8, 3).mean(axis=1) for each in (WILD, STEADY))
    gap = ss.means(ARCHERS, **options).get("mean", "wild", "steady")
    assert_like(gap, stats.ttest_ind(*by_group, equal_var=False))


def test_rules():
    assert ss.means(ARCHERS, require=["mean>=5", "diff(mean)<=3"]).status == "pass"
    with pytest.raises(ss.InputError, match="must be about mean"):
        ss.means(ARCHERS, require="f1>=0.5")


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([1.5], {}, "one row.*at least two"),
        ({"a": WILD, "b": STEADY[:9]}, {}, "do not pair up.*paired=False"),
        (WILD, {"method": "wilson"}, "choices are"),
        (WILD, {"better": "more"}, "'higher' and 'lower'"),
    ],
)
def test_bad_input(values, options, message):
    with pytest.raises(ss.InputError, match=message):
        ss.means(values, **options)
