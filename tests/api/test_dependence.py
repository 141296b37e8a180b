from itertools import permutations
from math import inf, isnan, log

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.metrics import mutual_info_score
from support.reading import notes, refused

import surescore as ss
from surescore.inference.dependence import correlation, independence, neighbours


def quickly(x, y, **options):
    return ss.dependence(x, y, resamples=300, **options)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("decimals", [0, 8])
def test_correlations_are_scipys(random, decimals):
    x = random.lognormal(size=80)
    x, y = x.round(decimals), (x + random.normal(size=80)).round(decimals)
    report = quickly(x, y)
    assert report["pearson"] == pytest.approx(stats.pearsonr(x, y)[0])
    assert report["spearman"] == pytest.approx(stats.spearmanr(x, y)[0])
    assert quickly(x * 1e200, y + 1e6)["pearson"] == pytest.approx(report["pearson"])


def test_variances_are_the_jackknifes(random):
    x = random.integers(6, size=200)
    y = np.unique(x**2 + random.integers(30, size=200), return_inverse=True)[1]
    for found, peer in (
        (correlation.pearson(1.0 * x, 1.0 * y), stats.pearsonr),
        (correlation.spearman(x, y), stats.spearmanr),
    ):
        without = [peer(np.delete(x, row), np.delete(y, row))[0] for row in range(200)]
        least = (1 - found.value**2) ** 2 / 199
        assert found.uncertainty.variance[0] == pytest.approx(
            max(200 * np.var(without), least), 0.05
        )
        assert found.limits(0.95)[0] > 0


def test_a_p_value_agrees_with_its_interval(random):
    x = random.normal(size=60)
    found = correlation.pearson(x, x + 3 * random.normal(size=60))
    assert min(map(abs, found.limits(1 - found.p_value()))) < 1e-6


def test_neighbours_by_brute_force(random):
    x = random.permutation(60)
    y = (x + random.integers(20, size=60)) // 3
    seeded = np.random.default_rng(1)
    a, b = (neighbours._normal_scores(each, seeded) for each in (x, y))
    da, db = np.abs(a - a[:, None]), np.abs(b - b[:, None])
    radius = np.sort(np.maximum(da, db))[:, [3]]
    terms = sum(special.digamma((each < radius).sum(axis=1)) for each in (da, db))
    expected = (special.digamma(60) + special.digamma(3) - terms.mean()) / log(2)
    found = neighbours.between_continuous(x, y, np.random.default_rng(1))
    assert found.value == pytest.approx(expected)


def test_drawn_tables_are_those_of_shuffles(random):
    x, y = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 1, 1, 1, 2, 2])
    every = np.array([np.bincount(3 * x + order, minlength=9) for order in permutations(y)])
    drawn = independence.shuffled_tables(every[0].reshape(3, 3), 20_000, random).reshape(9, -1)
    assert drawn.mean(axis=1) == pytest.approx(every.mean(axis=0), abs=0.02)
    assert np.cov(drawn) == pytest.approx(np.cov(every.T), abs=0.02)


def test_a_normal_pair(random):
    x, noise = random.normal(size=(2, 5000))
    report = quickly(x, 0.6 * x + 0.8 * noise)
    assert report["mutual_info"] == pytest.approx(-np.log2(0.8), abs=0.03)
    assert report.verdict.startswith("y depends on x (p")


@pytest.mark.parametrize("shape", [np.square, lambda x: np.cos(4 * np.pi * x), lambda x: x**5])
def test_curves_are_called_not_linear(random, shape):
    x = random.uniform(-1, 1, 400)
    report = quickly(x, shape(x) + 0.05 * random.normal(size=400))
    assert "but not linearly" in report.verdict
    assert report["mutual_info"].low > 0


def test_an_exact_line():
    report = quickly(np.arange(200), 3 - 0.1 * np.arange(200))
    assert "not linearly" not in report.verdict
    assert report["pearson"] == pytest.approx(-1)
    assert report["pearson"].high > -1
    assert (report["mutual_info"].high, "unresolved" in notes(report)) == (inf, True)


