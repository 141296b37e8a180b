"""The scenarios that judge the default's recipe. Tune nothing on them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, logit, softmax

from coverage_study.real_data import Real
from coverage_study.scenario import Rows, Scenario, Source, pairwise

_LAWS = {
    "normal": lambda random, size: random.normal(size=size),
    "logistic": lambda random, size: random.logistic(0, 3**0.5 / np.pi, size),
    "t3": lambda random, size: random.standard_t(3, size) / 3**0.5,
    "skewed": lambda random, size: 1 - random.exponential(size=size),
    "uniform": lambda random, size: random.uniform(-(3**0.5), 3**0.5, size),
    # One in 20 is far worse than the rest.
    "rare bad": lambda random, size: (
        0.49 * random.normal(size=size) - 4 * ((random.random(size) < 0.05) - 0.05)
    ),
}
"""Each has mean 0 and variance 1."""
_SIZES = {
    "equal": lambda random, count: np.ones(count),
    "geometric": lambda random, count: random.exponential(size=count),
    "power law": lambda random, count: np.minimum(1 + random.pareto(1.3, count), 60),
    "few giants": lambda random, count: np.where(random.random(count) < 0.1, 15, 1),
}


@dataclass(frozen=True)
class Margins(Source):
    """Each row has a margin in favour of its true class: skill, its group's effect, and noise."""

    size: int = 1
    """The groups' mean size, where 1 is no groups."""
    sizes: str = "equal"
    mix: str = "mixed"
    """Or "pure", of one class; "varying" shares of the classes; or positives in "few" groups."""
    prevalence: float = 0.35
    classes: int = 2
    skill: float = 0.8
    effect: str = "normal"
    spread: float = 0.6
    """Of the groups' effects, against 1 for the rows' noise."""
    shift: float = 0.0
    """The spread of an effect that raises all of a group's scores, whatever the class."""
    gain_spread: float = 0.0
    """Of the better model's gain between groups, as a multiple of its mean."""
    noise: str = "logistic"
    likeness: float = 0.7
    """The share of the effects and noise that the models have in common."""
    steps: int = 0
    """If not 0, probabilities are the middles of so many steps."""

    @property
    def grouped(self):
        return self.size > 1

    def draw(self, random, gain):
        count = max(20_000 // self.size, 600)
        sizes = _SIZES[self.sizes](random, count)
        sizes = np.maximum(np.round(self.size * sizes / sizes.mean()), 1).astype(int)
        group = np.arange(count).repeat(sizes)
        truth = self._classes(random, count, group)

        def per_model(law, size):
            common, own = _LAWS[law](random, size), _LAWS[law](random, (3, *size))
            return self.likeness**0.5 * common + (1 - self.likeness) ** 0.5 * own

        lead = np.outer([0, 0, gain], 1 + self.gain_spread * _LAWS["t3"](random, count))
        effect = self.grouped * self.spread * per_model(self.effect, (count,))
        margin = (self.skill + lead + effect)[:, group]
        if self.classes > 2:
            evidence = per_model(self.noise, (len(group), self.classes))
            evidence[:, np.arange(len(group)), truth] += 2 * margin
            return Rows(truth, softmax(1.5 * evidence, axis=-1), group)
        evidence = (2 * truth - 1) * (margin + per_model(self.noise, group.shape))
        evidence += self.shift * per_model(self.effect, (count,))[:, group]
        scores = expit(1.6 * evidence + logit(self.prevalence))
        if self.steps:
            scores = (np.minimum(scores * self.steps // 1, self.steps - 1) + 0.5) / self.steps
        return Rows(truth, scores, group)

    def _classes(self, random, count, group):
        shares = 0.7 ** np.arange(self.classes)
        shares = [1 - self.prevalence, self.prevalence] if self.classes == 2 else shares
        shares = np.tile(shares / np.sum(shares), (count, 1))
        if self.mix == "varying":
            shares = random.dirichlet(4 * shares[0], count)
        if self.mix == "few":
            positive = (random.random(count) < 0.15) * self.prevalence / 0.15
            shares = np.column_stack([1 - positive, positive])
        chance = random.random(count)[group] if self.mix == "pure" else random.random(len(group))
        return (chance[:, None] > shares.cumsum(axis=1)[group, :-1]).sum(axis=1)


def _grouped(groups, size, **shape):
    return Scenario(Margins(size, **shape), groups) if groups * size <= 2500 else None


@cache
def parts():
    def of(units, weighting=None, **shape):
        return Scenario(Margins(**shape), units, weighting)

    shapes = pairwise(
        _grouped,
        groups=(5, 10, 20, 30, 50, 200),
        size=(4, 12, 30),
        sizes=tuple(_SIZES),
        mix=("pure", "mixed", "varying"),
        effect=("t3", "rare bad", "skewed"),
        spread=(0.3, 0.9),
    )
    real = {
        "fertility": (10, 25),
        "star98": (20, 60),
        "modechoice": (20, 100),
        "randhie": (50,),
        "elnino": (6, 40),
    }
    return {
        "group shapes": shapes,
        "rare errors": [
            of(10, size=25, skill=2.0, effect="t3"),
            of(20, size=15, skill=2.4, effect="rare bad", spread=0.9),
            of(30, size=8, skill=2.2, effect="skewed", mix="pure", spread=0.9),
            of(60, size=20, skill=2.6, effect="rare bad", sizes="geometric", spread=0.9),
            of(150, size=6, skill=2.2, effect="t3", sizes="power law", mix="pure"),
        ],
        "large sites": [
            of(5, size=200, spread=0.15, shift=0.3, sizes="geometric"),
            of(8, size=150, spread=0.1, shift=0.3, prevalence=0.2),
            of(9, size=80, spread=0.3, effect="t3", mix="varying"),
            of(12, size=120, spread=0.05, shift=0.1, sizes="geometric"),
            of(20, size=60, spread=0.2, shift=0.5, effect="skewed", sizes="power law"),
        ],
        "rare class": [
            of(20, size=20, mix="few", prevalence=0.05),
            of(50, size=10, mix="few", prevalence=0.08, skill=1.3, effect="t3"),
            of(60, size=8, mix="pure", prevalence=0.07, sizes="geometric"),
            of(200, size=5, mix="pure", prevalence=0.03, effect="skewed"),
        ],
        "uneven gain": [
            of(10, size=40, gain_spread=1.0, spread=0.3),
            of(20, size=15, gain_spread=1.0, likeness=0.95),
            of(40, size=10, gain_spread=2.0, mix="pure", sizes="geometric"),
            of(100, size=8, gain_spread=2.0, likeness=0.95, effect="t3"),
        ],
        "many classes": [
            of(12, size=30, classes=4, effect="t3"),
            of(25, size=12, classes=6, mix="varying", sizes="power law", gain_spread=1.0),
            of(60, size=6, classes=5, mix="pure", effect="rare bad", skill=1.2),
            of(40, "per group", size=8, classes=3, mix="varying"),
            of(150, classes=7, noise="t3"),
        ],
        "weighted": [
            of(60, "pareto", noise="skewed"),
            of(300, "pareto", prevalence=0.15, skill=1.6),
            of(150, "a heavy tenth", noise="t3", skill=0.6),
            of(200, "by difficulty", likeness=0.9),
            of(120, "by doubt", noise="uniform"),
            of(500, "by root of score", prevalence=0.1, skill=0.6),
            of(250, "by class and score", prevalence=0.15, steps=10),
        ],
        "weighted groups": [
            of(10, "pareto", size=20, effect="t3"),
            of(25, "per group", size=10, mix="pure"),
            of(30, "groups alike", size=12, sizes="power law", effect="skewed"),
            of(50, "by class and score", size=6, mix="pure", prevalence=0.2),
            of(80, "a heavy tenth", size=5, effect="rare bad", mix="varying"),
        ],
        "plain rows": [
            of(25, noise="uniform"),
            of(60, noise="rare bad", skill=1.5),
            of(100, noise="skewed", steps=5),
            of(250, noise="t3", prevalence=0.1, likeness=0.3, skill=0.5),
            of(600, noise="t3", skill=2.0, likeness=0.95),
            of(2000, noise="logistic", likeness=0.98),
        ],
        "real data": [Scenario(Real(name), groups) for name in real for groups in real[name]],
    }
