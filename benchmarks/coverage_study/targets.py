"""Each of the default's targets, as a figure beside what is asked."""

import numpy as np

from coverage_study import rivals
from coverage_study.cells import CLEARLY, contests, intervals, nulls, promised
from coverage_study.tables import percent, table

_ALLOWANCE = (
    f'A cell is "clearly" past a bar when it is so by {CLEARLY} standard errors of a rate that is '
    "at the bar. Only those lines allow for simulation error, and the count without the allowance "
    "is beside them. Cells near a bar got more samples. Ample cells have errors in one row of ten "
    "or more, and 20 groups or, without groups, 100 rows. A rival is valid unless its own false "
    "alarms are clearly over 6%."
)
_POWER = {
    "20 to 39 groups": (10, lambda facts: facts.design == "groups" and facts.groups < 40),
    "40 groups or more": (5, lambda facts: facts.design == "groups" and facts.groups >= 40),
    "weights": (10, lambda facts: facts.weighting),
    "plain rows": (5, lambda facts: facts.design == "plain"),
}


def _coverage(cells):
    if cells:
        errors = np.array([cell.coverage.errors_above(cell.bar) for cell in cells])
        share = np.mean(errors >= -CLEARLY)
        figure = (
            f"{percent(share)}; {np.sum(errors < 0)} under, {np.sum(errors < -CLEARLY)} clearly"
        )
        yield "Cells not clearly under 93%", len(cells), figure, "98 or more", share >= 0.98
    for gathered, name in (False, "Worst coverage"), (True, "The same, where rare errors gather"):
        if chosen := [cell for cell in cells if cell.facts.gathered == gathered]:
            worst, floor = min(cell.coverage.share for cell in chosen), round(chosen[0].floor, 2)
            under = sum(cell.coverage.share < floor for cell in chosen)
            figure = f"{percent(worst)}; {under} under"
            yield name, len(chosen), figure, f"{100 * floor:.0f} or more", not under
    if ample := [cell.coverage.share for cell in cells if cell.facts.ample]:
        mean = np.mean(ample)
        yield "Mean coverage, ample cells", len(ample), percent(mean), "under 97.5", mean < 0.975


def _has_too_many_alarms(cell):
    return cell.found.errors_above(cell.most_alarms) > CLEARLY


def _false_alarms(cells):
    if cells:
        clearly = sum(map(_has_too_many_alarms, cells))
        over = sum(cell.found.errors_above(cell.most_alarms) > 0 for cell in cells)
        worst = percent(max(cell.found.share for cell in cells))
        figure = f"{clearly}; {over} over, the worst {worst}"
        yield "Cells with false alarms clearly over 6%", len(cells), figure, "0", not clearly


def _power(cells):
    invalid = {cell[:2] for cell in nulls(cells) if cell.rival and _has_too_many_alarms(cell.rival)}
    ample = [cell for cell in contests(cells) if cell.facts.ample]
    for name, (most, fits) in _POWER.items():
        for metric in rivals.METRICS:
            if chosen := [cell for cell in ample if cell.metric == metric and fits(cell.facts)]:
                lost = np.mean([cell.power_lost for cell in chosen])
                rival = np.mean([cell.rival.found.share for cell in chosen])
                figure = f"{percent(lost)} of {percent(rival)}"
                valid = [cell.power_lost for cell in chosen if cell[:2] not in invalid]
                if 0 < len(valid) < len(chosen):
                    figure += f"; {percent(np.mean(valid))} on the {len(valid)} with a valid rival"
                title = f"Power lost, {name}: {metric}"
                yield title, len(chosen), figure, f"{most} at most", 100 * lost <= most


def _width(cells):
    # The error rate is the baseline's. The better model may be all but perfect.
    sites = [
        cell
        for cell in cells
        if cell.facts.large_mixed
        and not cell.facts.rare
        and cell.rival
        and cell.subject != "better"
    ]
    for metric in rivals.METRICS:
        if ratios := [cell.width_over(cell.rival) for cell in sites if cell.metric == metric]:
            title = f"Width over the jackknife's, large mixed groups: {metric}"
            figure = f"{max(ratios):.2f} at worst; the mean {np.mean(ratios):.2f}"
            yield title, len(ratios), figure, "1.3 at most", max(ratios) <= 1.3


def judged(cells):
    """For each target that has cells: its name, how many, the figure, the aim, and if it is met."""
    cells = promised(cells)
    yield from _coverage(intervals(cells))
    yield from _false_alarms(nulls(cells))
    yield from _power(cells)
    yield from _width(intervals(cells))


def report(cells):
    lines = [(*line, "met" if met else "MISSED") for *line, met in judged(cells)]
    return table(("Target", "Cells", "Figure", "Aim", ""), lines) + "\n\n" + _ALLOWANCE
