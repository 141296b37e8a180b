"""Scores that are not what they were taken for."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from support.parts import in_tiny_parts

import surescore

RNG = np.random.default_rng(0)
TRUTH = RNG.integers(0, 2, 200)
RISK = expit(RNG.normal(3 * TRUTH - 1.5))
FLAGGED = (RISK >= 0.5).astype(int)
CHOSEN = np.maximum(RISK, 1 - RISK)
CLASSES = RNG.integers(0, 3, 200)
MATRIX = softmax(RNG.normal(2 * np.eye(3)[CLASSES]), axis=1)
BEST = MATRIX.argmax(axis=1)
BEST_FIRST = -np.sort(-MATRIX)
PAIR = np.column_stack([CHOSEN, 1 - CHOSEN])

pytestmark = pytest.mark.filterwarnings("ignore::surescore.SurescoreWarning")


def codes(truth, predicted, scores, **options):
    report = surescore.evaluate(truth, predicted, y_score=scores, **options)
    return [note.code for note in report.notes if note.code.startswith("scores_")][:1]


@pytest.mark.parametrize(
    ("truth", "predicted", "scores", "code"),
    [
        (TRUTH, FLAGGED, CHOSEN, "scores_contradict"),
        (TRUTH, FLAGGED, 100 * CHOSEN, "scores_contradict"),
        (TRUTH, FLAGGED, np.log(CHOSEN), "scores_contradict"),
        (TRUTH, FLAGGED, np.where(FLAGGED, CHOSEN**0.2, CHOSEN) + 1e-5, "scores_contradict"),
        (TRUTH, FLAGGED, np.ones(200), "scores_contradict"),
        (TRUTH, FLAGGED, 1 - RISK, "scores_contradict"),
        (TRUTH, FLAGGED, PAIR, "scores_contradict"),
        (TRUTH, None, CHOSEN, "scores_one_sided"),
        (TRUTH, None, PAIR, "scores_one_sided"),
        (CLASSES, None, BEST_FIRST, "scores_sorted"),
        (CLASSES, BEST, BEST_FIRST, "scores_sorted"),
        (CLASSES, None, np.sort(MATRIX), "scores_sorted"),
        (CLASSES, BEST, MATRIX[:, ::-1], "scores_contradict"),
    ],
)
def test_misread_scores_are_named(truth, predicted, scores, code):
    assert codes(truth, predicted, scores) == [code]


def test_they_are_named_in_parts_and_by_model():
    with in_tiny_parts():
        assert codes(CLASSES, BEST, MATRIX.max(axis=1), pos_label=1) == ["scores_contradict"]
        assert codes(CLASSES, None, BEST_FIRST, metrics="accuracy") == ["scores_sorted"]
    report = surescore.compare(
        TRUTH, {"a": FLAGGED, "b": FLAGGED}, y_score={"a": RISK, "b": CHOSEN}
    )
    assert report.notes[0].text.startswith("The scores of 'b' and the predictions disagree")


@pytest.mark.parametrize(
    ("truth", "predicted", "scores"),
    [
        (TRUTH, FLAGGED, RISK),
        (TRUTH, FLAGGED, RISK.round(1)),
        (TRUTH, 1 * (RISK > 0.9), 0.5 + RISK / 2),
        (TRUTH, 1 * (np.tile([0.3, 0.7], 100) < RISK), RISK),
        (TRUTH, 1 * (np.tile([0.3, 0.7], 100) < RISK), RISK / 10),
        (TRUTH * (np.arange(200) < 40), None, RISK / 3),
        (TRUTH, None, np.full(200, 0.6)),
        (CLASSES, BEST, MATRIX),
        (CLASSES, None, np.tile([0.5, 0.3, 0.2], (200, 1))),
    ],
)
def test_honest_scores_are_let_be(truth, predicted, scores):
    assert not codes(truth, predicted, scores)
