"""How often one model beats another, on all rows and in each slice."""

from surescore.render.contents import Contents
from surescore.render.tables import cells
from surescore.render.tables.model import Column, DisplayTable, Room, left_out, together, words
from surescore.results.records import slice_text


def win_rate_tables(contents: Contents, room: Room) -> list[DisplayTable]:
    report = contents.report
    if not (rates := contents.win_rates):
        return []
    shown, metric = rates[: room.rows], rates[0].metric
    estimates = cells.estimate_cells(metric, [each.estimate for each in shown], room.width_digits)
    names = [words("model", (e.model for e in shown)), words("against", (e.versus for e in shown))]
    if is_sliced := any(each.slice for each in shown):
        names.insert(0, words("slice", (slice_text(each.slice) or "all" for each in shown)))
    judged = cells.difference_columns(shown, contents.level)[1:]
    where = "on a single row" if report.settings.get("paired") else "with one draw from each"
    side = "lower" if contents.direction(contents.measures[0]) == "lower" else "higher"
    is_tested = any(each.estimate.p_value is not None for each in shown)
    return [
        DisplayTable.of(
            "Win rates",
            [*names, *together(Column(metric, estimates), *judged)],
            f"The chance of the {side} value {where}; ties count half.",
            "The test is against 0.5." * is_tested,
            cells.unadjusted_footnote("slice") * (is_tested and is_sliced),
            left_out(len(shown), len(rates), "win rates"),
        )
    ]
