"""The verdict says what the numbers do."""

import re

import numpy as np
import pytest
from support.reports import quietly
from support.samples import draw

import surescore as ss

TRUTH = np.arange(200) % 2


def wrong_on(*spans):
    answers = TRUTH.copy()
    for start, stop in spans:
        answers[start:stop] = 1 - TRUTH[start:stop]
    return answers


GOOD, NEAR, POOR = wrong_on((0, 20)), wrong_on((10, 36)), wrong_on((0, 70))


@pytest.mark.parametrize(
    ("table", "metric", "pattern"),
    [
        (
            [[45, 5], [5, 45]],
            "accuracy",
            r"accuracy is 0\.90 \(0\.83 to 0\.95\), better than the 0\.50",
        ),
        ([[5, 45], [45, 5]], "accuracy", r".*, worse than the 0\.50 of no skill"),
        ([[45, 5], [5, 45]], "error_rate", r"error_rate is 0\.10 .*, better than"),
        ([[26, 24], [24, 26]], "mcc", r".*: can't tell it from the 0\.00 of no skill"),
        ([[45, 5], [5, 45]], "sensitivity", r"sensitivity is 0\.90"),
        ([[45, 5], [5, 45]], "prevalence", r"prevalence is 0\.50 \([^)]*\)\.$"),
        ([[45, 0], [5, 0]], "precision", r"precision is undefined: no row was predicted 1"),
        (
            [[9, 1, 0], [5, 5, 0], [0, 3, 7]],
            "recall",
            r"recall runs from 0\.5.* for 1 to 0\.9.* for 0",
        ),
    ],
)
def test_one_model(table, metric, pattern):
    assert re.match(pattern, quietly(ss.evaluate, counts=table, metrics=metric).verdict)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("metric", "start"),
    [
        (
            "accuracy",
            "good is better than poor on accuracy: 0.900 against 0.650, a difference of +0.25",
        ),
        (
            "error_rate",
            "good is better than poor on error_rate: 0.100 against 0.350, a difference of -0.25",
        ),
    ],
)
def test_the_later_of_two_is_named_first_so_that_the_sign_is_the_tables(metric, start, order):
    answers = dict([("poor", POOR), ("good", GOOD)][::order])
    report = ss.compare(TRUTH, answers, metrics=metric)
    assert report.verdict.startswith(start if order == 1 else "poor is worse than good")
    difference = f"{report.entries[-1].estimate:+.2f}"
    assert difference in report.verdict
    assert difference in repr(report).splitlines()[-3]


@pytest.mark.parametrize("metric", ["accuracy", "f1", "mcc"])
def test_an_open_question_says_how_many_rows_would_settle_it(metric):
    """With that many, a gap of this size stands 2.8 standard errors from zero: 80% power."""
    answers = {"good": GOOD, "near": NEAR}
    verdict = ss.compare(TRUTH, answers, metrics=metric).verdict
    assert verdict.startswith(f"Can't tell whether near or good is better on {metric}")
    times = round(
        1 + int(re.search(r"About ([\d,]+) more rows", verdict)[1].replace(",", "")) / 200
    )
    larger = ss.compare(TRUTH, answers, counts=[times] * 200, metrics=metric)
    assert 0.001 < larger.get(metric, "good", "near").p_value < 0.01


