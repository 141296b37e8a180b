"""Arrays, maps and structs in a Spark frame give the report that they give in memory."""

import json

import numpy as np
import pyarrow as pa
import pytest
from support.spark import agree, on
from support.sweep import SWEEPING, in_sweep

import surescore as ss
from surescore.io.columns.column import Origin
from surescore.io.columns.containers import label_column
from surescore.io.spark.columns import from_spark

NAMES = ["bird", "cat", "dog"]


@on("connect")
def test_sets_shares_and_named_scores(spark):
    random = np.random.default_rng(0)
    shares, scores = random.dirichlet([1, 1, 1], (2, 40))
    pairs = [list(zip(NAMES, row, strict=True))[::-1] for row in scores.tolist()]
    data = {
        "tags": [[NAMES[at] for at in row.nonzero()[0]] for row in shares > 0.45],
        "said": [[NAMES[at] for at in row.nonzero()[0]] for row in scores > 0.3],
        "shares": [dict(zip(NAMES, row, strict=True)) for row in shares.tolist()],
        "animal": [NAMES[at] for at in shares.argmax(axis=1)],
        "map": pa.array(pairs, pa.map_(pa.string(), pa.float64())),
        "records": [[{"label": name, "score": p} for name, p in row] for row in pairs],
    }
    for truth, given, metric, target in (
        ("tags", {"y_pred": "said"}, "f1_macro", "sets"),
        ("shares", {"y_score": "map"}, "kl_divergence", "distributions"),
        ("animal", {"y_score": "records"}, "log_loss", "classes"),
    )[: None if SWEEPING else 1]:
        report = agree(spark, ss.evaluate, truth, data=data, metrics=metric, curves=False, **given)
        assert report.data["target"] == target


ROWS = range(100)
SHARES = np.random.default_rng(0).dirichlet([1, 1, 1], (2, 100)).tolist()


@in_sweep
@pytest.mark.parametrize(
    ("truth", "answer", "options"),
    [
        (*SHARES, {"y_score": "answer", "metrics": "kl_divergence", "curves": False}),
        (
            [None if row < 70 else NAMES[: row % 3] for row in ROWS],
            [["cat"] if row < 70 else NAMES[row % 3 :] for row in ROWS],
            {"y_pred": "answer", "metrics": "f1_micro", "missing": "drop"},
        ),
        (
            ["|".join(NAMES[: row % 3]) for row in ROWS],
            ["|".join(NAMES[row % 2 :]) for row in ROWS],
            {"y_pred": "answer", "metrics": "f1_micro", "separator": "|"},
        ),
    ],
    ids=["arrays of shares", "a part without sets", "separator"],
)
def test_a_truth_of_several_values(classic, truth, answer, options):
    agree(classic, ss.evaluate, "truth", data={"truth": truth, "answer": answer}, **options)


@pytest.mark.parametrize("cells", [[["cat"], ["dog"]], [[0.5, 0.5], [0.25, 0.75]], [None, None]])
def test_lists_of_one_length_stay_lists_as_labels(cells):
    kind = pa.array(cells).type if cells[0] else pa.list_(pa.string())
    column = from_spark(pa.chunked_array([cells], kind), "truth", False, True, 0)
    coded = label_column(column, Origin("truth"), nested=True)
    assert [json.loads(coded.values[code] or "null") for code in coded.codes] == cells
