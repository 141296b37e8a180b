"""Which metrics run in a scenario: four everywhere, and the rest of the registry in turns."""

from collections import Counter
from functools import cache

import surescore as ss
from coverage_study import rivals
from coverage_study.population import Population
from coverage_study.scenario import Scenario
from coverage_study.tuning import Normal, SeveralLabels
from surescore.metrics.registry import METRICS

_AVERAGED = ("accuracy", "f1_macro", "roc_auc_macro", "brier")
USUAL = {"two classes": rivals.METRICS, "many classes": _AVERAGED, "several labels": _AVERAGED}
_SOURCES = {
    "two classes": Normal(),
    "many classes": Normal(classes=3),
    "several labels": SeveralLabels(3),
}
_WITH_PARAMETERS = ("f0.5", "precision@recall>=0.8")
_MOST_CLASSES_FOR_FLOORS = 3  # They are worked out one class at a time.


def _registered_names(with_averages):
    for name, metric in METRICS.items():
        if metric.has_interval:
            yield name
            stem, at, floor = name.partition("@")
            for average in metric.averages if metric.per_class and with_averages else ():
                yield f"{stem}_{average}{at}{floor}"


@cache
def metrics_of(task):
    """Those that give one number on this kind of task, found by asking."""
    scenario = Scenario(_SOURCES[task], 60, gain=0.2)
    sample, fitting = Population(scenario).sample(0), []
    for name in sorted({*_registered_names(task != "two classes"), *_WITH_PARAMETERS}):
        try:
            entries = scenario.compare(sample, [name])[0].entries
        except ss.InputError:
            continue
        if sum(entry.metric == name and not entry.versus for entry in entries) == 3:
            fitting.append(name)
    return fitting


def with_metrics(scenarios, others):
    """Each scenario with its metrics: the usual ones, and so many `others` in their turn."""
    turns = Counter()
    for scenario in scenarios:
        task, taken = scenario.source.task, []
        if others:
            waiting = [name for name in metrics_of(task) if name not in USUAL[task]]
            # Other tasks have more metrics and fewer scenarios.
            count = min(others if task == "two classes" else 2 * others, len(waiting))
            taken = [waiting[(turns[task] + k) % len(waiting)] for k in range(count)]
            turns[task] += count
        if scenario.source.classes > _MOST_CLASSES_FOR_FLOORS:
            taken = [name for name in taken if "@" not in name]
        yield scenario, [*USUAL[task], *taken]
