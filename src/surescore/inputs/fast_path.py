"""A short way for NumPy input that needs no names, notes or mending.

On a few hundred rows the general way costs more than the statistics, which matters inside
a grid search or a simulation. A test holds the two ways to the same result.
"""

from dataclasses import fields
from operator import attrgetter, is_
from typing import Any

import numpy as np

from surescore.data.dataset import FEW_ROWS, Dataset, Model, Rows, Scale
from surescore.inputs.options import InputOptions
from surescore.io.columns.coding import small_codes
from surescore.io.columns.column import FLOATS, bounds_of

_HANDLED = ("y_true", "y_pred", "y_score", "pos_label", "may_be_numbers", "has_threshold")
_others = attrgetter(*(each.name for each in fields(InputOptions) if each.name not in _HANDLED))
_DEFAULTS = _others(InputOptions())


def plain_two_classes(options: InputOptions) -> Dataset | None:
    """The dataset for integer labels 0 and 1, finite scores and no other option; else None."""
    y_true, y_pred, y_score = options.y_true, options.y_pred, options.y_score
    if not all(map(is_, _others(options), _DEFAULTS)):
        return None
    if not (
        options.pos_label is None or (type(options.pos_label) is int and options.pos_label == 1)
    ):
        return None
    if not _is_column(y_true, "iu") or (y_pred is None and y_score is None):
        return None
    size, predicted = len(y_true), None
    if y_pred is not None and not (_is_column(y_pred, "iu") and len(y_pred) == size):
        return None
    if y_score is not None and not (
        _is_column(y_score, "f") and y_score.dtype in FLOATS and len(y_score) == size
    ):
        return None
    if not size or (truth := small_codes(y_true, below=2)) is None:
        return None
    if y_pred is not None and (predicted := small_codes(y_pred, below=2)) is None:
        return None
    scale: Scale = "raw"
    if y_score is not None:
        finite, within_unit = bounds_of(y_score)
        if not finite:
            return None
        scale = "probability" if within_unit else "raw"
    if is_copy := size <= FEW_ROWS:  # Far quicker here than by `Dataset.copied`.
        truth = truth.copy()
        predicted = None if predicted is None else predicted.copy()
        y_score = None if y_score is None else y_score.copy()
    model = Model("model", predicted, y_score, scale)
    return Dataset(Rows(truth, 2), (model,), (0, 1), 1, is_copy=is_copy)


def _is_column(array: Any, kinds: str) -> bool:
    return type(array) is np.ndarray and array.ndim == 1 and array.dtype.kind in kinds
