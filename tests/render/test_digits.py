from math import inf, nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surescore.render import digits
from surescore.results import Estimate


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((0.6, 0.2307, 0.8824), "0.60 (0.23, 0.88)"),
        ((0.83612, 0.7941, 0.8733), "0.836 (0.794, 0.873)"),
        ((0.836123, 0.83571, 0.83654), "0.83612 (0.83571, 0.83654)"),
        ((1, 0.6756, 1), "1.00 (0.68, 1.00)"),
        ((0.996, 0.8, 0.9999999), "0.996 (0.800, >0.999)"),
        ((0.003, 0.00002, 0.2), "0.003 (2e-05, 0.200)"),
        ((0.987, 0.85, 0.993), "0.987 (0.850, 0.993)"),
        ((1.002, 0.5, 1.9), "1.002 (0.50, 1.90)"),
        ((0.5, -1e-17, 1 - 2e-16), "0.50 (0.00, 1.00)"),
        ((12345.6, 11002.2, 13900.9), "12,346 (11,002, 13,901)"),
        ((3.14e-12, 2.5e-12, 3.8e-12), "3.1e-12 (2.5e-12, 3.8e-12)"),
        ((2.5e20, 1e20, 4e20), "2.5e+20 (1e+20, 4e+20)"),
        ((inf, 12.345, inf), "inf (12.35, inf)"),
        ((nan,), "undefined"),
        ((1537,), "1,537"),
        ((1.2534,), "1.25"),
    ],
)
def test_digits_follow_the_interval(numbers, text):
    estimate = Estimate(*numbers)
    places = digits.decimals(estimate)
    assert f"{digits.number(estimate, places)} {digits.limits(estimate, places)}".strip() == text


@given(
    st.sampled_from([-1, 0, 1]), st.floats(1e-10, 0.1), st.sampled_from([-1, 1]), st.integers(0, 6)
)
def test_only_zero_and_one_are_printed_as_zero_and_one(whole, gap, side, places):
    assert float(digits.number(whole + side * gap, places, signed=True)) != whole
    assert float(digits.number(whole, places, signed=True)) == whole


@pytest.mark.parametrize(
    ("p", "text"),
    [
        *[(0, "<0.001"), (1e-300, "<0.001"), (0.0123, "0.012"), (0.2951, "0.30")],
        *[(0.04996, "0.04996"), (0.0503, "0.0503"), (0.999, ">0.99"), (1, "1"), (None, "")],
    ],
)
def test_p_values(p, text):
    assert digits.p_value(p, 0.95) == text


def test_percentages():
    shares = (0, 0.001, 28.64, 99.99, 100)
    assert list(map(digits.percent, shares)) == ["0%", "<0.1%", "28.6%", ">99.9%", "100%"]
