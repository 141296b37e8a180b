"""Coverage by the number of rows, for each method on the same cells. A dot is a scenario's mean."""

from collections import defaultdict

import numpy as np
from matplotlib.figure import Figure

from coverage_study.tally import METHODS

_LOOKS = {
    "auto": ("surescore's default", "#0072b2"),
    "classic": ("classic", "#d55e00"),
    "bootstrap": ("percentile bootstrap", "#777777"),
}
_LOWEST = 0.5


def draw(cells, path):
    cells = [each for each in cells if each.samples.get("bootstrap") and each.samples["classic"]]
    sizes = np.array([30, 100, 300, 1000])
    figure = Figure(figsize=(9, 3.9), layout="constrained")
    random = np.random.default_rng(0)
    for axes, paired in zip(figure.subplots(1, 2, sharey=True), (False, True), strict=True):
        shown = defaultdict(list)
        for cell in cells:
            if cell.is_paired == paired:
                shown[cell.scenario].append(cell)
        place = np.array([np.abs(np.log(sizes / each.rows)).argmin() for each in shown])
        for shift, method in zip((-0.27, 0, 0.27), METHODS, strict=True):
            label, colour = _LOOKS[method]
            coverage = np.array(
                [np.mean([c.coverage(method) for c in each]) for each in shown.values()]
            )
            across = place + shift + random.uniform(-0.09, 0.09, len(shown))
            axes.scatter(across, coverage.clip(_LOWEST), 14, colour, alpha=0.7, lw=0, label=label)
            for at in np.unique(place):
                axes.plot(at + shift, coverage[place == at].mean(), "_k", ms=15, mew=1.8)
        axes.axhline(0.95, color="black", lw=0.7, ls="--", zorder=0)
        axes.set_xticks(range(len(sizes)), [f"{size:,}" for size in sizes])
        axes.set(xlabel="Rows, about", title="Paired difference" if paired else "One model")
        axes.spines[["top", "right"]].set_visible(False)
    first = figure.axes[0]
    ticks = [_LOWEST, 0.6, 0.7, 0.8, 0.9, 0.95, 1]
    first.set_yticks(ticks, [f"≤ {_LOWEST:.0%}", *(f"{each:.0%}" for each in ticks[1:])])
    first.set_ylabel("95% intervals that held the truth")
    handles = first.get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=3, frameon=False, markerscale=2)
    figure.savefig(path, dpi=110)
