"""Simulated tasks, models and sampling designs whose true metrics are known."""

import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri, softmax

import surescore as ss

DESIGNS = ("plain", "weights", "case-control", "groups", "both")
SHAPES = ("normal", "ties", "blind spots", "wide", "overconfident")
GROUP_SIZE = 5


@dataclass(frozen=True)
class Task:
    """Each class's score is normal noise, raised by `skill` for the true class."""

    rows: int
    auc: float = 0.85
    classes: int = 2
    prevalence: float = 0.5
    """Of the positive class. With more classes, under 0.5 makes their sizes fall as 1 / rank."""
    design: str = "plain"
    shape: str = "normal"
    """Ties: about six scores. Blind spots: 1 row in 20 looks like class 0. Wide: the other
    classes' noise is twice class 0's. Overconfident: the log odds are doubled."""

    def __str__(self):
        shape = f"{self.prevalence:.0%} positive"
        if self.classes > 2:
            shape = f"{self.classes} {'even' if self.prevalence == 0.5 else 'uneven'} classes"
        return f"{self.rows} rows, {shape}, AUC {self.auc}, {self.design}"

    @property
    def shares(self):
        if self.classes == 2:
            return np.array([1 - self.prevalence, self.prevalence])
        sizes = np.arange(1.0, self.classes + 1) ** -float(self.prevalence < 0.5)
        return sizes / sizes.sum()

    def draw(self, random, aucs=None, correlation=0.0):
        """The truth, each model's probabilities, and the design's keyword arguments."""
        n, design, keywords = self.rows, self.design, {}
        drawn = self.shares
        if design == "case-control":  # Classes sampled evenly, and weighted back.
            drawn = np.full(self.classes, 1 / self.classes)
        truth = random.choice(self.classes, n, p=drawn)
        if design == "case-control":
            keywords["sample_weight"] = (self.shares / drawn)[truth]
        if design in ("weights", "both"):
            keywords["sample_weight"] = random.lognormal(0, 0.7, n)
        group = None
        if design in ("groups", "both"):  # Uneven groups, of one class, with half the noise shared.
            group = keywords["groups"] = random.integers(n // GROUP_SIZE, size=n)
            truth = truth[group]
        if design == "uneven groups":  # The largest tenth of the groups hold 4 rows in 10.
            sizes = random.lognormal(size=n // GROUP_SIZE)
            group = keywords["groups"] = random.choice(len(sizes), n, p=sizes / sizes.sum())
            truth = truth[group]
        if design == "mixed groups":  # Of any classes, and four times as large.
            group = keywords["groups"] = random.integers(n // GROUP_SIZE // 4, size=n)

        def noise():
            own = random.normal(size=(n, 1 if self.classes == 2 else self.classes))
            return own if group is None else (own + random.normal(size=own.shape)[group]) / 2**0.5

        def looks():
            return truth * (random.random(n) > 0.05) if self.shape == "blind spots" else truth

        common = correlation**0.5 * noise()
        models = [
            self._probabilities(looks(), common + (1 - correlation) ** 0.5 * noise(), auc)
            for auc in aucs or [self.auc]
        ]
        return truth, models, keywords

    def _probabilities(self, truth, noise, auc):
        skill = ndtri(auc) * 2**0.5
        if self.shape == "wide":
            noise *= np.where(truth > 0, 1.26, 0.63)[:, None]
        if self.classes == 2:
            noise += skill * (truth[:, None] - 0.5)
        else:
            noise[np.arange(len(truth)), truth] += skill
        evidence = skill * (noise.round() if self.shape == "ties" else noise)
        sharpness = 2 if self.shape == "overconfident" else 1
        if self.classes == 2:
            return expit(sharpness * (evidence[:, 0] + logit(self.prevalence)))
        return softmax(sharpness * (evidence + np.log(self.shares)), axis=1)

    def cells_at(self, threshold):
        """For two classes, the true shares of TP, FN, FP and TN."""
        skill, (negative, positive) = ndtri(self.auc) * 2**0.5, self.shares
        cut = (logit(min(threshold, 1)) - np.log(positive / negative)) / skill
        found, false_alarms = ndtr(skill / 2 - cut), ndtr(-skill / 2 - cut)
        return (
            positive * found,
            positive * (1 - found),
            negative * false_alarms,
            negative * (1 - false_alarms),
        )


def chosen_parts(parts, words):
    """Those that the command's words select, at the `samples=N` among them."""
    samples = next((int(word[8:]) for word in words if word.startswith("samples=")), 1000)
    words = [word for word in words if not word.startswith("samples=")]
    return [part for part in parts(samples) if not words or any(word in part[0] for word in words)]


def _quietly(job):
    function, cell = job
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ss.SurescoreWarning)
        return function(*cell)


def run_cells(function, cells, jobs=None):
    """The function's result on each tuple of arguments, as they come, by default on all cores."""
    with ProcessPoolExecutor(jobs) as pool:
        yield from pool.map(_quietly, [(function, cell) for cell in cells])
