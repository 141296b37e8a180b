"""The plots `slices` and `folds`: one metric over parts of the rows."""

from functools import partial
from math import isnan, nan

from surescore.messages import counted, option
from surescore.render import digits
from surescore.render.contents import Measure, short_names
from surescore.render.plots import look
from surescore.render.plots.layout import Panel, Plot
from surescore.render.plots.request import CannotDraw, PlotRequest, left_out
from surescore.render.plots.rows import Row, paint_rows, span_of, spoken
from surescore.render.subsets import Subset, found_of, measures_of, most_telling, slices_of
from surescore.results import Estimate

MOST_SLICES, MOST_FOLDED_MODELS, MOST_DOTS = 20, 20, 200
_FLAG_PENS = {"worse": look.Pen(look.RED, "solid", "X")}


def slices(request: PlotRequest) -> Plot:
    """Each slice against all the rows, a panel for each model and each metric asked for."""
    every = slices_of(request.report) or found_of(request.report)
    measures = request.measures(measures_of(every))
    if not measures:
        raise CannotDraw(f"results by slice, which {option('by')} gives")
    flagged = {measure for part in every for measure, _ in part.flags}
    measures.sort(key=lambda each: each not in flagged and not request.metrics)
    firsts = {each.metric: each for each in reversed(measures)}
    shown = [firsts[name] for name in request.metrics if name in firsts] or measures[:1]
    plots = [_of_measure(request, every, measure) for measure in shown]
    panels = [panel for plot in plots for panel in plot.panels]
    return Plot(panels, " ".join(plot.description for plot in plots))


def _of_measure(request: PlotRequest, every: list[Subset], measure: Measure) -> Plot:
    models = request.models(measure)
    shown = models[: request.most_panels]
    measurable = [
        part
        for part in every
        if not all(isnan(part.estimates.get((measure, model), nan)) for model in shown)
    ]
    parts = most_telling(measurable, MOST_SLICES)
    # A page draws the first two models side by side, so they share an axis even if drawn apart.
    alike = dict.fromkeys([*shown, *request.contents.foremost(2)])
    rows = {model: _slice_rows(request, parts, measure, model) for model in alike}
    span = span_of([row for each in rows.values() for row in each])
    cut = left_out(len(parts), len(every), "slices, the most telling")
    if empty := len(every) - len(measurable):
        cut += f" It is undefined in {empty:,}."
    cut += left_out(len(shown), len(models), "models")
    key = request.on_limits(f"Lines are {request.level} intervals. ") + "The upright is all rows."
    if any(part.too_small for part in parts):
        key += " Hollow: too small to judge."
    title = f"{request.contents.title(measure)} by slice"
    panels = [
        Panel(
            partial(
                paint_rows,
                rows=rows[model],
                line=request.estimate(measure.metric, model, measure.label),
                span=span,
            ),
            title + request.of_model(model),
            key + cut if model == shown[0] else "",
        )
        for model in shown
    ]
    told = " ".join(f"{request.name(model)}: {spoken(rows[model])}" for model in shown)
    title += request.on_limits(f", with {request.level} intervals")
    return Plot(panels, f"{title}.{cut} {told}")


def _slice_rows(
    request: PlotRequest, parts: list[Subset], measure: Measure, model: str
) -> list[Row]:
    whole = request.estimate(measure.metric, model, measure.label)
    found = [(part, part.estimates.get((measure, model), Estimate(nan))) for part in parts]
    places = digits.shared_decimals(estimate for _, estimate in found)
    names = short_names((part.name for part in parts), 60)
    rows = []
    if whole is not None:
        rows.append(
            Row(
                "all rows",
                whole,
                digits.with_interval(whole, places),
                look.PENS[-1]._replace(marker="D"),
            )
        )
    for part, estimate in found:
        flag = part.flags.get((measure, model))
        remark = f" {flag} than the rest" if flag else " too small" if part.too_small else ""
        size = "" if part.rows is None else f" ({counted(part.rows, 'row')})"
        pen = _FLAG_PENS.get(flag or "", look.PENS[0])
        rows.append(
            Row(
                names[part.name] + size,
                estimate,
                digits.with_interval(estimate, places) + remark,
                pen._replace(color=look.MUTED) if part.too_small else pen,
                hollow=part.too_small,
            )
        )
    new = request.contents.across("new_slice", measure, model)
    if new and request.contents.is_wanted(new):
        numbers = digits.with_interval(new.estimate, places)
        rows.append(Row("the range to expect in a new one", new.estimate, numbers, look.PENS[2]))
    return rows


def folds(request: PlotRequest) -> Plot:
    """Each fold's value around the mean and its interval."""
    values = {
        (Measure(record["metric"], record.get("label")), record.get("model")): record["values"]
        for record in request.report.data.get("fold_values") or ()
    }
    measures = request.measures(dict.fromkeys(measure for measure, _ in values))
    if not measures:
        raise CannotDraw(f"results by fold, which cross_validate or {option('fold')} gives")
    measure = measures[0]
    found = request.contents.estimates.get(measure, {})
    models = [model for model in request.models(measure) if model in found]
    shown, places = models[:MOST_FOLDED_MODELS], digits.shared_decimals(found.values())
    rows = []
    for model, pen in zip(shown, request.pens(shown), strict=True):
        dots = [value for value in values.get((measure, model), ()) if value is not None]
        numbers = digits.with_interval(found[model], places)
        rows.append(Row(request.name(model), found[model], numbers, pen, dots=dots[:MOST_DOTS]))
    count = max(len(each) for (of, _), each in values.items() if of == measure)
    title = f"{request.contents.title(measure)} over {counted(count, 'fold')}"
    cut = left_out(len(shown), len(models), "models") + left_out(MOST_DOTS, count, "folds")
    key = f"Dots are folds. Lines are {request.level} intervals for their mean.{cut}"
    return Plot(
        [Panel(partial(paint_rows, rows=rows), title, key)], f"{title}. {key} {spoken(rows)}"
    )
