"""What a scenario is: a source of rows, how many are drawn, and how they are weighted."""

from dataclasses import dataclass, fields
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

import surescore as ss

MODELS = ("baseline", "twin", "better")
"""The first two are exchangeable, so any difference found between them is a false alarm."""
_JUDGED_ON_SCORES = ("auc", "average_precision", "@", "net_benefit")


class Rows(NamedTuple):
    truth: np.ndarray
    scores: np.ndarray
    """Probabilities, with the three models on the first axis."""
    groups: np.ndarray | None = None
    weights: np.ndarray | None = None
    flags: np.ndarray | None = None
    """With two classes, each model's predicted labels."""
    forecasts: np.ndarray | None = None
    """With two classes, the probabilities that losses and calibration are judged on.

    The better model's scores, flags and forecasts each have a gain of their own, since one gain
    would be far easier to find by one metric than by another.
    """


def _by_model(columns):
    return dict(zip(MODELS, columns, strict=True))


def _described(value):
    changed = (each for each in fields(value) if getattr(value, each.name) != each.default)
    return ", ".join(f"{each.name} {getattr(value, each.name)}" for each in changed)


class Source:
    """A frozen dataclass with `draw(random, gain)`, which gives the `Rows` of a population.

    The better model's lead grows with `gain`. What is drawn at random must not depend on it.
    """

    classes = 2
    prevalence = 0.5
    grouped = False

    def __str__(self):
        return f"{type(self).__name__}({_described(self)})"

    @property
    def task(self):
        return "two classes" if self.classes == 2 else "many classes"

    @property
    def threshold(self):
        """Low enough that a weak model flags some rows when positives are rare."""
        return 2 * self.prevalence / (1 + 2 * self.prevalence)


@dataclass(frozen=True)
class Scenario:
    source: Source
    units: int
    """How many groups a sample has, or without groups how many rows."""
    weighting: str | None = None
    gain: float | None = None
    """None, with two classes, sizes it so that the rivals find it about 6 times in 10."""
    level: float = 0.95

    def __str__(self):
        words = [f"{self.units} {'groups' if self.source.grouped else 'rows'} of {self.source}"]
        words += [f"weights {self.weighting}"] if self.weighting else []
        words += [f"gain {self.gain}"] if self.gain is not None else []
        words += [f"level {self.level}"] if self.level != 0.95 else []
        return ", ".join(words)

    @property
    def design(self):
        if self.source.grouped:
            return "both" if self.weighting else "groups"
        return "weights" if self.weighting else "plain"

    def compare(self, rows, metrics, method="auto"):
        """The reports, one or two, that hold these metrics."""
        source = self.source
        shared = {"sample_weight": rows.weights, "groups": rows.groups, "curves": False}
        shared |= {"baseline": "baseline", "method": method, "level": self.level}
        if source.task != "several labels":
            shared["labels"] = range(source.classes)
        calls = [(metrics, {"y_score": _by_model(rows.scores)})]
        if source.task == "two classes":
            scored = [m for m in metrics if any(word in m for word in _JUDGED_ON_SCORES)]
            given = {"y_pred": _by_model(rows.flags), "y_score": _by_model(rows.forecasts)}
            calls = [
                (scored, {"y_score": _by_model(rows.scores), "threshold": source.threshold}),
                ([m for m in metrics if m not in scored], given | {"cost": {"fp": 1, "fn": 5}}),
            ]
        return [
            ss.compare(rows.truth, metrics=names, **columns, **shared)
            for names, columns in calls
            if names
        ]


def pairwise(build, **factors):
    """Few scenarios, among which each value of a factor meets each value of every other.

    `build` takes one value of each, and gives a scenario or, if they do not go together, None.
    """
    options = [dict(zip(factors, each, strict=True)) for each in product(*factors.values())]
    np.random.default_rng(0).shuffle(options)
    pairs = [
        (scenario, set(combinations(each.items(), 2)))
        for each in options
        if (scenario := build(**each))
    ]
    unmet, chosen = set().union(*(met for _, met in pairs)), []
    while unmet:
        scenario, met = max(pairs, key=lambda each: len(each[1] & unmet))
        chosen.append(scenario)
        unmet -= met
    return sorted(chosen, key=lambda scenario: scenario.units)
