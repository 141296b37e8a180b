"""A quick part of the study of grades."""

import pytest
from coverage_study import grades

from surescore.statistics import grades as statistics


def test_a_rare_far_grade_is_covered_because_the_pseudo_observation_reaches_further(monkeypatch):
    assert grades.least_exact_coverage((0.25, 1.0), 25) >= 0.93
    monkeypatch.setattr(statistics, "FURTHER", 0.0)
    assert grades.least_exact_coverage((0.25, 1.0), 25) < 0.92


def test_skewed_grades_are_covered_where_students_t_fails():
    skewed = grades.Scenario("skewed", grades.steps(0.04, 0, 0, 0.06, 0.9), 50)
    ours, theirs, _ = grades.beside_student(skewed, 400)
    assert theirs < 0.9 < 0.93 <= ours


def test_ordinary_grades_pay_little_in_width():
    ordinary = grades.Scenario("ordinary", grades.beta(5, 2.5), 200)
    assert 1 <= grades.beside_student(ordinary, 30)[2] <= 1.15


@pytest.mark.parametrize("design", ["tasks", "tries"])
def test_the_other_metrics_are_covered(design):
    scenario = grades.Scenario("ordinary", grades.beta(2, 2), 40, design)
    assert min(grades.simulate(scenario, 40).values()) >= 0.875
