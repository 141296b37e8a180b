"""Which column of which file a name means, and the order and names of joined files."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.reading import refused
from support.reports import quietly

import surescore as ss
from surescore.cli import main

ROWS = 60
TRUTH = np.arange(ROWS) % 2
SIZES = pytest.mark.parametrize("size", [{}, {"memory_limit": "12KB"}], ids=["memory", "parts"])


@pytest.fixture(autouse=True)
def save(tmp_path, monkeypatch):
    def saved(name, **columns):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        frame = pd.DataFrame({"id": np.arange(ROWS)} | columns)
        frame.sample(frac=1, random_state=len(name)).to_csv(name, index=False)
        return name

    monkeypatch.chdir(tmp_path)
    return saved


def wrong_in(first):
    return np.where(np.arange(ROWS) < first, 1 - TRUTH, TRUTH)


@pytest.mark.parametrize("answers", ["--y-pred", "--y-score"])
@pytest.mark.parametrize("join", [[], ["--id", "id"]])
def test_a_gate_never_scores_the_truth_against_itself(answers, join, save, capsys):
    files = save("solution.csv", target=TRUTH), save("submission.csv", target=1 - TRUTH)
    flags = [answers, "Target", "--require", "accuracy>=0.9", "--metrics", "accuracy"]
    assert main(["evaluate", *files, "--y-true", "target", *flags, *join]) == 2
    said = " ".join(capsys.readouterr().err.split())
    assert "--y-true solution.target" in said
    assert ("--id" in said) == (not join)
    assert main(["evaluate", "--id", "id", *files, "--y-true", "solution.target", *flags]) == 1


@pytest.mark.parametrize(
    ("truth", "options"),
    [
        ("t_a", {"y_pred": ["p", "t_a"]}),
        ("t_a", {"y_score": {"x": "p", "y": "T A"}}),
        ("t_*", {"y_pred": ["t_*"]}),
        (["t_a", "t_b"], {"y_score": {"x": ["p", "t_b"]}}),
    ],
)
def test_no_name_or_pattern_means_the_truth_again(truth, options):
    data = {"t_a": TRUTH, "t_b": wrong_in(30), "p": wrong_in(5)}
    with refused("are both the column 't_"):
        ss.compare(truth, data=data, **options)


def test_one_column_given_twice_as_an_array():
    frame = pd.DataFrame({"y": TRUTH, "word": np.array(["no", "yes"])[TRUTH], "p": wrong_in(5)})
    for name in "y", "word":
        with refused(f"both the column {name!r}"):
            ss.evaluate(frame[name], frame[name])
    with refused("both the column 'y'"):
        ss.compare("y", {"old": "p", "new": frame["y"]}, data=frame)
    polars, matrix = pl.DataFrame({"y": TRUTH}), np.column_stack([TRUTH, TRUTH])
    for twice in (matrix[:, 0], matrix[:, 0]), (polars["y"], polars["y"]):
        assert "answers_are_truth" in dict(ss.evaluate(*twice).notes)
    assert "answers_are_truth" in dict(ss.evaluate(TRUTH, TRUTH, require="f1>=0.5").notes)
    for equal in (TRUTH, TRUTH), (matrix[:, 0], matrix[:, 1]):
        assert "answers_are_truth" not in dict(ss.evaluate(*equal).notes)


@SIZES
@pytest.mark.parametrize(
    "names", [("solution.t", "t"), ("t", "my.best.t"), ("solution.t", "my.best.t")]
)
def test_a_name_picks_its_file(names, size, save):
    data = [save("my.best.csv", t=wrong_in(15)), save("solution.csv", t=TRUTH)]
    report = ss.evaluate(*names, data=data, id="id", **size)
    assert (report["accuracy"], report.data["models"]) == (0.75, ["my.best"])


def test_a_pattern_picks_its_file(save):
    data = [save("s.csv", t_a=TRUTH, t_b=1 - TRUTH), save("m.csv", t_a=wrong_in(30), t_b=1 - TRUTH)]
    assert ss.evaluate("s.t_*", "t_*", data=data, id="id")["hamming_loss"] == 0.25
    with refused("both the column 't_a'"):
        ss.evaluate("s.t_a", "t_a", data=data[0], id="id")
    with refused("y_true='s.t_a'"):
        ss.evaluate("t_*", y_score="t_*", data=data, id="id")


@pytest.mark.parametrize(
    ("names", "id", "fragments"),
    [
        (("s.t", "s.t"), "id", ["both the column 't'"]),
        (("s.u", "u"), "id", ["No column 'u' in m.csv"]),
        (("s.x", "t"), "id", ["No column 'x' in s.csv"]),
        (("z.t", "t"), "id", ["The tables are 's' and 'm'"]),
        (("s.t", "t"), None, ["only if id joins"]),
    ],
)
def test_bad_qualified_names(names, id, fragments, save):
    with refused(*fragments):
        ss.evaluate(*names, data=[save("s.csv", t=TRUTH, u=TRUTH), save("m.csv", t=TRUTH)], id=id)


def test_a_worse_model_given_later_fails_the_gate(save):
    files = save("old.csv", y=TRUTH, p=wrong_in(2)), save("new.csv", y=TRUTH, p=wrong_in(30))
    gate = ["--require", "diff(f1)>=0"]
    flags = ["--id", "id", "--y-true", "y", "--y-pred", "p", *gate]
    assert main(["compare", *files, *flags]) == 1
    assert main(["compare", *files[::-1], *flags]) == 0
    for name in "old", "new":
        ss.evaluate("y", "p", data=f"{name}.csv").save(f"{name}.json")
    assert main(["compare", "old.json", "new.json", *gate]) == 1
    assert ss.compare("y", "p", data="*.csv", id="id").data["models"] == ["new", "old"]


def test_folders_name_the_models_whose_stems_are_equal(save):
    data = [save(f"runs/{name}/out/answers.csv", p=wrong_in(6)) for name in ("old", "new")]
    data += [save("gold/truth.csv", y=TRUTH), save("runs/other.csv", p=wrong_in(12))]
    report = ss.compare("y", "p", data=data, id="id", baseline="runs/old/out/answers")
    assert (report.data["models"], report.settings["baseline"]) == (["old", "new", "other"], "old")
    assert report.get("accuracy", "runs/other", versus="runs/old/out/answers") == pytest.approx(
        -0.1
    )


@SIZES
def test_several_columns_make_an_id(size, save):
    task, number = np.repeat(["math", "code"], 30), np.arange(ROWS) % 30
    data = [save("truth.csv", id=number, task=task, y=TRUTH)]
    data += [save("model.csv", id=number.astype(float), task=task, p=wrong_in(15))]
    assert ss.evaluate("y", "p", data=data, id=["task", "id"], **size)["accuracy"] == 0.75
    assert main(["evaluate", *data, "--id", "task", "id", "--y-true", "y", "--y-pred", "p"]) == 0
    save("model.csv", id=number, task=[*task[:-1], None], p=TRUTH)
    with refused("'task' and 'id' is empty at line"):
        ss.evaluate("y", "p", data=data, id=["task", "id"], **size)


@SIZES
@pytest.mark.parametrize("holder", ["truth", "model"])
def test_where_leaves_an_id_out_of_every_file(holder, size, save):
    usage = {holder: {"usage": np.where(np.arange(ROWS) < 20, "Public", "Private")}}
    data = [save("truth.csv", y=TRUTH, **usage.get("truth", {}))]
    data += [save("model.csv", p=wrong_in(30), **usage.get("model", {}))]
    report = ss.evaluate("y", "p", data=data, id="id", where="usage==Private", **size)
    assert (report["accuracy"], report.data["left_out"]) == (0.75, {"where": 20})
    assert not any(report.data["audit"]["model"].values())


@SIZES
def test_where_chooses_among_the_lines_of_an_id_and_a_skipped_one_is_still_wrong(size, save):
    ids, kinds = np.tile(np.arange(6, ROWS), 2), np.repeat(["strict", "loose"], ROWS - 6)
    answers = np.append(1 - TRUTH[6:], TRUTH[6:])
    data = [save("truth.csv", y=TRUTH), save("model.csv", id=ids, kind=kinds, p=answers)]
    report = quietly(ss.evaluate, "y", "p", data=data, id="id", where="kind==loose", **size)
    assert (report["accuracy"], report.data["audit"]["model"]["missing"]) == (0.9, 6)
    assert report.data["left_out"] == {"where": 54}
