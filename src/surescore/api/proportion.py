"""The interval of x out of n."""

import numpy as np

from surescore.errors import InputError
from surescore.inference.classic.proportions import NAMED_METHODS, named_share_interval
from surescore.inference.default.limits import Count, proportion_limits
from surescore.inference.distributions import confidence
from surescore.inputs.options import checked_choice
from surescore.pipeline import checks
from surescore.results import Estimate


@np.errstate(all="ignore")
def proportion(x: float, n: float, *, level: float = 0.95, method: str = "auto") -> Estimate:
    """The share `x / n`, with its interval.

    `method` is "auto", "classic" (which is "wilson"), "clopper_pearson", "jeffreys" or "wald".

    >>> share = proportion(27, 30)
    >>> round(share.low, 4), round(share.high, 4)
    (0.7456, 0.975)
    """
    sure = confidence(checks.checked_share("level", level))
    method = checked_choice("method", method, ("auto", "classic", *NAMED_METHODS))
    x, n = checks.checked_number("x", x), checks.checked_number("n", n)
    if not (0 <= x <= n and x.is_integer() and n.is_integer()):
        raise InputError(
            f"x and n must be whole numbers with 0 <= x <= n, not {x:g} and {n:g}. Give how many "
            "were hits, then how many there were in all."
        )
    if n == 0:
        return Estimate(np.nan, level=level, reason="n is 0")
    sides = np.array([[x], [n - x]])
    count = Count(sides, sides, np.ones((2, 1)))
    if method == "auto":
        low, high, name = proportion_limits(count, sure)
    else:
        low, high, name = named_share_interval(count, sure, method.replace("classic", "wilson"))
    return Estimate(x / n, low[0], high[0], level=level, method=name, n=int(n))
