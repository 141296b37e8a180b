"""Sample sizes, against textbook formulas and the intervals that they promise."""

import numpy as np
import pytest
from scipy import stats
from support.reports import Z, notes

import surescore as ss


def rows(metric, **options):
    return int(ss.plan(metric, **options)["rows"])


def margin(estimate):
    return (estimate.high - estimate.low) / 2


@pytest.mark.parametrize(
    ("metric", "prevalence", "counted"),
    [
        ("accuracy", None, 1),
        ("error_rate", 0.1, 1),
        ("recall", None, 1),
        ("recall", 0.1, 0.1),
        ("fpr", 0.2, 0.8),
    ],
)
@pytest.mark.parametrize("level", [0.9, 0.99])
def test_a_proportion_needs_about_what_the_normal_law_says(metric, prevalence, counted, level):
    expected = stats.norm.isf((1 - level) / 2) ** 2 * 0.16 / 0.01**2 / counted
    found = rows(metric, expected=0.8, margin=0.01, prevalence=prevalence, level=level)
    assert found == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("metric", ["f1", "precision"])
def test_a_sample_of_the_planned_size_has_the_margin(metric):
    size = rows(metric, expected=0.8, margin=0.02, prevalence=0.1)
    table = (size * np.array([[0.88, 0.02], [0.02, 0.08]])).round()
    assert margin(ss.evaluate(counts=table)[metric]) == pytest.approx(0.02, rel=0.01)


def test_a_ranking_of_the_planned_size_has_the_margin():
    size = rows("auc", expected=0.85, margin=0.02, prevalence=0.2)
    positives, negatives = (
        stats.norm.ppf((np.arange(n) + 0.5) / n) for n in (size // 5, size * 4 // 5)
    )
    scores = np.r_[positives + 2**0.5 * stats.norm.ppf(0.85), negatives]
    found = ss.evaluate(np.arange(len(scores)) < len(positives), y_score=scores)["roc_auc"]
    assert margin(found) == pytest.approx(0.02, rel=0.01)


@pytest.mark.parametrize(("gap", "connor"), [(0.04, 816), (0.02, 3269), (-0.02, 3269)])
def test_paired_accuracy_is_near_connors_formula(gap, connor):
    found = rows("accuracy", expected=0.8167, difference=gap, disagreement=50 / 300)
    assert found == pytest.approx(connor, rel=0.02)


@pytest.mark.parametrize("power", [0.5, 0.95])
def test_independent_errors_need_the_unpaired_size(power):
    expected = (Z + stats.norm.ppf(power)) ** 2 * (0.8 * 0.2 + 0.82 * 0.18) / 0.02**2
    assert rows("accuracy", expected=0.8, difference=0.02, power=power) == pytest.approx(
        expected, rel=0.01
    )


@pytest.mark.parametrize("metric", ["accuracy", "recall", "f1", "roc_auc"])
def test_similar_models_need_fewer_rows(metric):
    sizes = [
        rows(metric, expected=0.8, difference=0.02, correlation=each) for each in (0, 0.5, 0.9)
    ]
    assert sizes[0] > 1.5 * sizes[1] > 3 * sizes[2]


def test_assumptions_are_stated():
    assumed = ss.plan("f1", expected=0.8, difference=0.02)
    assert set(notes(assumed)) == {"assumed_prevalence", "assumed_independence"}
    assert not ss.plan("f1", expected=0.8, difference=0.02, prevalence=0.5, correlation=0).notes
    assert "positive rows" in ss.plan("recall", expected=0.8, margin=0.05).verdict


@pytest.mark.parametrize(
    ("metric", "options", "message"),
    [
        ("accuracy", {}, "either margin"),
        ("accuracy", {"margin": 0.1, "difference": 0.1}, "either margin"),
        ("accuracy", {"margin": 5}, r"margin=0\.05"),
        ("accuracy", {"margin": 1e-12}, "wider margin"),
        ("accuracy", {"difference": 0}, "least that matters"),
        ("accuracy", {"difference": 0.3}, "out of this metric's reach"),
        ("accuracy", {"difference": 0.1, "disagreement": 0.05}, r"disagree on 0\.1 to 0\.3"),
        ("f1", {"difference": 0.1, "disagreement": 0.2}, "for accuracy"),
        ("f1", {"difference": 0.1, "correlation": 1}, "under 1"),
        ("mcc", {"margin": 0.1}, "pilot sample"),
    ],
)
def test_bad_plans(metric, options, message):
    with pytest.raises(ss.InputError, match=message):
        ss.plan(metric, expected=0.8, **options)
