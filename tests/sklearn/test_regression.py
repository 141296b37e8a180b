"""The drop-ins for numbers: scikit-learn's values, and intervals over several outputs."""

import warnings

import numpy as np
import pytest
from sklearn import metrics
from support.numbers import table
from support.reading import refused
from support.reports import limits, standard_error

import surescore as ss
from surescore import sklearn as ours

NAMES = {
    "mean_absolute_error": "mae",
    "mean_squared_error": "mse",
    "root_mean_squared_error": "rmse",
    "r2_score": "r2",
}
DATA = table()
Y = np.column_stack([DATA["y"], 3 * DATA["b"], DATA["w"]])
P = np.column_stack([DATA["a"], 3 * DATA["y"], DATA["w"] + DATA["n"] / 4])


@pytest.mark.parametrize("weights", [None, DATA["n"] - 1], ids=["plain", "weighted"])
@pytest.mark.parametrize("name", NAMES)
def test_values_are_scikit_learns(name, weights):
    averages = ["uniform_average", "raw_values", [0, 1, 3]]
    averages += ["variance_weighted", None] * (name == "r2_score")
    for multioutput in averages:
        for y, p in [(Y, P), (Y[:, :1], P[:, 0].tolist())][: 1 + isinstance(multioutput, str)]:
            found, expected = (
                getattr(module, name)(y, p, sample_weight=weights, multioutput=multioutput)
                for module in (ours, metrics)
            )
            assert np.shape(found) == np.shape(expected)
            assert found == pytest.approx(expected, rel=1e-12)
            for each in getattr(found, "estimates", [found]):
                assert each.low < each < each.high


@pytest.mark.parametrize("name", NAMES)
def test_the_interval_is_that_of_evaluate_also_for_an_output_given_twice(name):
    y, p, options = DATA["y"], DATA["a"], {"groups": DATA["g"], "level": 0.9}
    expected = limits(ss.evaluate(y, p, metrics=NAMES[name], **options)[NAMES[name]])
    assert limits(getattr(ours, name)(y, p, **options)) == pytest.approx(expected)
    twice = getattr(ours, name)(np.c_[y, y], np.c_[p, p], **options)
    assert limits(twice) == pytest.approx(expected, rel=0.03)


def test_the_variance_of_a_mean_over_outputs_is_the_bootstraps():
    random = np.random.default_rng(0)
    y = random.normal(size=(20_000, 2)) * [1, 1.5]
    p = y * [0.1, 1] + random.uniform(-0.3, 0.3, y.shape)
    found = ours.r2_score(y, p, multioutput="variance_weighted")
    squares, spread = ((p - y) ** 2).sum(1), ((y - y.mean(0)) ** 2).sum(1)
    draws = (random.integers(len(y), size=len(y)) for _ in range(400))
    expected = np.std([squares[rows].sum() / spread[rows].sum() for rows in draws])
    assert standard_error(found) == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize("force_finite", [True, False])
@pytest.mark.parametrize("multioutput", ["raw_values", "uniform_average", "variance_weighted"])
def test_a_truth_that_never_varies(multioutput, force_finite):
    y, p = [[2, 2, 1], [2, 2, 3], [2, 2, 4]], [[2, 2, 1], [2, 3, 2], [2, 2, 4]]
    options = {"multioutput": multioutput, "force_finite": force_finite}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        expected = metrics.r2_score(y, p, **options)
    assert ours.r2_score(y, p, **options) == pytest.approx(expected, nan_ok=True)
    assert limits(ours.r2_score([2, 2], [2, 2])) == (-np.inf, 1)


def test_bad_input():
    with pytest.warns(ss.SurescoreWarning, match="fewer than two"):
        assert np.isnan(ours.r2_score([1], [2]))
    for y, p, options, cause in [
        ([], [], {}, "no rows"),
        ([1, 2], [1], {}, "y_pred has 1"),
        ([1, np.nan], [1, 2], {}, "y_true holds nan at row 1"),
        (Y, P[:, :2], {}, "the same outputs"),
        (Y, P, {"multioutput": [1, 2]}, "2 weights, for 3 outputs"),
        (Y, P, {"multioutput": "variance_weighted"}, "multioutput cannot be"),
    ]:
        with refused(cause):
            ours.mean_absolute_error(y, p, **options)
