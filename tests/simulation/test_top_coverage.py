"""A quick seeded part of `python -m coverage_study.top tuning`."""

import pytest
from coverage_study.cells import cells_of, intervals
from coverage_study.margins import Margins
from coverage_study.simulation import simulate
from coverage_study.top import Stated
from coverage_study.tuning import Normal

pytestmark = pytest.mark.filterwarnings("ignore::surescore.SurescoreWarning")


@pytest.mark.parametrize(
    ("metric", "scenario"),
    [
        ("ks", Stated(Normal(0.55), 100, gain=0.2)),
        ("lift@top5%", Stated(Margins(noise="rare bad", prevalence=0.05), 1000, gain=0.2)),
        ("precision", Stated(Margins(noise="t3", skill=1.5), 300, gain=0.4, prevalence=0.001)),
    ],
)
def test_hard_cases_hold_the_truth(metric, scenario):
    (record,) = simulate(scenario, [metric], 50, with_rivals=False)
    assert min(cell.coverage.share for cell in intervals(cells_of(record))) > 0.87
