"""Input that holds more than it was taken for, and input that only looks like it."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from support.reading import notes, read_dataset, read_models, refused

import surescore

RNG = np.random.default_rng(0)
TRUTH = np.arange(40) % 2
RISK = (TRUTH + 2 * RNG.random(40)) / 3
GUESS = 1 * (RISK > 0.5)
WITH_TOTALS = pd.crosstab(TRUTH, GUESS, margins=True, margins_name="Gesamt")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"counts": "40,10,50;5,45,50;45,55,100"}, "row 3 and column 3 are the totals"),
        ({"counts": "100,45,55;50,40,10;50,5,45"}, "row 1 and column 1"),
        ({"counts": "40,10,50;5,45,50;45,55,100", "labels": ["a", "b"]}, "totals"),
        ({"counts": "40,10,50;5,45,50;45,55,100", "labels": ["a", "b", "Total"]}, "totals"),
        ({"counts": "40,10,50;5,45,50"}, "column 3 is the total"),
        ({"counts": WITH_TOTALS}, "row 'Gesamt' and column 'Gesamt'"),
        ({"counts": WITH_TOTALS.iloc[:2]}, "column 'Gesamt'"),
        ({"counts": WITH_TOTALS.iloc[:, :2]}, "row 'Gesamt'"),
        ({"y_true": ["a", "b", "Sum"], "y_pred": list("aba"), "counts": [3, 4, 7]}, "'Sum'"),
    ],
)
def test_totals_are_named(options, named):
    with refused(named, "labels"):
        read_dataset(**options)


def test_sums_by_chance_are_counted():
    assert read_dataset(counts="4,1,1;1,4,2;5,5,3").rows.count.sum() == 26
    assert read_dataset(counts="1,1;1,1").rows.n_classes == 2
    assert read_dataset(counts="2,1,3;1,2,3;3,3,6", labels=list("abc")).rows.count.sum() == 24


@pytest.mark.parametrize(
    "columns",
    [
        {"predict": GUESS, "p0": 1 - RISK, "p1": RISK},
        {"predict": GUESS, "p0": -RISK, "p1": RISK},
        {"prediction": GUESS, "prob_0": 1 - RISK, "prob_1": RISK},
        {"p_max": np.maximum(RISK, 1 - RISK), "p_0": 1 - RISK, "p_1": RISK},
        {"patient": np.arange(40), "p0": (1 - RISK) / 2, "p1": RISK, "p2": (1 - RISK) / 2},
        {"prediction_label": GUESS, "prediction_score": RISK},
    ],
    ids="+".join,
)
def test_a_column_that_a_pattern_took_in_is_named(columns):
    with refused(f"takes in {next(iter(columns))!r},", "pattern", "labels"):
        read_dataset("y", y_score="p*", data={"y": TRUTH, **columns})


def test_columns_may_still_add_classes():
    data = {"y": TRUTH, "p_0": (1 - RISK) / 2, "p_1": RISK, "p_other": (1 - RISK) / 2}
    assert read_dataset("y", y_score="p*", data=data).classes == (0, 1, "other")
    data = {"y": TRUTH, "p0": -RISK, "p1": RISK, "p2": RISK - 5}
    assert read_dataset("y", y_score="p*", data=data, logits=True).classes == (0, 1, 2)


@pytest.mark.parametrize(
    ("values", "is_noted"),
    [
        (["north", "NORTH"], True),
        (["New York", "new_york"], True),
        (["A", "A-"], False),
        (["1-2", "12"], False),
    ],
)
def test_slices_that_are_spelled_alike_are_noted(values, is_noted):
    dataset = read_dataset(TRUTH, GUESS, by=values * 20)
    assert len(dataset.slicings[0].values) == 2
    assert ("similar_slices" in notes(dataset)) == is_noted


MASKS = RNG.integers(0, 3, (2, 4, 4))


@pytest.mark.parametrize(
    "masks", [MASKS, MASKS.tolist(), list(MASKS), [MASKS[0], MASKS[1, :3]], MASKS[0]]
)
def test_masks_are_to_be_flattened(masks):
    with refused("flatten", "groups") as error:
        read_dataset(masks, masks)
    assert "argmax" not in str(error.value)


def test_the_list_from_a_multi_label_predict_proba_is_read():
    features, marks = RNG.random((40, 2)), RNG.integers(0, 2, (40, 3))
    listed = KNeighborsClassifier().fit(features, marks).predict_proba(features)
    wanted = roc_auc_score(marks, np.array(listed)[:, :, 1].T)
    report = surescore.evaluate(marks, y_score=listed, metrics="roc_auc_macro")
    assert report["roc_auc_macro"] == pytest.approx(wanted)
    with refused("two columns for each label"):
        read_dataset(marks, y_score=[*listed[:2], np.ones((40, 1))])


def test_the_commonest_answers_that_match_no_class_are_named():
    answers = ["A", "B", *["Tie"] * 38, "?", "?", *(f"Error {n}" for n in range(18))]
    truth, shown = ["A", "B"] * 30, "'Tie' (38), '?' (2), 'Error 0' (1), 'Error 1' (1) and 16 more"
    assert shown in notes(read_dataset(truth, answers))["outside_labels"]
    counted = read_dataset(truth, answers, counts=[1] * 59 + [99])
    assert "'Error 17' (99), 'Tie' (38)" in notes(counted)["outside_labels"]
    ids = list(range(60))
    tables = {"gold": {"id": ids, "y_true": truth}, "judge": {"id": ids, "y_pred": answers}}
    assert shown in notes(read_models(data=tables, id="id"))["outside_labels"]


@pytest.mark.parametrize("groups", [None, np.arange(40) // 4])
@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_extreme_weights_give_the_usual_result_or_are_refused(size, groups):
    def limits(weights):
        report = surescore.evaluate(TRUTH, y_score=RISK, sample_weight=weights, groups=groups)
        return [(report[name].low, report[name].high) for name in ("recall", "roc_auc")]

    assert np.allclose(limits(size * (1 + RISK)), limits(1 + RISK))
    assert np.allclose(limits(np.where(TRUTH, size**0.49, 1)), limits(np.where(TRUTH, 2, 1)))
    assert np.allclose(limits(np.where(TRUTH, size, 1)), limits(np.where(TRUTH, 2, 1)))
    with refused("too large"):
        limits(np.full(40, 1e308))


@pytest.mark.parametrize("form", ["dict", "pandas", "polars", "csv", "parquet", "ndjson"])
def test_units_are_found_by_how_they_repeat(form, tmp_path):
    def noted(cells):
        columns = {"y_true": TRUTH, "y_pred": GUESS, "tags": ["a"] * 40, "kennel": cells}
        data = {"dict": dict, "pandas": pd.DataFrame}.get(form, pl.DataFrame)(columns)
        if write := getattr(data, f"write_{form}", None):
            write(data := tmp_path / f"rows.{form}")
        return "groups='kennel'" in notes(read_dataset(data=data)).get("repeated_id", "")

    assert noted(np.repeat([f"k{n}" for n in range(16)], [1, 4] * 8).tolist())
    assert noted(np.arange(40) % 10)
    assert not noted(np.arange(40) % 4)
    assert not noted(np.random.default_rng(0).integers(20, 40, 40))
    assert not noted(np.sort(RISK.round(2)))


def test_text_that_a_pattern_took_in_is_named():
    data = {"y": TRUTH, "predict": ["no", "yes"] * 19 + ["no", "?"], "p0": 1 - RISK, "p1": RISK}
    with refused("The pattern 'p*' took in 'predict'", "by name"):
        read_dataset("y", y_score="p*", data=data)
