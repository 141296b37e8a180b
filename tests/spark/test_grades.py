"""A long Spark frame of graded tries gives the report that its rows give in memory."""

import numpy as np
from support.spark import agree, on
from support.sweep import SWEEPING

import surescore as ss


@on("classic")
def test_tries_of_two_models(spark):
    row = np.arange(120)
    data = {"model": np.where(row % 2, "new", "old"), "item": row // 6, "try": row // 2 % 3}
    data |= {"task": row // 72, "passed": np.random.default_rng(0).integers(2, size=120)}
    options = {"model": "model", "id": "item", "attempt": "try", "metrics": "pass@2"}
    if SWEEPING:
        options |= {"by": "task", "metrics": "mean_macro,pass@2,win_rate"}
    report = agree(spark, ss.means, "passed", data=data, **options)
    assert report.data["tries"] == [3, 3]
