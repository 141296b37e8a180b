"""The slices: a row each, with as many metrics or models as fit."""

from surescore.messages import counted
from surescore.render.contents import Contents, Measure, short_names
from surescore.render.slicing import Part, most_telling, parts_of, sliced_measures
from surescore.render.terminal import cells
from surescore.render.terminal.page import Column, Page, Span

MOST_SLICES = 12


def write(page: Page, contents: Contents) -> None:
    every = parts_of(contents.report)
    if not (measures := sliced_measures(every)):
        return
    parts = most_telling(every, MOST_SLICES)
    # The first metric, unless the flags are all on others.
    flagged = {measure for part in parts for measure, _ in part.flags}
    measures.sort(key=lambda measure: measure not in flagged)
    if len(contents.models) == 1:
        heading, wanted = "slice", _of_metrics(contents, parts, measures, flagged)
    else:
        heading = f"{contents.title(measures[0])} by slice"
        wanted = _of_models(contents, parts, measures[0])
    columns = [
        Column(heading, list(short_names((part.name for part in parts), 36).values())),
        *cells.filled([Column("rows", [_count(part.rows) for part in parts], right=True)]),
        wanted[0],
    ]
    remarks = cells.filled([Column("", [_remark(part) for part in parts])])
    for column in wanted[1:]:
        if page.room([*columns, column, *remarks]) < 0:
            break
        columns.append(column)
    page.table([*columns, *remarks])
    if len(parts) < len(every):
        page.paragraph(
            f"These are {len(parts)} of {counted(len(every), 'slice')}: any that are flagged, then "
            "the largest. A saved report holds them all.",
            "dim",
        )


def _of_metrics(
    contents: Contents, parts: list[Part], measures: list[Measure], flagged: set[Measure]
) -> list[Column]:
    (model,) = contents.models
    overall = [each for each in measures if each.label is None or each in flagged]
    return [
        _column(contents.title(measure), parts, measure, model)
        for measure in (overall or measures)[:6]
    ]


def _of_models(contents: Contents, parts: list[Part], measure: Measure) -> list[Column]:
    models = contents.models if len(contents.models) == 2 else contents.ranked(measure)[:6]
    names = short_names(models, 20)
    columns = [_column(names[model], parts, measure, model) for model in models]
    if len(contents.models) == 2:
        pairs = [next(iter(part.differences.get(measure, ())), None) for part in parts]
        columns += cells.filled(cells.difference_columns("difference", pairs, contents.level)[:1])
    return columns


def _column(heading: str, parts: list[Part], measure: Measure, model: str) -> Column:
    estimates = [part.estimates.get((measure, model)) for part in parts]
    column = cells.interval_column(heading, estimates, width_digits=1)
    marked = [
        [*cell, Span("*", cells.coloured(flag)[0].style)]
        if (flag := part.flags.get((measure, model))) and not isinstance(cell, str)
        else cell
        for part, cell in zip(parts, column.cells, strict=True)
    ]
    return column._replace(cells=marked)


def _remark(part: Part) -> list[Span]:
    """The notes say on which metrics a slice differs from the rest."""
    outcomes = sorted(set(part.flags.values()), reverse=True)
    if not outcomes:
        return [Span("too small" * part.too_small, "dim")]
    return [Span(f"* {', '.join(outcomes)}", cells.coloured(outcomes[0])[0].style)]


def _count(rows: float | None) -> str:
    return "" if rows is None else f"{rows:,.0f}"
