"""Default intervals of areas and losses against the recipes, worked out row by row."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from support import recipes
from support.recipes import one_more_row, paired_test, placement_terms, precision_terms
from support.reports import Z, limits
from support.samples import draw

import surescore as ss


def scored(positives, negatives, digits):
    truth = np.arange(positives + negatives) < positives
    return truth, (np.random.default_rng(positives).normal(size=len(truth)) + truth).round(digits)


@pytest.fixture(
    params=[(12, 30, 0), (12, 30, 9), (30, 5, 1), (1, 9, 1), (9, 1, 1), (2, 2, 0)], ids=str
)
def rows(request):
    return scored(*request.param)


@pytest.mark.parametrize(("m", "low"), [(1, 0.0358), (3, 0.3579), (15, 0.8413), (50, 0.9506)])
def test_check_values_of_a_perfect_ranking(m, low):
    truth = [1] * m + [0] * 60
    assert limits(ss.evaluate(truth, y_score=truth)["roc_auc"]) == pytest.approx((low, 1), abs=5e-5)


def test_roc_auc(rows):
    (t, terms), m = placement_terms(*rows), min(rows[0].sum(), (~rows[0]).sum())
    v = terms @ terms * (m / (m + 1)) ** 2
    found = ss.evaluate(rows[0], y_score=rows[1], metrics="roc_auc")["roc_auc"]
    assert limits(found) == pytest.approx(
        one_more_row(t, v, -t / (m + 1), (1 - t) / (m + 1), a=0.5)
    )


def test_average_precision(rows):
    (t, terms), m = precision_terms(*rows), rows[0].sum()
    found = ss.evaluate(rows[0], y_score=rows[1], metrics="average_precision")["average_precision"]
    assert limits(found) == pytest.approx(
        one_more_row(t, terms @ terms, -t / (m + 1), (1 - t) / (m + 1))
    )


def test_newcombes_limits_solve_his_equation():
    truth, scores = scored(12, 30, 1)
    found = ss.evaluate(truth, y_score=scores, metrics="roc_auc", method="newcombe")["roc_auc"]
    for x in limits(found):
        variance = x * (1 - x) / (12 * 30) * (1 + (42 / 2 - 1) * ((1 - x) / (2 - x) + x / (1 + x)))
        assert abs(found - x) == pytest.approx(Z * np.sqrt(variance))


@pytest.mark.parametrize("alike", [False, True])
def test_grouped_roc_auc(alike):
    sample = draw(2, "grouped")
    t, terms = placement_terms(sample.truth == 1, sample.scores["a"])
    if alike:
        sample = replace(sample, groups=2 * (sample.groups % 7) + (terms > 0))
    group, sides = (
        np.unique(sample.groups, return_inverse=True)[1],
        [sample.truth == c for c in (0, 1)],
    )
    leverage = np.max([np.bincount(group, side) / side.sum() for side in sides], axis=0)
    effects, g = np.bincount(group, terms) / (1 - leverage), len(leverage)
    by_row, effects = terms @ terms, effects * np.sqrt(1 - 1 / g)
    strata = [(side, -t / (side.sum() + 1), (1 - t) / (side.sum() + 1)) for side in sides]
    v = recipes.full_variance(sample, strata, by_row, effects)
    *d, _ = recipes.pseudo_observation(sample, strata, t, (0, 1), by_row, v, q=0.4)
    m, holding = min(side.sum() for side in sides), min(len(set(group[side])) for side in sides)
    v, df = v * (m / (m + 1)) ** 2, min(g - 1, 2 * holding - 2)
    expected = one_more_row(t, v, *d, a=0.5, tail=recipes.tail(df))
    assert limits(sample.evaluate(metrics="roc_auc")["roc_auc"]) == pytest.approx(expected)


@pytest.mark.parametrize("caught_out", [False, True])
def test_losses(caught_out):
    sample = draw(2)
    p = sample.scores["a"]
    truth = sample.truth if caught_out else (p > 0.5).astype(int)
    report, n = (
        ss.evaluate(truth, y_score=p, metrics=["brier", "absolute_loss", "log_loss"]),
        len(p),
    )
    log_loss = -np.log(np.where(truth, p, 1 - p))
    worst = max(log_loss.max(), -np.log(np.minimum(p, 1 - p)).mean())
    for metric, loss, largest, law in [
        ("brier", (p - truth) ** 2, 1, "beta"),
        ("absolute_loss", abs(p - truth), 1, "beta"),
        ("log_loss", log_loss, worst, "gamma"),
    ]:
        t = loss.mean()
        v = ((loss - t) ** 2).sum() / (n + 1) ** 2
        expected = one_more_row(t, v, -t / (n + 1), (largest - t) / (n + 1), law=law)
        assert limits(report[metric]) == pytest.approx(expected), metric


def test_brier_of_many_classes_runs_to_two():
    sample = draw(4)
    loss = ((sample.scores["a"] - np.eye(4)[sample.truth]) ** 2).sum(1)
    t, n = loss.mean(), len(loss)
    v = ((loss - t) ** 2).sum() / (n + 1) ** 2
    expected = one_more_row(t, v, -t / (n + 1), (2 - t) / (n + 1), span=(0, 2))
    assert limits(sample.evaluate(metrics="brier")["brier"]) == pytest.approx(expected)


def brier_terms(truth, scores):
    loss = (scores - truth) ** 2
    return loss.mean(), (loss - loss.mean()) / np.sqrt(len(loss) * (len(loss) - 1))


@pytest.mark.parametrize("noise", [0.001, 0.1, 1])
@pytest.mark.parametrize(
    ("metric", "parts", "share", "few"),
    [
        ("roc_auc", placement_terms, 0.6, 16),
        ("average_precision", precision_terms, 1, 10),
        ("brier", brier_terms, 0.5, 5),
    ],
)
def test_a_difference_of_scores(metric, parts, share, few, noise):
    truth, first = scored(30, 50, 9)
    second = first + noise * np.random.default_rng(1).normal(size=len(truth))
    scores = {"a": expit(first), "b": expit(second)}
    (t_a, a), (t_b, b) = (parts(truth, each) for each in scores.values())
    v, gap = (a - b) @ (a - b), 1 / (81 if metric == "brier" else 31)
    unseen = share * min(max(np.sqrt(v / (a @ a + b @ b)), few / 30), 1) * gap
    step = max(unseen, 0.6 * np.abs(a - b).max())
    found = ss.compare(truth, y_score=scores, metrics=metric).get(metric, "b", "a")
    assert (*limits(found), found.p_value) == pytest.approx(paired_test(t_b - t_a, v, -step, step))
