"""Cutting numbers at their quartiles, into ranges whose names say exactly who is in them."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from surescore.aliases import Floats, Ints


def quartile_places(rows: float) -> Floats:
    places: Floats = np.floor((rows - 1) * np.array([0.25, 0.5, 0.75]))
    return places


def quartiles(distinct: Floats, rows: Floats | Ints) -> tuple[Ints, list[str]]:
    """Each sorted value's range, and the ranges' names. Ties can leave as few as two ranges."""
    reached = np.cumsum(rows)
    places = quartile_places(reached[-1])
    # A range ends with its quartile, as in pandas' qcut; but the largest value cannot end two.
    lasts = np.unique(np.searchsorted(reached, places, side="right").clip(max=len(distinct) - 2))
    lows, highs = distinct[np.append(0, lasts + 1)], distinct[np.append(lasts, -1)]
    return np.searchsorted(lasts, np.arange(len(distinct))), _range_names(lows, highs)


def _range_names(lows: Floats, highs: Floats) -> list[str]:
    """Long ends are rounded outward, to the fewest digits at which no two ranges touch."""
    ends = np.append(lows, highs)
    with np.errstate(over="ignore"):
        is_single = (ends.astype(np.float32) == ends).all() and (np.floor(ends) < ends).any()
    exact = [Decimal(str(np.float32(end) if is_single else end)) for end in ends]
    for digits in range(4, 18):
        low = [_rounded(end, digits, ROUND_FLOOR) for end in exact[: len(lows)]]
        high = [_rounded(end, digits, ROUND_CEILING) for end in exact[len(lows) :]]
        if all(below < above for below, above in zip(high, low[1:], strict=False)):
            break
    return [
        _text(start) if start == stop else f"{_text(start)} to {_text(stop)}"
        for start, stop in zip(low, high, strict=True)
    ]


def _rounded(number: Decimal, digits: int, direction: str) -> Decimal:
    if number == number.to_integral_value() or len(number.as_tuple().digits) <= 7:
        return number
    return Context(prec=max(digits, number.adjusted() + 1), rounding=direction).plus(number)


def _text(number: Decimal) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")
