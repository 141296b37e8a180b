"""Formulas on one class's counts: any NumPy expression, or a shape that has an exact interval."""

from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats

_KINDS = itemgetter(*range(6))  # Twice as quick as unpacking an array.


class Counts(NamedTuple):
    """One class against the rest. A lost row was answered with no class at all."""

    tp: Floats
    fn: Floats
    fp: Floats
    tn: Floats
    lost_positive: Floats
    lost_negative: Floats

    @classmethod
    def of(cls, by_kind: Floats) -> "Counts":
        """From an array whose last axis is the kinds."""
        return cls._make(_KINDS(by_kind.T if by_kind.ndim == 2 else by_kind.transpose(2, 0, 1)))

    @property
    def missed(self) -> Floats:
        """The positives that were not found."""
        return self.fn + self.lost_positive

    @property
    def not_cleared(self) -> Floats:
        """The negatives that were not called negative."""
        return self.fp + self.lost_negative


class Share(NamedTuple):
    """hits / (hits + misses), where each is a weighted sum of counts."""

    hits: Floats
    misses: Floats

    @property
    def value(self) -> Floats:
        return self.hits / (self.hits + self.misses)

    @property
    def shares(self) -> tuple["Share", ...]:
        return (self,)


class Sum(NamedTuple):
    """A sum of shares, moved and scaled."""

    shares: tuple[Share, ...]
    offset: float = 0.0
    scale: float = 1.0

    @property
    def value(self) -> Floats:
        total: Floats = np.add.reduce([share.value for share in self.shares])
        return self.offset + self.scale * total


class Ratio(NamedTuple):
    """One share over another."""

    top: Share
    bottom: Share

    @property
    def value(self) -> Floats:
        return self.top.value / self.bottom.value

    @property
    def shares(self) -> tuple[Share, ...]:
        return (self.top, self.bottom)


Shape = Share | Sum | Ratio
Formula = Callable[[Counts], Shape | Floats]

EACH_KIND = Counts(*np.eye(len(Counts._fields)))
"""A formula applied to this gives each kind's coefficient in its hits and misses."""


def evaluated(formula: Formula, counts: Counts) -> Floats:
    found = formula(counts)
    return found.value if isinstance(found, tuple) else found


@lru_cache(maxsize=256)
@np.errstate(all="ignore")
def shape_of(formula: Formula) -> Shape | None:
    """The formula's shares as coefficients of each kind; None for a plain expression."""
    found = formula(EACH_KIND)
    return found if isinstance(found, tuple) else None
