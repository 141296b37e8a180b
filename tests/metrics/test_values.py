"""Point values against scikit-learn, and against plain formulas where it has none."""

from itertools import permutations

import numpy as np
import pytest
from scipy.special import logit
from sklearn import metrics as sk
from support.formulas import LABEL_METRICS, formula, table_of
from support.reports import assert_same, figures, quietly
from support.samples import AVERAGES, EVERY_METRIC, draw

import surescore as ss


def assert_values(report, expected):
    found = {}
    for name, values in expected.items():
        found[name] = [entry.estimate.value for entry in report.entries if entry.metric == name]
        expected[name] = np.atleast_1d(values).tolist()
    assert_same(found, expected, 1e-10)


@pytest.mark.parametrize("outside", [False, True])
@pytest.mark.parametrize("design", ["plain", "both"])
@pytest.mark.parametrize("classes", [2, 4, 50])
def test_label_metrics_equal_scikit_learn(classes, design, outside):
    sample = draw(classes, design, outside=outside)
    given, weights = (sample.truth, sample.predicted["a"]), {"sample_weight": sample.weights}
    expected = {
        "accuracy": sk.accuracy_score(*given, **weights),
        "error_rate": sk.zero_one_loss(*given, **weights),
        "mcc": sk.matthews_corrcoef(*given, **weights),
        "kappa": sk.cohen_kappa_score(*given, **weights),
    }
    for average in None, *AVERAGES:
        suffix = f"_{average}" if average else ""
        labels = [1] if classes == 2 and not average else range(classes)
        options = {"labels": labels, "average": average, **weights}
        for beta in 0.5, 1, 2:
            found = sk.precision_recall_fscore_support(
                *given, beta=beta, zero_division=np.nan, **options
            )
            names = [name + suffix for name in ("precision", "recall", f"f{beta}")]
            expected |= dict(zip(names, found[:3], strict=True))
        expected[f"jaccard{suffix}"] = sk.jaccard_score(*given, **options)
    expected["balanced_accuracy"] = expected["recall_macro"]
    table = sk.confusion_matrix(*given, **weights)
    if design == "plain":
        expected["mutual_info"] = sk.mutual_info_score(*given) / np.log(2)
    if not outside:
        for kind in "linear", "quadratic":
            expected[f"kappa_{kind}"] = sk.cohen_kappa_score(*given, weights=kind, **weights)
    report = sample.evaluate(metrics=list(expected))
    assert_values(report, expected)
    np.testing.assert_allclose(report.confusion().weighted, table[:classes])


@pytest.mark.parametrize("design", ["plain", "both"])
@pytest.mark.parametrize("classes", [2, 4, 10])
def test_score_metrics_equal_scikit_learn(classes, design):
    sample = draw(classes, design)
    truth, scores, weights = sample.truth, sample.scores["a"], {"sample_weight": sample.weights}
    matrix = np.column_stack([1 - scores, scores]) if classes == 2 else scores
    marks = np.eye(classes)[truth]
    expected = {
        "log_loss": sk.log_loss(truth, scores, **weights),
        "brier": sk.brier_score_loss(truth, scores, **weights),
        "absolute_loss": np.average(1 - (matrix * marks).sum(1), weights=sample.weights),
    }
    for name, score in (
        ("roc_auc", sk.roc_auc_score),
        ("average_precision", sk.average_precision_score),
    ):
        expected[name] = score(marks, matrix, average=None, **weights)[classes == 2 :]
        for average in AVERAGES:
            expected[f"{name}_{average}"] = score(marks, matrix, average=average, **weights)
    for k in (1, 2, 3)[: classes - 1]:
        expected[f"top{k}_accuracy"] = sk.top_k_accuracy_score(truth, scores, k=k, **weights)
    if classes < 10:
        pairs = [(a, sample.take(np.isin(truth, (a, b))), matrix[np.isin(truth, (a, b)), a])
                 for a, b in permutations(range(classes), 2)]  # fmt: skip
        expected["roc_auc_ovo"] = np.mean(
            [
                sk.roc_auc_score(part.truth == a, s, sample_weight=part.weights)
                for a, part, s in pairs
            ]
        )
    assert_values(sample.evaluate(metrics=list(expected)), expected)


@pytest.mark.parametrize("design", ["plain", "both"])
@pytest.mark.parametrize("classes", [2, 4, 10])
def test_label_metrics_equal_their_formulas(classes, design):
    sample = draw(classes, design)
    found = {key: each[:1] for key, each in figures(sample.evaluate(metrics=LABEL_METRICS)).items()}
    assert_same(found, {key: [formula(key[0], key[3])(table_of(sample))] for key in found}, 1e-10)


def test_top_k_without_ties_is_scikit_learns():
    random = np.random.default_rng(0)
    truth, scores = random.integers(5, size=200), random.normal(size=(200, 5))
    expected = {f"top{k}_accuracy": sk.top_k_accuracy_score(truth, scores, k=k) for k in (1, 2, 4)}
    assert_values(ss.evaluate(truth, y_score=scores, metrics=list(expected)), expected)


@pytest.mark.parametrize("classes", [2, 4])
def test_logits_give_what_their_probabilities_do(classes):
    sample = draw(classes, "weighted")
    scores = sample.scores["a"]
    logits = logit(scores) if classes == 2 else np.log(scores) + 5
    options = {"sample_weight": sample.weights, "metrics": EVERY_METRIC}
    assert_same(
        figures(quietly(ss.evaluate, sample.truth, y_score=logits, logits=True, **options)),
        figures(quietly(ss.evaluate, sample.truth, y_score=scores, **options)),
    )


def test_no_skill_values():
    truth = [1] * 20 + [0] * 80
    scores = [0.9] * 15 + [0.2] * 5 + [0.7] * 15 + [0.1] * 65
    expected = {
        "accuracy": 0.8,
        "error_rate": 0.2,
        "balanced_accuracy": 0.5,
        "precision": 0.2,
        "npv": 0.8,
        "recall": 0.3,
        "specificity": 0.7,
        "f1": 2 * 0.2 / 1.2,
        "jaccard": 0.2,
        "lr_positive": 1,
        "lr_negative": 1,
        "roc_auc": 0.5,
        "average_precision": 0.2,
        "brier": 0.16,
        "absolute_loss": 0.32,
        "log_loss": sk.log_loss(truth, [0.2] * 100),
        **dict.fromkeys(["mcc", "kappa", "youden", "mutual_info", "mutual_info_share"], 0),
    }
    report = ss.evaluate(truth, y_score=scores, metrics=list(expected))
    assert {name: report[name].chance for name in expected} == pytest.approx(expected)
