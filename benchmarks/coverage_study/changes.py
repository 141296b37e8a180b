"""Two runs side by side, on the cells and samples that they share."""

import numpy as np

from coverage_study.cells import intervals, nulls
from coverage_study.tables import by, design_of, listed, percent, table


def _key(cell):
    return cell.facts.name, cell.metric, cell.subject


def changes(cells, earlier_cells, count):
    """Tables of what changed since the earlier run."""
    earlier = {_key(cell): cell for cell in earlier_cells if not cell.excuse}
    cells = [
        cell.first(len(earlier[_key(cell)].limits))
        for cell in cells
        if _key(cell) in earlier and not cell.excuse
    ]

    def before(cell):
        return earlier[_key(cell)].first(len(cell.limits))

    def coverage(cell):
        return cell.coverage.share

    def found(cell):
        return cell.found.share

    def drop(cell):
        return coverage(before(cell)) - coverage(cell)

    def width(cell):
        return cell.width_over(before(cell))

    def then_and_now(rate, cells, summary=np.mean):
        runs = [before(cell) for cell in cells], cells
        return " to ".join(percent(summary(list(map(rate, run)))) for run in runs if run)

    def line(name, cells):
        own = intervals(cells)
        same = sum(np.allclose(c.limits, before(c).limits, 1e-7, equal_nan=True) for c in own)
        ratios = [ratio for ratio in map(width, own) if not np.isnan(ratio)] or [np.nan]
        return (
            name,
            f"{len(own)} ({same})",
            then_and_now(coverage, own),
            then_and_now(coverage, own, min),
            f"{np.median(ratios):.3f}; {max(ratios):.3f}",
            then_and_now(found, [cell for cell in own if cell.subject == "gain"]),
            then_and_now(found, nulls(cells), max),
        )

    header = "Cells (unchanged)", "Mean coverage", "Worst", "Width over before: median; most"
    lines = [line(*each) for each in by(design_of, cells)]
    yield table(("Before to now", *header, "Power", "Worst false alarms"), lines)
    fallen = [cell for cell in intervals(cells) if drop(cell) > 0]
    wider = [cell for cell in intervals(cells) if width(cell) > 1.0005]
    yield listed("Coverage fell", drop, lambda cell: then_and_now(coverage, [cell]), fallen, count)
    yield listed("Wider by", width, lambda cell: f"{width(cell):.3f}", wider, count)
