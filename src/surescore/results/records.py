"""The rows of a report."""

from typing import NamedTuple, TypeAlias

from surescore.aliases import Label
from surescore.results.estimate import Estimate, negated

Slice: TypeAlias = tuple[tuple[str, Label | None], ...]
"""(column, value) pairs; none for all rows. A value of None is the slice of missing values."""

_OPPOSITES = {"better": "worse", "worse": "better", "higher": "lower", "lower": "higher"}


class Entry(NamedTuple):
    """An estimate and what it is of. With `versus`, it is `model` minus `versus`."""

    metric: str
    model: str | None
    estimate: Estimate
    versus: str | None = None
    label: Label | None = None
    slice: Slice = ()
    outcome: str | None = None
    """For a difference: "better", "worse", "higher", "lower", "can't tell" or "equal"."""

    @property
    def is_win_rate(self) -> bool:
        """Whether it is the chance that `model` beats `versus`, and no difference."""
        return self.versus is not None and self.estimate.chance is not None

    def reversed(self) -> "Entry":
        """The same difference, as `versus` minus `model`."""
        return self._replace(
            model=self.versus,
            versus=self.model,
            estimate=negated(self.estimate),
            outcome=_OPPOSITES.get(self.outcome or "", self.outcome),
        )


class Test(NamedTuple):
    """A test that has no estimate of its own, such as Friedman's."""

    name: str
    metric: str | None
    statistic: float
    df: float | tuple[float, float] | None
    p_value: float
    model: str | None = None
    versus: str | None = None
    slice: Slice = ()
    p_adjusted: float | None = None


class Rule(NamedTuple):
    """How one model fared under one rule of `require`: "pass", "fail" or "undecided"."""

    rule: str
    model: str | None
    status: str


def slice_text(pairs: Slice) -> str:
    """`site=north & sex=(missing)`."""
    return " & ".join(f"{name}={'(missing)' if value is None else value}" for name, value in pairs)
