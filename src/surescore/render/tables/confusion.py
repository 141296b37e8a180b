"""Confusion matrices, or their commonest mistakes where the whole does not fit."""

from surescore.render import digits
from surescore.render.contents import Contents, commonest_mistakes, on_shares
from surescore.render.tables.model import (
    Cell,
    Column,
    DisplayTable,
    Room,
    counts,
    figures,
    left_out,
    together,
    words,
)
from surescore.results import Confusion

MOST_MISTAKES = 10


def confusion_tables(contents: Contents, room: Room) -> list[DisplayTable]:
    by_model = {matrix.model: matrix for matrix in contents.report.confusions}
    tables = []
    for model in contents.foremost(room.models) or by_model:
        if (matrix := by_model.get(model)) is not None:
            whose = f" of {model}" if len(contents.models) > 1 else ""
            mistakes = _mistakes(matrix, whose, min(room.details, MOST_MISTAKES))
            if len(matrix) <= room.classes and not (room.terse and mistakes.rows):
                tables.append(_matrix(matrix, whose))
            elif mistakes.rows:
                tables.append(mistakes)
    return tables


def _matrix(matrix: Confusion, whose: str) -> DisplayTable:
    def cell(true: int, predicted: int) -> Cell:
        rows, share = matrix.counts[true, predicted], matrix.percent[true, predicted]
        aside = f"({digits.percent(share)})" if rows else ""
        text = f"{rows:,}" if matrix.rows.any() else digits.percent(share)
        return Cell(text, aside, "good" if true == predicted else "")

    by_prediction = (
        Column(str(label), [cell(true, predicted) for true in range(len(matrix))], "figures")
        for predicted, label in enumerate(matrix.column_labels)
    )
    columns = together(words("true \\ predicted", matrix.labels), *by_prediction)
    return DisplayTable(f"Confusion matrix{whose}", columns, [on_shares(matrix)], is_matrix=True)


def _mistakes(matrix: Confusion, whose: str, most: int) -> DisplayTable:
    shown, kinds = commonest_mistakes(matrix, most)
    labels, shares = matrix.column_labels, map(digits.percent, matrix.cell_percent[shown])
    columns = together(
        words("true", (labels[code] for code in matrix.true[shown])),
        words("predicted", (labels[code] for code in matrix.predicted[shown])),
        *[counts("rows", matrix.rows[shown])] * bool(matrix.rows.any()),
        figures("of all" if matrix.weight is None else "of weight", shares),
    )
    cut = left_out(len(shown), kinds, "kinds of mistake, the commonest")
    return DisplayTable.of(f"Commonest mistakes{whose}", columns, cut)
