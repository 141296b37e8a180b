"""What every metric's interval and paired test must satisfy."""

import json
from math import isfinite, isnan

import pytest
from support.laws import assert_sound, assert_tests_match_intervals
from support.reports import assert_none, assert_same, figures
from support.samples import draw, perfect

import surescore as ss


def test_intervals_hold_the_estimate_and_stay_in_range(case):
    assert_sound(case.report)


def test_the_p_value_and_the_interval_agree(case):
    assert_tests_match_intervals(case.report)


def test_a_difference_is_one_estimate_minus_the_other(case):
    assert_none(
        (key, value, gap)
        for key, (value, *_) in case.figures.items()
        if key[2]
        for a, b in [(case.figures[key[0], model, None, key[3]][0] for model in "ab")]
        if isfinite(gap := b - a) != isfinite(value) or abs(value - gap) > 1e-12
    )


def test_intervals_widen_with_the_level(case):
    report = case.sample.compare(method=case.method, level=0.8)
    assert_tests_match_intervals(report)
    narrow, wide = figures(report), case.figures
    assert_none(
        (key, narrow[key], wide[key])
        for key in wide
        if narrow[key][1] < wide[key][1] - 1e-12 or narrow[key][2] > wide[key][2] + 1e-12
    )
    for metric in "accuracy", "mcc", "mutual_info", "roc_auc_macro", "f1_macro", "log_loss":
        for key in (metric, "a", None, None), (metric, "b", "a", None):
            if key[0] == "mutual_info" and narrow[key][:3] == (wide[key][0], 0, wide[key][0]):
                continue  # A sparse table allows anything from none to all that was seen.
            assert narrow[key][2] - narrow[key][1] < wide[key][2] - wide[key][1]


def test_a_model_does_not_differ_from_itself(case):
    report = case.sample.with_models(a="a", b="a").compare(method=case.method)
    gaps = [entry for entry in report.entries if entry.versus and not isnan(entry.estimate)]
    assert len(gaps) > 70
    assert_none(
        entry
        for entry in gaps
        if (entry.estimate, entry.estimate.p_value, entry.outcome) != (0, 1, "can't tell")
        or not entry.estimate.low <= 0 <= entry.estimate.high
    )


@pytest.mark.parametrize(("classes", "design"), [(2, "plain"), (4, "weighted"), (10, "both")])
def test_a_perfect_sample_leaves_doubt(classes, design):
    report = perfect(draw(classes, design)).compare()
    assert_sound(report)
    assert_none(
        entry
        for entry in report.entries
        if not isnan(entry.estimate) and not entry.estimate.high > entry.estimate.low + 1e-4
        # No model changes these.
        if not (entry.versus and entry.metric.startswith(("prevalence", "entropy_true")))
        if not entry.metric.startswith("prevalence_micro")
    )


@pytest.mark.parametrize(
    "method", ["wilson", "clopper_pearson", "jeffreys", "wald", "delong", "newcombe", "koopman"]
)
def test_named_methods_obey_the_same_laws(method):
    names = [
        "accuracy",
        "precision",
        "f1",
        "lr_positive",
        "mcc",
        "roc_auc",
        "recall_macro",
        "brier",
    ]
    report = draw(2, "both").compare(metrics=names, method=method)
    assert_sound(report)
    assert_tests_match_intervals(report)
    assert method in {entry.estimate.method for entry in report.entries}


def test_a_saved_report_comes_back_whole(case, tmp_path):
    report = case.report
    report.save(tmp_path / "report.json")
    loaded = ss.load(tmp_path / "report.json")
    assert_same(figures(loaded), figures(report), 0)
    assert loaded.to_dict() == json.loads(json.dumps(report.to_dict(), allow_nan=False))
