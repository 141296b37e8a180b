"""Which rows `save_rows` chooses, and in what order."""

import numpy as np
import pandas as pd
import pytest
from support.reading import notes, refused
from support.reports import quietly
from support.sweep import swept

import surescore as ss

_random = np.random.default_rng(0)
_truth = _random.integers(2, size=120)
ROWS = pd.DataFrame(
    {
        "key": np.arange(120),
        "y": _truth,
        **{name: 0.3 * _truth + 0.7 * _random.random(120) for name in "ab"},
        "split": ["valid", "test", "test"] * 40,
    }
)


@pytest.fixture
def saved(tmp_path):
    def call(verb, *columns, **options):
        report = quietly(verb, *columns, **options, save_rows=tmp_path / "rows.csv")
        return report, pd.read_csv(tmp_path / "rows.csv")

    return call


def test_one_models_mistakes_come_surest_first(saved):
    report, rows = saved(ss.evaluate, "y", y_score="a", data=ROWS, metrics="accuracy")
    wrong = ROWS[(ROWS.a >= 0.5) != ROWS.y]
    assert list(rows.key) == list(wrong.key[(wrong.a - 0.5).abs().sort_values().index[::-1]])
    assert list(rows.columns) == ["predicted", *ROWS.columns]
    assert list(rows.predicted) == list(1 - rows.y)
    assert report.data["saved_rows"]["rows"] == len(wrong)
    assert f"has the {len(wrong)} rows that a got wrong" in notes(report)["saved_rows"]


@pytest.mark.parametrize(
    "options",
    [
        {"threshold": "f1"},
        {"threshold": "f1", "tune_on": "split==valid"},
        {"threshold": 0.4, "low_is_positive": True},
        *swept({"pos_label": 0, "where": "split==test"}, {"cost": {"fp": 1, "fn": "key"}}),
    ],
)
def test_they_are_the_rows_that_accuracy_counts(saved, options):
    report, rows = saved(ss.evaluate, "y", y_score="a", data=ROWS, metrics="accuracy", **options)
    assert len(rows) == round((1 - report["accuracy"]) * report.data["rows"]) > 0


def test_broken_rows_come_before_fixed_ones_and_the_baseline_decides_which(saved):
    report, rows = saved(ss.compare, "y", y_score=["a", "b"], data=ROWS, baseline="b", metrics="f1")
    a, b = ((ROWS[name] >= 0.5) == ROWS.y for name in "ab")
    broken, fixed = ROWS.key[b & ~a], ROWS.key[a & ~b]
    assert list(rows.change) == ["broken"] * len(broken) + ["fixed"] * len(fixed)
    assert (set(rows.key[: len(broken)]), set(rows.key[len(broken) :])) == (set(broken), set(fixed))
    counts = report.data["saved_rows"]
    assert (counts["broken"], counts["fixed"]) == (len(broken), len(fixed))


def test_of_three_models_any_that_differs_from_the_first_counts(saved):
    models = {"a": list("xyxyz"), "b": list("xyyyx"), "c": list("yxxyy")}
    _, rows = saved(ss.compare, list("xxxyy"), models)
    assert dict(zip(rows.row, rows.change, strict=True)) == {
        0: "broken",
        2: "broken",
        1: "fixed",
        4: "fixed",
    }
    assert list(rows["c.y_pred"]) == list("yxxy")


def test_grades_go_up_or_down_by_the_size_of_the_move(saved):
    grades = {"old": [3, 5, 1, 4, 2], "new": [3, 1, 2, 3, 5]}
    _, rows = saved(ss.means, grades)
    assert (list(rows.row), list(rows.change)) == ([1, 3, 2, 4], ["down", "down", "up", "up"])
    _, rows = saved(ss.means, grades, better="lower")
    assert (list(rows.row), rows.change[0]) == ([4, 2, 3, 1], "up")
    assert list(saved(ss.means, grades["old"])[1].row) == [2, 4, 0, 3]
    assert list(saved(ss.means, grades["old"], bounds=(0, 10))[1].row) == [2, 4, 0, 3, 1]


def test_of_repeated_tries_those_that_explain_the_change_are_shown(saved):
    tries = pd.DataFrame(
        {
            "item": [1, 1, 2, 2, 3, 3],
            "try": [1, 2] * 3,
            "ok": [1, 0, 1, 1, 0, 0],
            "text": list("abcdef"),
        }
    )
    _, rows = saved(ss.means, "ok", data=tries, id="item", attempt="try")
    assert (list(rows.text), list(rows["mean"])) == (["e", "b"], [0, 0.5])
    both = {"old": tries, "new": tries.assign(ok=[0, 0, 1, 0, 0, 0], text=list("ABCDEF"))}
    _, rows = saved(ss.means, "ok", data=both, id="item", attempt="try")
    assert (list(rows["old.text"]), list(rows["new.text"])) == (["a", "c"], ["A", "D"])


def test_numbers_go_by_the_size_of_the_error(saved):
    truth, old, new = [1.5, 2.5, 3.5, 4.5], [1.5, 4.5, 2.5, 5.5], [4.5, 2.5, 4.5, 6.5]
    _, rows = saved(ss.evaluate, truth, old)
    assert (list(rows.row), list(rows.error)) == ([1, 2, 3], [2, -1, 1])
    _, rows = saved(ss.compare, truth, {"old": old, "new": new})
    assert (list(rows.row), list(rows.change)) == ([0, 3, 1], ["up", "up", "down"])


def test_sets_go_by_the_labels_missed_or_added(saved):
    truth, said = [["a"], ["a", "b"], ["c"]], [["a", "b"], ["c"], ["c"]]
    _, rows = saved(ss.evaluate, truth, said)
    assert (list(rows.row), list(rows.mistakes), rows.y_true[0]) == ([1, 0], [3, 1], '["a","b"]')
    _, rows = saved(
        ss.evaluate, np.array([[1, 0], [1, 1], [0, 1]]), np.array([[1, 1], [0, 0], [0, 1]])
    )
    assert (list(rows.row), list(rows.mistakes)) == ([1, 0], [2, 1])


def test_distributions_go_by_the_likeliest_class(saved):
    votes = np.array([[0.6, 0.4, 0], [0.1, 0.2, 0.7], [0.3, 0.7, 0]])
    scores = np.array([[0.4, 0.5, 0.1], [0.8, 0.1, 0.1], [0.1, 0.8, 0.1]])
    _, rows = saved(ss.evaluate, votes, y_score=scores)
    assert (list(rows.row), list(rows.predicted)) == ([1, 0], [0, 1])


def test_with_nothing_to_save_the_file_has_only_its_header(saved, tmp_path):
    report, rows = saved(ss.evaluate, iter("abab"), iter("abab"))
    assert (list(rows.columns), len(rows)) == (["row", "y_true", "y_pred"], 0)
    report.save(tmp_path / "report.json")
    assert ss.load(tmp_path / "report.json").data["saved_rows"]["rows"] == 0


def test_scores_without_a_threshold_have_no_wrong_rows(saved):
    with refused("save_rows", "threshold"):
        saved(ss.evaluate, ROWS.y, y_score=ROWS.a * 9)
