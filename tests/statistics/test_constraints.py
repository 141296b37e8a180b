import numpy as np
import pytest
from sklearn import metrics as sk
from support.reports import quietly, standard_error
from support.scores import risks, weights

import surescore as ss

both_ways = pytest.mark.parametrize("weight", [None, weights()], ids=["plain", "weighted"])


def one(name, truth, scores, **options):
    return quietly(ss.evaluate, truth, y_score=scores, metrics=name, **options)[name]


@both_ways
@pytest.mark.parametrize("floor", [0, 0.5, 0.83, 0.95])
def test_partial_areas_are_scikit_learns(floor, weight):
    truth, scores = risks(digits=1)
    standardized = sk.roc_auc_score(truth, scores, max_fpr=1 - floor, sample_weight=weight)
    least = (1 - floor) ** 2 / 2
    raw = least + (2 * standardized - 1) * (1 - floor - least)
    for stem, expected in ("partial_auc", raw), ("partial_auc_standardized", standardized):
        assert one(
            f"{stem}@specificity>={floor}", truth, scores, sample_weight=weight
        ) == pytest.approx(expected)
        mirrored = one(f"{stem}@recall>={floor}", 1 - truth, 1 - scores, sample_weight=weight)
        assert mirrored == pytest.approx(expected)


@both_ways
def test_the_whole_partial_area_has_delongs_variance(weight):
    truth, scores = risks(digits=1)
    partial, whole = (
        one(name, truth, scores, sample_weight=weight, method="classic")
        for name in ("partial_auc@specificity>=0", "roc_auc")
    )
    assert standard_error(partial) == pytest.approx(standard_error(whole))


@pytest.mark.parametrize(
    "name", ["partial_auc@specificity>=0.8", "recall@specificity>=0.9", "precision@recall>=0.8"]
)
def test_intervals_are_about_as_wide_as_the_bootstraps(name):
    truth, scores = risks(2000, digits=6)
    ours, drawn = (
        one(name, truth, scores, method=each, resamples=300) for each in ("auto", "bootstrap")
    )
    assert ours.high - ours.low == pytest.approx(drawn.high - drawn.low, rel=0.25)


@both_ways
def test_a_metric_at_a_floor_is_read_from_the_curve(weight):
    truth, scores = risks()
    fpr, tpr, thresholds = sk.roc_curve(
        truth, scores, sample_weight=weight, drop_intermediate=False
    )
    at = np.argmax(tpr * (fpr <= 0.1))
    assert one(
        "sensitivity@specificity>=0.9", truth, scores, sample_weight=weight
    ) == pytest.approx(tpr[at])
    assert one("threshold@fpr<=0.1", truth, scores, sample_weight=weight) == thresholds[at]
    assert one("fpr@recall>=0.9", truth, scores, sample_weight=weight) == pytest.approx(
        fpr[np.argmax(tpr >= 0.9)]
    )


def test_finding_the_threshold_widens_the_interval():
    truth, scores = risks()
    found = one("recall@specificity>=0.9", truth, scores)
    held = one("recall", truth, scores, threshold=one("threshold@specificity>=0.9", truth, scores))
    assert found == held
    assert found.low < held.low
    assert found.high > held.high


def test_a_floor_that_nothing_meets_is_undefined():
    assert "no threshold meets" in one("recall@precision>=0.9", [0, 1, 0], [0.9, 0.5, 0.1]).reason


def test_spellings_of_a_floor_are_one_metric():
    truth, scores = risks()
    report = ss.evaluate(
        truth,
        y_score=scores,
        metrics="TPR @ specificity >= 90%",
        require="tpr@specificity>=.90>=0.1",
    )
    assert (report.settings["metrics"], report.status) == (["recall@specificity>=0.9"], "pass")


def test_many_classes_are_taken_against_the_rest():
    random = np.random.default_rng(0)
    truth, scores = random.integers(3, size=120), random.dirichlet([1, 1, 1], 120)
    names = [f"partial_auc_standardized{suffix}@specificity>=0.7" for suffix in ("", "_macro")]
    report = ss.evaluate(truth, y_score=scores, metrics=names)
    expected = [sk.roc_auc_score(truth == k, scores[:, k], max_fpr=0.3) for k in range(3)]
    assert [report.get(names[0], label=k) for k in range(3)] == pytest.approx(expected)
    assert report[names[1]] == pytest.approx(np.mean(expected))
