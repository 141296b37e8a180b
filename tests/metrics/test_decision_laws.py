"""The laws for metrics that need a threshold on the scores, or the costs of errors."""

import numpy as np
import pytest
from support.laws import assert_sound, assert_tests_match_intervals
from support.reports import assert_same, figures
from support.samples import draw

from surescore.metrics.registry import METRICS

NAMES = [
    name
    for name, metric in METRICS.items()
    if metric.setting not in (None, "multi_label") and metric.has_interval
]
OPTIONS = {"y_pred": None, "metrics": NAMES, "threshold": 0.3, "cost": {"fp": 5, "fn": 20}}


@pytest.mark.parametrize("method", ["auto", "classic"])
@pytest.mark.parametrize("design", ["plain", "both"])
def test_counts_are_repeated_rows_in_any_order(design, method):
    sample, random = draw(2, design), np.random.default_rng(1)
    counts = random.integers(4, size=len(sample.truth))
    repeated = sample.take(random.permutation(np.arange(len(counts)).repeat(counts)))
    report = sample.compare(counts=counts, method=method, **OPTIONS)
    assert_sound(report)
    assert_tests_match_intervals(report)
    assert_same(figures(report), figures(repeated.compare(method=method, **OPTIONS)))


def test_values_equal_their_formulas():
    sample = draw(2, "weighted")
    flagged, positive = sample.scores["a"] >= 0.3, sample.truth == 1
    kinds = [flagged & positive, flagged & ~positive, ~flagged & positive]
    tp, fp, fn = np.average(kinds, axis=1, weights=sample.weights)
    report = sample.evaluate(**OPTIONS)
    assert report["net_benefit"] == pytest.approx(tp - fp * 0.3 / 0.7)
    assert report["cost"] == pytest.approx(5 * fp + 20 * fn)
