"""A quick seeded part of `python -m coverage_study.numbers tuning`."""

from coverage_study import numbers


def test_heavy_tails_are_covered_where_students_t_is_not(monkeypatch):
    monkeypatch.setattr(numbers, "_POPULATION", 20_000)
    rates = numbers.simulate(numbers.Scenario("t4", 40), 80)
    assert rates.coverage.min() > 0.92 > rates.rival_coverage.min()
    assert rates.false_alarms.mean() < 0.08
    assert rates.power_lost.mean() < 0.1
