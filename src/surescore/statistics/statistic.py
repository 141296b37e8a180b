"""The record that every metric returns, and that `inference` turns into intervals and tests.

NaN stands for undefined, so all of this is used with NumPy's floating-point warnings off.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple, NoReturn, TypeAlias, TypeVar

import numpy as np

from surescore.aliases import Bounds, Floats, Ints
from surescore.summaries.design import Design, Strata
from surescore.summaries.influence import Influence
from surescore.summaries.model import Summaries
from surescore.summaries.pairs import Units

Part = TypeVar("Part")
Lazy: TypeAlias = Callable[[], Part]
"""A part that is worked out only when called for: a resample or a fold needs just the value."""


def once(find: Lazy[Part]) -> Lazy[Part]:
    """The function, cached after its first call. Far quicker to set up than `functools.cache`."""
    found: list[Part] = []

    def remembered() -> Part:
        if not found:
            found.append(find())
        return found[0]

    return remembered


def known(changes: Floats) -> Floats:
    """A change that leaves the statistic undefined counts as none."""
    return np.where(np.isfinite(changes), changes, 0.0)


Pairing = Literal["opposed", "whole", "scaled"]


class WorstCase(NamedTuple):
    """The furthest that one more row of typical weight could move a statistic, in each stratum."""

    fall: Floats
    """Components by strata, like `rise`."""
    rise: Floats
    strata: Strata
    pairing: Pairing = "scaled"
    """How the row can part two models: right for one and wrong for the other; by moving one in
    full; or, as scores differ by degrees, only so far as the models differ elsewhere."""
    extreme: bool = False
    """Whether it takes an extreme row, such as a positive below every negative, not any error."""
    dilution: Floats | float = 1.0
    """The factor by which the row shrinks the others' variance, if their influence omits that."""
    gap: Floats | None = None
    """How far it can part two models, if not as far as it can move one."""
    jump: float = 0.0
    """How far the value may leap when the row moves a threshold, which two models do not share."""
    lighter: Floats | None = None
    """For counts with weights, the change in each cell if one row were of the lightest class's."""


class Remainder(NamedTuple):
    """Error that the influence function misses, below and above the value."""

    fixed: tuple[Floats | float, Floats | float]
    quadratic: tuple[Floats | float, Floats | float] = (0.0, 0.0)
    """For each squared standard error, where the statistic is flat but curved."""


class Proportion(NamedTuple):
    """hits / (hits + misses), each a weighted count. Arrays have the hits, then the misses."""

    weight: Floats
    squared: Floats
    """The sum of squared weights."""
    one_row: Floats
    """What one more row of each stratum can add to `weight`."""
    is_binomial: bool = True
    """Whether each row is on one side, and all on a side count alike: as in F1, but not F2."""
    of_rows: bool = False
    """Whether it is a plain share of rows, as recall is and F1 is not."""
    hit_kinds: Floats | None = None
    """Which kinds of outcome are hits, if the truth alone decides which rows are counted."""


class Quotient(NamedTuple):
    """One proportion over another."""

    top: "Statistic"
    bottom: "Statistic"
    correlation: Lazy[Floats]


class Mapped(NamedTuple):
    """A monotone function of another statistic, and so of that one's limits."""

    inner: "Statistic"
    function: Callable[[Floats], Floats]
    compares_inner: bool = False
    """Whether two models are tested on the inner scale, where their difference is nearer normal."""


class AtConstraint(NamedTuple):
    """A metric at the threshold that just meets a constraint on another."""

    held: "Statistic"
    """The metric with the threshold held fixed."""
    shifts: Callable[[float], Floats]
    """Its changes at the thresholds that could be the right one, at a confidence level."""
    step: float
    """Half its largest step between neighbouring thresholds there."""


class Stack(NamedTuple):
    """Statistics of separate tasks, a component each. The stack itself has no influence."""

    parts: Sequence["Statistic"]


class Difference(NamedTuple):
    """`first` minus `second`, on the same rows."""

    first: "Statistic"
    second: "Statistic"
    differing: Lazy[Floats | float]
    """How many rows, or groups, could tell the two apart."""
    largest_effect: Lazy[Floats]
    """The most that any row seen does to the difference."""
    discordant: Lazy[tuple[Floats, Floats] | None]
    """Where McNemar's test applies, the rows that are a hit for only the first, and the second."""
    held: "Statistic | None" = None
    """The difference of the two statistics' `held`, for which the test must hold too."""


Form: TypeAlias = Proportion | Quotient | Mapped | AtConstraint | Stack | Difference


def _unknown() -> NoReturn:
    raise TypeError("This statistic has a value only.")


def _nothing() -> None:
    return None


@dataclass(slots=True)
class Statistic:
    """A metric's value on a sample, and how the rows move it.

    Arrays have one component, or one for each class. Nothing changes a statistic once it is made.
    """

    value: Floats
    bounds: Bounds
    source: Summaries
    influence: Lazy[Influence] = _unknown
    worst_case: Lazy[WorstCase] = _unknown
    bias: Lazy[float] = float
    remainder: Lazy[Remainder | None] = _nothing
    form: Lazy[Form | None] = _nothing
    """What it is built from, where an interval can use that."""
    units: Units = None
    by_row: Lazy[Floats] = _unknown
    """Each row's influence on a statistic of one component, for averaging it with others."""
    heavy_tail: bool = False
    """Whether a few rows may carry a value of 0 or more, so that a sample mostly falls short."""
    classic: Literal["delta", "delong", "jackknife", "katz", "t"] | None = "delta"
    """The textbook's name for the method that `classic_influence` serves; None if none is fit."""
    classic_influence: Lazy[Influence] = _unknown
    no_skill: Lazy[Floats | None] = _nothing
    """The value that a model with no skill would get."""
    rows: Floats | None = None
    """The rows that each value rests on, if not all."""
    classes: Ints | None = None
    """The class of each component, for a metric of one class against the rest."""
    left_out: Sequence[int] = ()
    """The classes that an average had to leave out."""
    freedom: float = inf
    """Its variance's degrees of freedom, if a few small strata leave fewer than the design has."""
    held: "Lazy[Statistic] | None" = None
    """Itself with a denominator that all models share taken as known."""

    @property
    def design(self) -> Design:
        return self.source.design

    @property
    def has_influence(self) -> bool:
        return self.influence is not _unknown

    @property
    def n(self) -> Floats:
        return np.zeros(len(self.value)) + self.design.n if self.rows is None else self.rows

    def chance(self) -> Floats:
        """The no-skill value, or NaN."""
        found = self.no_skill()
        return np.full(len(self.value), np.nan) if found is None else found
