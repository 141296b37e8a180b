import numpy as np
import pandas as pd
import pytest
from support.parts import assert_same, in_tiny_parts
from support.reading import refused
from support.reports import notes

import surescore as ss
from surescore.cli import main

PLANTED = {"c1": "a", "c2": "b"}


def table(seed=0, rows=4000, error=0.4):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({f"c{at}": random.choice([*"abcd"], rows) for at in range(4)})
    frame["age"] = random.normal(50, 10, rows)
    frame["y_true"] = truth = random.integers(2, size=rows)
    weak = (frame.c1 == "a") & (frame.c2 == "b")
    frame["y_pred"] = truth ^ (random.random(rows) < np.where(weak, error, 0.1))
    return frame, weak, random


def found(report):
    return [each["slice"] for each in report.data["found"]]


@pytest.mark.parametrize("metric", ["accuracy", "f1_macro", "mcc", "error_rate", "fpr"])
def test_the_planted_slice_is_found_once_though_a_column_copies_another(metric):
    frame, weak, _ = table()
    frame["twin"] = frame.c1.where(frame.index % 50 > 0, "d")
    report = ss.evaluate(data=frame, metrics=metric, search=True)
    assert [set(each.values()) for each in found(report)] == [{"a", "b"}]
    (record,) = report.data["found"]
    estimate = report.get(metric, slice=record["slice"])
    assert record["rows"] == pytest.approx(weak.sum(), abs=8)
    assert estimate.n <= record["tested_rows"] < 0.6 * record["rows"]


def test_scores_numbers_and_grades_are_searched_too():
    frame, weak, random = table()
    noise, columns = random.normal(size=len(frame)), ["c0", "c1", "c2", "age"]
    frame["risk"] = noise + 2 * frame.y_true * ~weak
    frame["guess"] = frame.age + noise * np.where(weak, 3, 1)
    frame["grade"] = noise - weak
    reports = [
        ss.evaluate("y_true", y_score="risk", data=frame, search=columns),
        ss.evaluate("age", "guess", data=frame, search=columns[:3]),
        ss.means("grade", data=frame, search=columns, better="higher"),
    ]
    assert [found(each) for each in reports] == [[PLANTED]] * 3


def test_a_range_of_a_cut_number_is_one_finding_and_the_most_harmful_is_first():
    frame, _, random = table(rows=12_000, error=0.6)
    frame["y_pred"] ^= (frame.age > frame.age.median()) & (random.random(len(frame)) < 0.15)
    first, second = ss.evaluate(data=frame, metrics="accuracy", search=True).data["found"]
    assert ([*first["slice"]], first["rows"]) == (["age"], 6000)
    assert second["slice"] == PLANTED


def test_compare_finds_where_the_new_model_lost_not_where_both_are_weak():
    frame, _, random = table(rows=8000)
    frame["new"] = np.where(random.random(len(frame)) < 0.3, frame.y_true, frame.y_pred)
    frame["new"] ^= (frame.c0 == "d") & (random.random(len(frame)) < 0.2)
    report = ss.compare("y_true", ["y_pred", "new"], data=frame, metrics="accuracy", search=True)
    assert found(report) == [{"c0": "d"}]
    assert report.get("accuracy", "new", "y_pred", slice={"c0": "d"}).high < 0
    assert "new is worse than y_pred on accuracy, c0=d" in report.verdict


def test_on_noise_it_says_what_it_could_have_missed():
    report = ss.evaluate(data=table(error=0.1)[0], metrics="accuracy", search=True)
    assert found(report) == []
    (_, large), (share, small) = report.data["search"]["could_miss"]
    assert 0.03 < large < small < 0.2
    assert f"by {small:.2g} in {share:.0%} of the rows" in report.verdict


def test_a_few_bad_groups_are_no_finding():
    frame, _, random = table(error=0.1)
    frame["patient"] = patient = frame.index // 40
    frame["ward"] = (patient % 25).astype(str)
    frame["y_pred"] = frame.y_true ^ np.isin(patient, random.choice(100, 8))
    options = {"data": frame, "metrics": "accuracy", "search": "ward"}
    assert found(ss.evaluate(**options))
    assert not found(ss.evaluate(**options, groups="patient"))


def test_it_passes_over_the_truth_the_answers_ids_and_text(tmp_path, capsys):
    frame, _, _ = table()
    unfit = {
        "row": frame.index,
        "user_id": frame.index // 4,
        "review": [f"text number {at}" for at in frame.index],
        "diagnosis": frame.y_true.map({0: "well", 1: "ill"}),
        "is_correct": frame.y_true == frame.y_pred,
        "prob_ill": frame.y_pred * 0.9,
    }
    frame.assign(**unfit).to_csv(path := tmp_path / "rows.csv", index=False)
    report = ss.evaluate(data=path, metrics="accuracy", search=True)
    assert report.data["search"]["columns"] == ["c0", "c1", "c2", "c3", "age"]
    assert all(repr(name) in notes(report)["not_searched"] for name in unfit)
    assert main(["evaluate", str(path), "--metrics", "accuracy", "--search"]) == 0
    assert "c1=a & c2=b" in capsys.readouterr().out


