"""One model: its metrics, then those of each class."""

from collections.abc import Mapping
from math import inf, isnan

from surescore.aliases import Label
from surescore.render import digits
from surescore.render.contents import Contents, Measure, short_names
from surescore.render.counted import class_rows
from surescore.render.terminal.cells import filled, interval_column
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
    rows = [(estimate, digits.decimals(estimate)) for estimate in estimates.values()]
    columns = [
        Column("metric", [contents.title(measure) for measure in estimates]),
        Column("estimate", [digits.number(*row) for row in rows]),
        Column(
            f"{digits.level_percent(contents.level)} interval",
            [digits.limits(*row) for row in rows],
        ),
        Column(
            "no skill", [[Span(digits.no_skill(one.chance, places), "dim")] for one, places in rows]
        ),
    ]
    page.table(filled(columns))


def _write_classes(
    page: Page, contents: Contents, by_class: dict[str, dict[Label, Estimate]]
) -> None:
    labels = list(dict.fromkeys(label for found in by_class.values() for label in found))
    cut = ""
    if len(labels) > MOST_CLASSES:
        metric = "f1" if "f1" in by_class else next(iter(by_class))
        sign = -1 if contents.direction(Measure(metric)) == "lower" else 1
        values = {label: sign * one for label, one in by_class[metric].items() if not isnan(one)}
        cut = (
            f"These are the {WEAKEST_CLASSES} of {len(labels):,} classes with the "
            f"{'lowest' if sign == 1 else 'highest'} {contents.name(metric)}. "
            "A saved report holds them all."
        )
        labels = sorted(labels, key=lambda label: values.get(label, inf))[:WEAKEST_CLASSES]
    sizes = class_rows(contents.report.data)
    leading = [
        Column("class", list(short_names(labels, 40).values())),
        *filled([Column("rows", [f"{sizes[x]:,.0f}" if x in sizes else "" for x in labels], True)]),
    ]
    for width_digits in (2, 1):
        metrics = [
            interval_column(contents.name(metric), [found.get(x) for x in labels], width_digits)
            for metric, found in by_class.items()
        ]
        if page.room([*leading, *metrics]) >= 0:
            break
    page.table([*leading, *metrics])
    page.paragraph(cut, "dim")
