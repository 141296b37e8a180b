import copy
import json
import pickle
from math import inf, isnan, nan

import numpy as np
import pytest

from surescore.results import Entry, Estimate

RECALL = Estimate(0.6, 0.23, 0.88, level=0.9, method="wilson", n=5, chance=0.5)


def test_it_is_the_plain_number():
    assert RECALL == 0.6
    assert hash(RECALL) == hash(0.6)
    assert (str(RECALL), f"{RECALL}", f"{RECALL:.2f}") == ("0.6", "0.6", "0.60")
    assert json.dumps(RECALL) == "0.6"
    assert type(RECALL.value) is type(RECALL + 1) is float
    assert np.array([RECALL]).dtype == np.float64


def test_repr_shows_the_interval():
    assert repr(RECALL) == (
        "Estimate(value=0.6, low=0.23, high=0.88, level=0.9, method='wilson', n=5, chance=0.5)"
    )
    assert "value=0.99999999, low=0.333333, high=inf" in repr(Estimate(0.99999999, 1 / 3, inf))


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_copies_keep_everything(clone):
    estimate = Estimate(0.1, -0.2, 0.3, n=9, p_value=0.4, p_adjusted=0.8, method="m", reason="r")
    assert repr(clone(estimate)) == repr(estimate)


@pytest.mark.parametrize("name", ["low", "value", "_details", "other"])
def test_it_cannot_be_changed(name):
    with pytest.raises(AttributeError):
        setattr(RECALL, name, 0)
    with pytest.raises(AttributeError):
        delattr(RECALL, name)


def test_an_undefined_estimate_has_no_limits():
    estimate = Estimate(nan, 0, 1, p_value=nan, reason="no positives")
    assert isnan(estimate.low)
    assert isnan(estimate.high)
    assert (estimate.p_value, estimate.reason) == (None, "no positives")


def test_numpy_scalars_become_plain():
    estimate = Estimate(np.float32(0.5), np.float32(0.25), np.float64(1), n=np.float64(3))
    assert (type(estimate.low), type(estimate.high), type(estimate.n)) == (float, float, int)


@pytest.mark.parametrize(
    ("outcome", "opposite"), [("better", "worse"), ("lower", "higher"), ("can't tell",) * 2]
)
def test_a_reversed_difference(outcome, opposite):
    entry = Entry("f1", "b", Estimate(0.0, -0.1, 0.3, p_value=0.2), "a", outcome=outcome).reversed()
    assert (entry.model, entry.versus, entry.outcome) == ("a", "b", opposite)
    assert (str(entry.estimate), entry.estimate.low, entry.estimate.high) == ("0.0", -0.3, 0.1)
    assert entry.estimate.p_value == 0.2
