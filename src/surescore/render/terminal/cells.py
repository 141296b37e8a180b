"""The columns that several tables share."""

from collections.abc import Sequence

from surescore.render import digits
from surescore.render.contents import deciding_p_values
from surescore.render.terminal.page import Column, Span
from surescore.results import Entry, Estimate

_COLOURS = {
    "better": "green",
    "pass": "green",
    "worse": "red",
    "fail": "red",
    "undecided": "yellow",
}


def coloured(word: str | None) -> list[Span]:
    """An outcome or a status. The word carries the meaning; colour only helps to find it."""
    return [Span(word or "", _COLOURS.get(word or "", ""))]


def interval_cell(
    estimate: Estimate | None, places: int | None, *, signed: bool = False
) -> list[Span]:
    """`0.84 (0.79, 0.87)`."""
    if estimate is None:
        return []
    value, limits = digits.with_limits(estimate, places, signed=signed)
    return [Span(value), Span(f" {limits}", "dim")] if limits else [Span(value)]


def interval_column(
    heading: str, estimates: Sequence[Estimate | None], width_digits: int = 2
) -> Column:
    """Estimates of one metric, in the same digits."""
    places = digits.shared_decimals((one for one in estimates if one is not None), width_digits)
    return Column(heading, [interval_cell(estimate, places) for estimate in estimates])


def difference_columns(
    heading: str, pairs: Sequence[Entry | None], level: float, places: int | None = None
) -> list[Column]:
    """The difference, the p-value that decides, and the outcome. By default in its own digits."""
    cells = [interval_cell(pair and pair.estimate, places, signed=True) for pair in pairs]
    return [
        Column(heading, cells),
        Column(*deciding_p_values(pairs, level), right=True),
        Column("", [coloured(pair and pair.outcome) for pair in pairs]),
    ]


def filled(columns: Sequence[Column]) -> list[Column]:
    """The columns that have something in them."""
    return [column for column in columns if any(map(_has_text, column.cells))]


def _has_text(cell: str | Sequence[Span]) -> bool:
    return bool(cell) if isinstance(cell, str) else any(span.text for span in cell)
