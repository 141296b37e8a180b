"""`best(m)`: each metric's leader as it scored, and allowing for its having been picked."""

from surescore.messages import joined
from surescore.render.contents import Contents, Measure
from surescore.render.tables import cells
from surescore.render.tables.model import Column, DisplayTable, Room, together, words


def leader_tables(contents: Contents, room: Room, *, every: bool = False) -> list[DisplayTable]:
    """Those asked for, or `every` one. The verdict gives that of the first metric."""
    asked = contents.report.settings.get("derived", ())
    close = contents.report.data.get("could_be_best", {})
    leaders = {m: each for m, each in contents.leaders.items() if every or each.metric in asked}
    if not leaders:
        return []
    shown = [
        cells.estimate_cells(
            metric,
            [contents.estimates[Measure(metric)][each.model], each.estimate],
            room.width_digits,
        )
        for metric, each in leaders.items()
    ]
    columns = [
        words("metric", (f"best({contents.full_title(Measure(metric))})" for metric in leaders)),
        words("leader", (each.model for each in leaders.values())),
        *together(
            Column("as scored", [row[0]._replace(aside="") for row in shown]),
            Column("to expect", [row[1] for row in shown]),
        ),
        words("could be best too", (joined(close.get(metric, [])[1:], 2) for metric in leaders)),
    ]
    footnote = "To expect: allowing for the leader's having been picked on these rows."
    return [DisplayTable.of("The best", columns, footnote * (not contents.is_exact))]
