"""The plots `roc`, `pr`, `gain`, `calibration` and `decision`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from surescore.render import digits
from surescore.render.contents import is_threshold
from surescore.render.plots import look
from surescore.render.plots.layout import Painted, Panel, Plot
from surescore.render.plots.lettering import plain_number
from surescore.render.plots.request import PlotRequest
from surescore.render.plots.series import Chart, Series, charts, shade, trace_chart
from surescore.results import Curve

SQUARE, OBLONG = 265.0, 205.0
"""Heights of the axes, in points."""
_UNIT = (-0.015, 1.015)


def roc(request: PlotRequest) -> Plot:
    found = charts(request, "roc", "roc_auc")
    return _plot(request, found, "ROC curve", "Higher and further left is better.", _paint_roc)


def pr(request: PlotRequest) -> Plot:
    found = charts(request, "pr", "average_precision")
    hint = "Higher and further right is better."
    return _plot(request, found, "Precision and recall", hint, _paint_pr)


def gain(request: PlotRequest) -> Plot:
    in_top = (each.metric for each in request.contents.estimates if "@top" in each.metric)
    found = charts(request, "gain", next((m for m in in_top if not is_threshold(m)), "gini"))
    return _plot(
        request, found, "Cumulative gain", "Higher and further left is better.", _paint_gain
    )


def calibration(request: PlotRequest) -> Plot:
    metric = "calibration_slope" if "calibration_slope" in request.report else "ece"
    found = charts(request, "calibration", metric)
    hint = "Below the diagonal, the probabilities are too high."
    return _plot(request, found, "Calibration", hint, _paint_calibration)


def decision(request: PlotRequest) -> Plot:
    found = charts(request, "decision", "net_benefit")
    hint = "A model helps where it beats treating all and treating none."
    return _plot(request, found, "Decision curve", hint, _paint_decision)


def _plot(
    request: PlotRequest,
    found: list[Chart],
    title: str,
    hint: str,
    paint: Callable[[Chart, Axes], Painted],
) -> Plot:
    panels: list[Panel] = []
    told = []
    for chart in found:
        key = hint
        if chart.banded:
            key += request.on_limits(f" Shading: pointwise {request.level} intervals.")
        if any(series.operating_point is not None for series in chart.series):
            key += " A marker is the threshold in use."
        key = "" if panels else key + chart.cut
        panels.append(Panel(partial(paint, chart), title + chart.whose, key))
        names = [*map(_spoken, chart.series), *([chart.background_name] * bool(chart.background))]
        told.append(f"{title}{chart.whose}. {hint}{chart.cut} Lines: {'; '.join(names)}.")
    return Plot(panels, " ".join(told))


def _spoken(series: Series) -> str:
    curve, at = series.curve, series.operating_point
    words = {"tpr": "recall", "fpr": "false positive rate"}
    columns = [name for name in ("tpr", "fpr", "precision", "recall") if name in curve]
    if at is None or not columns:
        return series.name
    values = (f"{words.get(name, name)} {digits.number(curve[name][at], 2)}" for name in columns)
    return f"{series.name}, with {' and '.join(values)} at the threshold in use"


def _paint_roc(chart: Chart, ax: Axes) -> Painted:
    for curve, _, pen, _ in chart.banded:
        # Both rates are uncertain, so the band runs along the boxes' corners.
        x = np.r_[curve["fpr_low"], curve["fpr_high"][::-1]]
        y = np.r_[curve["tpr_high"], curve["tpr_low"][::-1]]
        known = np.isfinite(x + y)
        ax.fill(x[known], y[known], color=pen.color, alpha=look.BAND_OPACITY, lw=0)
    keys = trace_chart(ax, chart, "fpr", "tpr")
    keys.append((ax.plot([0, 1], [0, 1], **look.GUIDE)[0], "No skill"))
    _frame(ax, "False positive rate (1 - specificity)", "Recall (true positive rate)")
    return Painted(SQUARE, keys)


def _paint_gain(chart: Chart, ax: Axes) -> Painted:
    for curve, _, pen, _ in chart.banded:
        shade(ax, pen, curve["selection_rate"], curve["recall_low"], curve["recall_high"])
    keys = trace_chart(ax, chart, "selection_rate", "recall")
    keys.append((ax.plot([0, 1], [0, 1], **look.GUIDE)[0], "No skill"))
    _frame(
        ax, "Share of rows flagged, from the top of the list", "Share of positives found (recall)"
    )
    return Painted(SQUARE, keys)


def _from_no_recall(series: Series) -> Series:
    """The first precision holds back to a recall of 0, as each does to the recall before it."""
    curve, name, pen, at = series
    points = {key: np.r_[0 if key == "recall" else each[0], each] for key, each in curve.items()}
    longer = Curve(curve.kind, curve.model, curve.label, points)
    return Series(longer, name, pen, None if at is None else at + 1)


def _paint_pr(chart: Chart, ax: Axes) -> Painted:
    chart = chart._replace(series=[*map(_from_no_recall, chart.series)])
    for curve, _, pen, _ in chart.banded:
        shade(ax, pen, curve["recall"], curve["precision_low"], curve["precision_high"], step="pre")
    keys = trace_chart(ax, chart, "recall", "precision", drawstyle="steps-pre")
    chances = {float(each.curve["chance"][0]): each.pen.color for each in chart.series}
    for chance, colour in chances.items():
        own: dict[str, Any] = {"color": colour} if len(chances) > 1 else {}
        line = ax.axhline(chance, **look.GUIDE | own)
    if len(chances) == 1:
        keys.append((line, f"No skill: the prevalence, {chance:.2g}"))
    else:
        keys.append((ax.plot([], [], **look.GUIDE)[0], "No skill: each class's prevalence"))
    _frame(ax, "Recall", "Precision")
    return Painted(SQUARE, keys)


def _paint_calibration(chart: Chart, ax: Axes) -> Painted:
    for curve, _, pen, _ in chart.banded:
        # Blocks differ so in size that a joined band would be all spikes.
        limits = curve["observed_low"], curve["observed_high"]
        ax.vlines(curve["predicted"], *limits, color=pen.color, alpha=0.2, linewidth=3)
    keys = trace_chart(ax, chart, "predicted", "observed", dotted=True)
    keys.append((ax.plot([0, 1], [0, 1], **look.GUIDE)[0], "Perfectly calibrated"))
    _frame(ax, "Predicted probability", "Observed share of positives")
    return Painted(SQUARE, keys)


def _paint_decision(chart: Chart, ax: Axes) -> Painted:
    for curve, _, pen, _ in chart.banded:
        shade(ax, pen, curve["threshold"], curve["net_benefit_low"], curve["net_benefit_high"])
    keys = trace_chart(ax, chart, "threshold", "net_benefit")
    by_class = {series.curve.label: series for series in chart.series}
    for series in by_class.values():
        own: dict[str, Any] = {"color": series.pen.color} if len(by_class) > 1 else {}
        ax.plot(series.curve["threshold"], series.curve["treat_all"], **look.GUIDE | own)
    keys.append((ax.plot([], [], **look.GUIDE)[0], "Treat all"))
    keys.append((ax.axhline(0, color=look.INK, linewidth=0.9, zorder=1.9), "Treat none"))
    _frame(ax, "Threshold probability", "Net benefit per row")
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
    ax.yaxis.set_major_formatter(plain_number)
    return Painted(OBLONG, keys)


def _frame(ax: Axes, x: str, y: str) -> None:
    ax.set(xlabel=x, ylabel=y, xlim=_UNIT, ylim=_UNIT)
    look.grid(ax)
