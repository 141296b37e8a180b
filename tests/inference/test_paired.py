import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

import surescore
from surescore.inference import differences
from surescore.inference.bootstrap import percentile_test
from surescore.inference.classic.tests import mcnemar_variants
from surescore.inference.default.paired import one_more_row_test
from surescore.inference.distributions import confidence
from surescore.inference.multiplicity import holm
from surescore.inference.power import fewest_rows


@given(st.lists(st.sampled_from([0, 0.001, 0.02, 0.3, 1, np.nan]), max_size=7))
def test_holm_steps_down_and_skips_undefined_tests(p_values):
    p_values = np.array([0.02, *p_values])
    tested, expected = ~np.isnan(p_values), np.full(len(p_values), np.nan)
    ranked = np.sort(p_values[tested])
    steps = np.maximum.accumulate(ranked * np.arange(len(ranked), 0, -1)).clip(0, 1)
    expected[tested] = steps[ranked.searchsorted(p_values[tested])]
    assert holm(p_values) == pytest.approx(expected, nan_ok=True)


def test_holm_adjusts_each_column_on_its_own():
    p_values = np.random.default_rng(0).random((5, 2)) / 4
    expected = [multipletests(column, method="holm")[1] for column in p_values.T]
    assert pytest.approx(np.array(expected)) == holm(p_values).T


@pytest.mark.parametrize("counts", [(0, 1), (3, 9), (40, 41), (500, 380), (1000, 0)])
def test_mcnemars_exact_test_is_the_binomial(counts):
    expected = stats.binomtest(counts[0], sum(counts)).pvalue
    _, p_value = mcnemar_variants(*np.array(counts, float))["mcnemar_exact"]
    assert p_value == pytest.approx(expected, rel=1e-9, abs=0)


@given(*[st.integers(-50, 50)] * 2, *[st.integers(0, 30)] * 3, st.integers(0, 12))
def test_the_default_test_agrees_with_its_interval(value, bias, error, down, up, differing):
    parts = (np.array([each / 100]) for each in (value, error**2 / 100 + 1e-4, -down, up, bias))
    tested = one_more_row_test(*parts, confidence(0.9, 7))
    tested = differences.at_least_sign_test(tested, differing, 0.9)
    assert tested.low <= value / 100 <= tested.high
    assert (tested.p_value < 0.1) == (tested.low > 0 or tested.high < 0)


@pytest.mark.parametrize("units", [8, 1000])
@pytest.mark.parametrize("size", [100, 2000])
def test_the_percentile_test_agrees_with_its_interval(units, size):
    values = np.linspace(-4, 4, 801)
    draws = values + np.random.default_rng(0).normal(size=(size, 1))
    tested = percentile_test(values, draws, units, 0.95)
    tested = differences.with_p_at_least(tested, tested.p_value, 0.95)
    assert ((tested.p_value < 0.05) == ((tested.low > 0) | (tested.high < 0))).all()


def test_percentiles_leave_out_undefined_draws():
    draws = np.r_[np.linspace(0, 1, 2001), np.full(500, np.nan)][:, None]
    tested = percentile_test(np.array([0.5]), draws, 10**6, 0.95)
    assert (tested.low[0], tested.high[0]) == pytest.approx((0.025, 0.975), abs=1e-3)


@pytest.mark.parametrize("needed", [2, 3, 1024, 1025, 10**9 + 7, 10**17])
def test_fewest_rows_is_exact_or_gives_up(needed):
    assert fewest_rows(lambda rows: rows >= needed) == (needed if needed < 10**15 else None)


@pytest.mark.parametrize("heaviest", [1, 1e9])
def test_a_share_against_other_numbers_does_not_depend_on_their_order(heaviest):
    random = np.random.default_rng(0)
    columns = [("passed", 1.0 * (random.random(30) < 0.8)), ("graded", random.random(30))]
    weight = np.append(heaviest, np.ones(29))
    one, other = (
        surescore.means(dict(each), sample_weight=weight).entries[-1].estimate
        for each in (columns, columns[::-1])
    )
    expected = -other.high, -other.low, other.p_value
    assert (one.low, one.high, one.p_value) == pytest.approx(expected)
