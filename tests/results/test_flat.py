import json
import re
from dataclasses import replace
from math import isnan

import pytest

import surescore as ss
from surescore.results import Entry, Estimate

TRUTH, OLD, NEW = [1, 1, 1, 0, 0, 0] * 5, [1, 0, 0, 0, 0, 1] * 5, [1, 1, 0, 0, 0, 0] * 5


def test_one_model_has_plain_keys_and_plain_floats():
    report = ss.evaluate(TRUTH, NEW, metrics=["f1"])
    f1 = report["f1"]
    assert report.flat() == {"f1": 0.8, "f1_low": f1.low, "f1_high": f1.high}
    assert {type(value) for value in report.flat().values()} == {float}


def test_models_differences_and_slices_are_in_the_key(tmp_path):
    site = {"site": ["north"] * 18 + [None] * 12}
    report = ss.compare(TRUTH, {"old": OLD, "org/new:2": NEW}, by=site, metrics=["recall"])
    flat = report.flat()
    assert len(flat) == 3 * len(report.entries)
    assert flat["recall__old"] == pytest.approx(1 / 3)
    assert flat["recall__org_new_2_minus_old"] == pytest.approx(1 / 3)
    assert (
        flat["recall__old__site_north_low"]
        == report.get("recall", "old", slice={"site": "north"}).low
    )
    assert "recall__old__site_missing" in flat
    report.save(tmp_path / "report.json")
    assert json.dumps(ss.load(tmp_path / "report.json").flat()) == json.dumps(flat)


def test_awkward_names_get_distinct_keys_that_trackers_accept():
    metrics = ["pass@2", "pass^2", "lift@top10%", "recall@precision>=0.5", "gap(fpr)", "recall"]
    labels = [None, 1, -1, "low", "a b", "a/b", "a b low", "../..", "北", "x" * 300, "x" * 301]
    pairs = [(metric, label) for metric in metrics for label in labels]
    entries = [Entry(m, "model", Estimate(at), label=label) for at, (m, label) in enumerate(pairs)]
    flat = replace(ss.evaluate(TRUTH, NEW), entries=entries, data={}).flat()
    assert [value for value in flat.values() if not isnan(value)] == list(range(len(pairs)))
    assert all(re.fullmatch(r"[a-z]\w{,244}", key) for key in flat)
    assert {"pass_at_2", "pass_all_2", "gap_fpr", "recall__minus_1", "recall__low"} <= set(flat)
