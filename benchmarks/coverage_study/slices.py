"""Coverage of gap, ratio, trend and new_slice; false findings and power of search.

Usage: python -m coverage_study.slices tuning|held-out [contrasts] [new_slice] [search]
"""

import sys
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

import surescore as ss

SAMPLES = 400
METRICS = ("accuracy", "fpr", "roc_auc", "brier")


class Sliced(NamedTuple):
    """Ordered slices in which a model's skill differs."""

    rows: tuple[int, ...]
    skill: tuple[float, ...]
    """The distance between the classes' scores, in standard deviations."""
    positive: float = 0.4
    groups: int = 0
    spanning: bool = True
    """Whether each group lies in every slice, or in one."""
    shared: float = 0.5
    """How much a group's skill varies, alike in all slices."""
    tilt: float = 0.0
    """How much it varies in opposite ways at the two ends."""
    weight_spread: float = 0.0

    def draw(self, random, times=1):
        part = np.arange(len(self.rows)).repeat(np.array(self.rows) * times)
        skill, group = np.array(self.skill)[part], np.arange(len(part))
        if self.groups:
            count = self.groups * times
            group = random.integers(count, size=len(part)) + count * part * (not self.spanning)
            own, tilt = random.normal(size=(2, group.max() + 1))[:, group]
            skill = skill + self.shared * own + self.tilt * tilt * (2 * part / part.max() - 1)
        truth = (random.random(len(part)) < self.positive).astype(int)
        score = special.expit(skill * (truth - 0.5) + random.normal(size=len(part)))
        weight = random.lognormal(0, self.weight_spread, len(part))
        part = pd.Categorical(part, ordered=True)
        return {"y_true": truth, "y_score": score, "part": part, "group": group, "weight": weight}

    def contrasts(self, random, metrics, times=1):
        report = ss.evaluate(
            data=self.draw(random, times),
            by="part",
            reference=0,
            metrics=[f"trend({metric})" for metric in metrics],
            groups="group" if self.groups and times == 1 else None,
            sample_weight="weight",
        )
        last = {"part": len(self.rows) - 1}
        return [
            [
                report.get(f"{kind}({metric})", slice=None if kind == "trend" else last)
                for metric in metrics
            ]
            for kind in ("gap", "ratio", "trend")
        ]


class Sites(NamedTuple):
    count: int
    rows: int
    skill: float
    spread: float
    tail: float = 1000
    """The degrees of freedom of the Student's t that skills are drawn from."""

    def skills(self, random, count):
        return self.skill + self.spread * stats.t.rvs(self.tail, size=count, random_state=random)


class Haystack(NamedTuple):
    rows: int = 5000
    columns: int = 10
    error: float = 0.1
    planted: float = 1.0
    """The error in a twentieth of the rows, over the usual."""
    group_rows: int = 1
    metric: str = "accuracy"

    def search(self, random):
        group = np.arange(self.rows) // self.group_rows
        # Half the columns describe a group, as a patient's sex does; half describe a row.
        data = {
            f"c{at}": random.integers(4 + at % 2, size=self.rows)[
                group if at % 4 < 2 else slice(None)
            ]
            for at in range(self.columns)
        }
        frailty = random.gamma(0.5, 2, self.rows)[group] if self.group_rows > 1 else 1
        weak = (data["c0"] == 0) & (data["c1"] == 0)
        wrong = random.random(self.rows) < self.error * frailty * np.where(weak, self.planted, 1)
        truth = random.integers(2, size=self.rows)
        score = special.expit((2 * (truth ^ wrong) - 1) * random.exponential(2, self.rows))
        report = ss.evaluate(
            truth,
            y_score=score,
            search=data,
            metrics=self.metric,
            groups=group if self.group_rows > 1 else None,
        )
        return [each["slice"] for each in report.data["found"]]


