"""Shaded cells and the names along their edges."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from surescore.aliases import Label
from surescore.render.contents import short_names
from surescore.render.plots import look
from surescore.render.plots.lettering import SMALL, width, wrapped
from surescore.render.plots.request import LONGEST_NAME

_SHADES = LinearSegmentedColormap.from_list("surescore", ["#f3f7fa", "#7db8da", "#004c78"])
_ROW_NAME_ROOM, _AXIS_LABEL_ROOM, _UPRIGHT_ROOM = 100.0, 24.0, 90.0
_FEW_ROWS, _FAINTEST = 12, 0.25


def paint_cells(ax: Axes, x_edges: Any, y_edges: Any, values: Any) -> None:
    """`values`, from 0 to 1, has a row for each step of y. A masked cell is not drawn."""
    ax.pcolor(
        x_edges, y_edges, values, cmap=_SHADES, vmin=0, vmax=1, edgecolor="white", linewidth=0.6
    )
    ax.grid(visible=False)


def paint_counts(ax: Axes, x_edges: Any, y_edges: Any, counts: Any) -> None:
    """`counts` has a row for each step of x. The square root keeps few rows visible beside many."""
    shades = np.ma.masked_equal(np.sqrt(np.transpose(counts) / max(np.max(counts), 1)), 0)
    paint_cells(ax, x_edges, y_edges, _FAINTEST + (1 - _FAINTEST) * shades)


def legible_on(shade: float) -> str:
    return "white" if shade > 0.7 else look.INK


def name_cells(
    ax: Axes, columns: Sequence[Label], rows: Sequence[Label], room: float
) -> tuple[float, int]:
    """Name a matrix's rows and columns. Returns a cell's width, and the most lines of a name."""
    names, column_names = _names(rows), _names(columns)
    cell = (room - _left_of(names)) / len(columns)
    if not _fit_across(column_names, cell) and max(map(_width, column_names)) > _UPRIGHT_ROOM:
        # Too long to stand across or slanted, so the columns refer to the rows by number.
        names = [f"{place}. {name}" for place, name in enumerate(names, 1)]
        extra = ["none"] * (len(columns) - len(rows))
        column_names = [*(str(place) for place in range(1, len(rows) + 1)), *extra]
    cell = (room - _left_of(names)) / len(columns)
    name_columns(ax, column_names, cell)
    return cell, name_rows(ax, names)


def name_rows(ax: Axes, labels: Sequence[Label]) -> int:
    """Name the rows, and return the most lines that a name takes."""
    longest = 2 * LONGEST_NAME if len(labels) <= _FEW_ROWS else 18
    lines = [wrapped(name, _ROW_NAME_ROOM, SMALL) for name in _names(labels, longest)]
    texts = ["\n".join(each) for each in lines]
    ax.set_yticks(np.arange(len(texts)) + 0.5, texts, parse_math=False, usetex=False)
    ax.tick_params(axis="y", length=0, labelcolor=look.INK)
    ax.spines["left"].set_visible(False)
    return max(map(len, lines))


def name_columns(ax: Axes, labels: Sequence[Label], cell: float) -> None:
    """Name the columns: across if that fits, else slanted, or upright in the narrowest cells."""
    names = _names(labels)
    across = _fit_across(names, cell)
    if not across and cell < 24:
        names = _names(labels, 24)
    room = cell - 2 if across else 150
    texts = ["\n".join(wrapped(name, room, SMALL)) for name in names]
    turn: dict[str, Any] = {"rotation": 90 if cell < 24 else 35, "rotation_mode": "anchor"}
    turn = {} if across else turn | {"ha": "right", "va": "center"}
    step = ceil(SMALL / max(cell, 1))  # Of very narrow columns, not each can be named.
    places = np.arange(len(texts)) + 0.5
    ax.set_xticks(places[::step], texts[::step], parse_math=False, usetex=False, **turn)
    ax.tick_params(axis="x", length=0, labelcolor=look.INK)
    ax.spines["bottom"].set_visible(False)


def _names(labels: Sequence[Label], most: int = LONGEST_NAME) -> list[str]:
    names = short_names(labels, most)
    return [names[label] for label in labels]


def _width(name: str) -> float:
    return width(name, SMALL)


def _left_of(row_names: list[str]) -> float:
    return min(max(map(_width, row_names)), _ROW_NAME_ROOM) + _AXIS_LABEL_ROOM


def _fit_across(names: list[str], cell: float) -> bool:
    """Whether the names fit their cells in one line or, in wide cells, in up to three."""
    return (
        max(map(_width, names)) <= (cell - 2) * (2.5 if cell > 70 else 1)
        or max(map(len, names)) == 1
    )
