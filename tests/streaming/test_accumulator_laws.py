"""Any split into batches and workers, in any order, gives the report on all rows at once."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, softmax
from support.batches import assert_same_report, over_workers
from support.samples import EVERY_METRIC

from surescore.metrics.registry import find

OF_LABELS = [name for name in EVERY_METRIC if find(name).needs == "labels"]
LOSSES = ["log_loss", "brier", "absolute_loss"]
OF_SEVERAL_LABELS = [
    *["subset_accuracy", "hamming_loss", "precision", "mcc", "f1_samples"],
    *["f1_micro", "f1_macro", "recall_weighted"],
]
NAMES = np.array(["ant", "bee", "cat", "dog", "eel"])


@st.composite
def cases(draw, kind, scored):
    """Columns, the options that they need, batches of row numbers, and a number of workers."""
    random = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    length, options = draw(st.sampled_from([12, 40, 150])), {}
    width = 2 if kind.startswith("two") else draw(st.integers(3, 5))
    truth = np.concatenate([np.arange(width), random.integers(width, size=length - width)])
    marks = random.random((length, width)) < 0.4 if kind == "several" else np.eye(width)[truth]
    # Few distinct values make heavy ties.
    logits = (random.normal(size=(length, width)) + 1.5 * marks - 0.5).round(
        draw(st.integers(0, 2))
    )
    if kind == "several":
        columns = {"y_true": marks.astype(int), "y_pred": logits > 0, "y_score": expit(logits)}
    else:
        labels = NAMES if draw(st.booleans()) else np.arange(width)
        columns = {"y_true": labels[truth], "y_pred": labels[logits.argmax(axis=1)]}
        columns["y_score"] = softmax(logits, axis=1)
        if width == 2 and (labels is NAMES or draw(st.booleans())):
            options["pos_label"] = labels[draw(st.integers(0, 1))].item()
        if draw(st.booleans()):
            options["labels"] = random.permutation(labels[:width]).tolist()
    if not scored:
        del columns["y_score"]
    else:
        if draw(st.booleans()):
            columns["y_score"], options["logits"] = logits, True
        scores = columns["y_score"].astype(draw(st.sampled_from(["float32", "float64"])))
        columns["y_score"] = scores[:, 1] if kind == "two" else scores
        if draw(st.integers(0, 3)):
            del columns["y_pred"]
            if kind != "many" and draw(st.booleans()):
                options["threshold"] = 0.3
    if spread := draw(st.sampled_from([None, 1e-9, 1.0, 2.5])):
        weights = random.lognormal(sigma=spread, size=length).round(6) + 1e-6
        weights[width:] *= random.random(length - width) > 0.1
        columns["sample_weight"] = weights * draw(st.sampled_from([1, 1e-200, 1e200]))
    if groups := draw(st.sampled_from([None, 6, 1000])):
        columns["groups"] = np.append([-1, -2], random.integers(groups, size=length - 2))
    order = truth.argsort() if draw(st.booleans()) else random.permutation(length)
    cuts = draw(st.lists(st.integers(0, length), max_size=8))
    return columns, options, np.split(order, sorted(cuts)), draw(st.integers(1, 3))


def check(case, data, metrics=None, **asked):
    columns, options, batches, workers = case
    made = options if metrics is None else options | {"metrics": metrics}
    accumulator = over_workers(columns, batches, workers, **made)
    asked["method"] = data.draw(st.sampled_from(["auto", "auto", "classic"]))
    asked["level"] = data.draw(st.sampled_from([0.95, 0.8]))
    assert_same_report(accumulator, columns, made=made, **asked)


def some_of(names):
    return st.lists(st.sampled_from(names), min_size=4, max_size=8, unique=True)


@pytest.mark.parametrize("kind", ["two", "many", "several"])
@settings(max_examples=25)
@given(data=st.data())
def test_predicted_labels(kind, data):
    case = data.draw(cases(kind, scored=False))
    check(case, data, data.draw(some_of(OF_SEVERAL_LABELS if kind == "several" else OF_LABELS)))


@pytest.mark.parametrize("kind", ["two", "two columns", "many", "several"])
@settings(max_examples=25)
@given(data=st.data())
def test_scores_that_are_used_up_batch_by_batch(kind, data):
    case = data.draw(cases(kind, scored=True))
    metrics = [*LOSSES, *data.draw(some_of(OF_SEVERAL_LABELS if kind == "several" else OF_LABELS))]
    if kind != "several":
        metrics += ["top1_accuracy", "top2_accuracy"]
    if kind.startswith("two") and "y_pred" not in case[0]:
        metrics += ["net_benefit", "threshold"]
    check(case, data, metrics)


@pytest.mark.parametrize("kind", ["two", "two columns", "many", "several"])
@settings(max_examples=10)
@given(data=st.data())
def test_scores_that_are_kept_for_ranking(kind, data):
    check(data.draw(cases(kind, scored=True)), data)
