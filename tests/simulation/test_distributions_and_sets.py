import pytest
from coverage_study.distributions_and_sets import Items, Votes, simulate
from coverage_study.scenario import Scenario
from support.sweep import swept


@pytest.mark.parametrize("source", [Votes(2, 1000, noise=0.3), *swept(Items(8))], ids=str)
def test_intervals_cover_and_a_gain_is_found_about_as_often_as_classically(source):
    found = simulate(Scenario(source, 100), 25)
    covers, covers_gain, false_alarms, power, classic, _ = sum(found.values()) / len(found)
    assert min(covers, covers_gain, 1 - false_alarms) >= 0.86
    assert power >= classic - 0.15 > 0
