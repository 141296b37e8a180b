"""Numbers in as many digits as their intervals justify."""

from collections.abc import Iterable
from math import floor, isfinite, isnan, log10

from surescore.results import Estimate
from surescore.results.estimate import EXACT

IN_FULL = 99
"""A number of decimals that stands for all that it takes to give back the same float."""
_MOST_DECIMALS = 8
_LARGEST_PLAIN = 1e13


def decimals(estimate: Estimate, width_digits: int = 2) -> int:
    """The decimals that show the interval's width in `width_digits` significant digits."""
    low, high = estimate.low, estimate.high
    size, width = abs(estimate) if isfinite(estimate) else 0.0, high - low
    if not (isfinite(width) and width > 0):
        if isnan(width) and estimate.is_integer() and estimate.method != EXACT:
            return 0  # A count, such as the rows that a study needs.
        return max(2 - floor(log10(size)), 0) if size else 2
    least = 0 if max(size, width) >= 100 else 1 if size >= 10 else 2
    places = max(width_digits - 1 - floor(log10(width)), least)
    ends = [round(end, places) for end in (low, high) if end != estimate]
    return places + (round(estimate, places) in ends)  # Or it would seem to lie on its limit.


def shared_decimals(estimates: Iterable[Estimate], width_digits: int = 2) -> int:
    """One number of decimals for estimates that are read against each other: their median."""
    each = sorted(decimals(one, width_digits) for one in estimates if isfinite(one))
    return each[len(each) // 2] if each else 2


def number(value: float, places: int, *, signed: bool = False) -> str:
    """The value in `places` decimals, or more where rounding would make it 0 or 1.

    >>> number(0.8361, 2), number(0.9996, 2), number(0.99999, 2), number(0.0004, 2, signed=True)
    ('0.84', '0.9996', '>0.99', '+0.0004')
    """
    sign = "+" if signed else ""
    if not isfinite(value):
        return "undefined" if isnan(value) else f"{value:{sign}}"
    if places == IN_FULL:
        return repr(float(value))
    if abs(value) >= _LARGEST_PLAIN:
        return f"{value:{sign}.7g}"
    if places > _MOST_DECIMALS and 0 < abs(value) < 1e-4:
        return f"{value:{sign}.{min(max(floor(log10(abs(value))) + places, 1), 6)}e}"
    places = min(places, 15)
    rounded = round(value, places)
    gap = abs(value - rounded)
    # The smallest gaps are the arithmetic's own rounding, not a property of the data.
    if rounded in (-1, 0, 1) and gap > 10.0 ** -(places + 11):
        if rounded == 0:
            return f"{value:{sign}.1g}"
        if 0 < value < 1 and gap < 10.0 ** -(places + 2) and not signed:
            return f">{1 - 10.0**-places:.{places}f}"
        while round(value, places) == rounded:
            places += 1
    return f"{value:{sign},.{places}f}" if rounded else f"{0:.{places}f}"


def limits(estimate: Estimate, places: int, *, signed: bool = False) -> str:
    """`(0.79, 0.87)`, or nothing if there is no interval."""
    if isnan(estimate.low) and isnan(estimate.high):
        return ""
    low, high = (number(end, places, signed=signed) for end in (estimate.low, estimate.high))
    return f"({low}, {high})"


def with_limits(
    estimate: Estimate, places: int | None = None, *, signed: bool = False
) -> tuple[str, str]:
    """The value and its limits, in its neighbours' digits unless they are on another scale."""
    own = decimals(estimate)
    if places is None or not (places == IN_FULL or own - 2 <= places <= own + 1):
        places = own
    return number(estimate, places, signed=signed), limits(estimate, places, signed=signed)


def with_interval(estimate: Estimate, places: int | None = None, *, signed: bool = False) -> str:
    """`0.84 (0.79, 0.87)`."""
    return " ".join(with_limits(estimate, places, signed=signed)).rstrip()


def in_full(threshold: float | None) -> str:
    """Every digit, so that a printed threshold gives back exactly its counts."""
    return "" if threshold is None else number(threshold, IN_FULL)


def degrees_of_freedom(df: float | tuple[float, float] | None) -> str:
    parts = df if isinstance(df, tuple) else () if df is None else (df,)
    return ", ".join(f"{part:.1f}".removesuffix(".0") for part in parts)


def no_skill(chance: float | None, places: int) -> str:
    """The no-skill value, if there is one. A value that holds by definition needs no zeros."""
    if chance is None:
        return ""
    if round(chance, 14) in (0, 0.5, 1):
        return f"{chance + 0.0:g}"
    return number(chance, max(places, 2 * (abs(chance) < 1000)))


def p_value(p: float | None, level: float) -> str:
    """Two digits, or more where rounding would put it on the line of significance."""
    if p is None or isnan(p):
        return ""
    if p < 0.001:
        return "<0.001"
    if p > 0.99:
        return "1" if p >= 1 else ">0.99"
    places, alpha = 2 if p >= 0.1 else 3, round(1 - level, 12)
    while round(p, places) == alpha != p and places < _MOST_DECIMALS:
        places += 1
    return f"{p:.{places}f}"


def percent(share: float) -> str:
    """A percentage that is 0% or 100% only if it is exactly that."""
    if share in (0, 100):
        return f"{share:.0f}%"
    return "<0.1%" if share < 0.05 else ">99.9%" if share >= 99.95 else f"{share:.1f}%"


def level_percent(level: float) -> str:
    """`95%` for 0.95."""
    return f"{100 * level:.10g}%"
