"""Folds, and scikit-learn estimators fitted on them."""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold
from sklearn.utils import _safe_indexing, check_consistent_length, get_tags, indexable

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
    probabilities: Floats | None
    margins: Floats | None
    """The decision function's. Both have a column for each class, in sorted order."""


def is_regressor(estimator: Any) -> bool:
    has_tags = hasattr(estimator, "__sklearn_tags__")
    return has_tags and bool(get_tags(estimator).estimator_type == "regressor")


def make_folds(
    cv: Any, repeats: Any, features: Any, y: Any, groups: Any, seed: int, stratified: bool
) -> list[Fold]:
    """A new repeat starts whenever a row is tested again."""
    try:
        check_consistent_length(features, y)
        splits = list(_splits(cv, repeats, features, y, groups, seed, stratified))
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


def _splits(
    cv: Any, repeats: Any, features: Any, y: Any, groups: Any, seed: int, stratified: bool
) -> Iterable[Any]:
    if not isinstance(cv, Real):
        if hasattr(cv, "split") and not isinstance(cv, str):
            yield from cv.split(features, y, groups)
        else:
            yield from cv
        return
    folds = checks.checked_whole("cv", cv, 2, len(y))
    random = np.random.RandomState(seed)
    splitters = (StratifiedKFold, StratifiedGroupKFold) if stratified else (KFold, GroupKFold)
    splitter = splitters[groups is not None]
    for _ in range(checks.checked_whole("repeats", repeats, 1, 1000)):
        yield from splitter(folds, shuffle=True, random_state=random).split(features, y, groups)


def seeded(estimator: Any, seed: int) -> Any:
    """A fresh copy, in which every random state that was left open is set."""
    _seed(copy := clone(estimator), seed)
    return copy


def _seed(part: Any, seed: int) -> None:
    """Splitters too, and the estimators that a search lists among its candidates."""
    if isinstance(part, dict | list | tuple):
        for each in part.values() if isinstance(part, dict) else part:
            _seed(each, seed)
    elif isinstance(part, type | FrozenEstimator):  # `clone` leaves these the caller's own
        return
    elif hasattr(part, "get_params"):
        _seed(settings := part.get_params(deep=False), seed)
        if settings.get("random_state", seed) is None:
            part.set_params(random_state=seed)
    elif hasattr(part, "split") and getattr(part, "random_state", seed) is None:
        part.random_state = seed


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
        is_sized = hasattr(value, "__len__") and not isinstance(value, str | Mapping)
        shape = value.shape if hasattr(value, "shape") else (len(value),) if is_sized else ()
        by_row = shape[:1] == (len(y),)
        return _safe_indexing(*indexable(value), fold.train) if by_row else value

    try:
        fitted = clone(estimator)
        fitted.fit(
            rows_of(fold.train), y[fold.train], **{k: for_training(v) for k, v in params.items()}
        )
        test = rows_of(fold.test)
        classes = np.unique(y) if hasattr(fitted, "classes_") else ()
        return Answers(
            np.asarray(fitted.predict(test)).reshape(len(fold.test)),
            _scores(fitted, "predict_proba", test, classes),
            _scores(fitted, "decision_function", test, classes),
        )
    except Exception as error:
        raise InputError(
            f"The model {name!r} failed on fold {fold.number} of repeat {fold.repeat}: "
            f"{type(error).__name__}: {error}"
        ) from error


def _scores(fitted: Any, method: str, test: Any, classes: Any) -> Floats | None:
    if not hasattr(fitted, "classes_") or not hasattr(fitted, method):
        return None
    if method == "decision_function" and len(classes) > 2 and any(_scoring_pairs(fitted)):
        fitted = deepcopy(fitted)  # a frozen estimator is the caller's own
        for each in _scoring_pairs(fitted):
            each.decision_function_shape = "ovr"
    scores = np.asarray(getattr(fitted, method)(test))
    if scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    if scores.shape[1] != len(fitted.classes_):
        return None
    # A class that the training rows lacked gets the least score.
    least = 0.0 if method == "predict_proba" else scores.min() - 1
    whole = np.full((len(scores), len(classes)), least)
    whole[:, classes.searchsorted(fitted.classes_)] = scores
    return whole


def _scoring_pairs(fitted: Any) -> Iterator[Any]:
    """The estimators behind a decision function that score pairs of classes, not classes."""
    own = vars(fitted)
    if own.get("decision_function_shape") == "ovo":
        yield fitted
    inner = list(own.values())
    if "steps" in own or "final_estimator_" in own:  # the others only make its features
        inner = [own["steps"][-1][1] if "steps" in own else own["final_estimator_"]]
    for value in inner:
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, BaseEstimator):
                yield from _scoring_pairs(each)
