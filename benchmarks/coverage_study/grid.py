"""Which scenarios run, and which metrics in each."""

from functools import cache
from itertools import combinations, product

import numpy as np
from populations import GROUP_SIZE, SHAPES

import surescore as ss
from coverage_study.scenarios import GROUPINGS, Population, Scenario
from surescore.metrics.registry import METRICS

USUAL = {
    "two classes": "accuracy precision recall f1 mcc roc_auc average_precision log_loss",
    "many classes": "balanced_accuracy f1_macro mcc roc_auc_macro average_precision_macro",
    "several labels": "hamming_loss f1_micro f1_macro",
}
"""These run in every scenario. The others take turns."""
TURNS = {"two classes": 4, "many classes": 5, "several labels": 4}
_WITH_PARAMETERS = ("f0.5", "precision@recall>=0.8")
_MOST_CLASSES_FOR_FLOORS = 3  # They are worked out one class at a time.


def pairwise(allowed, **factors):
    """Few scenarios, among which each value of a factor meets each value of every other."""
    options = [dict(zip(factors, each, strict=True)) for each in product(*factors.values())]
    np.random.default_rng(0).shuffle(options)
    pairs = {
        scenario: set(combinations(each.items(), 2))
        for each in options
        if allowed(scenario := Scenario(**each))
    }
    unmet, chosen = set().union(*pairs.values()), []
    while unmet:
        chosen.append(max(pairs, key=lambda scenario: len(pairs[scenario] & unmet)))
        unmet -= pairs[chosen[-1]]
    return sorted(chosen, key=lambda scenario: scenario.rows)


def _has_each_class(scenario):
    """Whether a class can expect 3 rows or groups. With fewer, most samples have no value."""
    if scenario.design == "mixed groups" and scenario.rows < 100:
        return False
    rare = scenario.prevalence if scenario.classes == 2 else 1 / scenario.classes
    of_one_class = scenario.design in GROUPINGS and scenario.design != "mixed groups"
    if scenario.design == "case-control":
        return scenario.prevalence < 0.5 and scenario.rows >= 3 * scenario.classes
    return scenario.rows * rare >= 3 * (GROUP_SIZE if of_one_class else 1)


@cache
def parts():
    designs = ("plain", "weights", "case-control", "groups", "both")
    two = pairwise(
        _has_each_class,
        rows=(30, 100, 300, 1000, 10_000),
        prevalence=(0.01, 0.05, 0.2, 0.5),
        auc=(0.6, 0.85, 0.99),
        design=(*designs, "by score", "uneven groups", "mixed groups"),
        shape=SHAPES,
        correlation=(0.5, 0.95),
    )
    many = pairwise(
        lambda each: _has_each_class(each) and each.rows * each.classes <= 100_000,
        rows=(30, 300, 3000),
        classes=(3, 10, 30),
        prevalence=(0.1, 0.5),
        auc=(0.7, 0.9, 0.99),
        design=designs,
    )
    many += [Scenario(1000, 0.99, 100), Scenario(3000, 0.9, 100, 0.1), Scenario(10_000, 0.9, 5)]
    many += [Scenario(100, 0.9, 4, 0.1, shape=shape) for shape in ("ties", "overconfident")]
    levels = [
        Scenario(*each, level=level)
        for level in (0.9, 0.99)
        for each in [(30,), (300, 0.95, 2, 0.1), (1000, 0.85, 2, 0.2, "both"), (200, 0.9, 5, 0.1)]
    ]
    several = [(40, 3, "plain"), (300, 6, "plain"), (200, 3, "weights"), (500, 3, "both")]
    cancer = "breast_cancer naive_bayes logistic", "breast_cancer forest logistic"
    return {
        "two classes": two,
        "many classes": many,
        "several labels": [
            Scenario(rows, classes=labels, prevalence=0.3, design=design, source="several labels")
            for rows, labels, design in several
        ],
        "examples": [
            *(Scenario(rows, source=cancer[k % 2]) for k, rows in enumerate((30, 100, 300, 1000))),
            Scenario(100, classes=10, source="digits forest logistic"),
            Scenario(1000, classes=10, source="digits naive_bayes logistic"),
        ],
        "hard cases": [
            Scenario(55, 0.97, prevalence=0.8),
            Scenario(55, 0.9, prevalence=0.8, shape="ties"),
            Scenario(30, 0.95, prevalence=0.02, design="case-control"),
            Scenario(400, 0.95, prevalence=0.02, design="case-control"),
            Scenario(20, 0.6, correlation=0.0, gain=1.0),
            Scenario(55, 0.7, 10, correlation=0.0, gain=1.0),
            Scenario(100, 0.9, design="uneven groups", gain=0.0),
            Scenario(300, 0.9, 30),
        ],
        "levels": levels,
        "widths": [
            Scenario(1000, 0.7),
            Scenario(1000, 0.9),
            Scenario(1000, 0.9, 5),
            *(Scenario(1000, design=design) for design in ("weights", "groups", "both")),
        ],
    }


def registered_names():
    """Every metric that has an interval, alone and in each of its averages."""
    for name, metric in METRICS.items():
        if metric.has_interval:
            yield name
            stem, at, floor = name.partition("@")
            for average in metric.averages if metric.per_class else ():
                yield f"{stem}_{average}{at}{floor}"


@cache
def metrics_of(kind):
    """Those that give one number on this kind of task, found by asking."""
    source = kind if kind == "several labels" else "simulated"
    scenario = Scenario(100, classes=2 if kind == "two classes" else 3, source=source)
    sample, fitting = Population(scenario).sample(0, 0), []
    for name in [*registered_names(), *_WITH_PARAMETERS]:
        if kind == "two classes" and name not in (*METRICS, *_WITH_PARAMETERS):
            continue  # Averages are studied on many classes.
        try:
            report = scenario.compare(sample, name)
        except ss.InputError:
            continue
        lines = sum(entry.metric == name and not entry.versus for entry in report.entries)
        if lines == 2:
            fitting.append(name)
    return fitting


def cells():
    """Each part's name, scenario and metrics."""
    turns = dict.fromkeys(TURNS, 0)
    for part, scenarios in parts().items():
        for scenario in scenarios:
            kind, usual = scenario.kind, USUAL[scenario.kind].split()
            turns[kind] += 1
            others = [name for name in metrics_of(kind) if name not in usual]
            if part != "widths" or scenario.design != "plain":
                others = others[turns[kind] % TURNS[kind] :: TURNS[kind]]
            if scenario.classes > _MOST_CLASSES_FOR_FLOORS:
                others = [name for name in others if "@" not in name]
            yield part, scenario, usual + others
