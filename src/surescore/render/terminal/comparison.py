"""Several models: two side by side, more as leaderboards."""

from surescore.messages import counted
from surescore.render import digits
from surescore.render.contents import Contents, Measure, on_overruled, short_names
from surescore.render.terminal import cells, no_skill, two_models
from surescore.render.terminal.evaluation import write_metrics
from surescore.render.terminal.page import Column, Page, Span
from surescore.results.text import printable, shortened, width

MOST_CLASS_MEASURES = 12
LEADERBOARD_LINES = 24
"""If a leaderboard for each metric would take more, all but the first share one table."""


def write(page: Page, contents: Contents) -> None:
    of_models = [measure for measure, found in contents.estimates.items() if None not in found]
    measures = _worth_showing(of_models, MOST_CLASS_MEASURES if len(contents.models) == 2 else 4)
    if len(contents.models) == 2:
        two_models.write(page, contents, measures)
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


def _write_many(page: Page, contents: Contents, measures: list[Measure]) -> None:
    fit = len(measures) * (len(contents.models) + 2) <= LEADERBOARD_LINES
    in_full = measures if fit else measures[:1]
    for measure in in_full:
        _write_leaderboard(page, contents, measure)
    if rest := measures[len(in_full) :]:
        _write_grid(page, contents, rest, contents.ranked(measures[0]))
    pairs = (pair for one in in_full for pair in contents.differences.get(one, []))
    page.paragraph(on_overruled(pairs), "dim")
    no_skill.write(page, contents, measures)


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
        own = contents.decimals(measure, width_digits)
        values = Column(title, [cells.interval_cell(estimate, own) for estimate in estimates])
        columns = [names, values, *difference]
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
        places = contents.decimals(measure, 1)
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
