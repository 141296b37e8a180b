"""Estimates and differences as cells and columns."""

from collections.abc import Iterable, Sequence

from surescore.render import digits
from surescore.render.contents import IDEALS, Contents, Measure, chance_of, is_threshold
from surescore.render.tables.model import Cell, Column, figures, together
from surescore.results import Entry, Estimate

_TONES = {"better": "good", "pass": "good", "worse": "bad", "fail": "bad", "undecided": "open"}


def toned(word: str | None) -> Cell:
    """The cell of an outcome or a status."""
    return Cell(word or "", tone=_TONES.get(word or "", ""))


def starred(cell: Cell, outcome: str | None) -> Cell:
    """The cell with a star, if the outcome is that it differs from another."""
    if outcome in (None, "can't tell", "equal"):
        return cell
    return cell._replace(mark="*", tone=toned(outcome).tone)


def estimate_cells(
    metric: str, estimates: Sequence[Estimate | None], width_digits: int = 2, signed: bool = False
) -> list[Cell]:
    """`0.84 (0.79, 0.87)`, in shared digits, for estimates that are read against each other."""
    places = digits.shared_decimals((one for one in estimates if one is not None), width_digits)
    if is_threshold(metric):  # Rounded, it would not give back its counts.
        places = digits.IN_FULL
    return [
        Cell() if one is None else Cell(*digits.with_limits(one, places, signed=signed))
        for one in estimates
    ]


def no_skill_text(metric: str, estimates: Iterable[Estimate | None]) -> str:
    """The no-skill value, or its range if it depends on what each model predicts."""
    present = [one for one in estimates if one is not None]
    places = digits.shared_decimals(present)
    chances = sorted(chance for one in present if (chance := chance_of(metric, one)) is not None)
    ends = [digits.no_skill(chance, places) for chance in (*chances[:1], *chances[-1:])]
    return " to ".join(dict.fromkeys(ends))


def difference_columns(
    pairs: Sequence[Entry | None], level: float, *, one_metric: bool = True
) -> list[Column]:
    """The difference, the p-value that the outcome follows, and the outcome."""
    estimates = [pair and pair.estimate for pair in pairs]
    on_one_scale = [estimates] if one_metric else [[one] for one in estimates]
    cells = [cell for run in on_one_scale for cell in estimate_cells("", run, signed=True)]
    heading, p_values = "p", []
    for one in estimates:
        p = None if one is None else one.p_value if one.p_adjusted is None else one.p_adjusted
        p_values.append(digits.p_value(p, level))
        if one is not None and (one.method == "nemenyi" or p != one.p_value):
            heading = "p (Nemenyi)" if one.method == "nemenyi" else "p (Holm)"
    outcomes = Column("outcome", [toned(pair and pair.outcome) for pair in pairs], "words")
    return together(Column("difference", cells), figures(heading, p_values), outcomes)


def unadjusted_footnote(noun: str) -> str:
    return f"Each outcome is for its {noun} alone: among many, some arise by chance."


def ideals_footnote(contents: Contents, measures: Iterable[Measure]) -> str:
    """Without it, a bias that is called lower is read as better."""
    ideals = {
        f"{contents.name(each.metric)} {IDEALS[each.metric]}": None
        for each in measures
        if each.metric in IDEALS
    }
    return f"Best when nearest to its ideal: {', '.join(ideals)}." if ideals else ""


def adjustment_footnote(pairs: Iterable[Entry | None]) -> str:
    """A footnote, if an interval leaves out 0 although after adjustment one can't tell."""
    unsettled = (pair.estimate for pair in pairs if pair and pair.outcome == "can't tell")
    if any(one.low > 0 or one.high < 0 for one in unsettled):
        return "An interval is for its pair alone; p and the outcome allow for all the pairs."
    return ""
