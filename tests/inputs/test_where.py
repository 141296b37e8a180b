"""`where` and `ignore_label` give the report of the rows that are left, and count the others."""

import pickle

import numpy as np
import pandas as pd
import pytest
from support.parts import differences
from support.reading import refused
from support.reports import quietly

import surescore as ss
from surescore.cli import main

PARTS = {"memory_limit": "12KB"}


def table(rows=90):
    random = np.random.default_rng(0)
    truth = random.integers(2, size=rows)
    scores = {name: (0.3 * truth + 0.7 * random.random(rows)).round(3) for name in "ab"}
    split = np.resize(["test", "train", "test"], rows)
    return pd.DataFrame({"y": truth, **scores, "split": split, "g": np.arange(rows) // 4})


def spoiled(frame):
    """With nothing usable in the training rows."""
    frame, bad = frame.astype({"y": object, "a": object}), frame["split"] == "train"
    frame.loc[bad, ["y", "a", "b", "g"]] = ["unknown", "timed out", np.inf, np.nan]
    return frame


def assert_same_estimates(found, wanted):
    assert not list(differences(found.to_dict()["estimates"], wanted.to_dict()["estimates"]))
    assert [note.code for note in found.notes] == [note.code for note in wanted.notes]


@pytest.mark.parametrize("source", ["frame", "arrays", "csv", "csv in parts", "jsonl"])
def test_rows_left_out_need_not_be_valid(source, tmp_path):
    clean, options = table(), {"metrics": ["roc_auc", "f1"]}
    test, frame = clean.query("split == 'test'"), spoiled(clean)
    wanted = quietly(ss.compare, "y", y_score=["a", "b"], groups="g", data=test, **options)
    if source == "arrays":
        options |= {"y_score": {name: frame[name] for name in "ab"}, "groups": frame["g"]}
        found = ss.compare(frame["y"], where=frame["split"] == "test", **options)
    else:
        frame.to_csv(tmp_path / "t.csv", index=False)
        frame.replace(np.inf, 7).to_json(tmp_path / "t.jsonl", orient="records", lines=True)
        data = frame if source == "frame" else tmp_path / f"t.{source.split()[0]}"
        options |= {"data": data, "where": "split==test"} | (PARTS if "parts" in source else {})
        found = ss.compare("y", y_score=["a", "b"], groups="g", **options)
    assert_same_estimates(found, wanted)
    assert (found.data["rows"], found.data["left_out"]) == (60, {"where": 30})


@pytest.mark.parametrize("options", [{}, PARTS])
def test_a_row_that_is_kept_is_refused_by_its_own_line(options, tmp_path):
    frame = spoiled(table())
    frame.loc[5, "a"] = "oops"
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    with refused("'oops'", "line 7"):
        ss.evaluate("y", y_score="a", data=path, where="split==test", **options)


def test_conditions_must_all_hold_and_the_heading_counts_the_rest(tmp_path):
    frame = table().assign(ok=lambda own: own["g"] > 4)
    found = ss.means(["a", "b"], data=frame, where=["split != train", "ok"])
    assert_same_estimates(found, ss.means(["a", "b"], data=frame.query("split != 'train' and ok")))
    found.save(tmp_path / "r.json")
    heading = " ".join(str(ss.load(tmp_path / "r.json")).split())
    assert "47 rows. Where split != train and ok: 43 other rows left out." in heading


def test_rows_left_out_count_as_many_as_they_stand_for():
    data = {"y": [0, 1, 1, -100], "p": [0, 1, 0, 0], "n": [5, 6, 7, 8], "s": list("aaba")}
    found = quietly(ss.evaluate, "y", "p", data=data, counts="n", where="s==a", ignore_label=-100)
    assert (found.data["rows"], found.data["left_out"]) == (11, {"where": 7, "ignore_label": 8})


@pytest.mark.parametrize(
    ("where", "fragments"),
    [
        ("split==tset", ["keeps no row", "Did you mean 'test'"]),
        (["split==test", "split==train"], ["all its conditions"]),
        ("g>3", ["is not a column, == or !="]),
        ("split", ["not true and false", "where='split==train'"]),
        ({"split": "test"}, ["not a dict"]),
        ([True, False], ["90 rows", "where has 2"]),
        ([True] * 89 + [None], ["neither true nor false at row 89"]),
    ],
)
def test_bad_conditions(where, fragments):
    with refused(*fragments):
        ss.evaluate("y", y_score="a", data=table(), where=where)


def test_a_value_that_no_row_holds_is_noted():
    report = ss.evaluate("y", y_score="a", data=table(), where="split!=trian")
    assert "Did you mean 'train'" in dict(report.notes)["where_unmatched"]


def test_an_id_that_repeats_only_in_rows_left_out_is_no_hint_of_groups():
    frame = table().drop(columns="g").assign(patient=np.arange(90) // 3)
    for split, is_noted in ("train", False), ("test", True):
        report = ss.evaluate("y", y_score="a", data=frame, where=f"split=={split}")
        assert ("repeated_id" in dict(report.notes)) == is_noted


@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize("options", [{}, PARTS])
def test_rows_know_their_file_and_folder(kind, options, tmp_path):
    frame = table().assign(file="a column of the user's")
    for start, name in (0, "may/x"), (20, "may/y"), (55, "june/y"):
        (path := tmp_path / f"{name}.{kind}").parent.mkdir(exist_ok=True)
        own = frame[start : {0: 20, 20: 55, 55: 90}[start]]
        getattr(own, f"to_{kind}")(path, index=False)
    data = str(tmp_path / "*" / "*")
    report = ss.evaluate("y", y_score="a", data=data, where="_file==y", by="_folder", **options)
    for folder, rows in ("may", frame[20:55]), ("june", frame[55:]):
        wanted = ss.evaluate("y", y_score="a", data=rows)["brier"]
        assert report.get("brier", slice={"_folder": folder}) == pytest.approx(wanted)


TOKENS = [-100, 0, 1, 2, -100, 1], [0, 0, 1, 2, 1, 1]


def test_padding_is_refused_unless_it_is_ignored_or_listed():
    with refused("-100 in 2 rows", "ignore_label=-100"):
        ss.evaluate(*TOKENS)
    with refused("ignore_label=-100"):
        ss.evaluate(["O", "-100", "PER"], ["O", "O", "PER"])
    assert quietly(ss.evaluate, *TOKENS, labels=[-100, 0, 1, 2])["accuracy"] == pytest.approx(2 / 3)
    report = ss.evaluate(*TOKENS, ignore_label=-100)
    assert (report["accuracy"], report.data["labels"]) == (1, [0, 1, 2])
    assert "4 rows. 2 rows labelled -100 left out." in " ".join(str(report).split())
    assert ss.evaluate([-100, 0, 100, 0], [-100, 0, 100, 100])["accuracy"] == 0.75


@pytest.mark.parametrize(
    ("mark", "answer", "is_noted"), [(255, 0, True), (-1, 0, True), (-1, -1, False), (2, 0, False)]
)
def test_other_marks_are_noted_if_never_predicted(mark, answer, is_noted):
    report = quietly(ss.evaluate, [0, 1, mark, 1], [0, 1, answer, 0])
    assert ("padding_as_class" in dict(report.notes)) == is_noted


def test_an_ignored_label_is_no_class():
    with refused("both ignore_label and labels"):
        ss.evaluate(*TOKENS, ignore_label=-100, labels=[-100, 0, 1, 2])
    with refused("No rows are left after ignore_label"):
        ss.evaluate([1, 2], [1, 1], ignore_label=[1, 2])
    with refused("flatten", "groups"):
        ss.evaluate([[0, 1, -100], [1, 0, 0]], [[0, 1, 1], [1, 0, 0]], ignore_label=-100)
    with refused("'pad' is no class", "has a column for it"):
        scores = {"a": [0.8, 0.1, 0.2], "b": [0.1, 0.8, 0.2], "pad": [0.1, 0.1, 0.6]}
        ss.evaluate(["a", "b", "pad"], y_score=scores, ignore_label="pad")


@pytest.mark.parametrize("options", [[], ["--memory-limit", "12KB"]])
def test_the_command_ignores_a_negative_label(options, tmp_path, capsys):
    frame = table()
    frame.loc[frame["g"] < 3, ["y", "a"]] = [-100, np.nan]
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    flags = ["--y-true", "y", "--y-score", "a", "--ignore-label", "-100", "--where", "split==test"]
    assert main(["evaluate", str(path), *flags, *options]) == 0
    heading = "52 rows. Where split==test: 30 other rows left out. 8 rows labelled"
    assert heading in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("metrics", [None, ["accuracy", "log_loss"]])
def test_an_accumulator_ignores_a_label_batch_by_batch(metrics):
    frame = table()
    frame.loc[(frame.index < 30) | (frame.index % 7 == 0), ["y", "a"]] = [-100, np.nan]
    workers = [ss.Accumulator(metrics, ignore_label=-100) for _ in range(3)]
    for at, worker in enumerate(workers):
        worker.update(frame["y"][30 * at :][:30], y_score=frame["a"][30 * at :][:30])
    found = pickle.loads(pickle.dumps(sum(workers))).evaluate()
    wanted = ss.evaluate(frame["y"], y_score=frame["a"], metrics=metrics, ignore_label=-100)
    assert_same_estimates(found, wanted)
    assert found.data["left_out"] == wanted.data["left_out"] == {"ignore_label": 38}
    with refused("Batch 0", "ignore_label=-100"):
        ss.Accumulator().update(*TOKENS)
