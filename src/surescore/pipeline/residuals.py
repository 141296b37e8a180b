"""What a report on numbers has of its own: where the rows lie, and a remark on bias."""

from math import floor
from typing import NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.engines.memory import blocks
from surescore.engines.partitioned import map_reduce
from surescore.messages import joined
from surescore.pipeline.diagnostics.context import DiagnosticContext
from surescore.results.schema import Histogram, Residuals
from surescore.summaries.bins import round_step
from surescore.summaries.errors import Errors

MOST_STEPS = 50
_SIDE = MOST_STEPS + 1


class _Axis(NamedTuple):
    """Each step holds its lower edge."""

    edges: list[float]
    step: float

    @classmethod
    def spanning(cls, low: float, high: float) -> "_Axis":
        span = (high - low) or abs(high) or 1.0
        digit, power = round_step(span / (MOST_STEPS - 2), 1e3 * max(-low, high))
        step = digit * 10.0**power
        # The margins are for numbers such as 0.3, which lie a rounding below their edge.
        places = range(floor(low / step + 1e-4), floor(high / step + 3e-4) + 2)
        return cls([float(f"{digit * at}e{power}") for at in places], step)

    def places(self, values: Floats) -> Ints:
        shifted = values - (self.edges[0] - 2e-4 * self.step)
        shifted *= 1 / self.step
        return shifted.astype(np.int16)


def residuals(errors: Errors) -> Residuals:
    """The rows counted on two grids, whatever their weights; roughly, if they are very many."""
    truth, predicted = errors.columns
    both = _Axis.spanning(
        min(truth.smallest, predicted.smallest), max(truth.largest, predicted.largest)
    )
    error = errors.mean(error=1)
    of_error = _Axis.spanning(min(error.smallest, 0), max(error.largest, 0))
    counts = np.sum([map_reduce(_counted, *each, both, of_error) for each in errors.points], axis=0)

    def histogram(counts: Floats, y: _Axis) -> Histogram:
        cells = counts.reshape(-1, _SIDE)[: len(both.edges) - 1, : len(y.edges) - 1]
        return {
            "x_edges": both.edges,
            "y_edges": y.edges,
            "counts": cells.round().astype(int).tolist(),
        }

    return {"truth": histogram(counts[0], both), "error": histogram(counts[1], of_error)}


def _counted(
    truth: Floats, predicted: Floats, count: Floats | None, both: _Axis, of_error: _Axis
) -> Floats:
    def of_block(rows: slice) -> Floats:
        x, times = both.places(predicted[rows]) * _SIDE, None if count is None else count[rows]
        ys = both.places(truth[rows]), of_error.places(predicted[rows] - truth[rows])
        return np.array([np.bincount(x + y, times, _SIDE**2) for y in ys])

    return sum(map(of_block, blocks(len(truth))), np.zeros((2, _SIDE**2)))


def bias_remark(context: DiagnosticContext) -> str:
    """Whose predictions are shown to be too high or too low."""
    sides: dict[str, list[str]] = {}
    for at, each in enumerate(context.summaries):
        found = context.findings.estimates.get(("mean_error", at, None))
        if found and (found.limits.low[0] > 0 or found.limits.high[0] < 0):
            sides.setdefault("high" if found.value[0] > 0 else "low", []).append(each.model.name)
    several = len(context.summaries) > 1
    return " ".join(
        f"The predictions{f' of {joined(names)}' * several} are too {side} on the whole."
        for side, names in sides.items()
    )
