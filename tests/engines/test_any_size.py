"""Memory, files read in tiny parts, and any split into accumulators give one report."""

import pickle
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.parts import differences
from support.reports import quietly
from support.samples import EVERY_METRIC
from support.sweep import SWEEPING

import surescore as ss
from surescore.engines.disk import DiskEngine

QUICK = settings(
    max_examples=60 if SWEEPING else 12,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
METRICS = st.lists(st.sampled_from(EVERY_METRIC), min_size=2, max_size=3, unique=True)


@st.composite
def tables(draw):
    """Few distinct scores, uneven weights, and groups from tiny to a third of the rows."""
    random = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    rows, levels = draw(st.integers(60, 200)), draw(st.sampled_from([1, 2, 5, 20, 10**9]))
    truth = random.random(rows) < draw(st.sampled_from([0.05, 0.5, 0.9]))
    truth[:2] = True, False
    table = {"y_true": truth.astype(np.int8)}
    for model in "ab":
        scores = (random.random(rows) + truth / 2) / 1.5
        table[model] = (np.floor(scores * levels) + 0.5) / levels
    if draw(st.booleans()):
        table["sample_weight"] = random.lognormal(0, 1, rows)
    if size := draw(st.sampled_from([0, 2, 8, 60])):
        table["groups"] = random.permutation(rows) // size + (np.arange(rows) == 0)
    return table


def in_tiny_parts(verb, table, folder, patch, **options):
    """Through three Parquet files."""
    for number, rows in enumerate(np.array_split(np.arange(len(table["y_true"])), 3)):
        part = pa.table({name: column[rows] for name, column in table.items()})
        pq.write_table(part, folder / f"{number}.parquet", row_group_size=25)
    passes, results = [], DiskEngine.results
    with patch.context() as patched:
        patched.setattr(DiskEngine, "results", lambda *a: passes.append(a[-1]) or results(*a))
        report = quietly(verb, data=folder, memory_limit=15_000, n_jobs=1, **options)
    assert max(passes) > 2, "The rows were not cut into parts."
    return report


def assert_same(found, wanted):
    """But for the verdict's decimals, since a value such as 0.125 may round either way."""
    stored = [each.to_dict() for each in (found, wanted)]
    for each in stored:
        each["verdict"] = re.sub(r"\d+\.\d+", "#", each["verdict"])
    assert not list(differences(*stored))


def named(table):
    return {name: name for name in ("sample_weight", "groups") if name in table}


@QUICK
@given(table=tables(), metrics=METRICS, cuts=st.lists(st.integers(0, 200), max_size=6))
def test_one_model(table, metrics, cuts, tmp_path, monkeypatch):
    options = {"y_score": "a", "metrics": metrics, "curves": True, **named(table)}
    wanted = quietly(ss.evaluate, data=table, **options)
    assert_same(in_tiny_parts(ss.evaluate, table, tmp_path, monkeypatch, **options), wanted)

    workers = [ss.Accumulator(metrics), ss.Accumulator(metrics)]
    for turn, rows in enumerate(np.split(np.arange(len(table["a"])), sorted(cuts))):
        design = {name: table[name][rows] for name in named(table)}
        workers[turn % 2].update(table["y_true"][rows], y_score=table["a"][rows], **design)
    merged = pickle.loads(pickle.dumps(workers[1])) + workers[0]
    found, expected = (
        [each | {"model": None} for each in report.to_dict()["estimates"]]
        for report in (quietly(merged.evaluate), wanted)
    )
    assert not list(differences(found, expected))


@QUICK
@given(table=tables(), metrics=METRICS, threshold=st.sampled_from([None, None, 0.3, "f1"]))
def test_two_models(table, metrics, threshold, tmp_path, monkeypatch):
    options = {"y_score": ["a", "b"], "metrics": metrics, "threshold": threshold, **named(table)}
    wanted = quietly(ss.compare, data=table, curves=False, **options)
    found = in_tiny_parts(ss.compare, table, tmp_path, monkeypatch, curves=False, **options)
    assert_same(found, wanted)
