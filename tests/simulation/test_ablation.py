"""Each constant and special case of the default, with a case that fails when it is switched off."""

from dataclasses import dataclass

import numpy as np
import pytest
from coverage_study.cells import cells_of
from coverage_study.margins import Margins
from coverage_study.scenario import Rows, Scenario, Source
from coverage_study.simulation import simulate
from coverage_study.tuning import Grouped, normal
from scipy import stats
from scipy.special import expit

import surescore as ss
from surescore.inference.default import freedom, intervals, limits, paired, pseudo_observation
from surescore.statistics.counts.class_averages import _Average
from surescore.statistics.counts.entropy import Information
from surescore.statistics.counts.function import CountFunction
from surescore.statistics.scores.constraints import _OperatingPoint
from surescore.statistics.statistic import Remainder

pytestmark = pytest.mark.filterwarnings("ignore::surescore.SurescoreWarning")


@dataclass(frozen=True)
class Lopsided(Source):
    """A few groups hold most of the rows, and each model has its own luck in each group."""

    grouped = True

    def draw(self, random, gain):
        group = np.arange(1000).repeat(np.where(random.random(1000) < 0.12, 60, 2))
        truth = (random.random(len(group)) < 0.5).astype(int)
        luck = random.normal(size=(3, 1000))[:, group] * (2 * truth - 1)
        return Rows(truth, expit(luck + random.normal(size=len(group))), group)


def coverage(cell):
    return cell.coverage.share


def power(cell):
    return cell.found.share


def narrowness(cell):
    return 1 / cell.width_over(cell.rival)


def covers(scenario, metric, subject="baseline", samples=100, bar=0.9):
    return scenario, metric, subject, samples, coverage, bar


def _unseen(**changes):
    table = {name: each._replace(**changes) for name, each in paired.UNSEEN.items()}
    return [
        (paired, "UNSEEN", table),
        (paired, "ANY_SCORES", paired.ANY_SCORES._replace(**changes)),
    ]


BAD_GROUPS = Scenario(Grouped(20, pure=True, share=0.8, skill=3.5), 40, gain=1.0)
PURE_GROUPS = Scenario(Grouped(10, pure=True), 20, gain=0.45)
SITES = Scenario(Grouped(200, prevalence=0.2, share=0.005, skill=2.3), 8, gain=0.1)

