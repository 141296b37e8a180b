"""The confusion matrix, or its commonest mistakes where the whole does not fit."""

from surescore.messages import counted
from surescore.render import digits
from surescore.render.contents import commonest_mistakes, short_names
from surescore.render.terminal.page import Column, Page, Span
from surescore.results import Confusion

MOST_CLASSES = 8
MOST_MISTAKES = 6


def write(page: Page, matrix: Confusion) -> None:
    if len(matrix) <= MOST_CLASSES:
        for name_width in (30, 14):
            columns = _matrix_columns(matrix, name_width)
            if page.room(columns) >= 0:
                page.table(columns)
                if matrix.weight is not None:
                    page.paragraph("Rows, and their share of the total weight.", "dim")
                return
    _write_mistakes(page, matrix)


def _matrix_columns(matrix: Confusion, name_width: int) -> list[Column]:
    headings = short_names(matrix.column_labels, name_width)
    columns = [Column("true \\ predicted", list(short_names(matrix.labels, 30).values()))]
    for position, label in enumerate(matrix.column_labels):
        shares = [f"({digits.percent(share)})" for share in matrix.percent[:, position]]
        widest = max(map(len, shares))
        cells = [
            [Span(f"{count:,} "), Span(share.rjust(widest), "dim")]
            for count, share in zip(matrix.counts[:, position], shares, strict=True)
        ]
        columns.append(Column(headings[label], cells, right=True))
    return columns


def _write_mistakes(page: Page, matrix: Confusion) -> None:
    cells, kinds = commonest_mistakes(matrix, MOST_MISTAKES)
    if not kinds:
        page.gap()
        page.paragraph("No row is predicted wrongly.")
        return
    shares, labels = matrix.cell_percent, matrix.column_labels
    true, predicted = (
        [labels[code] for code in codes[cells]] for codes in (matrix.true, matrix.predicted)
    )
    names = short_names([*true, *predicted], (page.width - 30) // 2)
    total = "of all" if matrix.weight is None else "of weight"
    page.table(
        [
            Column("true", [names[label] for label in true]),
            Column("predicted", [names[label] for label in predicted]),
            Column("rows", [f"{count:,.0f}" for count in matrix.rows[cells]], right=True),
            Column(total, [digits.percent(share) for share in shares[cells]], right=True),
        ]
    )
    if kinds > len(cells):
        every = counted(kinds, "kind")
        page.paragraph(f"These are the {len(cells)} commonest of {every} of mistake.", "dim")
