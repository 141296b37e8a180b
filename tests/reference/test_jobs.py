"""Three realistic jobs, their answers, and the wrong answers that are easy to give."""

import re

import pytest
from support.reports import limits, named_test, notes, standard_error

import surescore as ss

RISKS = ["risk_old", "risk_new"]
PAYMENTS = ["champion", "challenger"]


def shown(expected):
    return pytest.approx(expected, abs=5.1e-5)


@pytest.fixture
def clinic(shared):
    return {"data": shared / "cases" / "clinic.csv", "pos_label": "disease", "groups": "patient"}


@pytest.fixture
def fraud(shared):
    import pandas as pd

    rows = pd.read_csv(shared / "cases" / "fraud.csv")
    return {"data": rows[rows["split"] == "test"], "sample_weight": "weight"}


@pytest.fixture
def prompts(shared):
    return {"data": str(shared / "cases" / "prompts" / "*.jsonl"), "id": "id"}


def test_clinic_counts_patients_and_not_visits(clinic):
    report = ss.compare("outcome", y_score=RISKS, threshold=0.2, **clinic)
    new, gain = report.get("roc_auc", "risk_new"), report.get("roc_auc", "risk_new", "risk_old")
    assert (report.get("roc_auc", "risk_old"), new, gain) == shown((0.7986, 0.8361, 0.0374))
    assert limits(new) == pytest.approx((0.79, 0.87), abs=0.007)
    assert limits(gain) == pytest.approx((0.010, 0.067), abs=0.005)
    assert 0.005 < gain.p_value < 0.03
    assert report.verdict.startswith("risk_new is better than risk_old on roc_auc")
    assert [report.get("brier", model) for model in RISKS] == shown([0.1393, 0.1341])
    assert limits(report.get("brier", "risk_new", "risk_old")) == pytest.approx(
        (-0.021, 0.01), abs=0.003
    )
    assert limits(report.get("recall", "risk_new")) == pytest.approx((0.750, 0.876), abs=0.015)
    assert report.confusion("risk_old").labels == ["healthy", "disease"]
    assert report.confusion("risk_old") == [[1304, 487], [151, 373]]
    assert report.confusion("risk_new") == [[1300, 491], [96, 428]]
    assert (report.data["rows"], report.data["groups"]) == (2315, 500)


def test_clinic_by_obuchowskis_method(clinic):
    report = ss.compare("outcome", y_score=RISKS, metrics="roc_auc", method="classic", **clinic)
    gain = report.get("roc_auc", "risk_new", "risk_old")
    estimates = [*(report.get("roc_auc", model) for model in RISKS), gain]
    errors = [standard_error(each, 1.9647) for each in estimates]  # Student's, for 500 patients.
    assert errors == pytest.approx([0.0237, 0.0200, 0.0149], abs=1e-4)
    assert gain.p_value == pytest.approx(0.012, abs=1e-3)


def test_clinic_speaks_up_when_the_positive_class_or_the_patients_are_not_named(clinic):
    with pytest.raises(ss.InputError, match="pos_label"):
        ss.evaluate("outcome", y_score="risk_new", data=clinic["data"])
    report = ss.evaluate("outcome", y_score="risk_new", **{**clinic, "groups": None})
    assert "patient" in notes(report)["repeated_id"]


def test_fraud_release_is_undecided(fraud):
    rule = "diff(average_precision)>=-0.02"
    report = ss.compare("is_fraud", y_score=PAYMENTS, require=rule, **fraud)
    assert [report.get("average_precision", model) for model in PAYMENTS] == shown([0.5599, 0.5696])
    assert [report.get("roc_auc", model) for model in PAYMENTS] == shown([0.9821, 0.9865])
    assert report.get("average_precision", "challenger", "champion") == shown(0.0098)
    assert report.status == "undecided"
    assert "average_precision" in report.verdict
    assert "rare_positives" in notes(report)


@pytest.mark.parametrize(
    ("model", "threshold", "cells", "precision", "exact_limits"),
    [
        ("champion", 0.03161, [3971, 25, 102, 278], 0.1819, (0.129, 0.259)),
        ("challenger", 0.02187, [3956, 40, 72, 308], 0.1334, (0.100, 0.180)),
        ("champion", 0.1613, [3992, 4, 181, 199], 0.4987, (0.277, 0.787)),
        ("challenger", 0.5341, [3996, 0, 248, 132], 1.0, (0.414, 1.0)),
    ],
)
def test_fraud_precision_rests_on_the_sampled_negatives(
    fraud, model, threshold, cells, precision, exact_limits
):
    options = {"y_score": model, "threshold": threshold, "metrics": "precision", **fraud}
    report = ss.evaluate("is_fraud", method="clopper_pearson", **options)
    assert report.confusion().ravel().tolist() == cells
    assert report["precision"] == shown(precision)
    assert limits(report["precision"]) == pytest.approx(exact_limits, abs=5.1e-4)
    for method in "auto", "classic":
        assert ss.evaluate("is_fraud", method=method, **options)["precision"].low < 0.5


def test_prompts_by_the_textbook(prompts):
    report = ss.compare("label", "output", method="classic", **prompts)
    expected = {
        "rubric": (257, 0.812, 0.892, 0.8302, [0, 0, 74, 1]),
        "few_shot": (245, 0.769, 0.856, 0.8074, [2, 0, 9, 4]),
        "reasoning": (232, 0.723, 0.817, 0.7832, [30, 0, 10, 3]),
        "persona": (211, 0.649, 0.752, 0.6863, [3, 3, 33, 13]),
        "zero_shot": (204, 0.625, 0.730, 0.6436, [0, 0, 13, 8]),
    }
    for model, (right, low, high, f1, audit) in expected.items():
        assert report.get("accuracy", model) == pytest.approx(right / 300)
        assert limits(report.get("accuracy", model)) == pytest.approx((low, high), abs=5.1e-4)
        assert report.get("f1_macro", model) == shown(f1)
        counted = report.data["audit"][model]
        assert [counted[kind] for kind in ("missing", "repeated", "tidied", "invalid")] == audit
    for model, p_values in ("few_shot", (0.1189, 0.2951)), ("reasoning", (0.0005, 0.0024)):
        lead = report.get("accuracy", "rubric", model)
        assert (lead.p_value, lead.p_adjusted) == shown(p_values)
    cochran = named_test(report, "cochran_q")
    assert (cochran.statistic, cochran.df) == pytest.approx((66.94, 4), abs=0.005)


def test_prompts_verdict_names_the_leader_its_rival_and_the_rows_needed(prompts):
    report = ss.compare("label", "output", **prompts)
    assert report.verdict.startswith("rubric leads on accuracy")
    assert "beats 3 of the 4 others; can't tell it from few_shot" in report.verdict
    assert report.data["could_be_best"]["accuracy"] == ["rubric", "few_shot"]
    assert 480 <= int(re.search(r"About (\d+) more rows", report.verdict)[1]) <= 620


def test_two_folders_of_a_harness(shared):
    right = {"6b_verification": (20, 22), "175b_finetuning": (18, 20)}
    folders = [shared / "cases" / "lm_eval" / model for model in right]
    report = ss.means(data=folders, where="filter==flexible-extract", by="task")
    for model, counts in right.items():
        found = [report.get("mean", model, slice={"task": task}) for task in ("gsm_a", "gsm_b")]
        assert found == pytest.approx([count / 60 for count in counts])
    with pytest.raises(ss.InputError, match="'strict-match' and 'flexible-extract'"):
        ss.means(data=folders)
