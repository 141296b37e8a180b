"""Ranks over many data sets, against SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.reports import named_test, notes

import surescore as ss
from surescore.inference.multiplicity import holm


def results(tasks, gains=(0, 0.3, 3)):
    values = np.random.default_rng(0).normal(size=(tasks, len(gains))) + gains
    return pd.DataFrame(values, columns=list("abc")[: len(gains)]).assign(task=range(tasks))


@pytest.mark.parametrize("tasks", [12, 60])
def test_statistics_equal_scipy(tasks):
    table = results(tasks)
    report = ss.rank(table, task="task")
    ranks = table[list("abc")].rank(axis=1, ascending=False).mean()
    assert [report.get("mean_rank", model) for model in "abc"] == pytest.approx(ranks.tolist())
    friedman = named_test(report, "friedman")
    expected = stats.friedmanchisquare(*(table[model] for model in "abc"))
    assert (friedman.statistic, friedman.p_value) == pytest.approx(tuple(expected))
    tests = [named_test(report, "wilcoxon", *pair) for pair in ("ab", "ac", "bc")]
    for test in tests:
        expected = stats.wilcoxon(table[test.model], table[test.versus])
        assert (test.statistic, test.p_value) == pytest.approx(tuple(expected))
    assert [each.p_adjusted for each in tests] == pytest.approx(
        holm(np.array([each.p_value for each in tests]))
    )
    for gap in (entry.estimate for entry in report.entries if entry.versus):
        assert (gap.p_value < 0.05) == (abs(gap) > report["critical_difference"])
    assert report.verdict.startswith("c leads on mean rank")
    assert report.data["could_be_best"]["mean_rank"] == ["c"]


def test_wilcoxon_is_exact_with_ties_that_rounding_hides():
    tenths = np.array([1, 1, -1, 2, 2, 3, 0, -2, 4])
    base = np.arange(9) / 10
    report = ss.rank({"task": range(9), "a": base + tenths / 10, "b": base}, task="task")
    expected = stats.wilcoxon(tenths[tenths != 0], method=stats.PermutationMethod())
    assert named_test(report, "wilcoxon").p_value == pytest.approx(expected.pvalue)


def test_one_huge_data_set_does_not_hide_the_gaps_of_the_others():
    table = {"task": range(8), "a": [2e13, *[2] * 7], "b": [1e13, *[1] * 7]}
    assert named_test(ss.rank(table, task="task"), "wilcoxon").p_value == pytest.approx(2**-7)


def test_a_long_table_and_lower_results_give_the_same():
    table = results(8)
    long = table.melt("task").assign(value=lambda rows: -rows["value"])
    turned = ss.rank(long, task="task", model="variable", value="value", better="lower")
    assert turned.entries == ss.rank(table, task="task").entries


def test_equal_results_settle_nothing():
    report = ss.rank({"task": range(9), "a": [1] * 9, "b": [1] * 9}, task="task")
    assert [test.p_value for test in report.tests] == pytest.approx([1] * len(report.tests))
    assert "can't tell" in report.verdict


@pytest.mark.parametrize(("tasks", "hopeless"), [(5, True), (6, False)])
def test_a_clean_sweep_needs_six_data_sets(tasks, hopeless):
    report = ss.rank(results(tasks, (0, 50)), task="task")
    assert ("beats a" not in report.verdict) == hopeless
    assert {code: code in notes(report) for code in ("few_tasks", "tests_differ")} == {
        "few_tasks": hopeless,
        "tests_differ": hopeless,
    }
    assert report.get("mean_rank", "b").high > report.get("mean_rank", "b").low == 1


def test_one_data_set_is_refused():
    with pytest.raises(ss.InputError, match="at least two"):
        ss.rank(results(1), task="task")
