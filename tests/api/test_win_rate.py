"""The chance that one model beats another, against counting and SciPy's tests."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.parts import assert_same
from support.reading import refused
from support.reports import limits, quietly

import surescore as ss

# The wild archer's few misses cost him the mean, but he wins most rounds.
WILD = np.tile([10, 10, 9, 10, 0, 10, 8, 10, 1, 10], 6)
STEADY = np.tile([8, 8, 9, 8, 8, 9], 10)
ARCHERS = {"steady": STEADY, "wild": WILD}


def beats(first, second):
    return np.sign(first - second) / 2 + 0.5


def rate(columns, **options):
    report = ss.means(columns, metrics="win_rate", **options)
    return report.get("win_rate", "wild", versus="steady")


def test_the_archer_with_the_lower_mean_can_be_the_likelier_winner(tmp_path):
    report = ss.means(ARCHERS, metrics="win_rate", better="higher", bounds=(0, 10))
    assert report.get("mean", "wild") < report.get("mean", "steady")
    assert report.verdict.startswith("wild is likelier than steady to win on a single row: 0.")
    assert "But steady is beaten on win_rate" in report.verdict
    assert "win_rate__wild_against_steady_low" in report.flat()
    report.save(tmp_path / "report.json")
    for each in report, ss.load(tmp_path / "report.json"):
        won, lost = each.get("win_rate", "wild", "steady"), each.get("win_rate", "steady", "wild")
        assert won == pytest.approx(beats(WILD, STEADY).mean())
        assert (lost, *limits(lost)) == pytest.approx((1 - won, 1 - won.high, 1 - won.low))
        assert lost.p_value == won.p_value
    assert limits(won) == pytest.approx(limits(ss.means(beats(WILD, STEADY))["mean"]))


def test_where_lower_is_better_the_lower_value_wins():
    report = ss.means(ARCHERS, metrics="win_rate", better="lower")
    (entry,) = (each for each in report.entries if each.metric == "win_rate")
    assert (entry.model, entry.outcome) == ("wild", "worse")
    assert entry.estimate == pytest.approx(beats(STEADY, WILD).mean())
    assert "The chance of the lower value" in str(report)


@pytest.mark.parametrize(
    ("wins", "losses", "ties"), [(5, 0, 95), (15, 5, 0), (19, 1, 3), (60, 40, 9)]
)
def test_p_is_near_the_sign_tests_and_agrees_with_the_interval(wins, losses, ties):
    gaps = np.repeat([1.5, -1.5, 0], [wins, losses, ties])
    found = rate({"steady": 0 * gaps, "wild": gaps})
    assert 0.25 < found.p_value / stats.binomtest(wins, wins + losses).pvalue < 2
    assert (found.p_value < 0.05) == (found.low > 0.5)


def test_unpaired_it_is_over_every_pair_of_draws():
    random = np.random.default_rng(0)
    wild, steady = random.normal(8.6, 1, 70).round(), random.normal(8, 1, 50).round()
    found = rate({"steady": steady, "wild": wild}, paired=False)
    test = stats.mannwhitneyu(wild, steady)
    assert found == pytest.approx(test.statistic / (70 * 50))
    assert 0.5 < found.p_value / test.pvalue < 2
    weights = random.random(60)
    expected = np.average(beats(WILD[:, None], STEADY), weights=np.outer(weights, weights))
    assert rate(ARCHERS, paired=False, sample_weight=weights) == pytest.approx(expected)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("method", ["classic", "bootstrap"])
def test_other_methods_give_much_the_same(method, paired):
    found = rate(ARCHERS, paired=paired, method=method, resamples=200)
    assert limits(found) == pytest.approx(limits(rate(ARCHERS, paired=paired)), abs=0.04)


@pytest.mark.parametrize("paired", [True, False])
def test_groups_and_slices_in_parts_as_in_memory(paired, tmp_path):
    frame = pd.DataFrame(ARCHERS | {"day": np.arange(60) // 3, "range": np.arange(60) // 40})
    frame.to_csv(path := tmp_path / "shots.csv", index=False)
    options = {"data": path, "groups": "day", "by": "range", "paired": paired}
    options |= {"metrics": "win_rate", "better": "higher"}
    whole = ss.means(["steady", "wild"], **options)
    assert_same(ss.means(["steady", "wild"], **options, memory_limit="12KB"), whole)


def test_a_slice_that_one_sample_lacks_has_no_rate():
    data = {"archer": list("aaaabbbb"), "hit": range(8), "wind": list("xxyzxxxz")}
    options = {"model": "archer", "paired": False, "by": "wind", "metrics": "win_rate"}
    report = quietly(ss.means, "hit", data=data, **options)
    assert np.isnan(report.get("win_rate", "b", "a", slice={"wind": "y"}))
    assert report.get("win_rate", "b", "a", slice={"wind": "z"}).p_value == 1
    assert report.get("mean", "b", "a", slice={"wind": "z"}).low == -np.inf


def test_rules_judge_each_model_against_the_baseline():
    assert ss.means(ARCHERS, require="win_rate>0.5", baseline="steady").status == "pass"
    assert ss.means(ARCHERS, require="win_rate>0.5", baseline="wild").status == "fail"
    with refused("needs no diff()"):
        ss.means(ARCHERS, require="diff(win_rate)>0")
    with refused("win_rate needs two models"):
        ss.means(WILD, metrics="win_rate")


def test_in_a_population_the_outcome_is_by_value():
    report = ss.means(
        {"a": [1, 2, 3], "b": [2, 1, 3], "c": [0, 1, 9]}, metrics="win_rate", population=True
    )
    outcomes = [each.outcome for each in report.entries if each.metric == "win_rate"]
    assert outcomes == ["equal", "lower", "equal"]
    assert not report.notes


@pytest.mark.parametrize("paired", [True, False])
def test_looking_at_any_time_widens_it(paired):
    once, often = rate(ARCHERS, paired=paired), rate(ARCHERS, paired=paired, anytime=True)
    assert often.low < once.low - 0.05
    assert often.p_value > 5 * once.p_value


@pytest.mark.parametrize("paired", [True, False])
def test_gaps_between_slices_are_of_the_models_own_values(paired):
    columns = {"steady": STEADY, "wild": np.where(np.arange(60) % 7, WILD, np.nan)}
    options = {"by": np.arange(60) % 5, "groups": np.arange(60) // 2, "missing": "drop"}
    report = ss.means(
        columns, bounds=(0, 10), metrics="gap(mean),win_rate", paired=paired, **options
    )
    assert {each.metric for each in report.entries} == {
        "mean",
        "gap(mean)",
        "new_slice(mean)",
        "win_rate",
    }
    assert all(each.estimate.low < each.estimate.high for each in report.entries)
    with refused("A win rate has no gap()"):
        ss.means(ARCHERS, by=np.arange(60) % 2, metrics="gap(win_rate)")
