"""The threshold slider's stops. Numbers get their digits here; the script only shows them."""

from math import isnan
from typing import NamedTuple

import numpy as np

from surescore.render import digits
from surescore.render.contents import Contents, assumed_prevalence, threshold_of
from surescore.results import Curve, Estimate
from surescore.results.text import printable

MOST_TRACKS = 24
MOST_STOPS = 4000
"""The limit on the stops of all tracks together, which keeps the page small enough to send."""
_COUNTS = ("tn", "fp", "fn", "tp")


class Stop(NamedTuple):
    threshold: str
    counts: list[str]
    """tn, fp, fn and tp."""
    estimates: list[list[str]]
    """For each metric its value and, if it has an interval, the limits."""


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
    level: str
    weighted: bool
    hidden_tracks: int
    low_is_positive: bool
    is_exact: bool


def of(contents: Contents) -> Slider | None:
    report = contents.report
    models = contents.candidates_first
    curves = [each for each in report.curves if each.kind == "threshold"]
    curves.sort(key=lambda curve: models.index(str(curve.model)))
    if not curves:
        return None
    shown = curves[:MOST_TRACKS]
    metrics = [name for name in shown[0] if f"{name}_low" in shown[0]]
    return Slider(
        metrics=[contents.name(metric) for metric in metrics],
        tracks=[_track(contents, curve, metrics, MOST_STOPS // len(shown)) for curve in shown],
        level=digits.level_percent(contents.level),
        weighted=bool(report.data.get("weighted") or assumed_prevalence(report)),
        hidden_tracks=len(curves) - len(shown),
        low_is_positive=contents.low_is_positive,
        is_exact=contents.is_exact,
    )


def _track(contents: Contents, curve: Curve, metrics: list[str], most: int) -> Track:
    size, own = len(curve.threshold), _own_point(contents, curve)
    spread = np.linspace(0, size - 1, min(size, most)).round().astype(int).tolist()
    points = sorted({own, *spread}, reverse=not contents.low_is_positive)
    columns = {name: column.tolist() for name, column in curve.items()}
    stops = [
        Stop(
            digits.in_full(columns["threshold"][at]),
            [f"{columns[name][at]:,.0f}" for name in _COUNTS],
            [
                _in_digits(*(columns[metric + end][at] for end in ("", "_low", "_high")))
                for metric in metrics
            ],
        )
        for at in points
    ]
    return Track(*_names(contents, curve), points.index(own), stops)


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
