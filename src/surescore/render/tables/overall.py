"""The metrics on all rows: of one model, of two side by side, or of more as leaderboards."""

from collections.abc import Sequence

from surescore.render import digits
from surescore.render.contents import Contents, Measure, is_threshold
from surescore.render.tables import cells
from surescore.render.tables.model import (
    AMPLE,
    Cell,
    Column,
    DisplayTable,
    Room,
    left_out,
    together,
    words,
)
from surescore.render.tables.win_rates import win_rate_tables

_MOST_CLASS_ROWS, _MOST_CLASS_LEADERBOARDS = 12, 4
_LEADERBOARD_LINES = 24
"""If a leaderboard for each metric would take more, all but the first share one table."""
_LONGEST_NAME_IN_HEADING = 17


def lists_classes(contents: Contents) -> bool:
    """Whether a comparison has so few results by class that they are listed like metrics."""
    most = _MOST_CLASS_ROWS if len(contents.models) == 2 else _MOST_CLASS_LEADERBOARDS
    return len(contents.models) > 1 and len(contents.estimates) - len(contents.measures) <= most


def overall_tables(contents: Contents, room: Room) -> list[DisplayTable]:
    if len(contents.models) < 2:
        return [of_one_model(contents, contents.measures)] if contents.measures else []
    listed = list(contents.estimates) if lists_classes(contents) else contents.measures
    shared = [measure for measure in listed if None in contents.estimates[measure]]
    measures = [measure for measure in listed if measure not in shared]
    if measures and len(contents.models) == 2:
        first, second = contents.order
        tables = [side_by_side(contents, measures, first, second, room)]
    else:
        fit = len(measures) * (len(contents.models) + 2) <= _LEADERBOARD_LINES
        tables = [leaderboard(contents, each, room) for each in (measures if fit else measures[:1])]
        if rest := measures[len(tables) :]:
            tables.append(_grid(contents, rest, room))
    if shared:
        tables.append(of_one_model(contents, shared)._replace(title="For all the models"))
    return tables + win_rate_tables(contents, room)


def of_one_model(contents: Contents, measures: Sequence[Measure]) -> DisplayTable:
    rows = [(measure.metric, [*contents.estimates[measure].values()]) for measure in measures]
    shown = [cells.estimate_cells(*row)[0] for row in rows]
    texts = {
        "estimate": [cell.text for cell in shown],
        f"{digits.level_percent(contents.level)} interval": [cell.aside for cell in shown],
        contents.chance_name: [cells.no_skill_text(*row) for row in rows],
    }
    columns = (Column(heading, [*map(Cell, column)]) for heading, column in texts.items())
    names = words("metric", map(contents.full_title, measures))
    ideals = cells.ideals_footnote(contents, measures)
    return DisplayTable.of("Metrics", [names, *together(*columns)], ideals)


def side_by_side(
    contents: Contents, measures: Sequence[Measure], first: str, second: str, room: Room = AMPLE
) -> DisplayTable:
    # A threshold keeps all its digits, which would widen both models' columns.
    apart = [
        each
        for each in measures[1:]
        if room.terse and is_threshold(each.metric) and each not in contents.differences
    ]
    measures = [each for each in measures if each not in apart]
    rows = [
        (measure.metric, [contents.estimates[measure].get(model) for model in (first, second)])
        for measure in measures
    ]
    shown = [cells.estimate_cells(*row, room.width_digits) for row in rows]
    pairs = [contents.against(measure, first).get(second) for measure in measures]
    columns = [
        words("metric", map(contents.full_title, measures)),
        *together(
            Column(first, [row[0] for row in shown]),
            Column(second, [row[1] for row in shown]),
            Column("no skill", [Cell(cells.no_skill_text(*row)) for row in rows], as_sentence=True),
        ),
        *cells.difference_columns(pairs, contents.level, one_metric=False),
    ]
    order = f"Differences are {second} minus {first}." if any(pairs) else ""
    sentences = (_as_sentence(contents, each) for each in apart)
    footnotes = cells.ideals_footnote(contents, measures), cells.adjustment_footnote(pairs)
    return DisplayTable.of("Metrics", columns, *sentences, order, *footnotes)


