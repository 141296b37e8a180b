"""Each fold's value is the one that scikit-learn's own cross-validation gives."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn import metrics, model_selection
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.model_selection import GridSearchCV, ShuffleSplit, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier
from support.reports import quietly
from support.sweep import in_sweep

import surescore as ss

X, Y = make_classification(120, 5, n_informative=3, flip_y=0.2, random_state=0)
X3, Y3 = make_classification(120, 5, n_informative=3, n_classes=3, random_state=0)
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)
HUBER = SGDClassifier(loss="modified_huber", random_state=0)

# Our name, scikit-learn's, and whether it needs probabilities.
TWO = [
    ("accuracy", "accuracy", False),
    ("f1", "f1", False),
    ("roc_auc", "roc_auc", False),
    ("average_precision", "average_precision", False),
    ("brier", "neg_brier_score", True),
    ("log_loss", "neg_log_loss", True),
]
THREE = [
    ("f1_macro", "f1_macro", False),
    ("average_precision_macro", "average_precision", False),
    ("top2_accuracy", "top_k_accuracy", False),
    ("roc_auc_macro", "roc_auc_ovr", True),
    ("roc_auc_ovo", "roc_auc_ovo", True),
    ("log_loss", "neg_log_loss", True),
]
CASES = {
    "clipped probabilities": (HUBER, X, Y),
    "probabilities alone": (KNeighborsClassifier(), X, Y),
    "margins alone": (make_pipeline(StandardScaler(), RidgeClassifier()), pd.DataFrame(X), Y),
    "search": (GridSearchCV(HUBER, {"alpha": [1e-4, 1e-2]}, cv=2), X, Y),
    "COO": (LogisticRegression(), sparse.coo_matrix(X), Y),
    "three classes": (HUBER, X3, Y3),
    "numbers as text": (LinearDiscriminantAnalysis(), X3, np.array(["1", "2", "10"])[Y3]),
}
SWEPT = {
    "DOK": (LogisticRegression(), sparse.dok_array(X), Y),
    "CSC": (HUBER, sparse.csc_array(X3), Y3),
    "lists": (GaussianNB(), X.tolist(), (Y > 0).tolist()),
    "boosting": (AdaBoostClassifier(n_estimators=5, random_state=0), X, Y),
    "one against the rest": (OneVsRestClassifier(LogisticRegression()), X3, Y3),
    "stack": (StackingClassifier([("a", SVC(decision_function_shape="ovo"))], cv=2), X3, Y3),
    "kernel": (SVC(kernel="precomputed"), X @ X.T, Y),
}


def by_fold(estimator, features, y, names, **options):
    report = quietly(ss.cross_validate, estimator, features, y, cv=FOLDS, metrics=names, **options)
    return {each["metric"]: each["values"] for each in report.data["fold_values"]}


@pytest.mark.parametrize("case", [*CASES, *(pytest.param(c, marks=in_sweep) for c in SWEPT)])
def test_each_fold_equals_scikit_learn(case):
    estimator, features, y = (CASES | SWEPT)[case]
    names = {
        ours: theirs
        for ours, theirs, needs in (TWO if len(set(y)) == 2 else THREE)
        if hasattr(estimator, "predict_proba") or not needs
    }
    codes = np.unique(y, return_inverse=True)[1]  # In 1.7 some of its scorers refuse text.
    expected = model_selection.cross_validate(estimator, features, codes, cv=FOLDS, scoring=names)
    found = by_fold(estimator, features, y, list(names))
    for name in names:
        assert found[name] == pytest.approx(abs(expected[f"test_{name}"])), name


def test_a_search_may_choose_another_kind_of_model_in_each_fold():
    choices = {"model": [RidgeClassifier(), GaussianNB(), HUBER]}
    search = GridSearchCV(Pipeline([("model", GaussianNB())]), choices, cv=2)
    expected = model_selection.cross_validate(
        search, X, Y, cv=FOLDS, scoring="roc_auc", return_estimator=True
    )
    assert len({type(each.best_params_["model"]) for each in expected["estimator"]}) > 1
    assert by_fold(search, X, Y, "roc_auc")["roc_auc"] == pytest.approx(expected["test_score"])


@pytest.mark.parametrize(
    "make",
    [
        lambda shape: GridSearchCV(SVC(), {"decision_function_shape": [shape]}, cv=2),
        lambda shape: make_pipeline(StandardScaler(), SVC(decision_function_shape=shape)),
        lambda shape: FrozenEstimator(SVC(decision_function_shape=shape).fit(X3, Y3)),
        lambda shape: BaggingClassifier(SVC(decision_function_shape=shape), 2, random_state=0),
    ],
    ids=["search", "pipeline", "frozen", "bagging"],
)
def test_scores_of_pairs_are_not_taken_for_scores_of_classes(make):
    def precision(estimator, features, y):
        return metrics.average_precision_score(np.eye(3)[y], estimator.decision_function(features))

    expected = model_selection.cross_val_score(make("ovr"), X3, Y3, cv=FOLDS, scoring=precision)
    before = repr(estimator := make("ovo"))
    found = by_fold(estimator, X3, Y3, "average_precision_macro")
    assert found["average_precision_macro"] == pytest.approx(expected)
    assert repr(estimator) == before


def test_each_model_of_several_is_ranked_by_its_own_scores():
    models = {"huber": HUBER, "bayes": GaussianNB()}
    report = ss.cross_validate(models, X, Y, cv=FOLDS, metrics=["roc_auc", "brier"])
    for name, model in models.items():
        expected = model_selection.cross_val_score(model, X, Y, cv=FOLDS, scoring="roc_auc")
        assert report.get("roc_auc", name) == pytest.approx(expected.mean())
    assert {"huber_score", "huber_margin", "bayes_score"} < report.predictions.keys()


class ReadsConfiguration(ClassifierMixin, BaseEstimator):
    def fit(self, features, y):
        return self

    def predict(self, features):
        return features[:, 0] * sklearn.get_config()["assume_finite"]


def test_jobs_keep_scikit_learns_configuration():
    from joblib import parallel_config

    with sklearn.config_context(assume_finite=True), parallel_config("threading"):
        found = by_fold(ReadsConfiguration(), Y[:, None], Y, "accuracy", n_jobs=2)
    assert found["accuracy"] == [1, 1, 1]


def test_the_seed_reaches_a_searchs_splitter_and_candidates():
    def search(seed):
        models = [ExtraTreeClassifier(max_depth=depth, random_state=seed) for depth in range(2, 8)]
        models += [KNeighborsClassifier(k) for k in range(1, 8)]
        inner = ShuffleSplit(1, test_size=0.9, random_state=seed)
        return GridSearchCV(Pipeline([("model", GaussianNB())]), {"model": models}, cv=inner)

    expected = model_selection.cross_val_score(search(7), X, Y, cv=FOLDS)
    found = by_fold(unseeded := search(None), X, Y, "accuracy", random_state=7)
    assert found["accuracy"] == pytest.approx(expected)
    assert unseeded.cv.random_state is unseeded.param_grid["model"][0].random_state is None
