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
