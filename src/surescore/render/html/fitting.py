"""How a table is fitted to a desktop, to paper and to a phone."""

from collections.abc import Sequence
from math import ceil

from surescore.render.tables.model import Column, DisplayTable

_MOST_INTERVALS = 7
"""The most columns of intervals that fit side by side on paper."""
_LINE_CHARACTERS = 135
_MATRIX_CHARACTERS = 70
_TALL = 24


def narrowed(tables: Sequence[DisplayTable]) -> list[DisplayTable]:
    """Tables of many metrics or models, continued below in blocks of equal width."""
    narrow: list[DisplayTable] = []
    for table in tables:
        names, *rest = table.columns
        blocks = ceil(sum(map(_has_intervals, rest)) / _MOST_INTERVALS)
        if blocks < 2:
            narrow.append(table)
            continue
        size = ceil(len(rest) / blocks)
        narrow += table.continued([[names, *rest[at:][:size]] for at in range(0, len(rest), size)])
    return narrow


def shape(table: DisplayTable) -> list[str]:
    """The classes that the style sheet lays it out by.

    "tall" scrolls under its headings, "dense" has each interval under its estimate, and "upright"
    has its headings on end. On a phone, "stacked" gives each row's name a line of its own, and
    "cards" also labels each cell.
    """
    rest = table.columns[1:]
    headings = [column.heading for column in rest]
    is_tall = len(table.columns[0].cells) > _TALL
    characters = sum(_longest(column) + 2 for column in table.columns)
    classes = {
        "tall": is_tall,
        "dense": characters > _LINE_CHARACTERS or (table.is_matrix and len(rest) > 3),
        "upright": table.is_matrix
        and sum(map(len, headings)) > _MATRIX_CHARACTERS
        and len(rest) > 5,
    }
    if len(rest) > 2 and not table.is_matrix:
        fits_a_line = len(rest) <= (5 if max(map(_longest, rest)) < 7 else 4)
        classes |= {"stacked": fits_a_line, "cards": not fits_a_line and not is_tall}
    return [name for name, applies in classes.items() if applies]


def _has_intervals(column: Column) -> bool:
    return any(cell.aside for cell in column.cells)


def _longest(column: Column) -> int:
    return max((len(str(cell)) for cell in column.cells), default=0)
