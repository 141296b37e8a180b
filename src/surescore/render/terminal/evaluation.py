"""One model: its metrics, then those of each class."""

from collections.abc import Mapping
from math import inf, isnan

from surescore.aliases import Label
from surescore.render import digits
from surescore.render.contents import Contents, Measure, chance_of, is_threshold, short_names
from surescore.render.counted import class_rows
from surescore.render.terminal.cells import filled, interval_cell, interval_column
from surescore.render.terminal.page import Column, Page, Span
from surescore.results import Estimate

MOST_CLASSES = 20
WEAKEST_CLASSES = 10


def write(page: Page, contents: Contents) -> None:
    whole: dict[Measure, Estimate] = {}
    by_class: dict[str, dict[Label, Estimate]] = {}
    for measure, by_model in contents.estimates.items():
        for estimate in by_model.values():
            if measure.label is None:
                whole[measure] = estimate
            else:
                by_class.setdefault(measure.metric, {})[measure.label] = estimate
    write_metrics(page, contents, whole)
    if by_class:
        _write_classes(page, contents, by_class)


def write_metrics(page: Page, contents: Contents, estimates: Mapping[Measure, Estimate]) -> None:
    """A row for each metric: estimate, interval and no-skill value."""
    if not estimates:
        return
    rows = [(estimate, contents.decimals(measure)) for measure, estimate in estimates.items()]
    chances = [
        digits.no_skill(chance_of(measure.metric, estimate), places)
        for measure, (estimate, places) in zip(estimates, rows, strict=True)
    ]
    columns = [
        Column("metric", [contents.title(measure) for measure in estimates]),
        Column("estimate", [digits.number(*row) for row in rows]),
        Column(
            f"{digits.level_percent(contents.level)} interval",
            [digits.limits(*row) for row in rows],
        ),
        Column(contents.chance_name, [[Span(chance, "dim")] for chance in chances]),
    ]
    page.table(filled(columns))


def _write_classes(
    page: Page, contents: Contents, by_class: dict[str, dict[Label, Estimate]]
) -> None:
    labels = list(dict.fromkeys(label for found in by_class.values() for label in found))
    is_multi_label = contents.report.data.get("multi_label")
    kind, kinds = ("label", "labels") if is_multi_label else ("class", "classes")
    cut = ""
    if len(labels) > MOST_CLASSES:
        metric = "f1" if "f1" in by_class else next(iter(by_class))
        sign = -1 if contents.direction(Measure(metric)) == "lower" else 1
        values = {label: sign * one for label, one in by_class[metric].items() if not isnan(one)}
        cut = (
            f"These are the {WEAKEST_CLASSES} of {len(labels):,} {kinds} with the "
            f"{'lowest' if sign == 1 else 'highest'} {contents.name(metric)}. "
            "A saved report holds them all."
        )
        labels = sorted(labels, key=lambda label: values.get(label, inf))[:WEAKEST_CLASSES]
    sizes = class_rows(contents.report.data)
    counts = [f"{sizes[label]:,.0f}" if label in sizes else "" for label in labels]
    leading = [
        Column(kind, list(short_names(labels, 40).values())),
        *filled([Column("positives" if is_multi_label else "rows", counts, right=True)]),
    ]
    for width_digits in (2, 1):
        metrics = [
            _class_column(contents, metric, [found.get(label) for label in labels], width_digits)
            for metric, found in by_class.items()
        ]
        if page.room([*leading, *metrics]) >= 0:
            break
    page.table([*leading, *metrics])
    page.paragraph(cut, "dim")


def _class_column(
    contents: Contents, metric: str, estimates: list[Estimate | None], width_digits: int
) -> Column:
    if is_threshold(metric):
        return Column(contents.name(metric), [interval_cell(x, digits.IN_FULL) for x in estimates])
    return interval_column(contents.name(metric), estimates, width_digits)
