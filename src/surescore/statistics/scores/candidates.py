"""Label metrics at every threshold worth trying, and the choice among those thresholds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.cached import cached_property
from surescore.engines.order import entries_at, first_true, sums_around
from surescore.engines.partitioned import collect, map_partitions, part_numbers
from surescore.engines.regroup import entry
from surescore.statistics.counts.formulas import Counts
from surescore.statistics.statistic import Statistic
from surescore.summaries.model import Summaries

TIE = 1e-12  # Values this close differ only by rounding.


class LabelMetric(Protocol):
    def compute(self, summaries: Summaries) -> Statistic: ...

    def of_counts(self, c: Counts, positives: float, negatives: float) -> Floats: ...


@dataclass(frozen=True)
class Candidates:
    """Infinity, which flags nothing, and each score that a positive holds, from the top.

    Any other threshold flags more negatives than one of these, and no more positives.
    """

    scores: Floats
    positives: Floats
    negatives: Floats
    """The weight at each distinct score."""

    def _by_candidate(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The function is also given the steps, and how many infinite candidates lead them."""
        return map_partitions(
            lambda positives, part, *rest: function(positives.nonzero()[0], int(not part), *rest),
            self.positives,
            part_numbers(self.positives),
            *arguments,
        )

    @cached_property
    def _lengths(self) -> Any:
        return self._by_candidate(lambda steps, leading: np.array([len(steps) + leading]))

    @cached_property
    def size(self) -> int:
        return int(self._lengths.sum())

    @cached_property
    def _starts(self) -> Any:
        return sums_around(self._lengths)[0]

    def at(self, values: Floats, candidates: Sequence[int]) -> Floats:
        return entries_at(values, self._starts, candidates)

    def threshold(self, candidate: int) -> float:
        thresholds = self._by_candidate(
            lambda steps, leading, scores: np.append([np.inf] * leading, scores[steps]), self.scores
        )
        return float(self.at(thresholds, [candidate])[0])

    def split(self, amounts: Floats) -> tuple[Floats, Floats]:
        """How much of an amount at each score every candidate flags, and how much it does not."""
        both = self._by_candidate(_split, amounts, *sums_around(amounts))
        return entry(both, 0), entry(both, 1)

    @cached_property
    def counts(self) -> Counts:
        (tp, fn), (fp, tn) = self.split(self.positives), self.split(self.negatives)
        return map_partitions(Counts, tp, fn, fp, tn, *[0 * tp] * 2)

    @cached_property
    def totals(self) -> tuple[float, float]:
        """The weight of all positives, and of all negatives."""
        return collect(lambda c: (float(c.fn[:1].sum()), float(c.tn[:1].sum())), self.counts)[0]

    def values(self, metric: LabelMetric) -> Floats:
        return map_partitions(metric.of_counts, self.counts, *self.totals)


def _split(
    steps: Ints, leading: int, amounts: Floats, above: float, below: float
) -> tuple[Floats, Floats]:
    edges = np.append(np.zeros(leading, np.intp), steps + 1)
    flagged, rest = np.append(0, amounts.cumsum()), np.append(amounts[::-1].cumsum()[::-1], 0)
    return flagged[edges] + above, rest[edges] + below


def highest(values: Floats, allowed: Bools | bool = True) -> int | None:
    """The first, so the highest threshold, of the allowed candidates with the greatest value."""
    values = np.where(allowed & ~np.isnan(values), values, -np.inf)
    best = values.max(initial=-np.inf)
    if best == -np.inf:
        return None
    return first_true(values >= (best if best == np.inf else best - TIE * abs(best)))
