from math import isnan

import pytest
from statsmodels.stats.proportion import proportion_confint
from support.recipes import exact_share
from support.reports import limits

import surescore as ss

THEIR_NAMES = {"classic": "wilson", "clopper_pearson": "beta", "wald": "normal"}


@pytest.mark.parametrize("method", ["classic", "wilson", "clopper_pearson", "jeffreys", "wald"])
@pytest.mark.parametrize(("x", "n"), [(0, 1), (0, 9), (1, 9), (27, 30), (30, 30), (4000, 10**6)])
def test_named_methods_equal_statsmodels(x, n, method):
    low, high = proportion_confint(x, n, 0.1, THEIR_NAMES.get(method, method))
    found = ss.proportion(x, n, level=0.9, method=method)
    assert limits(found) == pytest.approx((low if x else 0, high if x < n else 1))
    assert (found, found.n, found.level) == (x / n, n, 0.9)


@pytest.mark.parametrize(("x", "n"), [(0, 1), (1, 1), (3, 9), (30, 30)])
def test_the_default_lies_between_jeffreys_and_clopper_pearson(x, n):
    assert limits(ss.proportion(x, n)) == pytest.approx(exact_share(x, n))


def test_no_rows_give_no_proportion():
    assert isnan(ss.proportion(0, 0))
    assert ss.proportion(0, 0).reason == "n is 0"


@pytest.mark.parametrize(("x", "n"), [(5, 4), (-1, 4), (0.9, 100), (1, float("inf")), ("1", 2)])
def test_impossible_counts_are_refused(x, n):
    with pytest.raises(ss.InputError, match="must be"):
        ss.proportion(x, n)
