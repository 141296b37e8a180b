"""The coverage study's own machinery."""

import numpy as np
import pytest
from coverage_study import __main__ as command
from coverage_study import rivals, targets
from coverage_study.cells import Cell
from coverage_study.metric_turns import USUAL, metrics_of
from coverage_study.population import Facts, Population
from coverage_study.scenario import Scenario
from coverage_study.tuning import Grouped, Normal

from surescore.metrics.registry import METRICS

pytestmark = pytest.mark.filterwarnings("ignore::surescore.SurescoreWarning")


def test_every_metric_that_has_an_interval_takes_a_turn():
    studied = {name for task in USUAL for name in metrics_of(task)}
    assert {
        name
        for name, metric in METRICS.items()
        if metric.has_interval and metric.needs != "numbers"
    } <= studied


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(Grouped(5, uneven=True), 60, "lognormal"),
        Scenario(Normal(0.8, prevalence=0.2), 400, "by class"),
    ],
    ids=str,
)
def test_samples_centre_on_the_truth_the_twin_is_equal_and_the_gain_is_sized(scenario):
    population = Population(scenario)
    samples = [population.sample(number) for number in range(100)]
    for metric in rivals.METRICS:
        baseline, twin = (rivals.leave_one_out(metric, population.rows, k)[0] for k in (0, 1))
        limits = np.array([rivals.limits(metric, rows, 0.95) for rows in samples])
        assert twin == pytest.approx(baseline, abs=1e-12)
        assert limits[:, 0, 0].mean() == pytest.approx(baseline, abs=0.015)
        assert 0.35 < np.mean(limits[:, 2, 3] < 0.05) < 0.85


def limits(held=400, found=0, half_width=1.0):
    """Of 400 samples, where the truth is 0."""
    value = np.where(np.arange(400) < held, 0.0, 5.0)
    p_value = np.where(np.arange(400) < found, 0.01, 0.5)
    return np.column_stack([value, value - half_width, value + half_width, p_value])


@pytest.mark.parametrize(
    ("subject", "own", "facts", "missed"),
    [
        ("gain", limits(380, 210, 1.25), {}, []),
        ("gain", limits(366, 240), {}, []),
        ("gain", limits(361, 240), {}, ["Cells not clearly under"]),
        ("baseline", limits(356), {}, ["Cells not clearly under", "Worst coverage"]),
        ("baseline", limits(356), {"gathered": True}, ["Cells not clearly under"]),
        ("baseline", limits(395), {}, ["Mean coverage"]),
        ("baseline", limits(395, 0, 2), {"error_rate": 0.05}, []),
        ("baseline", limits(380, 0, 1.35), {}, ["Width"]),
        ("gain", limits(380, 190), {}, ["Power lost, 20"]),
        ("gain", limits(380, 210), {"groups": 40}, ["Power lost, 40"]),
        ("no gain", limits(found=30), {}, []),
        ("no gain", limits(found=36), {}, ["Cells with false alarms"]),
    ],
)
def test_each_target_is_missed_by_the_cell_that_should_miss_it(subject, own, facts, missed):
    sites = Facts("sites", "groups", None, 0.95, 20, 1000, 0.2, False, True, True)
    rival = limits(380, 240 if subject == "gain" else 20)
    cell = Cell(sites._replace(**facts), "f1", subject, 0.0, own, rival, False)
    names = [name for name, *_, met in targets.judged([cell]) if not met]
    assert len(names) == len(missed)
    assert all(map(str.startswith, names, missed))


def test_a_saved_run_is_drawn_and_compared_on_the_same_samples(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(command, "run_cells", lambda run, jobs, _: [run(*job) for job in jobs])
    chosen = "balanced", "--design", "groups", "--metrics", "accuracy", "--most", "0"
    saved, picture = str(tmp_path / "run.pickle"), tmp_path / "coverage.png"
    command.main(["tuning", *chosen, "--samples", "4", "--save", saved])
    command.main(["tuning", *chosen, "--samples", "6", "--against", saved])
    assert "| 40 groups or more | 3 (3) |" in capsys.readouterr().out
    command.main(["tuning", *chosen, "--samples", "4", "--against", saved, "--method", "classic"])
    assert "| 40 groups or more | 3 (0) |" in capsys.readouterr().out
    command.main([saved, "--picture", str(picture)])
    assert picture.read_bytes().startswith(b"\x89PNG")
