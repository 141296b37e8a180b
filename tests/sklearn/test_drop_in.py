import copy
import inspect
import pickle
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from sklearn import metrics
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from support.versions import followed_scikit_learn

from surescore import InputError
from surescore import sklearn as ours

X, Y = make_classification(120, 4, flip_y=0.2, random_state=0)
NAMED = np.array(["ham", "spam"])[Y]


@followed_scikit_learn
@pytest.mark.parametrize("name", ours.__all__)
def test_the_signature_is_scikit_learns_with_two_more_keywords(name):
    found, expected = (
        [(each.name, each.kind, repr(each.default)) for each in signature.parameters.values()]
        for signature in (inspect.signature(getattr(module, name)) for module in (ours, metrics))
    )
    keyword = inspect.Parameter.KEYWORD_ONLY
    assert found == [*expected, ("groups", keyword, "None"), ("level", keyword, "0.95")]


def test_scikit_learn_is_not_imported():
    code = (
        "import sys, surescore.sklearn as s; s.f1_score([1], [1]); print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("f1_score", {"pos_label": "ham"}),
        ("roc_auc_score", {"response_method": "predict_proba"}),
        ("average_precision_score", {"response_method": "predict_proba", "pos_label": "ham"}),
        ("log_loss", {"response_method": "predict_proba", "greater_is_better": False}),
    ],
)
def test_a_pickled_scorer_cross_validates(name, options):
    found, expected = (
        cross_val_score(GaussianNB(), X, NAMED, cv=3, scoring=pickle.loads(pickle.dumps(scorer)))
        for scorer in (metrics.make_scorer(getattr(m, name), **options) for m in (ours, metrics))
    )
    assert found == pytest.approx(expected)


def test_a_grid_search_in_two_processes():
    found, expected = (
        GridSearchCV(
            GaussianNB(),
            {"var_smoothing": [1e-9, 10]},
            scoring=metrics.make_scorer(module.f1_score, average="macro"),
            cv=2,
            n_jobs=jobs,
            error_score="raise",
        ).fit(X, Y)
        for module, jobs in [(ours, 2), (metrics, 1)]
    )
    assert found.cv_results_["mean_test_score"] == pytest.approx(
        expected.cv_results_["mean_test_score"]
    )


@pytest.mark.parametrize(
    "kind",
    [list, tuple, pd.Series, pd.Categorical, pl.Series, pd.DataFrame, lambda y: np.c_[y]],
)
@pytest.mark.parametrize("true", [Y, NAMED, Y > 0])
def test_any_container(kind, true):
    columns = kind(true.tolist()), kind(np.roll(true, 1).tolist())
    expected = metrics.f1_score(true, np.roll(true, 1), average=None)
    assert ours.f1_score(*columns, average=None) == pytest.approx(expected)


def test_series_pair_up_by_position():
    true = pd.Series([0, 1, 1], index=[2, 1, 0])
    assert ours.accuracy_score(true, pd.Series([0, 1, 1]), groups=pd.Series([1, 1, 2])) == 1


def test_sparse_label_sets():
    true, predicted = (scipy.sparse.csr_array(cut < X) for cut in (0, 0.5))
    expected = metrics.f1_score(true, predicted, average="macro")
    assert ours.f1_score(true, predicted, average="macro") == pytest.approx(expected)


def test_the_older_name_of_y_proba():
    assert ours.log_loss([0, 1], y_pred=[0.5, 0.5]) == pytest.approx(np.log(2))


@pytest.mark.parametrize(
    "again", [lambda array: pickle.loads(pickle.dumps(array)), copy.copy, copy.deepcopy]
)
def test_the_array_keeps_its_estimates(again):
    array = ours.recall_score([0, 0, 1, 2], [0, 1, 1, 0], average=None)
    assert array.dtype == np.float64
    assert again(array).tolist() == [0.5, 1, 0]
    assert repr(again(array).estimates) == repr(array.estimates)


