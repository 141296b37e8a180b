"""Saved cross-validation predictions, against Nadeau and Bengio's formula."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score
from support.laws import assert_sound, assert_tests_match_intervals
from support.reports import limits
from support.samples import draw

import surescore as ss


def corrected(values, test_to_train):
    error = np.sqrt(values.var(ddof=1) * (1 / len(values) + test_to_train))
    law = stats.t(len(values) - 1)
    margin = law.isf(0.025) * error
    return (
        values.mean(),
        values.mean() - margin,
        values.mean() + margin,
        2 * law.sf(abs(values.mean()) / error),
    )


@pytest.mark.parametrize("design", ["plain", "weighted"])
@pytest.mark.parametrize("repeats", [1, 3])
def test_fold_means_get_the_corrected_variance(repeats, design):
    sample = draw(2, design, rows=100 * repeats)
    fold, repeat = np.arange(100 * repeats) % 4, np.arange(100 * repeats) // 100
    parts = [sample.take(4 * repeat + fold == each) for each in range(4 * repeats)]
    a, b = (
        np.array([f1_score(p.truth, p.predicted[model], sample_weight=p.weights) for p in parts])
        for model in "ab"
    )
    options = {"fold": fold, "repeat": repeat, "metrics": "f1"}
    classic, default = sample.compare(method="classic", **options), sample.compare(**options)
    own, gap = classic.get("f1", "a"), classic.get("f1", "b", "a")
    assert (own, *limits(own)) == pytest.approx(np.clip(corrected(a, 1 / 3)[:3], 0, 1))
    assert (gap, *limits(gap), gap.p_value) == pytest.approx(corrected(b - a, 1 / 3))
    assert classic.data["fold_values"][0]["values"] == pytest.approx(a)
    assert [classic.data[key] for key in ("rows", "folds", "repeats")] == [100, 4, repeats]
    for ours, theirs in zip(default.entries, classic.entries, strict=True):
        assert (
            ours.estimate.low <= theirs.estimate.low <= theirs.estimate.high <= ours.estimate.high
        )


@pytest.mark.parametrize(("classes", "method"), [(2, "auto"), (3, "classic")])
def test_every_metric_obeys_the_laws_on_folds(classes, method):
    sample = draw(classes, "weighted")
    report = sample.compare(fold=np.arange(len(sample.truth)) % 3, method=method)
    assert_sound(report)
    assert_tests_match_intervals(report)


def test_folds_that_agree_by_luck_do_not_make_it_certain():
    truth, fold = np.arange(30) % 2, np.arange(30) // 10
    answers = {"a": truth, "b": np.where(np.arange(30) % 10, truth, 1 - truth)}
    report = ss.compare(truth, answers, fold=fold, metrics="accuracy")
    assert report.get("accuracy", "a").low == pytest.approx(ss.proportion(30, 30).low)
    assert report.get("accuracy", "a", "b").p_value > 0.05


def test_folds_are_no_surer_than_the_sign_test_on_their_rows():
    """Four rows differ, so no test can give less than 1/8."""
    truth = np.arange(8) % 2
    answers = {"a": truth, "b": np.where(np.arange(8) % 4 < 2, truth, 1 - truth)}
    report = ss.compare(truth, answers, fold=np.arange(8) // 4, metrics="accuracy")
    assert report.get("accuracy", "a", "b").p_value >= 1 / 8
