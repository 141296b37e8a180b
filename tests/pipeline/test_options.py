"""The metrics chosen by default, and the refusal of options that make no sense."""

import pytest
from support.samples import draw

import surescore as ss

TRUTH, ANSWERS = [0, 1, 0, 1], [0, 1, 1, 0]
LABELS = {"y_pred": ANSWERS}
RAW = {"y_score": [-2.0, 3.0, 1.5, 0.5]}


@pytest.mark.parametrize(
    ("classes", "given", "first"),
    [
        (2, "y_pred", "accuracy"),
        (4, "y_pred", "accuracy"),
        (2, "y_score", "roc_auc"),
        (4, "y_score", "roc_auc_macro"),
    ],
)
def test_six_to_eight_metrics_fit_the_input(classes, given, first):
    sample = draw(classes)
    columns = sample.predicted if given == "y_pred" else sample.scores
    for report in (
        ss.evaluate(sample.truth, **{given: columns["a"]}),
        ss.compare(sample.truth, **{given: columns}),
    ):
        assert report.settings["metrics"][0] == first
        assert 6 <= len(report.settings["metrics"]) <= 8


def test_all_is_every_metric_that_the_input_allows():
    report = ss.evaluate(counts=[[17, 3], [2, 8]], metrics="all")
    assert [name in report for name in ("lr_negative", "mutual_info", "roc_auc")] == [1, 1, 0]


def test_synonyms_are_stored_under_the_main_name():
    report = ss.evaluate(TRUTH, ANSWERS, metrics=["sensitivity", "tpr", "ppv"])
    assert [each["metric"] for each in report.to_dict()["estimates"]] == ["recall", "precision"]


@pytest.mark.parametrize(
    ("options", "cause_and_mend"),
    [
        ({**LABELS, "level": 95}, r"between 0 and 1.*level=0\.95"),
        ({**LABELS, "level": 1}, "level must be between 0 and 1"),
        ({**LABELS, "level": float("nan")}, "level must be a finite number"),
        ({**LABELS, "level": "high"}, "level must be a number"),
        ({**LABELS, "method": "wilsen"}, "'wilsen'.*Did you mean 'wilson'"),
        ({**LABELS, "resamples": 5}, "resamples must be a whole number from 100"),
        ({**LABELS, "random_state": -1}, "random_state must be a whole number"),
        ({**LABELS, "metrics": "acuracy"}, "no metric 'acuracy'.*Did you mean 'accuracy'"),
        ({**LABELS, "metrics": "mcc_macro"}, "no macro average.*Use mcc"),
        ({**LABELS, "metrics": "f0"}, "beta.*precision and recall"),
        ({**LABELS, "metrics": "top0_accuracy"}, "no metric"),
        ({**LABELS, "metrics": []}, "empty.*leave it out"),
        ({**LABELS, "metrics": [3]}, "3, which is not a name"),
        ({**LABELS, "metrics": "roc_auc"}, "needs scores.*y_score"),
        ({**LABELS, "threshold": 0.5}, "already holds labels.*y_score"),
        ({**LABELS, "groups": [1] * 4}, "same group.*leave it out"),
        ({**LABELS, "fold": [1] * 4}, "at least two.*leave out fold"),
        ({**LABELS, "fold": [1, 1, 2, 2], "method": "bootstrap"}, "share training rows.*Leave out"),
        ({**RAW, "metrics": "f1"}, "needs predicted labels.*threshold"),
        ({**RAW, "metrics": "brier"}, "needs probabilities.*logits=True"),
        ({**RAW, "threshold": float("nan")}, "threshold"),
        ({**RAW, "logits": True, "threshold": 2}, r"is a probability.*0\.8807"),
        (
            {"y_score": [[0.2, 0.3, 0.5]] * 4, "labels": [0, 1, 2], "threshold": 0.5},
            "two classes.*Leave",
        ),
    ],
)
def test_bad_options_of_evaluate(options, cause_and_mend):
    with pytest.raises(ss.InputError, match=cause_and_mend):
        ss.evaluate(TRUTH, **options)


def test_compare_needs_two_models_and_a_baseline_among_them():
    with pytest.raises(ss.InputError, match=r"one model.*evaluate"):
        ss.compare(TRUTH, {"only": ANSWERS})
    with pytest.raises(ss.InputError, match="Did you mean 'older'"):
        ss.compare(TRUTH, {"older": ANSWERS, "new": TRUTH}, baseline="oldr")
