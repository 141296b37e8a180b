import numpy as np
import pytest
from support.reports import assert_same, figures, notes, quietly
from support.scores import groups, risks, weights

import surescore as ss
from surescore.pipeline.slices import batches, slicer

METRICS = ["roc_auc", "average_precision", "f1", "f2", "npv", "lr_positive", "accuracy", "brier"]


def of_slice(report, value):
    entries = [entry for entry in report.entries if entry.slice == (("part", value),)]
    return figures(ss.Report(verdict="", data={}, settings={}, entries=entries))


@pytest.mark.parametrize("slices", [3, 25], ids=["one by one", "all at once"])
@pytest.mark.parametrize(
    "design", [{}, {"sample_weight": weights(), "groups": groups()}], ids=["plain", "both"]
)
@pytest.mark.parametrize("positive", [0, 1])
def test_a_slice_is_what_its_rows_give_alone(slices, design, positive):
    truth, scores = risks()
    part = np.array([f"s{each}" for each in np.arange(300) % slices])
    options = {"metrics": METRICS, "pos_label": positive, "labels": [0, 1]}
    report = quietly(ss.evaluate, truth, y_score=scores, by={"part": part}, **options, **design)
    for record in report.data["slices"][:4]:
        value = record["slice"]["part"]
        own = part == value
        cut = {name: column[own] for name, column in design.items()}
        alone = quietly(ss.evaluate, truth[own], y_score=scores[own], **options, **cut)
        assert_same(of_slice(report, value), figures(alone))
        assert record["class_rows"] == alone.data["class_rows"]


def awkward_slices():
    """Of unlike sizes: some with one class, one group, equal weights, or models that agree."""
    truth, scores = risks()
    random = np.random.default_rng(0)
    part, other = np.minimum(random.geometric(0.1, 300), 24), risks(seed=0, skill=0.7)[1].round(1)
    weight = np.where(part % 3, random.uniform(0.3, 2, 300), 2)
    group = np.where(part % 4 == 1, 100 + part, random.integers(0, 25, 300))
    truth, models = truth * (part != 4), [scores, np.where(part == 2, scores, other)]
    design = {"sample_weight": weight, "groups": group, "counts": random.integers(1, 4, 300)}
    return truth, models, part.astype(str), design


@pytest.mark.parametrize(
    ("given", "options"),
    [
        ((), {"metrics": [*METRICS, "gini", "log_loss", "balanced_accuracy", "g_mean"]}),
        (("sample_weight", "groups"), {"metrics": [*METRICS, "log_loss"], "pos_label": 0}),
        (("groups", "counts"), {"metrics": ["lr_positive", "roc_auc", "mcc"], "anytime": True}),
        (("groups",), {"metrics": ["gap(f1)", "brier"], "threshold": "f1"}),
    ],
)
def test_slices_measured_together_are_as_if_measured_one_by_one(monkeypatch, given, options):
    truth, models, part, design = awkward_slices()
    options = options | {"y_score": models, "by": {"part": part}} | {k: design[k] for k in given}
    monkeypatch.setattr(batches, "_FEWEST", 2)
    sizes, measure = [], slicer.measure_batch
    monkeypatch.setattr(slicer, "measure_batch", lambda *a: sizes.append(a[-1]) or measure(*a))
    together = quietly(ss.compare, truth, **options)
    assert sum(sizes) >= 12
    monkeypatch.setattr(slicer, "fit_for_batches", lambda *_: [])
    one_by_one = quietly(ss.compare, truth, **options)
    for record in together.data["slices"]:
        value = record["slice"]["part"]
        assert_same(of_slice(together, value), of_slice(one_by_one, value))
    assert together.data["slices"] == one_by_one.data["slices"]


def test_slices_of_a_comparison_have_paired_differences():
    truth, scores = risks()
    models, part = {"a": scores, "b": risks(seed=0, skill=0.7)[1]}, np.arange(300) % 2
    report = ss.compare(truth, y_score=models, by={"part": part}, metrics="roc_auc")
    alone = ss.compare(
        truth[1::2], y_score={k: v[1::2] for k, v in models.items()}, metrics="roc_auc"
    )
    assert_same(of_slice(report, 1), figures(alone))


