"""Samples large enough for blocks, threads and sparse tables."""

import os
import tracemalloc

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn import metrics as sk
from support.reports import assert_same, figures, quietly, standard_error

import surescore as ss

ROWS = 210_000


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(4), raising=False)


def scored(kind, digits):
    random = np.random.default_rng(0)
    truth = random.random(ROWS) < 0.3
    return truth, (0.7 * random.random(ROWS) + 0.3 * truth).round(digits).astype(kind)


@pytest.mark.parametrize(
    ("kind", "digits", "weighted"),
    [(np.float64, 15, False), (np.float32, 3, False), (np.float64, 4, True)],
)
def test_many_rows_equal_scikit_learn(kind, digits, weighted):
    truth, scores = scored(kind, digits)
    weights = {"sample_weight": np.random.default_rng(1).random(ROWS) if weighted else None}
    report = ss.evaluate(truth, y_score=scores, **weights)
    for name, score, given in [
        ("roc_auc", sk.roc_auc_score, scores),
        ("average_precision", sk.average_precision_score, scores),
        ("brier", sk.brier_score_loss, scores.astype(np.float64)),
        ("f1", sk.f1_score, scores >= 0.5),
    ]:
        assert report[name] == pytest.approx(score(truth, given, **weights), rel=1e-10), name


def test_many_rows_give_delongs_variance_alone_and_paired():
    truth, scores = scored(np.float64, 5)
    variance, ranks = 0, rankdata(scores)
    for rows in truth, ~truth:
        placements = (ranks[rows] - rankdata(scores[rows])) / (~rows).sum()
        variance += placements.var(ddof=1) / rows.sum()
    options = {"metrics": ["roc_auc", "average_precision", "log_loss"], "method": "classic"}
    alone = ss.evaluate(truth, y_score=scores, **options)
    assert standard_error(alone["roc_auc"]) ** 2 == pytest.approx(variance, rel=1e-8)
    both = figures(ss.compare(truth, y_score={"model": scores, "flat": scores * 0}, **options))
    assert_same({key: both[key] for key in figures(alone)}, figures(alone), 1e-9)


def test_classes_shared_among_threads_equal_scikit_learn():
    random = np.random.default_rng(0)
    truth, scores = random.integers(21, size=10_000), random.dirichlet(np.ones(21), 10_000)
    report = ss.evaluate(truth, y_score=scores, metrics=["roc_auc", "roc_auc_weighted"])
    expected = sk.roc_auc_score(truth, scores, multi_class="ovr", average=None)
    assert [report.get("roc_auc", label=label) for label in range(21)] == pytest.approx(expected)
    assert report["roc_auc_weighted"] == pytest.approx(
        np.average(expected, weights=np.bincount(truth))
    )


def test_twenty_thousand_classes_stay_sparse():
    random = np.random.default_rng(0)
    truth = np.arange(40_000) % 20_000
    answers = {
        name: np.where(random.random(40_000) < 0.7, truth, random.permutation(truth))
        for name in "ab"
    }
    names = ["accuracy", "f1_macro", "mcc", "kappa_quadratic", "mutual_info"]
    tracemalloc.start()
    try:
        report = quietly(ss.compare, truth, answers, groups=np.arange(40_000) // 4, metrics=names)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 20_000 * 10_000  # Under one byte for each class and group.
    right = np.bincount(truth, answers["a"] == truth)
    f1 = 2 * right / (2 + np.bincount(answers["a"], minlength=20_000))
    assert report.get("f1_macro", "a") == pytest.approx(f1.mean())
