"""The plots `roc`, `pr` and `gain`, and what all curves share."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from surescore.render import digits
from surescore.render.contents import Contents, is_threshold, on_labelled
from surescore.render.plots import look
from surescore.render.plots.layout import Painted, Panel, Plot, square
from surescore.render.plots.request import PlotRequest
from surescore.render.plots.series import Chart, Series, charts, shade, trace_chart
from surescore.results import Curve

_UNIT = (-0.015, 1.015)


def roc(request: PlotRequest) -> Plot:
    found = charts(request, "roc", "roc_auc")
    paint = partial(_paint_roc, request.contents)
    return plot_of(request, found, "ROC curve", "Higher and further left is better.", paint)


def pr(request: PlotRequest) -> Plot:
    found = charts(request, "pr", "average_precision")
    hint = "Higher and further right is better."
    title = f"{_word(request.contents, 'precision')} and {request.contents.word('recall')}"
    return plot_of(request, found, title, hint, partial(_paint_pr, request.contents))


def gain(request: PlotRequest) -> Plot:
    in_top = (each.metric for each in request.contents.estimates if "@top" in each.metric)
    found = charts(request, "gain", next((m for m in in_top if not is_threshold(m)), "gini"))
    paint = partial(_paint_gain, request.contents)
    return plot_of(request, found, "Cumulative gain", "Higher and further left is better.", paint)


def plot_of(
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
        cut = on_labelled(request.report) + chart.cut
        key = "" if panels else key + cut
        panels.append(Panel(partial(paint, chart), title + chart.whose, key))
        names = [
            *(_spoken(request.contents, series) for series in chart.series),
            *([chart.background_name] * bool(chart.background)),
        ]
        told.append(f"{title}{chart.whose}. {hint}{cut} Lines: {'; '.join(names)}.")
    return Plot(panels, " ".join(told))


def _spoken(contents: Contents, series: Series) -> str:
    curve, at = series.curve, series.operating_point
    words = {"tpr": contents.word("recall"), "fpr": "false positive rate"}
    columns = [name for name in ("tpr", "fpr", "precision", "recall") if name in curve]
    if at is None or not columns:
        return series.name
    values = (
        f"{words.get(name) or contents.word(name)} {digits.number(curve[name][at], 2)}"
        for name in columns
    )
    return f"{series.name}, with {' and '.join(values)} at the threshold in use"


def _paint_roc(contents: Contents, chart: Chart, ax: Axes) -> Painted:
    for curve, _, pen, _ in chart.banded:
        # Both rates are uncertain, so the band runs along the boxes' corners.
        x = np.r_[curve["fpr_low"], curve["fpr_high"][::-1]]
        y = np.r_[curve["tpr_high"], curve["tpr_low"][::-1]]
        known = np.isfinite(x + y)
        ax.fill(x[known], y[known], color=pen.color, alpha=look.BAND_OPACITY, lw=0)
    keys = trace_chart(ax, chart, "fpr", "tpr")
    keys.append((ax.plot([0, 1], [0, 1], **look.GUIDE)[0], "No skill"))
    _frame(
        ax,
        "False positive rate (1 - specificity)",
        f"{_word(contents, 'recall')} (true positive rate)",
    )
    return Painted(square(ax), keys)


def _paint_gain(contents: Contents, chart: Chart, ax: Axes) -> Painted:
    for curve, _, pen, _ in chart.banded:
        shade(ax, pen, curve["selection_rate"], curve["recall_low"], curve["recall_high"])
    keys = trace_chart(ax, chart, "selection_rate", "recall")
    keys.append((ax.plot([0, 1], [0, 1], **look.GUIDE)[0], "No skill"))
    _frame(
        ax, "Share of rows flagged, from the top", f"Positives found ({contents.word('recall')})"
    )
    return Painted(square(ax), keys)


def _from_no_recall(series: Series) -> Series:
    """The first precision holds back to a recall of 0, as each does to the recall before it."""
    curve, name, pen, at = series
    points = {key: np.r_[0 if key == "recall" else each[0], each] for key, each in curve.items()}
    longer = Curve(curve.kind, curve.model, curve.label, points)
    return Series(longer, name, pen, None if at is None else at + 1)


def _paint_pr(contents: Contents, chart: Chart, ax: Axes) -> Painted:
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
    _frame(ax, _word(contents, "recall"), _word(contents, "precision"))
    return Painted(square(ax), keys)


def _word(contents: Contents, metric: str) -> str:
    """To start a label."""
    word = contents.word(metric)
    return word.upper() if word.lower() in ("ppv", "tpr") else word.capitalize()


def _frame(ax: Axes, x: str, y: str) -> None:
    ax.set(xlabel=x, ylabel=y, xlim=_UNIT, ylim=_UNIT)
    look.grid(ax)
