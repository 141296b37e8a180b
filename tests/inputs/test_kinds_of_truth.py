"""Inputs that lie between two kinds of truth, and names that have more than one meaning."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from support.parted_input import read_alike
from support.reading import refused
from support.reports import notes, quietly
from support.tables import FORMS, table_as

import surescore as ss

RANDOM = np.random.default_rng(0)
CLASSES, SCORES = RANDOM.integers(3, size=60), RANDOM.dirichlet([1, 1, 1], 60)
ONE_HOT = np.eye(3, dtype=int)[CLASSES]
evaluate = partial(quietly, ss.evaluate)


@pytest.mark.parametrize("name", ["gini", "ks", "lift", "selection_rate", "mae"])
@pytest.mark.parametrize("others", [[], ["all"]])
def test_a_function_keeps_a_name_that_was_built_in_later(name, others):
    def function(truth, scores):
        return 7 + scores.mean()

    function.__name__ = name
    report = evaluate(
        ONE_HOT[:, 0], y_score=SCORES[:, 0], metrics=[*others, function], resamples=100
    )
    assert report[name] == pytest.approx(7 + SCORES[:, 0].mean())


def test_numbers_answer_to_their_other_names():
    for name, value in ("absolute_loss", 1), ("mean_absolute_error", 1), ("mean_squared_error", 2):
        assert evaluate([3, 5], [3, 7], metrics=name)[name] == pytest.approx(value)


def test_codes_with_fractions_that_are_mostly_hit_get_a_note():
    report = evaluate([250.1, 401.9, 428.0] * 9, [250.1, 401.9, 401.1] * 9)
    assert "target='classes'" in str(notes(report)["assumed_target"])


@pytest.mark.parametrize(("least", "is_noted"), [(0.5, True), (-0.5, False)])
def test_a_placeholder_among_numbers_gets_a_note(least, is_noted):
    report = evaluate([-999, least, 2.5, 4], [1.5, 1, 2, 3])
    assert ("ignore_label=-999" in str(notes(report))) == is_noted


def test_one_hot_rows_keep_the_metrics_that_only_sets_have():
    report = evaluate(ONE_HOT, y_score=SCORES, metrics="roc_auc_samples")
    expected = sk.roc_auc_score(ONE_HOT, SCORES, average="samples")
    assert report["roc_auc_samples"] == pytest.approx(expected)


def test_reports_on_different_kinds_of_truth_are_named():
    reports = {kind: evaluate(ONE_HOT, y_score=SCORES, target=kind) for kind in ("classes", "sets")}
    assert "classes and sets" in str(notes(quietly(ss.compare, reports))["different_tasks"])


def test_python_sets_of_numbers_are_never_a_matrix():
    assert evaluate([{1, 2}, {3, 4}], [{1, 2}, [3, 5]])["f1_micro"] == 0.75
    assert (
        evaluate([{0, 1}, {0, 1}], [{0, 1}, {0, 1}]).data["class_rows"]
        == evaluate([[1, 1], [1, 1]], [[1, 1], [1, 1]]).data["class_rows"]
    )


@pytest.mark.parametrize("spell", [str, lambda row: str(row.tolist())])
def test_a_matrix_spelled_in_a_csv(spell, tmp_path):
    other = np.roll(ONE_HOT, 1, axis=0)
    columns = {"y": map(spell, ONE_HOT), "p": map(spell, other), "s": map(str, SCORES.tolist())}
    pd.DataFrame(columns).to_csv(path := tmp_path / "rows.csv")
    loss = evaluate("y", y_score="s", data=path)["log_loss"]
    assert loss == pytest.approx(sk.log_loss(CLASSES, SCORES))
    f1 = evaluate("y", "p", data=path, target="sets")["f1_micro"]
    assert f1 == pytest.approx(sk.f1_score(ONE_HOT, other, average="micro"))
    assert "looks_like_sets" in notes(evaluate("y", "p", data=path))


@pytest.mark.parametrize(
    ("truth", "answers", "words"),
    [
        ([[1, 0, 0], [0, 1, 1]], [[0, 1, 0], [0, 1]], "only 0 and 1"),
        ([["O", "O", "O", "B"]] * 10, [["O"] * 4] * 9 + [["O"]], "sequences"),
        ([[0.5, 0.2], [1.5]], [[0.4, 0.2], [1.4]], "same length"),
        (["a", "b"], [{"a": 0.9, "b": 0.1}] * 2, "y_score"),
        (["a", "b"], [[{"label": "a", "score": 0.9}]] * 2, "y_score"),
        ([1.5, 2.5], [[1.4], [2.6]], "lists"),
    ],
)
def test_lists_that_are_no_sets_are_refused(truth, answers, words):
    with refused(words):
        evaluate(pd.Series(truth), pd.Series(answers))


@pytest.mark.parametrize("end", ["\n", "\n  \n"])
def test_a_line_of_empty_sets_is_a_row(end, tmp_path):
    (path := tmp_path / "tags.csv").write_text(f"y,p\na|b,a\n,\n\nc,c\n,{end}")
    report = evaluate("y", "p", data=path, separator="|")
    assert (report.data["rows"], report["subset_accuracy"]) == (4, 0.75)
    with refused("line 5"):
        evaluate("y", "p", data=path, separator="|", labels=["a", "b"])
    path.write_text("id,y,p\n1,a|b,a\n,,\n")
    assert evaluate("y", "p", data=path, separator="|").data["rows"] == 1


def test_dicts_of_shares_may_lack_a_class_and_have_no_order():
    truth, scores = [{"b": 1}, {"b": 0.5, "a": 0.5}], {"a": 0.25, "b": 0.5, "c": 0.25}
    loss = evaluate(truth, y_score=[scores] * 2)["log_loss"]
    assert loss == pytest.approx(1.25 * np.log(2))
    ordered = evaluate(truth, y_score=[[0.25, 0.25, 0.5]] * 2, labels=["c", "a", "b"])
    assert ordered["log_loss"] == pytest.approx(float(loss))
    assert "matched_by_order" in notes(evaluate(truth, y_score=[[0.5, 0.5]] * 2))


def test_dicts_of_shares_in_a_joined_file(tmp_path):
    dicts = [dict(zip("abc", row, strict=True)) for row in SCORES.tolist()]
    tables = {
        "key": table_as("parquet", {"id": list(range(60)), "y": dicts}, tmp_path),
        "model": table_as("jsonl", {"id": list(range(60)), "y": dicts[::-1]}, tmp_path),
    }
    joined = evaluate("key.y", y_score="y", data=tables, id="id")
    assert joined["log_loss"] == pytest.approx(-(SCORES * np.log(SCORES[::-1])).sum() / 60)


@pytest.mark.parametrize("form", FORMS)
def test_one_record_a_row_in_any_table(form, tmp_path):
    truth, risk = np.where(ONE_HOT[:, 0], "yes", "no").tolist(), SCORES[:, 0].tolist()
    columns = {
        "y": truth,
        "top": [{"label": "yes" if p > 0.5 else "no", "score": max(p, 1 - p)} for p in risk],
        "all": [{"labels": ["yes", "no"], "scores": [p, 1 - p], "sequence": "x"} for p in risk],
    }
    table = table_as(form, columns, tmp_path)
    report = quietly(ss.compare, "y", y_score=["top", "all"], data=table, metrics="log_loss")
    for model in "top", "all":
        assert report.get("log_loss", model) == pytest.approx(sk.log_loss(truth, risk))
    if form == "parquet":
        read_alike("y", y_score=["top", "all"], data=table)


def test_weights_of_any_ratio():
    weights = np.exp(-400 * RANDOM.random(60))
    report = evaluate(CLASSES, CLASSES[::-1], sample_weight=weights, metrics="accuracy")
    expected = sk.accuracy_score(CLASSES, CLASSES[::-1], sample_weight=weights)
    assert report["accuracy"] == pytest.approx(expected)
    assert "tiny_weights" in notes(report)
