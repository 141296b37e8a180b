"""The plot `information`: the truth's entropy, split into what is explained and what is left."""

from functools import partial
from math import isfinite, nan

from matplotlib.axes import Axes

from surescore.messages import option
from surescore.render import digits
from surescore.render.plots.layout import Painted, Panel, Plot
from surescore.render.plots.request import CannotDraw, PlotRequest, left_out
from surescore.render.plots.rows import Row, paint_rows, spoken
from surescore.results import Estimate

MOST_MODELS = 20


def information(request: PlotRequest) -> Plot:
    rows = [row for model in request.models() if (row := _row(request, model))]
    if not rows:
        names = option("metrics", ["mutual_info", "entropy_true"])
        raise CannotDraw(f"the information in predicted labels: add {names}")
    title = "How much of the truth is explained"
    cut = left_out(MOST_MODELS, len(rows), "models")
    lines = request.on_limits(f" Lines are {request.level} intervals.")
    key = f"A bar is the entropy of the true label.{lines}{cut}"
    rows = rows[:MOST_MODELS]
    told = f"The bits of the true label's entropy that are explained.{cut} {spoken(rows)}"
    return Plot([Panel(partial(_paint, rows), title, key)], told)


def _row(request: PlotRequest, model: str) -> Row | None:
    explained, share, whole, left = (
        request.estimate(metric, model)
        for metric in ("mutual_info", "mutual_info_share", "entropy_true", "conditional_entropy")
    )
    # Any two of them give the lengths of a bar, though only mutual_info gives an interval.
    if whole is not None:
        total = whole.value
    elif explained is not None and left is not None:
        total = explained + left
    else:
        total = explained / share if explained is not None and share else nan
    if explained is None and left is not None:
        explained = Estimate(total - left)
    if explained is None or not (isfinite(total) and isfinite(explained)):
        return None
    places = min(digits.decimals(explained), 4)
    numbers = f"{digits.with_interval(explained, places)} of {digits.number(total, places)} bits"
    return Row(request.name(model), explained, numbers, bar=total)


def _paint(rows: list[Row], ax: Axes) -> Painted:
    height = paint_rows(ax, rows, axis_label="Bits").height
    left, explained = ax.patches[-2:]
    return Painted(height, [(explained, "Explained (mutual information)"), (left, "Left")])
