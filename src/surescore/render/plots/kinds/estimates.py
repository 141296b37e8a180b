"""The plots `intervals` and `differences`."""

from collections.abc import Callable, Sequence
from functools import partial
from math import isnan

from surescore.names import main_name, split_average
from surescore.render import digits
from surescore.render.contents import IDEALS, Measure, chance_of
from surescore.render.plots import look
from surescore.render.plots.layout import Panel, Plot
from surescore.render.plots.request import USUAL_PANELS, CannotDraw, PlotRequest, left_out
from surescore.render.plots.rows import Row, paint_rows, spoken
from surescore.render.plots.series import of_class
from surescore.results import Entry
from surescore.results.schema import StoredRequirement

USUAL_INTERVALS, USUAL_DIFFERENCES, MOST_ROWS = 14, 8, 30
"""Metrics are added while the rows fit the usual number; those asked for, up to the most."""
_OF_NUMBERS = {"mean", "mae", "mse", "rmse"}
_OWN_SCALE = {"cost", "log_loss", "lr_positive", "lr_negative", "lift", *_OF_NUMBERS, *IDEALS}
_OUTCOME_PENS = {
    "better": look.Pen(look.BLUE, "solid", "o"),
    "worse": look.Pen(look.RED, "solid", "s"),
    "higher": look.Pen(look.INK, "solid", "D"),
    "lower": look.Pen(look.INK, "solid", "D"),
}
_UNDECIDED_PEN = look.Pen(look.MUTED, "solid", "o")


def intervals(request: PlotRequest) -> Plot:
    """Each estimate with its interval, beside its no-skill value."""
    known = request.contents.estimates
    measures = request.measures(
        measure
        for measure, found in known.items()
        if any(not isnan(estimate.low) for estimate in found.values())
    )
    scales, cut = _win_rate_rows(request)
    if measures:
        own, more = _arranged(request, measures, partial(_interval_rows, request), USUAL_INTERVALS)
        scales, cut = own | scales, more + cut
    if not scales:
        raise CannotDraw("an estimate with an interval")
    rows = [row for scale in scales.values() for row in scale]
    key = f"Lines are {request.level} intervals."
    if any(row.chance is not None for row in rows):
        key += f" A cross marks {request.contents.chance_name}."
    if scales.keys() & IDEALS:
        key += " An upright marks the ideal."
    title = "The estimates, and how sure they are"
    panels = [
        Panel(partial(paint_rows, rows=each, line=IDEALS.get(scale)))
        for scale, each in scales.items()
    ]
    panels[0] = panels[0]._replace(title=title, subtitle=key + _on_limits(rows) + cut)
    return Plot(panels, f"Estimates with {request.level} intervals.{cut} {spoken(rows)}")


def differences(request: PlotRequest) -> Plot:
    """Each difference with its interval, against zero and any required margin."""
    contents = request.contents
    measures = request.measures(contents.differences)
    if not measures or not contents.models:
        raise CannotDraw("a difference between models, which compare gives")
    if len(contents.models) == 2:
        reference = str(contents.differences[measures[0]][0].versus)
        other = next(model for model in contents.models if model != reference)
        if request.chosen_models == [reference]:
            reference, other = other, reference
        title = f"{request.name(other)} minus {request.name(reference)}"
    else:
        reference = contents.reference(contents.ranked(measures[0]))
        if len(request.chosen_models) > 1 and contents.report.settings.get("baseline") is None:
            reference = request.chosen_models[0]
        title = f"Each model minus {request.name(reference)}"
    rows_of = partial(_difference_rows, request, reference)
    scales, cut = _arranged(request, measures, rows_of, USUAL_DIFFERENCES)
    rows = [row for scale in scales.values() for row in scale]
    if not rows:
        raise CannotDraw(f"a model to set against {request.name(reference)}")
    is_paired = contents.report.settings.get("paired")
    paired = "" if is_paired is None else "paired " if is_paired else "unpaired "
    intervals = f"{paired}{request.level} intervals"
    key = request.on_limits(f"Lines are {intervals}. ") + "The upright is zero."
    if len(contents.models) > 2:
        key += request.on_limits(" The words allow for the number of pairs.")
    panels = [Panel(partial(paint_rows, rows=scale, line=0)) for scale in scales.values()]
    panels[0] = panels[0]._replace(title=title, subtitle=key + _on_limits(rows) + cut)
    return Plot(panels, f"{title}{request.on_limits(f', with {intervals}')}.{cut} {spoken(rows)}")


def _interval_rows(request: PlotRequest, measure: Measure) -> list[Row]:
    found = request.contents.estimates[measure]
    models: list[str | None] = [model for model in request.models(measure) if model in found]
    models = models or list(found)
    places = digits.shared_decimals(found.values())
    rows = [
        Row(
            request.name(model),
            found[model],
            digits.with_interval(found[model], places),
            pen,
            chance=chance_of(measure.metric, found[model]),
            limits=_required(request, measure, model, difference=False),
        )
        for model, pen in zip(models, request.pens(models), strict=True)
    ]
    return _headed(request, measure, rows, one_row=len(found) == 1)


