"""Coverage and power by design, beside the rivals'. A dot is a scenario's mean."""

import numpy as np
from matplotlib.figure import Figure

from coverage_study.cells import contests, intervals, promised
from coverage_study.tables import DESIGNS, by, design_of

_LOWEST = 0.7
_DEFAULT, _RIVAL = "#0072b2", "#d55e00"


def _dots(axes, cells, rate, rival_rate, lowest=0):
    random = np.random.default_rng(0)
    for design, chosen in by(design_of, cells):
        scenarios = [each for _, each in by(lambda cell: cell.facts, chosen)]
        own = [np.nanmean([rate(cell).share for cell in each]) for each in scenarios]
        theirs = [np.nanmean([rival_rate(cell).share for cell in each]) for each in scenarios]
        for shift, shares, colour in (-0.18, own, _DEFAULT), (0.18, theirs, _RIVAL):
            place = DESIGNS.index(design) + shift
            jitter = random.uniform(-0.08, 0.08, len(shares))
            axes.scatter(np.clip(shares, lowest, 1), place + jitter, 16, colour, alpha=0.7, lw=0)
            axes.plot(max(np.mean(shares), lowest), place, "|k", ms=12, mew=1.8)
    axes.spines[["top", "right"]].set_visible(False)


def draw(cells, path):
    cells = [cell for cell in promised(cells) if cell.rival]
    figure = Figure(figsize=(9, 4.4), layout="constrained")
    coverage, power = figure.subplots(1, 2, sharey=True)
    _dots(coverage, intervals(cells), lambda c: c.coverage, lambda c: c.rival_coverage, _LOWEST)
    coverage.axvline(0.95, color="black", lw=0.7, ls="--", zorder=0)
    ticks = [_LOWEST, 0.8, 0.9, 0.95, 1]
    coverage.set_xticks(ticks, [f"≤ {_LOWEST:.0%}", *(f"{each:.0%}" for each in ticks[1:])])
    coverage.set(title="Coverage", xlabel="95% intervals that held the truth")
    coverage.set_yticks(range(len(DESIGNS)), DESIGNS)
    coverage.invert_yaxis()
    contested = [cell for cell in contests(cells) if not cell.facts.rare]
    _dots(power, contested, lambda c: c.found, lambda c: c.rival.found)
    power.set(title="Power, where errors are not rare", xlabel="Real gains found", xlim=(-0.02, 1))
    power.xaxis.set_major_formatter("{x:.0%}")
    labels = "surescore's default", "Jackknife with t; for power, the best classic test"
    handles = [power.scatter([], [], 40, colour, lw=0) for colour in (_DEFAULT, _RIVAL)]
    figure.legend(handles, labels, loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)
