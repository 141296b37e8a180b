"""From the limits that were drawn to one line of results for each cell."""

from typing import NamedTuple

import numpy as np

from coverage_study.scenarios import Scenario
from coverage_study.simulation import errors_above_bar
from surescore.metrics.entropies import EntropyMetric
from surescore.metrics.registry import find

METHODS = ("auto", "classic", "bootstrap")
_SUBJECTS = ("a", "b", "b - a")
_FAMILIES = {
    "labels": "Shares, F-scores, ratios",
    "agreement": "MCC, kappa",
    "entropies": "Information",
    "scores": "ROC AUC, average precision",
    "floors": "Floors, partial AUC",
    "partial_area": "Floors, partial AUC",
    "losses": "Losses, cost, net benefit",
    "decisions": "Losses, cost, net benefit",
    "calibration": "Calibration",
}


class Cell(NamedTuple):
    """One metric of one model, or its paired difference, in one scenario."""

    part: str
    scenario: Scenario
    metric: str
    subject: str
    held: dict[str, int]
    samples: dict[str, int]
    widths: dict[str, float]
    """By method: the median width over the classic one's, on the same samples."""
    excuse: str | None
    """Why no promise is made: what most samples were told."""

    def coverage(self, method="auto"):
        return self.held[method] / self.samples[method]

    @property
    def errors_above_bar(self):
        return errors_above_bar(self.held["auto"], self.samples["auto"], self.scenario.level)

    @property
    def is_paired(self):
        return self.subject == _SUBJECTS[-1]

    @property
    def family(self):
        if self.scenario.kind == "several labels":
            return "Several labels"
        metric = find(self.metric)
        module = type(metric).__module__.rpartition(".")[2]
        if module == "class_metric":
            return (
                "Their macro and weighted averages" if _is_average(metric) else _FAMILIES["labels"]
            )
        return _FAMILIES.get(module, module)


def _is_average(metric):
    return metric.average in ("macro", "weighted")


def _excuse(record, metric, defined):
    notes = record.notes[metric]
    if defined < len(notes) / 2:
        return "undefined"
    is_information = record.scenario.kind != "several labels" and isinstance(
        find(metric), EntropyMetric
    )
    if is_information and np.mean(["sparse_table" in each for each in notes]) > 0.5:
        return "sparse_table"
    return None


def _width_ratio(record, method, metric, subject):
    if ("classic", metric) not in record.limits:
        return np.nan
    own, classic = (np.array(record.limits[each, metric]) for each in (method, "classic"))
    shared = min(len(own), len(classic))
    with np.errstate(invalid="ignore", divide="ignore"):
        own, classic = (np.diff(each[:shared, subject, 1:])[:, 0] for each in (own, classic))
        ratios = (own / classic)[np.isfinite(classic) & (classic > 1e-8)]
    ratios = ratios[~np.isnan(ratios)]
    return float(np.median(ratios)) if len(ratios) else np.nan


def tally(part, record, metrics):
    for metric in metrics:
        counts = {m: record.held(m, metric) for m in METHODS if (m, metric) in record.limits}
        for index, subject in enumerate(_SUBJECTS):
            held, samples = ({m: int(counts[m][at][index]) for m in counts} for at in (0, 1))
            # No model changes prevalence, so its difference is always held.
            never_differs = not np.any(np.array(record.limits["auto", metric])[:, index, 0])
            if samples["auto"] and not (never_differs and not record.truth[metric][index]):
                widths = {m: _width_ratio(record, m, metric, index) for m in counts}
                excuse = _excuse(record, metric, samples["auto"])
                yield Cell(part, record.scenario, metric, subject, held, samples, widths, excuse)
