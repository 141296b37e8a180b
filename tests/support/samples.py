"""Seeded samples of two models, with ties, weights and groups, and the names of all metrics."""

from dataclasses import dataclass, replace

import numpy as np

import surescore as ss
from support.reports import quietly
from surescore.metrics.registry import METRICS, find

AVERAGES = ("macro", "micro", "weighted")
_NAMES = [*(name for name in METRICS if METRICS[name].needs != "numbers"), "f0.5", "top3_accuracy"]
EVERY_METRIC = [
    *(name for name in _NAMES if not find(name).setting),
    *(
        f"{stem}_{average}{at}{floor}"
        for name in _NAMES
        for stem, at, floor in [name.partition("@")]
        for average in AVERAGES
        if find(name).per_class and average in find(name).averages
    ),
]
"""All that need no more than labels and probabilities."""
DESIGNS = ("plain", "weighted", "grouped", "both")


@dataclass(frozen=True)
class Sample:
    classes: int
    truth: np.ndarray
    predicted: dict
    """By model. The code `classes` is an answer outside the classes."""
    scores: dict
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None

    @property
    def metrics(self):
        """Floors and calibration search class by class, which is slow on many and no different."""
        searching = ("@", "calibration_") if self.classes > 4 else ()
        return [name for name in EVERY_METRIC if not any(part in name for part in searching)]

    def take(self, rows):
        return Sample(
            self.classes,
            self.truth[rows],
            {name: column[rows] for name, column in self.predicted.items()},
            {name: column[rows] for name, column in self.scores.items()},
            None if self.weights is None else self.weights[rows],
            None if self.groups is None else self.groups[rows],
        )

    def with_models(self, **sources):
        return replace(
            self,
            predicted={name: self.predicted[source] for name, source in sources.items()},
            scores={name: self.scores[source] for name, source in sources.items()},
        )

    def _options(self, options):
        return {
            "labels": list(range(self.classes)),
            "sample_weight": self.weights,
            "groups": self.groups,
            "metrics": self.metrics,
            **options,
        }

    def evaluate(self, model="a", **options):
        answers = {"y_pred": self.predicted[model], "y_score": self.scores[model]}
        return quietly(ss.evaluate, self.truth, **(answers | self._options(options)))

    def compare(self, **options):
        answers = {"y_pred": self.predicted, "y_score": self.scores}
        return quietly(ss.compare, self.truth, **(answers | self._options(options)))


def draw(classes, design="plain", *, rows=None, outside=False, seed=0):
    """Every class occurs. Scores tie between rows, but never within one."""
    random = np.random.default_rng([seed, classes])
    rows = rows or 60 + 3 * classes
    shares = np.linspace(2, 1, classes)
    rest = random.choice(classes, rows - classes, p=shares / shares.sum())
    truth = random.permutation(np.concatenate([np.arange(classes), rest]))
    predicted, scores = {}, {}
    for name, skill in ("a", 0.45), ("b", 0.7):
        answer = np.where(random.random(rows) < skill, truth, random.integers(classes, size=rows))
        logits = random.normal(size=(classes, 4, classes)) + 2 * np.eye(classes)[:, None]
        chances = np.exp(logits) / np.exp(logits).sum(axis=2, keepdims=True)
        matrix = chances[answer, random.integers(4, size=rows)]
        scores[name] = matrix[:, 1] if classes == 2 else matrix
        predicted[name] = np.where(outside & (random.random(rows) < 0.08), classes, answer)
    weights, groups = random.lognormal(0, 0.6, rows), random.integers(rows // 4, size=rows)
    return Sample(
        classes,
        truth,
        predicted,
        scores,
        weights if design in ("weighted", "both") else None,
        groups if design in ("grouped", "both") else None,
    )


def perfect(sample):
    """The same rows, on which both models make no mistake."""
    certain = np.eye(sample.classes)[sample.truth]
    scores = certain[:, 1] if sample.classes == 2 else certain
    return replace(
        sample,
        predicted=dict.fromkeys(sample.predicted, sample.truth),
        scores=dict.fromkeys(sample.scores, scores),
    )
