"""Thresholds, calibration, partial areas and slices against R, and the clinic and fraud jobs."""

import json

import numpy as np
import pytest
from support.reports import limits, named_test, notes

import surescore as ss


def entries(shared, *quantities, method=None):
    every = json.loads((shared / "reference" / "reference.json").read_text())
    found = [each for each in every if each["quantity"] in quantities or each["method"] == method]
    assert found
    return found


def evaluate(shared, entry, **options):
    columns, path = entry["columns"], shared / "reference" / entry["data"]
    return ss.evaluate(
        columns["truth"],
        y_score=columns["score"],
        data=path,
        pos_label=entry["positive"],
        **options,
    )


def test_partial_areas(shared):
    for entry in entries(shared, "partial_auc"):
        stem = "partial_auc" if entry["method"] == "raw" else "partial_auc_standardized"
        name = f"{stem}@{entry['args']['focus']}>={entry['args']['from']}"
        # Below the diagonal pROC gives nothing, where the formula and scikit-learn give 0.4937.
        expected = (
            pytest.approx(0.4937, abs=1e-4)
            if entry["value"] is None
            else pytest.approx(entry["value"], rel=1e-9)
        )
        assert evaluate(shared, entry, metrics=name)[name] == expected, entry["id"]


def test_youdens_threshold(shared):
    for entry in entries(shared, method="youden"):
        chosen = evaluate(shared, entry, threshold="youden", metrics="threshold")["threshold"]
        name = entry["quantity"]
        if name == "threshold_midpoint":  # It classifies the rows alike.
            alike = [
                evaluate(shared, entry, threshold=each, metrics="recall").confusion()
                for each in (chosen, entry["value"])
            ]
            assert alike[0] == alike[1].tolist()
        else:
            found = (
                chosen
                if name.startswith("threshold")
                else evaluate(shared, entry, threshold=chosen, metrics=name)[name]
            )
            assert found == pytest.approx(entry["value"], rel=1e-9), entry["id"]


def test_calibration(shared):
    for entry in entries(
        shared, "calibration_slope", "calibration_intercept", method="spiegelhalter"
    ):
        report = evaluate(shared, entry, metrics=["clinical", "calibration_intercept_joint"])
        if entry["method"] == "spiegelhalter":
            test = named_test(report, "spiegelhalter")
            found = test.statistic if entry["quantity"] == "z" else test.p_value
        else:
            joint = entry["method"] == "joint_logistic" and "intercept" in entry["quantity"]
            found = report[entry["quantity"] + "_joint" * joint]
        assert found == pytest.approx(
            entry["value"], abs=entry["args"].get("abs_tol", 1e-12), rel=1e-9
        )


def check(report, table, models, slack):
    """Each row is a metric, and a value with its limits for each model and their difference."""
    for metric, *columns in table:
        places = zip(columns, [*models, models[1]], [None, None, models[0]], strict=False)
        for (value, *ends), model, versus in places:
            estimate = report.get(metric, model, versus=versus)
            assert estimate == pytest.approx(
                value, abs=6e-4 if metric.startswith("calib") else 6e-5
            ), metric
            if ends:
                assert limits(estimate) == pytest.approx(ends, abs=slack), metric


