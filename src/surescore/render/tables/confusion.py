"""Confusion matrices, or their commonest mistakes where the whole does not fit."""

from surescore.render import digits
from surescore.render.contents import commonest_mistakes
from surescore.render.tables.lineup import Lineup
from surescore.render.tables.model import (
    Cell,
    Column,
    Room,
    Table,
    counts,
    figures,
    left_out,
    words,
)
from surescore.results import Confusion

MOST_MISTAKES = 10


def confusion_tables(lineup: Lineup, room: Room) -> list[Table]:
    by_model = {matrix.model: matrix for matrix in lineup.report.confusions}
    tables = []
    for model in lineup.foremost(room.models):
        if (matrix := by_model.get(model)) is not None:
            whose = f" of {model}" if len(lineup.models) > 1 else ""
            whole = len(matrix) <= room.classes
            tables.append(_matrix(matrix, whose) if whole else _mistakes(matrix, whose))
    return [table for table in tables if table.rows]


def _matrix(matrix: Confusion, whose: str) -> Table:
    def cell(true: int, predicted: int) -> Cell:
        rows, share = matrix.counts[true, predicted], matrix.percent[true, predicted]
        aside = f"({digits.percent(share)})" if rows else ""
        return Cell(f"{rows:,}", aside, "good" if true == predicted else "")

    columns = [
        Column(str(label), [cell(true, predicted) for true in range(len(matrix))])
        for predicted, label in enumerate(matrix.column_labels)
    ]
    total = "all rows" if matrix.weight is None else "the total weight"
    return Table(
        f"Confusion matrix{whose}",
        [words("true \\ predicted", matrix.labels), *columns],
        f"Rows, and their share of {total}.",
        is_matrix=True,
    )


def _mistakes(matrix: Confusion, whose: str) -> Table:
    shown, kinds = commonest_mistakes(matrix, MOST_MISTAKES)
    shares, labels = matrix.cell_percent, matrix.column_labels
    columns = [
        words("true", (labels[code] for code in matrix.true[shown])),
        words("predicted", (labels[code] for code in matrix.predicted[shown])),
        counts("rows", matrix.rows[shown]),
        figures(
            "of all" if matrix.weight is None else "of weight", map(digits.percent, shares[shown])
        ),
    ]
    cut = left_out(len(shown), kinds, "kinds of mistake")
    return Table.of(f"Commonest mistakes{whose}", columns, cut)
