"""The columns that several tables share."""

from collections.abc import Sequence

from surescore.render import digits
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


def interval_cell(estimate: Estimate | None, places: int, *, signed: bool = False) -> list[Span]:
    """`0.84 (0.79, 0.87)`."""
    if estimate is None:
        return []
    own = digits.decimals(estimate)
    if places != digits.IN_FULL and not own - 2 <= places <= own + 1:
        places = own  # Its neighbours are on quite another scale.
    value = Span(digits.number(estimate, places, signed=signed))
    limits = digits.limits(estimate, places, signed=signed)
    return [value, Span(f" {limits}", "dim")] if limits else [value]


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
    cells, p_values, adjustment = [], [], ""
    for pair in pairs:
        if pair is None:
            cells.append([Span("")])
            p_values.append("")
            continue
        one = pair.estimate
        cells.append(
            interval_cell(one, digits.decimals(one) if places is None else places, signed=True)
        )
        p = one.p_value if one.p_adjusted is None else one.p_adjusted
        p_values.append(digits.p_value(p, level))
        if one.method == "nemenyi":
            adjustment = " (Nemenyi)"
        elif p != one.p_value:
            adjustment = " (Holm)"
    return [
        Column(heading, cells),
        Column(f"p{adjustment}", p_values, right=True),
        Column("", [coloured(pair and pair.outcome) for pair in pairs]),
    ]


def filled(columns: Sequence[Column]) -> list[Column]:
    """The columns that have something in them."""
    return [column for column in columns if any(map(_has_text, column.cells))]


def _has_text(cell: str | Sequence[Span]) -> bool:
    return bool(cell) if isinstance(cell, str) else any(span.text for span in cell)