def test_ties_and_sorted_rows_make_no_information(random):
    x, y = random.exponential(size=(2, 2000)).round(1) * (random.random((2, 2000)) < 0.3)
    report, order = quickly(x, y), np.lexsort([x, y])
    assert report == quickly(x[order], y[order])
    assert (report["mutual_info"].low, report["mutual_info"] < 0.03) == (0, True)


def test_bias_is_not_reported_as_real(random):
    x, y = random.choice(list("abcdefghij"), (2, 100))
    report = quickly(x, y)
    bits = report["mutual_info"]
    assert bits == pytest.approx(mutual_info_score(x, y) / log(2))
    assert (bits.low, bits.chance) == (0, pytest.approx(0.69, abs=0.05))
    assert report.verdict.startswith("Can't tell whether y depends on x")
    assert {"information_bias", "sparse_table"} <= notes(report).keys()
    assert isnan(report["pearson"])
    assert "no order" in report["spearman"].reason


def test_categories_against_numbers(random):
    group = random.choice(["no", "yes"], 600)
    value = 50 * (group == "yes") + random.normal(size=600)
    report = quickly(value, group)
    assert report["mutual_info"] == pytest.approx(1, abs=0.02)
    assert report["pearson"] > 0.99
    assert "'yes' above 'no'" in notes(report)["coded"]


def test_kinds(random):
    x = random.integers(20, size=100)
    assert quickly(x, x % 3).data["kinds"] == {"x": "continuous", "y": "categorical"}
    assert quickly(x.astype(str), (x / 8).astype(str)).data["kinds"] == {
        "x": "categorical",
        "y": "continuous",
    }
    forced = quickly(x, x % 3, x_kind="categorical", y_kind="continuous")
    assert forced.data["kinds"] == {"x": "categorical", "y": "continuous"}
    levels = pd.Categorical.from_codes(x // 7, ["low", "mid", "high"], ordered=True)
    ordered = quickly(x, levels)
    assert (isnan(ordered["pearson"]), ordered["spearman"] > 0.9) == (True, True)
    assert "only one value" in quickly(x, np.ones(100))["mutual_info"].reason


def test_a_file_its_picture_and_saving(random, tmp_path):
    lines = [f"{random.normal():.3f},s{row % 50}\n" for row in range(500)]
    (path := tmp_path / "a.csv").write_text("".join(["dose,site\n", *lines, "NA,s1\n"]))
    with refused("'dose' has a missing value at line 502"):
        quickly("dose", "site", data=path)
    report = quickly("dose", "site", data=path, missing="drop")
    picture = report.data["picture"]
    assert np.shape(picture["counts"]) == (len(picture["x_edges"]) - 1, 40)
    assert (np.sum(picture["counts"]), picture["y_labels"][-1]) == (500, "(11 others)")
    report.save(tmp_path / "r.json")
    assert repr(ss.load(tmp_path / "r.json")) == repr(report)


@pytest.mark.parametrize(
    ("arguments", "fragments"),
    [
        ({"x": [1, 2, 3], "y": [1, 2, 3]}, ["3 rows cannot"]),
        ({"x": [1, 2]}, ["x has 2 rows, but y has 20"]),
        ({"x": [*range(19), inf]}, ["holds inf at row 19"]),
        ({"x": [*range(19), "high"]}, ["'high' at row 19", "x_kind='categorical'"]),
        ({"x": pd.date_range("2026", periods=20)}, ["holds dates"]),
        ({"groups": range(20)}, ["groups", "one row for each group"]),
        ({"sample_weight": range(20)}, ["sample_weight"]),
        ({"y_kind": "numeric"}, ["'categorical'"]),
    ],
)
def test_bad_input(arguments, fragments):
    with refused(*fragments):
        ss.dependence(**{"x": range(20), "y": range(20), **arguments})