def test_the_clinic(shared):
    models = ["risk_old", "risk_new"]
    extras = ["threshold@specificity>=0.9", "sensitivity@specificity>=0.8"]
    job = {"y_score": models, "data": shared / "cases" / "clinic.csv", "pos_label": "disease"}
    job |= {"groups": "patient", "threshold": 0.2, "metrics": ["clinical", *extras]}
    report = ss.compare("outcome", by=["site", "sex"], **job)
    table = [
        (
            "observed_expected",
            (1.1515, 0.966, 1.338),
            (0.9090, 0.771, 1.050),
            (-0.2425, -0.317, -0.171),
        ),
        (
            "sensitivity@specificity>=0.9",
            (0.4695, 0.367, 0.574),
            (0.4695, 0.363, 0.594),
            (0, -0.093, 0.1),
        ),
        (extras[0], (0.322,), (0.541,)),
        (extras[1], (0.6221,), (0.7271,)),
        ("sensitivity", (0.7118, 0.627, 0.790), (0.8168, 0.750, 0.876)),
        ("specificity", (0.7281, 0.686, 0.769), (0.7259, 0.683, 0.764)),
        ("net_benefit", (0.1085, 0.071, 0.150), (0.1319, 0.091, 0.174), (0.0233, 0.007, 0.043)),
        ("calibration_slope", (1.183, 0.910, 1.457), (0.660, 0.530, 0.791)),
        ("calibration_intercept", (0.214, -0.033, 0.462), (-0.220, -0.563, 0.123)),
    ]
    check(report, table[:-2], models, slack=0.03)
    # The default allows for one more patient whose risks are all extreme, and wrong.
    check(report, table[-2:], models, slack=0.1)
    check(ss.compare("outcome", method="classic", **job), table[-2:], models, slack=0.002)
    assert report.confusion("risk_old") == [[1304, 487], [151, 373]]
    assert report.confusion("risk_new") == [[1300, 491], [96, 428]]
    assert report.get("net_benefit", "risk_new").chance == pytest.approx(0.0329, abs=5e-5)
    slices = [{"site": each} for each in ("north", "south", "rural")] + [
        {"sex": each} for each in ("F", "M", None)
    ]
    areas = [report.get("roc_auc", "risk_new", slice=each) for each in slices]
    assert areas == pytest.approx([0.8270, 0.8354, 0.9224, 0.8317, 0.8531, 0.5956], abs=5e-5)
    assert "site=rural (8) and sex=(missing) (3)" in notes(report)["slice_too_small"]
    assert not any(each["flags"] for each in report.data["slices"])
    assert "risks of risk_new are too extreme" in report.verdict


def test_the_fraud_thresholds(shared):
    models = ["champion", "challenger"]
    job = {"y_score": models, "data": shared / "cases" / "fraud.csv", "sample_weight": "weight"}
    job["tune_on"] = "split==valid"
    by_cost = ss.compare(
        "is_fraud", cost={"fp": 5, "fn": 200}, require="diff(average_precision)>=-0.02", **job
    )
    table = [
        ("threshold", (0.03161,), (0.02187,)),
        ("cost", (0.13313, 0.110, 0.158), (0.12189, 0.100, 0.146), (-0.0112, -0.0304, 0.0075)),
        ("precision", (0.1819, 0.129, 0.259), (0.1334, 0.100, 0.180)),
        ("recall", (0.7316, 0.686, 0.776), (0.8105, 0.769, 0.850)),
    ]
    check(by_cost, table, models, slack=0.004)
    assert [np.ravel(by_cost.confusion(each)).tolist() for each in models] == [
        [3971, 25, 102, 278],
        [3956, 40, 72, 308],
    ]
    assert by_cost.status == "undecided"
    for model, population in zip(models, (0.467, 0.511), strict=True):
        assert by_cost.get("average_precision", model).low < population

    by_amount = ss.compare("is_fraud", cost={"fp": 5, "fn": "amount"}, **job)
    check(
        by_amount,
        [("threshold", (0.0464,), (0.02187,)), ("cost", (0.14264,), (0.11611,))],
        models,
        0,
    )

    by_floor = ss.compare("is_fraud", threshold="precision>=0.5", **job)
    table = [
        ("threshold", (0.1613,), (0.5341,)),
        ("precision", (0.4987, 0.277, 0.787), (1, 0.414, 1)),
        ("recall", (0.5237,), (0.3474,)),
    ]
    check(by_floor, table, models, slack=0.045)
    exact = ss.compare("is_fraud", threshold="precision>=0.5", method="clopper_pearson", **job)
    check(exact, table, models, slack=0.001)
    assert [np.asarray(by_floor.confusion(each))[:, 1].tolist() for each in models] == [
        [4, 199],
        [0, 132],
    ]
    assert "floor_not_shown" in notes(by_floor)
