from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import softmax
from sklearn import metrics as sk
from support import parts
from support.laws import assert_sound, assert_tests_match_intervals
from support.reading import read_dataset, refused
from support.reports import assert_same, figures, notes, quietly
from support.sweep import swept
from support.tables import table_as

import surescore as ss

evaluate, compare = partial(quietly, ss.evaluate), partial(quietly, ss.compare)
RANDOM = np.random.default_rng(0)
SHARES = RANDOM.dirichlet([1, 1, 2], 60)
LOGITS = np.log(SHARES) + RANDOM.normal(size=(2, 60, 3))
SCORES, OTHERS = softmax(LOGITS, axis=2)
CLASSES, WEIGHTS = SHARES.argmax(axis=1), RANDOM.lognormal(0, 0.5, 60)
ONE_HOT = np.eye(3)[CLASSES]
LOSSES = ["log_loss", "kl_divergence", "brier", "absolute_loss"]


def test_the_dog_of_the_lecture():
    report = evaluate([[1, 0, 0]], y_score=[[0.7, 0.2, 0.1]])
    assert (report["log_loss"], report.data["target"]) == (pytest.approx(-np.log(0.7)), "classes")


@pytest.mark.parametrize("width", [2, 3])
def test_one_hot_rows_are_classes_and_answer_to_the_names_of_sets(width):
    truth, scores = CLASSES % width, softmax(LOGITS[0, :, :width], axis=1)
    report = evaluate(np.eye(width)[truth], y_score=scores, require="f1_samples>=0")
    plain = figures(evaluate(truth, y_score=scores))
    assert_same({key: figures(report)[key] for key in plain}, plain)
    said = scores.argmax(axis=1)
    for name in "subset_accuracy", "f1_micro", "f1_samples":
        assert report[name] == pytest.approx(sk.accuracy_score(truth, said))
    assert report["hamming_loss"] == pytest.approx(sk.hamming_loss(truth, said))
    assert report["roc_auc_macro"] == pytest.approx(sk.roc_auc_score(np.eye(width)[truth], scores))
    assert report.get("f1", label=1) == pytest.approx(sk.f1_score(truth, said, average=None)[1])


@pytest.mark.parametrize(
    ("answers", "target"),
    [
        ({"y_score": SCORES.round(2)}, "classes"),
        ({"y_pred": CLASSES}, "classes"),
        ({"y_score": LOGITS[0], "logits": True, "target": "classes"}, "classes"),
        ({"y_pred": ONE_HOT[::-1], "target": "classes"}, "classes"),
        ({"y_pred": ONE_HOT[::-1]}, "sets"),
        ({"y_score": SCORES / 2}, "sets"),
        ({"y_score": SCORES, "threshold": 0.3}, "sets"),
        ({"y_score": LOGITS[0], "logits": True}, "sets"),
        ({"y_score": SCORES, "target": "sets"}, "sets"),
    ],
)
def test_what_one_hot_rows_are_taken_for(answers, target):
    assert evaluate(ONE_HOT, metrics="f1_macro", **answers).data["target"] == target


@pytest.mark.parametrize(
    ("truth", "scores", "options"),
    [
        ([0, 0, 0], [0.2, 0.3, 0.5], {"sample_weight": [1] * 60 + [0]}),
        ([1, 0, 0], [0, 0, 0], {"counts": [1] * 60 + [0]}),
        ([0.5, 0.5, 0], [0.2, 0.3, 0.5], {"sample_weight": [1] * 60 + [0]}),
        ([0, 0, 0], [np.nan] * 3, {"missing": "drop"}),
    ],
)
def test_a_row_that_does_not_count_has_no_say_in_the_kind_of_truth(truth, scores, options):
    report = evaluate(np.vstack([ONE_HOT, truth]), y_score=np.vstack([SCORES, scores]), **options)
    assert report.data["target"] == "classes"
    assert report["log_loss"] == pytest.approx(sk.log_loss(CLASSES, SCORES))


