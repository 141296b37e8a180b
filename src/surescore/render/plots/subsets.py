"""The plots `slices` and `folds`: one metric over parts of the rows."""

from functools import partial
from math import nan

from surescore.messages import counted, option
from surescore.render import digits
from surescore.render.contents import Measure, short_names
from surescore.render.plots import look
from surescore.render.plots.layout import Panel, Plot
from surescore.render.plots.rows import Row, paint_rows, span_of, spoken
from surescore.render.plots.subject import CannotDraw, Subject, left_out, with_interval
from surescore.render.slicing import Part, most_telling, parts_of, sliced_measures
from surescore.results import Estimate

MOST_SLICES, MOST_FOLDED_MODELS, MOST_DOTS = 20, 20, 200
_FLAG_PENS = {"worse": look.Pen(look.RED, "solid", "X")}


def slices(subject: Subject) -> Plot:
    """Each slice against all the rows, a panel for each model."""
    every = parts_of(subject.report)
    measures = subject.measures(sliced_measures(every))
    if not measures:
        raise CannotDraw(f"results by slice, which {option('by')} gives")
    flagged = {measure for part in every for measure, _ in part.flags}
    measure = next((each for each in measures if each in flagged), measures[0])
    parts, models = most_telling(every, MOST_SLICES), subject.models(measure)
    shown = models[: subject.most_panels]
    rows = {model: _slice_rows(subject, parts, measure, model) for model in shown}
    span = span_of([row for each in rows.values() for row in each])
    cut = left_out(len(parts), len(every), "slices: flagged ones, then the largest")
    cut += left_out(len(shown), len(models), "models")
    key = f"Lines are {subject.level} intervals; the upright is all rows."
    if any(part.too_small for part in parts):
        key += " Hollow: too small to judge."
    title = f"{subject.contents.title(measure)} by slice"
    panels = [
        Panel(
            partial(
                paint_rows,
                rows=rows[model],
                line=subject.estimate(measure.metric, model, measure.label),
                span=span,
            ),
            title + subject.of_model(model),
            key + cut if model == shown[0] else "",
        )
        for model in shown
    ]
    told = " ".join(f"{subject.name(model)}: {spoken(rows[model])}" for model in shown)
    return Plot(panels, f"{title}, with {subject.level} intervals.{cut} {told}")


def _slice_rows(subject: Subject, parts: list[Part], measure: Measure, model: str) -> list[Row]:
    whole = subject.estimate(measure.metric, model, measure.label)
    found = [(part, part.estimates.get((measure, model), Estimate(nan))) for part in parts]
    places = digits.shared_decimals(estimate for _, estimate in found)
    names = short_names((part.name for part in parts), 60)
    rows = []
    if whole is not None:
        rows.append(
            Row("all rows", whole, with_interval(whole, places), look.PENS[-1]._replace(marker="D"))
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
                with_interval(estimate, places) + remark,
                pen._replace(color=look.MUTED) if part.too_small else pen,
                hollow=part.too_small,
            )
        )
    return rows


def folds(subject: Subject) -> Plot:
    """Each fold's value around the mean and its interval."""
    values = {
        (Measure(record["metric"], record.get("label")), record.get("model")): record["values"]
        for record in subject.report.data.get("fold_values") or ()
    }
    measures = subject.measures(dict.fromkeys(measure for measure, _ in values))
    if not measures:
        raise CannotDraw(f"results by fold, which cross_validate or {option('fold')} gives")
    measure = measures[0]
    found = subject.contents.estimates.get(measure, {})
    models = [model for model in subject.models(measure) if model in found]
    shown, places = models[:MOST_FOLDED_MODELS], digits.shared_decimals(found.values())
    pens = subject.pens(shown) if len(shown) <= len(look.PENS) else [look.PENS[0]] * len(shown)
    rows = []
    for model, pen in zip(shown, pens, strict=True):
        dots = [value for value in values.get((measure, model), ()) if value is not None]
        numbers = with_interval(found[model], places)
        rows.append(Row(subject.name(model), found[model], numbers, pen, dots=dots[:MOST_DOTS]))
    count = max(len(each) for (of, _), each in values.items() if of == measure)
    title = f"{subject.contents.title(measure)} over {counted(count, 'fold')}"
    cut = left_out(len(shown), len(models), "models") + left_out(MOST_DOTS, count, "folds")
    key = f"Dots are folds. Lines are {subject.level} intervals for their mean.{cut}"
    return Plot(
        [Panel(partial(paint_rows, rows=rows), title, key)], f"{title}. {key} {spoken(rows)}"
    )
