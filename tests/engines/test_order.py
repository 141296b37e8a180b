import numpy as np
import pytest
from support.parts import cut

from surescore.engines.budget import Budget
from surescore.engines.order import RangeSample, ranges_of
from surescore.engines.workspace import Workspace

NORMAL = np.random.default_rng(0).normal(size=40_000)

SHAPES = {
    "normal": NORMAL,
    "float32": NORMAL.astype(np.float32),
    "tied": NORMAL.round(1),
    "skewed": np.exp(30 * NORMAL),
    "adjacent": 1e9 + NORMAL * 1e-6,
    "subnormal": NORMAL * 1e-320,
    "widest": NORMAL / abs(NORMAL).max() * np.finfo(float).max,
    "widest float32": (NORMAL / abs(NORMAL).max() * 3e38).astype(np.float32),
}


@pytest.mark.parametrize("n_edges", [0, 1, 30, 254, 255, 2000])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_grid_finds_the_ranges_that_a_search_does(shape, n_edges):
    values = SHAPES[shape]
    edges = np.sort(np.append(values[:n_edges], np.array(np.inf, values.dtype)))
    assert np.array_equal(ranges_of(values, edges), edges.searchsorted(values, "right"))


@pytest.mark.parametrize(
    ("values", "has_many_ties"),
    [
        (np.exp(30 * NORMAL), False),
        (np.arange(40_000.0) % 4 * 10 + NORMAL / 10, False),
        (NORMAL.round(1), True),
        (np.maximum(NORMAL, -1), True),
    ],
    ids=["skewed", "periodic", "rounded", "one common value"],
)
def test_ranges_are_even_and_ties_are_told(values, has_many_ties):
    with Workspace(Budget()) as workspace:
        sample = RangeSample.of(cut(workspace.disk, {"x": values}, 10_000)["x"], 4096)
    between = np.bincount(sample.edges.searchsorted(values[~np.isin(values, sample.edges)]))
    assert between.max() < 1.3 * 4096
    assert sample.has_many_ties == has_many_ties
