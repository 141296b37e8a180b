"""How many rows a question needs."""

from collections.abc import Callable
from math import ceil

from scipy.special import ndtri

from surescore.inference.distributions import normal_quantile

MOST_ROWS = 10**15


def growth_to_detect(value: float, error: float, level: float, power: float = 0.8) -> float:
    """By what factor a sample must grow to show a true difference as large as the one seen."""
    return ((normal_quantile(level) + float(ndtri(power))) * error / value) ** 2


def fewest_rows(suffices: Callable[[float], bool]) -> int | None:
    """The least number of rows that is enough, or None if it is past all reason."""
    too_few, enough = 1, 2
    while not suffices(enough):
        too_few, enough = enough, 2 * enough
        if too_few > MOST_ROWS:
            return None
    while enough - too_few > 1:
        middle = ceil((too_few + enough) / 2)
        too_few, enough = (too_few, middle) if suffices(middle) else (middle, enough)
    return enough
