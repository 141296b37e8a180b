"""The mean of a metric of numbers over several outputs of the same rows."""

from collections.abc import Sequence
from functools import reduce
from math import inf
from operator import add

import numpy as np

from surescore.aliases import Floats
from surescore.statistics.by_row import from_rows, kept_values
from surescore.statistics.rescaled import mapped
from surescore.statistics.statistic import Mapped, Statistic, WorstCase


def over_outputs(parts: Sequence[Statistic], shares: Floats, by_variance: bool) -> Statistic:
    """A row's influence is added over the outputs, so they need not be independent.

    `by_variance` says that the shares are those of the truth's variances, which rows move too.
    """
    if parts[0].bounds[0] == -inf:  # R squared, whose interval is that of what it leaves.
        left = [form.inner for part in parts if isinstance(form := part.form(), Mapped)]
        mean = over_outputs(left, shares, by_variance)
        return mapped(mean, lambda share: 1 - share, -1.0, parts[0].bounds)
    pairs = list(zip(parts, shares.tolist(), strict=True))
    value = sum(share * float(part.value[0]) for part, share in pairs)

    def influence() -> Floats:
        found = [share * part.by_row() for part, share in pairs]
        for part, share in pairs if by_variance else ():
            variance = part.source.errors.mean(squared_truth=1)
            found.append(
                kept_values(variance.influence) * (share * (part.value[0] - value) / variance.value)
            )
        total: Floats = reduce(add, found)
        return total

    def worst_case() -> WorstCase:
        cases = [part.worst_case() for part in parts]
        fall, rise = np.average([case[:2] for case in cases], axis=0, weights=shares)
        return cases[0]._replace(fall=fall, rise=rise)

    return from_rows(
        parts[0].source, value, parts[0].bounds, influence, worst_case, heavy_tail=True
    )
