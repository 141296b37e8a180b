"""Coverage and false alarms of `run`, and the lower limit and the cost of `best(m)`.

Run `python -m coverage_study.runs_and_best tuning|held-out [runs|best]`.

A row's margin is its model's skill plus standard normal noise, so every truth is known exactly.
"""

import argparse
import warnings
from dataclasses import dataclass, fields
from zlib import crc32

import numpy as np
from scipy.special import expit, ndtr

import surescore as ss

METRICS = ("accuracy", "f1", "roc_auc", "brier")
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(40)
_WEIGHTS = _WEIGHTS / _WEIGHTS.sum()
SEEDS = {
    "normal": (_NODES, _WEIGHTS),
    "skewed": (np.array([0.75, 0.25, -0.5, -2.5]), np.array([0.4, 0.3, 0.2, 0.1])),
    "one in ten fails": (np.array([1 / 3, -3]), np.array([0.9, 0.1])),
}
"""The shifts in skill that a seed can bring, in units of `spread`, and their chances."""


@dataclass(frozen=True, kw_only=True)
class Sampled:
    rows: int
    skill: float = 1.0
    prevalence: float = 0.4
    alike: float = 0.6
    """The share of a row's noise that all models have in common."""
    group: int = 1
    """Rows in a group, which shares half of each kind of noise."""
    weighted: bool = False
    metrics: tuple[str, ...] = METRICS
    samples: int = 500

    def __str__(self):
        shown = (f for f in fields(self) if f.name not in ("metrics", "samples"))
        changed = (f.name for f in shown if getattr(self, f.name) != f.default)
        return ", ".join(f"{name} {getattr(self, name)}" for name in changed)

    def random(self, number):
        return np.random.default_rng([crc32(str(self).encode()), number])

    def noise(self, random, *shape):
        own = random.normal(size=(*shape, self.rows))
        if self.group == 1:
            return own
        shared = random.normal(size=(*shape, self.rows // self.group)).repeat(self.group, axis=-1)
        return (own + shared) / 2**0.5

    def draw(self, random, margins):
        """The truth, the probabilities that have these margins, and the design's columns."""
        truth, design = (random.random(self.rows) < self.prevalence).astype(int), {}
        if self.group > 1:
            design["groups"] = np.arange(self.rows) // self.group
        if self.weighted:
            design["sample_weight"] = random.lognormal(0, 0.7, self.rows)
        return truth, expit((2 * truth - 1) * margins), design

    def truth(self, metric, skill):
        right, positives = ndtr(skill), self.prevalence
        return {
            "accuracy": right,
            "f1": 2 * positives * right / (2 * positives * right + 1 - right),
            "roc_auc": ndtr(2**0.5 * skill),
            "brier": expit(-np.add.outer(skill, _NODES)) ** 2 @ _WEIGHTS,
        }[metric]


@dataclass(frozen=True, kw_only=True)
class Runs(Sampled):
    runs: tuple[int, int] = (3, 3)
    spread: float = 0.1
    seeds: str = "normal"
    gain: float = 0.0

    def sample(self, number):
        """For each metric: whether each recipe and their difference are covered, and a verdict."""
        random, (shifts, chances) = self.random(number), SEEDS[self.seeds]
        recipe, rest = np.repeat([0, 1], self.runs), (1 - self.alike) / 2
        luck = random.normal(size=len(recipe))
        if self.seeds != "normal":
            luck = random.choice(shifts, len(recipe), p=chances)
        margins = (self.skill + self.gain * recipe + self.spread * luck)[:, None]
        margins = margins + self.alike**0.5 * self.noise(random)
        margins += rest**0.5 * (self.noise(random, 2)[recipe] + self.noise(random, len(recipe)))
        truth, scores, design = self.draw(random, margins)
        shared = {"y": truth, "item": np.arange(self.rows), **design}
        table = {name: np.tile(column, len(recipe)) for name, column in shared.items()}
        table |= {"recipe": recipe.repeat(self.rows), "score": scores.ravel()}
        table["seed"] = np.arange(len(recipe)).repeat(self.rows)
        named = {"model": "recipe", "id": "item", "run": "seed"} | {name: name for name in design}
        report = ss.compare("y", y_score="score", data=table, metrics=self.metrics, **named)
        for metric in self.metrics:
            skills = self.skill + self.spread * shifts
            a, b = (self.truth(metric, skills + gain) @ chances for gain in (0, self.gain))
            gap = report.get(metric, "1", versus="0")
            found = zip(
                (report.get(metric, "0"), report.get(metric, "1"), gap), (a, b, b - a), strict=True
            )
            first, second, apart = (each.low <= true <= each.high for each, true in found)
            yield (first + 0.0 + second) / 2, apart, gap.p_value < 0.05

    def columns(self):
        return "covered", "difference covered", "power" if self.gain else "false alarms"


@dataclass(frozen=True, kw_only=True)
class Best(Sampled):
    models: int = 50
    spread: float = 0.0
    """The range of skills, which are evenly spaced."""
    lead: float = 0.0
    """What the last model has beyond that."""

    def sample(self, number):
        random = self.random(number)
        skills = self.skill + np.linspace(-self.spread, 0, self.models)
        skills[-1] += self.lead
        own = (1 - self.alike) ** 0.5 * self.noise(random, self.models)
        margins = skills[:, None] + self.alike**0.5 * self.noise(random) + own
        truth, scores, design = self.draw(random, margins)
        models = {str(at): each for at, each in enumerate(scores)}
        report = ss.compare(truth, y_score=models, metrics=self.metrics, **design)
        for metric in self.metrics:
            close = report.data["could_be_best"][metric]
            plain, best = report.get(metric, close[0]), report[f"best({metric})"]
            true, sign = self.truth(metric, skills[int(close[0])]), -1 if metric == "brier" else 1
            yield (
                *(each.low > true if sign > 0 else each.high < true for each in (plain, best)),
                best.low <= true <= best.high,
                *(sign * (each - true) for each in (plain, best)),
                (best.high - best.low) / (plain.high - plain.low),
                str(self.models - 1) in close,
            )

    def columns(self):
        flatters = "plain limit flatters", "limit flatters"
        return *flatters, "covered", "plain bias", "bias", "width ratio", "best in the set"


def tuning():
    return {
        "runs": [
            Runs(rows=200, spread=0.0),
            Runs(rows=1000, spread=0.3),
            Runs(rows=1000, spread=0.2, runs=(3, 8)),
            Runs(rows=500, spread=0.2, skill=1.9),
            Runs(rows=400, group=20),
        ],
        "best": [
            Best(rows=100, models=3),
            Best(rows=100, models=8, alike=0.0, skill=1.8),
            Best(rows=200, models=8, group=10, alike=0.9),
            Best(rows=300, models=5, lead=0.2),
        ],
    }


def held_out():
    many = {"samples": 200}
    return {
        "runs": [
            Runs(rows=60, spread=0.05),
            Runs(rows=300, spread=0.0, alike=0.2),
            Runs(rows=600, spread=0.15, prevalence=0.15),
            Runs(rows=2000, spread=0.25, skill=0.7),
            Runs(rows=800, spread=0.15, skill=2.0),
            Runs(rows=800, spread=0.25, runs=(3, 6)),
            Runs(rows=500, spread=0.12, runs=(5, 5), gain=0.3),
            Runs(rows=500, spread=0.15, weighted=True),
            Runs(rows=800, spread=0.15, seeds="skewed"),
            Runs(rows=300, spread=0.03, group=25),
            Runs(rows=600, spread=0.15, group=6),
            Runs(rows=1600, spread=0.3, group=8, runs=(4, 3), gain=0.4),
            Runs(rows=480, spread=0.1, group=12, weighted=True),
        ],
        "failures": [Runs(rows=2000, spread=0.15, seeds="one in ten fails")],
        "best": [
            Best(rows=150, skill=0.0, alike=0.0, metrics=("roc_auc",), **many),
            Best(rows=400, alike=0.8, metrics=("accuracy",), **many),
            Best(rows=240, group=6, alike=0.4, metrics=("accuracy",), **many),
            Best(rows=300, lead=0.8, metrics=("roc_auc",), samples=30),
            Best(rows=600, lead=0.8, group=6, metrics=("accuracy",), samples=30),
            Best(rows=120, models=4, alike=0.3),
            Best(rows=250, models=6, spread=0.3, weighted=True),
            Best(rows=360, models=6, group=12, lead=0.15),
        ],
    }


def measure(scenario, samples=None):
    """By metric, the mean of each of the scenario's columns."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = [list(scenario.sample(number)) for number in range(samples or scenario.samples)]
    means = np.mean(found, axis=0).tolist()
    return {
        metric: dict(zip(scenario.columns(), row, strict=True))
        for metric, row in zip(scenario.metrics, means, strict=True)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=("tuning", "held-out"))
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--samples", type=int)
    asked = parser.parse_args()
    for part, scenarios in (tuning if asked.set == "tuning" else held_out)().items():
        for scenario in scenarios if part in (asked.parts or [part]) else ():
            print(f"{part}: {scenario}")
            for metric, row in measure(scenario, asked.samples).items():
                shown = ", ".join(f"{name} {value:.3f}" for name, value in row.items())
                print(f"  {metric:9}{shown}", flush=True)


if __name__ == "__main__":
    main()
