"""From our estimates to scikit-learn's numbers: other scales, and stand-ins for undefined values.

A stand-in is no measurement, so an interval allows for any value in its place.
"""

from math import isnan

from surescore.aliases import Bounds
from surescore.results import Estimate
from surescore.results.estimate import details

UNIT: Bounds = (0.0, 1.0)


def rescaled(estimate: Estimate, times: float, plus: float = 0.0) -> Estimate:
    """On another scale; `times` is positive."""
    rest = details(estimate)
    for name in ("low", "high", "chance"):
        rest[name] = None if rest[name] is None else rest[name] * times + plus
    return Estimate(estimate * times + plus, **rest)


def stand_in(value: float, reason: str | None, like: Estimate, bounds: Bounds = UNIT) -> Estimate:
    """A value given by convention, with the whole range for its interval."""
    return Estimate(value, *bounds, level=like.level, method="none", n=like.n, reason=reason)


def filled(estimate: Estimate, value: float, bounds: Bounds = UNIT) -> Estimate:
    """The estimate, or if it is undefined, this value."""
    return stand_in(value, estimate.reason, estimate, bounds) if isnan(estimate) else estimate


def blended(
    defined: Estimate, share: float, value: float, reason: str, bounds: Bounds = UNIT
) -> Estimate:
    """An average of which `share` is a stand-in `value`, for something within `bounds`.

    If the share is itself an `Estimate`, the limits allow for both of its own.
    """
    if isnan(defined):
        return stand_in(value, reason, defined)
    shares = (share.low, share, share.high) if isinstance(share, Estimate) else (share,)
    return Estimate(
        (1 - share) * defined + share * value,
        min((1 - each) * defined.low + each * bounds[0] for each in shares),
        max((1 - each) * defined.high + each * bounds[1] for each in shares),
        level=defined.level,
        method=defined.method,
        n=defined.n,
        reason=reason,
    )
