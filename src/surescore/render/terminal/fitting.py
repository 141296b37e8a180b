"""Fitting a table to a terminal's width. Names may be shortened; numbers never are."""

from collections.abc import Callable, Sequence

from surescore.render.contents import short_names
from surescore.render.tables.model import Cell, Column, DisplayTable
from surescore.render.terminal.page import GAP, table_width
from surescore.results.text import printable, width

_NAME_WIDTHS = (60, 44, 36, 30, 24, 20, len("average_precision"))
_FEW_ROWS = 5
"""So many rows fit a screen even in two blocks, which read better than folded rows."""


def fitted(table: DisplayTable, terse: Callable[[], DisplayTable], most: int) -> list[DisplayTable]:
    """The fullest form of the table that fits in one block, or else that in the fewest blocks."""
    if len(in_full := _blocks(table, most)) == 1:
        return in_full
    has_sentences = any(column.as_sentence for column in table.columns)
    if has_sentences and len(blocks := _blocks(_with_sentences(table), most)) == 1:
        return blocks
    short = _with_sentences(terse())
    if len(blocks := _blocks(short, most)) == 1:
        return blocks
    return _folded(short, most) or min(in_full, blocks, key=len)


def _blocks(table: DisplayTable, most: int) -> list[DisplayTable]:
    """The table split, with names just short enough to keep joined columns side by side."""

    def fits(columns: Sequence[Column]) -> bool:
        return sum(widths[id(column)] + GAP for column in columns) - GAP <= most

    for name_width in _NAME_WIDTHS:
        short = _shortened(table, name_width)
        widths = {id(column): table_width([column]) for column in short.columns}
        if fits(short.columns):
            return [short]
        if all(fits([short.columns[0], *group]) for group in short.column_groups()):
            break
    return short.continued(short.split(fits))


def _shortened(table: DisplayTable, most: int) -> DisplayTable:
    """The table with its names and headings printable, and at most this wide."""
    headings = [column.heading for column in table.columns]
    headings[0] = table.corner or headings[0]
    cut = short_names((each for each in headings if width(printable(each)) > most), most)
    columns = []
    for column, heading in zip(table.columns, headings, strict=True):
        cells = column.cells
        if not column.numeric:
            names = short_names((cell.text for cell in cells if cell.text), most)
            cells = [Cell(names.get(cell.text, ""), tone=cell.tone) for cell in cells]
        columns.append(column._replace(heading=cut.get(heading) or printable(heading), cells=cells))
    return table._replace(columns=columns)


def _with_sentences(table: DisplayTable) -> DisplayTable:
    """The table with the columns that allow it turned into footnotes."""
    sentences = []
    for column in table.columns:
        if column.as_sentence:
            named = zip(table.columns[0].cells, column.cells, strict=True)
            parts = ", ".join(f"{name} {cell}" for name, cell in named if cell.text)
            sentences.append(f"{column.heading.capitalize()}: {parts}.")
    kept = [column for column in table.columns if not column.as_sentence]
    return table._replace(columns=kept, footnotes=[*sentences, *table.footnotes])


def _folded(table: DisplayTable, most: int) -> list[DisplayTable]:
    """The table with its widest rows on two lines each, if a third of them is enough."""
    if len(table.columns[0].cells) <= _FEW_ROWS or table.is_matrix:
        return []
    table = _shortened(table, _NAME_WIDTHS[0])
    sizes = [sum(width(str(cell)) for cell in row[:-1]) for row in table.rows]
    widest_first = sorted(range(len(sizes)), key=lambda row: -sizes[row])

    def folding(count: int) -> list[Column]:
        rows = set(widest_first[:count])
        return [
            column._replace(
                cells=[
                    line
                    for row, cell in enumerate(column.cells)
                    for line in (_halves(cell) if row in rows else [cell])
                ]
            )
            for column in table.columns
        ]

    limit = len(sizes) // 3 + 1
    if table_width(folding(limit)) > most:
        return []
    fitting = (each for each in map(folding, range(limit + 1)) if table_width(each) <= most)
    return [table._replace(columns=next(fitting))]


def _halves(cell: Cell) -> list[Cell]:
    """A value over its limits, or a metric over its constraint."""
    if cell.aside:
        return [cell._replace(aside=""), Cell(aside=cell.aside)]
    name, at, constraint = cell.text.partition("@")
    return [cell._replace(text=name), Cell(f" {at}{constraint}" if at else "")]
