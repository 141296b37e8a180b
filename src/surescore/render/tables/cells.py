"""Estimates and differences as cells and columns."""

from collections.abc import Sequence

from surescore.render import digits
from surescore.render.contents import deciding_p_values, is_threshold
from surescore.render.tables.model import Cell, Column, figures
from surescore.results import Entry, Estimate

_TONES = {"better": "good", "pass": "good", "worse": "bad", "fail": "bad", "undecided": "open"}


def toned(word: str | None) -> Cell:
    """An outcome or a status."""
    return Cell(word or "", tone=_TONES.get(word or "", ""))


def estimate_cells(
    metric: str, estimates: Sequence[Estimate | None], *, signed: bool = False
) -> list[Cell]:
    """`0.84 (0.79, 0.87)`, in shared digits, for estimates that are read against each other."""
    if is_threshold(metric):
        return [Cell("" if one is None else in_full(one)) for one in estimates]
    places = digits.shared_decimals(one for one in estimates if one is not None)
    return [Cell() if one is None else estimate_cell(one, places, signed) for one in estimates]


def estimate_cell(estimate: Estimate, places: int | None = None, signed: bool = False) -> Cell:
    return Cell(*digits.with_limits(estimate, places, signed=signed))


def in_full(threshold: float) -> str:
    """Every digit, so that the printed threshold gives back exactly its counts."""
    return digits.number(threshold, digits.IN_FULL)


def difference_columns(
    heading: str, pairs: Sequence[Entry | None], level: float, *, one_metric: bool = True
) -> list[Column]:
    """The difference, the p-value that decides, and the outcome."""
    estimates = [pair and pair.estimate for pair in pairs]
    if one_metric:
        cells = estimate_cells("", estimates, signed=True)
    else:
        cells = [Cell() if one is None else estimate_cell(one, signed=True) for one in estimates]
    return [
        Column(heading, cells),
        figures(*deciding_p_values(pairs, level)),
        Column("outcome", [toned(pair and pair.outcome) for pair in pairs], numeric=False),
    ]
