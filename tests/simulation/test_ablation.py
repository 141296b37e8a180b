"""Each constant and special case of the default, with a case that fails when it is switched off."""

import numpy as np
import pytest
from coverage_study.cells import cells_of
from coverage_study.margins import Margins
from coverage_study.scenario import Scenario
from coverage_study.simulation import simulate
from coverage_study.tuning import Grouped, Lopsided, Normal, normal
from scipy import stats

import surescore as ss
from surescore.inference.default import freedom, intervals, limits, paired, pseudo_observation
from surescore.statistics import means
from surescore.statistics.counts.class_averages import _Average
from surescore.statistics.counts.entropy import Information
from surescore.statistics.counts.function import CountFunction
from surescore.statistics.scores.constraints import _OperatingPoint
from surescore.statistics.statistic import Remainder
from surescore.summaries.design import Design
from surescore.summaries.influence import GroupEffects

pytestmark = pytest.mark.filterwarnings("ignore::surescore.SurescoreWarning")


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


def _with_nothing_added(statistic, case, error, _, rows=pseudo_observation.rows_in_error):
    return rows(statistic, case, error, statistic.influence().row_variance)


def _widened_both_ways(tested, centre, _, most):
    return tested._replace(p_value=np.where(abs(centre) > most, tested.p_value, 1.0))


GIANTS = Scenario(Margins(15, "few giants", skill=2.5, effect="rare bad", spread=0.8), 70)
RARE_ERRORS = Scenario(Margins(15, skill=2.4, effect="rare bad", spread=0.9), 20)
BAD_GROUPS = Scenario(Grouped(20, pure=True, share=0.8, skill=3.5), 40, gain=1.0)
PURE_GROUPS = Scenario(Grouped(10, pure=True), 20, gain=0.45)
SITES = Scenario(Grouped(200, prevalence=0.2, share=0.005, skill=2.3), 8, gain=0.1)

CASES = {
    "extreme share": (
        [(intervals, "EXTREME_SHARE", limits.OUTWARD_SHARE)],
        (normal(100, 0.9, gain=0.1), "roc_auc", "baseline", 10, narrowness, 0.9),
    ),
    "severe error": (
        [(pseudo_observation, "SEVERE_ERROR", 1)],
        covers(RARE_ERRORS, "f1", samples=60),
    ),
    "the same for a difference in losses": (
        [(pseudo_observation, "Difference", type(None))],
        covers(RARE_ERRORS, "brier", "gain", 60),
    ),
    "ordinary error": (
        [(pseudo_observation, "ORDINARY_ERROR", 1)],
        (SITES, "roc_auc", "baseline", 10, narrowness, 1 / 1.35),
    ),
    "what groups add to the standard error": (
        [(pseudo_observation, "rows_in_error", _with_nothing_added)],
        covers(Scenario(Grouped(50, pure=True, share=0.8, skill=3.5), 40), "f1", samples=60),
    ),
    "large groups differ as small ones do": (
        [(GroupEffects, "mean_square", lambda *_: 0.0)],
        covers(GIANTS, "brier", samples=60),
    ),
    "lopsided groups": (
        [(paired, "even_freedom", lambda _: np.inf)],
        covers(Scenario(Lopsided(), 25, gain=0), "brier", "no gain", 50, 0.93),
    ),
    "a rare class in few groups": (
        [(freedom, "of_rarer_class", lambda *_: np.inf)],
        covers(normal(200, 0.6, 2, 0.06, "groups", 0.1), "roc_auc", "no gain", 60),
    ),
    "a class's groups as uneven as all": (
        [(means, "each_class_as_uneven", lambda design: design.each_class)],
        covers(
            Scenario(Margins(8, "lognormal", "pure", prevalence=0.1), 60),
            "net_benefit",
            "better",
            60,
            0.92,
        ),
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
    "a row of mean weight in the test": (
        [
            (
                paired,
                "under_no_difference",
                lambda *of: pseudo_observation.pseudo_observation(*of)[1:3],
            )
        ],
        (
            Scenario(Normal(0.8, prevalence=0.2), 100, "wide lognormal"),
            "roc_auc",
            "gain",
            40,
            power,
            0.3,
        ),
    ),
    "a test without the group": (
        [(paired, "_widened", _widened_both_ways)],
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
    monkeypatch.setattr(limits, "_AT_LOWER_LIMIT", np.full((2, 1, 1), 0.5))
    assert measured() < 0.9 <= with_it


def test_rows_that_rarely_differ_need_the_largest_effect_seen(monkeypatch):
    def gain(k):
        grades = {"a": np.arange(100.0), "b": np.arange(100.0) + (np.arange(100) < k)}
        return ss.means(grades).get("mean", "b", "a")

    with_it = exact_coverage(gain, 100, 0.032)
    monkeypatch.setattr(paired, "SEEN_SHARE", 0)
    assert exact_coverage(gain, 100, 0.032) < 0.9 <= with_it


def test_sizes_that_differ_only_by_class_add_nothing(monkeypatch):
    groups = np.append(np.arange(100).repeat(3), 100 + np.arange(10).repeat(200))
    rows = {"y_true": groups < 100, "y_pred": groups < 80, "metrics": "recall"}

    def width(**given):
        found = ss.evaluate(**given)["recall"]
        return found.high - found.low

    even = width(**rows, groups=np.append(groups[:300], 100 + np.arange(2000) // 20))
    with_it = width(**rows, groups=groups)
    against_rest = Design.against_rest
    monkeypatch.setattr(
        Design,
        "against_rest",
        lambda *of: against_rest(*of)._replace(unevenness=np.full((1, 2), 99)),
    )
    assert with_it < 1.01 * even < width(**rows, groups=groups) / 2