def test_grouped_rows_ask_for_more_groups():
    report = ss.compare(TRUTH, {"good": GOOD, "near": NEAR}, groups=np.arange(200) // 2)
    assert "more groups would settle" in report.verdict


def test_equal_models_are_never_called_the_same():
    verdict = ss.compare(TRUTH, {"a": GOOD, "b": GOOD}).verdict
    assert verdict.startswith("Can't tell")
    assert "600 more rows would halve the interval" in verdict


def test_many_models_are_adjusted_by_holm_within_each_metric():
    report = ss.compare(
        TRUTH, {"poor": POOR, "good": GOOD, "near": NEAR}, metrics=["accuracy", "f1"]
    )
    assert re.match(
        r"good leads .* beats 1 of the 2 others; can't tell it from near", report.verdict
    )
    for metric in "accuracy", "f1":
        gaps = [each.estimate for each in report.entries if each.versus and each.metric == metric]
        gaps.sort(key=lambda gap: gap.p_value)
        assert [gap.p_adjusted / gap.p_value for gap in gaps] == pytest.approx([3, 2, 1])
        assert report.data["could_be_best"][metric] == ["good", "near"]


def test_the_adjusted_p_value_decides():
    answers = {"a": wrong_on((0, 6)), "b": TRUTH, "c": wrong_on((0, 3))}
    report = ss.compare(TRUTH, answers, metrics="accuracy", method="classic")
    gap = report.get("accuracy", "b", "a")
    assert gap.p_value < 0.05 < gap.p_adjusted
    assert {entry.outcome for entry in report.entries if entry.versus} == {"can't tell"}


def test_a_baseline_is_compared_with_each_other_model():
    answers = {"good": GOOD, "near": NEAR, "poor": POOR, "perfect": TRUTH}
    report = ss.compare(TRUTH, answers, baseline="near", metrics="accuracy")
    assert report.verdict.startswith(
        "Against near on accuracy, perfect is better; poor is worse; can't tell for good."
    )
    assert [entry.versus for entry in report.entries if entry.versus] == ["near"] * 3


def test_a_leader_that_loses_elsewhere_is_said_to():
    eager, shy = np.where(np.arange(200) < 30, 1, TRUTH), np.where(np.arange(200) < 90, 0, TRUTH)
    report = ss.compare(TRUTH, {"eager": eager, "shy": shy}, metrics=["accuracy", "specificity"])
    assert report.verdict.endswith("But eager is beaten on specificity.")


@pytest.mark.parametrize("models", [2, 3])
def test_an_undefined_difference_gives_its_reason(models):
    answers = dict([("good", GOOD), ("mute", TRUTH * 0), ("dumb", TRUTH * 0)][:models])
    verdict = quietly(ss.compare, TRUTH, answers, metrics="precision").verdict
    assert re.match("Can't tell .* undefined", verdict)


@pytest.mark.parametrize("metric", ["precision", "lr_positive"])
def test_one_model_without_a_finite_value_does_not_stop_the_verdict(metric):
    answers = {"good": GOOD, "poor": POOR, "mute": TRUTH * 0, "perfect": TRUTH}
    verdict = quietly(ss.compare, TRUTH, answers, metrics=metric).verdict
    assert "perfect" in verdict
    # An undefined difference shows nothing, so no win may be claimed from it.
    assert metric == "precision" or "beats" not in verdict


def test_a_metric_of_each_class_points_to_its_average():
    assert "such as f1_macro" in draw(4).compare(metrics="f1").verdict


def rare(rows=3000):
    random = np.random.default_rng(0)
    truth = (random.random(rows) < 0.03).astype(int)
    shared = random.normal(size=rows)
    return truth, {
        name: 1 / (1 + np.exp(4 - skill * truth - shared - random.normal(size=rows) / 3))
        for name, skill in (("champion", 1.9), ("challenger", 2.1))
    }


def test_an_undecided_gate_opens_the_verdict_and_more_rows_are_for_its_rule():
    truth, models = rare()
    options = {"y_score": models, "baseline": "champion"}
    gain = ss.compare(truth, **options).get("average_precision", "challenger", "champion")
    options["require"] = f"diff(average_precision)>={gain - 0.02:.3f}"
    report = ss.compare(truth, **options)
    assert report.verdict.startswith("The gate is undecided: diff(average_precision)")
    assert "roc_auc" not in report.verdict
    assert report.entries[report.data["rule_estimates"][0]].estimate == gain
    (more,) = re.findall(r"bout ([\d,]+) more rows", report.verdict)
    times = round(1 + int(more.replace(",", "")) / len(truth))
    statuses = [
        ss.compare(truth, **options, counts=[n] * len(truth)).status for n in (times // 5, times)
    ]
    assert statuses == ["undecided", "pass"]


def test_the_estimate_of_a_rule_on_another_metric_follows_the_decision():
    report = ss.evaluate(counts=[[90, 10], [30, 70]], metrics="f1", require="recall>=0.85")
    assert report.verdict.startswith("The gate fails on recall>=0.85. recall is 0.70 (0.6")


def test_a_note_against_the_headline_is_in_the_verdict_and_says_how_to_get_a_better_metric():
    truth, models = rare()
    report = ss.evaluate(truth, y_score=models["champion"], metrics="clinical")
    assert "positives are rare, which flatters roc_auc" in report.verdict
    assert "ask for metrics='average_precision'" in report.notes[0].text
    other = ss.evaluate(truth, y_score=models["champion"], metrics=["average_precision", "roc_auc"])
    assert "Take care" not in other.verdict


def test_a_raters_yes_or_no_is_not_said_to_lose_on_auc_without_a_warning():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=600)
    rater = (2.6 * truth + random.normal(size=600) > 1.3) * 1.0
    models = {"rater": rater, "model": 2.2 * truth + random.normal(size=600)}
    report = ss.compare(truth, y_score=models)
    assert "roc_auc is unfair to scores with only two values" in report.verdict
    floor = re.search("recall@specificity>=[.0-9]+[0-9]", dict(report.notes)["two_scores"])[0]
    fair = ss.compare(truth, y_score=models, metrics=floor)
    assert fair.get(floor, "rater") == pytest.approx(rater[truth == 1].mean())
    assert fair.get(floor, "rater") > fair.get(floor, "model")


def test_notes_come_in_order_of_harm():
    data = {"y_true": TRUTH, "y_pred": [*GOOD[:-30], *[None] * 30], "age": np.arange(200) / 2}
    data["patient"] = np.arange(200) // 4
    report = ss.evaluate(data=data, by="age", missing="drop")
    codes = [note.code for note in report.notes]
    assert codes[:2] == ["repeated_id", "dropped"]
    assert codes.index("cut_into_quartiles") > 1


def test_what_readers_took_the_wrong_way_is_spelled_out():
    random = np.random.default_rng(0)
    truth = (random.random(400) < 0.4).astype(int)
    old, new = truth * 2 + random.normal(size=(2, 400))
    floor = ss.evaluate(truth, y_score=new, threshold="recall>=0.98")
    assert "the threshold is not shown to meet its floor" in floor.verdict
    numbers = " ".join(str(ss.compare(old, {"a": new, "b": new + 1})).split())
    assert "nearest to its ideal: mean_error 0" in numbers
    assert "retraining could change the order" in numbers
    sampled = ss.evaluate(truth, y_score=new, sample_weight=np.where(truth, 1, 50))
    assert "% by weight)" in dict(sampled.notes)["rare_positives"]
