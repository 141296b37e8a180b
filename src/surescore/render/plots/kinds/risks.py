"""The plots `calibration` and `decision`, whose axes cover the risks that matter."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from surescore.render.plots import look
from surescore.render.plots.kinds.curves import plot_of
from surescore.render.plots.layout import Painted, Plot, square
from surescore.render.plots.lettering import plain_number
from surescore.render.plots.request import PlotRequest
from surescore.render.plots.series import Chart, Series, charts, shade, trace_chart
from surescore.results import Curve, Report

_STRIP, _BARS = 0.14, 25
"""The histogram of risks: its height as a share of the axis, and its bars."""
_FEWEST_JOINED, _USUAL_THRESHOLD = 5, 0.5


def calibration(request: PlotRequest) -> Plot:
    metric = "calibration_slope" if "calibration_slope" in request.report else "ece"
    found = charts(request, "calibration", metric)
    hint = "Below the diagonal, the probabilities are too high."
    paint = partial(_paint_calibration, request.report)
    return plot_of(request, found, "Calibration", hint, paint)


def decision(request: PlotRequest) -> Plot:
    found = charts(request, "decision", "net_benefit")
    hint = "A model helps where it beats treating all and treating none."
    return plot_of(request, found, "Decision curve", hint, _paint_decision)


def _paint_calibration(report: Report, chart: Chart, ax: Axes) -> Painted:
    reach = max(_reach(each.curve) for each in chart.series)
    end = 1.25 * reach if 0 < reach < 0.6 else 1.0
    firm = chart._replace(
        series=[each._replace(curve=_joined_blocks(each.curve, end)) for each in chart.series],
        background=[_joined_blocks(each, end) for each in chart.background],
    )
    for curve, _, pen, _ in firm.banded:
        shade(ax, pen, curve["predicted"], curve["observed_low"], curve["observed_high"])
    keys = trace_chart(ax, firm, "predicted", "observed", dotted=True)
    keys.append((ax.plot([0, end], [0, end], **look.GUIDE)[0], "Perfectly calibrated"))
    faint: dict[str, Any] = {"marker": ".", "linestyle": "", "markersize": 4, "alpha": 0.5}
    for curve, _, pen, _ in chart.banded:
        ax.plot(curve["predicted"], curve["observed"], color=pen.color, mew=0, **faint)
    if chart.banded:
        keys.append((ax.plot([], [], color=look.MUTED, **faint)[0], "Too few rows to join"))
    depth = _STRIP * end * _paint_risks(report, chart.banded, end, ax)
    ax.set(xlim=(-0.015 * end, 1.015 * end), ylim=(-0.015 * end - depth, 1.015 * end))
    ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= 1.001 * end])
    strip = " (bars: the rows)" * bool(depth)
    ax.set(xlabel=f"Predicted probability{strip}", ylabel="Observed share of positives")
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(plain_number)
    look.grid(ax)
    return Painted(square(ax) * (1 + depth / end), keys)


def _joined_blocks(curve: Curve, end: float) -> Curve:
    """An isotonic fit has blocks of a few rows, which would make its line and band all spikes.

    The large ones are kept, and the largest in each eighth of the axis, so that no bend is skipped.
    """
    rows, eighth = curve["rows"], (8 * curve["predicted"] / end).astype(int)
    largest = np.zeros(eighth.max() + 1)
    np.maximum.at(largest, eighth, rows)
    kept = rows >= np.minimum(np.sqrt(rows.sum()), largest[eighth].clip(_FEWEST_JOINED))
    points = {name: column[kept] for name, column in curve.items()}
    return Curve(curve.kind, curve.model, curve.label, points) if kept.sum() > 1 else curve


def _reach(curve: Curve) -> float:
    """How far the axes must go to hold all but a few of the rows."""
    rows = curve["rows"].cumsum()
    last = rows.searchsorted(0.995 * rows[-1])
    return float(max(curve["predicted"][last], curve["observed"][last]))


def _paint_risks(report: Report, shown: list[Series], end: float, ax: Axes) -> bool:
    """Under the plot, how many rows have each risk. Returns whether there was any to draw."""
    by_owner = {(c.model, c.label): c for c in report.curves if c.kind == "threshold" and "fp" in c}
    edges, bars = np.linspace(0, end, _BARS + 1), []
    for series in shown:
        if counts := by_owner.get((series.curve.model, series.curve.label)):
            # The first threshold flags no row, and the last bar takes those beyond it.
            scores, flagged = counts["threshold"][:0:-1], (counts["tp"] + counts["fp"])[:0:-1]
            reaching = np.r_[flagged, 0][scores.searchsorted(edges[:-1])]
            bars.append((-np.diff(np.r_[reaching, 0]), series.pen))
    floor, most = -(0.015 + _STRIP) * end, max((rows.max() for rows, _ in bars), default=0)
    for place, (rows, pen) in enumerate(bars):
        step = edges[1] / len(bars)
        # A bar that holds any row stays visible.
        heights = 0.9 * _STRIP * end * np.maximum(rows / most, 0.05 * (rows > 0))
        at = edges[:-1] + (place + 0.5) * step
        width = 6 / len(bars)
        ax.vlines(at, floor, floor + heights, pen.color, alpha=0.6, lw=width, gid="risks")
    return bool(bars)


def _paint_decision(chart: Chart, ax: Axes) -> Painted:
    end = max(map(_last_risk, chart.series))
    inside = [
        each._replace(operating_point=None) if _in_use(each) > end else each
        for each in chart.series
    ]
    chart = chart._replace(series=inside)
    for curve, _, pen, _ in chart.banded:
        shade(ax, pen, curve["threshold"], curve["net_benefit_low"], curve["net_benefit_high"])
    keys = trace_chart(ax, chart, "threshold", "net_benefit")
    by_class = {series.curve.label: series for series in chart.series}
    for series in by_class.values():
        own: dict[str, Any] = {"color": series.pen.color} if len(by_class) > 1 else {}
        ax.plot(series.curve["threshold"], series.curve["treat_all"], **look.GUIDE | own)
    keys.append((ax.plot([], [], **look.GUIDE)[0], "Treat all"))
    keys.append((ax.axhline(0, color=look.INK, linewidth=0.9, zorder=1.9), "Treat none"))
    # Treating all falls without limit; what lies far below treating none is of no interest.
    curves = [*(series.curve for series in chart.series), *chart.background]
    heights = np.concatenate([c[name] for c in curves for name in ("net_benefit", "treat_all")])
    top = float(heights[np.isfinite(heights)].max(initial=0)) or 0.05
    in_use = [
        each.curve["net_benefit"][each.operating_point]
        for each in chart.series
        if each.operating_point is not None
    ]
    ax.set_ylim(np.nanmin([-0.2 * top, *(1.1 * value for value in in_use)]), 1.25 * top)
    ax.set(xlabel="Threshold probability", ylabel="Net benefit per row", xlim=(0, 1.015 * end))
    ax.yaxis.set_major_formatter(plain_number)
    look.grid(ax)
    return Painted(0.75 * square(ax), keys)


def _in_use(series: Series) -> float:
    at = series.operating_point
    return 0.0 if at is None else float(series.curve["threshold"][at])


def _last_risk(series: Series) -> float:
    """Few would wait for five times the usual risk before they act, unless they said so."""
    risk, benefit = series.curve["threshold"][0], series.curve["treat_all"][0]
    prevalence, own = risk + benefit * (1 - risk), _in_use(series)
    return float(np.clip(max(5 * prevalence, 1.5 * own * (own != _USUAL_THRESHOLD)), 0.2, 1))
