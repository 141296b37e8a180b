"""A quick seeded part of `make coverage`, on the tuning scenarios."""

import numpy as np
import pytest
from coverage_study.cells import cells_of, intervals
from coverage_study.metric_turns import metrics_of
from coverage_study.simulation import simulate
from coverage_study.tuning import normal

pytestmark = pytest.mark.filterwarnings("ignore::surescore.SurescoreWarning")

PARTIAL_AREA = "partial_auc@specificity>=0.9"


def cells(metrics, samples, *shape, **more):
    records = simulate(normal(*shape, gain=0.2, **more), metrics, samples)
    return intervals(cell for record in records for cell in cells_of(record))


@pytest.mark.parametrize(
    ("metric", "shape", "more"),
    [
        ("kappa", (30, 0.95, 2, 0.02, "case-control"), {}),
        ("recall", (1000, 0.99, 2, 0.01, "by score"), {"shape": "blind spots"}),
        ("average_precision_macro", (300, 0.99, 3, 0.5, "both"), {}),
        (PARTIAL_AREA, (300, 0.85, 2, 0.01), {"shape": "overconfident"}),
        ("recall@specificity>=0.9", (55, 0.9, 2, 0.8), {"shape": "ties"}),
        ("joint_entropy", (300, 0.9, 30), {}),
    ],
)
def test_hard_cases_hold_the_truth(metric, shape, more):
    """Each needs a part of the recipe that the others do not."""
    for cell in cells([metric], 50, *shape, **more):
        assert (cell.excuse and cell.subject == "gain") or cell.coverage.share > 0.85, cell.subject


def test_every_metric_of_two_classes_holds_the_truth_on_few_rows():
    found = cells(metrics_of("two classes"), 16, 60, 0.9, prevalence=0.3)
    assert np.mean([cell.coverage.share for cell in found]) > 0.95
    assert [cell.metric for cell in found if cell.coverage.share < 0.75] == []


@pytest.mark.parametrize("design", ["plain", "weights"])
def test_a_thousand_balanced_rows_give_about_the_jackknife_width(design):
    found = cells(["accuracy", "f1", "roc_auc"], 5, 1000, 0.75, design=design)
    assert [cell.width_over(cell.rival) for cell in found] == pytest.approx([1] * 9, abs=0.05)


def test_the_jackknife_fails_on_a_nearly_perfect_model_where_the_default_holds():
    better = cells(["roc_auc"], 40, 30, 0.99)[1]
    assert better.coverage.share > 0.9
    assert better.rival_coverage.share < 0.7
