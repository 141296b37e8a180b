"""Records of many keys are read in another way than those of few, and must come out the same."""

import json

import numpy as np
import pytest

import surescore as ss

CLASSES, ROWS = 120, 240
RANDOM = np.random.default_rng(0)
TRUTH, SHARES = np.arange(ROWS) % CLASSES, RANDOM.dirichlet(np.ones(CLASSES), ROWS)


def written(folder, names, change=lambda row, record: record):
    """Each record has its keys in an order of its own."""
    path = folder / "wide.jsonl"
    with path.open("w") as stream:
        for row, (truth, shares) in enumerate(zip(TRUTH, SHARES, strict=True)):
            own = {f"c{at}": shares[at] for at in RANDOM.permutation(CLASSES)}
            record = {"p": own, "y": f"c{truth}", **dict.fromkeys(names, row % 3 == 0)}
            print(json.dumps(change(row, record)), file=stream)
    return path


@pytest.mark.parametrize(
    ("name", "limit"), [("kept", "400KB"), ("Y", None), ("P", None), ('it\'s "a/b~"', None)]
)
def test_many_nested_keys_in_any_order_beside_an_odd_name(tmp_path, name, limit):
    path = written(tmp_path, [name])
    options = {"metrics": "log_loss", "by": name, "memory_limit": limit}
    report = ss.evaluate("y", y_score="p.*", data=path, **options)
    losses = -np.log(SHARES[np.arange(ROWS), TRUTH])
    assert report["log_loss"] == pytest.approx(losses.mean())
    assert report.get("log_loss", slice={name: True}) == pytest.approx(losses[::3].mean())


@pytest.mark.parametrize("change", [{"p": None}, {"y": None}])
def test_a_gap_among_many_keys_is_named(tmp_path, change):
    path = written(tmp_path, [], lambda row, record: record | change if row == 6 else record)
    with pytest.raises(ss.InputError, match="missing value at line 7 of"):
        ss.evaluate("y", y_score="p.*", data=path)
