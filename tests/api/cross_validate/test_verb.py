import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import KFold, ShuffleSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from support.reports import assert_same, figures, standard_error

import surescore as ss

X, Y = make_classification(90, 5, n_informative=3, flip_y=0.2, random_state=0)
X3, Y3 = make_classification(90, 5, n_informative=3, n_classes=3, random_state=0)
FOLDS = KFold(3, shuffle=True, random_state=0)
QUICK = {"cv": 3, "repeats": 2, "metrics": "accuracy"}


def test_means_equal_scikit_learn_on_the_same_splits():
    models = {"bayes": GaussianNB(), "ridge": make_pipeline(StandardScaler(), RidgeClassifier())}
    names = ["accuracy", "f1", "roc_auc"]
    report = ss.cross_validate(models, pd.DataFrame(X), pd.Series(Y), cv=FOLDS, metrics=names)
    for name, model in models.items():
        expected = [cross_val_score(model, X, Y, cv=FOLDS, scoring=each).mean() for each in names]
        assert [report.get(each, name) for each in names] == pytest.approx(expected)


def test_scores_follow_the_order_of_the_users_labels():
    y = np.array(["ash", "elm", "oak"])[Y3]
    options = {"cv": FOLDS, "labels": ["oak", "ash", "elm"], "metrics": "log_loss"}
    expected = -cross_val_score(GaussianNB(), X3, y, cv=FOLDS, scoring="neg_log_loss").mean()
    assert ss.cross_validate(GaussianNB(), X3, y, **options)["log_loss"] == pytest.approx(expected)


@pytest.mark.parametrize("model", [GaussianNB(), RidgeClassifier()], ids=["chances", "margins"])
def test_a_positive_class_that_sorts_first_gets_its_own_scores(model):
    y = np.array(["disease", "healthy"])[Y]
    report = ss.cross_validate(model, X, y, cv=FOLDS, pos_label="disease", metrics="roc_auc")
    assert report["roc_auc"] == pytest.approx(
        cross_val_score(model, X, Y, cv=FOLDS, scoring="roc_auc").mean()
    )


def test_a_users_splitter_sets_the_ratio_of_test_to_training_rows():
    splits = ShuffleSplit(6, test_size=30, train_size=40, random_state=0)
    values = cross_val_score(GaussianNB(), X, Y, cv=splits)
    for cv in splits, list(splits.split(X)):
        found = ss.cross_validate(GaussianNB(), X, Y, cv=cv, method="classic", metrics="accuracy")
        error = standard_error(found["accuracy"], stats.t.isf(0.025, 5))
        assert error == pytest.approx(values.std(ddof=1) * np.sqrt(1 / 6 + 30 / 40))


def test_default_folds_are_stratified_shuffled_and_repeated():
    rows = pd.DataFrame(ss.cross_validate(GaussianNB(), X, Y, metrics="accuracy").predictions)
    assert (rows["y_true"] == Y[rows["row"]]).all()
    assert rows.groupby("repeat")["row"].apply(sorted).tolist() == [list(range(90))] * 5
    assert np.ptp(rows.groupby(["repeat", "fold"])["y_true"].sum()) <= 1
    assert rows.groupby(["repeat", "fold"])["row"].apply(tuple).nunique() == 25


def test_groups_stay_in_one_fold():
    report = ss.cross_validate(GaussianNB(), X, Y, groups=np.arange(90) % 15, **QUICK)
    assert (
        pd.DataFrame(report.predictions).groupby(["repeat", "groups"])["fold"].nunique() == 1
    ).all()
    assert report.data["groups"] == 15


def test_saved_predictions_give_the_same_figures():
    models = {"bayes": GaussianNB(), "smooth": GaussianNB(var_smoothing=1)}
    options = {"metrics": ["accuracy", "roc_auc", "brier"]}
    report = ss.cross_validate(models, X, Y, cv=3, repeats=2, sample_weight=1 + Y, **options)
    options |= {name: name for name in ("fold", "repeat", "sample_weight")}
    scores = {name: f"{name}_score" for name in models}
    again = ss.compare("y_true", y_score=scores, data=report.predictions, **options)
    assert_same(figures(again), figures(report))


def test_the_seed_decides_the_result_and_the_jobs_do_not():
    from joblib import parallel_config

    model = DummyClassifier(strategy="uniform")
    first = ss.cross_validate(model, X, Y, **QUICK)
    with parallel_config("threading"):
        assert ss.cross_validate(model, X, Y, n_jobs=2, **QUICK) == first
    assert ss.cross_validate(model, X, Y, random_state=1, **QUICK)["accuracy"] != first["accuracy"]
    assert model.random_state is None
    assert not hasattr(model, "classes_")


def test_fitting_parameters_and_kernels_are_cut_to_the_fold():
    model, kernel = SVC(kernel="precomputed"), X @ X.T
    options = {"cv": FOLDS, "params": {"sample_weight": 1 + 3.0 * Y}}
    found = ss.cross_validate(model, kernel, Y, metrics="accuracy", **options)["accuracy"]
    assert found == pytest.approx(cross_val_score(model, kernel, Y, **options).mean())


def test_a_failing_fit_is_named_with_its_model_and_fold():
    with pytest.raises(ss.InputError, match="'broken' failed on fold 1 of repeat 1"):
        ss.cross_validate({"fine": GaussianNB(), "broken": SVC(C=-1)}, X, Y, **QUICK)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimators": SVC}, "not a scikit-learn estimator"),
        ({"estimators": [SVC(), SVC()]}, "distinct names"),
        ({"cv": 1}, "cv must be a whole number from 2"),
        ({"cv": 2.5}, "cv must be a whole number from 2"),
        ({"repeats": 0}, "repeats must be"),
        ({"X": X[:50]}, "could not split"),
        ({"X": X[:50], "cv": list(KFold(2).split(X[:50]))}, "50"),
        ({"cv": [(range(60), range(50, 90))] * 2}, "rows that it trains on"),
        ({"cv": [(range(60), range(60, 90))]}, "at least two"),
        ({"metrics": "acuracy"}, "Did you mean"),
        ({"method": "bootstrap"}, "share training rows"),
    ],
)
def test_bad_options_are_refused_before_any_fit(options, message):
    with pytest.raises(ss.InputError, match=message):
        ss.cross_validate(**{"estimators": SVC(C=-1), "X": X, "y": Y, **options})
