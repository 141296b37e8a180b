"""The scenarios that the default's recipe may be tuned on."""

import runpy
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from populations import GROUP_SIZE, SHAPES, Task
from scipy.special import expit, ndtr, ndtri

from coverage_study import tuning_shapes
from coverage_study.margins import Margins
from coverage_study.scenario import Rows, Scenario, Source, pairwise

EXAMPLES = Path(__file__).parents[2] / "examples" / "make_predictions.py"


@dataclass(frozen=True)
class Normal(Source):
    """A `Task`. The gain is in normal quantiles of the AUC."""

    auc: float = 0.85
    classes: int = 2
    prevalence: float = 0.5
    grouping: str = "plain"
    shape: str = "normal"
    correlation: float = 0.5

    @property
    def grouped(self):
        return self.grouping != "plain"

    def draw(self, random, gain):
        size = 20_000 if self.classes <= 10 else 5000
        task = Task(size, self.auc, self.classes, self.prevalence, self.grouping, self.shape)
        aucs = [self.auc, self.auc, ndtr(ndtri(self.auc) + gain)]
        truth, scores, keywords = task.draw(random, aucs, self.correlation)
        return Rows(truth, np.array(scores), keywords.get("groups"))


@dataclass(frozen=True)
class Grouped(Source):
    """Groups that hold `share` of the noise, and are of one class if `pure`."""

    size: int
    uneven: bool = False
    pure: bool = False
    prevalence: float = 0.45
    share: float = 0.4
    skill: float = 1.5
    laplace: bool = False
    grouped = True
    threshold = 0.5

    def draw(self, random, gain):
        count = max(20_000 // self.size, 1000)
        spread = random.lognormal(-0.4, 0.9, count) if self.uneven else np.ones(count)
        group = np.arange(count).repeat(random.poisson((self.size - 1) * spread) + 1)
        chance = random.random(count)[group] if self.pure else random.random(len(group))
        truth = (chance < self.prevalence).astype(int)

        def noise():
            effect = (
                random.laplace(0, 0.5**0.5, count) if self.laplace else random.normal(size=count)
            )
            own = random.normal(size=len(group))
            both = self.share**0.5 * effect[group] + (1 - self.share) ** 0.5 * own
            return both if self.pure else both * (2 * truth - 1)

        common = self.skill * (truth - 0.5) + 0.87 * noise()
        evidence = [common + lead * (truth - 0.5) + 0.5 * noise() for lead in (0, 0, 1.4 * gain)]
        return Rows(truth, expit(1.3 * np.array(evidence)), group)


@dataclass(frozen=True)
class Lopsided(Source):
    """A few groups hold most of the rows, and each model has its own luck in each group."""

    grouped = True

    def draw(self, random, gain):
        group = np.arange(1000).repeat(np.where(random.random(1000) < 0.12, 60, 2))
        truth = (random.random(len(group)) < 0.5).astype(int)
        luck = random.normal(size=(3, 1000))[:, group] * (2 * truth - 1)
        return Rows(truth, expit(luck + random.normal(size=len(group))), group)


@dataclass(frozen=True)
class SeveralLabels(Source):
    """Some rows, and some groups, are hard for all their labels at once."""

    labels: int
    grouped: bool = False
    task = "several labels"

    def draw(self, random, gain, size=10_000):
        rates = 0.3 / np.arange(1, self.labels + 1) ** 0.5
        truth = random.random((size, self.labels)) < rates * 2 * random.random((size, 1))
        groups = random.integers(size // GROUP_SIZE, size=size) if self.grouped else np.arange(size)
        skill = 4 * random.random((size, 1))[groups]
        evidence = np.array([(skill + lead) * (truth - 0.5) - 0.5 for lead in (0, 0, gain)])
        return Rows(truth, expit(evidence + random.normal(size=evidence.shape)), groups)


@cache
def _example_columns(name):
    return runpy.run_path(str(EXAMPLES))[name]()


@dataclass(frozen=True)
class Example(Source):
    """The example data, whose models are as they are whatever the gain."""

    name: str
    classes: int = 2

    def draw(self, random, gain):
        columns, models = _example_columns(self.name), ("naive_bayes", "forest", "logistic")
        if self.name == "digits":
            scores = [np.column_stack([columns[f"{m}_p_{k}"] for k in range(10)]) for m in models]
            return Rows(columns["digit"], np.array(scores))
        return Rows(columns["diagnosis"] == "malignant", np.array([columns[m] for m in models]))


_WEIGHTINGS = {
    "weights": "lognormal",
    "both": "lognormal",
    "case-control": "by class",
    "by score": "by score",
}
_GROUP_SIZES = {"groups": GROUP_SIZE, "uneven groups": GROUP_SIZE, "mixed groups": 4 * GROUP_SIZE}


def normal(
    rows, auc=0.85, classes=2, prevalence=0.5, design="plain", gain=None, level=0.95, **more
):
    grouping = "groups" if design == "both" else design if design in _GROUP_SIZES else "plain"
    source = Normal(auc, classes, prevalence, grouping, **more)
    units = rows // _GROUP_SIZES.get(grouping, 1)
    return Scenario(source, units, _WEIGHTINGS.get(design), gain, level)


def _normal_with_each_class(rows, prevalence, design, classes=2, **more):
    """None unless a class can expect 3 rows or groups. With fewer, most samples have no value."""
    rare = prevalence if classes == 2 else 1 / classes
    of_one_class = design in ("groups", "both", "uneven groups")
    enough = rows * rare >= 3 * (GROUP_SIZE if of_one_class else 1)
    if design == "case-control":
        enough = prevalence < 0.5 and rows >= 3 * classes
    if enough and rows * classes <= 100_000 and (design != "mixed groups" or rows >= 100):
        return normal(rows, classes=classes, prevalence=prevalence, design=design, **more)
    return None


def _grouped(groups, **shape):
    source = Grouped(**shape)
    return None if source.pure and groups * source.prevalence < 3 else Scenario(source, groups)


@cache
def parts():
    designs = ("plain", "weights", "case-control", "groups", "both")
    either = (False, True)
    few_groups = pairwise(
        _grouped,
        groups=(8, 12, 20, 24, 40, 80),
        size=(3, 10, 50),
        uneven=either,
        pure=either,
        prevalence=(0.45, 0.2),
        share=(0.02, 0.4, 0.8),
        skill=(1.2, 1.5, 1.9, 3.5),
        laplace=either,
    )
    few_groups += [
        Scenario(Grouped(100, uneven=True, prevalence=0.2, share=0.02), 8),
        Scenario(Grouped(60, share=0.1), 12),
        Scenario(Grouped(10, share=0.8, skill=3.5, laplace=True), 20),
        Scenario(Grouped(50, pure=True, share=0.8, skill=3.5, laplace=True), 40),
    ]
    weighted = [
        Scenario(Normal(auc, prevalence=0.2), rows, weighting)
        for weighting in ("by class", "wide lognormal", "by score")
        for rows, auc in ((100, 0.8), (400, 0.85))
    ]
    weighted += [
        Scenario(Grouped(10, pure=True, prevalence=0.2), 24, "by class"),
        Scenario(Grouped(10, uneven=True), 20, "lognormal"),
        Scenario(Grouped(3, prevalence=0.2), 80, "by score"),
    ]
    many = pairwise(
        _normal_with_each_class,
        rows=(30, 300, 3000),
        classes=(3, 10, 30),
        prevalence=(0.1, 0.5),
        auc=(0.7, 0.9, 0.99),
        design=designs,
    )
    many += [normal(1000, 0.99, 100), normal(3000, 0.9, 100, 0.1), normal(10_000, 0.9, 5)]
    many += [normal(100, 0.9, 4, 0.1, shape=shape) for shape in ("ties", "overconfident")]
    levels = [(30,), (300, 0.95, 2, 0.1), (1000, 0.85, 2, 0.2, "both"), (200, 0.9, 5, 0.1)]
    return {
        "two classes": pairwise(
            _normal_with_each_class,
            rows=(30, 100, 300, 1000, 10_000),
            prevalence=(0.01, 0.05, 0.2, 0.5),
            auc=(0.6, 0.85, 0.99),
            design=(*designs, "by score", "uneven groups", "mixed groups"),
            shape=SHAPES,
            correlation=(0.5, 0.95),
        ),
        "few groups": few_groups,
        "heavy tails": [
            Scenario(Margins(30, "power law", "varying", effect="t3", spread=0.9), 30),
            Scenario(Margins(12, "geometric", effect="rare bad", spread=0.9), 20),
            Scenario(Margins(30, effect="skewed", spread=0.9), 10),
            Scenario(Margins(30, mix="pure", effect="rare bad", spread=0.9), 50),
            Scenario(Margins(4, "few giants", "varying", effect="skewed", spread=0.9), 200),
            Scenario(Margins(15, skill=2.4, effect="rare bad", spread=0.9), 20),
            Scenario(Margins(20, "geometric", skill=2.6, effect="rare bad", spread=0.9), 60),
            Scenario(Margins(6, "power law", "pure", skill=2.2, effect="t3"), 150),
            Scenario(Margins(40, spread=0.3, gain_spread=1.0), 10),
            Scenario(Margins(60, "power law", effect="skewed", spread=0.2, shift=0.5), 20),
            Scenario(Margins(120, "geometric", spread=0.05, shift=0.1), 12),
            Scenario(Margins(80, mix="varying", effect="t3", spread=0.3), 9),
        ],
        "lopsided groups": [Scenario(Lopsided(), groups, gain=0.3) for groups in (12, 25, 50)],
        "missed groups": [
            Scenario(Margins(12, "few giants", "pure", effect="rare bad", spread=0.7), 120),
            Scenario(Margins(15, "power law", effect="rare bad", spread=0.8), 100),
            Scenario(Margins(20, "geometric", effect="rare bad"), 45),
            Scenario(Margins(30, effect="rare bad", spread=0.7), 25),
            Scenario(Margins(8, "lognormal", "pure", prevalence=0.1), 60),
        ],
        **tuning_shapes.parts(),
        "weighted": weighted,
        "many classes": many,
        "several labels": [
            Scenario(SeveralLabels(3), 40),
            Scenario(SeveralLabels(6), 300),
            Scenario(SeveralLabels(3), 200, "lognormal"),
            Scenario(SeveralLabels(3, grouped=True), 100, "lognormal"),
        ],
        "examples": [
            *(Scenario(Example("breast_cancer"), rows, gain=0) for rows in (30, 100, 300, 1000)),
            *(Scenario(Example("digits", 10), rows, gain=0) for rows in (100, 1000)),
        ],
        "hard cases": [
            normal(55, 0.97, prevalence=0.8, gain=0.2),
            normal(55, 0.9, prevalence=0.8, shape="ties", gain=0.2),
            normal(30, 0.95, prevalence=0.02, design="case-control", gain=0.2),
            normal(400, 0.95, prevalence=0.02, design="case-control", gain=0.2),
            normal(20, 0.6, correlation=0.0, gain=1.0),
            normal(55, 0.7, 10, correlation=0.0, gain=1.0),
            normal(100, 0.9, design="uneven groups", gain=0.0),
            normal(300, 0.9, 30),
        ],
        "levels": [normal(*each, level=level) for level in (0.9, 0.99) for each in levels],
        "balanced": [
            normal(1000, 0.7),
            normal(1000, 0.9),
            normal(1000, 0.9, 5),
            *(normal(1000, design=design) for design in ("weights", "groups", "both")),
        ],
    }
