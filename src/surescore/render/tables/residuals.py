"""Where predicted numbers lie, in a few bands: what a confusion matrix is to classes."""

from itertools import pairwise

import numpy as np

from surescore.aliases import Ints
from surescore.render import digits
from surescore.render.contents import Contents
from surescore.render.tables.model import (
    Cell,
    Column,
    DisplayTable,
    counts,
    figures,
    together,
    words,
)

_MOST_COLUMNS, _MOST_ROWS = 7, 9


def residual_tables(contents: Contents) -> list[DisplayTable]:
    """Of a report on one model."""
    by_model = contents.report.data.get("residuals") or {}
    if len(by_model) != 1:
        return []
    (grids,) = by_model.values()
    starts, ends = _bands(grids["truth"]["x_edges"], _MOST_COLUMNS)
    names = ends[:-1]
    cells = np.add.reduceat(np.add.reduceat(grids["truth"]["counts"], starts), starts, axis=1)
    by_prediction = (
        Column(name, [_cell(rows, at == true) for true, rows in enumerate(cells[at])], "figures")
        for at, name in enumerate(names)
    )
    columns = together(words("true \\ predicted", names), *by_prediction)
    key = f"Rows, in bands that start at these values. The last ends at {ends[-1]}."
    matrix = DisplayTable("Predicted against true", columns, [key])

    starts, ends = _bands(grids["error"]["y_edges"], _MOST_ROWS)
    names = [f"{low} to {high}" for low, high in pairwise(ends)]
    rows = np.add.reduceat(np.sum(grids["error"]["counts"], axis=0), starts)
    shares = figures("of all", map(digits.percent, 100 * rows / max(rows.sum(), 1)))
    errors = DisplayTable(
        "Residuals", together(words("prediction - truth", names), counts("rows", rows), shares)
    )
    return [matrix, errors]


def _cell(rows: float, is_near: bool) -> Cell:
    return Cell(f"{rows:,.0f}", tone="good" if is_near else "")


def _bands(edges: list[float], most: int) -> tuple[Ints, list[str]]:
    """Runs of steps that start at round numbers: the first step of each, and their edges."""
    step = float(f"{edges[1] - edges[0]:.0e}")
    places = np.round(np.divide(edges[:-1], step))
    for steps in 1, 2, 5, 10, 20:
        (starts,) = np.diff(places // steps, prepend=-np.inf).nonzero()
        if len(starts) <= most:
            break
    return starts, [edge_text(edges[at]) for at in (*starts, -1)]


def edge_text(edge: float) -> str:
    """In every digit that a round number has, however far from 0 it is."""
    return f"{edge + 0.0:,.14g}"
