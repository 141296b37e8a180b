"""The plot `dependence`: where the rows lie, by two columns."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from surescore.aliases import Floats
from surescore.render import digits
from surescore.render.plots import heat
from surescore.render.plots.layout import Painted, Panel, Plot, room
from surescore.render.plots.lettering import plain_number
from surescore.render.plots.request import LONGEST_NAME, CannotDraw, PlotRequest
from surescore.results.text import shortened

_HEIGHT = 240.0


def dependence(request: PlotRequest) -> Plot:
    picture = request.report.data.get("picture")
    if not picture:
        raise CannotDraw("a report of the verb dependence")
    x, y = (shortened(picture.get(axis) or axis, LONGEST_NAME) for axis in "xy")
    found = [
        f"{request.contents.title(measure)} {digits.with_interval(estimate)}"
        for measure, by_model in request.contents.estimates.items()
        for estimate in by_model.values()
        if estimate == estimate
    ]
    most = max(max(row) for row in picture["counts"])
    title = f"{y} against {x}"
    key = f"Darker cells hold more rows, up to {most:,.0f}. {'; '.join(found)}{'.' * bool(found)}"
    return Plot([Panel(partial(_paint, picture, x, y), title, key)], f"{title}. {key}")


def _paint(picture: Mapping[str, Any], x: str, y: str, ax: Axes) -> Painted:
    heat.paint_counts(ax, _edges(picture, "x"), _edges(picture, "y"), picture["counts"])
    ax.set(xlabel=x, ylabel=y)
    height, span = _HEIGHT, room(ax) - 50
    for name, axis in (("x", ax.xaxis), ("y", ax.yaxis)):
        if not picture.get(f"{name}_labels"):
            axis.set_major_formatter(plain_number)
            ax.locator_params(name, nbins=5)  # type: ignore[arg-type]
    if labels := picture.get("y_labels"):
        lines = heat.name_rows(ax, labels)
        height, span = (
            len(labels) * max(11.5 * lines + 2, min(_HEIGHT / len(labels), 50)),
            span - 70,
        )
        ax.invert_yaxis()
    if labels := picture.get("x_labels"):
        heat.name_columns(ax, labels, span / len(labels))
    return Painted(height)


def _edges(picture: Mapping[str, Any], axis: str) -> Floats:
    if labels := picture.get(f"{axis}_labels"):
        return np.arange(len(labels) + 1.0)
    return np.array(picture[f"{axis}_edges"], dtype=float)
