"""Several models: two side by side, more as leaderboards."""

from surescore.messages import counted
from surescore.render import digits
from surescore.render.contents import Contents, Measure, short_names
from surescore.render.terminal import cells
from surescore.render.terminal.evaluation import write_metrics
from surescore.render.terminal.page import Column, Page, Span
from surescore.results import Entry
from surescore.results.text import printable, shortened, width

MOST_CLASS_MEASURES = 12
LEADERBOARD_LINES = 24
"""If a leaderboard for each metric would take more, all but the first share one table."""


def write(page: Page, contents: Contents) -> None:
    of_models = [measure for measure, found in contents.estimates.items() if None not in found]
    measures = _worth_showing(of_models, MOST_CLASS_MEASURES if len(contents.models) == 2 else 4)
    if len(contents.models) == 2:
        _write_two(page, contents, measures)
    else:
        _write_many(page, contents, measures)
    if hidden := len(of_models) - len(measures):
        page.paragraph(f"A saved report holds {counted(hidden, 'more result')} by class.", "dim")
    of_none = {key: found[None] for key, found in contents.estimates.items() if None in found}
    write_metrics(page, contents, of_none)


def _worth_showing(measures: list[Measure], most: int) -> list[Measure]:
    """All, if at most `most` are of one class. Else of those, one metric's at most."""
    of_classes = [measure for measure in measures if measure.label is not None]
    if len(of_classes) <= most:
        return measures
    if measures[0].label is not None:  # The verdict is about these.
        kept = [one for one in of_classes if one.metric == measures[0].metric][:MOST_CLASS_MEASURES]
    else:
        kept = [one for one in of_classes if one.metric == "f1"]
        kept = kept if len(kept) <= most else []
    return [measure for measure in measures if measure.label is None or measure in kept]


def _write_two(page: Page, contents: Contents, measures: list[Measure]) -> None:
    stored = next((pairs[0].versus for pairs in contents.differences.values()), None)
    first, second = sorted(contents.models, key=lambda model: model != stored)
    names = short_names((first, second), 30)
    titles = Column("metric", [contents.title(measure) for measure in measures])
    rows = [contents.estimates[measure] for measure in measures]
    pairs = [contents.against(measure, first).get(second) for measure in measures]
    chances = [_no_skill(contents, measure) for measure in measures]
    no_skill = cells.filled([Column("no skill", [[Span(text, "dim")] for text in chances])])
    difference = cells.filled(cells.difference_columns("difference", pairs, contents.level))

    def own(width_digits: int) -> list[Column]:
        places = [digits.shared_decimals(row.values(), width_digits) for row in rows]
        return [
            Column(
                names[model], list(map(cells.interval_cell, (r.get(model) for r in rows), places))
            )
            for model in (first, second)
        ]

    order = f"Differences are {shortened(second, 40)} minus {shortened(first, 40)}."
    if page.room([titles, *own(2), *no_skill, *difference]) >= 0:
        page.table([titles, *own(2), *no_skill, *difference])
    elif page.room([titles, *own(1), *difference]) >= 0:
        page.table([titles, *own(1), *difference])
        _write_no_skill(page, contents, measures)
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
        _write_grid(page, contents, rest, contents.ranked(measures[0]))
    if any(map(_is_overruled, (p for one in in_full for p in contents.differences.get(one, [])))):
        page.paragraph(
            "An interval is for its pair alone; p and the outcome allow for all the pairs.", "dim"
        )
    _write_no_skill(page, contents, measures)


def _is_overruled(pair: Entry) -> bool:
    """Whether the interval leaves out 0 although, after adjustment, one can't tell."""
    return pair.outcome == "can't tell" and (pair.estimate.low > 0 or pair.estimate.high < 0)


def _write_leaderboard(page: Page, contents: Contents, measure: Measure) -> None:
    """The models from best to worst, each set against the baseline or else the leader."""
    models = contents.ranked(measure)
    reference = contents.reference(models)
    pairs = contents.against(measure, reference)
    estimates = [contents.estimates[measure].get(model) for model in models]
    places = digits.shared_decimals(pair.estimate for pair in pairs.values())
    role = "the first" if reference == models[0] else "the baseline"
    heading = f"minus {reference if width(printable(reference)) <= 17 else role}"
    difference = cells.filled(
        cells.difference_columns(heading, list(map(pairs.get, models)), contents.level, places)
    )
    names, title = _names(models), contents.title(measure)
    for width_digits in (2, 1):
        columns = [names, cells.interval_column(title, estimates, width_digits), *difference]
        if page.room(columns) >= 0:
            page.table(columns)
            return
    page.table([names, cells.interval_column(title, estimates)])
    if difference:
        page.table([names, *difference])


def _write_grid(page: Page, contents: Contents, measures: list[Measure], models: list[str]) -> None:
    reference = contents.reference(models)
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


def _names(models: list[str]) -> Column:
    return Column("model", list(short_names(models, 40).values()))


def _no_skill(contents: Contents, measure: Measure) -> str:
    """One value, or a range if it depends on what each model predicts."""
    estimates = contents.estimates[measure].values()
    places = digits.shared_decimals(estimates)
    chances = sorted(one.chance for one in estimates if one.chance is not None)
    ends = [digits.no_skill(chance, places) for chance in (*chances[:1], *chances[-1:])]
    return " to ".join(dict.fromkeys(ends))


def _write_no_skill(page: Page, contents: Contents, measures: list[Measure]) -> None:
    chances = {contents.title(measure): _no_skill(contents, measure) for measure in measures}
    if parts := [f"{title} {text}" for title, text in chances.items() if text]:
        page.paragraph(["No skill:", *(f"{part}," for part in parts[:-1]), f"{parts[-1]}."], "dim")
