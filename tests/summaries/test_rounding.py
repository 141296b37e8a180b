"""Neither the order of a sum nor the sign of a zero shows in a ranking's results."""

from contextlib import nullcontext

import numpy as np
import pytest
from support.parts import in_tiny_parts
from support.reports import quietly

import surescore as ss

pytestmark = pytest.mark.parametrize("place", [nullcontext, in_tiny_parts], ids=["whole", "parts"])


@pytest.mark.parametrize("seed", range(4))
def test_weighted_rows_ranked_wholly_the_wrong_way_have_no_area(place, seed):
    random = np.random.default_rng(seed)
    truth, weight = random.integers(2, size=200), random.lognormal(size=200)
    scores = {name: random.random(200) - truth for name in "ab"}
    with place():
        report = quietly(ss.compare, truth, y_score=scores, sample_weight=weight, metrics="roc_auc")
    assert [each["value"] for each in report.to_dict()["estimates"]] == [0, 0, 0]


def test_a_threshold_at_zero_has_no_sign(place):
    truth = np.arange(120) % 3 > 0
    scores = np.array([-1.0, -0.0, 1.0] * 40)
    with place():
        report = quietly(ss.evaluate, truth, y_score=scores, threshold="f1", curves=True)
    assert report["threshold"] == 0
    assert "-0.0," not in str(report.to_dict())
    assert "-0.0" not in report.verdict


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("slope", [0.8, 0.0])
def test_groups_do_not_widen_an_area_that_no_row_moves(slope, seed, place):
    random, truth = np.random.default_rng(seed), np.arange(60) % 2
    given = {"y_score": truth * slope + 0.1, "sample_weight": random.uniform(0.2, 3, 60)}
    given |= {"metrics": "roc_auc", "method": "newcombe"}
    # The same number of groups gives the same quantile.
    groups = [np.arange(60) % 15, np.arange(60) // 4]
    with place():
        first, second = (ss.evaluate(truth, **given, groups=own)["roc_auc"] for own in groups)
    assert first.low == pytest.approx(second.low)


@pytest.mark.parametrize("seed", range(6))
def test_delong_sees_no_spread_between_a_perfect_and_a_reversed_ranking(seed, place):
    random, truth = np.random.default_rng(seed), np.arange(60) % 2
    scores = truth / 2 + random.random(60) / 3
    options = {"sample_weight": random.uniform(0.2, 3, 60), "method": "classic"}
    with place():
        report = ss.compare(truth, y_score=[1 - scores, scores], metrics="roc_auc", **options)
    assert [test.statistic for test in report.tests] == [np.inf]
