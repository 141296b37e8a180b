"""A quick seeded part of `make coverage`, and the study's own machinery."""

import numpy as np
import pytest
from coverage_study import grid, percentile, picture, tables
from coverage_study.scenarios import Population, Scenario
from coverage_study.simulation import Record, Simulation
from coverage_study.tally import tally

from surescore.metrics.registry import METRICS

pytestmark = pytest.mark.filterwarnings("ignore::surescore.SurescoreWarning")

PARTIAL_AREA = "partial_auc@specificity>=0.9"


def simulate(scenario, metrics, samples, rivals=0):
    record = Simulation(Record(scenario), 0).run(metrics, samples, samples, rivals)
    return list(tally("test", record, metrics))


@pytest.mark.parametrize(
    ("scenario", "metric"),
    [
        (Scenario(30, 0.95, prevalence=0.02, design="case-control"), "kappa"),
        (Scenario(1000, 0.99, prevalence=0.01, design="by score", shape="blind spots"), "recall"),
        (Scenario(300, 0.99, 3, design="both"), "average_precision_macro"),
        (Scenario(300, prevalence=0.01, shape="overconfident"), PARTIAL_AREA),
        (Scenario(55, 0.9, prevalence=0.8, shape="ties"), "recall@specificity>=0.9"),
        (Scenario(300, 0.9, 30), "joint_entropy"),
    ],
    ids=str,
)
def test_hard_cases_hold_the_truth(scenario, metric):
    """Each needs a part of the recipe that the others do not."""
    for cell in simulate(scenario, [metric], 50):
        assert (cell.excuse and cell.is_paired) or cell.coverage() > 0.85, cell


def test_every_metric_of_two_classes_holds_the_truth_on_few_rows():
    cells = simulate(Scenario(60, 0.9, prevalence=0.3), grid.metrics_of("two classes"), 16)
    assert np.mean([cell.coverage() for cell in cells]) > 0.95
    assert [cell for cell in cells if cell.coverage() < 0.75] == []


@pytest.mark.parametrize("design", ["plain", "weights"])
def test_a_thousand_balanced_rows_give_about_the_classic_width(design):
    cells = simulate(Scenario(1000, 0.75, design=design), ["f1", "mcc", "roc_auc"], 5, rivals=5)
    assert [cell.widths["auto"] for cell in cells] == pytest.approx([1] * 9, abs=0.05)


def test_the_study_sees_the_other_methods_fail_on_a_nearly_perfect_model(tmp_path):
    cells = simulate(Scenario(30, 0.99), ["roc_auc"], 40, rivals=40)
    better = cells[1]
    assert better.coverage() > 0.9
    assert max(better.coverage("classic"), better.coverage("bootstrap")) < 0.7
    assert "| roc_auc | 3 |" in "".join(tables.tables(cells))
    picture.draw(cells, tmp_path / "coverage.png")
    assert (tmp_path / "coverage.png").read_bytes().startswith(b"\x89PNG")


def test_the_grid_holds_every_metric_that_has_an_interval():
    studied = {name for _, _, metrics in grid.cells() for name in metrics}
    assert {name for name, metric in METRICS.items() if metric.has_interval} <= studied


def test_the_bootstrap_of_the_study_resamples_the_same_metrics():
    scenario = Scenario(80, design="both", shape="ties")
    sample = Population(scenario).sample(0, 0)
    report = scenario.compare(sample, percentile.METRICS)
    found = percentile.percentile_limits(scenario, sample, np.random.default_rng(0))
    for metric, ((value, low, high), *_) in found.items():
        assert low < value == pytest.approx(report.get(metric, "a"))
        assert value < high


def test_kept_samples_are_drawn_again_once_the_limits_change():
    simulation = Simulation(Record(Scenario(30)), 0)
    limits = simulation.run(["f1", "mcc"], 8, 8, 0).limits
    kept, true = limits["auto", "f1"][-1], limits["auto", "mcc"][2].copy()
    limits["auto", "mcc"][2] += 0.1
    simulation.run(["f1", "mcc"], 8, 8, 0)
    assert limits["auto", "f1"][-1] is kept
    assert np.array_equal(limits["auto", "mcc"][2], true)
