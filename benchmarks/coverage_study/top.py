"""Coverage, false alarms and power of the top of the list, KS, and metrics at a prevalence.

Run `python -m coverage_study.top tuning|held-out [words]`. Words choose parts or metrics.
"""

import argparse
import warnings
from dataclasses import dataclass

import numpy as np

import surescore as ss
from coverage_study.cells import cells_of, intervals, nulls
from coverage_study.margins import Margins
from coverage_study.real_data import Real
from coverage_study.scenario import MODELS, Scenario
from coverage_study.simulation import simulate
from coverage_study.tuning import Grouped, Normal

OF_THE_LIST = (
    "precision@top10%",
    "recall@top20%",
    "lift@top5%",
    "ks",
    "gini",
    "lift",
    "selection_rate",
)
AT_A_PREVALENCE = ("precision", "npv", "f1", "accuracy", "mcc", "average_precision", "brier")


@dataclass(frozen=True)
class Stated(Scenario):
    """Judged on the scores alone, at a prevalence if one is given."""

    prevalence: float | None = None

    def __str__(self):
        return super().__str__() + f", as if {self.prevalence}" * bool(self.prevalence)

    def compare(self, rows, metrics, method="auto"):
        report = ss.compare(
            rows.truth,
            y_score=dict(zip(MODELS, rows.scores, strict=True)),
            sample_weight=rows.weights,
            groups=rows.groups,
            threshold=self.source.threshold,
            prevalence=self.prevalence,
            metrics=metrics,
            baseline="baseline",
            method=method,
            curves=False,
        )
        return [report]


def tuning():
    return {
        "list": [
            Stated(Normal(0.6, prevalence=0.3), 100),
            Stated(Normal(0.95, prevalence=0.2), 100),
            Stated(Normal(0.8, prevalence=0.1, shape="ties"), 300),
            Stated(Normal(0.75, prevalence=0.2, correlation=0.95), 1000),
            Stated(Normal(0.85, prevalence=0.02), 300, "by class"),
            Stated(Grouped(10, pure=True), 30),
            Stated(Normal(0.999, prevalence=0.09), 1000, gain=0.2),
            Stated(Margins(noise="rare bad", prevalence=0.05, likeness=0.9), 1000),
        ],
        "prevalence": [
            Stated(Normal(0.9), 100, prevalence=0.01),
            Stated(Normal(0.8, prevalence=0.15), 200, prevalence=0.6),
            Stated(Normal(0.99), 500, prevalence=0.002),
            Stated(Grouped(10, pure=True), 30, prevalence=0.05),
            Stated(Margins(noise="t3", skill=1.5), 300, prevalence=0.001),
        ],
    }


def held_out():
    return {
        "list": [
            Stated(Margins(skill=0.15), 100),
            Stated(Margins(noise="t3", skill=1.2, prevalence=0.15), 100),
            Stated(Margins(noise="skewed", steps=8), 150),
            Stated(Margins(noise="uniform", skill=0.5, prevalence=0.5), 400),
            Stated(Margins(noise="rare bad", skill=0.6, prevalence=0.08, likeness=0.8), 700),
            Stated(Margins(skill=3.0, prevalence=0.11), 600, gain=0.3),
            Stated(Margins(skill=0.4, prevalence=0.1), 3000),
            Stated(Margins(noise="t3"), 300, "pareto"),
            Stated(Margins(prevalence=0.1), 400, "by root of score"),
            Stated(Margins(8, "geometric", "varying", effect="skewed"), 40),
            Stated(Margins(6, mix="pure", prevalence=0.2), 60, "per group"),
            Stated(Real("modechoice"), 50),
            Stated(Real("fertility"), 25),
        ],
        "prevalence": [
            Stated(Margins(prevalence=0.5), 100, prevalence=0.02),
            Stated(Margins(skill=1.7, prevalence=0.4), 200, prevalence=0.003),
            Stated(Margins(noise="skewed", prevalence=0.1), 250, prevalence=0.5),
            Stated(Margins(noise="uniform", steps=8), 2000, prevalence=0.1),
            Stated(Margins(), 300, "pareto", prevalence=0.05),
            Stated(Margins(6, "geometric", "pure"), 50, prevalence=0.03),
            Stated(Real("randhie"), 80, prevalence=0.2),
        ],
    }


def _power_lost(cell):
    """Against a z test that knows the difference's true standard deviation."""
    gaps = cell.limits[np.isfinite(cell.limits[:, 0]), 0]
    return np.mean(np.abs(gaps) > 1.96 * gaps.std()) - cell.found.share


def _width(cell):
    """Over that of the middle 95% of the estimates."""
    value, low, high, _ = cell.limits[np.isfinite(cell.limits[:, :3]).all(axis=1)].T
    spread = np.diff(np.quantile(value, [0.025, 0.975]))[0]
    return np.mean(high - low) / spread if spread else np.inf


def _line(metric, cells):
    covered = [each.coverage.share for each in intervals(cells)]
    alarms = [each.found.share for each in nulls(cells)]
    lost = [_power_lost(each) for each in cells if each.subject == "gain"]
    width = np.median([_width(each) for each in cells if each.subject == "baseline"])
    return (
        f"| `{metric}` | {np.mean(covered):.3f} | {min(covered):.3f} | {width:.2f} | "
        f"{max(alarms):.3f} | {100 * np.mean(lost):.0f} |"
    )


def main():
    parser = argparse.ArgumentParser(prog="coverage_study.top", description=__doc__)
    parser.add_argument("set", choices=("tuning", "held-out"))
    parser.add_argument("words", nargs="*")
    parser.add_argument("--samples", type=int, default=400, help="of a cell; near a bar, 4 times")
    asked = parser.parse_args()
    warnings.simplefilter("ignore", ss.SurescoreWarning)
    for part, scenarios in (tuning if asked.set == "tuning" else held_out)().items():
        metrics = OF_THE_LIST if part == "list" else AT_A_PREVALENCE
        metrics = [m for m in metrics if not asked.words or {m, part} & {*asked.words}]
        cells = [
            cell
            for scenario in (scenarios if metrics else ())
            for record in simulate(
                scenario, metrics, asked.samples, 4 * asked.samples, False, seed=1
            )
            for cell in cells_of(record)
        ]
        print(f"\n| {part} | Mean coverage | Worst | Width | Most false alarms | Power lost |")
        print(*(_line(m, [c for c in cells if c.metric == m]) for m in metrics), sep="\n")
        for cell in intervals(cells):
            if (rate := cell.coverage).share < cell.bar:
                print(f"{rate.share:.3f} of {rate.samples}:", cell.metric, cell.subject)
                print(f"    {cell.facts.name}")


if __name__ == "__main__":
    main()
