"""The plot `confusion`: the matrix or, with many classes, the commonest mistakes."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from surescore.messages import counted
from surescore.render import digits
from surescore.render.contents import commonest_mistakes, on_labelled, on_shares, short_names
from surescore.render.plots import heat, look
from surescore.render.plots.layout import Painted, Panel, Plot, room
from surescore.render.plots.lettering import TEXT, width
from surescore.render.plots.request import LONGEST_NAME, CannotDraw, PlotRequest, left_out
from surescore.render.plots.rows import Row, paint_rows, spoken
from surescore.results import Confusion, Estimate

MOST_CLASSES, MOST_MISTAKES = 10, 10


def confusion(request: PlotRequest) -> Plot:
    by_model = {matrix.model: matrix for matrix in request.report.confusions}
    matrices = [by_model[model] for model in request.models() if model in by_model]
    if not matrices:
        raise CannotDraw("one predicted label for each row, or scores and a threshold")
    shown = matrices[: request.most_panels]
    cut = on_labelled(request.report) + left_out(len(shown), len(matrices), "models")
    panels: list[Panel] = []
    told = []
    for matrix in shown:
        whose = request.of_model(matrix.model)
        key = on_shares(matrix)
        mistakes, kinds = _mistakes(matrix)
        if len(matrix) <= MOST_CLASSES or not kinds:
            fits = len(matrix) <= MOST_CLASSES
            paint = partial(_paint_matrix, matrix) if fits else _paint_no_mistake
            title = f"Confusion matrix{whose}"
            key += " Darker cells hold more of their true class." * fits
        else:
            paint = partial(_paint_mistakes, mistakes)
            title = f"Commonest mistakes{whose}"
            key = f"True class \u2192 predicted class. {key}"
            key += left_out(len(mistakes), kinds, "kinds of mistake")
        panels.append(Panel(paint, title, "" if panels else key + cut))
        right = counted(matrix.rows[matrix.true == matrix.predicted].sum(), "row")
        right += f" of {matrix.rows.sum():,.0f}"
        if not matrix.rows.any():
            right = digits.percent(matrix.cell_percent[matrix.true == matrix.predicted].sum())
        told.append(f"{title}. Predicted rightly: {right}.")
        if mistakes:
            told.append(f"Mistakes, true \u2192 predicted: {spoken(mistakes, 5)}")
    return Plot(panels, " ".join(told) + cut)


def _mistakes(matrix: Confusion) -> tuple[list[Row], int]:
    """A row for each of the commonest mistakes, and how many kinds of mistake there are."""
    cells, kinds = commonest_mistakes(matrix, MOST_MISTAKES)
    shares, labels = matrix.cell_percent, matrix.column_labels
    pairs = [(labels[matrix.true[cell]], labels[matrix.predicted[cell]]) for cell in cells]
    names = short_names((label for pair in pairs for label in pair), LONGEST_NAME)
    rows = [
        Row(
            f"{names[true]} \u2192 {names[predicted]}",
            Estimate(shares[cell]),
            f"{matrix.rows[cell]:,.0f} " * bool(matrix.rows.any())
            + f"({digits.percent(shares[cell])})",
            look.PENS[0]._replace(marker=""),
            bar=shares[cell],
        )
        for cell, (true, predicted) in zip(cells, pairs, strict=True)
    ]
    return rows, kinds


def _paint_mistakes(rows: list[Row], ax: Axes) -> Painted:
    painted = paint_rows(ax, rows)
    ax.xaxis.set_major_formatter("{x:.6g}%")
    return painted


def _paint_no_mistake(ax: Axes) -> Painted:
    ax.text(0, 0.5, "No row is predicted wrongly.", transform=ax.transAxes)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    return Painted(24)


def _paint_matrix(matrix: Confusion, ax: Axes) -> Painted:
    weights = matrix.weighted
    shades = weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    heat.paint_cells(ax, np.arange(matrix.shape[1] + 1), np.arange(len(matrix) + 1), shades)
    cell, lines = heat.name_cells(ax, matrix.column_labels, matrix.labels, room(ax))
    ax.set(xlabel="Predicted", ylabel="True", ylim=(len(matrix), 0))
    texts = {
        place: (
            f"{count:,}" * bool(matrix.rows.any()),
            digits.percent(float(matrix.percent[place])),
        )
        for place, count in np.ndenumerate(matrix.counts)
        if matrix.percent[place] or len(matrix) <= 3
    }
    widest = max((width(text, 1) for pair in texts.values() for text in pair), default=1)
    size = min(TEXT + 1, (cell - 3) / widest)
    for (row, column), (count, share) in texts.items():
        colour = heat.legible_on(shades[row, column])
        x, y = column + 0.5, row + 0.5
        ax.text(x, y, count, ha="center", va="bottom", color=colour, fontsize=size)
        ax.annotate(
            share,
            (x, y),
            (0, -1),
            textcoords="offset points",
            ha="center",
            va="top",
            color=colour,
            fontsize=min(size, TEXT - 1.5),
        )
    return Painted(len(matrix) * max(min(cell * 0.7, 58), 29, 11.5 * lines + 4))