@pytest.mark.parametrize("slices", [4, 30])
def test_only_the_planted_slice_is_called_worse(slices):
    truth, scores = risks(200 * slices)
    part = np.arange(len(truth)) % slices
    scores = np.where(part == 2, np.random.default_rng(0).permutation(scores), scores)
    report = ss.evaluate(
        truth, y_score=scores, by={"part": part.astype(str)}, metrics=["roc_auc", "f1"]
    )
    worse = [
        each["slice"]
        for each in report.data["slices"]
        if any(f["outcome"] == "worse" for f in each["flags"])
    ]
    assert [str(each["part"]) for each in worse] == ["2"]
    assert "part=2 (roc_auc" in notes(report)["slice_worse"]


def test_the_extremes_of_many_slices_of_noise_are_not_flagged():
    truth, scores = risks(10_000)
    report = ss.evaluate(
        truth, y_score=scores, by={"part": (np.arange(10_000) % 100).astype(str)}, metrics="roc_auc"
    )
    outside = [
        e
        for e in report.entries
        if e.slice and not e.estimate.low < report["roc_auc"] < e.estimate.high
    ]
    assert outside
    assert not any(each["flags"] for each in report.data["slices"])


def test_a_slice_of_one_class_or_one_group_is_too_small_to_judge():
    truth, scores = risks()
    part = np.where(groups() == 3, "lone", np.where((truth == 0) & (scores < 0.05), None, "rest"))
    report = ss.evaluate(truth, y_score=scores, by={"part": part}, groups=groups())
    assert np.isnan(report.get("roc_auc", slice={"part": None}))
    assert "part=lone" in notes(report)["slice_is_one_group"]
    assert "part=lone" in notes(report)["slice_too_small"]
    assert "part=(missing) (0)" in notes(report)["slice_too_small"]


def test_slices_use_the_threshold_chosen_on_all_tuning_rows():
    truth, scores = risks()
    tuning, part = np.arange(300) < 100, np.arange(300) % 2
    report = ss.evaluate(truth, y_score=scores, threshold="f1", tune_on=tuning, by={"part": part})
    alone = ss.evaluate(truth[101::2], y_score=scores[101::2], threshold=report["threshold"])
    assert report.get("recall", slice={"part": 1}) == alone["recall"]


def test_slices_of_folds_are_fold_means():
    truth, scores = risks()
    fold, part = np.arange(300) % 5, np.arange(300) < 150
    report = ss.evaluate(truth, y_score=scores, fold=fold, by={"part": part}, metrics="roc_auc")
    alone = ss.evaluate(truth[part], y_score=scores[part], fold=fold[part], metrics="roc_auc")
    assert_same(of_slice(report, True), figures(alone))


def flags_on(report, value):
    (record,) = [each for each in report.data["slices"] if each["slice"] == {"part": value}]
    return {(flag["metric"], flag["outcome"]) for flag in record["flags"]}


def test_a_slice_of_negatives_is_judged_on_its_false_alarms():
    truth, scores = risks(2000)
    part = (truth == 0) & (np.arange(2000) < 400)
    metrics = ["roc_auc", "specificity"]
    report = ss.evaluate(
        truth, y_score=np.where(part, 0.9, scores), by={"part": part}, metrics=metrics
    )
    assert flags_on(report, True) == {("specificity", "worse")}
    assert "slice_base_rate" in notes(report)


def test_a_slice_of_few_rows_and_most_of_the_weight_is_flagged():
    truth, scores = risks(4000)
    part = np.arange(4000) < 150
    scores, weight = np.where(part, scores[::-1], scores), np.where(part, 500, 1)
    report = ss.evaluate(
        truth, y_score=scores, by={"part": part}, sample_weight=weight, metrics="roc_auc"
    )
    assert flags_on(report, True) == {("roc_auc", "worse")}


def test_a_miscalibrated_slice_is_flagged():
    truth, scores = risks(2000)
    part = np.arange(2000) < 600
    scores = np.where(part, scores**3, scores)
    report = ss.evaluate(truth, y_score=scores, by={"part": part}, metrics="observed_expected")
    assert flags_on(report, True) == {("observed_expected", "higher")}
