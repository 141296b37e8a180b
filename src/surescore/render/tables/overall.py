"""The metrics on all rows: of one model, of two side by side, or of more as leaderboards."""

from collections.abc import Sequence

from surescore.render import digits
from surescore.render.contents import Measure, no_skill_text, on_overruled
from surescore.render.tables import cells
from surescore.render.tables.lineup import Lineup
from surescore.render.tables.model import Cell, Column, Room, Table, figures, left_out, words


def overall_tables(lineup: Lineup, room: Room) -> list[Table]:
    if len(lineup.models) < 2:
        return [of_one_model(lineup, lineup.measures)] if lineup.measures else []
    shared = [measure for measure in lineup.measures if None in lineup.estimates[measure]]
    measures = [measure for measure in lineup.measures if measure not in shared]
    tables = []
    if measures and len(lineup.models) == 2:
        tables.append(side_by_side(lineup, measures, *lineup.order))
    elif measures:
        tables.append(leaderboard(lineup, measures[0], room.rows))
        if measures[1:]:
            tables.append(_grid(lineup, measures[1:], room.rows))
    if shared:
        tables.append(of_one_model(lineup, shared)._replace(title="For all the models"))
    return tables


def of_one_model(lineup: Lineup, measures: Sequence[Measure]) -> Table:
    rows = [(measure.metric, [*lineup.estimates[measure].values()]) for measure in measures]
    shown = [cells.estimate_cells(*row)[0] for row in rows]
    by_chance = (
        "if independent" if lineup.report.settings.get("verb") == "dependence" else "no skill"
    )
    columns = [
        _metric_names(lineup, measures),
        figures("estimate", (cell.text for cell in shown)),
        figures(f"{digits.level_percent(lineup.level)} interval", (cell.aside for cell in shown)),
        figures(by_chance, (no_skill_text(*row) for row in rows)),
    ]
    return Table.of("Metrics", columns)


def side_by_side(lineup: Lineup, measures: Sequence[Measure], first: str, second: str) -> Table:
    rows = [
        (measure.metric, [lineup.estimates[measure].get(model) for model in (first, second)])
        for measure in measures
    ]
    shown = [cells.estimate_cells(*row) for row in rows]
    pairs = [lineup.against(measure, first).get(second) for measure in measures]
    columns = [
        _metric_names(lineup, measures),
        Column(first, [row[0] for row in shown]),
        Column(second, [row[1] for row in shown]),
        figures("no skill", (no_skill_text(*row) for row in rows)),
        *cells.difference_columns("difference", pairs, lineup.level, one_metric=False),
    ]
    order = f"Differences are {second} minus {first}." if any(pairs) else ""
    return Table.of("Metrics", columns, order, on_overruled(pairs))


def leaderboard(lineup: Lineup, measure: Measure, most: int) -> Table:
    """The models from best to worst, each set against the baseline or else the leader."""
    models, anchor = lineup.foremost(most), str(lineup.anchor)
    estimates = [lineup.estimates[measure].get(model) for model in models]
    pairs = list(map(lineup.against(measure, anchor).get, models))
    name, chance = lineup.full_title(measure), no_skill_text(measure.metric, estimates)
    columns = [
        words("model", models),
        Column(name, cells.estimate_cells(measure.metric, estimates)),
        *cells.difference_columns("difference", pairs, lineup.level),
    ]
    return Table.of(
        f"Models by {name}",
        columns,
        f"Differences are each model minus {anchor}." if any(pairs) else "",
        f"No skill: {chance}." if chance else "",
        on_overruled(pairs),
        left_out(len(models), len(lineup.models), "models"),
    )


def _grid(lineup: Lineup, measures: Sequence[Measure], most: int) -> Table:
    models, anchor = lineup.foremost(most), str(lineup.anchor)
    columns, chances, marked = [], [], False
    for measure in measures:
        estimates = [lineup.estimates[measure].get(model) for model in models]
        shown = cells.estimate_cells(measure.metric, estimates)
        for model, pair in lineup.against(measure, anchor).items():
            if model in models and pair.outcome not in (None, "can't tell"):
                at, marked = models.index(model), True
                shown[at] = shown[at]._replace(text=f"{shown[at].text}*")
        chances.append(no_skill_text(measure.metric, estimates))
        columns.append(Column(lineup.full_title(measure), shown))
    if any(chances):
        models = [*models, "(no skill)"]
        columns = [
            column._replace(cells=[*column.cells, Cell(chance)])
            for column, chance in zip(columns, chances, strict=True)
        ]
    footnote = f"* Differs from {anchor}, after adjustment." if marked else ""
    return Table.of("The other metrics", [words("model", models), *columns], footnote)


def pair_tables(lineup: Lineup, room: Room) -> list[Table]:
    """Every pair on the first metric, where the leaderboard does not show them all."""
    pairs = lineup.differences.get(lineup.measures[0], []) if lineup.measures else []
    if len(pairs) < len(lineup.models):
        return []
    place = {model: at for at, model in enumerate(lineup.order)}
    pairs = [
        pair if place[str(pair.model)] < place[str(pair.versus)] else pair.reversed()
        for pair in pairs
    ]
    pairs.sort(key=lambda pair: (place[str(pair.model)], place[str(pair.versus)]))
    shown = pairs[: room.rows]
    columns = [
        words("model", (pair.model for pair in shown)),
        words("minus", (pair.versus for pair in shown)),
        *cells.difference_columns("difference", shown, lineup.level),
    ]
    title = f"Every pair on {lineup.full_title(lineup.measures[0])}"
    cut = left_out(len(shown), len(pairs), "pairs, those of the leading models")
    return [Table.of(title, columns, on_overruled(shown), cut)]


def _metric_names(lineup: Lineup, measures: Sequence[Measure]) -> Column:
    return words("metric", map(lineup.full_title, measures))
