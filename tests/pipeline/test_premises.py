"""Scores where low means positive, and results at another prevalence."""

from math import isnan

import numpy as np
import pytest
from scipy.special import expit, logit, ndtri
from sklearn import metrics as sk
from support.laws import assert_sound, assert_tests_match_intervals
from support.parts import assert_same, in_tiny_parts
from support.reading import refused
from support.reports import quietly
from support.samples import draw

import surescore as ss
from surescore.render.contents import Contents
from surescore.render.html import methods, slider
from surescore.render.plots import describe

_random = np.random.default_rng(0)
TRUTH = (_random.random(160) < 0.4).astype(int)
RISK, OTHER = expit(2 * TRUTH - 1 + _random.normal(size=(2, 160)))
POINTS = (700 - 200 * RISK).round()
RARE = 0.02
AS_IF = np.where(TRUTH, RARE / TRUTH.mean(), (1 - RARE) / (1 - TRUTH.mean()))
TABLE = [[180, 20], [10, 40]]


def limits(estimate):
    return [float(estimate), estimate.low, estimate.high]


def low(**options):
    return ss.evaluate(TRUTH, y_score=POINTS, low_is_positive=True, **options)


def test_a_low_score_at_the_threshold_is_positive():
    at = POINTS[0]
    report = low(threshold=at)
    assert report.confusion() == sk.confusion_matrix(TRUTH, at >= POINTS).tolist()
    assert report["roc_auc"] == pytest.approx(sk.roc_auc_score(TRUTH, -POINTS))
    assert f"score <= {at}" in str(report)
    assert f"at most {at} were" in methods.of(report).paragraph
    assert report.to_dict()["settings"]["thresholds"] == {"model": at}


@pytest.mark.parametrize("options", [{"threshold": "f1"}, {"cost": {"fp": 1, "fn": 3}}])
def test_chosen_thresholds_and_curves_are_in_the_users_scale(options):
    names = ["threshold", "threshold@recall>=0.8", "threshold@top10%"]
    report = low(metrics=["f1", *names], **options)
    turned = ss.evaluate(TRUTH, y_score=-POINTS, metrics=["f1", *names], **options)
    assert [report[name] for name in names] == [-turned[name] for name in names]
    assert limits(report["f1"]) == limits(turned["f1"])
    assert f" is {report['threshold']}." in report.verdict
    curve = report.curve("threshold")
    assert curve.tp.tolist() == [TRUTH[each >= POINTS].sum() for each in curve.threshold]


def test_the_slider_and_the_plots_mark_a_low_threshold():
    report = low(threshold=600.5)
    (track,) = slider.of(Contents(report)).tracks
    assert track.stops[track.start].counts == [*map(str, report.confusion().ravel())]
    assert float(track.stops[1].threshold) < float(track.stops[-1].threshold)
    assert f"with recall {report['recall']:.2f} and" in describe(report, "roc")


def test_low_scores_within_0_and_1_are_only_ranked():
    report = ss.evaluate(TRUTH, y_score=1 - RISK, low_is_positive=True)
    assert report.settings["metrics"] == ["roc_auc", "average_precision"]
    with refused("pass 1 minus them"):
        ss.evaluate(TRUTH, y_score=1 - RISK, low_is_positive=True, metrics="brier")


def test_of_several_low_scores_the_lowest_wins():
    distances = np.array([[1.0, 2, 3], [3, 1, 2], [1, 3, 2]])
    report = ss.evaluate([0, 1, 2], y_score=distances, low_is_positive=True, metrics="accuracy")
    assert report["accuracy"] == pytest.approx(2 / 3)


def test_values_at_a_prevalence_are_scikit_learns_with_class_weights():
    flagged, weights = RISK >= 0.5, {"sample_weight": AS_IF}
    expected = {
        "precision": sk.precision_score(TRUTH, flagged, **weights),
        "npv": sk.precision_score(TRUTH, flagged, pos_label=0, **weights),
        "accuracy": sk.accuracy_score(TRUTH, flagged, **weights),
        "f1_macro": sk.f1_score(TRUTH, flagged, average="macro", **weights),
        "mcc": sk.matthews_corrcoef(TRUTH, flagged, **weights),
        "average_precision": sk.average_precision_score(TRUTH, RISK, **weights),
        "log_loss": sk.log_loss(TRUTH, RISK, **weights),
        "prevalence": RARE,
    }
    report = ss.evaluate(TRUTH, y_score=RISK, prevalence=RARE, metrics=list(expected))
    assert {name: report[name] for name in expected} == pytest.approx(expected)
    assert [report[name].chance for name in ("precision", "accuracy")] == pytest.approx(
        [0.02, 0.98]
    )
    assert "as if 2% of rows were positive" in str(report).replace("\n", " ")


@pytest.mark.parametrize("design", ["plain", "both"])
def test_every_metric_is_that_of_weighted_classes_and_keeps_the_laws(design):
    sample = draw(2, design, outside=True)
    weights = np.ones(len(sample.truth)) if sample.weights is None else sample.weights
    factors = np.array([0.9, 0.1]) / np.bincount(sample.truth, weights)
    names = [name for name in sample.metrics if name not in ("prevalence", "entropy_true")]
    names = [name for name in names if not name.startswith("prevalence_")]
    report = sample.compare(prevalence=0.1, metrics=names)
    assert_sound(report)
    assert_tests_match_intervals(report)
    weighted = sample.evaluate(sample_weight=weights * factors[sample.truth], metrics=names)
    assert [report.get(name, "a") for name in names] == pytest.approx(
        [weighted[name] for name in names], nan_ok=True
    )