TUNING = {
    "contrasts": [
        Sliced((200, 60), (1.5, 1.0)),
        Sliced((100,) * 4, (2, 1.7, 1.4, 1.1), groups=20),
        Sliced((150,) * 3, (1.5,) * 3, groups=12, shared=1.0, tilt=0.3),
    ],
    "new_slice": [Sites(8, 100, 1.5, 0.15), Sites(15, 300, 1.5, 0.4), Sites(10, 120, 3.2, 0.4)],
    "search": [Haystack(), Haystack(planted=3)],
}
HELD_OUT = {
    "contrasts": [
        Sliced((40, 30), (1.2, 1.2)),
        Sliced((2000, 50), (2.5, 1.0)),
        Sliced((400, 400), (4.0, 3.2)),
        Sliced((600, 300, 150), (1.5, 1.2, 1.8), positive=0.06),
        Sliced((60,) * 12, tuple(np.linspace(2.3, 1.2, 12).round(1).tolist())),
        Sliced((300, 200, 100), (2.0, 1.0, 1.5), weight_spread=1.0),
        Sliced((240, 160), (1.8, 1.2), groups=15, spanning=False, shared=0.8),
        Sliced((400, 400), (1.8, 1.3), groups=8, shared=0.9, tilt=0.15),
        Sliced((120,) * 3, (2.2, 1.6, 1.0), groups=100, shared=1.2),
        Sliced((250,) * 3, (1.6,) * 3, groups=25, shared=0.2, tilt=0.9, weight_spread=0.5),
    ],
    "new_slice": [
        Sites(8, 60, 1.2, 0.0),
        Sites(8, 200, 1.8, 0.1),
        Sites(8, 1500, 1.5, 0.35),
        Sites(9, 160, 3.0, 0.5),
        Sites(20, 80, 2.6, 0.3),
        Sites(12, 400, 1.4, 0.2, tail=3),
        Sites(30, 150, 1.6, 0.15),
    ],
    "search": [
        Haystack(rows=3000, columns=14, error=0.25),
        Haystack(error=0.005),
        Haystack(rows=4000, group_rows=20),
        Haystack(rows=3000, error=0.02, group_rows=50, metric="f1"),
        Haystack(rows=600, columns=6, metric="roc_auc"),
        Haystack(planted=3),
        Haystack(planted=2),
    ],
}


def contrast_coverage(scenario, random, samples=SAMPLES, metrics=METRICS):
    """Kinds by metrics."""
    truth = np.array(scenario.contrasts(random, metrics, times=400), float)
    drawn = [scenario.contrasts(random, metrics) for _ in range(samples)]
    value, low, high = (
        np.array([[[getattr(each, end) for each in kind] for kind in one] for one in drawn])
        for end in ("value", "low", "high")
    )
    return ((low <= truth) & (truth <= high)).sum(axis=0) / (~np.isnan(value)).sum(axis=0)


def new_slice_coverage(scenario, random, samples=SAMPLES):
    """Of accuracy and ROC AUC, and for accuracy that of Higgins and colleagues' plug-in."""
    asked = ["new_slice(accuracy)", "new_slice(roc_auc)"]
    unseen, covered = scenario.skills(random, 4000), []
    truths = special.ndtr([unseen / 2, unseen / 2**0.5, unseen / 2])
    for _ in range(samples):
        skills = tuple(scenario.skills(random, scenario.count))
        data = Sliced((scenario.rows,) * scenario.count, skills).draw(random)
        report = ss.evaluate(data=data, by="part", metrics=asked)
        limits = [(report[name].low, report[name].high) for name in asked]
        right = np.bincount(data["part"].codes, (data["y_score"] >= 0.5) == data["y_true"])
        low, high = np.array([*limits, _plug_in(right + 0.5, scenario.rows - right + 0.5)]).T
        covered.append(((low[:, None] <= truths) & (truths <= high[:, None])).mean(axis=1))
    return np.mean(covered, axis=0)


def _plug_in(right, wrong):
    value, weight, count = np.log(right / wrong), 1 / (1 / right + 1 / wrong), len(right)
    misfit = weight @ (value - np.average(value, weights=weight)) ** 2
    between = max(misfit - count + 1, 0) / (weight.sum() - weight @ weight / weight.sum())
    weight = 1 / (1 / weight + between)
    margin = stats.t.ppf(0.975, count - 2) * np.sqrt(between + 1 / weight.sum())
    return special.expit(np.average(value, weights=weight) + np.array([-margin, margin]))


def search_rate(scenario, random, samples=SAMPLES):
    """How often the planted slice comes first or, if there is none, anything is found."""
    runs = [scenario.search(random) for _ in range(samples)]
    if scenario.planted == 1:
        return np.mean([bool(found) for found in runs])
    return np.mean([found[:1] == [{"c0": 0, "c1": 0}] for found in runs])


def main(which, *parts):
    scenarios = {"tuning": TUNING, "held-out": HELD_OUT}[which]
    warnings.simplefilter("ignore", ss.SurescoreWarning)
    for part in parts or scenarios:
        for number, scenario in enumerate(scenarios[part]):
            random = np.random.default_rng([which == "tuning", number, part == "search"])
            print(scenario)
            if part == "contrasts":
                rates = contrast_coverage(scenario, random)
                print(pd.DataFrame(100 * rates, ["gap", "ratio", "trend"], METRICS).round(1))
            elif part == "new_slice":
                rates = 100 * new_slice_coverage(scenario, random)
                print("  accuracy {:.1f}, roc_auc {:.1f}; plug-in accuracy {:.1f}".format(*rates))
            else:
                print(f"  {100 * search_rate(scenario, random):.1f}% of runs", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
