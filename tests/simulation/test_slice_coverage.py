"""A quick seeded part of `python -m coverage_study.slices tuning`."""

import numpy as np
import pytest
from coverage_study.slices import TUNING, contrast_coverage, new_slice_coverage, search_rate

pytestmark = pytest.mark.filterwarnings("ignore::surescore.SurescoreWarning")


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_contrasts_hold_the_truth_when_groups_span_the_slices(random):
    covered = contrast_coverage(TUNING["contrasts"][2], random, 40, ["accuracy"])
    assert covered.min() > 0.87


def test_a_new_slice_lies_in_its_range(random):
    accuracy, roc_auc, _ = new_slice_coverage(TUNING["new_slice"][0], random, 20)
    assert min(accuracy, roc_auc) > 0.9


def test_a_search_finds_what_was_planted_and_little_else(random):
    noise, planted = (search_rate(each, random, 15) for each in TUNING["search"])
    assert noise < 0.1
    assert planted > 0.8
