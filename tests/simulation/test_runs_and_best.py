"""A quick part of the study of `run` and `best(m)`, on cases where ignoring them fails badly."""

from coverage_study.runs_and_best import Best, Runs, measure


def test_seeds_that_matter_are_covered_and_raise_few_false_alarms():
    found = measure(Runs(rows=600, spread=0.3, group=3, metrics=("accuracy",)), 60)["accuracy"]
    assert found["covered"] >= 0.9
    assert found["false alarms"] <= 0.1


def test_the_leader_of_equal_models_is_not_flattered():
    found = measure(Best(rows=200, models=12, alike=0.0, metrics=("accuracy",)), 40)["accuracy"]
    assert found["limit flatters"] <= 0.05 < found["plain limit flatters"]
    assert abs(found["bias"]) < found["plain bias"] / 3
