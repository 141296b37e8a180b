"""A one-hot truth is what `evaluate` takes it for, however it comes in batches."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import log_loss
from support.batches import assert_same_report, fed, in_batches, over_workers
from support.reading import refused

_random = np.random.default_rng(0)
CLASSES = _random.integers(3, size=40)
ONE_HOT = np.eye(3)[CLASSES]
LOGITS = _random.normal(size=(40, 3)) + ONE_HOT
SCORED = {"y_true": ONE_HOT, "y_score": softmax(LOGITS, axis=1)}
LAST_HAS_ALL = np.vstack([ONE_HOT[:-1], np.ones(3)])
BATCHES = in_batches(40, 7)


def test_the_loss_is_that_of_the_classes():
    report = fed(SCORED, BATCHES, "log_loss").evaluate()
    assert report["log_loss"] == pytest.approx(log_loss(CLASSES, SCORED["y_score"]))


@pytest.mark.parametrize(
    ("columns", "made"),
    [
        (SCORED, {"metrics": ["log_loss", "accuracy"]}),
        (SCORED, {"metrics": "log_loss", "target": "sets"}),
        (SCORED, {"metrics": "f1_micro", "threshold": 0.3}),
        (SCORED, {"metrics": "roc_auc_samples"}),
        (SCORED | {"y_true": LAST_HAS_ALL}, {"metrics": "log_loss"}),
        (SCORED | {"y_true": LAST_HAS_ALL[::-1]}, {"metrics": "log_loss"}),
        (SCORED | {"y_score": LOGITS}, {"metrics": "brier", "logits": True, "target": "classes"}),
        ({"y_true": ONE_HOT, "y_pred": LOGITS.argmax(axis=1)}, {}),
        ({"y_true": ONE_HOT, "y_pred": ONE_HOT[::-1]}, {"target": "classes"}),
    ],
)
def test_the_report_is_that_on_all_the_rows(columns, made):
    assert_same_report(over_workers(columns, BATCHES, 2, **made), columns, made=made)


def test_a_target_that_the_rows_were_not_kept_for_is_refused():
    with refused("kept as sets", "target='classes'"):
        fed(SCORED, BATCHES, "log_loss", target="sets").evaluate(target="classes")
    with refused("Batch 0", "sets only as a 0/1 matrix"):
        fed({"y_true": CLASSES, "y_pred": CLASSES}, BATCHES, target="sets")
