"""Plots, ready to be set in the page."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from surescore.results import Report

# A plot says what its marks are. These say what to look for.
_READINGS = {
    "differences": "A line that crosses zero leaves open which is ahead.",
    "residuals": "A bend shows bias at some predictions, and a fan that errors grow with them.",
    "roc": "How many false alarms it takes to find more of the positives.",
    "pr": "How often an alarm is right, as more of the positives are found.",
    "gain": "How many of the positives are found by working so far down the list.",
    "calibration": "On the diagonal, things happen as often as the model says they will.",
    "slices": "Small slices have wide intervals, so some look better or worse by chance.",
    "folds": "Folds share training rows, so they agree more than new samples would.",
}


class Picture(NamedTuple):
    kind: str
    svg: Markup
    alternative: str
    reading: str


class Gallery:
    """A report's plots as pictures. A kind that the report cannot draw is skipped."""

    def __init__(self, report: Report) -> None:
        from surescore.render import plots  # Late, so that a notebook's view needs no Matplotlib.

        self._report, self._plots, self.kinds = report, plots, plots.kinds_for(report)

    def of(self, *kinds: str, **choice: Any) -> list[Picture]:
        return [self._picture(kind, choice) for kind in kinds if kind in self.kinds]

    def for_each(self, models: Sequence[str], kind: str) -> list[Picture]:
        """A plot for each model, to stand side by side where one figure would stack them."""
        pictures = [picture for model in models for picture in self.of(kind, model=model)]
        return [*pictures[:1], *(picture._replace(reading="") for picture in pictures[1:])]

    def _picture(self, kind: str, choice: dict[str, Any]) -> Picture:
        report = self._report
        drawn, told = self._plots.for_page(report, kind, **choice)
        is_idle = kind in ("differences", "slices") and report.settings.get("population")
        reading = "" if is_idle else _READINGS.get(kind, "")
        return Picture(kind, Markup(drawn), told, reading)
