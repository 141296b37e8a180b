"""Populations with heavy tails, rare bad groups and very uneven sizes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from coverage_study.scenario import Rows, Source

_LAWS = {
    "normal": lambda random, size: random.normal(size=size),
    "logistic": lambda random, size: random.logistic(0, 3**0.5 / np.pi, size),
    "t3": lambda random, size: random.standard_t(3, size) / 3**0.5,
    "skewed": lambda random, size: 1 - random.exponential(size=size),
    "lognormal": lambda random, size: (1.377 - random.lognormal(0, 0.8, size)) / 1.304,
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
    "lognormal": lambda random, count: random.lognormal(0, 1.1, count),
    "two kinds": lambda random, count: np.where(random.random(count) < 0.25, 8, 1),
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
