"""The plot `trend`: a metric over ordered slices, with its least-squares line."""

from functools import partial
from math import nan

import numpy as np
from matplotlib.axes import Axes

from surescore.aliases import Floats
from surescore.messages import option
from surescore.render import digits
from surescore.render.contents import Measure
from surescore.render.plots import look
from surescore.render.plots.layout import Painted, Panel, Plot
from surescore.render.plots.lettering import plain_number
from surescore.render.plots.request import CannotDraw, PlotRequest, left_out
from surescore.render.subsets import Subset, measures_of, slices_of
from surescore.results import Estimate
from surescore.results.text import shortened

_HEIGHT, _MOST_TICKS = 170, 4


def trend(request: PlotRequest) -> Plot:
    contents = request.contents
    parts = [each for each in slices_of(request.report) if each.position is not None]
    parts.sort(key=lambda each: each.position or 0)
    measures = request.measures(
        each for each in measures_of(parts) if contents.across("trend", each, contents.anchor)
    )
    if not measures:
        raise CannotDraw(f"slices in an order, such as months, which {option('by')} gives")
    order, panels, told = request.report.data["order"], [], []
    for measure in measures[: 1 if request.one_panel or not request.metrics else None]:
        every = request.models(measure)
        models, slopes = every[: request.most_panels], []
        for model in models:
            if entry := contents.across("trend", measure, model):
                change = digits.with_interval(entry.estimate, signed=True)
                slopes.append(change + f" for {request.name(model)}" * (len(every) > 1))
        title = f"{contents.title(measure)} by {shortened(order['column'], 30)}"
        key = f"The line's change a {order['step']}: {'; '.join(slopes)}."
        key += request.on_limits(f" Bars are {request.level} intervals.")
        key += left_out(len(models), len(every), "models")
        panels.append(Panel(partial(_paint, request, parts, measure, models), title, key))
        told.append(f"{title}, from {parts[0].name} to {parts[-1].name}. {key}")
    return Plot(panels, " ".join(told))


def _paint(
    request: PlotRequest, parts: list[Subset], measure: Measure, models: list[str], ax: Axes
) -> Painted:
    places, keys = np.array([each.position for each in parts], float), []
    for number, (model, pen) in enumerate(zip(models, request.pens(models), strict=True)):
        found = (each.estimates.get((measure, model), Estimate(nan)) for each in parts)
        value, low, high = np.array([(each, each.low, each.high) for each in found]).T
        x = places + 0.2 * (number - (len(models) - 1) / 2) * np.diff(places).min()
        ax.vlines(x, low, high, color=pen.color, linewidth=1.2, alpha=0.6)
        (dots,) = ax.plot(x, value, pen.marker, color=pen.color, markersize=4, gid="estimate")
        if entry := request.contents.across("trend", measure, model):
            line = _line(places, value, entry.estimate)
            ax.plot(places, line, color=pen.color, linestyle=pen.linestyle, gid="trend")
        keys.append((dots, request.name(model)))
    ticks = np.unique(np.linspace(0, len(parts) - 1, _MOST_TICKS).round().astype(int))
    column = request.report.data["order"]["column"]
    names = [shortened(parts[at].name[len(column) + 1 :], 14) for at in ticks]
    ax.set_xticks(places[ticks], names, parse_math=False)
    ax.yaxis.set_major_formatter(plain_number)
    look.grid(ax)
    return Painted(_HEIGHT, keys if len(keys) > 1 else ())


def _line(places: Floats, values: Floats, slope: float) -> Floats:
    known = np.isfinite(values)
    if not known.any():
        return values
    line: Floats = values[known].mean() + slope * (places - places[known].mean())
    return line
