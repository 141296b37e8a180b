from functools import partial

import numpy as np
import pytest
from sklearn import metrics as sk
from support.laws import assert_sound, assert_tests_match_intervals
from support.reports import assert_same, figures, notes, quietly
from support.scores import groups, weights

import surescore as ss

OF_LABELS = {
    "precision": partial(sk.precision_score, zero_division=np.nan),
    "recall": partial(sk.recall_score, zero_division=np.nan),
    "f1": partial(sk.f1_score, zero_division=np.nan),
    "f2": partial(sk.fbeta_score, beta=2, zero_division=np.nan),
    "jaccard": sk.jaccard_score,
}
OF_SCORES = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}
AVERAGES = ("micro", "macro", "weighted", "samples")
NAMES = [f"{name}_{average}" for name in OF_LABELS | OF_SCORES for average in AVERAGES]
NAMES += [*OF_LABELS, *OF_SCORES, "hamming_loss", "subset_accuracy", "log_loss", "mcc"]


def draw(seed=0, rows=300):
    """Every row has a label, and lacks one."""
    random = np.random.default_rng(0)
    truth = random.permuted(
        np.c_[np.ones(rows), np.zeros(rows), random.random((rows, 3)) < 0.3], axis=1
    )
    noise = np.random.default_rng(seed).normal(size=truth.shape)
    return truth.astype(int), (1 / (1 + np.exp(1.2 - 2 * truth - noise))).round(1).clip(0.05, 0.95)


@pytest.mark.parametrize("weight", [None, weights()], ids=["plain", "weighted"])
def test_values_are_scikit_learns(weight):
    truth, scores = draw()
    report, flagged = (
        ss.evaluate(truth, y_score=scores, sample_weight=weight, metrics=NAMES),
        scores >= 0.5,
    )
    for name, function in (OF_LABELS | OF_SCORES).items():
        expected = partial(
            function, truth, scores if name in OF_SCORES else flagged, sample_weight=weight
        )
        for average in AVERAGES:
            assert report[f"{name}_{average}"] == pytest.approx(expected(average=average)), average
        assert [report.get(name, label=k) for k in range(5)] == pytest.approx(
            expected(average=None)
        )
    assert report["hamming_loss"] == pytest.approx(
        sk.hamming_loss(truth, flagged, sample_weight=weight)
    )
    assert report["subset_accuracy"] == pytest.approx(
        sk.accuracy_score(truth, flagged, sample_weight=weight)
    )
    by_label = [sk.log_loss(truth[:, k], scores[:, k], sample_weight=weight) for k in range(5)]
    assert report["log_loss"] == pytest.approx(np.mean(by_label))
    assert "precision_samples leaves out" in notes(report)["rows_left_out"]


@pytest.mark.parametrize("name", ["f1_micro", "f1_macro", "hamming_loss", "roc_auc_macro"])
def test_copies_of_a_label_add_no_certainty(name):
    truth, scores = draw()
    two, ten = (
        ss.evaluate(
            truth[:, :2].repeat(times, axis=1),
            y_score=scores[:, :2].repeat(times, axis=1),
            metrics=name,
        )[name]
        for times in (1, 5)
    )
    assert ten.high - ten.low == pytest.approx(two.high - two.low, rel=0.03)


@pytest.mark.parametrize("method", ["auto", "classic"])
@pytest.mark.parametrize(
    "design", [{}, {"sample_weight": weights(), "groups": groups()}], ids=["plain", "both"]
)
def test_comparisons_obey_the_laws(design, method):
    truth, scores = draw()
    models = {"a": scores, "b": draw(seed=1)[1]}
    forward, backward = (
        ss.compare(
            truth[at],
            y_score={name: each[at] for name, each in models.items()},
            metrics=NAMES,
            method=method,
            **{name: each[at] for name, each in design.items()},
        )
        for at in (slice(None), slice(None, None, -1))
    )
    assert_sound(forward)
    assert_tests_match_intervals(forward)
    assert_same(figures(forward), figures(backward))


def test_counts_equal_repeated_rows():
    truth, scores = draw(rows=40)
    times = np.arange(40) % 3 + 1
    counted = quietly(ss.evaluate, truth, y_score=scores, counts=times, metrics=NAMES)
    repeated = quietly(
        ss.evaluate,
        truth.repeat(times, axis=0),
        y_score=scores.repeat(times, axis=0),
        metrics=NAMES,
    )
    assert_same(figures(counted), figures(repeated))


def test_a_perfect_sample_has_intervals_with_width():
    truth, _ = draw(rows=20)
    report = ss.evaluate(truth, y_score=truth * 1.0, metrics=NAMES)
    assert all(entry.estimate.high > entry.estimate.low for entry in report.entries)


def test_a_label_that_never_occurs_is_left_out_of_averages():
    truth, flagged = (
        np.array([[1, 0, 0], [0, 1, 0], [1, 1, 0]]),
        np.array([[1, 0, 0], [0, 0, 0], [1, 1, 0]]),
    )
    report = ss.evaluate(truth, flagged, metrics="f1_macro")
    assert report["f1_macro"] == pytest.approx((1 + 2 / 3) / 2)
    assert "classes_left_out" in notes(report)


@pytest.mark.parametrize("name", ["hamming_loss", "f1_samples", "subset_accuracy"])
def test_metrics_of_several_labels_are_refused_for_one(name):
    with pytest.raises(ss.InputError, match="several labels"):
        ss.evaluate([0, 1, 2], [0, 1, 1], metrics=name)
