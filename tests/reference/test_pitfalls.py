"""Small inputs that are easy to get wrong."""

from math import isfinite, isnan, nan

import numpy as np
import pandas as pd
import pytest
from support.reports import limits, named_test, notes, quietly

import surescore as ss

AREAS = ["roc_auc", "average_precision"]


def values(report, *names):
    return [report[name] for name in names]


def test_probability_columns_are_matched_by_name():
    trees = ["oak", "elm", "ash"]
    scores = pd.DataFrame([[0.7, 0.2, 0.1], [0.3, 0.6, 0.1], [0.1, 0.1, 0.8]], columns=trees)
    report = ss.evaluate(trees, y_score=scores)
    assert values(report, "accuracy", "log_loss") == pytest.approx([1, 0.363548], abs=1e-6)


@pytest.mark.parametrize("method", ["auto", "bootstrap"])
def test_scores_that_point_the_wrong_way_are_not_flipped(method):
    scores = [0.1, 0.2, 0.3, 0.6, 0.7, 0.9]
    options = {"metrics": "roc_auc", "method": method, "resamples": 100}
    report = ss.evaluate([1, 1, 0, 1, 0, 0], y_score=scores, **options)
    assert report["roc_auc"] == pytest.approx(1 / 9)
    assert report["roc_auc"].low < 0.01
    assert "scores_reversed" in notes(report)


@pytest.mark.parametrize(("positive", "expected"), [(2, [1, 2 / 3]), (1, [2 / 3, 1])])
def test_the_positive_class_is_never_chosen_in_silence(positive, expected):
    columns = [2, 2, 2, 1, 1], [2, 2, 1, 1, 1]
    named, unnamed = ss.evaluate(*columns, pos_label=positive), ss.evaluate(*columns)
    assert values(named, "precision", "recall") == pytest.approx(expected)
    assert f"Positive: {positive}" in repr(named)
    assert unnamed.get("precision", label=positive) == pytest.approx(expected[0])
    with pytest.raises(ss.InputError, match="each class"):
        unnamed["precision"]


def test_one_true_class_leaves_some_metrics_undefined_and_the_rest_alone():
    names = ["roc_auc", "specificity", "recall", "log_loss", "brier"]
    with pytest.warns(ss.SurescoreWarning, match="undefined"):
        report = ss.evaluate([1, 1, 1], y_score=[0.9, 0.8, 0.4], metrics=names)
    expected = [nan, nan, 2 / 3, 0.414932, 41 / 300]
    assert values(report, *names) == pytest.approx(expected, abs=1e-6, nan_ok=True)
    assert report["roc_auc"].reason


def test_a_fold_of_one_class_does_not_enter_the_mean_area():
    truth, scores = [1, 1, 1, 0, 1, 0, 1], [0.9, 0.8, 0.4, 0.1, 0.9, 0.2, 0.7]
    report = ss.evaluate(truth, y_score=scores, fold=[1, 1, 1, 2, 2, 3, 3], metrics="roc_auc")
    assert report["roc_auc"] == 1
    assert "1 of 3 folds" in notes(report)["undefined_folds"]


def test_text_labels_match_number_labels():
    assert ss.evaluate(["1", "0", "1", "0"], [1.0, 0.0, 1.0, 1.0])["accuracy"] == 3 / 4


def test_a_missing_score_is_refused_or_dropped_and_counted():
    truth, scores = [1, 0, 1, 0, 1], [0.9, 0.2, nan, 0.6, 0.4]
    with pytest.raises(ss.InputError, match="a missing value at row 2"):
        ss.evaluate(truth, y_score=scores)
    with pytest.raises(ss.InputError, match="missing value in 3 rows"):
        ss.evaluate(truth * 3, y_score=scores * 3)
    report = ss.evaluate(truth, y_score=scores, missing="drop")
    assert (report["roc_auc"], report.data["rows"], report.data["dropped"]) == (3 / 4, 4, 1)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_large_raw_scores_are_only_ranked(kind):
    truth, scores = [0, 0, 1, 0, 1, 1], np.arange(40, 46, dtype=kind)
    report = ss.evaluate(truth, y_score=scores)
    assert report["roc_auc"] == pytest.approx(8 / 9)
    assert "log_loss" not in report
    as_logits = ss.evaluate(truth, y_score=scores, logits=True, metrics=["roc_auc", "log_loss"])
    assert values(as_logits, "roc_auc", "log_loss") == pytest.approx([8 / 9, (40 + 41 + 43) / 6])


def test_large_counts_do_not_overflow():
    table = np.array([[60_000, 40_000], [20_000, 80_000]])
    small, large = (ss.evaluate(counts=table * times) for times in (1, 50_000))
    for name, expected in ("mcc", 6**-0.5), ("accuracy", 0.7):
        assert [small[name], large[name]] == pytest.approx([expected] * 2)
        widths = [each[name].high - each[name].low for each in (small, large)]
        assert widths[0] / widths[1] == pytest.approx(50_000**0.5, rel=1e-3)


