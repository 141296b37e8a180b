"""A join beyond memory has the rows, the audit and the refusals of one in memory."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.parted_input import read_alike, refused_alike

from surescore.engines.budget import Budget
from surescore.io.partitioned import labels

IDS = {
    "numbers": lambda n: n * 7 - 50,
    "texts": lambda n: f"q{n}",
    "mixed": lambda n: [str(n), f"{n}.0", f"é{n}", "x" * 90 + str(n)][n % 4],
}


def tables(seed=0, ids="numbers"):
    rng = np.random.default_rng(seed)

    def table(numbers, **columns):
        cells = {name: list(map(rule, numbers.tolist())) for name, rule in columns.items()}
        return pl.DataFrame({"id": list(map(IDS[ids], numbers.tolist())), **cells})

    def pet(n):
        return ["cat", "dog"][n * n % 3]

    def said(n):
        return ["cat", "dog", " Dog", None, *[f"hm {n}"] * 3][(n + seed) % 7]

    return {
        "truth": table(rng.permutation(50), pet=pet, w=lambda n: n % 4, doc=lambda n: n // 2),
        "a": table(rng.integers(0, 90, 70), said=said, s=lambda n: n / 100, doc=lambda n: n // 2),
        "b": table(rng.permutation(55)[:40], said=pet, s=lambda n: n / 99, pet=pet),
    }


def saved(folder, frames):
    for name, frame in frames.items():
        suffix = "csv" if name == "a" else "parquet"
        getattr(frame, f"write_{suffix}")(folder / f"{name}.{suffix}")
    return str(folder / "*")


@settings(max_examples=3)
@given(seed=st.integers(0, 99), ids=st.sampled_from(list(IDS)))
def test_answers_are_joined_alike(tmp_path_factory, seed, ids):
    data = saved(tmp_path_factory.mktemp("join"), tables(seed, ids))
    audit = read_alike("pet", "said", data=data, id="id", sample_weight="w", missing="drop").audit
    assert all(audit["a"].values())


@pytest.mark.parametrize("ids", IDS)
def test_scores_and_wide_columns_are_joined_alike(tmp_path, monkeypatch, ids):
    monkeypatch.setattr(labels, "MOST_VALUES", 11)
    options = {"y_score": "s", "pos_label": "dog", "groups": "doc", "missing": "drop"}
    assert read_alike(
        "pet", "said", data=saved(tmp_path, tables(1, ids)), id="id", **options
    ).dropped


def test_small_tables_and_frames_follow_a_large_one(tmp_path):
    frames = tables()
    saved(tmp_path, frames)
    data = {"truth": frames["truth"], "a": tmp_path / "a.csv", "b": tmp_path / "b.parquet"}
    budget = Budget(memory=30_000, n_jobs=1)
    assert len(read_alike("pet", "said", data=data, id="id", budget=budget).models) == 2


def repeated(frames):
    again = frames["b"][[30, 3]].with_columns(said=pl.lit("eel"))
    return frames | {"b": pl.concat([frames["b"], again])}


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (repeated, {}, "two different values of said"),
        (
            lambda f: f | {"b": f["b"].with_columns(pet=pl.lit("cat"))},
            {},
            "different values of pet",
        ),
        (lambda f: f | {"b": f["b"].with_columns(id=pl.col("id") + 1)[:, :3]}, {}, "No id in"),
        (lambda f: f | {"b": f["b"].with_columns(pl.col("id").shift(-1))}, {}, "Give each an id"),
        (lambda f: f, {"y_score": "s", "pos_label": "dog"}, "a.csv lacks"),
        (lambda f: f, {"labels": ["cat", "eel"]}, "but the classes are"),
    ],
)
def test_a_join_is_refused_alike(tmp_path, change, options, words):
    data = saved(tmp_path, change(tables()))
    assert words in refused_alike("pet", "said", data=data, id="id", **options)
