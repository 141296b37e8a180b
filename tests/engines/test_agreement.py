"""Rows cut into tiny parts give the report that they give in memory."""

from dataclasses import replace

import numpy as np
import pytest
from support.parts import assert_same, in_tiny_parts
from support.reports import quietly
from support.samples import EVERY_METRIC, draw
from support.sweep import swept

import surescore as ss


def agree(verb, *columns, **options):
    wanted = quietly(verb, *columns, **options)
    with in_tiny_parts():
        assert_same(quietly(verb, *columns, **options), wanted)
    return wanted


def two_models(rows=150, digits=1, design="both", seed=0):
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < 0.35).astype(int)
    logits = {"a": random.normal(size=rows) + truth, "b": random.normal(size=rows) + 2 * truth}
    return {
        "y_true": truth,
        "y_score": {name: (1 / (1 + np.exp(1 - z))).round(digits) for name, z in logits.items()},
        "sample_weight": random.lognormal(0, 0.5, rows) if design in ("weighted", "both") else None,
        "groups": random.integers(rows // 4, size=rows) if design in ("grouped", "both") else None,
    }


@pytest.mark.parametrize("design", ["plain", "both", *swept("weighted", "grouped")])
def test_every_metric_of_two_classes(design):
    sample = draw(2, design, rows=90, outside=True)
    agree(sample.compare, curves=True)
    agree(sample.evaluate, metrics=[name for name in EVERY_METRIC if "@" not in name])


@pytest.mark.parametrize("design", ["plain", *swept("both")])
def test_every_metric_of_three_classes(design):
    sample = draw(3, design, outside=True)
    agree(sample.compare, curves=True)


@pytest.mark.parametrize("design", ["plain", "both"])
def test_classic_methods(design):
    names = ["accuracy", "roc_auc", "brier", "mcc", "f1_macro", "lr_positive", "mutual_info"]
    sample = draw(2, design).with_models(a="a", b="b", c="a")
    agree(sample.compare, metrics=names, method="classic")


def test_many_classes_with_groups():
    names = ["f1_macro", "recall", "lr_positive", "kappa", "roc_auc_macro", "top3_accuracy"]
    agree(draw(10, "both").compare, metrics=names, curves=False)


@pytest.mark.parametrize("classes", [2, 3])
def test_logits(classes):
    sample = draw(classes, "weighted")
    sample = replace(sample, scores={name: 3 * np.log(s) + 2 for name, s in sample.scores.items()})
    names = ["roc_auc_macro", "roc_auc_micro", "log_loss", "ece", "calibration_slope", "f1"]
    agree(sample.compare, y_pred=None, logits=True, metrics=names, curves=True)


SCORES = {
    "distinct": lambda u: u,
    "float32": lambda u: u.astype(np.float32),
    "skewed": lambda u: u**40,
    "tiny": lambda u: u * 1e-310,
    "tiny beside huge": lambda u: np.where(u < 0.5, u * 1e-300, u * 1e300),
    "nearly all one value": lambda u: np.where(u < 0.97, 0.25, u),
    "one value": lambda u: 0 * u,
    "signed zeros": lambda u: np.round(u - 0.5, 0) + np.where(u > 0.9, -3, 0) * u,
}


@pytest.mark.parametrize("design", ["plain", "weighted"])
@pytest.mark.parametrize("shape", SCORES)
def test_awkward_scores(shape, design):
    columns = two_models(1200 if shape in ("distinct", "float32") else 200, 15, design)
    columns["y_score"] = SCORES[shape](columns["y_score"]["b"])
    agree(ss.evaluate, **columns)


@pytest.mark.parametrize("others", [*swept(0), 60])
def test_groups_larger_than_a_part(others):
    columns = two_models(260)
    columns["groups"] = np.append(np.arange(260 - others) % 3, np.arange(others) // 2 + 3)
    names = ["roc_auc", "f1_macro", "mcc", "mutual_info", "brier", "ece"]
    agree(ss.compare, **columns, metrics=names, curves=True)
    agree(ss.compare, **columns, metrics=names[:2], threshold="f1", by=np.arange(260) % 2)


@pytest.mark.parametrize("design", [*swept("plain"), "both"])
@pytest.mark.parametrize(
    "options",
    [
        {"threshold": 0.3, "metrics": ["net_benefit", "threshold"]},
        {"threshold": "f1"},
        {"threshold": "mcc", "tune_on": np.arange(150) % 3 == 0},
        {"threshold": "precision>=0.6"},
        {"cost": {"fp": 1, "fn": np.arange(150) % 7}},
        {"metrics": ["partial_auc@recall>=0.8", "threshold@specificity>=0.8", "mcc@recall>=0.7"]},
    ],
    ids=["given", "cross-fitted", "tune_on", "floor", "cost", "at floors"],
)
def test_thresholds(options, design):
    agree(ss.compare, **two_models(design=design), **{"metrics": "f1", **options})


@pytest.mark.parametrize("design", ["plain", "both"])
def test_large_and_small_slices_and_their_flags(design):
    columns, row = two_models(400, 2, design), np.arange(400)
    site = np.where(row < 150, "large", np.char.add("s", (row % 25).astype(str)))
    for scores in columns["y_score"].values():
        scores[:150] = 1 - scores[:150]
    report = agree(ss.compare, **columns, by={"site": site}, metrics=["roc_auc", "recall"])
    assert any(record["flags"] for record in report.to_dict()["data"]["slices"])


def test_saved_folds():
    row = np.arange(150)
    agree(ss.compare, **two_models(), fold=row % 3, repeat=row // 75, metrics=["roc_auc", "f1"])


def test_counts():
    columns = two_models(design="grouped") | {"counts": np.arange(150) % 4 + 1}
    agree(ss.compare, **columns)


@pytest.mark.parametrize("design", ["plain", "both"])
def test_several_labels(design):
    random, columns = np.random.default_rng(0), two_models(60, design=design)
    truth = columns["y_true"] = (random.random((60, 3)) < 0.4).astype(int)
    columns["y_score"] = {
        name: ((random.random((60, 3)) + truth / 2) / 1.5).round(1) for name in "ab"
    }
    names = "accuracy hamming_loss f1_samples roc_auc_samples roc_auc_micro f1_weighted log_loss f1"
    agree(ss.compare, **columns, metrics=names.split(), curves=True)


@pytest.mark.parametrize(
    ("options", "refused"),
    [
        ({"metrics": lambda truth, scores: 0.5}, "A function of your own needs all the rows"),
        ({"method": "bootstrap"}, "The bootstrap needs all the rows"),
        ({"threshold": "f1", "counts": np.full(150, 2)}, "Cross-fitting .* needs all the rows"),
    ],
)
def test_what_needs_all_rows_is_refused(options, refused):
    with in_tiny_parts(), pytest.raises(ss.InputError, match=refused + ".*memory_limit"):
        ss.compare(**two_models(design="plain"), **options)