CASES = {
    "extreme share": (
        [(intervals, "EXTREME_SHARE", limits.OUTWARD_SHARE)],
        (normal(100, 0.9, gain=0.1), "roc_auc", "baseline", 10, narrowness, 0.9),
    ),
    "rows in error": (
        [(pseudo_observation, "UNSEEN_CLUSTERING", 0)],
        covers(BAD_GROUPS, "accuracy", "better", 60),
    ),
    "ordinary error": (
        [(pseudo_observation, "ORDINARY_ERROR", 1)],
        (SITES, "roc_auc", "baseline", 10, narrowness, 1 / 1.3),
    ),
    "a whole group at its worst": (
        [(pseudo_observation, "harm_together", lambda ordinary, _: ordinary)],
        covers(Scenario(Margins(12, "geometric", effect="rare bad", spread=0.9), 20), "roc_auc"),
    ),
    "uneven groups": (
        [(freedom, "even_groups", lambda _: np.inf)],
        covers(Scenario(Lopsided(), 25, gain=0), "brier", "no gain", 100),
    ),
    "a rare class in few groups": (
        [(freedom, "of_rarer_class", lambda *_: np.inf)],
        covers(normal(200, 0.6, 2, 0.06, "groups", 0.1), "roc_auc", "no gain", 60),
    ),
    "an unseen heavy row": (
        [(pseudo_observation, "heavy_row", lambda *_: 1.0)],
        covers(
            normal(1000, 0.99, 2, 0.01, "by score", 0.2, shape="blind spots"),
            "recall",
            samples=40,
            bar=0.93,
        ),
    ),
    "a lone heavy error": (
        [(CountFunction, "on_lightening", lambda _: None)],
        covers(normal(30, 0.95, 2, 0.02, "case-control", 0.2), "kappa", "better", 50, 0.93),
    ),
    "one row in the test": (
        [(paired, "under_no_difference", pseudo_observation.pseudo_observation)],
        (PURE_GROUPS, "accuracy", "gain", 60, power, 0.45),
    ),
    "a whole group beyond the test": (
        [(paired, "_widened", lambda tested, *_: tested)],
        covers(BAD_GROUPS, "roc_auc", "gain", 60),
    ),
    "twins on few rows": (
        _unseen(few_rows=0),
        covers(normal(30, 0.99, gain=0.1, correlation=0.99), "roc_auc", "gain", 40),
    ),
    "a share of the worst case": (
        _unseen(share=1),
        (normal(40, 0.8, gain=0.6), "roc_auc", "gain", 60, power, 0.25),
    ),
    "small classes": (
        [(_Average, "_small_class_terms", (0.0, 0.0))],
        covers(normal(60, 0.9, 30, gain=0.1), "balanced_accuracy", samples=60),
    ),
    "cells not seen": (
        [(Information, "_remainder", lambda _: Remainder((0.0, 0.0)))],
        covers(normal(200, 0.9, 20, gain=0.1), "joint_entropy", samples=20),
    ),
    "steps at a constraint": (
        [(_OperatingPoint, "half_step", 0.0)],
        covers(
            normal(55, 0.9, 2, 0.8, gain=0.2, shape="ties"), "recall@specificity>=0.9", "gain", 25
        ),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_part_is_needed(name, monkeypatch):
    switches, (scenario, metric, subject, samples, figure, bar) = CASES[name]

    def measured():
        (record,) = simulate(scenario, [metric], samples, with_rivals=figure is narrowness)
        return next(figure(cell) for cell in cells_of(record) if cell.subject == subject)

    with_it = measured()
    for switch in switches:
        monkeypatch.setattr(*switch)
    assert measured() < bar <= with_it


def exact_coverage(estimate_of, n, rate):
    """Over every likely count of n rows."""
    counts = np.arange(stats.binom.isf(1e-6, n, rate) + 1, dtype=int)
    held = [(found := estimate_of(k)).low <= rate <= found.high for k in counts.tolist()]
    return stats.binom.pmf(counts, n, rate) @ held


def test_a_proportion_needs_its_outward_share(monkeypatch):
    def measured():
        return exact_coverage(lambda k: ss.proportion(k, 30), 30, 0.082)

    with_it = measured()
    monkeypatch.setattr(limits, "_AS_HIT", np.full((2, 1), 0.5))
    assert measured() < 0.9 <= with_it


def test_rows_that_rarely_differ_need_the_largest_effect_seen(monkeypatch):
    def gain(k):
        grades = {"a": np.arange(100.0), "b": np.arange(100.0) + (np.arange(100) < k)}
        return ss.means(grades).get("mean", "b", "a")

    with_it = exact_coverage(gain, 100, 0.032)
    monkeypatch.setattr(paired, "SEEN_SHARE", 0)
    assert exact_coverage(gain, 100, 0.032) < 0.9 <= with_it


@pytest.mark.parametrize(
    ("module", "name", "off"),
    [(pseudo_observation, "UNSEEN_CLUSTERING", 1), (freedom, "SATTERTHWAITE", np.inf)],
)
def test_errors_that_gather_in_rare_bad_groups_need_both(module, name, off, monkeypatch):
    random, rate, size, groups = np.random.default_rng(0), 0.04, 300, 20
    errors = random.binomial(size, random.beta(0.15, 0.15 * (1 - rate) / rate, (150, groups)))
    rows = {"y_true": [1] * 2 * groups, "y_pred": [0, 1] * groups, "metrics": "error_rate"}
    rows["groups"] = np.arange(groups).repeat(2)

    def measured():
        counts = (np.column_stack([each, size - each]).ravel() for each in errors)
        found = (ss.evaluate(**rows, counts=each, labels=[0, 1])["error_rate"] for each in counts)
        return np.mean([each.low <= rate <= each.high for each in found])

    with_it = measured()
    monkeypatch.setattr(module, name, off)
    assert measured() < 0.93 <= with_it
