"""A long table gives the report of the wide one, in memory and in parts."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.parted_input import read_alike, refused_alike
from support.reading import refused
from support.reports import assert_same, limits, quietly

import surescore as ss

ITEMS = 40
_random = np.random.default_rng(0)
WIDE = pd.DataFrame(
    {
        "task": np.repeat(["maths", "code"], ITEMS // 2),
        "item": np.tile(np.arange(ITEMS // 2), 2),
        "question": [f"q{at}" for at in range(ITEMS)],
        "label": np.arange(ITEMS) % 2,
        "old": _random.random(ITEMS).round(3),
        "new": _random.random(ITEMS).round(3),
    }
)
LONG = WIDE.melt(["task", "item", "question", "label"], var_name="system", value_name="score")
JOIN = {"model": "system", "id": ["task", "item"]}
SIZES = pytest.mark.parametrize("size", [{}, {"memory_limit": "12KB"}], ids=["memory", "parts"])


@pytest.fixture(autouse=True)
def save(tmp_path, monkeypatch):
    def saved(frame, name="long.csv"):
        Path(name).parent.mkdir(exist_ok=True)
        frame.to_csv(name, index=False)
        return name

    monkeypatch.chdir(tmp_path)
    return saved


def figures(report):
    return {
        (each.metric, each.model, each.versus, each.slice): (each.estimate, *limits(each.estimate))
        for each in report.entries
    }


def codes(report):
    return {note.code for note in report.notes}


@SIZES
def test_compare_and_means_equal_the_wide_table(size, save):
    shuffled = save(pd.concat([LONG[:1], LONG[1:].sample(frac=1, random_state=0)]))
    options = {"by": "task", "metrics": "roc_auc,f1"}
    long = quietly(ss.compare, "label", y_score="score", data=shuffled, **JOIN, **options, **size)
    wide = quietly(ss.compare, "label", y_score=["old", "new"], data=WIDE, **options)
    assert_same(figures(long), figures(wide), 1e-9)
    long = ss.means("score", data=shuffled, by="task", **JOIN, **size)
    assert_same(figures(long), figures(ss.means(["old", "new"], data=WIDE, by="task")), 1e-9)
    assert long.data["models"] == ["old", "new"]
    assert "repeated_id" not in codes(long)


def test_the_hint_at_groups_looks_at_one_row_an_item():
    paired_up = LONG.assign(question=LONG["item"])
    assert "repeated_id" in codes(ss.means("score", data=paired_up, **JOIN))


def test_the_audit_counts_what_a_model_skipped_or_repeated(save):
    answers = LONG.assign(said=LONG["label"]).drop(columns="score")
    path = save(pd.concat([answers[3:], answers[-2:]]))
    dataset = read_alike("label", "said", data=path, **JOIN)
    assert [model.name for model in dataset.models] == ["old", "new"]
    assert [(a["missing"], a["repeated"]) for a in dataset.audit.values()] == [(3, 0), (0, 2)]
    report = ss.compare("label", "said", data=path, **JOIN, metrics="accuracy")
    assert report.get("accuracy", "old") == pytest.approx(37 / 40)


def test_sets_and_class_probabilities(save):
    frame = LONG.assign(y_a=LONG["label"], y_b=1, p_0=1 - LONG["score"], p_1=LONG["score"])
    old = frame[frame["system"] == "old"]
    for truth, metric in ("label", "log_loss"), ("y_*", "brier"):
        given = {"y_score": "p_*", "metrics": metric}
        long = ss.compare(truth, data=frame, **JOIN, **given)
        assert long.get(metric, "old") == pytest.approx(
            ss.evaluate(truth, data=old, **given)[metric]
        )


@SIZES
def test_numbers_and_sets_in_text(size, save):
    frame = LONG.assign(price=LONG["item"] / 7, tags=np.tile(["a b", "b", "c", "a c"], 20))
    frame["said"] = np.where(frame["score"] > 0.4, frame["tags"], "b d")
    path, new = save(frame), frame[frame["system"] == "new"]
    for given, metric in (("price", "score"), "mae"), (("tags", "said"), "f1_micro"):
        options = {"metrics": metric} | ({"separator": " "} if "tags" in given else {})
        long = ss.compare(*given, data=path, **JOIN, **options, **size)
        assert long.get(metric, "new") == pytest.approx(
            ss.evaluate(*given, data=new, **options)[metric]
        )


def test_files_that_name_their_model_are_stacked_and_others_joined(save):
    gold = save(WIDE[["task", "item", "label"]].assign(system="gold"), "gold.csv")
    answers = LONG.drop(columns="label")
    files = [save(own, f"{s}/{t}.csv") for (s, t), own in answers.groupby(["system", "task"])]
    expected = figures(ss.compare("label", y_score=["new", "old"], data=WIDE))
    for model in "system", "_folder":
        found = ss.compare("label", y_score="score", data=[gold, *files], **JOIN | {"model": model})
        assert_same(figures(found), expected, 1e-9)


def test_evaluate_takes_the_model_that_where_leaves():
    report = ss.evaluate("label", y_score="score", data=LONG, where="system==new", **JOIN)
    assert report["brier"] == pytest.approx(((WIDE["new"] - WIDE["label"]) ** 2).mean())
    assert report.data["left_out"] == {"where": ITEMS}
    with refused("2 models", "'old' and 'new'", "compare", "where"):
        ss.evaluate("label", y_score="score", data=LONG, **JOIN)


def test_a_repeated_id_is_refused_with_the_columns_that_tell_its_rows_apart(save):
    path = save(pd.concat([LONG.assign(filter=f) for f in ("strict-match", "flexible-extract")]))
    said = refused_alike("label", y_score="score", data=path, **JOIN)
    assert "in model 'old', as at line 2 of long.csv and at line 82 of long.csv" in said
    assert "'filter' (with 'flexible-extract' and 'strict-match')" in said
    assert "where='filter==flexible-extract'" in said
    assert "attempt" not in said
    with refused("'task' (with 'code' and 'maths')", "add the column to id", "attempt='task'"):
        ss.means("score", data=LONG, model="system", id="item")
    with refused("If they are different models, give model='system'"):
        ss.means("score", data=LONG, id="question")
    read_alike("label", y_score="score", data=path, where="filter==strict-match", **JOIN)


def test_rows_that_differ_only_in_their_answer_are_refused():
    with refused("two different values of score"):
        ss.means("score", data=pd.concat([LONG, LONG[:1].assign(score=0.5)]), **JOIN)


@SIZES
def test_separate_samples_need_no_id(size, save):
    path, options = save(LONG[7:]), {"paired": False, "model": "system", "by": "task"}
    apart = ss.means({"old": WIDE["old"][7:].values, "new": WIDE["new"].values}, paired=False)
    for id in None, JOIN["id"]:
        report = ss.means("score", data=path, id=id, **options, **size)
        whole = {key: each for key, each in figures(report).items() if key in figures(apart)}
        assert_same(whole, figures(apart), 1e-9)
        assert report.get("mean", "old", slice={"task": "maths"}).n == 13


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {"id": None}, "model cannot be used without id"),
        ({}, {"model": "sistem"}, "Did you mean 'system'"),
        ({}, {"by": "system"}, "'system' is given as model, so it differs within an id"),
        ({}, {"model": ["a", "b"]}, "model must be a column's name"),
        ({"system": [None, *LONG["system"][1:]]}, {}, "'system' is empty at row 0"),
        ({"label": np.arange(80) // 40}, {}, "two different values of label"),
    ],
)
def test_bad_input(changes, options, message):
    with refused(message):
        ss.compare("label", y_score="score", data=LONG.assign(**changes), **JOIN | options)
