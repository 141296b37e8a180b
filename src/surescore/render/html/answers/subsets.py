"""The answers on classes and on slices."""

import re
from collections.abc import Iterator
from math import isnan

from surescore.messages import counted, joined
from surescore.names import split_derived
from surescore.render import digits
from surescore.render.by_class import class_metric
from surescore.render.contents import Contents, Measure, against, commonest_mistakes
from surescore.render.html.answers.wording import (
    UNSHOWN,
    class_name,
    for_model,
    grouped,
    of_model,
    subject,
    two_models,
    values,
)
from surescore.render.subsets import Subset, classes_of, found_of, measures_of, slices_of
from surescore.results import Confusion, Entry
from surescore.results.records import slice_text

_MOST, _ROUNDING = 3, 1e-12
_FALLS = ("worse", "lower")


def on_classes(contents: Contents) -> Iterator[str]:
    matrices = {matrix.model: matrix for matrix in contents.report.confusions}
    classes, measure = classes_of(contents), Measure(class_metric(contents) or "")
    for model in two_models(contents):
        whose = of_model(contents, model)
        ranked = _weakest_first(contents, classes, measure, model)
        if len({float(each.estimates[measure, model]) for each in ranked}) > 1:
            weak = ranked[: min(_MOST, max(len(ranked) // 3, 1))]
            named = joined([f"“{each.name}” at {_value(each, measure, model)}" for each in weak])
            noun, verb = contents.class_nouns[len(weak) > 1], "are" if weak[1:] else "is"
            yield f"By {contents.title(measure)}, the weakest {noun}{whose} {verb} {named}."
        elif classes:
            yield f"No {contents.class_nouns[0]}{whose} is weaker than another."
        if model in matrices:
            yield _on_mistakes(matrices[model], whose)
    if not (classes or matrices):  # The section holds only the plot of information.
        held = [each for each in contents.measures if re.search("mutual|entropy", each.metric)]
        yield from (f"{values(contents, each)}." for each in held[:1])


def _weakest_first(
    contents: Contents, subsets: list[Subset], measure: Measure, model: str | None
) -> list[Subset]:
    """Without those in which the measure is undefined."""
    key, strength = (measure, model), contents.strength(measure)
    known = [each for each in subsets if key in each.estimates and not isnan(each.estimates[key])]
    return sorted(known, key=lambda each: strength(each.estimates[key]))


def _value(subset: Subset, measure: Measure, model: str | None) -> str:
    return digits.with_interval(subset.estimates[measure, model], 2)


def _on_mistakes(matrix: Confusion, whose: str) -> str:
    def told(cell: int) -> str:
        true, said = class_name(matrix.labels[matrix.true[cell]]), matrix.predicted[cell]
        what = f"taken for {matrix.labels[said]}" if said < len(matrix) else "with no valid answer"
        size = counted(matrix.rows[cell], "row")
        if matrix.weight is not None:
            size = f"{digits.percent(matrix.cell_percent[cell])} of the total weight"
        return f"{true} {what} ({size})"

    cells, shares = commonest_mistakes(matrix, _MOST)[0], matrix.cell_percent
    if len(matrix) > 2:  # Beside the commonest, a stray row is not worth naming.
        cells = cells[shares[cells] >= shares[cells].max(initial=0) / 10]
    if not (named := [told(cell) for cell in cells]):
        return f"No prediction{whose} is wrong."
    then = f", then {joined(named[1:])}" if named[1:] else ""
    return f"The commonest mistake{whose} is {named[0]}{then}."


def on_slices(contents: Contents) -> Iterator[str]:
    slices = slices_of(contents.report)
    if measures := measures_of(slices):
        yield from _on_trends(contents)
        yield from _on_falls(contents, slices, measures[0])
        yield from (gaps := list(_on_gaps(contents, slices)))
        yield from _on_flags(contents, slices, measures[0], is_told=bool(gaps))
        if "order" in contents.report.data and not _trends(contents):
            yield f"No trend over {contents.report.data['order']['column']} was shown."
        if small := [each.name for each in slices if each.too_small]:
            yield f"Too small to judge: {joined(small, _MOST)}."
    yield from _on_search(contents)


def _on_falls(contents: Contents, slices: list[Subset], measure: Measure) -> Iterator[str]:
    """Where a model fell behind the one to beat; of many with no baseline, passed the leader."""
    models, title = contents.order, contents.title(measure)
    reference = models[0] if len(models) == 2 else str(contents.anchor)
    tested = [
        (each.name, pair)
        for each in slices
        for pair in against(each.differences.get(measure, ()), reference).values()
    ]
    if not tested:
        return
    is_leader = len(models) > 2 and contents.report.settings.get("baseline") != reference
    ways = ("better", "higher") if is_leader else _FALLS
    falls = [(name, pair) for name, pair in tested if pair.outcome in ways]
    falls.sort(key=lambda fall: -abs(fall[1].estimate))
    # A slice's own outcome does not allow for their number.
    alpha = (1 - contents.level) / len(tested)
    sure = [fall for fall in falls if (fall[1].estimate.p_value or 0) < alpha]
    if not sure:
        whom = models[1] if len(models) == 2 else "any model"
        way = ways[contents.direction(measure) is None]
        yield f"In no slice was {whom} shown to be {way} than {reference} on {title}."
    for model, names in grouped((pair.model, name) for name, pair in sure).items():
        pair = next(pair for _, pair in sure if pair.model == model)
        size = digits.with_interval(pair.estimate, signed=True)
        also = f"; also in {joined(names[1:], _MOST)}" if names[1:] else ""
        yield f"In {names[0]}, {model} is {pair.outcome} than {reference} on {title}: {size}{also}."
    if doubtful := {name: None for name, _ in falls if name not in dict(sure)}:
        among = counted(len(slices), "slice")
        yield f"It looks so in {joined([*doubtful], _MOST)}, but among {among} that may be chance."


def _told(contents: Contents, entry: Entry) -> str:
    """`fpr for new`, from `gap(fpr)`."""
    measure = Measure(split_derived(entry.metric)[1], entry.label)
    return contents.title(measure) + for_model(contents, entry.model)


def _is_shown(contents: Contents, entry: Entry) -> bool:
    """Of a gap, a ratio or a trend. An exact one has no outcome, only its value."""
    if contents.is_exact:
        return abs(entry.estimate - entry.metric.startswith("ratio(")) > _ROUNDING
    return entry.outcome not in UNSHOWN


def _trends(contents: Contents) -> list[Entry]:
    """Those that were shown."""
    across = contents.across_slices.values()
    return [e for e in across if e.metric.startswith("trend(") and _is_shown(contents, e)]


def _on_trends(contents: Contents) -> Iterator[str]:
    data, shown = contents.report.data, _trends(contents)
    for trend in [each for each in shown if each.metric == shown[0].metric][:2]:
        way = "rises" if trend.estimate > 0 else "falls"
        change = f"{digits.with_interval(trend.estimate, signed=True)} a {data['order']['step']}"
        yield f"{_told(contents, trend)} {way} with {data['order']['column']}: {change}."
    unseen = (each for each in contents.across_slices.values() if each.metric.startswith("new_"))
    for new in [each for each in unseen if contents.is_wanted(each)][:1]:
        expected = digits.with_interval(new.estimate)
        yield f"In a slice not yet seen, expect {_told(contents, new)} to be {expected}."


def _on_gaps(contents: Contents, slices: list[Subset]) -> Iterator[str]:
    # A gap and its ratio are one test.
    gaps = [(s.name, own.get("gap") or own["ratio"]) for s in slices for own in s.gaps.values()]
    if shown := [(name, gap) for name, gap in gaps if _is_shown(contents, gap)]:
        is_ratio = shown[0][1].metric.startswith("ratio(")
        alike = [each for each in shown if each[1].metric == shown[0][1].metric]
        name, gap = max(alike, key=lambda each: abs(each[1].estimate - is_ratio))
        size = digits.with_interval(gap.estimate, signed=not is_ratio)
        way = "higher" if gap.estimate > is_ratio else "lower"
        columns = dict(gap.slice).keys()
        (reference,) = (s for s in contents.report.data["reference"] if s.keys() == columns)
        yield (
            f"{_told(contents, gap)} is {way} in {name} than in {slice_text((*reference.items(),))}"
            f", a {'ratio' if is_ratio else 'gap'} of {size}."
        )
        if len(shown) > 1 and not contents.is_exact:
            yield f"In all, {len(shown):,} of {len(gaps):,} gaps are beyond chance."
    elif gaps:
        doubt = ", which does not rule one out" * (not contents.is_exact)
        yield f"No gap from the reference was shown{doubt}."


def _on_flags(
    contents: Contents, slices: list[Subset], measure: Measure, is_told: bool
) -> Iterator[str]:
    flagged = grouped(((key, way), s.name) for s in slices for key, way in s.flags.items())
    # Metrics that are flagged in the same slices share a sentence.
    alike = grouped(
        ((model, way, joined(names, _MOST)), contents.title(own))
        for ((own, model), way), names in flagged.items()
        if way != "better"
    )
    for (model, way, places), titles in sorted(alike.items(), key=lambda x: x[0][1] != "worse")[:2]:
        whom, metrics = subject(contents, model), joined(titles, _MOST)
        yield f"In {places}, {whom} is {way} on {metrics} than on the other rows."
    if alike or is_told:
        return
    if not contents.is_exact and any(map(contents.direction, measures_of(slices))):
        yield "No slice was shown to be worse than the other rows."
    elif not contents.is_exact:
        yield "No slice is called worse, since neither higher nor lower is known to be better."
    model = contents.candidates_first[0]
    judged = [each for each in slices if not each.too_small]
    if len(ranked := _weakest_first(contents, judged, measure, model)) > 1:
        low, high = (f"{_value(s, measure, model)} in {s.name}" for s in (ranked[0], ranked[-1]))
        yield f"{contents.title(measure)}{for_model(contents, model)} runs from {low} to {high}."


def _on_search(contents: Contents) -> Iterator[str]:
    if not (search := contents.report.data.get("search")):
        return
    screened, title = counted(search["slices"], "slice"), contents.name(search["metric"])
    if found := [each.name for each in found_of(contents.report)]:
        first = contents.report.data["found"][0]
        what = f"{title} is {first['outcome']} than in the rest"
        if first["versus"] is not None:
            what = f"{first['model']} is {first['outcome']} than {first['versus']} on {title}"
        others = f", and {len(found) - 1:,} more below" * (len(found) > 1)
        yield f"A search of {screened} confirmed that {what} in {found[0]}{others}."
    elif search["slices"]:
        yield f"A search of {screened} confirmed none as weak on {title}; it can miss a small one."
    else:
        yield "There were too few rows to search for weak slices."
