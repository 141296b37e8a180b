"""Resampling, and the user's own metric functions."""

import numpy as np
import pytest
from support.laws import assert_sound, assert_tests_match_intervals
from support.reports import limits
from support.samples import draw

import surescore as ss

QUICK = {"method": "bootstrap", "resamples": 100}


def share_right(truth, answers, sample_weight=None):
    return np.average(truth == answers, weights=sample_weight)


def test_the_seed_alone_decides_the_draws():
    first, again, other = (
        draw(2).evaluate(metrics="brier", random_state=seed, **QUICK) for seed in (0, 0, 1)
    )
    assert first == again
    assert limits(first["brier"]) != limits(other["brier"])


@pytest.mark.parametrize(("design", "metric"), [("plain", "accuracy"), ("both", "brier")])
def test_many_rows_give_about_the_textbook_interval(design, metric):
    sample = draw(2, design, rows=600)
    drawn = sample.compare(metrics=metric, method="bootstrap", resamples=500)
    textbook = sample.compare(metrics=metric, method="classic")
    assert_sound(drawn)
    assert_tests_match_intervals(drawn)
    for ours, theirs in zip(drawn.entries, textbook.entries, strict=True):
        low, high = limits(theirs.estimate)
        assert ours.estimate.method == "bootstrap"
        assert limits(ours.estimate) == pytest.approx((low, high), abs=0.12 * (high - low))


def test_huge_counts_are_resampled_without_being_written_out():
    table = np.array([[4, 1], [1, 4]]) * 10**11
    drawn = ss.evaluate(counts=table, metrics="accuracy", **QUICK)["accuracy"]
    assert drawn.high - drawn.low == pytest.approx(2 * 1.96 * 0.4e-6, rel=0.35)


def test_groups_are_drawn_whole_and_alike_for_every_model():
    rows, seen = np.arange(30), []

    def spy(truth, scores):
        seen.append(np.bincount(scores.astype(int) % 100, minlength=30).reshape(10, 3))
        return 0.0

    scores = {"a": rows * 1.0, "b": rows + 100.0}
    ss.compare(rows % 2, y_score=scores, groups=rows // 3, metrics=spy, resamples=100)
    times = np.array(seen[-200:])
    assert (times == times[:, :, :1]).all()
    assert (times.sum(axis=(1, 2)) == 30).all()
    assert (times[::2] == times[1::2]).all()
    assert len(np.unique(times, axis=0)) > 90


def test_a_function_gets_what_the_built_in_metric_does():
    report = draw(3, "both", outside=True).compare(metrics=["accuracy", share_right], **QUICK)
    for which in ("a",), ("b", "a"):
        own, built_in = (report.get(name, *which) for name in ("share_right", "accuracy"))
        assert (own, *limits(own)) == pytest.approx((built_in, *limits(built_in)))


def test_a_function_sees_the_users_labels_and_repeated_rows():
    def cats_found(truth, answers):
        return np.mean((truth == "cat") & (answers == "cat"))

    given = ["cat", "cat", "dog"], ["cat", "dog", "dog"]
    report = ss.evaluate(*given, counts=[6, 1, 3], metrics=[cats_found, "accuracy"], resamples=100)
    assert report["cats_found"] == pytest.approx(0.6)
    assert [report[name].method for name in ("cats_found", "accuracy")] == [
        "bootstrap",
        "one_more_row",
    ]


def test_functions_never_take_another_metrics_name():
    def accuracy(truth, answers):
        return 0.25

    metrics = [accuracy, "accuracy", lambda *_: 1, lambda *_: 2]
    report = ss.evaluate([0, 1], [0, 1], metrics=metrics, resamples=100)
    assert [entry.estimate for entry in report.entries] == [0.25, 1, 1, 2]
    assert len({entry.metric for entry in report.entries}) == 4


def test_a_model_does_not_differ_from_itself():
    report = draw(2).with_models(a="a", b="a").compare(metrics="f1", **QUICK)
    assert report.get("f1", "b", "a").p_value == 1


def test_a_perfect_sample_is_not_passed_off_as_certain():
    report = ss.evaluate(counts=[[4, 0], [0, 4]], metrics="accuracy", **QUICK)
    assert report["accuracy"].low < 1 or "no_width" in dict(report.notes)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda truth, answers: 1, "weights.*sample_weight"),
        (lambda truth, answers, sample_weight: truth, "returned ndarray.*one number"),
        (lambda truth, answers, sample_weight: None, "returned NoneType"),
        (lambda truth, answers, sample_weight: int("x"), "failed.*ValueError"),
    ],
)
def test_a_function_that_cannot_serve_is_refused(function, message):
    with pytest.raises(ss.InputError, match=message):
        ss.evaluate([0, 1], [0, 1], sample_weight=[1, 2], metrics=function)
