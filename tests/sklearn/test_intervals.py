"""Each interval is `evaluate`'s where it has the metric, and follows the value where it has not."""

import numpy as np
import pytest

import surescore as ss
from surescore import sklearn as ours

ROWS = 90
random = np.random.default_rng(7)
TRUE = random.integers(4, size=ROWS)
SCORES = random.dirichlet(np.ones(4), ROWS) * 0.7 + np.eye(4)[TRUE] * 0.3
PREDICTED = SCORES.argmax(axis=1)
LABEL_SETS = np.column_stack([TRUE < 2, TRUE % 2, TRUE == 2]).astype(int)
DESIGN = {"sample_weight": random.uniform(0.5, 2, ROWS), "groups": np.arange(ROWS) // 3}
COLUMNS = {
    "two": (TRUE % 2, {"y_pred": PREDICTED % 2}),
    "four": (TRUE, {"y_pred": PREDICTED}),
    "sets": (LABEL_SETS, {"y_pred": LABEL_SETS[np.where(TRUE == PREDICTED, range(ROWS), 0)]}),
    "risk": (TRUE % 2, {"y_score": SCORES[:, 1] + SCORES[:, 3]}),
    "matrix": (TRUE, {"y_score": SCORES}),
    "set scores": (LABEL_SETS, {"y_score": SCORES[:, 1:]}),
}


def limits(estimate):
    return pytest.approx((estimate.value, estimate.low, estimate.high))


@pytest.mark.parametrize("design", [{}, {**DESIGN, "level": 0.9}])
@pytest.mark.parametrize(
    ("function", "columns", "options", "metric"),
    [
        (ours.accuracy_score, "four", {}, "accuracy"),
        (ours.accuracy_score, "sets", {}, "subset_accuracy"),
        (ours.balanced_accuracy_score, "two", {}, "balanced_accuracy"),
        (ours.matthews_corrcoef, "four", {}, "mcc"),
        (ours.cohen_kappa_score, "four", {"weights": "linear"}, "kappa_linear"),
        (ours.precision_score, "two", {}, "precision"),
        (ours.recall_score, "four", {"average": "weighted"}, "recall_weighted"),
        (ours.f1_score, "four", {"average": "macro"}, "f1_macro"),
        (ours.f1_score, "sets", {"average": "samples"}, "f1_samples"),
        (ours.fbeta_score, "four", {"beta": 0.5, "average": "micro"}, "f0.5_micro"),
        (ours.roc_auc_score, "risk", {}, "roc_auc"),
        (ours.roc_auc_score, "risk", {"max_fpr": 0.2}, "partial_auc_standardized@fpr<=0.2"),
        (ours.roc_auc_score, "matrix", {"multi_class": "ovr"}, "roc_auc_macro"),
        (ours.roc_auc_score, "set scores", {"average": "micro"}, "roc_auc_micro"),
        (ours.average_precision_score, "risk", {}, "average_precision"),
        (ours.top_k_accuracy_score, "matrix", {}, "top2_accuracy"),
        (ours.log_loss, "matrix", {}, "log_loss"),
        (ours.brier_score_loss, "risk", {}, "brier"),
    ],
)
def test_the_interval_is_that_of_evaluate(function, columns, options, metric, design):
    true, answers = COLUMNS[columns]
    found = function(true, *answers.values(), **options, **design)
    expected = ss.evaluate(true, **answers, metrics=metric, curves=False, **design)[metric]
    assert (found, found.low, found.high) == limits(expected)
    assert (found.level, found.n, found.method) == (expected.level, expected.n, expected.method)


def test_each_class_has_its_own_in_the_order_of_labels():
    found = ours.f1_score(TRUE, PREDICTED, labels=[3, 1], average=None, **DESIGN)
    report = ss.evaluate(TRUE, PREDICTED, metrics="f1", **DESIGN)
    for each, label in zip(found.estimates, [3, 1], strict=True):
        assert (each, each.low, each.high) == limits(report.get("f1", label=label))


def test_another_scale_moves_the_limits_too():
    share, count = (ours.accuracy_score(TRUE, PREDICTED, normalize=each) for each in (True, False))
    assert count == np.count_nonzero(TRUE == PREDICTED)
    assert (count / ROWS, count.low / ROWS, count.high / ROWS) == limits(share)
    plain = ours.balanced_accuracy_score(TRUE, PREDICTED)
    adjusted = ours.balanced_accuracy_score(TRUE, PREDICTED, adjusted=True)
    assert [0.25 + 0.75 * x for x in (adjusted, adjusted.low, adjusted.high)] == limits(plain)
    assert adjusted.chance == pytest.approx(0)


def test_a_count_is_whole():
    assert all(
        ours.accuracy_score([0] * 49, [0] * right + [1] * (49 - right), normalize=False) == right
        for right in range(50)
    )


def test_two_columns_of_probabilities_give_the_interval_of_one():
    true, risk = TRUE % 2, SCORES[:, 0]
    for loss in ours.log_loss, ours.brier_score_loss:
        found = loss(true, np.column_stack([1 - risk, risk]))
        assert (found, found.low, found.high) == limits(loss(true, risk))


def test_a_stand_in_claims_nothing_and_warns_at_the_callers_line():
    with pytest.warns(ss.SurescoreWarning, match="no row was predicted 1") as warned:
        precision = ours.precision_score([0, 1, 1], [0, 0, 0])
    assert warned[0].filename == __file__
    assert (precision, precision.low, precision.high) == (0, 0, 1)
    assert "no row was predicted 1" in precision.reason


def test_an_average_allows_for_any_value_of_a_stand_in():
    never_3 = np.minimum(PREDICTED, 2)
    others, zero, one = (
        ours.precision_score(TRUE, never_3, average="macro", zero_division=each)
        for each in (np.nan, 0, 1)
    )
    for each in zero, one:
        assert (each.low, each.high) == pytest.approx(
            (others.low * 0.75, others.high * 0.75 + 0.25)
        )


def test_a_weighted_average_allows_for_the_weight_of_a_stand_in():
    true = np.arange(400) % 2
    found = ours.precision_score(true, 0 * true, average="weighted", zero_division=0)
    # It is the square of the share of class 0.
    assert found.low <= ss.proportion(200, 400).low ** 2 + 1e-3


@pytest.mark.parametrize(
    ("function", "answers", "options"),
    [
        (ours.f1_score, np.roll(PREDICTED, 3), {"labels": [2, 0], "average": "macro"}),
        (ours.precision_score, np.roll(PREDICTED, 3), {"labels": [2, 0], "average": "weighted"}),
        (ours.f1_score, np.roll(PREDICTED, 3), {"labels": [2, 0], "average": "micro"}),
        (ours.roc_auc_score, SCORES[::-1], {"multi_class": "ovo", "average": "weighted"}),
    ],
)
def test_averages_of_its_own_are_as_wide_as_the_jackknife_says(function, answers, options):
    kinds = np.concatenate([np.flatnonzero(code == TRUE)[: 2 + code] for code in range(4)])
    true, answers = np.tile(TRUE[kinds], 500), np.concatenate([answers[kinds]] * 500)
    found = function(true, answers, **options)
    without = [
        function(np.delete(true, row), np.delete(answers, row, axis=0), **options)
        for row in range(len(kinds))
    ]
    error = np.sqrt((len(true) - 1) * np.var(without))
    assert found.high - found.low == pytest.approx(2 * 1.96 * error, rel=0.03)
