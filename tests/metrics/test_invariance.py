"""Ways of writing the same sample give the same numbers, for every metric and difference."""

from dataclasses import replace

import numpy as np
import pytest
from support.reports import assert_same, figures, quietly
from support.samples import draw

import surescore as ss
from surescore.metrics.registry import find


def test_row_order_and_the_names_and_order_of_labels_change_nothing(case):
    sample = case.sample.take(np.random.default_rng(1).permutation(len(case.sample.truth)))
    size = sample.classes
    order = np.random.default_rng(1).permutation(size) if size > 2 else np.array([1, 0])
    names = np.array([*(f"class {code}" for code in range(size)), "none of them"])
    report = quietly(
        ss.compare,
        names[sample.truth],
        {model: names[column] for model, column in sample.predicted.items()},
        y_score={model: s if size == 2 else s[:, order] for model, s in sample.scores.items()},
        labels=names[order].tolist(),
        pos_label="class 1" if size == 2 else None,
        sample_weight=sample.weights,
        groups=None if sample.groups is None else [f"g{99 - each}" for each in sample.groups],
        metrics=[name for name in sample.metrics if size == 2 or not find(name).ordered],
        method=case.method,
    )
    found = {
        (*key, label and int(label.split()[1])): numbers
        for (*key, label), numbers in figures(report).items()
    }
    assert_same(found, {key: each for key, each in case.figures.items() if key[0] in report})


def test_the_scale_of_weights_and_rows_of_zero_weight_change_nothing(case):
    """So equal weights give the plain result."""
    sample, rows = case.sample, len(case.sample.truth)
    padded = sample.take(np.r_[0:7, 0:rows])
    weights = np.r_[np.zeros(7), np.ones(rows) if sample.weights is None else sample.weights]
    groups = None if sample.groups is None else np.r_[np.full(7, -1), sample.groups]
    found = case.figures_of(replace(padded, weights=weights * 3e-7, groups=groups))
    assert_same(found, case.figures)


@pytest.mark.parametrize(("classes", "design"), [(2, "plain"), (4, "grouped")])
def test_nearly_equal_weights_give_nearly_the_plain_result(classes, design):
    """Exactly equal ones are dropped on input, and so never reach the weighted arithmetic."""
    sample = draw(classes, design)
    weights = 1 + 1e-11 * np.random.default_rng(1).random(len(sample.truth))
    assert_same(figures(sample.compare(sample_weight=weights)), figures(sample.compare()), 1e-6)


def test_counts_are_repeated_rows(case):
    sample = case.sample
    counts = np.random.default_rng(1).integers(4, size=len(sample.truth))
    repeated = sample.take(np.arange(len(counts)).repeat(counts))
    assert_same(case.figures_of(sample, counts=counts), case.figures_of(repeated))


def test_a_model_gets_the_same_alone_as_in_a_comparison(case):
    """Ungrouped rows are given a group each, which must change nothing either."""
    sample = case.sample
    expected = {
        (metric, "model", None, label): numbers
        for (metric, model, _, label), numbers in case.figures.items()
        if model == "a"
    }
    if sample.groups is None:
        sample = replace(sample, groups=np.arange(len(sample.truth)))
    assert_same(figures(sample.evaluate(method=case.method)), expected)


def test_a_metric_does_not_depend_on_the_others_asked_for(case):
    for names in ["roc_auc", "log_loss"], ["average_precision", "f1"], ["roc_auc_ovo", "mcc"]:
        found = figures(case.sample.evaluate(metrics=names, method=case.method))
        assert_same(found, {key: case.figures[key[0], "a", None, key[3]] for key in found})


def test_swapping_the_models_negates_the_difference(case):
    swapped = case.figures_of(case.sample.with_models(a="b", b="a"))
    found = {key: (-v, -high, -low, *rest) for key, (v, low, high, *rest) in swapped.items()}
    pairs = [key for key in found if key[2]]
    assert_same({key: found[key] for key in pairs}, {key: case.figures[key] for key in pairs})
