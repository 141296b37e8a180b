"""Small cases that can be checked by hand."""

from math import isnan, log

import numpy as np
import pytest
from support.reports import limits, notes

import surescore as ss

THREE_CLASSES = [[856, 58, 130], [35, 765, 136], [69, 33, 907]]


def exactly(expected):
    return pytest.approx(expected, abs=1e-11)


def assert_values(counts, expected):
    report = ss.evaluate(counts=counts, metrics=list(expected), method="classic")
    assert {name: report[name] for name in expected} == exactly(expected)
    return report


def test_cross_entropy_is_the_mean_over_rows_in_nats():
    scores = [[0.7, 0.2, 0.1], [0.9, 0.05, 0.05]]
    report = ss.evaluate(
        ["dog"] * 2, y_score=scores, labels=["dog", "cat", "bird"], metrics="log_loss"
    )
    assert report["log_loss"] == exactly(-(log(0.7) + log(0.9)) / 2)


def test_f1_is_a_harmonic_mean():
    assert_values([[1, 28], [18, 12]], {"precision": 0.3, "recall": 0.4, "f1": 12 / 35})


def test_eleven_digits():
    expected = {"accuracy": 8 / 11, "precision": 3 / 4, "recall": 3 / 5, "specificity": 5 / 6}
    expected |= {"fpr": 1 / 6, "f1": 2 / 3, "f2": 5 / 8, "f0.5": 5 / 7}
    expected |= {"mcc": 0.448542613573, "mutual_info": 0.149761440768}
    report = assert_values([[5, 1], [2, 3]], expected)
    assert limits(report["accuracy"]) == exactly((0.434354698824, 0.902539407100))
    assert limits(report["precision"]) == exactly((0.300641842582, 0.954412739190))
    assert limits(report["recall"]) == exactly((0.230724281276, 0.882379225767))


def test_three_fold_accuracies():
    right = [19004, 19313, 19299]
    report = ss.evaluate(
        [1] * 6,
        [1, 0] * 3,
        counts=[count for each in right for count in (each, 20000 - each)],
        fold=[1, 1, 2, 2, 3, 3],
        metrics="accuracy",
    )
    assert report["accuracy"] == exactly(0.960266666667)
    assert report.data["fold_values"][0]["sd"] == exactly(0.008725011939)


def test_everyone_called_healthy():
    expected = dict.fromkeys(["accuracy", "precision_macro", "precision_weighted"], 100 / 101)
    expected |= dict.fromkeys(["recall_weighted", "precision_micro", "f1_micro"], 100 / 101)
    expected |= dict.fromkeys(["recall", "f1", "kappa", "mutual_info", "mcc"], 0)
    expected |= {"recall_macro": 0.5, "balanced_accuracy": 0.5}
    expected |= {"f1_macro": 100 / 201, "f1_weighted": 0.985173144180}
    report = assert_values([[1000, 0], [10, 0]], expected)
    assert limits(report["recall"]) == exactly((0, 0.277532799863))
    assert {"no_better_than_majority", "class_never_found", "classes_left_out"} <= set(
        notes(report)
    )
    with pytest.warns(ss.SurescoreWarning, match="precision is undefined"):
        assert isnan(ss.evaluate(counts=[[1000, 0], [10, 0]])["precision"])


def test_three_classes():
    expected = dict.fromkeys(
        ["accuracy", "precision_micro", "recall_micro", "f1_micro"], 2528 / 2989
    )
    expected |= {
        "precision_macro": 0.852863095665,
        "recall_macro": 0.845380291883,
        "f1_macro": 0.846477815914,
        "precision_weighted": 0.852320320485,
        "recall_weighted": 0.845767815323,
        "f1_weighted": 0.846390612058,
        "mcc": 0.770923916748,
        "kappa": 0.768302677537,
        "entropy_true": 1.583481945416,
        "entropy_pred": 1.572478358416,
        "joint_entropy": 2.324251541284,
        "conditional_entropy": 0.751773182868,
        "mutual_info": 0.831708762548,
        "mutual_info_share": 0.525240445561,
    }
    report = assert_values(THREE_CLASSES, expected)
    assert limits(report["accuracy"]) == exactly((0.832376842243, 0.858271168498))
    assert report.confusion().percent[0].round(2).tolist() == [28.64, 1.94, 4.35]


def test_three_classes_one_by_one():
    report = ss.evaluate(counts=THREE_CLASSES)
    for metric, expected in {
        "precision": [856 / 960, 765 / 856, 907 / 1173],
        "recall": [856 / 1044, 765 / 936, 907 / 1009],
        "f1": [1712 / 2004, 1530 / 1792, 1814 / 2182],
    }.items():
        assert [report.get(metric, label=label) for label in range(3)] == exactly(expected)


@pytest.mark.parametrize(
    ("counts", "rates", "scores", "bits"),
    [
        ([[90, 0], [10, 0]], [0.1, 0, 1, 1 / 2], [0, 0, 0], [0, 0.468995593589, 0, 0]),
        (
            [[80, 10], [0, 10]],
            [0.1, 1 / 9, 0, 17 / 18],
            [2 / 3, 5 / 6, 5 / 9],
            [0.721928094887, 0.2, 0.268995593589, 0.573556761015],
        ),
        (
            [[78, 12], [0, 10]],
            [0.12, 2 / 15, 0, 14 / 15],
            [5 / 8, 25 / 31, 25 / 49],
            [0.760167502962, 0.218686646525, 0.250308947064, 0.533712790665],
        ),
    ],
)
def test_similar_error_rates_carry_different_information(counts, rates, scores, bits):
    names = ["error_rate", "fpr", "fnr", "balanced_accuracy", "f1", "f2", "f0.5"]
    names += ["entropy_pred", "conditional_entropy", "mutual_info", "mutual_info_share"]
    assert_values(counts, dict(zip(names, rates + scores + bits, strict=True)))


def test_a_model_that_is_always_wrong_has_all_the_information():
    assert_values([[0, 50], [50, 0]], {"mutual_info": 1, "mcc": -1, "accuracy": 0})


def test_absolute_loss_rewards_overconfidence_and_proper_losses_do_not():
    names = ["absolute_loss", "brier", "log_loss"]
    scores = {"honest": np.full(10, 0.7), "bold": np.ones(10)}
    report = ss.compare([1] * 7 + [0] * 3, y_score=scores, metrics=names)
    assert [report.get("absolute_loss", model) for model in scores] == exactly([0.42, 0.3])
    assert [report.get(name, "bold", "honest") > 0 for name in names] == [False, True, True]
