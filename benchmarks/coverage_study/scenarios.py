"""A finite population and a way to sample it. Its own metrics are the truth, exactly."""

import runpy
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from populations import Task
from scipy.special import expit, ndtr, ndtri

import surescore as ss

GROUPINGS = {
    "groups": "groups",
    "both": "groups",
    "uneven groups": "uneven groups",
    "mixed groups": "mixed groups",
}
WEIGHTINGS = ("weights", "both", "case-control", "by score")
EXAMPLES = Path(__file__).parents[2] / "examples" / "make_predictions.py"


class Rows(NamedTuple):
    truth: np.ndarray
    scores: dict[str, np.ndarray]
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None

    def take(self, rows, weights=None, groups=None):
        scores = {model: each[rows] for model, each in self.scores.items()}
        return Rows(self.truth[rows], scores, weights, groups)


@dataclass(frozen=True)
class Scenario:
    """Two models, a and b. Model b is the better by `gain`, in normal quantiles of its AUC."""

    rows: int
    auc: float = 0.85
    classes: int = 2
    prevalence: float = 0.5
    design: str = "plain"
    shape: str = "normal"
    correlation: float = 0.5
    gain: float = 0.2
    level: float = 0.95
    source: str = "simulated"
    """Or "several labels", or an example data set and two of its models: "digits a b"."""

    def __str__(self):
        task = str(Task(self.rows, self.auc, self.classes, self.prevalence, self.design))
        task += f", {self.shape}, r {self.correlation}, gain {self.gain}"
        if self.source == "several labels":
            task = f"{self.rows} rows, {self.classes} labels, {self.design}"
        elif self.source != "simulated":
            task = f"{self.rows} rows of {self.source}, {self.design}"
        return task if self.level == 0.95 else f"{task}, level {self.level}"

    @property
    def kind(self):
        if self.source == "several labels":
            return self.source
        return "two classes" if self.classes == 2 else "many classes"

    @property
    def threshold(self):
        """Low enough that a weak model flags some rows when positives are rare."""
        return 2 * self.prevalence / (1 + 2 * self.prevalence)

    def compare(self, rows, metrics, method="auto"):
        options = {} if self.kind == "several labels" else {"labels": range(self.classes)}
        if self.kind == "two classes":
            options |= {"threshold": self.threshold, "cost": {"fp": 1, "fn": 5}}
        return ss.compare(
            rows.truth,
            y_score=rows.scores,
            sample_weight=rows.weights,
            groups=rows.groups,
            metrics=metrics,
            method=method,
            level=self.level,
            curves=False,
            **options,
        )


class Population:
    def __init__(self, scenario):
        self.scenario = scenario
        self._key = crc32(str(scenario).encode())
        random = np.random.default_rng(self._key)
        if scenario.source == "simulated":
            self.rows = _simulated(scenario, random)
        elif scenario.source == "several labels":
            self.rows = _several_labels(scenario, random)
        else:
            self.rows = _example(*scenario.source.split())

    def sample(self, seed, number):
        """Rows, or whole groups, drawn with replacement."""
        random = np.random.default_rng([self._key, seed, number])
        size, design = self.scenario.rows, self.scenario.design
        weights = groups = None
        if self.rows.groups is not None:
            count = round(size * len(self._members) / len(self.rows.truth))
            drawn = [self._members[k] for k in random.integers(len(self._members), size=count)]
            rows, groups = np.concatenate(drawn), np.arange(count).repeat(list(map(len, drawn)))
        elif design in ("case-control", "by score"):
            weight, running_chance = self._strata
            rows = running_chance.searchsorted(random.random(size) * running_chance[-1])
            weights = weight[rows]
        else:
            rows = random.integers(len(self.rows.truth), size=size)
        if design in ("weights", "both"):
            weights = random.lognormal(0, 0.7, len(rows))
        return self.rows.take(rows, weights, groups)

    @cached_property
    def _members(self):
        order = self.rows.groups.argsort(kind="stable")
        return np.split(order, np.diff(self.rows.groups[order]).nonzero()[0] + 1)

    @cached_property
    def _strata(self):
        """As many rows of each class; or as many of model a's top tenth as of the rest."""
        stratum = self.rows.truth
        if self.scenario.design == "by score":
            scores = self.rows.scores["a"]
            stratum = (scores >= np.quantile(scores, 0.9)).astype(int)
        weight = np.bincount(stratum)[stratum].astype(float)
        return weight, (1 / weight).cumsum()


def _simulated(scenario, random):
    size = max(20_000, scenario.rows * (10 if scenario.classes == 2 else 2))
    design = GROUPINGS.get(scenario.design, "plain")
    task = Task(size, scenario.auc, scenario.classes, scenario.prevalence, design, scenario.shape)
    aucs = [scenario.auc, ndtr(ndtri(scenario.auc) + scenario.gain)]
    truth, scores, keywords = task.draw(random, aucs, scenario.correlation)
    return Rows(truth, dict(zip("ab", scores, strict=True)), groups=keywords.get("groups"))


def _several_labels(scenario, random, size=10_000):
    """Some rows, and some groups, are hard for all their labels at once."""
    rates = scenario.prevalence / np.arange(1, scenario.classes + 1) ** 0.5
    truth = random.random((size, scenario.classes)) < rates * 2 * random.random((size, 1))
    skill, groups = 4 * random.random((size, 1)), None
    if scenario.design in GROUPINGS:
        groups = random.integers(size // 5, size=size)
        skill = skill[groups]
    scores = {
        model: expit((skill + gain) * (truth - 0.5) + random.normal(size=truth.shape) - 0.5)
        for model, gain in (("a", 0), ("b", scenario.gain))
    }
    return Rows(truth, scores, groups=groups)


@cache
def _example_columns(name):
    return runpy.run_path(str(EXAMPLES))[name]()


def _example(name, *models):
    columns = _example_columns(name)
    if name == "digits":
        truth = columns["digit"]
        scores = [np.column_stack([columns[f"{m}_p_{k}"] for k in range(10)]) for m in models]
    else:
        truth = (columns["diagnosis"] == "malignant").astype(int)
        scores = [columns[model] for model in models]
    return Rows(truth, dict(zip("ab", scores, strict=True)))