def test_other_numbers_made_from_the_array_have_no_estimates():
    array = ours.recall_score([0, 0, 1, 2], [0, 1, 1, 0], average=None)
    for other in array[::-1], 1 - array, np.sort(array), array.round(), array.take([1, 0]):
        assert not hasattr(other, "estimates")
    array *= 100
    assert not hasattr(array, "estimates")
    assert type(array.mean()) is type(array.max()) is type(array[0]) is np.float64


TWO, THREE, RISKS = [0, 1, 1], [0, 1, 2], [0.2, 0.4, 0.9]


@followed_scikit_learn
@pytest.mark.parametrize(
    ("name", "columns", "options", "message"),
    [
        ("f1_score", (TWO, [0, 1]), {}, "y_true has 3 rows, but y_pred has 2"),
        ("f1_score", ([], []), {}, "at least one row"),
        ("f1_score", (TWO, RISKS), {}, "scores become labels by a threshold"),
        ("f1_score", (TWO, [0, 1, np.nan]), {}, "y_pred has a missing value"),
        ("f1_score", (TWO, [0, 1, np.inf]), {}, "y_pred holds inf"),
        ("f1_score", (["a", None], ["a", "b"]), {}, "y_true has a missing value"),
        ("f1_score", (TWO, ["0", "1", "1"]), {}, "Text never matches a number"),
        ("f1_score", ([b"a", b"b"], [b"a", b"b"]), {}, "must be all text"),
        ("f1_score", (np.array(TWO, object), TWO), {}, "astype(int)"),
        ("f1_score", ([[0], [1, 2]], [[0], [1]]), {}, "y_true holds lists"),
        ("f1_score", (THREE, THREE), {}, "Pass average='macro'"),
        ("f1_score", (["a", "b"], ["a", "b"]), {}, "as in pos_label='b'"),
        ("f1_score", (TWO, TWO), {"average": "Macro"}, "average cannot be 'Macro'"),
        ("f1_score", (TWO, TWO), {"zero_division": 0.5}, "zero_division cannot be 0.5"),
        ("f1_score", (np.eye(2), np.eye(2)), {"average": None, "labels": [2]}, "from 0 to 1"),
        ("fbeta_score", (TWO, TWO), {"beta": -1}, "beta must be a number from 0"),
        ("accuracy_score", (TWO, TWO), {"normalize": "no"}, "True or False"),
        ("accuracy_score", (TWO, TWO), {"sample_weight": [1, np.nan, 1]}, "nan at row 1"),
        ("accuracy_score", (TWO, np.eye(3)), {}, "the same columns"),
        ("roc_auc_score", (TWO, [0, 1, np.inf]), {}, "Give finite numbers"),
        ("roc_auc_score", (TWO, np.ones((3, 2))), {}, "predict_proba(X)[:, 1]"),
        ("roc_auc_score", (TWO, RISKS), {"max_fpr": 0}, "leaves no area"),
        ("roc_auc_score", (THREE, np.eye(3)), {}, "multi_class='ovr'"),
        ("log_loss", (TWO, [0, 1, 1.5]), {}, "y_proba holds 1.5 at row 2"),
        ("log_loss", ([1, 1, 1], RISKS), {}, "name them all in labels"),
        ("top_k_accuracy_score", (TWO, RISKS), {"k": 0}, "k must be a whole number"),
    ],
)
def test_what_scikit_learn_refuses_is_refused_with_a_mend(name, columns, options, message):
    with pytest.raises((ValueError, TypeError, RuntimeWarning)):
        getattr(metrics, name)(*columns, **options)
    with pytest.raises(InputError, match=re.escape(message)):
        getattr(ours, name)(*columns, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_weight": [1, -1, 1]}, "negative weight"),
        ({"groups": [1, 1, 1]}, "same group"),
        ({"groups": [1, None, 2]}, "groups has a missing value at row 1"),
        ({"groups": [1, 2]}, "groups has 2"),
        ({"level": 95}, "level=0.95"),
    ],
)
def test_what_leaves_no_interval_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        ours.accuracy_score(TWO, TWO, **options)
