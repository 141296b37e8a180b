"""Folds, and scikit-learn estimators fitted on them."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.utils import _safe_indexing, check_consistent_length, get_tags

from surescore.aliases import Floats, Ints
from surescore.errors import InputError
from surescore.messages import counted
from surescore.pipeline import checks


class Fold(NamedTuple):
    repeat: int
    number: int
    train: Ints
    test: Ints


class Answers(NamedTuple):
    predicted: Any
    scores: Floats | None
    """A column for each class; for two, a decision function's is the negative of the other's."""
    are_probabilities: bool


def make_folds(cv: Any, repeats: Any, features: Any, y: Any, groups: Any, seed: int) -> list[Fold]:
    """A new repeat starts whenever a row is tested again."""
    try:
        check_consistent_length(features, y)
        splits = list(_splits(cv, repeats, features, y, groups, seed))
        folds, tested, repeat, number = [], np.zeros(len(y), bool), 1, 0
        for split in splits:
            train, test = (np.arange(len(y))[np.asarray(each)] for each in split)
            if tested[test].any():
                tested[:], repeat, number = False, repeat + 1, 0
            tested[test], number = True, number + 1
            folds.append(Fold(repeat, number, train, test))
    except InputError:
        raise
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"cv could not split the rows: {error}") from error
    for fold in folds:
        if not len(fold.test) or np.isin(fold.test, fold.train).any():
            raise InputError(
                f"Fold {fold.number} of repeat {fold.repeat} tests no row, or tests rows that it "
                "trains on. Use fewer folds, or mend the splitter."
            )
    if len(folds) < 2:
        raise InputError(f"cv gives {counted(len(folds), 'fold')}, and at least two are needed.")
    return folds


def _splits(cv: Any, repeats: Any, features: Any, y: Any, groups: Any, seed: int) -> Iterable[Any]:
    if not isinstance(cv, Integral):
        if hasattr(cv, "split") and not isinstance(cv, str):
            yield from cv.split(features, y, groups)
        else:
            yield from cv
        return
    folds = checks.checked_whole("cv", cv, 2, len(y))
    random = np.random.RandomState(seed)
    for _ in range(checks.checked_whole("repeats", repeats, 1, 1000)):
        splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
        yield from splitter(folds, shuffle=True, random_state=random).split(features, y, groups)


def seeded(estimator: Any, seed: int) -> Any:
    """A fresh copy, in which every random state that was left open is set."""
    copy = clone(estimator)
    unset = [
        name
        for name, value in copy.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return copy.set_params(**dict.fromkeys(unset, seed))


def fit_and_answer(
    name: str, estimator: Any, features: Any, y: Any, fold: Fold, params: Mapping[str, Any]
) -> Answers:
    def rows_of(chosen: Ints) -> Any:
        rows = _safe_indexing(features, chosen)
        # A precomputed kernel has a column for each training row.
        pairwise = (
            hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise
        )
        return _safe_indexing(rows, fold.train, axis=1) if pairwise else rows

    def for_training(value: Any) -> Any:
        by_row = (
            hasattr(value, "__len__") and not isinstance(value, str | dict) and len(value) == len(y)
        )
        return _safe_indexing(value, fold.train) if by_row else value

    try:
        fitted = clone(estimator)
        fitted.fit(
            rows_of(fold.train), y[fold.train], **{k: for_training(v) for k, v in params.items()}
        )
        test = rows_of(fold.test)
        return Answers(np.asarray(fitted.predict(test)), *_scores(fitted, test, np.unique(y)))
    except Exception as error:
        raise InputError(
            f"The model {name!r} failed on fold {fold.number} of repeat {fold.repeat}: "
            f"{type(error).__name__}: {error}"
        ) from error


def _scores(fitted: Any, test: Any, classes: Any) -> tuple[Floats | None, bool]:
    probabilities = hasattr(fitted, "predict_proba")
    if not hasattr(fitted, "classes_") or not (
        probabilities or hasattr(fitted, "decision_function")
    ):
        return None, False
    scores = np.asarray((fitted.predict_proba if probabilities else fitted.decision_function)(test))
    if scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    settings = fitted.get_params().items()
    by_pair = any(k.endswith("decision_function_shape") and v == "ovo" for k, v in settings)
    if scores.shape[1] != len(fitted.classes_) or (
        by_pair and not probabilities and len(classes) > 2
    ):
        return None, False
    # A class that the training rows lacked gets the least score.
    whole = np.full((len(scores), len(classes)), 0.0 if probabilities else scores.min() - 1)
    whole[:, classes.searchsorted(fitted.classes_)] = scores
    return whole, probabilities