def _win_rate_rows(request: PlotRequest) -> tuple[dict[str, list[Row]], str]:
    """As `_arranged` gives them."""
    rates = [
        each
        for each in request.contents.win_rates
        if not each.slice and each.metric in (request.metrics or [each.metric])
        if each.model in request.models() or each.versus in request.models()
    ]
    places = digits.shared_decimals(each.estimate for each in rates)
    rows = [
        Row(
            f"{each.metric} of {request.name(each.model)} against {request.name(each.versus)}",
            each.estimate,
            digits.with_interval(each.estimate, places),
            request.pens([each.model])[0],
            chance=each.estimate.chance,
            limits=_required(request, Measure(each.metric), each.model, difference=True),
        )
        for each in rates[:USUAL_DIFFERENCES]
    ]
    return {"wins": rows} if rows else {}, left_out(len(rows), len(rates), "win rates")


def _difference_rows(request: PlotRequest, reference: str, measure: Measure) -> list[Row]:
    pairs = request.contents.against(measure, reference)
    places = digits.shared_decimals(pair.estimate for pair in pairs.values())
    stored = {pair.model for pair in request.contents.differences[measure]}

    def row(pair: Entry) -> Row:
        # A rule is about the difference as it is stored, not about its reverse.
        as_stored = pair.model in stored and (
            len(request.contents.models) == 2 or request.report.settings.get("baseline")
        )
        numbers = digits.with_interval(pair.estimate, places, signed=True)
        return Row(
            request.name(pair.model),
            pair.estimate,
            f"{numbers} {pair.outcome or ''}".rstrip(),
            _OUTCOME_PENS.get(pair.outcome or "", _UNDECIDED_PEN),
            hollow=pair.outcome not in _OUTCOME_PENS,
            limits=_required(request, measure, pair.model, difference=True) if as_stored else (),
        )

    rows = [row(pairs[model]) for model in request.models(measure) if model in pairs]
    return _headed(request, measure, rows, one_row=len(request.contents.models) == 2)


def _headed(request: PlotRequest, measure: Measure, rows: list[Row], *, one_row: bool) -> list[Row]:
    """The rows under the measure's name, which a lone row takes as its own."""
    title = request.contents.name(measure.metric) + of_class(measure.label)
    if limits := next((row.limits for row in rows if row.limits), ()):
        title += f" (needs {', '.join(f'{sign} {limit:g}' for sign, limit in limits)})"
    if one_row or not rows:
        return [row._replace(name=title) for row in rows]
    return [Row(title), *rows]


def _arranged(
    request: PlotRequest,
    measures: list[Measure],
    rows_of: Callable[[Measure], list[Row]],
    usual: int,
) -> tuple[dict[str, list[Row]], str]:
    """The rows that fit, grouped by scale, and a sentence on what is left out."""
    by_class = measures[0].label is not None
    most = MOST_ROWS if request.metrics else max(usual, 20 * by_class)
    weakest_first = by_class and len(measures) * len(rows_of(measures[0])) > most
    if weakest_first:
        measures = sorted(measures, key=partial(_strength, request))
    gated = {main_name(rule["metric"]) for rule in _requirements(request)}
    scales: dict[str, list[Row]] = {}
    drawn = shown = 0
    cut = ""
    for measure in measures:
        rows, scale = rows_of(measure), _scale(request, measure)
        count = sum(row.estimate is not None for row in rows)
        if request.one_panel and scales and scale not in scales:
            continue
        fits = drawn + count <= most and (
            request.metrics or scale in scales or len(scales) < USUAL_PANELS
        )
        if rows and (fits or not drawn or (measure.metric in gated and not by_class)):
            scales.setdefault(scale, []).extend(rows[: MOST_ROWS + 1])
            cut = cut or left_out(MOST_ROWS, count, "models")
            drawn, shown = drawn + count, shown + 1
    what = "classes, the weakest" if weakest_first else "results" if by_class else "metrics"
    return scales, cut + left_out(shown, len(measures), what)


def _strength(request: PlotRequest, measure: Measure) -> float:
    """The first model's value, higher being better."""
    value = next(iter(request.contents.estimates[measure].values()), None)
    return request.contents.strength(measure)(value)


def _scale(request: PlotRequest, measure: Measure) -> str:
    """Shares and the like have one axis; a metric with a unit or a wider range has its own."""
    estimates = request.contents.estimates[measure].values()
    is_wide = any(abs(estimate) > 1 for estimate in estimates)
    if "(bits)" in request.contents.name(measure.metric):
        return "bits"
    return measure.metric if is_wide or split_average(measure.metric)[0] in _OWN_SCALE else "share"


def _requirements(request: PlotRequest) -> list[StoredRequirement]:
    return request.report.settings.get("requirements") or []


def _required(
    request: PlotRequest, measure: Measure, model: str | None, *, difference: bool
) -> list[tuple[str, float]]:
    if model is not None and model == request.report.settings.get("baseline"):
        return []
    return [
        (rule["comparison"], rule["limit"])
        for rule in _requirements(request)
        if main_name(rule["metric"]) == main_name(measure.metric)
        and bool(rule.get("difference")) == difference
    ]


def _on_limits(rows: Sequence[Row]) -> str:
    return " Shaded values break a rule." if any(row.limits for row in rows) else ""
