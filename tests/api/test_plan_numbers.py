"""Sample sizes for numbers, against samples of the planned size."""

import numpy as np
import pytest
from support.reading import refused

import surescore as ss

# What a model gets whose errors have this deviation, when the truth's is 1.
VALUES = {
    "mae": lambda spread: spread * np.sqrt(2 / np.pi),
    "rmse": lambda spread: spread,
    "mse": lambda spread: spread**2,
    "r2": lambda spread: 1 - spread**2,
    "pearson": lambda spread: np.sqrt(1 - spread**2),
}
A, B, CORRELATION = 0.6, 0.55, 0.7


def sample(rows, seed):
    """Each model's errors are unrelated to its predictions."""
    shared = CORRELATION * A * B
    covariance = [[1, A**2, B**2], [A**2, A**2, shared], [B**2, shared, B**2]]
    y, a, b = np.random.default_rng(seed).multivariate_normal([0, 0, 0], covariance, rows).T
    return y, {"a": y - a, "b": y - b}


@pytest.mark.parametrize("name", VALUES)
def test_a_sample_of_the_planned_size_has_the_margin(name):
    rows = int(ss.plan(name, expected=VALUES[name](A), margin=0.03)["rows"])
    samples = (sample(rows, seed) for seed in range(20))
    found = [ss.evaluate(y, p["a"], metrics=name, curves=False)[name] for y, p in samples]
    assert np.mean([each.high - each.low for each in found]) == pytest.approx(0.06, rel=0.05)


@pytest.mark.parametrize("name", VALUES)
def test_and_the_standard_error_that_gives_the_power(name):
    first, second = VALUES[name](A), VALUES[name](B)
    plan = ss.plan(name, expected=first, difference=second - first, correlation=CORRELATION)
    samples = (sample(int(plan["rows"]), seed) for seed in range(12))
    found = [ss.compare(*each, metrics=name).get(name, "b", versus="a") for each in samples]
    error = np.mean([each.high - each.low for each in found]) / 2 / 1.96
    assert abs(second - first) / error == pytest.approx(1.96 + 0.84, rel=0.05)


def test_any_unit_and_refusals():
    rows = [ss.plan("mae", expected=5 * unit, margin=unit)["rows"] for unit in (1e-12, 1, 1e9)]
    assert len(set(rows)) == 1
    with refused("prevalence is for classes"):
        ss.plan("mae", expected=5, margin=1, prevalence=0.1)
    with refused("out of this metric's reach"):
        ss.plan("rmse", expected=5, difference=-5)
    with refused("mean_error", "rmse"):
        ss.plan("mean_error", expected=0, margin=1)