def _as_sentence(contents: Contents, measure: Measure) -> str:
    found = contents.estimates[measure]
    named = zip(found, cells.estimate_cells(measure.metric, [*found.values()]), strict=True)
    return f"{contents.full_title(measure)}: {', '.join(f'{name} {cell}' for name, cell in named)}."


def leaderboard(contents: Contents, measure: Measure, room: Room) -> DisplayTable:
    """The models from best to worst, each set against the baseline or else the leader."""
    models = contents.foremost(room.rows, contents.ranked(measure))
    reference = contents.reference(models)
    estimates = [contents.estimates[measure].get(model) for model in models]
    pairs = list(map(contents.against(measure, reference).get, models))
    name, chance = contents.full_title(measure), cells.no_skill_text(measure.metric, estimates)
    difference, *judged = cells.difference_columns(pairs, contents.level)
    order = f"Differences are each model minus {reference}." if any(pairs) else ""
    if len(reference) <= _LONGEST_NAME_IN_HEADING:
        difference, order = difference._replace(heading=f"minus {reference}"), ""
    own = Column(name, cells.estimate_cells(measure.metric, estimates, room.width_digits))
    return DisplayTable.of(
        f"Models by {name}",
        [words("model", models), own, difference, *judged],
        order,
        f"No skill: {chance}." if chance else "",
        cells.ideals_footnote(contents, [measure]),
        cells.adjustment_footnote(pairs),
        left_out(len(models), len(contents.models), "models"),
    )


def _grid(contents: Contents, measures: Sequence[Measure], room: Room) -> DisplayTable:
    """A row for each model and a column for each metric, with a last row for no skill."""
    models, anchor = contents.foremost(room.rows), str(contents.anchor)
    columns = [words("model", [*models, "(no skill)"])]
    for measure in measures:
        estimates = [contents.estimates[measure].get(model) for model in models]
        plain = cells.estimate_cells(measure.metric, estimates, room.width_digits)
        outcomes = {name: pair.outcome for name, pair in contents.against(measure, anchor).items()}
        shown = map(cells.starred, plain, map(outcomes.get, models))
        chance = Cell(cells.no_skill_text(measure.metric, estimates))
        columns.append(Column(contents.full_title(measure), [*shown, chance]))
    if not any(column.cells[-1].text for column in columns[1:]):
        columns = [column._replace(cells=column.cells[:-1]) for column in columns]
    marked = any(cell.mark for column in columns for cell in column.cells)
    footnote = f"* Differs from {anchor}{', after adjustment' * (not contents.is_exact)}." * marked
    ideals = cells.ideals_footnote(contents, measures)
    return DisplayTable.of("The other metrics", columns, footnote, ideals)


def pair_tables(contents: Contents, room: Room) -> list[DisplayTable]:
    """Every pair on the first metric, where the leaderboard does not show them all."""
    pairs = contents.differences.get(contents.measures[0], []) if contents.measures else []
    if len(pairs) < len(contents.models):
        return []
    place = {model: at for at, model in enumerate(contents.order)}
    # As in the leaderboard, each is a model minus one that is ahead of it.
    pairs = [
        pair if place[str(pair.model)] > place[str(pair.versus)] else pair.reversed()
        for pair in pairs
    ]
    pairs.sort(key=lambda pair: (place[str(pair.versus)], place[str(pair.model)]))
    shown = pairs[: room.rows]
    columns = [
        words("model", (pair.model for pair in shown)),
        words("minus", (pair.versus for pair in shown)),
        *cells.difference_columns(shown, contents.level),
    ]
    title = f"Every pair on {contents.full_title(contents.measures[0])}"
    cut = left_out(len(shown), len(pairs), "pairs, those of the leading models")
    return [DisplayTable.of(title, columns, cells.adjustment_footnote(shown), cut)]
