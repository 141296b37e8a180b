"""Estimates and differences as cells and columns."""

from collections.abc import Iterable, Sequence
from math import isfinite

from surescore.render import digits
from surescore.render.contents import chance_of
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
    if metric.partition("@")[0] == "threshold":
        return [Cell("" if one is None else in_full(one)) for one in estimates]
    places = digits.shared_decimals(one for one in estimates if one is not None)
    return [Cell() if one is None else estimate_cell(one, places, signed) for one in estimates]


def estimate_cell(estimate: Estimate, places: int | None = None, signed: bool = False) -> Cell:
    own = digits.decimals(estimate)
    if places is None or not own - 2 <= places <= own + 1:  # Its neighbours' scale is another.
        places = own
    return Cell(
        digits.number(estimate, places, signed=signed),
        digits.limits(estimate, places, signed=signed),
    )


def in_full(threshold: float) -> str:
    """Every digit, so that the printed threshold gives back exactly its counts."""
    return repr(float(threshold)) if isfinite(threshold) else digits.number(threshold, 0)


def no_skill(metric: str, estimates: Iterable[Estimate | None]) -> str:
    """One value, or a range if it depends on what each model predicts."""
    present = [one for one in estimates if one is not None]
    places = digits.shared_decimals(present)
    chances = sorted(chance for one in present if (chance := chance_of(metric, one)) is not None)
    ends = [digits.no_skill(chance, places) for chance in (*chances[:1], *chances[-1:])]
    return " to ".join(dict.fromkeys(ends))


def difference_columns(
    heading: str, pairs: Sequence[Entry | None], level: float, *, one_metric: bool = True
) -> list[Column]:
    """The difference, the p-value that decides, and the outcome."""
    estimates = [pair and pair.estimate for pair in pairs]
    if one_metric:
        cells = estimate_cells("", estimates, signed=True)
    else:
        cells = [Cell() if one is None else estimate_cell(one, signed=True) for one in estimates]
    tested = [one for one in estimates if one is not None]
    adjustment = ""
    if any(one.method == "nemenyi" for one in tested):
        adjustment = " (Nemenyi)"
    elif any(_deciding_p(one) != one.p_value for one in tested):
        adjustment = " (Holm)"
    p_values = ("" if one is None else digits.p_value(_deciding_p(one), level) for one in estimates)
    return [
        Column(heading, cells),
        figures(f"p{adjustment}", p_values),
        Column("outcome", [toned(pair and pair.outcome) for pair in pairs], numeric=False),
    ]


def on_overruled(pairs: Iterable[Entry | None]) -> str:
    """A footnote, if an interval leaves out 0 although after adjustment one can't tell."""
    unsettled = (pair.estimate for pair in pairs if pair and pair.outcome == "can't tell")
    if any(one.low > 0 or one.high < 0 for one in unsettled):
        return "An interval is for its pair alone; p and the outcome allow for all the pairs."
    return ""


def _deciding_p(difference: Estimate) -> float | None:
    return difference.p_value if difference.p_adjusted is None else difference.p_adjusted
