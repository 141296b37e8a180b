"""How many rows a question needs."""

from bisect import bisect_left
from collections.abc import Callable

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
    return bisect_left(range(enough), True, too_few + 1, key=suffices)
