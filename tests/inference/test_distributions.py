import numpy as np
import pytest
from scipy import special, stats

from surescore.inference.distributions import beta_quantile, confidence


@pytest.mark.parametrize(("tail", "within"), [(0.025, 5e-3), (1e-6, 5e-2)])
@pytest.mark.parametrize("small", [0.25, 1, 30, 1e3, 1e6, 9e6])
@pytest.mark.parametrize("large", [9.9e6, 1.1e7, 1e9, 1e15])
def test_beta_quantiles_of_huge_shapes_invert_the_distribution(small, large, tail, within):
    """Either tolerance is about a hundredth of a standard deviation, or less."""
    quantile = beta_quantile(np.array([small]), np.array([large]), tail)
    assert special.betainc(small, large, quantile) == pytest.approx(tail, rel=within)
    if large < 1e15:  # Or doubles are too coarse near 1.
        quantile = beta_quantile(np.array([large]), np.array([small]), tail)
        assert special.betainc(large, small, quantile) == pytest.approx(tail, rel=within)


@pytest.mark.parametrize("shape", [1e8, 1e12, 1e15])
def test_beta_quantiles_of_two_huge_shapes_are_normal(shape):
    quantile = beta_quantile(np.array([shape]), np.array([3 * shape]), 0.025)
    assert (quantile - 0.25) / np.sqrt(3 / 16 / (4 * shape)) == pytest.approx(-1.96, abs=1e-3)


def test_a_beta_law_without_spread_stands_beside_a_plain_one():
    quantiles = beta_quantile(np.array([1e30, 2]), np.array([1e30, 5]), 0.025)
    assert quantiles == pytest.approx([0.5, stats.beta.ppf(0.025, 2, 5)])


@pytest.mark.parametrize("df", [1, 9, np.inf])
def test_few_degrees_of_freedom_move_the_tail_out(df):
    sure = confidence(0.9, df)
    assert sure.quantile == pytest.approx(stats.t.isf(0.05, df))
    assert sure.tail == pytest.approx(stats.norm.sf(sure.quantile))
