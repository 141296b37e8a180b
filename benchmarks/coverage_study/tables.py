"""The study's results as Markdown tables."""

from collections import defaultdict

import numpy as np

from coverage_study.simulation import bar
from coverage_study.tally import METHODS

CLEARLY = 2
"""Standard errors under the bar, beyond which a cell is said to fall short."""


def _table(header, lines):
    lines = [header, ["---"] * len(header), *lines]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def _by(key, cells):
    groups = defaultdict(list)
    for cell in cells:
        groups[key(cell)].append(cell)
    return groups.items()


def _mean_coverage(cells, method):
    rates = [each.coverage(method) for each in cells if each.samples.get(method)]
    return f"{100 * np.mean(rates):.1f}" if rates else ""


def _median_width(cells, method="auto"):
    ratios = [each.widths[method] for each in cells if np.isfinite(each.widths.get(method, np.nan))]
    return f"{np.median(ratios):.2f}" if ratios else ""


def _overview(title, key, cells):
    def line(name, cells):
        under = sum(each.coverage() < bar(each.scenario.level) for each in cells)
        short = sum(each.errors_above_bar < -CLEARLY for each in cells)
        worst = f"{100 * min(each.coverage() for each in cells):.1f}"
        means = (_mean_coverage(cells, method) for method in METHODS[:2])
        return name, f"{len(cells):,}", f"{under} ({short})", worst, *means, _median_width(cells)

    header = title, "Cells", "Under the bar (clearly)", "Worst", "Mean", "Classic mean", "Width"
    return _table(header, [line(*each) for each in _by(key, cells)])


def _rivals(cells):
    def line(name, cells):
        means = (_mean_coverage(cells, method) for method in METHODS)
        widths = (_median_width(cells, method) for method in ("auto", "bootstrap"))
        return name, len(cells), *means, *widths

    resampled = [each for each in cells if each.samples.get("bootstrap")]
    header = "Metric", "Cells", "Default", "Classic", "Bootstrap", "Width", "Bootstrap's width"
    return _table(header, [line(*each) for each in _by(lambda cell: cell.metric, resampled)])


def _widths(cells):
    def line(name, cells):
        alone, paired = ([c for c in cells if c.is_paired == side] for side in (False, True))
        ratios = {each.metric: each.widths["auto"] for each in alone}
        ratios |= {f"diff({each.metric})": each.widths["auto"] for each in paired}
        wide = sorted((m for m in ratios if ratios[m] > 1.05), key=ratios.get, reverse=True)
        listed = ", ".join(f"{metric} {ratios[metric]:.2f}" for metric in wide)
        return name, _median_width(alone), _median_width(paired), listed

    header = "Scenario", "One model", "Paired", "Over 1.05"
    return _table(header, [line(*each) for each in _by(lambda cell: cell.scenario, cells)])


def _listed(cells):
    lines = [
        (c.metric, c.subject, c.scenario, f"{100 * c.coverage():.1f}", c.samples["auto"], c.excuse)
        for c in sorted(cells, key=lambda cell: cell.coverage() - cell.scenario.level)
    ]
    return _table(("Metric", "Of", "Scenario", "Coverage", "Samples", "Told"), lines)


def promised(cells):
    """Those at the level 0.95 for which the product makes its promise."""
    return [each for each in cells if each.scenario.level == 0.95 and not each.excuse]


def tables(cells):
    usual = promised(cells)
    other_levels = [each for each in cells if each.scenario.level != 0.95 and not each.excuse]
    excused = [each for each in cells if each.excuse]
    samples = [each.samples["auto"] for each in cells]
    yield (
        f"{len({each.scenario for each in cells})} scenarios, "
        f"{len({each.metric for each in cells})} metrics, {len(cells):,} cells, of "
        f"{np.median(samples):.0f} samples in the median and {max(samples):,} at most. "
        "Coverage is in percent, and width is over the classic one's."
    )
    yield _overview("Metrics", lambda cell: cell.family, usual)
    yield _overview("Rows", lambda cell: cell.scenario.design, usual)
    yield _overview("Paired", lambda cell: cell.is_paired, usual)
    yield _overview("Part", lambda cell: cell.part, usual)
    yield _overview("Level", lambda cell: cell.scenario.level, usual + other_levels)
    yield _overview("No promise", lambda cell: cell.excuse, excused)
    yield _rivals(usual)
    yield _widths([each for each in cells if each.part == "widths"])
    yield _listed([each for each in cells if each.errors_above_bar < 0])
