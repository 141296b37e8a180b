import csv
import json
from collections import Counter
from math import e, inf, log, log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats
from sklearn.metrics import mutual_info_score

from surescore import information as info
from surescore.errors import InputError

THREE = np.array([[856, 58, 130], [35, 765, 136], [69, 33, 907]])
TABLES = arrays(np.int64, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 50))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (info.information_content(1 / 6), 2.584962500721),
        (info.information_content(0), inf),
        (info.entropy([1 / 6] * 6, base=e), 1.791759469228),
        (info.binary_entropy(0.1), 0.468995593589),
        (info.cross_entropy([1, 0, 0], [0.7, 0.2, 0.1]), 0.514573172830),
        (info.cross_entropy([1, 0, 0], [0.9, 0.05, 0.05], e), 0.105360515658),
        (info.cross_entropy([1, 1], [1, 0]), inf),
        (info.kl_divergence([1, 1], [1, 0]), inf),
        (info.entropy(THREE.sum(axis=1)), 1.583481945416),
        (info.joint_entropy(THREE), 2.324251541284),
        (info.conditional_entropy(THREE), 0.751773182868),
        (info.mutual_information(THREE / THREE.sum()), 0.831708762548),
        (info.conditional_entropy([[80, 10], [0, 10]]), 0.2),
        (info.mutual_information([[0.78, 0.12], [0, 0.10]]), 0.250308947064),
        (info.entropy([3, 1, 0], correction="miller_madow"), 2 - 0.75 * log2(3) + 1 / (8 * log(2))),
    ],
)
def test_worked_examples(value, expected):
    assert type(value) is float
    assert value == pytest.approx(expected, abs=1e-11)


def test_certainty_is_a_plain_zero():
    zeros = (
        *(info.information_content(1), info.binary_entropy(0), info.binary_entropy(1)),
        *(info.entropy([0, 7]), info.kl_divergence([1, 0], [1, 0])),
        *(info.mutual_information([[90, 0], [10, 0]]), info.conditional_entropy(np.eye(3))),
    )
    assert set(map(str, zeros)) == {"0.0"}


@given(TABLES.filter(np.any))
def test_agrees_with_scipy_and_scikit_learn(table):
    x, y = table.sum(axis=1), table.sum(axis=0)
    joint = stats.entropy(table.ravel(), base=2)
    assert info.joint_entropy(table) == pytest.approx(joint)
    assert info.conditional_entropy(table) == pytest.approx(joint - stats.entropy(y, base=2))
    assert info.mutual_information(table, e) == pytest.approx(
        mutual_info_score(None, None, contingency=table)
    )
    assert info.kl_divergence(x, x[::-1], 10) == pytest.approx(stats.entropy(x, x[::-1], base=10))
    assert info.cross_entropy(x, x[::-1]) == pytest.approx(
        info.entropy(x) + info.kl_divergence(x, x[::-1])
    )
    corrected = {"correction": "miller_madow"}
    assert info.conditional_entropy(table, **corrected) == pytest.approx(
        info.entropy(x, **corrected) - info.mutual_information(table, **corrected)
    )


def test_reference_values(shared):
    formulas = {
        "entropy_x": lambda table, **options: info.entropy(table.sum(axis=1), **options),
        "entropy_y": lambda table, **options: info.entropy(table.sum(axis=0), **options),
        "joint_entropy": info.joint_entropy,
        "mutual_information": info.mutual_information,
    }
    everything = json.loads((shared / "reference/reference.json").read_text())
    entries = [entry for entry in everything if entry["quantity"] in formulas]
    assert len(entries) >= 24
    for entry in entries:
        rows = csv.DictReader((shared / "reference" / entry["data"]).read_text().splitlines())
        cells = Counter((row[entry["columns"]["x"]], row[entry["columns"]["y"]]) for row in rows)
        xs, ys = map(set, zip(*cells, strict=True))
        table = np.array([[cells[x, y] for y in ys] for x in xs])
        correction = None if entry["method"] == "plug_in" else entry["method"]
        value = formulas[entry["quantity"]](table, correction=correction)
        assert value == pytest.approx(entry["value"], rel=1e-9), entry["id"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: info.entropy([0.5, 0.2]), "p sums to 0.7"),
        (lambda: info.entropy([0, 0]), "p sums to 0"),
        (lambda: info.entropy([1.5, -0.5]), r"p\[1\] is -0.5"),
        (lambda: info.entropy([1, None]), r"p\[1\] is nan"),
        (lambda: info.entropy([]), "its shape is"),
        (lambda: info.entropy(["1", "2"]), "must be a list of probabilities or counts"),
        (lambda: info.entropy([1, 1], base=1), "base must be a number above 1"),
        (lambda: info.entropy([0.5, 0.5], correction="miller_madow"), "give counts"),
        (lambda: info.entropy([1, 1], correction="other"), "No correction 'other'"),
        (lambda: info.kl_divergence([1, 1], [1, 1, 1]), "p has 2 outcomes and q has 3"),
        (lambda: info.mutual_information([1, 2]), "must be a table"),
        (lambda: info.joint_entropy([[1, 2], [3]]), "rows of equal length"),
        (lambda: info.binary_entropy(1.2), "from 0 to 1, not 1.2"),
        (lambda: info.information_content([0.5]), "one probability"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
