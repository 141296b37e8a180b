from decimal import Decimal

import numpy as np
from support.spark import SMALL_PARTS, frame_of, on
from support.sweep import in_sweep

import surescore as ss


@in_sweep
@on("connect")
def test_the_rows_saved_are_those_saved_from_memory(spark, tmp_path):
    random = np.random.default_rng(0)
    data = {name: random.integers(3, size=600) for name in "yab"}
    data["text"] = [f"row {at}" for at in range(600)]
    data["account"] = [Decimal(f"{10**18 + at}.25") for at in range(600)]
    for name, source in {"memory": data, "spark": frame_of(spark, data)}.items():
        options = {"metrics": "accuracy", "memory_limit": SMALL_PARTS}
        ss.compare("y", ["a", "b"], data=source, save_rows=tmp_path / f"{name}.csv", **options)
    assert (tmp_path / "spark.csv").read_text() == (tmp_path / "memory.csv").read_text()
