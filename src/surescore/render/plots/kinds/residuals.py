"""The plot `residuals`: the truth, and the errors, against predicted numbers."""

from functools import partial

from matplotlib.axes import Axes

from surescore.messages import option
from surescore.render.plots import heat, look
from surescore.render.plots.layout import Painted, Panel, Plot, square
from surescore.render.plots.request import LONGEST_NAME, CannotDraw, PlotRequest, left_out
from surescore.render.tables.residuals import edge_text
from surescore.results.schema import Histogram
from surescore.results.text import shortened

_USUAL_MODELS = 2


def residuals(request: PlotRequest) -> Plot:
    by_model = request.report.data.get("residuals") or {}
    models = [model for model in request.models() if model in by_model] if by_model else []
    if not models:
        raise CannotDraw(
            "predicted numbers; and on large data, when the metrics are named, "
            f"{option('curves', True)}"
        )
    shown = request.chosen_models or models[:_USUAL_MODELS]
    name = (request.report.data.get("columns") or {}).get("y_true")
    of = f" {shortened(name, LONGEST_NAME)}" if name and name != "y_true" else ""
    # A page draws the first two models side by side, so they share an axis even if drawn apart.
    alike = by_model.keys() & {*shown, *request.contents.foremost(2)}
    errors = [edge for model in alike for edge in by_model[model]["error"]["y_edges"]]
    air = 0.03 * (max(errors) - min(errors))
    span = min(errors) - air, max(errors) + air
    panels: list[Panel] = []
    for model in filter(by_model.__contains__, shown):
        truth, error = by_model[model]["truth"], by_model[model]["error"]
        most, whose = max(map(max, truth["counts"])), request.of_model(model)
        key = f"Darker cells hold more rows, up to {most:,.0f}. On the line, predictions are exact."
        panels += [
            Panel(
                partial(_paint, truth, f"Predicted{of}", f"True{of}", None),
                f"Predicted against true{whose}",
                key + left_out(len(shown), len(models), "models") * (not panels),
            ),
            Panel(
                partial(_paint, error, f"Predicted{of}", "Prediction - truth", span),
                f"Residuals{whose}",
                "Above the line, predictions are too high.",
            ),
        ]
    return Plot(panels, " ".join(f"{panel.title}. {panel.subtitle}" for panel in panels))


def _paint(grid: Histogram, x: str, y: str, span: tuple[float, float] | None, ax: Axes) -> Painted:
    """`span` is that of the errors. Without it, the truth is drawn on the predictions' scale."""
    x_edges, y_edges = grid["x_edges"], grid["y_edges"]
    heat.paint_counts(ax, x_edges, y_edges, grid["counts"])
    ends = x_edges[0], x_edges[-1]
    ax.plot(ends, (0, 0) if span else ends, color=look.INK, linewidth=0.9)
    ax.set(xlabel=x, ylabel=y, xlim=ends, ylim=span or ends)
    longest = max(len(edge_text(edge)) for edge in x_edges)
    ax.locator_params("x", nbins=min(max(28 // longest, 2), 6))
    ax.locator_params("y", nbins=5)
    for axis, edges in (ax.xaxis, x_edges), (ax.yaxis, y_edges):
        axis.set_major_formatter(partial(_tick, (edges[1] - edges[0]) / 1000))
    return Painted(square(ax) * (0.6 if span else 1))


def _tick(negligible: float, value: float, _place: object = None) -> str:
    return edge_text(value if abs(value) > negligible else 0)
