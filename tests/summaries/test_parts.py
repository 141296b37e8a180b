"""However the rows are cut into parts, the sums are the same."""

from functools import reduce

import numpy as np
import pytest
from support.recipes import placement_terms, precision_terms
from support.reports import assert_same, figures
from support.samples import draw

from surescore.engines.regroup import distinct
from surescore.summaries.ranking import ranges as ranking
from surescore.summaries.ranking.areas import PRECISION_RECALL, ROC, Totals
from surescore.summaries.ranking.sorting import score_keys
from surescore.summaries.sums import Moments


@pytest.mark.parametrize("size", [1, 2, 5, 17, 1000])
@pytest.mark.parametrize("digits", [0, 1, 9])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_any_score_ranges_give_the_areas_and_their_variances(size, digits, share, monkeypatch):
    random = np.random.default_rng(1)
    positive = random.random(40) < share
    scores = (random.normal(size=40) + positive).round(digits)
    monkeypatch.setattr(ranking, "BLOCK", size)
    totals = Totals(*[float(positive.sum()), float((~positive).sum())] * 2)
    found = ranking.plain_areas(score_keys(scores, positive), [ROC, PRECISION_RECALL], totals)
    for result, parts in zip(found, [placement_terms, precision_terms], strict=True):
        value, terms = parts(positive, scores)
        assert result == pytest.approx((value, terms @ terms))


@pytest.mark.parametrize("size", [1, 7])
@pytest.mark.parametrize("design", ["plain", "both"])
def test_any_score_ranges_give_the_same_comparison(size, design, monkeypatch):
    sample, names = draw(2, design), ["roc_auc", "average_precision"]
    whole = figures(sample.compare(metrics=names))
    monkeypatch.setattr(ranking, "BLOCK", size)
    assert_same(figures(sample.compare(metrics=names)), whole, 1e-10)


@pytest.mark.parametrize("cuts", [[], [0, 0, 50], [1, 2, 3, 49]])
def test_moments_merge_without_cancellation(cuts):
    values = 1e9 + np.random.default_rng(0).random(50)
    merged = reduce(Moments.merged, map(Moments.of, np.split(values, cuts)))
    assert merged == pytest.approx((50, values.mean(), 50 * values.var()), rel=1e-6)


@pytest.mark.parametrize("size", [30, 10**12])
def test_distinct_keys_are_the_same_by_table_and_by_sorting(size):
    keys = np.array([29, 3, 3, 0, 29, 7])
    found, place = distinct(keys, size)
    assert (found.tolist(), place.tolist()) == ([0, 3, 7, 29], [3, 1, 1, 0, 3, 2])
