"""The plot `ranks`: a critical-difference diagram (Demšar, 2006)."""

from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from surescore.render import digits
from surescore.render.contents import Measure
from surescore.render.plots import look
from surescore.render.plots.layout import Painted, Panel, Plot, room
from surescore.render.plots.lettering import SMALL, width
from surescore.render.plots.request import CannotDraw, PlotRequest, left_out

MOST_MODELS = 30
_RANK = Measure("mean_rank")
_ROW, _BAR, _RULER = 18.0, 7.0, 26.0


def ranks(request: PlotRequest) -> Plot:
    contents, critical = request.contents, request.estimate("critical_difference", None)
    if _RANK not in contents.estimates or critical is None:
        raise CannotDraw("a report of the verb rank")
    wanted = [model for model in contents.ranked(_RANK) if model in request.models()]
    models = wanted[:MOST_MODELS]
    means = {request.name(model): contents.estimates[_RANK][model].value for model in models}
    apart = {
        frozenset((pair.model, pair.versus))
        for pair in contents.differences.get(_RANK, [])
        if pair.outcome != "can't tell"
    }
    bars = _runs(models, apart)
    key = (
        f"A thick bar joins models that Nemenyi's test can't tell apart at {request.level}."
        + left_out(len(models), len(wanted), "models")
    )
    names = list(means)
    listed = "; ".join(f"{name} {digits.number(mean, 2)}" for name, mean in means.items())
    joined = "; ".join(f"{names[first]} to {names[last]}" for first, last in bars) or "none"
    told = (
        f"Mean ranks, 1 being best: {listed}. The critical difference is "
        f"{digits.number(critical, 2)}. {key} Bars: {joined}."
    )
    paint = partial(_paint, means, bars, critical.value, len(contents.models))
    return Plot([Panel(paint, "Mean rank over the data sets", key)], told)


def _runs(models: list[str], apart: set[frozenset[str | None]]) -> list[tuple[int, int]]:
    """The first and last place of each longest run of models that are not told apart."""
    runs: list[tuple[int, int]] = []
    for first, model in enumerate(models):
        last = first
        while last + 1 < len(models) and frozenset((model, models[last + 1])) not in apart:
            last += 1
        if last > first and (not runs or last > runs[-1][1]):
            runs.append((first, last))
    return runs


def _paint(
    means: dict[str, float], bars: list[tuple[int, int]], critical: float, count: int, ax: Axes
) -> Painted:
    """Names go down the right, the best on top, so that no two lines cross."""
    values = list(means.values())
    texts = [f"{name} ({digits.number(mean, 2)})" for name, mean in means.items()]
    worst = max(count, 1 + critical)
    left = 1 - 0.03 * (worst - 1)
    name_share = min((max(width(text, SMALL) for text in texts) + 8) / room(ax), 0.4)
    right = max(worst + 1 - left, left + (max(values) - left) / (1 - name_share))
    floor = _RULER + _ROW * len(means) + _BAR * (len(bars) + 1)
    ax.plot([1, 1 + critical], [17, 17], color=look.INK, linewidth=1, marker="|", gid="critical")
    ax.text(1, 10, f"Critical difference: {digits.number(critical, 2)}", fontsize=SMALL)
    for place, (text, mean) in enumerate(zip(texts, values, strict=True), 1):
        y = _RULER + _ROW * place
        ax.plot([mean, mean, right], [floor, y, y], color=look.FAINT, linewidth=0.9)
        ax.plot(mean, floor, "o", color=look.BLUE, markersize=5, clip_on=False, zorder=4)
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
        ax.text(right, y - 4, text, ha="right", fontsize=SMALL, bbox=backing)
    for place, (first, last) in enumerate(bars, 1):
        y = _RULER + _ROW * len(means) + _BAR * place
        ends = [values[first], values[last]]
        ax.plot(ends, [y, y], color=look.BLUE, linewidth=3.5, solid_capstyle="round", gid="tied")
    ticks = MaxNLocator(12, integer=True).tick_values(1, count)
    ax.set_xticks(sorted({1, *(int(tick) for tick in ticks if 1 < tick <= count)}))
    ax.set(xlim=(left, right), ylim=(floor, 0), yticks=[], xlabel="Mean rank (1 is best)")
    ax.spines["left"].set_visible(False)
    ax.spines["bottom"].set_bounds(1, count)
    return Painted(floor)
