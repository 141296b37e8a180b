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
    start: float
    """Just under the first edge, for numbers such as 0.3 that lie a rounding below theirs."""

    @classmethod
    def spanning(cls, low: float, high: float, size: float) -> "_Axis":
        """`size` is that of the largest number that the values come from."""
        digit, power = round_step(((high - low) or size or 1) / (MOST_STEPS - 2), 10 * size)
        step, rounding = digit * 10.0**power, 1e-15 * size
        places = range(floor((low + rounding) / step), floor((high + 4 * rounding) / step) + 2)
        edges = [float(f"{digit * at}e{power}") for at in places]
        return cls(edges, step, edges[0] - 2 * rounding)

    def places(self, values: Floats) -> Ints:
        return ((values - self.start) / self.step).astype(np.int16)


def residuals(errors: Errors) -> Residuals:
    """The rows counted on two grids, whatever their weights; roughly, if they are very many."""
    (_, _, *truth), (_, _, *predicted) = errors.columns
    low, high, error = min(truth + predicted), max(truth + predicted), errors.mean(error=1)
    both = _Axis.spanning(low, high, size := max(-low, high))
    of_error = _Axis.spanning(min(error.smallest, 0), max(error.largest, 0), size)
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
