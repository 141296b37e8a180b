"""Finished reports compared across data sets and tasks."""

import numpy as np
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep
from support.laws import assert_sound, assert_tests_match_intervals
from support.reports import limits, notes, quietly

import surescore as ss

NORTH, SOUTH = [[45, 5], [5, 45]], [[30, 10], [12, 28]]
FOUR = 5 + 60 * np.eye(4, dtype=int)


def evaluated(options=None, **tables):
    return {
        name: quietly(ss.evaluate, counts=each, **options or {}) for name, each in tables.items()
    }


def test_two_proportions_get_newcombes_interval():
    report = ss.compare(evaluated({"method": "classic"}, south=SOUTH, north=NORTH))
    expected = confint_proportions_2indep(90, 100, 58, 80, method="newcomb")
    assert limits(report.get("accuracy", "north", "south")) == pytest.approx(expected)
    assert report.verdict.startswith("north is better than south on accuracy")
    assert set(notes(report)) == {"unpaired"}


def test_every_metric_obeys_the_laws():
    reports = evaluated(
        {"metrics": "all"}, a=NORTH, b=SOUTH, c=[[9, 0], [0, 4]], d=[[9, 0], [4, 0]]
    )
    report = quietly(ss.compare, reports)
    assert_sound(report)
    assert_tests_match_intervals(report)


def test_different_tasks_are_compared_in_bits_and_shares():
    report = ss.compare(evaluated(two=[[190, 10], [10, 190]], four=FOUR))
    bits = ss.evaluate(counts=FOUR, metrics="mutual_info")["mutual_info"]
    found = report.get("mutual_info", "four")
    assert (found, *limits(found)) == pytest.approx((bits, *limits(bits)))
    assert "four delivers more bits, while two explains a larger share" in report.verdict
    assert "different_tasks" in notes(report)
    assert "disagree" not in ss.compare(evaluated(two=SOUTH, four=FOUR)).verdict


def test_saved_reports_compare_as_the_originals_do(tmp_path):
    reports = evaluated(two=NORTH, four=FOUR)
    for name, report in reports.items():
        report.save(tmp_path / f"{name}.json")
    loaded = {name: ss.load(tmp_path / f"{name}.json") for name in reports}
    assert ss.compare(loaded) == ss.compare(reports)


def test_grouped_rows_are_not_recounted_as_independent():
    truth = np.arange(40) % 2
    grouped = ss.evaluate(truth, truth, groups=np.arange(40) // 4, metrics="accuracy")
    with pytest.raises(ss.InputError, match="holds no single value of mcc"):
        ss.compare({"grouped": grouped, **evaluated(north=NORTH)}, metrics="mcc")


def test_reports_with_different_positive_classes_are_not_compared_in_silence():
    reports = {
        str(label): ss.evaluate(counts=[[90, 10], [50, 50]], pos_label=label) for label in (0, 1)
    }
    report = ss.compare(reports)
    assert "recall" not in report or any("positive" in text for text in notes(report).values())


@pytest.mark.parametrize(
    ("others", "options", "message"),
    [
        (dict, {}, "one report"),
        (lambda: {"b": [1, 0]}, {}, "not a Report"),
        (lambda: evaluated({"level": 0.9}, b=SOUTH), {}, "levels .* are mixed"),
        (lambda: evaluated(b=SOUTH), {"groups": "id"}, "hold no rows"),
        (lambda: evaluated(b=SOUTH), {"metrics": "roc_auc"}, "no single value of roc_auc"),
        (lambda: {"b": ss.compare([0, 1], {"x": [0, 1], "y": [1, 0]})}, {}, "not of one model"),
    ],
)
def test_reports_that_cannot_be_compared(others, options, message):
    with pytest.raises(ss.InputError, match=message):
        ss.compare({**evaluated(a=NORTH), **others()}, **options)


def test_every_metric_of_grades_is_compared():
    def tried(passes):
        table = {"id": np.arange(200) // 2, "try": np.arange(200) % 2}
        table["ok"] = (np.arange(200) < 2 * passes) * table["try"]
        return ss.means("ok", data=table, id="id", attempt="try", metrics=["mean", "pass@2"])

    report = ss.compare({"a": tried(40), "b": tried(70)}, require="pass@2>=0.2")
    assert report.get("pass@2", "b", versus="a") == pytest.approx(0.3)
    assert report.get("mean", "b", versus="a") == pytest.approx(0.15)
    assert report.status == "pass"


@pytest.mark.parametrize("kind", ["anytime", "proxy"])
def test_a_confusion_matrix_gives_no_interval_of_another_kind_than_the_reports(kind):
    truth = np.arange(200) % 2
    said, few = truth ^ (np.arange(200) % 7 == 0), np.where(np.arange(200) < 80, truth, np.nan)
    given = {"y_true": few, "proxy": truth} if kind == "proxy" else {"y_true": truth, kind: True}
    report = ss.evaluate(y_pred=said, metrics="f1", **given)
    with pytest.raises(ss.InputError, match="holds no single value of mcc"):
        ss.compare({"a": report, "b": report}, metrics="mcc")
