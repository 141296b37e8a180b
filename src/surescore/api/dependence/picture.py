"""Where the rows lie: counts on a small grid, which hold no row's own values."""

from math import ceil, floor
from typing import Any, cast

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.data.variables import Variable
from surescore.results.schema import Histogram
from surescore.summaries.bins import round_step

MOST_STEPS = 40


def picture(x: Variable, y: Variable) -> Histogram:
    drawn: dict[str, Any] = {"x": x.name, "y": y.name}
    places, shape = [], []
    for axis, variable in ("x", x), ("y", y):
        if variable.labels or variable.numbers is None:
            place, drawn[f"{axis}_labels"] = _named_steps(variable)
            shape.append(len(drawn[f"{axis}_labels"]))
        else:
            drawn[f"{axis}_edges"] = edges = _round_edges(variable.numbers, len(variable.codes))
            place = np.searchsorted(edges[1:-1], variable.numbers, side="right")
            shape.append(len(edges) - 1)
        places.append(place[variable.codes])
    counts = np.bincount(places[0] * shape[1] + places[1], minlength=shape[0] * shape[1])
    return cast(Histogram, {**drawn, "counts": counts.reshape(shape).tolist()})


def _named_steps(variable: Variable) -> tuple[Ints, list[str]]:
    """Each category's step. Of too many, the commonest keep their own."""
    labels = [str(label) for label in variable.labels]
    if len(labels) <= MOST_STEPS:
        return np.arange(len(labels)), labels
    kept = np.sort(np.argsort(-np.bincount(variable.codes), kind="stable")[: MOST_STEPS - 1])
    place = np.full(len(labels), len(kept))
    place[kept] = np.arange(len(kept))
    return place, [*(labels[code] for code in kept), f"({len(labels) - len(kept):,} others)"]


def _round_edges(ascending: Floats, rows: int) -> list[float]:
    """Equal steps of 1, 2 or 5 times a power of ten, which span the values."""
    low, high = float(ascending[0]), float(ascending[-1])
    steps = min(max(round(1.5 * rows**0.5), 4), MOST_STEPS - 2)  # rounding outward may add two
    least = high / steps - low / steps
    if (np.floor(ascending) == ascending).all():
        least = max(least, 1)  # finer steps would leave empty stripes
    digit, power = round_step(least, max(-low, high))
    step = digit * 10.0**power
    first = floor(low / step)
    last = max(ceil(high / step), first + 1)
    return [float(f"{digit * at}e{power}") for at in range(first, last + 1)]
