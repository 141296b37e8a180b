"""Regressors, against scikit-learn's own cross-validation."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.reading import refused
from support.reports import assert_same, figures, notes

import surescore as ss

X, Y = load_diabetes(return_X_y=True)  # Whole numbers, which only the estimators show to be such.
MODELS = {"mean": DummyRegressor(), "ridge": make_pipeline(StandardScaler(), Ridge())}
SCORERS = {
    "mae": "neg_mean_absolute_error",
    "rmse": "neg_root_mean_squared_error",
    "r2": "r2",
}


def test_fold_values_are_scikit_learns_and_saved_predictions_give_the_same_report():
    cv = KFold(4, shuffle=True, random_state=0)
    report = ss.cross_validate(MODELS, X, Y, cv=cv)
    found = {(each["metric"], each["model"]): each["values"] for each in report.data["fold_values"]}
    for model, estimator in MODELS.items():
        scores = cross_validate(estimator, X, Y, cv=cv, scoring=SCORERS)
        for name in SCORERS:
            expected = scores[f"test_{name}"] * (1 if name == "r2" else -1)
            assert found[name, model] == pytest.approx(expected)
            assert report.get(name, model) == pytest.approx(expected.mean())
    assert report.verdict.startswith("ridge is better than mean on mae")
    again = ss.compare("y_true", list(MODELS), data=report.predictions, fold="fold")
    assert_same(figures(again), figures(report))


def test_groups_stay_whole_and_each_repeat_is_shuffled_anew():
    groups = np.arange(len(Y)) // 7
    report = ss.cross_validate(Ridge(), X, Y[:, None], cv=3, repeats=2, groups=groups)
    rows = report.predictions
    assert "groups_split" not in notes(report)
    first, second = (set(rows["row"][(rows["fold"] == 1) & (rows["repeat"] == r)]) for r in (1, 2))
    assert first != second


def test_refused_before_any_fit():
    with refused("threshold cannot be used with a target of numbers"):
        ss.cross_validate(Ridge(), None, Y, threshold=0.5)
    with refused("Only 'Ridge'", "target='numbers'"):
        ss.cross_validate([Ridge(), DummyClassifier()], None, Y)
    with refused("2 numbers a row"):
        ss.cross_validate(Ridge(), None, np.c_[Y, Y])
