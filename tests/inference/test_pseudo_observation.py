"""What the extra row must allow for with groups, weights, few positives and skew."""

import numpy as np
import pytest
from support.reports import limits, quietly

import surescore as ss


def test_groups_of_copies_tell_no_more_than_one_row_of_each():
    truth = np.arange(200) < 12
    predicted, rows = truth & (np.arange(200) > 0), np.arange(200).repeat(9)
    once = ss.evaluate(truth, predicted, metrics="recall")["recall"]
    copies = ss.evaluate(truth[rows], predicted[rows], groups=rows, metrics="recall")["recall"]
    assert once.low - 0.05 < copies.low <= once.low


def test_a_missed_positive_may_be_heavy_unless_weights_were_set_by_class():
    truth, predicted = np.arange(600) < 100, np.arange(600) < 300
    by_class, by_prediction = (
        ss.evaluate(truth, predicted, sample_weight=np.where(light, 1, 50))["recall"]
        for light in (truth, predicted)
    )
    assert by_class.low > 0.96
    assert by_prediction.low < 0.5


@pytest.mark.parametrize(("positives", "shown"), [(5, False), (40, True)])
def test_a_few_positives_cannot_show_where_a_recall_is_reached(positives, shown):
    name, truth = "precision@recall>=0.8", np.arange(200) < positives
    found = ss.evaluate(truth, y_score=np.linspace(1, 0, 200), metrics=name)[name]
    assert found == 1
    assert (found.low > truth.mean()) == shown


def test_a_difference_of_ratios_is_as_lopsided_as_its_parts():
    row = np.arange(400)
    answers = {"a": (row < 180) | (row >= 380), "b": (row < 180) | (row >= 397)}
    report = quietly(ss.compare, row < 200, answers, metrics="lr_positive")
    own, gap = report.get("lr_positive", "b"), report.get("lr_positive", "b", "a")
    assert limits(gap)[1] - gap > 0.9 * (own.high - own)


@pytest.mark.parametrize("unit", [1e-40, 1e-15, 1e12])
@pytest.mark.parametrize("bounded", [False, True])
def test_the_unit_of_the_numbers_changes_nothing(unit, bounded):
    random = np.random.default_rng(0)
    groups = np.arange(14).repeat(random.integers(2, 30, 14))
    grades = random.random((2, 14))[:, groups] ** 4 - random.random((2, len(groups))) / 4

    def measured(unit):
        given = dict(zip("ab", grades * unit, strict=True))
        report = quietly(ss.means, given, groups=groups, bounds=(-unit, unit) if bounded else None)
        own, gap = report.get("mean", "a"), report.get("mean", "b", "a")
        ends = np.array([*limits(own), *limits(gap)]) / unit
        return [*ends, gap.p_value], [note.code for note in report.notes]

    expected, codes = measured(1.0)
    assert "groups_limit" in codes
    assert measured(unit) == (pytest.approx(expected), codes)
