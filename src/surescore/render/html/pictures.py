"""Plots, ready to be set in the page."""

from typing import Any, NamedTuple

from markupsafe import Markup

from surescore.render import plots
from surescore.results import Report

_READINGS = {
    "intervals": "Each dot is an estimate, and its line is the range that the data leaves open.",
    "differences": "A line that crosses zero leaves open which is ahead.",
    "roc": "The share of positives found against the share of false alarms, at every threshold. "
    "Nearer the top left is better.",
    "pr": "How often an alarm is right, as more of the positives are found. Higher is better.",
    "threshold": "What is gained and lost as the threshold moves.",
    "calibration": "On the diagonal, things happen as often as the model says they will.",
    "decision": "The gain from acting on the model at each risk, beside acting on all or on none. "
    "Higher is better.",
    "confusion": "Which classes are taken for which.",
    "information": "How much of the uncertainty about the true class the predictions remove.",
    "slices": "Small slices have wide intervals, so some will look better or worse by chance.",
    "folds": "The result in each fold. Folds share training rows, so they are not independent.",
    "ranks": "Rank 1 is best. Models that a bar joins can't be told apart.",
    "dependence": "How the two columns vary together.",
}
_WIDEST_HALF = 5.6
"""In inches. A wider figure has a row of the page to itself."""


class Picture(NamedTuple):
    kind: str
    svg: Markup
    alternative: str
    reading: str
    """How to read it, for someone who has not seen its kind before."""
    pixels: int
    """The width that it was drawn for."""
    wide: bool


class Gallery:
    """Draws those of the kinds asked for that the report can."""

    def __init__(self, report: Report) -> None:
        self._report, self._kinds = report, plots.kinds_for(report)

    def of(self, *kinds: str, **choice: Any) -> list[Picture]:
        return [self._picture(kind, choice) for kind in kinds if kind in self._kinds]

    def first_of(self, *kinds: str) -> Picture | None:
        return next((self._picture(kind, {}) for kind in kinds if kind in self._kinds), None)

    def _picture(self, kind: str, choice: dict[str, Any]) -> Picture:
        figure = plots.draw(self._report, kind, **choice)
        inches = figure.get_figwidth()
        return Picture(
            kind,
            Markup(plots.svg(figure)),
            plots.describe(self._report, kind, **choice),
            _READINGS[kind],
            round(96 * inches),
            inches > _WIDEST_HALF,
        )
