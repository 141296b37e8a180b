"""Draw a scenario's samples, and more for the metrics that are near a bar."""

from collections import Counter

import numpy as np

from coverage_study import rivals
from coverage_study.cells import SUBJECTS, Record, cells_of
from coverage_study.population import Population

_PLACES = {pair: at for at, pair in enumerate(SUBJECTS)}


def _limits(reports, metrics):
    found = {metric: np.full((len(SUBJECTS), 4), np.nan) for metric in metrics}
    for entry in (entry for report in reports for entry in report.entries):
        at, each = _PLACES.get((entry.model, entry.versus)), entry.estimate
        if entry.metric in found and at is not None:
            p_value = np.nan if each.p_value is None else each.p_value
            found[entry.metric][at] = each, each.low, each.high, p_value
    return found


def _is_warned_of(metric, reports):
    is_information = "entropy" in metric or "mutual_info" in metric
    return is_information and any(n.code == "sparse_table" for each in reports for n in each.notes)


def simulate(scenario, metrics, samples, most=0, with_rivals=True, method="auto", seed=0):
    """A record for each metric, of `samples` samples, doubled up to `most` while it is unclear."""
    population = Population(scenario)
    facts = population.facts()
    truth = _limits(scenario.compare(population.rows._replace(groups=None), metrics), metrics)
    has_rivals = with_rivals and scenario.source.task == "two classes"
    rival = {metric: [] for metric in metrics if has_rivals and metric in rivals.METRICS}
    limits, warnings = {metric: [] for metric in metrics}, Counter()

    def record(metric):
        rivalled = np.array(rival[metric]) if metric in rival else None
        warned = warnings[metric] > len(limits[metric]) / 2
        return Record(
            facts, metric, truth[metric][:, 0], np.array(limits[metric]), rivalled, warned
        )

    unclear, numbers = list(metrics), range(samples)
    while unclear and numbers:
        for number in numbers:
            rows = population.sample(number, seed)
            reports = scenario.compare(rows, unclear, method)
            for metric, found in _limits(reports, unclear).items():
                limits[metric].append(found)
                warnings[metric] += _is_warned_of(metric, reports)
            for metric in rival if number < samples else ():
                rival[metric].append(rivals.limits(metric, rows, scenario.level))
        unclear = [m for m in unclear if any(cell.is_unclear for cell in cells_of(record(m)))]
        numbers = range(numbers.stop, min(2 * numbers.stop, most))
    return [record(metric) for metric in metrics]
