"""Which of a report's curves go in which panel, in which pen and under which name."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from surescore.aliases import Floats, Label
from surescore.messages import counted, option
from surescore.render import digits
from surescore.render.by_class import class_metric
from surescore.render.contents import Contents, Measure, short_names, threshold_of
from surescore.render.plots import look
from surescore.render.plots.request import LONGEST_NAME, CannotDraw, PlotRequest, left_out
from surescore.results import Curve, Estimate
from surescore.results.text import shortened

MOST_BANDS, HIGHLIGHTED = 3, 3
_COLUMNS = {
    "roc": "fpr fpr_low fpr_high tpr tpr_low tpr_high",
    "pr": "recall precision precision_low precision_high chance",
    "gain": "selection_rate recall recall_low recall_high",
    "threshold": "threshold recall recall_low recall_high",
    "calibration": "predicted observed observed_low observed_high rows",
    "decision": "threshold net_benefit net_benefit_low net_benefit_high treat_all",
}
Keys = list[tuple[Artist, str]]


class Series(NamedTuple):
    curve: Curve
    name: str
    pen: look.Pen
    operating_point: int | None
    """The place on the curve of the model's threshold."""


class Chart(NamedTuple):
    """The curves of one panel."""

    series: list[Series]
    background: list[Curve]
    """Curves that are too many to tell apart, drawn in grey and without names."""
    background_name: str
    whose: str
    """The end of the title, which names the model or the class."""
    cut: str = ""

    @property
    def banded(self) -> list[Series]:
        """The series whose intervals are drawn: all of them if they are few, or else none."""
        return self.series if len(self.series) <= MOST_BANDS and not self.background else []


def curves_of(request: PlotRequest, kind: str) -> dict[str, list[Curve]]:
    """Each model's curves of one kind, the best model first."""
    by_model: dict[str | None, list[Curve]] = {}
    for curve in request.report.curves:
        if curve.kind == kind and request.label in (None, curve.label) and _is_whole(curve):
            by_model.setdefault(curve.model, []).append(curve)
    if found := {model: by_model[model] for model in request.models() if model in by_model}:
        return found
    if request.label is not None and any(curve.kind == kind for curve in request.report.curves):
        raise CannotDraw(f"a curve for the class {request.label!r}")
    needs = "probabilities" if kind in ("calibration", "decision") else "scores"
    raise CannotDraw(
        f"{needs}, given as {option('y_score')}; and on large data, when the metrics are named, "
        f"{option('curves', True)}"
    )


def charts(request: PlotRequest, kind: str, metric: str) -> list[Chart]:
    """One chart of all the models or, if each has a curve for each class, one for each model."""
    by_model = curves_of(request, kind)
    if all(len(curves) == 1 for curves in by_model.values()):
        return [_of_models(request, [curves[0] for curves in by_model.values()], metric)]
    shown = list(by_model)[: request.most_panels]
    found = [_of_classes(request, by_model[model], metric) for model in shown]
    found[0] = found[0]._replace(cut=left_out(len(shown), len(by_model), "models"))
    return found


def weakest_first(
    request: PlotRequest, curves: list[Curve], metric: str
) -> tuple[list[Curve], str]:
    """One model's curves from its weakest class up, and the metric that ordered them."""
    contents = request.by_class
    if not (known := class_metric(contents, metric)):
        return curves, ""
    strength = contents.strength(Measure(known))
    ordered = sorted(curves, key=lambda curve: strength(_value(contents, known, curve)))
    return ordered, known


def _value(contents: Contents, metric: str, curve: Curve) -> Estimate | None:
    return contents.estimates.get(Measure(metric, curve.label), {}).get(curve.model)


def of_class(label: Label | None) -> str:
    return "" if label is None else f" of {shortened(label, LONGEST_NAME)}"


def operating_point(request: PlotRequest, curve: Curve) -> int | None:
    threshold = threshold_of(request.report, curve.model)
    if threshold is None or "threshold" not in curve or curve.kind == "gain":
        return None
    sign = -1 if request.contents.low_is_positive else 1
    thresholds, threshold = sign * curve["threshold"], sign * threshold
    if curve.kind not in ("roc", "pr"):
        places = np.flatnonzero(thresholds == threshold)
    else:  # These hold only scores that occur, and the lowest that is flagged flags the same rows.
        with np.errstate(over="ignore"):
            in_float32 = float(np.float32(threshold))  # How scores of that type were compared.
        places = np.flatnonzero((thresholds >= threshold) | (thresholds == in_float32))
    return int(places[-1]) if len(places) else None


