"""Grades from several files, with gaps, bounds and repeated tries."""

from itertools import combinations
from math import inf

import numpy as np
import pandas as pd
import pytest
from support.parts import assert_same
from support.reading import refused

import surescore as ss
from surescore.inputs.gather import Answers
from surescore.inputs.targets.grade_checks import note_unscored
from surescore.io.columns.column import WHICH_HAS, NumberColumn, Origin

_random = np.random.default_rng(0)
_tries = [(m, item, n) for m in "ab" for item in range(24) for n in range(_random.integers(3, 7))]
TRIES = pd.DataFrame(_tries, columns=["model", "item", "try"]).assign(
    task=lambda rows: rows["item"] // 16,
    weight=lambda rows: 1 + rows["item"] % 3,
    source=lambda rows: rows["item"] // 2,
    passed=lambda rows: (_random.random(len(rows)) < rows["item"] / 24).astype(float),
)
LONG = {"values": "passed", "model": "model", "id": "item", "attempt": "try"}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def notes(report):
    return dict(report.notes)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_pass_at_k_equals_brute_force_over_subsets(k):
    report = ss.means(data=TRIES, **LONG, metrics=["mean", f"pass@{k}", f"pass^{k}"])
    by_item = TRIES[TRIES["model"] == "b"].groupby("item")["passed"]
    for name, rule in (f"pass@{k}", any), (f"pass^{k}", all), ("mean", np.mean):
        shares = [np.mean([rule(some) for some in combinations(own, k)]) for _, own in by_item]
        found, expected = report.get(name, "b"), ss.means(shares)["mean"]
        assert (found, found.low, found.high, found.n) == pytest.approx(
            (np.mean(shares), expected.low, expected.high, 24)
        )
    assert "Each row is an item with 3 to 6 tries" in " ".join(str(report).split())


@pytest.mark.parametrize(
    "options",
    [
        {"groups": "source", "by": "task"},
        {"sample_weight": "weight", "by": "task", "paired": False},
    ],
)
def test_in_parts_as_in_memory(options):
    gappy = TRIES.assign(passed=TRIES["passed"].mask(TRIES.index % 29 == 0))
    gappy.sample(frac=1, random_state=0).to_csv("tries.csv", index=False)
    options = options | {"metrics": "mean,mean_macro,pass@3", "missing": "drop"}
    whole = ss.means(data="tries.csv", **LONG, **options)
    assert {"unscored_tries", "few_tries"} <= notes(whole).keys()
    assert_same(ss.means(data="tries.csv", **LONG, **options, memory_limit="80KB"), whole)


def test_items_with_too_few_tries_are_named():
    short = TRIES[(TRIES["item"] != 7) | (TRIES["try"] < 2) | (TRIES["model"] == "a")]
    with refused("'b' has fewer than 3 tries of 1 item: id 7", "at most 2", "missing='drop'"):
        ss.means(data=short, **LONG, require="pass^3>=0.5")
    report = ss.means(data=short, **LONG, metrics="pass@3", missing="drop")
    assert "id 7" in notes(report)["few_tries"]
    assert (report.data["rows"], report.data["dropped"]) == (23, 1)


def test_a_try_with_no_grade_is_named_and_never_taken_as_0():
    data = {"item": [1, 1, 2, 2], "try": [1, 2, 1, 2], "grade": [1, None, 0, 1]}
    with refused("missing value at row 1", "missing='drop'"):
        ss.means("grade", data=data, id="item", attempt="try")
    report = ss.means("grade", data=data, id="item", attempt="try", missing="drop")
    assert report.get("mean", "grade") == 0.75
    assert "1 try of grade with no grade: at row 1" in notes(report)["unscored_tries"]


def test_a_line_given_twice_is_one_try():
    report = ss.means(data=pd.concat([TRIES, TRIES[-2:]]), **LONG)
    assert report.get("mean", "b") == ss.means(data=TRIES, **LONG).get("mean", "b")
    assert report.data["audit"]["b"]["repeated"] == 2