def losses(shares, scores):
    divergence = stats.entropy(shares, scores, axis=1)
    return {
        "log_loss": divergence + stats.entropy(shares, axis=1),
        "kl_divergence": divergence,
        "brier": np.square(scores - shares).sum(axis=1),
        "absolute_loss": np.abs(scores - shares).sum(axis=1) / 2,
    }


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("answers", [{"y_score": SCORES}, {"y_score": LOGITS[0], "logits": True}])
def test_losses_and_their_values_without_skill(answers, weights):
    report, mean = (
        evaluate(SHARES, sample_weight=weights, **answers),
        partial(np.average, weights=weights),
    )
    usual = losses(SHARES, np.tile(mean(SHARES, 0), (60, 1)))
    for name, values in losses(SHARES, SCORES).items():
        assert (report[name], report[name].chance) == pytest.approx(
            (mean(values), mean(usual[name]))
        )
    assert report["accuracy"] == pytest.approx(mean(SCORES.argmax(axis=1) == CLASSES))
    assert "For accuracy" in notes(report)["likeliest_class"]
    assert "Distributions over 3 classes" in str(report)


def test_the_classic_test_is_the_paired_t():
    report = compare(SHARES, y_score={"a": SCORES, "b": OTHERS}, method="classic")
    for name in LOSSES:
        wanted = stats.ttest_rel(losses(SHARES, OTHERS)[name], losses(SHARES, SCORES)[name])
        assert report.get(name, "b", versus="a").p_value == pytest.approx(wanted.pvalue)


def test_one_hot_shares_lose_what_classes_do():
    shares = evaluate(ONE_HOT, y_score=SCORES, target="distributions")
    classes = evaluate(CLASSES, y_score=SCORES, metrics=LOSSES)
    for name in LOSSES:
        assert shares[name] == pytest.approx(classes[name])
        assert shares[name].chance == pytest.approx(classes[name].chance)


@pytest.mark.parametrize("options", [{}, {"pos_label": "spam"}, {"labels": ["yes", "no"]}])
def test_one_column_is_the_positive_classes_share(options):
    share, score = SHARES[:, 0], SCORES[:, 0]
    report = evaluate(share, y_score=score, target="distributions", **options)
    both = sk.log_loss([1] * 60 + [0] * 60, [*score, *score], sample_weight=[*share, *1 - share])
    assert report["log_loss"] == pytest.approx(both)
    assert report["brier"] == pytest.approx(sk.mean_squared_error(share, score))
    assert report["absolute_loss"] == pytest.approx(sk.mean_absolute_error(share, score))
    for code in 0, 1:  # The same class, as one column of a matrix.
        matrix = np.roll(SHARES, code, axis=1)
        merged = evaluate(matrix, y_score=score, pos_label=code)
        assert [merged[name] for name in LOSSES] == pytest.approx([report[n] for n in LOSSES])


def test_votes_in_named_columns_and_in_dicts():
    votes, scores = [[3, 1], [0, 5], [1, 1]], [[0.6, 0.4], [0.2, 0.8], [0.0, 1.0]]
    named = pd.DataFrame(scores, columns=["p_cat", "p_dog"])[["p_dog", "p_cat"]]
    as_dicts = [{"dog": 1, "cat": 3}, {"dog": 5}, {"cat": 1, "dog": 1}]
    for truth in pd.DataFrame(votes, columns=["cat", "dog"]), as_dicts:
        report = evaluate(truth, y_score=named, target="distributions")
        assert report["absolute_loss"] == pytest.approx((0.15 + 0.2 + 0.5) / 3)
        assert "In 1 row that is a tie" in notes(report)["likeliest_class"]
        assert "In 1 row" in notes(report)["zero_probability"]


