"""An ordered type orders the classes, and changes nothing else."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import cohen_kappa_score, log_loss, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from support.reports import notes

import surescore as ss

LEVELS = ["low", "mid", "high"]
RANDOM = np.random.default_rng(0)
CODES = RANDOM.integers(0, 3, 60)
Y, ANSWERS = np.array(LEVELS)[[CODES, (CODES + RANDOM.integers(-1, 2, 60)).clip(0, 2)]]
CHANCES = RANDOM.dirichlet([1, 1, 1], 60)
KAPPA = cohen_kappa_score(Y, ANSWERS, labels=LEVELS, weights="quadratic")


def ordered(values, levels=LEVELS):
    return pd.Categorical(values, levels, ordered=True)


@pytest.mark.parametrize(
    "columns",
    [
        (ordered(Y), ANSWERS),
        (Y, ordered(ANSWERS)),
        (pl.Series(Y, dtype=pl.Enum(["none", *LEVELS])), ANSWERS),
        (pa.array(ordered(Y)), ANSWERS),
    ],
    ids=["pandas", "predictions", "Polars", "Arrow"],
)
def test_weighted_kappa_follows_the_type(columns):
    report = ss.evaluate(*columns, metrics="kappa_quadratic")
    assert report["kappa_quadratic"] == pytest.approx(KAPPA)
    assert report.data["labels"] == LEVELS
    assert "class_order" not in notes(report)


def test_the_order_is_noted_unless_it_is_wholly_known():
    def is_noted(y, **options):
        return "class_order" in notes(ss.evaluate(y, ANSWERS, metrics="kappa_linear", **options))

    assert is_noted(pd.Categorical(Y, LEVELS))
    assert is_noted(ordered(Y, ["low", "fair", "mid", "high"]))
    assert not is_noted(Y, labels=LEVELS)


def test_score_columns_keep_their_classes():
    unnamed = ss.evaluate(ordered(Y), y_score=CHANCES, metrics="log_loss")
    assert "'high', 'low', 'mid'" in notes(unnamed)["matched_by_order"].replace(" and", ",")
    named = ss.evaluate(ordered(Y), y_score=pd.DataFrame(CHANCES, columns=sorted(LEVELS)))
    assert "matched_by_order" not in notes(named)
    assert [unnamed["log_loss"], named["log_loss"]] == pytest.approx([log_loss(Y, CHANCES)] * 2)


def test_the_positive_class_stays():
    for scores in CHANCES[:, 1], CHANCES:
        report = ss.evaluate(ordered(Y), y_score=scores, pos_label="low", metrics="roc_auc")
        assert report.data["pos_label"] == "low"
        assert report["roc_auc"] == pytest.approx(roc_auc_score(Y == "low", CHANCES[:, 1]))
    two = ordered(np.where(CODES, "yes", "no"), ["yes", "no"])
    assert ss.evaluate(two, two).data["pos_label"] == "yes"


def test_cross_validation_keeps_the_order_and_the_note():
    options = {"metrics": ["kappa_quadratic", "log_loss"], "cv": 2, "repeats": 1}
    typed, listed, plain = (
        ss.cross_validate(GaussianNB(), CHANCES, y, labels=labels, **options)
        for y, labels in [(pd.Series(ordered(Y)), None), (Y, LEVELS), (Y, None)]
    )
    assert typed["kappa_quadratic"] == listed["kappa_quadratic"] != plain["kappa_quadratic"]
    assert typed["log_loss"] == pytest.approx(plain["log_loss"])
    assert ["class_order" in notes(each) for each in (typed, plain)] == [False, True]
