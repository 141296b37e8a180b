"""The confidence sequence, against its check values and Robbins' mixture by quadrature."""

import numpy as np
import pytest
from scipy import integrate, stats

from surescore.inference.anytime import ONLY_LOOK, Look


def test_the_check_value():
    assert Look(100 / 500).quantile(0.95) == pytest.approx(3.36389, abs=1e-5)


@pytest.mark.parametrize(("rows", "z"), [(60, 4.5), (500, 3.1), (20_000, 4.0)])
def test_a_p_value_is_one_over_the_mixed_likelihood_ratio(rows, z):
    prior = stats.norm(0, np.sqrt(7.93616 / 500))
    ratio, _ = integrate.quad(
        lambda mean: np.exp(mean * z * rows**0.5 - rows * mean**2 / 2) * prior.pdf(mean),
        *(z + np.array([-9, 9])) / rows**0.5,
    )
    found = Look(rows / 500).p_value(np.array(2 * stats.norm.sf(z)))
    assert found == pytest.approx(1 / ratio, rel=1e-3)


@pytest.mark.parametrize("progress", [1e-6, 0.004, 0.03, 1, 1e6])
@pytest.mark.parametrize("level", [0.8, 0.95, 0.999])
def test_a_p_value_reaches_the_error_allowed_just_where_the_limit_does(progress, level):
    look = Look(progress)
    assert level < look.level(level) < 1
    assert look.p_value(np.array(1 - look.level(level))) == pytest.approx(1 - level, rel=2e-3)


def test_p_values_keep_their_ends_and_gaps():
    found = Look(0.5).p_value(np.array([0.0, 1.0, np.nan]))
    np.testing.assert_array_equal(found, [0, 1, np.nan])


def test_a_chi_squared_test_allows_for_its_degrees_of_freedom():
    steps = np.random.default_rng(0).normal(size=(2000, 100, 4)).cumsum(axis=1)
    looks = np.arange(1, 101)
    statistic = (steps**2).sum(axis=2) / looks
    at = (statistic * looks / (looks + 1.26) - 4 * np.log1p(looks / 1.26)).argmax(axis=1)
    plain = stats.chi2.sf(statistic[np.arange(2000), at], 4)
    assert 0.005 < np.mean(Look(looks[at] / 10).p_value(plain, 4) < 0.05) < 0.05


@pytest.mark.parametrize("progress", [0.02, 1, 50])
def test_growth_allows_for_the_margin_at_the_later_size(progress):
    look = Look(progress)
    growth = look.growth_to_detect(-0.01, 0.01, 0.95)
    later = Look(progress * growth).quantile(0.95)
    assert stats.norm.cdf(growth**0.5 - later) == pytest.approx(0.8, abs=0.02)
    halved = look.growth_to_halve(0.95)
    margin = Look(progress * halved).quantile(0.95) / halved**0.5
    assert margin == pytest.approx(look.quantile(0.95) / 2, rel=0.01)


def test_a_single_look_changes_nothing():
    assert ONLY_LOOK.level(0.9) == 0.9
    assert ONLY_LOOK.p_value(np.array(0.3)) == 0.3
    assert ONLY_LOOK.growth_to_halve(0.95) == 4
