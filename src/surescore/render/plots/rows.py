"""Estimates as rows on one scale.

Each name stands above its interval, not beside it, so that long names and a narrow screen leave
the intervals the whole width. The vertical unit is the point, counted downward.
"""

from collections.abc import Sequence
from math import isfinite, isnan, nan
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from surescore.render.plots import look
from surescore.render.plots.layout import Painted, room
from surescore.render.plots.lettering import SMALL, plain_number, strong, width, wrapped
from surescore.results import Estimate

_LINE, _MARK, _HEADING_GAP = 12.0, 15.0, 6.0


class Row(NamedTuple):
    name: str
    estimate: Estimate | None = None
    """None for a heading."""
    numbers: str = ""
    pen: look.Pen = look.PENS[0]
    hollow: bool = False
    chance: float | None = None
    limits: Sequence[tuple[str, float]] = ()
    """What rules require of it, such as (">=", 0.9)."""
    dots: Sequence[float] = ()
    bar: float | None = None
    """Draw the estimate as a bar from 0, within an outline that reaches this far."""


def paint_rows(
    ax: Axes,
    rows: Sequence[Row],
    *,
    line: float | None = None,
    axis_label: str = "",
    span: tuple[float, float] | None = None,
) -> Painted:
    """`line` is a value to mark down the whole plot."""
    ends = span or span_of(rows, line)
    depth, strips = 0.0, []
    for place, row in enumerate(rows):
        if place and rows[place - 1].estimate is not None:
            ax.axhline(depth, color=look.GRID, linewidth=0.8, zorder=1)
            depth += _HEADING_GAP if row.estimate is None else 1.5
        depth = _write(ax, row, depth)
        if row.estimate is not None:
            _mark(ax, row, row.estimate, depth + _MARK / 2, ends)
            strips += [depth + 1, depth + _MARK, nan]
            depth += _MARK + (row.bar is not None) * 3
    if line is not None and isfinite(line):  # Broken where it would cross text.
        ax.plot([line] * len(strips), strips, color=look.INK, linewidth=0.9, gid="reference")
    ax.set(xlim=ends, ylim=(depth, 0), yticks=[], xlabel=axis_label)
    ax.spines["left"].set_visible(False)
    edge = 0.03 * (ends[1] - ends[0])  # A number further out would push the axis inward.
    ticks = MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(*ends)
    ax.set_xticks(
        [tick for tick in ticks if ends[0] + edge * bool(ends[0]) <= tick <= ends[1] - edge]
    )
    ax.xaxis.set_major_formatter(plain_number)
    return Painted(depth)


def span_of(rows: Sequence[Row], line: float | None = None) -> tuple[float, float]:
    """The limits of an axis that holds all that is finite, with a little air."""
    values = [line]
    for row in rows:
        if row.estimate is not None:
            values += [row.estimate, row.estimate.low, row.estimate.high, row.chance, *row.dots]
            values += [limit for _, limit in row.limits] + ([0, row.bar] if row.bar else [])
    finite = [value for value in values if value is not None and isfinite(value)] or [0, 1]
    low, high = min(finite), max(finite)
    air = 0.05 * (high - low) or 0.05 * abs(high) or 0.05
    has_bars = any(row.bar is not None for row in rows)
    return 0 if has_bars else low - air, high + air


def spoken(rows: Sequence[Row], most: int = 14) -> str:
    """The rows in words."""
    parts, heading = [], ""
    for row in rows:
        if row.estimate is None:
            heading = f"{row.name}, "
        else:
            parts.append(f"{heading}{row.name}: {row.numbers}")
    rest = f"; and {len(parts) - most} more" if len(parts) > most else ""
    return f"{'; '.join(parts[:most])}{rest}."


def _write(ax: Axes, row: Row, depth: float) -> float:
    """The name on the left and the numbers on the right. Returns the depth below them."""
    is_heading = row.estimate is None
    lines = wrapped(row.name, room(ax), SMALL, bold=is_heading)
    common: dict[str, Any] = {"transform": ax.get_yaxis_transform(), "fontsize": SMALL}
    for text in lines:
        depth += _LINE
        ax.text(0, depth - 2, text, **common, **(strong(row.name) if is_heading else {}))
    if row.numbers:
        if width(f"{lines[-1]}   {row.numbers}", SMALL, bold=is_heading) > room(ax):
            depth += _LINE
        ax.text(1, depth - 2, row.numbers, ha="right", color=look.MUTED, **common)
    return depth


def _mark(ax: Axes, row: Row, estimate: Estimate, y: float, ends: tuple[float, float]) -> None:
    colour = row.pen.color
    if row.bar is not None:
        y += 1
        shape: dict[str, Any] = {"height": 11, "linewidth": 0.8, "edgecolor": look.MUTED}
        ax.barh(y, row.bar, facecolor=look.GRID, **shape)
        ax.barh(y, estimate, facecolor="#7db8da", **shape)
        colour = look.INK
    for comparison, limit in row.limits:
        edge = ends[0] if comparison.startswith(">") else ends[1]
        ax.fill_between([edge, limit], y - 5.5, y + 5.5, color=look.RED, alpha=0.13, linewidth=0)
        ax.plot([limit] * 2, [y - 5.5, y + 5.5], color=look.RED, linewidth=1.6, gid="required")
    if row.chance is not None:
        ax.plot(row.chance, y, "x", color=look.MUTED, markersize=5, gid="no_skill")
    if row.dots:
        scatter = (np.arange(len(row.dots)) * 0.618 % 1 - 0.5) * 10  # Even, and never random.
        ax.plot(row.dots, y + scatter, ".", color=look.MUTED, alpha=0.5, markeredgewidth=0)
    if not isnan(estimate.low):
        low, high = np.clip([estimate.low, estimate.high], *ends)
        ax.plot([low, high], [y, y], color=colour, linewidth=2, solid_capstyle="butt", zorder=3)
        for limit, end, arrow in ((estimate.low, low, "<"), (estimate.high, high, ">")):
            if limit != end:
                ax.plot(end, y, arrow, color=colour, markersize=5, clip_on=False)
    if isfinite(estimate):
        ax.plot(
            estimate.value,
            y,
            marker=row.pen.marker,
            markersize=6.5 if row.bar is None else 4,
            color=colour,
            markerfacecolor="white" if row.hollow else colour,
            markeredgewidth=1.3,
            zorder=4,
            gid="estimate",
        )
