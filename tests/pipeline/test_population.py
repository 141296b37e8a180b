"""Rows that are all there is, tables of shares, and tables compared."""

from math import isnan

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn import metrics as sk
from statsmodels.stats.proportion import confint_proportions_2indep
from support.reading import refused
from support.reports import quietly

import surescore as ss
from surescore.cli import main
from surescore.render.html import methods

MACKAY = {"A": [[90, 0], [10, 0]], "B": [[80, 10], [0, 10]], "C": [[78, 12], [0, 10]]}
_random = np.random.default_rng(0)
TRUTH = (_random.random(60) < 0.4).astype(int)
SCORES = dict(zip("ab", TRUTH + _random.normal(size=(2, 60)), strict=True))


def exactly(verb, *columns, **options):
    return quietly(verb, *columns, population=True, **options)


def bits(table):
    return (
        entropy(table.sum(0), base=2)
        + entropy(table.sum(1), base=2)
        - entropy(table.ravel(), base=2)
    )


@pytest.mark.parametrize("unit", [1, 0.01, 1 / 3])
def test_mackays_classifiers_are_ranked_as_in_his_book(unit):
    tables = {name: unit * np.array(table) for name, table in MACKAY.items()}
    report = exactly(ss.compare, counts=tables, metrics="mutual_info,error_rate")
    found = [report.get("mutual_info", name) for name in tables]
    assert found == pytest.approx([*map(bits, tables.values())])
    assert "B (0.269), then C (0.250), then A (0.000)" in report.verdict
    assert report.data["could_be_best"]["mutual_info"] == ["B"]
    assert sorted(report.data["could_be_best"]["error_rate"]) == ["A", "B"]
    outcomes = [each.outcome for each in report.entries if each.versus]
    assert outcomes == ["better", "better", "worse", "equal", "worse", "worse"]


def test_nothing_has_an_interval_or_a_test(tmp_path):
    options = {"by": {"site": np.arange(60) % 2}, "method": "classic", "threshold": 0.5}
    report = exactly(ss.compare, TRUTH, y_score=SCORES, **options)
    assert all(isnan(e.estimate.low) and e.estimate.p_value is None for e in report.entries)
    assert not report.tests
    assert np.isnan(report.curve("roc", "a").tpr_low).all()
    assert not any(each["too_small"] for each in report.data["slices"])
    assert [note.code for note in report.notes] == ["idle_option"]
    assert "95%" not in str(report) + methods.of(report).paragraph
    report.save(tmp_path / "report.json")
    assert str(ss.load(tmp_path / "report.json")) == str(report)


@pytest.mark.parametrize(
    ("rule", "status"),
    [("accuracy>=0.8", "pass"), ("accuracy>0.8", "fail"), ("accuracy<=80%", "pass")],
)
def test_a_rule_is_judged_by_value_whatever_the_rounding(rule, status):
    assert exactly(ss.evaluate, counts=[[0.7, 0.1], [0.1, 0.1]], require=rule).status == status


def test_a_rule_on_an_undefined_value_is_undecided():
    assert exactly(ss.evaluate, counts=MACKAY["A"], require="precision>0").status == "undecided"


def test_a_threshold_is_chosen_and_judged_on_all_the_rows():
    best = max(sk.f1_score(TRUTH, SCORES["a"] >= each) for each in SCORES["a"])
    report = exactly(ss.evaluate, TRUTH, y_score=SCORES["a"], threshold="f1")
    assert report["f1"] == pytest.approx(best)


@pytest.mark.parametrize("paired", [True, False])
def test_means_and_functions_go_by_value(paired):
    grades = {"a": [1, 2, 3], "b": [1, 2, 3.003]}
    options = {"better": "lower", "paired": paired, "require": "diff(mean)<=0"}
    report = exactly(ss.means, grades, **options)
    assert (report.entries[-1].outcome, report.status) == ("worse", "fail")
    assert "a (2.000), then b (2.001)" in report.verdict
    own = exactly(ss.evaluate, TRUTH, y_score=SCORES["a"], metrics=[sk.roc_auc_score])
    assert own["roc_auc_score"] == sk.roc_auc_score(TRUTH, SCORES["a"])


def test_shares_are_not_passed_off_as_rows():
    table = {"y": [0, 0, 1, 1], "p": [0, 1, 0, 1], "share": [0.8, 0.1, 0.02, 0.08]}
    report = exactly(ss.evaluate, "y", "p", data=table, counts="share")
    assert report["recall"] == pytest.approx(0.8)
    assert (report.data["rows"], report["recall"].n) == (None, 0)
    assert report.confusion().percent == pytest.approx(np.array([[80, 10], [2, 8]]))
    with refused("For exact values add population=True"):
        ss.evaluate("y", "p", data=table, counts="share")


def test_shares_within_each_class_and_totals_are_caught():
    assert "shares_of_classes" in dict(exactly(ss.evaluate, counts=[[0.9, 0.1], [0.2, 0.8]]).notes)
    with refused("are the totals"):
        exactly(ss.evaluate, counts=[[0.7, 0.1, 0.8], [0.1, 0.1, 0.2], [0.8, 0.2, 1]])


def test_tables_of_samples_are_compared_unpaired_as_newcombe_does():
    tables = {"old": [[80, 20], [15, 35]], "new": [[95, 5], [5, 45]]}
    report = ss.compare(counts=tables, method="wilson", require="diff(accuracy)>0", baseline="old")
    gain = report.get("accuracy", "new", versus="old")
    expected = confint_proportions_2indep(140, 150, 115, 150, method="newcomb")
    assert (gain.low, gain.high) == pytest.approx(expected)
    assert (report.status, report.confusion("new")) == ("pass", tables["new"])
    assert "Unpaired differences" in str(report)
    assert "unpaired" in dict(report.notes)


def test_tables_of_different_tasks_are_compared_by_information():
    report = exactly(ss.compare, counts={"two": MACKAY["B"], "three": 1 + 30 * np.eye(3)})
    assert report.verdict.startswith("On mutual_info_share, from best to worst: three")


def test_finished_exact_reports_are_compared_by_value():
    reports = {name: exactly(ss.evaluate, counts=table) for name, table in MACKAY.items()}
    assert ss.compare(reports, metrics="mutual_info").data["could_be_best"]["mutual_info"] == ["B"]


def test_the_command_takes_named_tables(capsys):
    words = ["compare", "--counts", "A=90,0;10,0", "B=80,10;0,10", "--counts", "C=78, 12; 0, 10"]
    assert main([*words, "--population", "--metrics", "error_rate"]) == 0
    assert "A and B (0.100), then C (0.120)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"A": MACKAY["A"]}, "two or more named tables"),
        ({"A": MACKAY["A"], "B": [[1, -1], [1, 1]]}, "For the table 'B'"),
        ({"A": MACKAY["A"], "B": None}, "For the table 'B'"),
    ],
)
def test_refusals(tables, message):
    with refused(message):
        ss.compare(counts=tables)
