"""The shapes that a formula on one class's counts can take. The shape chooses the interval."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats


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
        return cls(*(by_kind.T if by_kind.ndim == 2 else by_kind.transpose(2, 0, 1)))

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
    top: Share
    bottom: Share

    @property
    def value(self) -> Floats:
        return self.top.value / self.bottom.value

    @property
    def shares(self) -> tuple[Share, ...]:
        return (self.top, self.bottom)


Form = Share | Sum | Ratio
Formula = Callable[[Counts], Form]

EACH_KIND = Counts(*np.eye(len(Counts._fields)))
"""A formula applied to this gives each kind's coefficient in its hits and misses."""


@lru_cache(maxsize=256)
def form_of(formula: Formula) -> Form:
    """Its shape, with each kind's coefficient in place of each count."""
    return formula(EACH_KIND)


@lru_cache(maxsize=256)
def row_worths(formula: Formula, kinds: int) -> tuple[set[float], set[float]] | None:
    """What a row of the first kinds can count for as a hit, and as a miss. None if as both."""
    ((hits, misses),) = form_of(formula).shares
    if (hits * misses)[:kinds].any():
        return None
    return set(hits[:kinds].tolist()) - {0}, set(misses[:kinds].tolist()) - {0}