def trace(ax: Axes, series: Series, x: Floats, y: Floats, **more: Any) -> Artist:
    """Draw a line with its operating point, and return its key for the legend."""
    colour, dashes, marker = series.pen
    style: dict[str, Any] = {"color": colour, "linestyle": dashes, "linewidth": 1.7}
    ax.plot(x, y, zorder=3, **style, **more)
    if (at := series.operating_point) is None:
        return Line2D([], [], **style, marker=more.get("marker", ""), markersize=4)
    point: dict[str, Any] = {"marker": marker, "markersize": 8, "markeredgecolor": "white"}
    ax.plot(x[at], y[at], color=colour, zorder=5, clip_on=False, gid="operating_point", **point)
    return Line2D([], [], **style, **point)


def shade(ax: Axes, pen: look.Pen, x: Floats, low: Floats, high: Floats, **more: Any) -> None:
    ax.fill_between(x, low, high, color=pen.color, alpha=look.BAND_OPACITY, linewidth=0, **more)


def trace_chart(
    ax: Axes, chart: Chart, x: str, y: str, *, dotted: bool = False, **more: Any
) -> Keys:
    """Draw the columns `y` against `x` of all the curves, and return the legend."""
    keys = []
    for series in chart.series:
        dots = {"marker": series.pen.marker, "markersize": 3.5} if dotted else {}
        line = trace(ax, series, series.curve[x], series.curve[y], **dots, **more)
        keys.append((line, series.name))
    faint: dict[str, Any] = {"color": look.FAINT, "linewidth": 0.6, "alpha": 0.7, **more}
    lines = [ax.plot(curve[x], curve[y], **faint)[0] for curve in chart.background]
    return [*keys, (lines[0], chart.background_name)] if lines else keys


def _is_whole(curve: Curve) -> bool:
    """Whether the curve has the columns of its kind: a saved report may have been edited."""
    return all(len(curve.get(name, ())) for name in _COLUMNS[curve.kind].split())


def _of_models(request: PlotRequest, curves: Sequence[Curve], metric: str) -> Chart:
    named = list(curves)
    if len(curves) > len(look.PENS):
        baseline = request.report.settings.get("baseline")
        named = [c for place, c in enumerate(curves) if place < HIGHLIGHTED or c.model == baseline]
    models = [curve.model for curve in named]
    series = [
        _series(request, curve, request.name(curve.model), pen, metric)
        for curve, pen in zip(named, request.pens(models), strict=True)
    ]
    rest = [curve for curve in curves if curve.model not in models]
    return Chart(series, rest, counted(len(rest), "other model"), of_class(curves[0].label))


def _of_classes(request: PlotRequest, curves: list[Curve], metric: str) -> Chart:
    ordered, ranked_by = weakest_first(request, curves, metric)
    named, rest = curves, []
    if len(curves) > len(look.PENS):
        named, rest = ordered[:HIGHLIGHTED], ordered[HIGHLIGHTED:]
    names = short_names((curve.label for curve in named if curve.label is not None), LONGEST_NAME)
    series = [
        _series(request, curve, names.get(curve.label, "all classes"), pen, metric)
        for curve, pen in zip(named, look.PENS, strict=False)
    ]
    kind, kinds = request.contents.class_nouns
    others = counted(len(rest), f"other {kind}", f"other {kinds}")
    if ranked_by:
        by = request.contents.name(ranked_by)
        others += f", no weaker by {by}"
        series = [
            each._replace(name=f"{each.name} (weakest by {by})")
            if each.curve is ordered[0]
            else each
            for each in series
        ]
    return Chart(series, rest, others, f" by {kind}{request.of_model(curves[0].model)}")


def _series(request: PlotRequest, curve: Curve, name: str, pen: look.Pen, metric: str) -> Series:
    if (estimate := request.estimate(metric, curve.model, curve.label)) is not None:
        name += f": {request.contents.name(metric)} {digits.with_interval(estimate)}"
    return Series(curve, name, pen, operating_point(request, curve))
