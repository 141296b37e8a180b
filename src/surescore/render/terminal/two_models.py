"""Two models side by side, in the fullest layout that fits."""

from collections.abc import Sequence

from surescore.render.contents import Contents, Measure, short_names
from surescore.render.terminal import cells, no_skill
from surescore.render.terminal.page import Column, Page, Span
from surescore.results.text import shortened, width

_FEW = 5
"""So many metrics fit a screen even in two tables, which leave room for the p-values."""


def write(page: Page, contents: Contents, measures: list[Measure]) -> None:
    stored = next((pairs[0].versus for pairs in contents.differences.values()), None)
    first, second = sorted(contents.models, key=lambda model: model != stored)
    names = short_names((first, second), 30)
    titles = Column("metric", [contents.title(measure) for measure in measures])
    pairs = [contents.against(measure, first).get(second) for measure in measures]
    chances = [[Span(no_skill.text(contents, measure), "dim")] for measure in measures]
    chance = cells.filled([Column("no skill", chances)])
    difference = cells.filled(cells.difference_columns("difference", pairs, contents.level))

    def own(width_digits: int) -> list[Column]:
        places = [contents.decimals(measure, width_digits) for measure in measures]
        rows = [contents.estimates[measure] for measure in measures]
        return [
            Column(
                names[model], list(map(cells.interval_cell, (r.get(model) for r in rows), places))
            )
            for model in (first, second)
        ]

    without_p = [column for column in difference if not column.right]
    if page.room(in_full := [titles, *own(2), *chance, *difference]) >= 0:
        page.table(in_full)
    elif page.room(shorter := [titles, *own(1), *difference]) >= 0:
        page.table(shorter)
        no_skill.write(page, contents, measures)
    elif len(measures) > _FEW and (folded := _folded(page, [titles, *own(1), *without_p])):
        page.table(folded)
        no_skill.write(page, contents, measures)
    else:
        page.table([titles, *own(2), *chance])
        if difference:
            tested = [place for place, pair in enumerate(pairs) if pair]
            page.table([_only(column, tested) for column in (titles, *difference)])
    if difference:
        order = f"Differences are {shortened(second, 40)} minus {shortened(first, 40)}."
        page.paragraph(order, "dim")


def _folded(page: Page, columns: list[Column]) -> list[Column] | None:
    """The table with its widest rows on two lines each, if a third of them is enough."""
    rows = range(len(columns[0].cells))
    sizes = [sum(_width(column.cells[row]) for column in columns[:-1]) for row in rows]
    widest_first = sorted(rows, key=lambda row: -sizes[row])
    for count in range(len(rows) // 3 + 2):
        table = [
            column._replace(
                cells=[
                    line
                    for row, cell in enumerate(column.cells)
                    for line in (_halves(cell) if row in widest_first[:count] else [cell])
                ]
            )
            for column in columns
        ]
        if page.room(table) >= 0:
            return table
    return None


def _halves(cell: str | Sequence[Span]) -> list[str | Sequence[Span]]:
    """A value over its limits, or a metric over its floor."""
    if isinstance(cell, str):
        name, at, floor = cell.partition("@")
        return [name, f" {at}{floor}"]
    return [cell[:1], [span._replace(text=span.text.lstrip()) for span in cell[1:]]]


def _width(cell: str | Sequence[Span]) -> int:
    return width(cell) if isinstance(cell, str) else sum(width(span.text) for span in cell)


def _only(column: Column, rows: list[int]) -> Column:
    return column._replace(cells=[column.cells[row] for row in rows])
