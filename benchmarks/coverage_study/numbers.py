"""Coverage, false alarms and power for the metrics of numbers, beside Student's t.

Usage: python -m coverage_study.numbers tuning|held-out [WORD...] [--samples N]

A scenario is a population, whose own values are the truth, and samples drawn from it. It has three
models: a baseline; a twin, exchangeable with it; and a better one, whose gain in mae the paired t
finds about two times in three. Tune only on `tuning`.
"""

import argparse
import warnings
from functools import cache
from importlib import import_module
from itertools import product
from typing import NamedTuple
from zlib import crc32

import numpy as np

import surescore as ss
from coverage_study.tables import percent, table

METRICS = ("mae", "rmse", "r2", "mean_error", "mse", "pearson")
NOTE = "few_rows_carry_error"
_POPULATION, _SHIFT = 100_000, 2.4

# Each gives errors of a shape, from a generator and the signal.
LAWS = {
    "normal": lambda r, s: r.normal(size=s.shape),
    "uniform": lambda r, s: r.uniform(-1, 1, s.shape),
    "laplace": lambda r, s: r.laplace(size=s.shape),
    "t6": lambda r, s: r.standard_t(6, s.shape),
    "t4": lambda r, s: r.standard_t(4, s.shape),
    "t3": lambda r, s: r.standard_t(3, s.shape),
    "outliers": lambda r, s: r.normal(size=s.shape) * np.where(r.random(s.shape) < 0.01, 8, 1),
    "exponential": lambda r, s: r.exponential(size=s.shape) - 1,
    "gamma": lambda r, s: r.gamma(0.5, size=s.shape) - 0.5,
    "lognormal": lambda r, s: r.lognormal(0, 0.9, s.shape) - 1.5,
    "fan": lambda r, s: r.normal(size=s.shape) * np.abs(s + 1),
    "growing": lambda r, s: r.normal(size=s.shape) * np.exp(s / 2),
}
KINDS = {
    "Normal": ("normal", "uniform"),
    "Heavy-tailed": ("laplace", "t6", "t4", "t3", "outliers"),
    "Skewed": ("exponential", "gamma", "lognormal"),
    "Uneven": ("fan", "growing"),
    "Real": ("diabetes", "engel", "randhie", "fertility"),
}


class Scenario(NamedTuple):
    source: str
    rows: int
    weighted: bool = False
    group_rows: int = 1
    signal: float = 2.0
    """Its standard deviation, where that of the truth's noise is 1."""

    @property
    def design(self):
        return "Grouped" if self.group_rows > 1 else "Weighted" if self.weighted else "Plain"

    def __str__(self):
        design = ", weighted" * self.weighted + f", groups of {self.group_rows}" * (
            self.group_rows > 1
        )
        return f"{self.source}, {self.rows} rows{design}"


def tuning():
    laws = "normal", "t4", "exponential", "fan"
    return [
        *(Scenario(*each) for each in product(laws, (40, 100, 600))),
        *(Scenario(law, 150, weighted=True, signal=0.7) for law in laws),
        *(Scenario(law, n, group_rows=size) for law in laws for n, size in ((120, 4), (300, 25))),
    ]


def held_out():
    laws = "normal", "uniform", "laplace", "t6", "t3", "outliers", "gamma", "lognormal", "growing"
    some = "normal", "t3", "lognormal", "growing"
    return [
        *(Scenario(law, 30, signal=1.5) for law in some),
        *(Scenario(law, 100, signal=1.5) for law in laws),
        *(Scenario(law, 1000, signal=3) for law in some),
        *(Scenario(law, 200, weighted=True, signal=0.5) for law in some),
        *(Scenario(law, 200, group_rows=5, signal=1) for law in some),
        *(Scenario(law, 400, weighted=True, group_rows=20, signal=4) for law in some),
        *(Scenario(name, 100) for name in KINDS["Real"][:3]),
        Scenario("diabetes", 300, weighted=True),
        Scenario("randhie", 1000),
        Scenario("fertility", 300, group_rows=10),
    ]


def _simulated(scenario, random):
    """Half of the errors' variance is the truth's own noise. A group shares a third of each."""
    shape = _POPULATION // 2 // scenario.group_rows, scenario.group_rows
    signal = random.normal(size=shape)

    def errors():
        own, shared = (LAWS[scenario.source](random, s) for s in (signal, signal[:, :1]))
        both = own if scenario.group_rows == 1 else own + 0.7 * shared
        return both / both.std()

    return [scenario.signal * signal + errors() for _ in range(3)]


@cache
def _real(name):
    """The truth, and two linear models that were each fitted to 40 rows."""
    if name == "diabetes":
        features, truth = import_module("sklearn.datasets").load_diabetes(return_X_y=True)
    elif name == "fertility":  # A country's births per woman, from those five and ten years before.
        rates = import_module("statsmodels.datasets.fertility").load_pandas().data
        rates = rates.loc[:, "1960":"2011"].dropna().to_numpy(float)
        truth = rates[:, 10:50:4].ravel()
        features = np.column_stack([rates[:, at : at + 40 : 4].ravel() for at in (0, 5)])
    else:
        data = import_module(f"statsmodels.datasets.{name}").load_pandas()
        features, truth = np.asarray(data.exog, float), np.asarray(data.endog, float)
    design = np.column_stack([np.ones(len(truth)), features])
    drawn = np.random.default_rng(0).integers(len(truth), size=(2, 40))
    return truth, *(design @ np.linalg.lstsq(design[at], truth[at], rcond=None)[0] for at in drawn)