def test_files_are_joined_on_the_id_and_a_skipped_row_is_named():
    old = pd.DataFrame({"id": range(8), "grade": [1, 2, 3, 4, 5, 1, 2, 3]})
    old.to_csv("old.csv", index=False)
    old.assign(grade=old["grade"] + 1)[:0:-1].to_csv("new.csv", index=False)
    given = {"data": ["old.csv", "new.csv"], "id": "id"}
    with refused("missing value at id 0, which new.csv lacks"):
        ss.means("grade", **given)
    report = ss.means("gr*", **given, missing="drop")
    assert report.get("mean", "new", versus="old") == pytest.approx(1)
    assert "new at id 0" in notes(report)["unscored"]
    assert report.data["audit"]["new"]["missing"] == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"item": TRIES["item"] + 99 * (TRIES["model"] == "b")}, "separate samples, pass paired"),
        ({"passed": TRIES["passed"].where(TRIES["model"] == "a")}, "'b' has no grade in any row"),
        ({"passed": np.where(TRIES["try"] % 2, inf, -inf)}, "Replace infinite values"),
    ],
)
def test_what_dropping_rows_cannot_mend_is_refused(changes, message):
    with refused(message):
        ss.means(data=TRIES.assign(**changes), **LONG, missing="drop")


def test_a_shorter_column_is_a_smaller_sample_in_parts_too():
    pd.DataFrame({"a": range(90), "b": [*range(35), *[None] * 55]}).to_csv("ab.csv", index=False)
    whole = ss.means("*", data="ab.csv", paired=False)
    assert whole.get("mean", "b").n == 35
    assert_same(ss.means("*", data="ab.csv", paired=False, memory_limit="12KB"), whole)


def test_ratings_without_bounds_get_a_note_that_names_them():
    grades = [5] * 29 + [4]
    assert "bounds" in notes(ss.means(grades))["no_bounds"]
    for others in [12.5, 3.0, 7.25], [120, 340, 560], range(40):
        assert not ss.means(others).notes
    report = ss.means(grades, bounds=(1, 5))
    assert report["mean"].high <= 5
    assert not report.notes


def test_values_within_0_and_1_get_those_bounds_unless_turned_off():
    small = [0.011, 0.012, 0.014, 0.013]
    assumed, unbounded = ss.means(small), ss.means(small, bounds=(-inf, inf))
    assert "Grades taken to run from 0 to 1" in " ".join(str(assumed).split())
    assert "assumed_bounds" in notes(assumed)
    assert unbounded["mean"].high < 0.02 < assumed["mean"].high


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bounds": (5, 1)}, "least possible value and then"),
        ({"bounds": 5}, "least possible value and then"),
        ({"bounds": (0, np.nan)}, "least possible value and then"),
        ({"bounds": (0, inf)}, "two finite ends"),
        ({"bounds": (0.5, 1)}, "holds 0 in"),
        ({"values": "weight", "metrics": "pass@2"}, "1 for a pass and 0 for a fail"),
        ({"values": None}, "Pass a column as values. The columns are 'model', 'item'"),
        ({"metrics": "pass@k"}, "with a number for k"),
        ({"metrics": "mean_macro"}, "mean_macro cannot be used without by"),
        ({"metrics": "pass@7", "missing": "drop"}, "fewer than 7 tries of 24 items"),
        ({"metrics": max}, "take no function"),
        ({"attempt": None}, "If they are repeated tries, give attempt='try'"),
        ({"attempt": None, "where": "try==0", "metrics": "pass@2"}, "need 2 tries"),
        ({"require": "pass@2>=80"}, "end it in %"),
    ],
)
def test_bad_input(options, message):
    with refused(message):
        ss.means(data=TRIES, **LONG | options)


def test_a_search_passes_over_columns_that_differ_between_tries():
    report = ss.means(data=TRIES.assign(slow=TRIES.index % 2), **LONG, search=True)
    assert report.data["search"]["columns"] == ["task", "weight", "source"]


def test_a_mark_for_no_grade_is_noted_and_can_be_left_out_for_every_model():
    grades = {"a": [2.5, -999, 1.5, 4, 3], "b": [1, 2, -999, 3.5, 2]}
    assert "ignore_label=-999" in notes(ss.means(grades))["padding_as_class"]
    report = ss.means(grades, ignore_label=-999)
    assert report.data["left_out"] == {"ignore_label": 2}
    assert report.get("mean", "a", versus="b") == pytest.approx(1)
    with refused("ignore_label cannot be used with attempt", "where"):
        ss.means(data=TRIES, **LONG, ignore_label=-1)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_grades_whose_squares_cannot_be_held_are_refused(unit):
    with refused("row 2", "another unit"):
        ss.means(np.array([-1, 2, 3]) * unit)


def test_a_note_names_a_row_without_the_cells_that_spark_quotes():
    origin = Origin("grade", place=lambda row: f"row {row} of the frame{WHICH_HAS}text='private'")
    model = Answers("a", None, NumberColumn(origin, np.array([1, np.nan])))
    (note,) = note_unscored([model], paired=True)
    assert note.text == "No grade, so left out: a at row 1 of the frame."
