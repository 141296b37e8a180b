"""Equal steps between round numbers, on which rows are counted for a picture."""

from math import floor, log10


def round_step(least: float, size: float) -> tuple[int, int]:
    """The digit (1, 2, 5 or 10) and the power of ten of the least round step this long.

    Numbers of this `size` can still tell its edges apart.
    """
    least = max(least, 1e-14 * size, 1e-300)
    power = floor(log10(least))
    return next(each for each in (1, 2, 5, 10) if each * 10.0**power >= least * (1 - 1e-9)), power
