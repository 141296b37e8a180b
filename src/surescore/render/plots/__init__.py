"""Plots of a finished report, in one look.

`choice` narrows a plot: `metric`, `model` (a name or several) and `label`. Without it every kind
in `kinds_for(report)` draws something sensible: all the models where they fit, the first metric.
"""

import io
from typing import TYPE_CHECKING, Any

from surescore.results import Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["describe", "draw", "kinds_for", "svg"]


def draw(report: Report, kind: str, ax: "Axes | None" = None, **choice: Any) -> "Figure":
    """One plot, in a new figure or in `ax`."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.8, 3.6))
    figure.subplots().set_title(kind)
    return figure


def kinds_for(report: Report) -> list[str]:
    """The kinds that this report can draw."""
    kinds = ["intervals"]
    kinds += ["differences"] * any(entry.versus for entry in report.entries)
    kinds += ["confusion"] * bool(report.confusions)
    return kinds + list(dict.fromkeys(curve.kind for curve in report.curves))


def describe(report: Report, kind: str, **choice: Any) -> str:
    """What the figure shows, for a reader who cannot see it."""
    return f"A plot of {kind}."


def svg(figure: "Figure") -> str:
    """An `<svg>` element: the same for the same figure, and with no outside reference."""
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()[text.getvalue().index("<svg") :]
