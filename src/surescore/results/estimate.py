"""A number that carries its interval."""

from functools import partial
from math import isnan, nan
from typing import Any, NoReturn, Self

_Details = tuple[
    float, float, float, str | None, int, float | None, float | None, float | None, str | None
]
DETAILS = ("low", "high", "level", "method", "n", "chance", "p_value", "p_adjusted", "reason")
EXACT = "population"
"""The method of a value that needs no interval, as the rows are all there is."""


class Estimate(float):
    """An immutable float with a confidence interval.

    It formats, compares and pickles as the plain number; only `repr` shows the interval. An
    undefined estimate is NaN, limits too, and `reason` says why.

    >>> recall = Estimate(0.6, 0.2307, 0.8824, method="wilson", n=5)
    >>> f"{recall:.0%}", recall.low
    ('60%', 0.2307)
    >>> recall
    Estimate(value=0.6, low=0.2307, high=0.8824, level=0.95, method='wilson', n=5)
    """

    # One tuple, not nine attributes: a report on many classes builds tens of thousands.
    __slots__ = ("_details",)
    _details: _Details

    def __new__(
        cls,
        value: float,
        low: float = nan,
        high: float = nan,
        *,
        level: float = 0.95,
        method: str | None = None,
        n: int = 0,
        chance: float | None = None,
        p_value: float | None = None,
        p_adjusted: float | None = None,
        reason: str | None = None,
    ) -> Self:
        self = float.__new__(cls, value)
        if isnan(self):
            low = high = nan
        _set_details(
            self,
            (
                float(low),
                float(high),
                float(level),
                method,
                int(n),
                # NaN becomes None, as it does on the way through JSON.
                None if chance is None or isnan(chance) else float(chance),
                None if p_value is None or isnan(p_value) else float(p_value),
                None if p_adjusted is None or isnan(p_adjusted) else float(p_adjusted),
                reason,
            ),
        )
        return self

    @property
    def value(self) -> float:
        """The estimate as a plain float."""
        return float(self)

    @property
    def low(self) -> float:
        """The lower limit of the interval."""
        return self._details[0]

    @property
    def high(self) -> float:
        """The upper limit of the interval."""
        return self._details[1]

    @property
    def level(self) -> float:
        """The confidence level, such as 0.95."""
        return self._details[2]

    @property
    def method(self) -> str | None:
        """How the interval was computed."""
        return self._details[3]

    @property
    def n(self) -> int:
        """How many rows the estimate rests on."""
        return self._details[4]

    @property
    def chance(self) -> float | None:
        """What a model with no skill would score."""
        return self._details[5]

    @property
    def p_value(self) -> float | None:
        """For a difference, the two-sided p-value against there being none."""
        return self._details[6]

    @property
    def p_adjusted(self) -> float | None:
        """The p-value after Holm's adjustment for the number of pairs."""
        return self._details[7]

    @property
    def reason(self) -> str | None:
        """Why the estimate is undefined."""
        return self._details[8]

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("An Estimate cannot be changed.")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("An Estimate cannot be changed.")

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **details(self)), (self.value,)

    def __str__(self) -> str:
        return float.__repr__(self)

    def __repr__(self) -> str:
        parts = [
            f"{name}={_short(part) if isinstance(part, float) else repr(part)}"
            for name, part in {"value": self.value, **details(self)}.items()
            if part is not None
        ]
        return f"Estimate({', '.join(parts)})"


_set_details = vars(Estimate)["_details"].__set__


def unchecked(value: float, details: _Details) -> Estimate:
    """The quick way to make one, from `DETAILS` that are already as it would hold them."""
    estimate = float.__new__(Estimate, value)
    _set_details(estimate, details)
    return estimate


def details(estimate: Estimate) -> dict[str, Any]:
    """All but the value, as the keywords that `Estimate` takes."""
    return dict(zip(DETAILS, estimate._details, strict=True))


def lead(of_pair: Estimate) -> float:
    """How far a difference is above 0, or a win rate above its `chance` of one half."""
    return of_pair - (of_pair.chance or 0.0)


def negated(difference: Estimate) -> Estimate:
    """The same difference, or win rate, taken the other way round."""
    total = 2 * (difference.chance or 0.0)  # Subtracting from 0.0 never gives -0.0.
    limits: dict[str, Any] = {"low": total - difference.high, "high": total - difference.low}
    return Estimate(total - difference, **(details(difference) | limits))


def _short(number: float) -> str:
    """Six digits, or all of them where six would pass for a whole number."""
    text = f"{number:.6g}"
    return repr(number) if float(text).is_integer() else text
