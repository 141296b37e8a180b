"""Folds and resamples must not turn a small-sample bias into a finding."""

import numpy as np
import pytest
from support.reports import notes, quietly
from support.scores import risks

import surescore as ss

WAYS = [{"fold": np.arange(300) % 5}, {"method": "bootstrap", "resamples": 100}]


@pytest.mark.parametrize("way", WAYS, ids=["folds", "bootstrap"])
def test_noise_carries_no_information(way):
    truth, noise = np.random.default_rng(0).integers(6, size=(2, 300))
    found = ss.evaluate(truth, noise, metrics="mutual_info", **way)["mutual_info"]
    assert found == pytest.approx(ss.evaluate(truth, noise, metrics="mutual_info")["mutual_info"])
    assert found.low == 0


@pytest.mark.parametrize("way", WAYS, ids=["folds", "bootstrap"])
def test_true_risks_are_not_called_miscalibrated(way):
    scores, draws = np.random.default_rng(1).random((2, 300))
    assert ss.evaluate(draws < scores, y_score=scores, metrics="ece", **way)["ece"].low == 0


def test_leaving_one_out_pools_the_folds():
    truth, scores = risks(40)
    names = ["roc_auc", "f1", "accuracy"]
    report = ss.evaluate(truth, y_score=scores, fold=np.arange(40), metrics=names)
    whole = ss.evaluate(truth, y_score=scores, metrics=names)
    assert [report[name] for name in names] == pytest.approx([whole[name] for name in names])
    assert report["roc_auc"].low <= whole["roc_auc"].low
    assert "folds_pooled" in notes(report)


def test_never_predicting_the_hardest_class_does_not_win_on_macro_precision():
    truth = np.arange(600) % 3
    tries = np.where(np.arange(600) % 5 < 2, 2, truth)
    gives_up = np.where(tries == 2, 3, tries)
    report = quietly(
        ss.compare, truth, {"tries": tries, "gives_up": gives_up}, metrics="precision_macro"
    )
    gap = report.get("precision_macro", "gives_up", versus="tries")
    assert gap.low <= 0 < gap
    assert gap.p_value == 1


def test_few_resamples_can_still_show_a_plain_difference_among_many_models():
    truth = np.arange(400) % 2
    models = {f"m{k}": np.where(np.arange(400) < 30 * k, 1 - truth, truth) for k in range(6)}
    report = ss.compare(truth, models, metrics="accuracy", method="bootstrap", resamples=100)
    assert report.get("accuracy", "m5", versus="m0").p_adjusted < 0.001