def population(scenario, random):
    """Columns of groups by rows. Each group occurs twice, with the two models swapped."""
    found = _simulated(scenario, random) if scenario.source in LAWS else _real(scenario.source)
    y, a, b = (each.reshape(-1, scenario.group_rows) for each in found)
    weight = random.lognormal(0, 0.6 * scenario.weighted, y.shape)
    y, a, b, weight = map(np.concatenate, ((y, y), (a, b), (b, a), (weight, weight)))
    losses, gaps = ((each * weight).sum(1) for each in (abs(a - y), abs(a - y) - abs(b - y)))
    gain = _SHIFT * gaps.std() / losses.mean() / np.sqrt(scenario.rows / scenario.group_rows)
    return {
        "y": y,
        "baseline": a,
        "twin": b,
        "better": b + (y - b) * gain / (1 + gain / 2),
        "w": weight,
    }


def _compare(columns, method="auto", models=("baseline", "twin", "better")):
    """Metrics by the baseline, the gain and the twin's by (value, low, high, p); and if noted."""
    groups, size = columns["y"].shape
    report = ss.compare(
        columns["y"].ravel(),
        {name: columns[name].ravel() for name in models},
        sample_weight=columns["w"].ravel(),
        groups=np.arange(groups).repeat(size) if size > 1 else None,
        baseline="baseline",
        metrics=METRICS,
        method=method,
        curves=False,
    )
    subjects = ("baseline", None), ("better", "baseline"), (models[1], "baseline")
    found = [[report.get(metric, *subject) for subject in subjects] for metric in METRICS]
    numbers = [[(each, each.low, each.high, each.p_value) for each in row] for row in found]
    return np.array(numbers, float), NOTE in dict(report.notes)


class Rates(NamedTuple):
    """Of one scenario. Arrays have an entry for each metric."""

    coverage: np.ndarray
    rival_coverage: np.ndarray
    width: np.ndarray
    """The median, over the rival's."""
    gain_coverage: np.ndarray
    false_alarms: np.ndarray
    power_lost: np.ndarray
    noted: float


def simulate(scenario, samples):
    random = np.random.default_rng(crc32(repr(scenario).encode()))
    columns = population(scenario, random)
    truth = _compare(columns, "classic")[0][..., 0]
    ours, rivals, noted = [], [], 0
    for _ in range(samples):
        drawn = random.integers(len(columns["y"]), size=scenario.rows // scenario.group_rows)
        sample = {name: column[drawn] for name, column in columns.items()}
        found, is_noted = _compare(sample)
        ours.append(found)
        rivals.append(_compare(sample, "classic", ("baseline", "better"))[0])
        noted += is_noted
    both = np.array([ours, rivals])
    covered = ((both[..., 1] <= truth) & (truth <= both[..., 2])).mean(axis=1)
    widths = np.median(both[..., 0, 2] - both[..., 0, 1], axis=1)
    found = (both[..., 3] < 0.05).mean(axis=1)
    return Rates(
        *covered[..., 0],
        widths[0] / widths[1],
        covered[0, :, 1],
        found[0, :, 2],
        found[1, :, 1] - found[0, :, 1],
        noted / samples,
    )


def summary(results):
    """For each rate a table: its mean over the scenarios of a kind, and in brackets its worst."""
    kind_of = {source: kind for kind, sources in KINDS.items() for source in sources}
    sets = {}
    for scenario, rates in results.items():
        names = (
            (kind_of[scenario.source], scenario.design)
            if scenario.rows >= 100
            else ["Under 100 rows"]
        )
        for name in names:
            sets.setdefault(name, []).append(rates)
    for field in Rates._fields[:-1]:
        worst, shown = (
            np.min if "coverage" in field else np.max,
            "{:.2f}".format if field == "width" else percent,
        )
        lines = []
        for name in (*KINDS, "Plain", "Weighted", "Grouped", "Under 100 rows"):
            if rates := [getattr(each, field) for each in sets.get(name, ())]:
                cells = zip(np.mean(rates, 0), worst(rates, 0), strict=True)
                lines.append((name, len(rates), *(f"{shown(a)} ({shown(b)})" for a, b in cells)))
        yield table((field.replace("_", " ").capitalize(), "Scenarios", *METRICS), lines)
    lines = [
        (each, *map(percent, (*rates.coverage, rates.gain_coverage.min(), rates.noted)))
        for each, rates in results.items()
    ]
    yield table(("Coverage", *METRICS, "Least of a gain", "Noted"), lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=("tuning", "held-out"))
    parser.add_argument("words", nargs="*", help="only scenarios whose name holds each")
    parser.add_argument("--samples", type=int, default=1000)
    asked = parser.parse_args()
    warnings.simplefilter("ignore", ss.SurescoreWarning)
    scenarios = tuning() if asked.set == "tuning" else held_out()
    chosen = [each for each in scenarios if all(word in str(each) for word in asked.words)]
    print(*summary({each: simulate(each, asked.samples) for each in chosen}), sep="\n\n")


if __name__ == "__main__":
    main()
