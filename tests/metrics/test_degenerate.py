"""Tiny, lopsided and extreme samples: every number is sound, or undefined for a reason."""

from math import isnan

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support.formulas import LABEL_METRICS, formula
from support.laws import assert_sound, assert_tests_match_intervals
from support.recipes import average_precision, placement_terms
from support.reports import assert_none, assert_same, figures, quietly
from support.samples import Sample

import surescore as ss

# Every example works out every metric, so there are few, and shrinking one would take minutes.
FEW = settings(max_examples=4, phases=[Phase.explicit, Phase.generate])
SOME = settings(FEW, max_examples=10)
# Always 1 / the number of classes, and so rightly certain.
CONSTANT = ("prevalence_micro", "prevalence_macro")
METHODS = ["auto", "classic"]
PROBABILITIES = [0.0, 1e-300, 1e-9, 0.25, 0.5, 0.5, 1 - 1e-9, 1.0]
EXTREMES = [-1.7e308, -1e30, -1.0, -1e-40, -5e-324, -0.0, 0.0, 5e-324, 1e-40, 3.0, 1e30, 1.7e308]


def column(values, rows):
    return st.lists(st.sampled_from(values), min_size=rows, max_size=rows).map(np.array)


@st.composite
def tiny_samples(draw, weights=None, grouped=False):
    classes, rows = draw(st.integers(2, 3)), draw(st.integers(1 + grouped, 7))
    truth = draw(column(range(classes), rows))
    predicted, scores = {}, {}
    for model in "ab":
        predicted[model] = draw(column(range(classes + 1), rows))
        predicted[model][0] %= classes
        last = draw(column(PROBABILITIES, rows))
        scores[model] = last if classes == 2 else np.c_[(1 - last) / 2, (1 - last) / 2, last]
    groups = np.r_[0, 1, draw(column([0, 1], rows - 2))].astype(int) if grouped else None
    weights = weights and draw(column(weights, rows))
    return Sample(classes, truth, predicted, scores, weights, groups)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "samples",
    [
        pytest.param(tiny_samples(), id="plain"),
        pytest.param(tiny_samples([1, 2, 50]), id="weighted"),
        pytest.param(tiny_samples([1e-6, 1, 1e6]), id="wild weights"),
        pytest.param(tiny_samples([1, 1, 3], grouped=True), id="two groups"),
    ],
)
@FEW
@given(data=st.data())
def test_tiny_samples(samples, method, data):
    report = data.draw(samples).compare(method=method)
    assert_sound(report)
    assert_tests_match_intervals(report)


@FEW
@given(tiny_samples())
def test_a_few_rows_never_make_a_default_interval_certain(sample):
    assert_none(
        entry
        for entry in sample.evaluate().entries
        if not isnan(entry.estimate) and not entry.estimate.low < entry.estimate.high
        if entry.metric not in CONSTANT
    )


@FEW
@given(tiny_samples([1, 1, 3], grouped=True))
def test_two_groups_never_settle_a_difference(sample):
    report = sample.compare()
    assert_none(entry for entry in report.entries if entry.outcome not in (None, "can't tell"))


@pytest.mark.parametrize("method", METHODS)
@SOME
@given(cells=st.integers(2, 3).flatmap(lambda k: column([0, 1, 7, 10**6, 10**12, 10**15], k * k)))
def test_counts_of_any_size(method, cells):
    table = cells.reshape(int(len(cells) ** 0.5), -1) + np.diag([1, 0, 0][: int(len(cells) ** 0.5)])
    report = quietly(ss.evaluate, counts=table, metrics=LABEL_METRICS, method=method)
    assert_sound(report)


@SOME
@given(st.integers(2, 3).flatmap(lambda k: column([0, 0, 1, 2, 7], k * k)))
def test_values_and_undefined_cases_on_tiny_tables(cells):
    size = int(len(cells) ** 0.5)
    table = cells.reshape(size, size) + np.diag([1, 0, 0][:size])
    names = [name for name in LABEL_METRICS if name != "balanced_accuracy"]
    report = quietly(ss.evaluate, counts=table, metrics=names)
    found = {key: numbers[:1] for key, numbers in figures(report).items()}
    assert_same(found, {key: [formula(key[0], key[3])(table * 1.0)] for key in found}, 1e-10)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@given(st.integers(2, 8).flatmap(lambda n: st.tuples(column([0, 1], n), column(EXTREMES, n))))
def test_huge_and_tiny_scores_are_ranked_as_given(kind, columns):
    truth, scores = columns
    truth[:2] = 0, 1
    scores = (scores if kind is np.float64 else scores.clip(-3e38, 3e38)).astype(kind)
    ranks = np.unique(scores, return_inverse=True)[1]
    for weights in None, 1 + 1e-13 * np.arange(len(truth)):
        names = ["roc_auc", "average_precision", "roc_auc_macro"]
        report = ss.evaluate(truth, y_score=scores, sample_weight=weights, metrics=names)
        assert_sound(report)
        area = placement_terms(truth == 1, ranks)[0]
        expected = area, average_precision(truth == 1, ranks), area
        assert [report[name] for name in names] == pytest.approx(expected)


def test_every_small_binary_table_gets_an_interval_with_width():
    names = ["accuracy", "f1", "f2", "mcc", "kappa", "balanced_accuracy", "lr_positive"]
    for cells in np.ndindex(3, 3, 3, 3):
        if any(cells):
            report = quietly(ss.evaluate, counts=np.reshape(cells, (2, 2)), metrics=names)
            assert_sound(report)
            assert_none(each for each in report.entries if each.estimate.low == each.estimate.high)


@pytest.mark.parametrize(
    ("truth", "options"),
    [
        ([0], {"y_score": [0.0], "method": "classic", "metrics": ["brier", "log_loss"]}),
        ([0, 0, 0], {"y_pred": [1, 0, 1], "labels": [0, 1, 2], "groups": [0, 1, 0]}),
        ([0, 0, 0, 1, 0], {"y_pred": [0] * 5, "sample_weight": [1e-6, 1e-6, 1e-6, 1e6, 1e-6]}),
        ([0], {"y_pred": [1]}),
    ],
    ids=["one loss", "two groups", "a huge ratio", "one wrong row"],
)
def test_hard_corners(truth, options):
    names = [name for name in LABEL_METRICS if name not in CONSTANT]
    report = quietly(ss.evaluate, truth, **{"metrics": names, **options})
    assert_sound(report)
    assert_none(each for each in report.entries if each.estimate.low == each.estimate.high)


@pytest.mark.parametrize("method", METHODS)
def test_a_difference_where_only_one_model_answers_outside_the_classes(method):
    answers = {"a": [1, 0, 1, 2, 2], "b": [1] * 5}
    assert_sound(ss.compare([0, 1, 1, 0, 1], answers, metrics="entropy_pred", method=method))


@pytest.mark.parametrize("method", METHODS)
def test_a_difference_where_one_row_carries_the_weight(method):
    options = {"sample_weight": [1e-6, 1e6], "metrics": "brier", "method": method}
    assert_sound(ss.compare([0, 1], y_score={"a": [0.2, 0.9], "b": [0.2, 0.9]}, **options))
