"""Plots of a finished report, in one look. Importing this imports Matplotlib, but not pyplot.

`choice` narrows a plot: `metric` and `model` (a name or several) and `label`. Without it every
kind in `kinds_for(report)` draws what fits, and says what it leaves out.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from surescore.errors import InputError
from surescore.messages import listing, suggestion
from surescore.render.plots import layout, notebook
from surescore.render.plots.export import file_content, svg
from surescore.render.plots.kinds import (
    confusion,
    curves,
    dependence,
    estimates,
    information,
    ranks,
    residuals,
    risks,
    subsets,
    threshold,
    trend,
)
from surescore.render.plots.look import own_settings
from surescore.render.plots.request import CannotDraw, PlotRequest
from surescore.results import Report

__all__ = [
    "KINDS",
    "check_kind",
    "describe",
    "draw",
    "file_content",
    "for_page",
    "kinds_for",
    "svg",
]

KINDS: dict[str, Callable[[PlotRequest], layout.Plot]] = {
    "intervals": estimates.intervals,
    "differences": estimates.differences,
    "confusion": confusion.confusion,
    "residuals": residuals.residuals,
    "roc": curves.roc,
    "pr": curves.pr,
    "gain": curves.gain,
    "threshold": threshold.threshold,
    "calibration": risks.calibration,
    "decision": risks.decision,
    "slices": subsets.slices,
    "trend": trend.trend,
    "folds": subsets.folds,
    "ranks": ranks.ranks,
    "information": information.information,
    "dependence": dependence.dependence,
}


def draw(report: Report, kind: str, ax: Axes | None = None, **choice: Any) -> Figure:
    """One plot in a new figure or, of a plot with several panels, the first in `ax`."""
    if not (ax is None or isinstance(ax, Axes)):
        raise InputError(f"ax must be one Matplotlib Axes, not {type(ax).__name__}.")
    plot = _planned(report, kind, choice, one_panel=ax is not None)
    with own_settings():
        if ax is None:
            notebook.show_later(new := layout.in_new_figure(plot.panels))
            return new
        layout.in_axes(plot.panels[0], ax)
    figure = ax.figure.figure  # A subfigure's own figure is the whole.
    assert isinstance(figure, Figure)
    return figure


def for_page(report: Report, kind: str, **choice: Any) -> tuple[str, str]:
    """The plot as SVG that a phone can show, and its description."""
    plot = _planned(report, kind, choice)
    with own_settings():
        return svg(layout.in_new_figure(plot.panels, layout.NARROW)), plot.description


def kinds_for(report: Report) -> list[str]:
    """The kinds that this report can draw."""
    request, found = PlotRequest(report), []
    for kind, plan in KINDS.items():
        with suppress(CannotDraw):
            plan(request)
            found.append(kind)
    return found


def describe(report: Report, kind: str, **choice: Any) -> str:
    """What the figure shows, for a reader who cannot see it."""
    return _planned(report, kind, choice).description


def check_kind(kind: object) -> None:
    if not (isinstance(kind, str) and kind in KINDS):
        raise InputError(
            f"There is no plot {listing([kind])}.{suggestion(str(kind), KINDS)} "
            f"The kinds are {listing(list(KINDS), len(KINDS))}."
        )


def _planned(
    report: Report, kind: str, choice: dict[str, Any], *, one_panel: bool = False
) -> layout.Plot:
    check_kind(kind)
    try:
        return KINDS[kind](PlotRequest(report, **choice, one_panel=one_panel))
    except CannotDraw as lack:
        others = kinds_for(report)
        if kind in others:
            asked = ", ".join(f"{key}={x!r}" for key, x in choice.items() if x is not None)
            mend = f"The report has none for {asked}."
        else:
            mend = f"This report can draw {listing(others, len(KINDS)) or 'no plot'}."
        raise InputError(f"The plot {kind!r} needs {lack}. {mend}") from None
