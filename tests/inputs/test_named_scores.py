from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics as sk
from support import parts
from support.reading import notes, read_dataset, refused, scores
from support.reports import quietly
from support.tables import FORMS, table_as

import surescore as ss

RANDOM = np.random.default_rng(0)
NAMES = ["bird", "cat", "dog"]
SCORES = RANDOM.dirichlet([1, 1, 1], 60)
TRUTH = [NAMES[RANDOM.choice(3, p=row)] for row in SCORES]
PAIRS = [sorted(zip(NAMES, row, strict=True), key=lambda p: -p[1]) for row in SCORES.tolist()]
"""Best first, as a pipeline gives them."""


def records(pairs, keys=("label", "score")):
    return [[dict(zip(keys, pair, strict=True)) for pair in row] for row in pairs]


DICTS, RECORDS = list(map(dict, PAIRS)), records(PAIRS)
evaluate = partial(quietly, ss.evaluate)


@pytest.mark.parametrize(
    "given",
    [
        DICTS,
        RECORDS,
        PAIRS,
        records([[pair[::-1] for pair in row] for row in PAIRS], ("p", "animal")),
        [{"labels": list(row), "scores": list(row.values()), "sequence": ""} for row in DICTS],
        pl.Series(DICTS),
        pl.Series(RECORDS),
        pa.array(DICTS),
        pa.array(PAIRS, pa.map_(pa.string(), pa.float64())),
    ],
)
def test_any_container(given):
    dataset = read_dataset(TRUTH, y_score=given)
    assert (scores(dataset), notes(dataset)) == (SCORES.tolist(), {})


@pytest.mark.parametrize("cells", [DICTS, RECORDS], ids=["dicts", "records"])
@pytest.mark.parametrize("form", FORMS)
def test_any_table_with_a_missing_row(form, cells, tmp_path):
    data = table_as(form, {"y": TRUTH, "out": [None, *cells[1:]]}, tmp_path)
    report = evaluate("y", y_score="out", data=data, missing="drop", metrics="log_loss")
    assert report["log_loss"] == pytest.approx(sk.log_loss(TRUTH[1:], SCORES[1:]))
    assert report.entries[0].model == "out"


MAPS = pa.array([row[:2] for row in PAIRS], pa.map_(pa.string(), pa.float64()))
TOP_TWO = [row[:2] for row in RECORDS]


@pytest.mark.parametrize(
    ("form", "cells"),
    [("parquet", MAPS), ("jsonl", [dict(row[:2]) for row in PAIRS]), ("lazy", TOP_TWO)],
)
def test_joined_and_in_parts(form, cells, tmp_path):
    gold = table_as("parquet", {"id": list(range(60))[::-1], "y": TRUTH[::-1]}, tmp_path)
    data = {"gold": gold, "model": table_as(form, {"id": list(range(60)), "out": cells}, tmp_path)}
    run = partial(evaluate, "y", y_score="out", data=data, id="id", metrics="brier")
    assert run()["brier"] == pytest.approx(sk.brier_score_loss(TRUTH, SCORES))
    parts.assert_same(run(memory_limit="10KB"), run())
    with refused("needs all the rows at once"):
        run(memory_limit="10KB", method="bootstrap")


def test_the_one_class_left_out_gets_the_rest():
    top = [{"label": "POSITIVE", "score": 0.75}, {"label": "NEGATIVE", "score": 0.875}]
    dataset = read_dataset(["positive", "negative"], y_score=top)
    assert scores(dataset) == [0.75, 0.125]
    assert "the rest" in notes(dataset)["absent_scores"]
    only = read_dataset(["ham", "spam"], y_score=[{"ham": 0.75}, {"ham": 0.25}], pos_label="spam")
    assert scores(only) == [0.25, 0.75]


def test_the_top_few_give_labels_but_no_losses():
    top = [row[:1] for row in RECORDS]
    report = evaluate(TRUTH, y_score=top, metrics="accuracy")
    assert report["accuracy"] == pytest.approx(sk.top_k_accuracy_score(TRUTH, SCORES, k=1))
    assert "taken as 0" in dict(report.notes)["absent_scores"]
    for metrics in None, "log_loss":
        with refused("do not sum to 1", "top_k=None"):
            ss.evaluate(TRUTH, y_score=top, metrics=metrics)


def test_numbered_names_and_a_class_that_is_never_true():
    given = [{"LABEL_2": 0.5, "LABEL_0": 0.125, "LABEL_1": 0.375}] * 2
    dataset = read_dataset([0, 1], y_score=given)
    assert (dataset.classes, scores(dataset)[0]) == ((0, 1, 2), [0.125, 0.375, 0.5])


def test_float32_scores_reach_their_threshold():
    given = [{"yes": float(p), "no": float(1 - p)} for p in np.float32([0.7, 0.2])]
    assert evaluate(["yes", "no"], y_score=given, threshold=0.7, metrics="recall")["recall"] == 1


@pytest.mark.parametrize(
    ("truth", "given", "fragments"),
    [
        ([0, 1], [{"ham": 0.5, "spam": 0.5}] * 2, ["named 'ham' and 'spam'", "0 and 1"]),
        (np.eye(2), [{"ham": 0.5, "spam": 0.5}] * 2, ["named 'ham' and 'spam'", "0 and 1"]),
        ([0, 1], [{"ham": 0.5}] * 2, ["names only 'ham'"]),
        ([0, 1], [{0: 1.0}, 0.5], ["0.5 at row 1", "each class once"]),
        ([0, 1], [{0: 1.0}, {0: "high"}], ["at row 1"]),
        ([0, 1], records([[(0, 0.5), (0, 0.5)]] * 2), ["at row 0", "each class once"]),
        ([0, 1], [[{"a": 0.5, "b": 0.5}]] * 2, ["at row 0"]),
        ([0, 1], [{0: -0.1}, {1: -0.2, 2: -3}], ["Only probabilities", "top_k=None"]),
        ([0, 1], [{0: 0.5, 1: 0.5}, {}], ["missing value at row 1"]),
        ([0, 1], [{}, {}], ["names no class"]),
    ],
)
def test_bad_input(truth, given, fragments):
    with refused(*fragments):
        read_dataset(truth, y_score=given)
