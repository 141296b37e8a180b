"""The plot `threshold`: what moving the threshold does to precision, recall and an F-score."""

import re
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from surescore.messages import listing
from surescore.render import digits
from surescore.render.contents import on_labelled
from surescore.render.plots import look, series
from surescore.render.plots.layout import Painted, Panel, Plot, square
from surescore.render.plots.lettering import plain_number
from surescore.render.plots.request import CannotDraw, PlotRequest, left_out
from surescore.results import Curve

_CROWDED_AT_ZERO = 0.03
"""If half the thresholds lie within this share of the range from 0, the axis is logarithmic."""
_NEARLY_ALL = 0.99
_FARTHEST = 1e290
"""Nearer the ends of a float's range, Matplotlib's margins overflow."""
_MANY_POWERS = 30


def threshold(request: PlotRequest) -> Plot:
    by_model = series.curves_of(request, "threshold")
    ordered = [series.weakest_first(request, curves, "f1")[0] for curves in by_model.values()]
    every = [curve for of_models in zip(*ordered, strict=False) for curve in of_models]
    shown = every[: request.most_panels]
    cut = on_labelled(request.report) + left_out(len(shown), len(every), "curves")
    panels: list[Panel] = []
    told = []
    for curve in shown:
        at, metrics = series.operating_point(request, curve), _metrics(request, curve)
        names = {metric: request.contents.word(metric) for metric in metrics}
        title = f"Metrics{series.of_class(curve.label)} by threshold{request.of_model(curve.model)}"
        side = "below" if request.contents.low_is_positive else "above"
        key = f"Scores at or {side} it are positive."
        key += request.on_limits(f" Shading: pointwise {request.level} intervals.")
        panels.append(Panel(partial(_paint, curve, names, at), title, "" if panels else key + cut))
        told.append(f"{title}. Lines: {', '.join(names.values())}.")
        if at is not None:
            values = (f"{names[name]} {digits.number(curve[name][at], 2)}" for name in names)
            told.append(f"At {float(curve['threshold'][at])!r}, in use: {', '.join(values)}.")
    return Plot(panels, " ".join(told) + cut)


def _metrics(request: PlotRequest, curve: Curve) -> list[str]:
    held = [name for name in curve if f"{name}_low" in curve and f"{name}_high" in curve]
    if not set(request.metrics) <= set(held):
        raise CannotDraw(f"a metric that is held for each threshold: {listing(held)}")
    usual = [name for name in held if re.fullmatch(r"precision|recall|f[\d.]+", name)]
    return request.metrics or usual


def _paint(curve: Curve, names: dict[str, str], at: int | None, ax: Axes) -> Painted:
    thresholds = curve["threshold"]
    finite = thresholds[np.isfinite(thresholds)]
    is_log = (
        len(finite) > 2
        and finite.min() >= 0
        and 0 < np.median(finite) < _CROWDED_AT_ZERO * finite.max()
    )
    x = np.where(np.isfinite(thresholds) & ((thresholds > 0) | (not is_log)), thresholds, np.nan)
    x = x.astype(np.float64).clip(1 / _FARTHEST if is_log else -_FARTHEST, _FARTHEST)
    if at is not None and np.isnan(x[at]):
        at = None
    keys: series.Keys = []
    for (metric, name), pen in zip(names.items(), look.PENS, strict=False):
        series.shade(ax, pen, x, curve[f"{metric}_low"], curve[f"{metric}_high"])
        line = series.Series(curve, name, pen, at)
        keys.append((series.trace(ax, line, x, curve[metric]), name))
    if at is not None:
        keys.append((ax.axvline(x[at], **look.GUIDE), f"In use: {float(x[at])!r}"))
    if is_log:
        ax.set_xscale("log")
        ax.xaxis.set_minor_formatter(NullFormatter())
    ax.xaxis.set_major_formatter(plain_number)
    ax.margins(x=0.015)
    if is_log:  # Tiny scores can span many powers of ten in which nothing happens any more.
        flat = x[(curve["recall"] >= _NEARLY_ALL) & (x > 0) & (thresholds[0] > thresholds[-1])]
        start = min(flat.max(initial=0), np.inf if at is None else x[at]) / 10
        low, high = np.log10(ax.set_xlim(max(start, np.nanmin(x)), 1.1 * np.nanmax(x)))
        if high - low > _MANY_POWERS:  # Matplotlib's ticks go two steps further, and overflow.
            ax.set_xticks(10 ** np.linspace(np.ceil(low), np.floor(high), 4).round())
            ax.set_xticks([], minor=True)
    ax.set(xlabel="Threshold (log scale)" if is_log else "Threshold", ylim=(-0.015, 1.015))
    look.grid(ax)
    return Painted(0.65 * square(ax), keys)
