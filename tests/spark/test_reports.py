"""A Spark frame gives the report that its rows give in memory."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support.numbers import table
from support.parts import assert_same
from support.samples import AVERAGES, EVERY_METRIC, draw
from support.spark import SMALL_PARTS, agree, frame_of, on
from support.sweep import SWEEPING, in_sweep

import surescore as ss


def patients(rows=100, digits=1, seed=0):
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < 0.4).astype(int)
    logits = {"a": random.normal(size=rows) + truth, "b": random.normal(size=rows) + 2 * truth}
    return {
        "y": truth,
        **{name: (1 / (1 + np.exp(1 - z))).round(digits) for name, z in logits.items()},
        "weight": random.lognormal(0, 0.5, rows),
        "patient": np.char.add("p", random.integers(rows // 3, size=rows).astype(str)),
        "split": random.choice(["valid", "test", "test"], rows),
        "site": random.choice(["north", "south"], rows),
    }


DESIGN = {"sample_weight": "weight", "groups": "patient"}


@on("connect")
def test_every_kind_of_metric_and_the_curves(spark):
    names = "roc_auc average_precision mcc mutual_info log_loss ece recall@specificity>=0.8"
    report = agree(spark, ss.evaluate, "y", y_score="b", data=patients(), metrics=names.split())
    assert report.to_dict()["curves"]


@on("classic")
def test_a_paired_comparison_with_weights_and_groups(spark):
    names = ["roc_auc", "f1"]
    options = {"y_score": ["a", "b"], "metrics": names, "curves": False, **DESIGN}
    agree(spark, ss.compare, "y", data=patients(), **options)


def test_slices_at_a_chosen_threshold(classic):
    options = {"threshold": "f1", "tune_on": "split==valid", "metrics": "recall", "curves": False}
    agree(classic, ss.evaluate, "y", y_score="b", by="site", data=patients(), **options)


def test_numbers(classic):
    options = {"groups": "g"} if SWEEPING else {"metrics": "r2", "curves": False}
    report = agree(classic, ss.compare, "y", ["a", "b"], data=table(), **options)
    assert report.data["target"] == "numbers"


@on("connect")
def test_frames_joined_on_id(spark):
    columns, ids = patients(), np.arange(100)
    order = np.random.default_rng(0).permutation(100)
    tables = {
        "truth": {"id": ids, "y": columns["y"]},
        "old": {"id": ids[order[3:]], "answer": (columns["a"] > 0.5).astype(int)[order[3:]]},
        "new": {"id": ids[::-1], "answer": (columns["b"] > 0.5).astype(int)[::-1]},
    }

    def compare(made, **options):
        data = {name: made(table) for name, table in tables.items()}
        return ss.compare("y", "answer", data=data, id="id", metrics="accuracy", **options)

    found = compare(lambda table: frame_of(spark, table), memory_limit=SMALL_PARTS)
    assert_same(found, compare(pa.table))


@settings(max_examples=12 if SWEEPING else 2, phases=[Phase.generate])
@given(
    rows=st.integers(70, 150),
    digits=st.sampled_from([1, 0, 2, 15]),
    seed=st.integers(0, 1000),
    metric=st.sampled_from(["roc_auc", "average_precision", "mcc", "brier", "ece"]),
    design=st.sets(st.sampled_from(list(DESIGN))),
)
def test_any_rows(classic, rows, digits, seed, metric, design):
    options = {"metrics": metric, "curves": False} | {name: DESIGN[name] for name in design}
    agree(classic, ss.evaluate, "y", y_score="a", data=patients(rows, digits, seed), **options)


def test_a_function_is_refused_with_the_reason(classic):
    frame = frame_of(classic, patients())
    with pytest.raises(ss.InputError, match=r"function of your own needs all the rows.*toArrow"):
        ss.evaluate("y", y_score="a", data=frame, metrics=lambda truth, scores: 0.5)


def test_what_reaches_the_driver_does_not_grow_with_the_rows(classic, monkeypatch):
    collect, fetched = type(classic.range(1)).collect, []

    def counting(frame):
        rows = collect(frame)
        fetched[-1] += sum(40 + len(row.data) for row in rows)
        return rows

    monkeypatch.setattr(type(classic.range(1)), "collect", counting)
    for rows in 20_000, 200_000:
        fetched.append(0)
        frame = classic.range(0, rows, 1, 2).selectExpr("id % 2 AS y", "rand(1) AS score")
        # Two parts each time.
        options = {"metrics": "roc_auc", "curves": False, "memory_limit": 600 * rows}
        assert ss.evaluate("y", y_score="score", data=frame, **options)["roc_auc"].n == rows
    assert fetched[1] < 1.2 * fetched[0] < 30_000


def columns_of(sample):
    data = {"y": sample.truth, "weight": sample.weights, "patient": sample.groups}
    for name in "ab":
        data |= {f"answer_{name}": sample.predicted[name], name: sample.scores[name].tolist()}
    return {name: column for name, column in data.items() if column is not None}


@in_sweep
@pytest.mark.parametrize("classes", [2, 3])
def test_every_metric(classic, classes):
    names = [name for name in EVERY_METRIC if classes == 2 or "@" not in name]
    data = columns_of(draw(classes, rows=70, outside=True))
    agree(classic, ss.evaluate, "y", "answer_a", y_score="a", data=data, metrics=names)


@in_sweep
def test_every_metric_paired_with_weights_and_groups(classic):
    names = [name for name in EVERY_METRIC if not any(kind in name for kind in AVERAGES)]
    answers = {"y_pred": {"a": "answer_a", "b": "answer_b"}, "y_score": {"a": "a", "b": "b"}}
    data = columns_of(draw(2, "both", rows=70, outside=True))
    agree(classic, ss.compare, "y", **answers, data=data, metrics=names, **DESIGN)


@in_sweep
@pytest.mark.parametrize(
    "options",
    [{"threshold": "f1", "by": "site"}, {"cost": {"fp": 1, "fn": "weight"}}],
    ids=["cross-fitted", "cost"],
)
def test_thresholds_over_connect(connect, options):
    agree(connect, ss.compare, "y", y_score=["a", "b"], data=patients(), metrics="f1", **options)


def test_the_guides_example(classic):
    page = Path(__file__).parents[2] / "docs/guides/spark.md"
    names = {}
    exec(page.read_text().split("```python\n")[1].split("```")[0], names)
    wanted = ss.evaluate("is_fraud", y_score="risk", data=names["frame"].toArrow())
    assert_same(names["report"], wanted)


@in_sweep
@on("connect")
def test_rows_left_out_of_frames_joined_on_two_columns(spark):
    rows = patients()
    ids = {"site": rows["site"], "number": np.arange(100)}
    truth = ids | {"t": np.where(rows["a"] < 0.2, -100, rows["y"]), "split": rows["split"]}
    scores = np.where(rows["split"] == "test", rows["b"].astype(str), "timed out")
    tables = {"truth": truth, "model": ids | {"t": scores, "split": rows["split"]}}
    options = {"id": [*ids], "where": "split==test", "ignore_label": -100, "metrics": "brier"}
    wanted = ss.evaluate("truth.t", y_score="t", data=tables, **options)
    frames = {name: frame_of(spark, columns) for name, columns in tables.items()}
    assert_same(ss.evaluate("truth.t", y_score="t", data=frames, **options), wanted)
    assert all(wanted.data["left_out"].values())


@in_sweep
def test_the_top_of_the_list_at_a_prevalence(classic):
    options = {"metrics": "ks,lift@top10%", "prevalence": 0.05, "low_is_positive": True}
    agree(classic, ss.evaluate, "y", y_score="b", data=patients(), curves=False, **options)
