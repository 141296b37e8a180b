import json
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics as sk
from sklearn.preprocessing import MultiLabelBinarizer
from support import parts
from support.reading import read_dataset, refused
from support.reports import assert_same, figures, notes, quietly
from support.sweep import swept
from support.tables import FORMS, table_as

import surescore as ss

evaluate, compare = partial(quietly, ss.evaluate), partial(quietly, ss.compare)
TRUE = [["sun", "wind"], ["sun"], [], ["rain", "é, 1"], ["wind"]]
SAID = [["wind", "sun"], ["sun", "fog"], [], ["rain"], []]
F1 = 2 * 4 / (6 + 5)
AVERAGED = [
    f"{name}_{average}"
    for name in ("precision", "recall", "f1", "jaccard")
    for average in ("micro", "macro", "weighted", "samples")
]
WHOLE = [*AVERAGED, "subset_accuracy", "hamming_loss"]


def draw(rows=90, items=12, seed=0):
    random = np.random.default_rng(seed)

    def some(mean):
        return [
            {f"t{k}" for k in random.integers(items, size=n)} for n in random.poisson(mean, rows)
        ]

    truth = some(2)
    columns = {"y": list(map(sorted, truth))}
    for model in "ab":
        kept = [{item for item in sorted(row) if random.random() < 0.7} for row in truth]
        columns[model] = [sorted(own | more) for own, more in zip(kept, some(0.5), strict=True)]
    columns["a"][0].append("made up")
    return columns | {
        "w": random.lognormal(0, 0.5, rows).tolist(),
        "g": random.integers(rows // 3, size=rows).tolist(),
        "site": random.choice(["north", "south"], rows).tolist(),
    }


def binarised(*columns):
    binariser = MultiLabelBinarizer().fit(row for column in columns for row in column)
    return binariser.classes_.tolist(), [binariser.transform(column) for column in columns]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("items", [12, 400])
def test_values_are_scikit_learns_on_the_binarised_matrix(items, weighted):
    data = draw(rows=150, items=items)
    weight = data["w"] if weighted else None
    report = evaluate(data["y"], data["a"], sample_weight=weight, metrics=WHOLE)
    _, matrices = binarised(data["y"], data["a"])
    for name in (name for name in AVERAGED if name != "jaccard_samples"):
        stem, average = name.split("_")
        options = {"zero_division": 0 if stem == "jaccard" else np.nan, "sample_weight": weight}
        wanted = getattr(sk, f"{stem}_score")(*matrices, average=average, **options)
        assert report[name] == pytest.approx(wanted), name
    for name, function in ("subset_accuracy", sk.accuracy_score), ("hamming_loss", sk.hamming_loss):
        assert report[name] == pytest.approx(function(*matrices, sample_weight=weight))


@pytest.mark.parametrize("method", ["auto", "classic", *swept("bootstrap")])
def test_lists_and_a_matrix_give_the_same_intervals_and_tests(method):
    data = draw()
    options = {"sample_weight": data["w"], "groups": data["g"], "method": method}
    options |= {"metrics": [*WHOLE, "f1"]} | ({"resamples": 100} if method == "bootstrap" else {})
    labels, (truth, a, b) = binarised(data["y"], data["a"], data["b"])
    dense = compare(truth, {"a": a, "b": b}, labels=labels, **options)
    sparse = compare(data["y"], {"a": data["a"], "b": data["b"]}, **options)
    assert_same(figures(sparse), figures(dense))


@pytest.mark.parametrize("name", ["f1_micro", "f1_macro", "recall_macro", "f1_weighted"])
def test_the_standard_error_is_the_jackknifes_over_rows(name):
    data = draw(rows=200, items=6)
    truth, said = (matrix.astype(float) for matrix in binarised(data["y"], data["b"])[1])
    hits, true, flagged = (m.sum(axis=0) - m for m in (truth * said, truth, said))
    each = hits / true if name == "recall_macro" else 2 * hits / (true + flagged)
    without = np.average(each, 1, {"f1_micro": true + flagged, "f1_weighted": true}.get(name))
    estimate = evaluate(data["y"], data["b"], metrics=name, method="wald")[name]
    error = (estimate.high - estimate.low) / 2 / 1.96
    assert error == pytest.approx(np.sqrt(199 * without.var()), rel=0.03)


@pytest.mark.parametrize(
    "container",
    [
        list,
        lambda rows: list(map(set, rows)),
        lambda rows: tuple(map(tuple, rows)),
        lambda rows: list(map(np.array, rows)),
        lambda rows: pd.Series(map(frozenset, rows)),
        lambda rows: pd.Series(rows, dtype=pd.ArrowDtype(pa.list_(pa.string()))),
        pl.Series,
        pa.array,
    ],
)
def test_any_container(container):
    report = evaluate(container(TRUE), container(SAID))
    assert (report["f1_micro"], report.data["target"]) == (pytest.approx(F1), "sets")
    assert report.data["labels"] == ["fog", "rain", "sun", "wind", "é, 1"]
    assert report.get("f1", label="fog") == 0


@pytest.mark.parametrize("form", FORMS)
def test_any_table_with_a_missing_cell(form, tmp_path):
    data = table_as(form, {"y": [*TRUE, ["sun"]], "p": [*SAID, None]}, tmp_path)
    with refused("'p' has a missing value"):
        read_dataset("y", "p", data=data)
    report = evaluate("y", "p", data=data, missing="drop", metrics="f1_micro")
    assert (report["f1_micro"], report.data["dropped"]) == (pytest.approx(F1), 1)


@pytest.mark.parametrize(
    ("spell", "options"),
    [
        (" | ".join, {"separator": "|"}),
        ("::".join, {"separator": "::"}),
        (repr, {"target": "sets"}),
        (json.dumps, {"separator": ","}),
        (lambda row: str(np.array(row)), {"target": "sets"}),
        (lambda row: repr(set(row)), {"target": "sets"}),
    ],
)
def test_sets_in_a_text_file(spell, options, tmp_path):
    pd.DataFrame({"y": map(spell, TRUE), "p": map(spell, SAID)}).to_csv(tmp_path / "a.csv")
    report = evaluate("y", "p", data=tmp_path / "a.csv", metrics="f1_micro", **options)
    assert (report["f1_micro"], report.data["rows"]) == (pytest.approx(F1), 5)
    assert ("empty_sets" in notes(report)) == (spell([]) == "")


@pytest.mark.parametrize(
    ("truth", "said", "options", "f1"),
    [
        ([["a", "b"], ["a", "c"]], [["b", "a"], ["a", "d"]], {}, 3 / 4),
        ([["a"], ["b"]], [["a", "b"], []], {}, 1 / 2),
        ([[3, 5], [5, 7]], [[3], [5, 7]], {}, 6 / 7),
        (np.array([[3, 5], [5, 7]]), np.array([[5, 3], [5, 9]]), {"target": "sets"}, 3 / 4),
        (["1 2", 3], [[2, 1.0], ["3"]], {"separator": " "}, 1),
        ([{("PER", 0, 4)}, set()], [[["PER", 0, 4], ["PER", 0, 5]], []], {}, 2 / 3),
        ([[{"at": 0, "is": "x"}], []], [[{"is": "x", "at": 0}], []], {}, 1),
        # A 0/1 list in each cell is a row of a matrix, not the items 0 and 1.
        (pd.Series([[1, 1, 0], [0, 1, 0]]), pd.Series([[0, 1, 1], [0, 1, 0]]), {}, 2 / 3),
    ],
)
def test_shapes_of_items(truth, said, options, f1):
    assert evaluate(truth, said, metrics="f1_micro", **options)["f1_micro"] == pytest.approx(f1)


def test_repeats_count_once_and_case_counts():
    report = evaluate([["a", "a"], ["Paris"]], [["a", "a"], ["paris"]], metrics="f1_micro")
    assert report["f1_micro"] == 0.5
    assert notes(report).keys() >= {"repeated_items", "similar_labels"}


def test_labels_set_the_order_and_others_are_still_false_positives():
    labels = ["wind", "sun", "rain", "é, 1", "hail"]
    report = evaluate(TRUE, SAID, labels=labels)
    assert (report.data["labels"], report["f1_micro"]) == ([*labels, "fog"], pytest.approx(F1))
    assert report["hamming_loss"] == pytest.approx(3 / 30)
    assert "'fog'" in notes(report)["outside_labels"]


def test_an_id_without_an_answer_finds_nothing(tmp_path):
    gold = table_as("jsonl", {"id": list(range(5)), "y": TRUE}, tmp_path)
    said = table_as("parquet", {"id": [3, 1, 0], "p": [SAID[3], SAID[1], SAID[0]]}, tmp_path)
    report = evaluate("y", "p", data=[gold, said], id="id")
    assert report["f1_micro"] == pytest.approx(F1)
    assert "2 ids without an answer" in notes(report)["empty_sets"]


def test_scores_for_each_label():
    truth, scores = [["b"], ["a", "b"], []], np.array([[0.1, 0.9], [0.8, 0.3], [0.9, 0.2]])
    wanted = sk.roc_auc_score([[0, 1], [1, 1], [0, 0]], scores)
    named = [{"b": b, "a": a} for a, b in scores]
    assert evaluate(truth, y_score=named)["roc_auc_macro"] == wanted
    assert evaluate(truth, y_score=scores[:, ::-1], labels=["b", "a"])["roc_auc_macro"] == wanted
    assert "'a' and 'b'" in notes(evaluate(truth, y_score=scores))["matched_by_order"]


@pytest.mark.parametrize("form", ["parquet", *swept("text", "jsonl", "lazy", "duckdb")])
def test_in_parts(form, tmp_path):
    data, options = draw(60, 4), {"sample_weight": "w", "groups": "g", "by": "site"}
    if form == "text":
        data |= {name: list(map("|".join, data[name])) for name in "yab"}
        form, options = "parquet", {"separator": "|"}
    options |= {"data": table_as(form, data, tmp_path), "require": "diff(f1_micro)>=-0.5"}
    options["metrics"] = [
        "f1_macro",
        "f1_samples",
        "subset_accuracy",
        *["f1"] * ("by" not in options),
    ]
    whole = compare("y", ["a", "b"], baseline="a", **options)
    parts.assert_same(compare("y", ["a", "b"], baseline="a", memory_limit="30KB", **options), whole)
    with refused("needs all the rows at once"):
        compare("y", ["a", "b"], baseline="a", memory_limit="30KB", method="bootstrap", **options)


def test_many_items_take_little_memory_and_a_short_report():
    data = draw(rows=3000, items=20_000)
    tracemalloc.start()
    report = evaluate("y", "a", data=data, by="site")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3000 * report.data["all_labels"] / 2  # Half a byte for each cell of the matrix.
    assert len(json.dumps(report.to_dict())) < 20_000
    assert f"Sets over {report.data['all_labels']:,} labels" in str(report)
    assert "rare_labels" in notes(report)


def test_only_the_commonest_labels_have_their_own_values():
    truth = [[f"rare{at}", "usual"] for at in range(250)]
    report = evaluate(truth, [["usual"]] * 249 + [[]], metrics="recall")
    assert report.get("recall", label="usual") == 249 / 250
    assert len(report.entries) == 200
    assert "251 labels" in notes(report)["labels_unlisted"]


@pytest.mark.parametrize(
    ("truth", "mend"),
    [
        *(([f"sun{s}wind", f"wind{s}sun", "rain"], f"separator={s!r}") for s in " |;,"),
        (["sun, wind", "sun", "wind"], "separator=','"),
        (["sun|wind", "wind|rain", "fog"], "separator='|'"),
        (["['sun']", "['sun', 'wind']", "[]"], "target='sets'"),
        (["New York", "New Jersey", "York", "Jersey City"], None),
        (["good", "very good", "not good", "very very good"], None),
        (["Paris, Texas", "Austin, Texas", "Paris"], None),
        (["toys|cars", "toys|dolls", "toys"], None),
        (["[1, 5]", "(5, 10]", "[PAD]"], None),
    ],
)
def test_classes_that_look_like_sets_are_named(truth, mend):
    note = dict(read_dataset(truth, truth[::-1]).notes).get("looks_like_sets")
    assert note is None if mend is None else mend in note


@pytest.mark.parametrize(
    ("arguments", "fragments"),
    [
        ({"y_true": [[*"OOOOB"], ["O"]], "y_pred": [[*"OOOBB"], ["O"]]}, ["sequences"]),
        ({"y_true": [[3, 5], [5, 7]], "y_pred": [[3, 5], [5, 9]]}, ["target='sets'", "votes"]),
        ({"y_true": [["a", None], []], "y_pred": [[], []]}, ["missing item", "row 0"]),
        ({"y_true": [set(), set()], "y_pred": [set(), set()]}, ["Every set", "empty"]),
        ({"y_true": [[object()], []], "y_pred": [[], []]}, ["of type object"]),
        ({"labels": ["sun", "wind"]}, ["'rain'", "row 3", "labels"]),
        ({"pos_label": "sun"}, ["pos_label is for one label a row"]),
        ({"ignore_label": "sun"}, ["ignore_label is for one label a row"]),
        ({"y_true": [[3, -100], [5]], "y_pred": [[3], []]}, ["-100 at row 0", "padding"]),
        ({"groups": TRUE}, ["groups holds lists"]),
        ({"separator": ""}, ["separator is the text between items"]),
        ({"y_true": np.tri(5), "y_pred": np.tri(5), "separator": "|"}, ["separator", "a matrix"]),
        ({"y_true": list("abcde"), "separator": "|", "target": "classes"}, ["separator"]),
        ({"y_score": np.tri(5)[:, :2]}, ["2 scores a row", "5 labels"]),
    ],
)
def test_bad_input(arguments, fragments):
    with refused(*fragments):
        read_dataset(**{"y_true": TRUE, "y_pred": SAID, **arguments})


@pytest.mark.parametrize("target", ["sets", "distributions"])
def test_a_confusion_matrix_is_of_classes(target):
    with refused(f"target='{target}' needs rows"):
        read_dataset(counts=[[4, 1], [2, 5]], target=target)
