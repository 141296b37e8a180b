import json
import pickle

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression
from support.reports import limits, quietly
from support.scores import groups, risks, weights

import surescore as ss

DESIGNS = {"plain": {}, "weights": {"sample_weight": weights()}, "groups": {"groups": groups()}}
DESIGNS["both"] = DESIGNS["weights"] | DESIGNS["groups"]
every_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)


@every_design
def test_roc_and_pr_points_are_scikit_learns(design):
    truth, scores = risks()
    report, weight = ss.evaluate(truth, y_score=scores, **design), design.get("sample_weight")
    roc, pr = report.curve("roc"), report.curve("pr")
    expected = sk.roc_curve(truth, scores, sample_weight=weight, drop_intermediate=False)
    np.testing.assert_allclose([roc.fpr, roc.tpr, roc.threshold], expected, atol=1e-12)
    precision, recall, _ = sk.precision_recall_curve(truth, scores, sample_weight=weight)
    np.testing.assert_allclose([pr.precision, pr.recall], [precision[-2::-1], recall[-2::-1]])
    assert np.diff(pr.recall, prepend=0) @ pr.precision == pytest.approx(
        report["average_precision"]
    )
    assert pr.chance[0] == pytest.approx(np.average(truth, weights=weight))


@every_design
def test_each_point_is_what_its_threshold_gives(design):
    truth, scores = risks()
    curve = ss.evaluate(truth, y_score=scores, **design).curve("threshold")
    names = ["precision", "recall", "specificity", "accuracy", "f1"]
    for at in range(10, len(curve.threshold) - 5, 17):
        there = ss.evaluate(
            truth, y_score=scores, threshold=curve.threshold[at], metrics=names, **design
        )
        assert there.confusion() == [[curve.tn[at], curve.fp[at]], [curve.fn[at], curve.tp[at]]]
        for name in names:
            assert curve[name][at] == pytest.approx(there[name])
            # With groups the band takes the sandwich, and no Satterthwaite term.
            band = curve[f"{name}_low"][at], curve[f"{name}_high"][at]
            assert band == pytest.approx(
                limits(there[name]), abs=0.02 if "groups" in design else 1e-9
            )


def test_bands_widen_when_a_group_repeats_its_row():
    truth, scores = risks(100)
    once = ss.evaluate(truth, y_score=scores)
    repeated = ss.evaluate(
        truth.repeat(6), y_score=scores.repeat(6), groups=np.arange(100).repeat(6)
    )
    for kind, name in ("roc", "tpr"), ("decision", "net_benefit"), ("calibration", "observed"):
        widths = [
            np.median(each.curve(kind)[f"{name}_high"] - each.curve(kind)[f"{name}_low"])
            for each in (once, repeated)
        ]
        assert widths[1] == pytest.approx(widths[0], rel=0.15)


@every_design
def test_the_reliability_curve_is_the_isotonic_fit(design):
    truth, scores = risks()
    curve = ss.evaluate(truth, y_score=scores, **design).curve("calibration")
    weight = design.get("sample_weight")
    fitted = IsotonicRegression().fit(scores, truth, sample_weight=weight).predict(np.sort(scores))
    np.testing.assert_allclose(curve.observed.repeat(curve.rows), fitted, atol=1e-12)
    assert (curve.observed_low <= curve.observed).all()
    assert (np.diff(curve.predicted) > 0).all()


def test_the_decision_curve_is_net_benefit_at_each_risk():
    truth, scores = risks()
    curve = ss.evaluate(truth, y_score=scores).curve("decision")
    for risk, benefit, treat_all in zip(
        curve.threshold, curve.net_benefit, curve.treat_all, strict=True
    ):
        gains = np.where(truth, 1, -risk / (1 - risk))
        assert (benefit, treat_all) == pytest.approx(
            ((gains * (scores >= risk)).mean(), gains.mean())
        )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_many_scores_are_thinned_to_real_thresholds(dtype):
    truth, scores = risks(150_000, digits=12)
    scores = scores.astype(dtype)
    report = ss.evaluate(truth, y_score=scores, threshold=0.7)
    roc, every = report.curve("roc"), report.curve("threshold")
    assert 300 < len(roc.fpr) <= 1000
    assert np.isin(roc.threshold[1:], scores).all()
    assert np.trapezoid(roc.tpr, roc.fpr) == pytest.approx(report["roc_auc"], abs=1e-4)
    (own,) = (every.threshold == 0.7).nonzero()[0]
    assert every.tp[own] == report.confusion()[1][1]
    assert len(pickle.dumps(report)) < 300_000


def test_named_metrics_on_large_data_keep_curves_only_if_asked():
    truth, scores = risks(100_001)
    with pytest.raises(ss.InputError, match="curves=True"):
        ss.evaluate(truth, y_score=scores, metrics="brier").curve("roc")
    assert (
        ss.evaluate(truth, y_score=scores, metrics="brier", curves=True).curve("roc").tpr[-1] == 1
    )
    assert not ss.evaluate(truth[:50], y_score=scores[:50], curves=False).curves


def test_each_class_has_its_curve():
    random = np.random.default_rng(0)
    truth, scores = random.choice(list("abc"), 90), random.dirichlet([1, 1, 1], 90)
    report = quietly(ss.evaluate, truth, y_score=scores)
    roc = report.curve("roc", label="b")
    assert np.trapezoid(roc.tpr, roc.fpr) == pytest.approx(
        sk.roc_auc_score(truth == "b", scores[:, 1])
    )
    with pytest.raises(ss.InputError, match="Choose one with label"):
        report.curve("roc")


def test_curves_survive_saving_and_later_writes_to_the_input(tmp_path):
    truth, scores = risks()
    expected = list(ss.evaluate(truth, y_score=scores).curves)
    report = ss.evaluate(truth, y_score=scores)
    scores[:] = 0
    report.save(tmp_path / "r.json")
    assert list(ss.load(tmp_path / "r.json").curves) == list(report.curves) == expected
    assert (
        json.loads((tmp_path / "r.json").read_text())["curves"][0]["points"]["threshold"][0]
        == "inf"
    )


def test_raw_scores_have_no_calibration_curve():
    truth, scores = risks()
    with pytest.raises(ss.InputError, match="needs probabilities"):
        ss.evaluate(truth, y_score=10 * scores).curve("calibration")