@pytest.mark.parametrize("form", ["parquet", *swept("jsonl", "lazy", "duckdb")])
def test_lists_of_shares_in_parts(form, tmp_path):
    columns = {"y": [None, *SHARES[1:].tolist()], "a": SCORES.tolist(), "b": OTHERS.tolist()}
    columns |= {"w": WEIGHTS.tolist(), "g": [at // 2 for at in range(60)], "site": ["n", "s"] * 30}
    options = {"sample_weight": "w", "groups": "g", "by": "site", "missing": "drop"}
    options |= {"y_score": ["a", "b"], "data": table_as(form, columns, tmp_path), "curves": False}
    whole = compare("y", **options)
    wanted = np.average(losses(SHARES, SCORES)["brier"][1:], weights=WEIGHTS[1:])
    assert (whole.get("brier", "a"), whole.data["dropped"]) == (pytest.approx(wanted), 1)
    assert_sound(whole)
    assert_tests_match_intervals(whole)
    parts.assert_same(compare("y", memory_limit="30KB", **options), whole)
    with refused("needs all the rows at once"):
        compare("y", memory_limit="30KB", method="bootstrap", **options)


def test_a_row_far_out_is_noted():
    assert "heavy_tailed_loss" not in notes(evaluate(SHARES, y_score=(SHARES + 1) / 4))
    far = np.vstack([[1e-9, 1e-9, 1], SCORES[1:]])
    assert "heavy_tailed_loss" in notes(evaluate(SHARES, y_score=far))


def test_calibration_is_not_judged_by_the_likeliest_class():
    assert "calibration" not in {curve.kind for curve in evaluate(SHARES, y_score=SCORES).curves}
    with refused("ece needs each row's class"):
        ss.evaluate(SHARES, y_score=SCORES, metrics="ece")


@pytest.mark.parametrize(
    ("truth", "options", "fragments"),
    [
        (SHARES * 0.5, {}, ["target='distributions'"]),
        (SHARES, {"target": "classes"}, ["0 or 1", "target='distributions'"]),
        (SHARES > 0.2, {"target": "classes"}, ["exactly one 1", "target='sets'"]),
        (SHARES - 0.1, {"target": "distributions"}, ["negative"]),
        (SHARES > 0.6, {"target": "distributions"}, ["all zeros"]),
        (SHARES[:, 0] * 5, {"target": "distributions"}, ["from 0 to 1"]),
        (SHARES, {"y_pred": SCORES}, ["Pass scores as y_score"]),
        (SHARES, {"ignore_label": 0}, ["ignore_label"]),
    ],
)
def test_bad_input(truth, options, fragments):
    with refused(*fragments):
        read_dataset(truth, y_score=SCORES, **options)


def test_an_accumulator_refuses_shares_and_lists_by_name():
    with refused("y_true holds shares", "Accumulator"):
        ss.Accumulator().update(SHARES, y_score=SCORES)
    with refused("y_true holds lists", "Accumulator"):
        ss.Accumulator().update([{"a"}, set()], [{"a"}, {"b"}])


def test_each_of_two_one_hot_columns_keeps_values_of_its_own():
    truth, risk = np.array([0, 0, 0, 1, 1, 0]), np.array([0.1, 0.6, 0.3, 0.8, 0.4, 0.7])
    scores = np.column_stack([1 - risk, risk])
    report = ss.evaluate(np.eye(2)[truth], y_score=scores, metrics=["f1", "average_precision"])
    for label, own in enumerate(scores.T):
        assert report.get("f1", label=label) == pytest.approx(
            sk.f1_score(truth == label, own > 0.5)
        )
        expected = sk.average_precision_score(truth == label, own)
        assert report.get("average_precision", label=label) == pytest.approx(expected)


def test_a_one_hot_truth_is_compared_with_a_list_of_models_that_each_give_a_class():
    report = ss.compare(ONE_HOT, [CLASSES, CLASSES[::-1]], metrics="accuracy")
    assert report.get("accuracy", "model_2") == pytest.approx(np.mean(CLASSES[::-1] == CLASSES))
