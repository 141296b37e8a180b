"""Arrays, maps and structs in a Spark frame give the report that they give in memory."""

import numpy as np
import pyarrow as pa
from support.spark import agree, on
from support.sweep import SWEEPING

import surescore as ss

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
