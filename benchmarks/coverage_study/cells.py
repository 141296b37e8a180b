"""From the limits that were drawn to rates, and how far simulation error lets them be trusted."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from coverage_study.population import Facts

SUBJECTS = {
    ("baseline", None): "baseline",
    ("better", None): "better",
    ("better", "baseline"): "gain",
    ("twin", "baseline"): "no gain",
}
CLEARLY = 2
"""Standard errors on the wrong side of a bar, beyond which simulation error is no excuse."""


class Record(NamedTuple):
    """All that was drawn for one metric in one scenario."""

    facts: Facts
    metric: str
    truth: np.ndarray
    """By subject."""
    limits: np.ndarray
    """Samples by subjects by (value, low, high, p-value)."""
    rival: np.ndarray | None
    """The same, on the first of those samples."""
    warned: bool
    """Most samples got a note that says not to trust this metric."""


class Rate(NamedTuple):
    count: int
    samples: int

    @property
    def share(self):
        return self.count / self.samples if self.samples else np.nan

    def errors_above(self, bar):
        """In standard errors of a rate that is truly at the bar."""
        return (self.share - bar) / sqrt(bar * (1 - bar) / max(self.samples, 1))


class Cell(NamedTuple):
    """One metric of one model, or a paired difference, in one scenario."""

    facts: Facts
    metric: str
    subject: str
    truth: float
    limits: np.ndarray
    rival_limits: np.ndarray | None
    warned: bool

    @property
    def rival(self):
        """The rival's cell, if there is one."""
        if self.rival_limits is None:
            return None
        return self._replace(limits=self.rival_limits, rival_limits=None)

    def first(self, samples):
        return self._replace(limits=self.limits[:samples])

    @property
    def coverage(self):
        """Of the samples that have a value. One without limits is a miss."""
        value, low, high, _ = self.limits.T
        held = (low - 1e-9 <= self.truth) & (self.truth <= high + 1e-9)
        return Rate(int(held.sum()), int(np.sum(~np.isnan(value))))

    @property
    def rival_coverage(self):
        """Of the samples that give it limits: leaving out a class's only group gives none."""
        limits = self.rival_limits
        return self._replace(limits=limits[~np.isnan(limits[:, 1])]).coverage

    @property
    def found(self):
        """Power or false alarms, of the samples that have a value."""
        value, *_, p_value = self.limits.T
        return Rate(int(np.sum(p_value < 1 - self.facts.level)), int(np.sum(~np.isnan(value))))

    @property
    def power_lost(self):
        """Against the rival on the same samples."""
        return self.rival.found.share - self.first(len(self.rival_limits)).found.share

    def width_over(self, other):
        """The ratio of mean widths, on the samples where both have finite limits."""
        shared = min(len(self.limits), len(other.limits))
        with np.errstate(invalid="ignore"):
            widths = np.array([np.diff(c.limits[:shared, 1:3])[:, 0] for c in (self, other)])
        own, others = widths[:, np.isfinite(widths).all(axis=0)].sum(axis=1)
        return own / others if others > 1e-9 else np.nan

    @property
    def excuse(self):
        """Why the product makes no promise here."""
        if self.coverage.samples < len(self.limits) / 2:
            return "undefined"
        return "warned" if self.warned else None

    @property
    def bar(self):
        """0.93 at the level 0.95, and as many standard errors under any other."""
        level = self.facts.level
        return level - 0.02 * sqrt(level * (1 - level) / (0.95 * 0.05))

    @property
    def floor(self):
        return self.bar - (0.05 if self.facts.gathered else 0.03)

    @property
    def most_alarms(self):
        return 1.2 * (1 - self.facts.level)

    @property
    def is_unclear(self):
        """Whether more samples could change what is said of it."""
        if self.excuse:
            return False
        if self.subject == "no gain":
            return 0 < self.found.errors_above(self.most_alarms) < 2 * CLEARLY
        near_floor = abs(self.coverage.errors_above(self.floor)) < CLEARLY
        errors = self.coverage.errors_above(self.bar)
        return errors < 0 and (errors > -2 * CLEARLY or near_floor)


def cells_of(record):
    facts, metric, truth, limits, rival, warned = record
    for at, subject in enumerate(SUBJECTS.values()):
        # No model changes prevalence, so its difference says nothing.
        never_differs = "gain" in subject and not np.nan_to_num(limits[:, at, 0]).round(12).any()
        if not np.isnan(truth[at]) and not never_differs:
            rival_limits = None if rival is None else rival[:, at]
            yield Cell(facts, metric, subject, truth[at], limits[:, at], rival_limits, warned)


def promised(cells):
    """Those at the level 0.95 for which the product makes its promise."""
    return [each for each in cells if each.facts.level == 0.95 and not each.excuse]


def intervals(cells):
    return [each for each in cells if each.subject != "no gain"]


def nulls(cells):
    return [each for each in cells if each.subject == "no gain"]


def contests(cells):
    """Those whose power can be set beside a rival's."""
    return [each for each in cells if each.subject == "gain" and each.facts.sized and each.rival]
