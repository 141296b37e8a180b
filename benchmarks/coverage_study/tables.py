"""The study's results as Markdown tables."""

from collections import Counter, defaultdict

import numpy as np

from coverage_study import rivals
from coverage_study.cells import contests, intervals, nulls, promised

DESIGNS = (
    "Plain rows",
    "Weights",
    "Under 20 groups",
    "20 to 39 groups",
    "40 groups or more",
    "Groups and weights",
)


def design_of(cell):
    facts = cell.facts
    if facts.design == "groups":
        return DESIGNS[2 + (facts.groups >= 20) + (facts.groups >= 40)]
    return DESIGNS[{"plain": 0, "weights": 1, "both": 5}[facts.design]]


def table(header, lines):
    lines = [header, ["---"] * len(header), *lines]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def percent(share):
    return f"{100 * share:.1f}"


def by(key, cells):
    """The cells under each key, in the order of the designs."""
    groups = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: DESIGNS.index(design_of(cell))):
        groups[key(cell)].append(cell)
    return groups.items()


def _mean(shares):
    return percent(np.nanmean(shares)) if shares else ""


def _median(ratios):
    ratios = [each for each in ratios if not np.isnan(each)]
    return f"{np.median(ratios):.2f}" if ratios else ""


def _overview(title, key, cells):
    def line(name, cells):
        shares = [cell.coverage.share for cell in cells]
        under = sum(cell.coverage.errors_above(cell.bar) < 0 for cell in cells)
        rivalled = [cell for cell in cells if cell.rival]
        theirs = [cell.rival_coverage.share for cell in rivalled]
        widths = (
            _median(c.width_over(c.rival) for c in rivalled if (c.subject == "gain") == paired)
            for paired in (False, True)
        )
        own = f"{len(cells):,}", under, _mean(shares), percent(min(shares))
        return name, *own, _mean(theirs), *widths

    header = "Cells", "Under the bar", "Mean", "Worst", "Jackknife's mean", "Width", "Paired width"
    return table((title, *header), [line(*each) for each in by(key, intervals(cells))])


def _power(title, cells):
    def pair(cells):
        if not cells:
            return ""
        theirs = np.mean([cell.rival.found.share for cell in cells])
        own = theirs - np.mean([cell.power_lost for cell in cells])
        return f"{100 * own:.0f} ({100 * theirs:.0f})"

    lines = [
        (
            name,
            len({cell.facts for cell in chosen}),
            *(pair([c for c in chosen if c.metric == metric]) for metric in rivals.METRICS),
        )
        for name, chosen in by(design_of, contests(cells))
    ]
    return table((title, "Scenarios", *rivals.METRICS), lines)


def _false_alarms(cells):
    def mean_and_worst(cells):
        shares = [cell.found.share for cell in cells]
        return (_mean(shares), percent(np.nanmax(shares))) if shares else ("", "")

    lines = [
        (name, len(own), *mean_and_worst(own), *mean_and_worst([c.rival for c in own if c.rival]))
        for name, own in by(design_of, nulls(cells))
    ]
    return table(("False alarms", "Cells", "Mean", "Worst", "Rival's mean", "Its worst"), lines)


def _errors(cell):
    if cell.facts.gathered:
        return "Rare, in a few groups"
    return "Rare" if cell.facts.rare else "One row in ten or more"


def tables(cells):
    usual = promised(cells)
    samples = [len(cell.limits) for cell in cells]
    excuses = Counter(cell.excuse for cell in cells)
    yield (
        f"{len({cell.facts for cell in cells})} scenarios and "
        f"{len({cell.metric for cell in cells})} metrics. A cell has {min(samples):,} to "
        f"{max(samples):,} samples. Not counted are {excuses['undefined']} cells that most samples "
        f"leave undefined, and {excuses['warned']} that get the note `sparse_table`. Rates are in "
        "percent. Width is over the jackknife's, as the median over cells. The rivals run on "
        "accuracy, F1, ROC AUC and Brier of two classes."
    )
    yield _overview("Coverage", design_of, usual)
    yield _overview("Errors", _errors, usual)
    yield _overview("Metric", lambda c: c.metric if c.metric in rivals.METRICS else "Others", usual)
    yield _overview("Level", lambda cell: cell.facts.level, [c for c in cells if not c.excuse])
    yield _power("Power (the rival's)", [cell for cell in usual if not cell.facts.rare])
    yield _power("The same with rare errors", [cell for cell in usual if cell.facts.rare])
    yield _false_alarms(usual)


def listed(title, badness, shown, cells, count):
    """The worst cells by one figure."""
    cells = sorted((c for c in cells if not np.isnan(badness(c))), key=badness, reverse=True)
    lines = [
        (shown(c), len(c.limits), c.metric, c.subject, percent(c.facts.error_rate), c.facts.name)
        for c in cells[:count]
    ]
    return table((title, "Samples", "Metric", "Of", "Error rate", "Scenario"), lines)


def worst_cells(cells, count):
    def coverage(cell):
        return percent(cell.coverage.share) + " (gathered)" * cell.facts.gathered

    def alarms(cell):
        return percent(cell.found.share)

    def lost(cell):
        return f"{percent(cell.power_lost)} of {percent(cell.rival.found.share)}"

    def width(cell):
        return cell.width_over(cell.rival)

    cells = [cell for cell in cells if not cell.excuse]
    ample = [cell for cell in contests(cells) if cell.facts.ample]
    sites = [c for c in intervals(cells) if c.facts.large_mixed and not c.facts.rare and c.rival]
    yield listed("Coverage", lambda c: c.bar - c.coverage.share, coverage, intervals(cells), count)
    yield listed(
        "False alarms", lambda c: c.found.share - c.most_alarms, alarms, nulls(cells), count
    )
    yield listed("Power lost", lambda cell: cell.power_lost, lost, ample, count)
    yield listed("Width, large mixed groups", width, lambda c: f"{width(c):.2f}", sites, count)
