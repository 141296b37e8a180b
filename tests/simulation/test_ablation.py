"""Each constant and special case of the default, with a case that fails when it is switched off."""

from dataclasses import dataclass

import numpy as np
import pytest
from coverage_study.cells import cells_of
from coverage_study.scenario import Rows, Scenario, Source
from coverage_study.simulation import simulate
from coverage_study.tuning import Grouped, normal
from scipy.special import expit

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


@dataclass(frozen=True)
class RarelyApart(Source):
    """The better model mends one row in forty, and is otherwise the same."""

    def draw(self, random, gain):
        truth = np.arange(20_000) % 2
        usual = expit(2 * truth - 1 + random.normal(size=len(truth)))
        mended = np.where(random.random(len(truth)) < 0.025, truth, usual)
        return Rows(truth, np.array([usual, usual, mended]))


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
JEFFREYS = [(limits, "_AS_HIT", np.full((2, 1), 0.5))]

CASES = {
    "outward share": (JEFFREYS, covers(normal(22, 0.98, gain=0.1), "accuracy", samples=150)),
    "extreme share": (
        [(intervals, "EXTREME_SHARE", limits.OUTWARD_SHARE)],
        (normal(100, 0.9, gain=0.1), "roc_auc", "baseline", 20, narrowness, 0.84),
    ),
    "rows in error": (
        [(pseudo_observation, "UNSEEN_CLUSTERING", 0)],
        covers(BAD_GROUPS, "accuracy", "better", 60),
    ),
    "unseen clustering": (
        [(pseudo_observation, "UNSEEN_CLUSTERING", 1)],
        covers(BAD_GROUPS, "accuracy", "gain", 250),
    ),
    "Satterthwaite": (
        [(freedom, "SATTERTHWAITE", np.inf)],
        covers(BAD_GROUPS, "accuracy", "gain", 250),
    ),
    "ordinary error": (
        [(pseudo_observation, "ORDINARY_ERROR", 1)],
        (SITES, "roc_auc", "baseline", 10, narrowness, 1 / 1.3),
    ),
    "uneven groups": (
        [(freedom, "even_groups", lambda _: np.inf)],
        covers(Scenario(Lopsided(), 25, gain=0), "brier", "no gain", 200),
    ),
    "a rare class in few groups": (
        [(freedom, "of_rarer_class", lambda *_: np.inf)],
        covers(normal(200, 0.6, 2, 0.06, "groups", 0.1), "roc_auc", "no gain", 150),
    ),
    "an unseen heavy row": (
        [(pseudo_observation, "heavy_row", lambda *_: 1.0)],
        covers(
            normal(1000, 0.99, 2, 0.01, "by score", 0.2, shape="blind spots"), "recall", samples=40
        ),
    ),
    "a lone heavy error": (
        [(CountFunction, "on_lightening", lambda _: None)],
        covers(normal(30, 0.95, 2, 0.02, "case-control", 0.2), "kappa", "better"),
    ),
    "one row in the test": (
        [(paired, "under_no_difference", pseudo_observation.pseudo_observation)],
        (PURE_GROUPS, "accuracy", "gain", 60, power, 0.4),
    ),
    "a whole group beyond the test": (
        [(paired, "_widened", lambda tested, *_: tested)],
        covers(BAD_GROUPS, "roc_auc", "gain", 60),
    ),
    "the largest effect seen": (
        [(paired, "SEEN_SHARE", 0)],
        covers(Scenario(RarelyApart(), 300, gain=0), "log_loss", "gain", 200),
    ),
    "twins on few rows": (
        _unseen(few_rows=0),
        covers(normal(30, 0.99, gain=0.1, correlation=0.99), "roc_auc", "gain", 40),
    ),
    "a share of the worst case": (
        _unseen(share=1),
        (normal(40, 0.8, gain=0.6), "roc_auc", "gain", 60, power, 0.4),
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
        covers(normal(55, 0.9, 2, 0.8, gain=0.2, shape="ties"), "recall@specificity>=0.9", "gain"),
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