def test_in_a_long_table_a_column_that_differs_by_model_is_passed_over():
    frame, _, random = table()
    old = frame.assign(y_pred=frame.y_true ^ (random.random(len(frame)) < 0.1))
    long = pd.concat([old.assign(name="old", speed="slow"), frame.assign(name="new", speed="fast")])
    options = {"model": "name", "id": "item", "metrics": "accuracy", "search": True}
    report = ss.compare(data=long.rename_axis("item").reset_index(), **options)
    assert found(report) == [PLANTED]
    assert "'speed'" in notes(report)["not_searched"]


def test_in_parts_as_in_memory():
    frame, _, random = table(rows=900, error=0.9)
    options = {"search": {name: frame[name] for name in ("c1", "c2")}, "metrics": "accuracy"}
    options["sample_weight"] = random.uniform(1, 2, 900)
    whole = ss.evaluate(frame.y_true, frame.y_pred, **options)
    with in_tiny_parts("600KB"):
        assert_same(ss.evaluate(frame.y_true, frame.y_pred, **options), whole)
    assert found(whole) == [PLANTED]


def test_too_few_rows_are_said_to_be_so():
    report = ss.evaluate(data=table(rows=30)[0], metrics="accuracy", search=True)
    assert "too few rows" in report.verdict


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"search": ["c1", "y_pred"]}, "names 'y_pred', which holds the truth, the answers"),
        ({"search": "c9"}, "No column 'c9'"),
        ({"search": {"key": np.arange(4000).astype(str)}}, "over 120 values"),
        ({"search": True, "fold": "c0"}, "search cannot be used with fold"),
        ({"search": True, "metrics": [lambda true, said: 0.5]}, "goes by the first metric"),
        ({"search": True, "data": None, "y_true": [0, 1], "y_pred": [1, 1]}, "Pass one as data"),
    ],
)
def test_refusals(options, message):
    with refused(message):
        ss.evaluate(**{"data": table()[0], "metrics": "accuracy"} | options)


def searched(report):
    return report.data["search"]["columns"]


def test_it_passes_over_what_follows_from_the_truth_and_the_answers():
    frame, weak, random = table(rows=1000, error=1)
    frame = frame[["y_true", "y_pred", "age"]].assign(
        always_fails=weak,
        status=np.where(frame.y_true == frame.y_pred, "fine", "bad"),
        cell=2 * frame.y_true + frame.y_pred,
        risk=(frame.y_pred + random.random(1000)) / 2,
    )
    fit = ["age", "always_fails"]
    assert searched(ss.evaluate(data=frame, search=True)) == fit
    assert searched(ss.evaluate(data=frame, search=["risk"])) == ["risk"]
    scored = frame.drop(columns="y_pred").assign(points=(frame.risk * 100).round())
    assert searched(ss.evaluate(y_score="risk", data=scored, search=True)) == fit


def test_it_passes_over_a_grade_in_other_words_and_an_items_own_text():
    grade = np.random.default_rng(0).integers(1, 6, 200)
    long = pd.DataFrame({"name": np.repeat(["old", "new"], 100), "item": [*range(100)] * 2})
    long = long.assign(
        grade=grade, question="Why " + long["item"].astype(str), odd=long["item"] % 2
    )
    assert searched(ss.means("grade", data=long, model="name", id="item", search=True)) == ["odd"]
    one = long[["grade", "odd"]].assign(stars=["*" * each for each in grade], fine=grade > 3)
    assert searched(ss.means("grade", data=one, search=True)) == ["odd"]


def test_a_metric_of_numbers_leaves_search_and_crossed_slices_working():
    frame, weak, random = table()
    frame["y_pred"] = frame.y_true + random.normal(size=len(frame)) * (1 + 2 * weak)
    report = ss.evaluate(data=frame, metrics="mae", by="c0:c3", search=True)
    assert found(report) == [PLANTED]
    assert len(report.data["slices"]) == 16


def test_the_verdict_counts_only_the_findings_that_go_its_way():
    old, new = np.random.default_rng(0).normal(size=(2, 1000))
    report = ss.means(
        {"old": old, "new": new + np.tile([2, 0, 0, -1], 250)}, search={"part": [*"abcd"] * 250}
    )
    assert "1 slice in which new is higher than old on mean, part=a" in report.verdict
    assert "It has 1 other finding." in report.verdict


def test_with_no_errors_what_could_be_missed_is_still_several_of_them():
    frame, _, _ = table()
    report = ss.evaluate(data=frame.assign(y_pred=frame.y_true), metrics="accuracy", search=True)
    assert all(share * len(frame) * gap > 8 for share, gap in report.data["search"]["could_miss"])


def test_the_task_is_searched_though_it_is_part_of_the_id():
    rows = pd.MultiIndex.from_product([["old", "new"], [*"ab"], range(50)]).to_frame(
        index=False, name=["name", "task", "item"]
    )
    rows["ok"] = np.random.default_rng(0).integers(2, size=200)
    report = ss.means("ok", data=rows, model="name", id=["task", "item"], search=True)
    assert searched(report) == ["task"]