def test_metrics_that_ignore_the_share_keep_their_intervals():
    names = "recall,fpr,youden,lr_positive,roc_auc,ks,gini,recall@specificity>=0.9"
    options = {"y_score": {"a": RISK, "b": OTHER}, "metrics": names, "groups": np.arange(160) // 2}
    plain, report = ss.compare(TRUTH, **options), ss.compare(TRUTH, prevalence=RARE, **options)
    assert report.to_dict()["estimates"] == plain.to_dict()["estimates"]


def test_the_classic_interval_of_precision_is_mercaldos():
    report = ss.evaluate(counts=TABLE, prevalence=RARE, method="classic", metrics="ppv,npv")
    margins = np.array([0, -1, 1]) * ndtri(0.975)
    ppv = logit(RARE) + np.log(0.8 / 0.1) + margins * (0.2 / 0.8 / 50 + 0.9 / 0.1 / 200) ** 0.5
    npv = -logit(RARE) + np.log(0.9 / 0.2) + margins * (0.8 / 0.2 / 50 + 0.1 / 0.9 / 200) ** 0.5
    assert [*limits(report["ppv"]), *limits(report["npv"])] == pytest.approx(expit([*ppv, *npv]))


def test_a_known_share_adds_no_variance():
    """A model that flags next to nothing has an accuracy that is all but the share."""
    counts = [[9900, 100], [9900, 100]]
    found = ss.evaluate(counts=counts, prevalence=0.5, metrics="accuracy")["accuracy"]
    error = (2 * 0.25 * 0.01 * 0.99 / 10_000) ** 0.5
    assert found.high - found.low == pytest.approx(2 * 1.96 * error, rel=0.03)


@pytest.mark.parametrize("goal", [{"threshold": "f1"}, {"cost": {"fp": 1, "fn": 20}}])
def test_thresholds_and_curves_follow_the_prevalence(goal):
    report = ss.evaluate(TRUTH, y_score=RISK, prevalence=RARE, **goal)
    weighted = ss.evaluate(TRUTH, y_score=RISK, sample_weight=AS_IF, **goal)
    assert report["threshold"] == weighted["threshold"]
    assert report["threshold"] > ss.evaluate(TRUTH, y_score=RISK, **goal)["threshold"]
    assert report.curve("pr").precision == pytest.approx(weighted.curve("pr").precision)


def test_the_band_of_a_curve_is_the_interval_at_that_threshold():
    report = ss.evaluate(TRUTH, y_score=RISK, prevalence=RARE)
    curve = report.curve("threshold")
    (at,) = np.flatnonzero(curve.threshold == 0.5)
    for name in "precision", "recall":
        found = [curve[name + end][at] for end in ("", "_low", "_high")]
        assert found == pytest.approx(limits(report[name]))


def test_each_slice_is_at_the_prevalence_and_one_without_a_class_is_undefined():
    site = np.where((np.arange(160) < 40) & (TRUTH == 0), "clean", "mixed")
    options = {"prevalence": RARE, "metrics": "accuracy"}
    report = ss.evaluate(TRUTH, y_score=RISK, by={"site": site}, **options)
    alone = ss.evaluate(TRUTH[site == "mixed"], y_score=RISK[site == "mixed"], **options)
    assert limits(report.get("accuracy", slice={"site": "mixed"})) == limits(alone["accuracy"])
    assert isnan(report.get("accuracy", slice={"site": "clean"}))


def test_rows_in_parts_give_the_same():
    options = {"y_score": {"a": POINTS, "b": -OTHER}, "low_is_positive": True, "curves": True}
    options |= {"prevalence": RARE, "threshold": "f1", "groups": np.arange(160) // 4}
    options["metrics"] = "precision,mcc,average_precision,lift@top10%"
    expected = quietly(ss.compare, TRUTH, **options)
    with in_tiny_parts():
        assert_same(quietly(ss.compare, TRUTH, **options), expected)


def test_reports_at_different_prevalences_get_a_note():
    reports = {
        name: ss.evaluate(counts=TABLE, prevalence=p) for name, p in [("a", 0.1), ("b", 0.2)]
    }
    assert "different_prevalence" in dict(ss.compare(reports).notes)
    with refused("holds no single value of npv"):  # Its matrix would give the sample's.
        ss.compare(reports, metrics="npv")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"counts": TABLE, "prevalence": 2}, "For 2% give prevalence=0.02"),
        ({"counts": TABLE, "prevalence": 1e-300}, "at least 1e-12"),
        ({"counts": TABLE, "prevalence": 0.1, "labels": ["a", "b"]}, "Add pos_label"),
        ({"counts": np.eye(3), "prevalence": 0.1}, "among two"),
        ({"counts": [[5, 1], [0, 0]], "prevalence": 0.1}, "rows of both"),
        ({"counts": TABLE, "prevalence": 0.1, "metrics": [sk.f1_score]}, "cannot be used with a"),
        ({"y_true": TRUTH, "y_score": RISK, "low_is_positive": "no"}, "is True or False"),
    ],
)
def test_refusals(options, message):
    with refused(message):
        ss.evaluate(**options)
