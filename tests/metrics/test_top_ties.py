"""Top-k accuracy when classes are tied."""

import pickle
from itertools import permutations

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import top_k_accuracy_score
from support.parts import assert_same, in_tiny_parts

import surescore
import surescore.sklearn

RNG = np.random.default_rng(0)
TRUTH = RNG.integers(0, 4, 120)
FINE = RNG.random((120, 4)) + np.eye(4)[TRUTH] / 3
COARSE = np.round(FINE * 2)
WEIGHTS, GROUPS = RNG.integers(1, 4, 120), RNG.integers(0, 30, 120)
TOP2 = "top2_accuracy"


def credit(scores):
    """The mean of scikit-learn's answer over every order in which ties could be broken."""
    orders = [(scores + np.array(order) * 1e-9).argsort() for order in permutations(range(4))]
    return np.mean([(order[:, -2:] == TRUTH[:, None]).any(axis=1) for order in orders], axis=0)


@pytest.mark.parametrize("label", "abc")
def test_the_place_of_a_class_does_not_decide(label):
    scores = np.full((3, 3), 1 / 3)
    report = surescore.evaluate([label] * 3, y_score=scores, labels=list("abc"), metrics=TOP2)
    assert report[TOP2] == pytest.approx(2 / 3)
    assert report[TOP2].low < 0.5 < 0.8 < report[TOP2].high
    assert "tied in 3 rows" in dict(report.notes)["tied_scores"]


def test_two_classes_are_tied_at_one_half():
    report = surescore.evaluate([0, 0, 1], y_score=[0.5, 0.5, 0.9], metrics="top1_accuracy")
    assert report["top1_accuracy"] == pytest.approx(2 / 3)


def test_the_classic_interval_is_that_of_a_mean():
    found = surescore.evaluate(TRUTH, y_score=COARSE, metrics=TOP2, method="classic")[TOP2]
    wanted = stats.ttest_1samp(credit(COARSE), 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(wanted)


@pytest.mark.parametrize("other", [FINE, np.round(FINE * 3)], ids=["untied", "tied"])
def test_a_difference_is_that_of_paired_means(other):
    for a, b in [(COARSE, other), (other, COARSE)]:
        report = surescore.compare(TRUTH, y_score={"a": a, "b": b}, metrics=TOP2, method="classic")
        found, wanted = (
            report.get(TOP2, model="a", versus="b"),
            stats.ttest_rel(credit(a), credit(b)),
        )
        assert (found.low, found.high) == pytest.approx(wanted.confidence_interval())


@pytest.mark.parametrize("design", [{}, {"sample_weight": WEIGHTS, "groups": GROUPS}])
def test_parts_and_batches_agree_with_memory(design):
    options = {"metrics": [TOP2, "accuracy"], **design}
    whole = surescore.evaluate(TRUTH, y_score=COARSE, **options)
    weights = design.get("sample_weight")
    assert whole[TOP2] == pytest.approx(np.average(credit(COARSE), weights=weights))
    tied = ((COARSE.max(axis=1, keepdims=True) == COARSE).sum(axis=1) > 1).sum()
    assert f"tied in {tied} rows" in dict(whole.notes)["tied_scores"]

    models = {"a": FINE, "b": COARSE}
    compared = surescore.compare(TRUTH, y_score=models, **options)
    with in_tiny_parts():
        assert_same(surescore.compare(TRUTH, y_score=models, **options), compared)

    batches = surescore.Accumulator(options["metrics"], labels=range(4))
    for rows in np.array_split(np.arange(120), 40):
        own = {key: column[rows] for key, column in design.items()}
        batches.update(TRUTH[rows], y_score=COARSE[rows], **own)
    found = pickle.loads(pickle.dumps(batches)).evaluate()
    assert found.notes == whole.notes
    for part in ("value", "low", "high"):
        assert getattr(found[TOP2], part) == pytest.approx(getattr(whole[TOP2], part))


def test_the_drop_in_keeps_the_rule_of_scikit_learn():
    halves = np.round(FINE[:, 0].clip(0, 1) * 2) / 2
    for truth, scores, k in [
        (TRUTH, COARSE, 2),
        (TRUTH % 2, halves, 1),
        (TRUTH % 2, halves - 1, 1),
    ]:
        wanted = top_k_accuracy_score(truth, scores, k=k)
        assert surescore.sklearn.top_k_accuracy_score(truth, scores, k=k) == pytest.approx(wanted)
