"""Slices share their training runs: a seed may lift them all, or help one and harm another.

So a contrast between slices takes the runs' part from how that very contrast varies over the runs.
Arrays are slices by components, and variances are in squared margins.
"""

from collections.abc import Sequence

import numpy as np

from surescore.aliases import Floats
from surescore.inference.runs import RunLuck, RunVariance
from surescore.statistics.statistic import known


class SharedRuns:
    def __init__(self, slices: Sequence[RunLuck], level: float) -> None:
        self._level = level
        self._values = known(np.array([each.values for each in slices])).swapaxes(0, 1)
        self._rows = known(np.array([each.of_rows for each in slices])) ** 2
        self._noise = known(np.array([each.row_noise for each in slices]))
        self._own = self._rows + self._of_runs(self._values, self._noise)

    def _of_runs(self, by_run: Floats, row_noise: Floats) -> Floats:
        runs = len(by_run)
        variance = RunVariance(by_run.var(axis=0, ddof=1) / runs, row_noise, np.array(runs - 1.0))
        return variance.margin(self._level) ** 2

    def correlation(self, reference: int, of_rows: Floats) -> Floats:
        """Of each slice's estimate with this one's, given the correlation that the rows bring."""
        rows, own = self._rows, self._own
        gaps = self._values - self._values[:, reference, None]
        apart = rows + rows[reference] - 2 * of_rows * np.sqrt(rows * rows[reference])
        apart += self._of_runs(gaps, self._noise + self._noise[reference])
        shared = (own + own[reference] - apart) / (2 * np.sqrt(own * own[reference]))
        return known(shared).clip(-1, 1)

    def design_effect(self, coefficients: Floats, of_rows: Floats) -> Floats:
        """The contrast's variance over what it would be if the slices shared nothing."""
        rows, noise, own = (
            (coefficients**2 * each).sum(axis=0) for each in (self._rows, self._noise, self._own)
        )
        of_runs = self._of_runs((coefficients * self._values).sum(axis=1), noise)
        return np.where(own > 0, (of_rows * rows + of_runs) / own, 1.0)
