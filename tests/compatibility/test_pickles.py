"""Pickles that releases wrote, from made-up data. Never make these files again.

Beside each object is what its release said of it, in built-in types. The files named `more_*` are
the second release's.
"""

import gzip
import json
import pickle
import pickletools
import subprocess
import sys
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from support.batches import assert_close, assert_same_report
from support.reports import cut_to, quietly

import surescore as ss

FOLDER = Path(__file__).with_name("pickles")
FILES = ["accumulators", "estimates", "reports", "scorers"]
FILES += ["more_accumulators", "more_reports", "more_scorers"]


def opened(name):
    return pickle.loads(gzip.decompress((FOLDER / f"{name}.pickle.gz").read_bytes()))


@pytest.mark.parametrize("again", [False, True])
def test_reports_of_every_verb_open_whole(again):
    stored = opened("reports") | opened("more_reports")
    stored = pickle.loads(pickle.dumps(stored)) if again else stored
    predictions = stored.pop("predictions")
    for report, text in stored.values():
        document = json.loads(text)
        assert cut_to(replace(report).to_dict(), document) == document
        assert document["verdict"] in " ".join(str(report).split())
        for row in document["estimates"]:
            found = report.get(*map(row.get, ("metric", "model", "versus", "label", "slice")))
            assert found == row["value"] or row["value"] is None
    kept = stored["cross_validate"][0].predictions
    assert {name: np.asarray(column).tolist() for name, column in kept.items()} == predictions
    assert stored["evaluate_lazy_curves"][0].curve("roc").tpr[-1] == 1
    assert stored["evaluate_classes"][0].confusion().percent.sum() == pytest.approx(100)


@pytest.mark.parametrize("again", [False, True])
def test_estimates_keep_their_intervals(again):
    stored = pickle.loads(pickle.dumps(opened("estimates"))) if again else opened("estimates")
    array, details = stored["array"]
    assert array.tolist() == [each["value"] for each in details]
    for estimate, expected in [*stored["single"], *zip(array.estimates, details, strict=True)]:
        assert type(estimate) is ss.Estimate
        np.testing.assert_equal({name: getattr(estimate, name) for name in expected}, expected)


@pytest.mark.parametrize(
    ("name", "estimator", "count"),
    [("scorers", GaussianNB, 13), ("more_scorers", LinearRegression, 4)],
)
def test_scorers_score_as_they_did(name, estimator, count):
    pytest.importorskip("sklearn", "1.9")  # Its own scorers do not work in its older versions.
    stored = opened(name)
    model = estimator().fit(stored["X"], stored["y"])
    assert len(stored["scorers"]) == count
    for scorer, expected in stored["scorers"].values():
        assert scorer(model, stored["X"], stored["y"]) == pytest.approx(expected)


def test_every_public_function_and_class_is_found():
    for name, found in opened("functions").items():
        assert found is reduce(getattr, name.split("."), ss)


def accumulators():
    return opened("accumulators")["kinds"] | opened("more_accumulators")["kinds"]


@pytest.mark.parametrize("kind", accumulators())
def test_an_accumulator_keeps_its_rows_and_takes_more(kind):
    """Values and counts only: an interval's method may be improved."""
    stored = accumulators()[kind]
    accumulator = stored["accumulator"]
    for expected in map(json.loads, (stored["before"], stored["after"])):
        found = quietly(accumulator.evaluate, resamples=200).to_dict()
        assert_close(cut_to(found, expected), expected)
        accumulator.update(**stored["batch"])


def test_an_empty_accumulator_keeps_its_options():
    accumulator = opened("accumulators")["empty"]
    accumulator.update([0, 1, 1], [0, 1, 0])
    assert accumulator.evaluate().settings["metrics"] == ["f1"]


def test_an_accumulator_goes_on_to_the_report_of_all_the_rows():
    """Each accumulator in the file has had the first 200 rows of its columns."""
    stored = pickle.loads((FOLDER / "long_accumulators.pickle").read_bytes())
    columns = stored["columns"]
    summed = ["accuracy", "f1_macro", "log_loss", "brier", "absolute_loss"]
    for name, made in ("rows", {}), ("sums", {"metrics": summed}):
        stored[name].update(**{key: column[200:] for key, column in columns.items()})
        assert_same_report(stored[name], columns, made=made)


def test_an_accumulator_opens_before_anything_is_imported():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)['sums'].rows)"
    content = (FOLDER / "long_accumulators.pickle").read_bytes()
    run = partial(subprocess.run, input=content, capture_output=True, check=True)
    assert run([sys.executable, "-c", code]).stdout.strip() == b"200"


def test_new_pickles_name_only_public_paths():
    stored = [opened(name) for name in FILES]
    fresh = ss.evaluate([0, 1, 1, 0], y_score=[0.1, 0.8, 0.4, 0.6], require="roc_auc>0.5")
    assert fresh["roc_auc"] == 0.75  # Fills a cache.
    verbs = [ss.evaluate, ss.compare, ss.load]
    texts = (text for _, text, _ in pickletools.genops(pickle.dumps([stored, fresh, verbs])))
    named = {text for text in texts if isinstance(text, str) and text.startswith("surescore")}
    assert named == {"surescore", "surescore.results", "surescore.sklearn"}