def test_nothing_right_among_the_positives():
    names = "precision", "recall", "f1"
    silent = quietly(ss.evaluate, [1, 1, 0, 0, 0], [0] * 5)
    assert values(silent, *names) == pytest.approx([nan, 0, 0], nan_ok=True)
    assert values(ss.evaluate([1, 1, 0, 0], [0, 0, 1, 0]), *names) == [0, 0, 0]


@pytest.mark.parametrize("shift", range(4))
def test_every_score_the_same(shift):
    report = ss.evaluate(np.roll([1, 0, 0, 0] * 2, shift), y_score=[0.3] * 8, metrics=AREAS)
    assert values(report, *AREAS) == [1 / 2, 1 / 4]


def test_zero_weights_are_absent_rows_and_negative_ones_are_refused():
    scores = [0.95, 0.8, 0.6, 0.4, 0.2]
    report = ss.evaluate([0, 1, 0, 1, 0], y_score=scores, sample_weight=[0, 2, 1, 1, 3])
    assert values(report, *AREAS) == pytest.approx([11 / 12, 11 / 12])
    for weights in [2, 1, -1], [0, 0, 0]:
        with pytest.raises(ss.InputError, match="weight"):
            ss.evaluate([1, 0, 1], [1, 0, 0], sample_weight=weights)


@pytest.mark.parametrize("method", ["auto", "bootstrap"])
def test_two_positives(method):
    scores = [0.9, 0.55, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.6, 0.7]
    options = {"metrics": "roc_auc", "method": method, "resamples": 200}
    report = ss.evaluate([1, 1] + [0] * 10, y_score=scores, **options)
    area = report["roc_auc"]
    assert area == pytest.approx(0.9)
    assert 0.05 < area.low < area < area.high <= 1
    assert "2 positive rows" in notes(report)["few_positives"]
    assert ("undefined_resamples" in notes(report)) == (method == "bootstrap")


def test_a_perfect_result_on_few_rows_is_not_certain():
    given = {"y_true": [0] * 4 + [1] * 4, "y_score": [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9]}
    for estimate in values(ss.evaluate(**given), "accuracy", "f1", "roc_auc"):
        assert estimate.low < 0.75 < estimate == estimate.high == 1
    for method, low in ("wilson", 0.675592), ("clopper_pearson", 0.630583):
        assert limits(ss.evaluate(**given, method=method)["accuracy"]) == pytest.approx(
            (low, 1), abs=1e-6
        )


@pytest.mark.parametrize(("only_a", "only_b", "exact"), [(0, 0, 1), (2, 2, 1), (6, 0, 1 / 32)])
def test_two_models_that_hardly_differ(only_a, only_b, exact):
    counts = [5, 3, only_a, only_b]
    answers = {"a": np.repeat([1, 0, 1, 0], counts), "b": np.repeat([1, 0, 0, 1], counts)}
    classic, default = (
        ss.compare([1] * sum(counts), answers, metrics="accuracy", method=method)
        for method in ("classic", "auto")
    )
    assert classic.get("accuracy", "a", "b").p_value == pytest.approx(exact)
    assert named_test(classic, "mcnemar_exact").p_value == pytest.approx(exact)
    assert default.get("accuracy", "a", "b").p_value >= exact
    assert classic.verdict.startswith("Can't tell") == (exact == 1)


def test_an_unused_class_is_left_out_of_the_macro_average_and_named():
    report = quietly(ss.evaluate, list("aaaabbcc"), list("aabbbbcb"), labels=list("abcd"))
    assert [report.get("f1", label=label) for label in "abc"] == pytest.approx(
        [2 / 3, 4 / 7, 2 / 3]
    )
    assert isnan(report.get("f1", label="d"))
    assert report["f1_macro"] == pytest.approx(40 / 63)
    assert isfinite(report["f1_macro"].low)
    assert notes(report)["classes_left_out"].startswith("'d' was left out")


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("threshold", [0.6, 0.7])  # As float32, one rounds up and one down.
def test_a_score_at_the_threshold_is_positive(threshold, kind):
    scores = np.array([0.8, threshold, threshold, 0.3, 0.2], kind)
    report = ss.evaluate([1, 0, 1, 0, 1], y_score=scores, threshold=threshold)
    assert values(report, "precision", "recall") == pytest.approx([2 / 3, 2 / 3])


def test_columns_with_different_indexes_are_refused():
    truth = pd.Series([1, 1, 0, 0], index=[10, 11, 12, 13])
    with pytest.raises(ss.InputError, match="index"):
        ss.evaluate(truth, pd.Series([0, 0, 1, 1], index=[13, 12, 11, 10]))
