"""Sorting keys order rows exactly as their scores do."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surescore.summaries.ranking import sorting
from surescore.summaries.ranking.sorting import (
    reversible_keys,
    score_keys,
    score_ranges,
    sort_with_rows,
)

NEAR_ONE = 1 - np.arange(12) * 2.0**-53


@pytest.fixture(autouse=True, scope="module")
def packed_however_few():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sorting, "_TOO_FEW_TO_PACK", 0)
        yield


def assert_ordered_like(scores, **options):
    """Highest score first, a tie's negatives before its positives, the label in the lowest bit."""
    scores, positive = np.tile(scores, 2), np.arange(2 * len(scores)) < len(scores)
    keys = score_keys(scores, positive, **options)
    expected = positive - 2 * np.unique(scores, return_inverse=True)[1]
    assert (keys & 1 == positive).all()
    assert ((keys[:, None] < keys) == (expected[:, None] < expected)).all()
    assert ((keys[:, None] >> 1 == keys >> 1) == (scores[:, None] == scores)).all()
    same, scores_of = reversible_keys(scores, positive, options.get("probabilities", False))
    assert (scores_of(same).tolist(), scores_of(same).dtype) == (scores.tolist(), scores.dtype)
    ordered, rows = sort_with_rows(keys.copy())
    assert sorted(rows) == list(range(len(keys)))
    assert keys[rows].tolist() == sorted(keys)
    assert ordered.tolist() == sorted(ordered)
    assert (ordered & 1 == positive[rows]).all()
    assert ((ordered[:, None] >> 1 == ordered >> 1) == (scores[rows, None] == scores[rows])).all()


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize(
    "scores",
    [
        [0.0, -0.0, 1.0],
        [0.0, -0.0, -1.0, 1.0],
        [5e-324, 1e-323, 0.0, 1e-45, 3e-45, -5e-324],
        [3e38, -3e38, 5e-324, 1e-323, 1e-45, 3e-45],
        [2.0, 1.9999999, -2.0, 4.0],
        NEAR_ONE,
        -1e9 * NEAR_ONE,
    ],
    ids=["zeros", "signed zeros", "subnormal", "wide", "around two", "adjacent", "large adjacent"],
)
def test_awkward_scores(scores, kind):
    assert_ordered_like(np.array(scores, kind))


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_probabilities_with_negative_zero(kind):
    assert_ordered_like(np.array([0.0, -0.0, 5e-324, 0.5, *NEAR_ONE], kind), probabilities=True)


@pytest.mark.parametrize("width", [64, 32])
@given(data=st.data())
def test_any_finite_scores(width, data):
    floats = st.floats(allow_nan=False, allow_infinity=False, width=width)
    assert_ordered_like(
        np.array(data.draw(st.lists(floats, min_size=1, max_size=9)), f"f{width // 8}")
    )


@pytest.mark.parametrize("size", [1, 2, 7, 99, 100, 500])
def test_ranges_cover_the_rows_and_keep_ties_together(size):
    random = np.random.default_rng(0)
    keys = np.sort(score_keys(random.integers(20, size=100) / 20, random.random(100) < 0.5))
    ranges = score_ranges(keys, size)
    assert [row for part in ranges for row in range(100)[part]] == list(range(100))
    assert all(keys[a.stop - 1] >> 1 != keys[b.start] >> 1 for a, b in pairwise(ranges))
    assert (len(ranges) > 1) == (size < 99)
