"""The study's rivals, against scikit-learn, SciPy, statsmodels and brute force."""

import numpy as np
import pytest
from coverage_study import rivals
from coverage_study.scenario import Rows
from scipy import stats
from sklearn.metrics import accuracy_score, brier_score_loss, f1_score, roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar


def tied_rows(grouped, weighted, size=30):
    random = np.random.default_rng(1)
    truth = random.integers(2, size=size)
    scores = (0.3 * truth + 0.7 * random.random((3, size))).round(1)
    groups = random.permutation(size) % 7 if grouped else None
    weights = random.lognormal(size=size) if weighted else None
    return Rows(truth, scores, groups, weights, (scores >= 0.5).astype(int), scores**2)


@pytest.mark.parametrize(("grouped", "weighted"), [(True, True), (False, False)])
@pytest.mark.parametrize(
    ("metric", "function", "column"),
    [
        ("accuracy", accuracy_score, "flags"),
        ("f1", f1_score, "flags"),
        ("roc_auc", roc_auc_score, "scores"),
        ("brier", brier_score_loss, "forecasts"),
    ],
)
def test_leaving_one_out_is_measuring_again(metric, function, column, grouped, weighted):
    rows = tied_rows(grouped, weighted)
    unit = rows.groups if grouped else np.arange(30)

    def measured(kept):
        weights = rows.weights[kept] if weighted else None
        return function(rows.truth[kept], getattr(rows, column)[2, kept], sample_weight=weights)

    value, without = rivals.leave_one_out(metric, rows, 2)
    assert value == pytest.approx(measured(unit >= 0))
    assert without == pytest.approx([measured(unit != each) for each in np.unique(unit)])


def test_the_jackknife_of_a_mean_is_the_t_test():
    values = np.random.default_rng(0).normal(0.5, size=9)
    test = stats.ttest_1samp(values, 0)
    found = rivals.jackknife(values.mean(), (values.sum() - values) / 8, 0.9)
    assert found[1:] == pytest.approx([*test.confidence_interval(0.9), test.pvalue])


@pytest.mark.parametrize(("units", "error"), [(8, 1e-12), (40, 0.03), (500, 0.03)])
def test_the_swap_test_is_the_permutation_test(units, error):
    gaps = np.random.default_rng(0).integers(-3, 4, units) + units**-0.5
    test = stats.permutation_test(
        [gaps], np.sum, permutation_type="samples", n_resamples=4999, random_state=0
    )
    assert rivals.swap_test(gaps) == pytest.approx(test.pvalue, abs=error)


def test_plain_rows_get_mcnemar():
    rows = tied_rows(False, False, 80)
    right = rows.flags == rows.truth
    table = stats.contingency.crosstab(right[0], right[2]).count
    assert rivals.limits("accuracy", rows, 0.95)[2, 3] == pytest.approx(mcnemar(table).pvalue)


def test_plain_rows_get_delong():
    rows = tied_rows(False, False)
    positive, negative = (rows.scores[:, rows.truth == side] for side in (1, 0))
    wins = np.sign(positive[:, :, None] - negative[:, None]) / 2
    gaps = wins[2] - wins[0]
    error = np.hypot(stats.sem(gaps.mean(axis=0)), stats.sem(gaps.mean(axis=1)))
    expected = 2 * stats.norm.sf(abs(gaps.mean()) / error)
    assert rivals.limits("roc_auc", rows, 0.95)[2, 3] == pytest.approx(expected)
