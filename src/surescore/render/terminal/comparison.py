"""Several models: two side by side, more as leaderboards."""

from math import inf, isnan

from surescore.render import digits
from surescore.render.contents import Contents, Measure, short_names
from surescore.render.terminal import cells
from surescore.render.terminal.evaluation import write_metrics
from surescore.render.terminal.page import Column, Page, Span
from surescore.results import Estimate
from surescore.results.text import shortened

MOST_CLASS_MEASURES = 12
LEADERBOARD_LINES = 24
"""If a leaderboard for each metric would take more, all but the first share one table."""


def write(page: Page, contents: Contents) -> None:
    of_models = [measure for measure, found in contents.estimates.items() if None not in found]
    of_classes = [measure for measure in of_models if measure.label is not None]
    hidden = set(of_classes[MOST_CLASS_MEASURES:])
    measures = [measure for measure in of_models if measure not in hidden]
    if len(contents.models) == 2:
        _write_two(page, contents, measures)
    else:
        _write_many(page, contents, measures)
    if hidden:
        page.paragraph(f"A saved report holds {len(hidden):,} more results by class.", "dim")
    of_none = {key: found[None] for key, found in contents.estimates.items() if None in found}
    write_metrics(page, contents, of_none)


def _write_two(page: Page, contents: Contents, measures: list[Measure]) -> None:
    stored = next((pairs[0].versus for pairs in contents.differences.values()), None)
    first, second = sorted(contents.models, key=lambda model: model != stored)
    names = short_names((first, second), 30)
    titles = Column("metric", [contents.title(measure) for measure in measures])
    rows = [contents.estimates[measure] for measure in measures]
    pairs = [contents.against(measure, first).get(second) for measure in measures]
    chances = [_shared_no_skill(list(row.values())) for row in rows]
    no_skill = cells.filled([Column("no skill", [[Span(text, "dim")] for text in chances])])
    difference = cells.filled(cells.difference_columns("difference", pairs, contents.level))

    def own(width_digits: int) -> list[Column]:
        places = [digits.shared_decimals(row.values(), width_digits) for row in rows]
        return [
            Column(name, list(map(cells.interval_cell, (row.get(model) for row in rows), places)))
            for model, name in names.items()
            if isinstance(model, str)
        ]

    order = f"Differences are {shortened(second, 40)} minus {shortened(first, 40)}."
    if page.room([titles, *own(2), *no_skill, *difference]) >= 0:
        page.table([titles, *own(2), *no_skill, *difference])
    elif page.room([titles, *own(1), *difference]) >= 0:
        page.table([titles, *own(1), *difference])
        page.paragraph(_no_skill_sentence(contents, measures), "dim")
    else:
        page.table([titles, *own(2), *no_skill])
        if difference:
            page.table([titles, *difference])
    if difference:
        page.paragraph(order, "dim")


def _write_many(page: Page, contents: Contents, measures: list[Measure]) -> None:
    fit = len(measures) * (len(contents.models) + 2) <= LEADERBOARD_LINES
    in_full = measures if fit else measures[:1]
    for measure in in_full:
        _write_leaderboard(page, contents, measure)
    if rest := measures[len(in_full) :]:
        _write_grid(page, contents, rest, _ranked(contents, measures[0]))
    page.paragraph(_no_skill_sentence(contents, measures), "dim")


def _write_leaderboard(page: Page, contents: Contents, measure: Measure) -> None:
    """The models from best to worst, each set against the baseline or else the leader."""
    models = _ranked(contents, measure)
    reference = _reference(contents, models)
    pairs = contents.against(measure, reference)
    estimates = [contents.estimates[measure].get(model) for model in models]
    heading = f"minus {short_names(models, 19)[reference]}"
    difference = cells.difference_columns(heading, list(map(pairs.get, models)), contents.level)
    for width_digits in (2, 1):
        own = cells.interval_column(contents.title(measure), estimates, width_digits)
        columns = [own, *cells.filled(difference)]
        if page.room([_names(models), *columns]) >= 0:
            break
    page.table([_names(models), *columns] if page.room([_names(models), *columns]) >= 0
               else [_names(models, max(page.room(columns) - 2, 20)), *columns])  # fmt: skip


def _write_grid(page: Page, contents: Contents, measures: list[Measure], models: list[str]) -> None:
    reference = _reference(contents, models)
    columns, marked = [], False
    for measure in measures:
        estimates = [contents.estimates[measure].get(model) for model in models]
        places = digits.shared_decimals(contents.estimates[measure].values(), 1)
        column = [cells.interval_cell(estimate, places) for estimate in estimates]
        for model, pair in contents.against(measure, reference).items():
            if model in models and pair.outcome not in (None, "can't tell"):
                style = cells.coloured(pair.outcome)[0].style
                column[models.index(model)].append(Span("*", style))
                marked = True
        columns.append(Column(contents.title(measure), column))
    page.table([_names(models), *columns])
    if marked:
        page.paragraph(f"* Differs from {shortened(reference, 40)}, after adjustment.", "dim")


def _ranked(contents: Contents, measure: Measure) -> list[str]:
    """Best first and undefined last; as given, for a metric with no direction."""
    sign = {"higher": -1, "lower": 1}.get(contents.direction(measure) or "", 0)
    found = contents.estimates[measure]
    place = {model: sign and sign * value for model, value in found.items() if not isnan(value)}
    return sorted(contents.models, key=lambda model: place.get(model, inf))


def _reference(contents: Contents, ranked: list[str]) -> str:
    baseline = contents.report.settings.get("baseline")
    return str(baseline) if baseline in ranked else ranked[0]


def _names(models: list[str], most: int = 40) -> Column:
    return Column("model", list(short_names(models, most).values()))


def _shared_no_skill(estimates: list[Estimate]) -> str:
    """One value if the models share it. They need not: F1's depends on what is predicted."""
    texts = [cells.no_skill(estimate) for estimate in estimates if estimate.chance is not None]
    chances = sorted(
        (one.chance, cells.no_skill(one)) for one in estimates if one.chance is not None
    )
    if not texts or chances[-1][0] - chances[0][0] < 1e-9 or len(set(texts)) == 1:
        return texts[0] if texts else ""
    return " / ".join(texts) if len(estimates) == 2 else f"{chances[0][1]} to {chances[-1][1]}"


def _no_skill_sentence(contents: Contents, measures: list[Measure]) -> str:
    chances = {key: _shared_no_skill(list(contents.estimates[key].values())) for key in measures}
    parts = [f"{contents.title(measure)} {text}" for measure, text in chances.items() if text]
    return f"No skill: {', '.join(parts)}." if parts else ""
