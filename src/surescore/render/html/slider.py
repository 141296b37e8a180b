"""The threshold slider's stops. Numbers get their digits here; the script only shows them."""

import re
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from math import inf, isfinite, isnan
from typing import NamedTuple

import numpy as np

from surescore.render import digits
from surescore.render.by_class import curves_in_order
from surescore.render.contents import Contents, assumed_prevalence, threshold_of
from surescore.results import Curve, Estimate
from surescore.results.text import printable

MOST_TRACKS = 24
MOST_STOPS = 4000
"""The limit on the stops of all tracks together, which keeps the page small enough to send."""
_MOST_CORNERS = 1200
"""The like limit on the corners of one metric's lines."""
_TYPED_DIGITS = 6
"""A threshold with no more digits than this is left as it is."""
_RISK_OF_A_ROW = 0.01
"""How many rows, on average, rounding may move where the curve skips scores."""
_DRAWN = re.compile(r"precision|recall|f[\d.]+")
_COUNTS = ("tn", "fp", "fn", "tp")


class Stop(NamedTuple):
    threshold: str
    """Rounded so as to flag the same rows. Empty for the stop that flags none."""
    counts: list[str]
    """tn, fp, fn and tp."""
    estimates: list[list[str]]
    """For each metric its value and, if it has an interval, the limits."""
    exact: float | None


class Line(NamedTuple):
    """One metric over a track's stops, as the points of SVG shapes 1,000 wide and 100 high."""

    metric: str
    points: str
    band: str


class Track(NamedTuple):
    """One model's stops, from the lowest threshold to the highest."""

    name: str
    negative: str
    positive: str
    start: int
    stops: list[Stop]


class Slider(NamedTuple):
    metrics: list[str]
    tracks: list[Track]
    lines: list[list[Line]]
    """The plot of each track."""
    level: str
    weighted: bool
    hidden_tracks: int
    low_is_positive: bool
    is_exact: bool


def of(contents: Contents) -> Slider | None:
    report = contents.report
    if not (curves := curves_in_order(contents, "threshold")):
        return None
    shown = curves[:MOST_TRACKS]
    metrics = [name for name in shown[0] if f"{name}_low" in shown[0]]
    places = [_places(contents, curve, MOST_STOPS // len(shown)) for curve in shown]
    drawn = {name: contents.word(name) for name in metrics if _DRAWN.fullmatch(name)}
    tracks, lines = [], []
    for curve, points in zip(shown, places, strict=True):
        start = points.index(_own_point(contents, curve))
        tracks.append(
            Track(*_names(contents, curve), start, _stops(contents, curve, metrics, points))
        )
        corners = _MOST_CORNERS // max(len(shown), 8)
        lines.append([_line(curve, metric, drawn[metric], points, corners) for metric in drawn])
    return Slider(
        metrics=[*map(contents.word, metrics)],
        tracks=tracks,
        lines=lines,
        level=digits.level_percent(contents.level),
        weighted=bool(report.data.get("weighted") or assumed_prevalence(report)),
        hidden_tracks=len(curves) - len(shown),
        low_is_positive=contents.low_is_positive,
        is_exact=contents.is_exact,
    )


def _places(contents: Contents, curve: Curve, most: int) -> list[int]:
    """The curve's points that become stops, from the lowest threshold up."""
    points = {_own_point(contents, curve), *_spread(len(curve.threshold), most)}
    return sorted(points, reverse=not contents.low_is_positive)


def _spread(size: int, most: int) -> list[int]:
    return [round(at) for at in np.linspace(0, size - 1, min(size, most)).tolist()]


def _stops(contents: Contents, curve: Curve, metrics: list[str], points: list[int]) -> list[Stop]:
    columns = {name: column.tolist() for name, column in curve.items()}
    thresholds, flagged = columns["threshold"], (curve.tp + curve.fp).tolist()
    own = threshold_of(contents.report, curve.model)

    def rounded(at: int) -> str:
        if at + 1 == len(thresholds):
            return _short(thresholds[at], inf if contents.low_is_positive else -inf)
        # Between two points of a curve may lie scores that it does not hold.
        rows, toward = flagged[at + 1] - flagged[at], thresholds[at + 1]
        share = 1 if rows <= (toward != own) else _RISK_OF_A_ROW / rows
        return _short(thresholds[at], thresholds[at] + share * (toward - thresholds[at]))

    return [
        Stop(
            rounded(at) if isfinite(thresholds[at]) else "",
            [f"{columns[name][at]:,.0f}" for name in _COUNTS],
            [
                _in_digits(*(columns[metric + end][at] for end in ("", "_low", "_high")))
                for metric in metrics
            ],
            thresholds[at] if isfinite(thresholds[at]) else None,
        )
        for at in points
    ]


def _short(threshold: float, limit: float) -> str:
    """The threshold in few digits, rounded toward the limit but short of it."""
    exact = Decimal(repr(threshold))
    way = ROUND_FLOOR if limit < threshold else ROUND_CEILING
    if len(exact.normalize().as_tuple().digits) > _TYPED_DIGITS:
        for figures in range(3, 16):
            near = float(Context(figures, way).plus(exact))
            if abs(near - threshold) < abs(limit - threshold):
                return repr(near)
    return repr(threshold)


def _line(curve: Curve, metric: str, name: str, points: list[int], corners: int) -> Line:
    def path(column: str) -> list[str]:
        heights = ((at, curve[column][points[at]]) for at in _spread(len(points), corners))
        last = max(len(points) - 1, 1)
        return [f"{1000 * at / last:.0f},{100 - 100 * y:.1f}" for at, y in heights if not isnan(y)]

    band = [*path(f"{metric}_high"), *reversed(path(f"{metric}_low"))]
    return Line(name, " ".join(path(metric)), " ".join(band))


def _own_point(contents: Contents, curve: Curve) -> int:
    """The point with the counts of the report's own threshold, or else the middle one."""
    own = threshold_of(contents.report, curve.model)
    if own is None:
        return len(curve.threshold) // 2
    reached = curve.threshold <= own if contents.low_is_positive else curve.threshold >= own
    return max(int(np.count_nonzero(reached)) - 1, 0)


def _names(contents: Contents, curve: Curve) -> tuple[str, str, str]:
    """The names of the track, of its negative class and of its positive class."""
    data = contents.report.data
    positive = data.get("pos_label") if curve.label is None else curve.label
    others = [label for label in data.get("labels") or () if label != positive]
    alone = len(others) == 1 and not data.get("multi_label")
    name = str(curve.model)
    if curve.label is not None:
        name = f"{name}: " * (len(contents.models) > 1) + f"{curve.label} against the rest"
    negative = others[0] if alone else f"not {positive}"
    return name, printable(negative), printable(positive)


def _in_digits(value: float, low: float, high: float) -> list[str]:
    places = digits.decimals(Estimate(value, low, high))
    numbers = (value,) if isnan(value) or isnan(low) else (value, low, high)
    return [digits.number(each, places) for each in numbers]
