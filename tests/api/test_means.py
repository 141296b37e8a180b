"""Means of any number per row, against SciPy's t tests."""

import numpy as np
import pytest
from scipy import stats
from support.recipes import one_more_row
from support.reports import assert_same, figures, limits, notes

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
    assert ss.means(columns).verdict.startswith("steady is lower than wild")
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


def test_identical_grades_pass_a_gate_by_their_bounds():
    grades = [1, 0, 0.5, 1] * 100
    report = ss.means({"old": grades, "new": grades}, require="diff(mean)>=-0.02")
    assert report.status == "pass"
    assert report.get("mean", "new", "old").low < -1 / 400


@pytest.mark.parametrize("step", [1, 0.1])
@pytest.mark.parametrize("options", [{}, {"method": "classic", "bounds": (0, 99)}])
def test_a_constant_difference_has_no_width_and_says_so(step, options):
    report = ss.means({"old": WILD, "new": WILD + step}, require="diff(mean)>=0", **options)
    assert report.status == "undecided"
    assert "new against old has no width" in notes(report)["no_width"]


def test_with_bounds_a_constant_difference_allows_for_a_row_that_differs():
    low, high = limits(
        ss.means({"a": [3] * 30, "b": [4] * 30}, bounds=(1, 5)).get("mean", "b", "a")
    )
    assert low < 1 - 5 / 31 < 1 + 3 / 31 < high


def test_a_slice_in_which_nothing_varies_is_named():
    columns = {"old": WILD, "new": np.where(np.arange(24) < 12, WILD + 1, STEADY)}
    assert (
        "new against old in slice=0" in notes(ss.means(columns, by=np.arange(24) // 12))["no_width"]
    )


def test_bounds_only_set_the_scale():
    shares = {name: each / 20 for name, each in ARCHERS.items()}
    moved = ss.means({name: 4 * each - 9 for name, each in shares.items()}, bounds=(-9, -5))
    for found, expected in zip(moved.entries, ss.means(shares).entries, strict=True):
        back = [(end + 9 * (found.versus is None)) / 4 for end in limits(found.estimate)]
        assert back == pytest.approx(limits(expected.estimate))


def test_counts_stand_for_rows():
    columns, times = {"a": [1, 2, 5], "b": [2, 2, 4]}, [3, 9, 20]
    options = {"bounds": (1, 5), "metrics": "mean,win_rate"}
    each_row = {name: np.repeat(own, times) for name, own in columns.items()}
    assert_same(
        figures(ss.means(columns, counts=times, **options)), figures(ss.means(each_row, **options))
    )


def test_classic_mean_macro_is_the_stratified_mean():
    task = np.repeat([0, 1, 2], [4, 8, 12])
    found = ss.means(WILD, by=task, metrics="mean_macro", method="classic")["mean_macro"]
    tasks, sizes = [WILD[task == at] for at in range(3)], np.bincount(task)
    error = np.sqrt(sum(stats.sem(own) ** 2 for own in tasks)) / 3
    df = (1 / sizes).sum() ** 2 / (1 / sizes**2 / (sizes - 1)).sum()
    mean = np.mean([own.mean() for own in tasks])
    assert (found, *limits(found)) == pytest.approx(
        (mean, *stats.t.interval(0.95, df, mean, error))
    )


def test_mean_macro_weights_rows_within_a_task_and_is_the_mean_in_one():
    task, weights = np.repeat([0, 1], [6, 18]), 1 + np.arange(24) % 5
    report = ss.means(WILD, by=task, sample_weight=weights, metrics="mean,mean_macro")
    own = [np.average(WILD[task == at], weights=weights[task == at]) for at in range(2)]
    assert report["mean_macro"] == pytest.approx(np.mean(own))
    first = [limits(report.get(name, slice={"slice": 0})) for name in ("mean", "mean_macro")]
    assert first[0] == first[1]


def test_the_range_for_a_new_slice_stays_within_bounds():
    grades = np.tile([5, 5, 4, 5, 5, 5, 3, 5, 1, 2], 6)[np.argsort(np.arange(60) % 10 // 2)]
    found = ss.means(grades, by=np.arange(60) // 12, bounds=(1, 5))["new_slice(mean)"]
    assert 1 <= found.low < found.high <= 5


@pytest.mark.parametrize("groups", [None, np.arange(24) // 2])
def test_a_tiny_task_leaves_mean_macro_few_degrees_of_freedom(groups):
    options = {"by": np.arange(24) < 4, "groups": groups, "metrics": "mean_macro"}
    ours, students = (
        ss.means(ARCHERS, method=method, **options).get("mean_macro", "wild", "steady")
        for method in ("auto", "classic")
    )
    assert np.ptp(limits(ours)) >= 0.99 * np.ptp(limits(students))
