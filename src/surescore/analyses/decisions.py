"""From scores to predicted classes."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit

from surescore.analyses.options import checked_number
from surescore.columns import Dataset, Model
from surescore.errors import InputError
from surescore.messages import option
from surescore.summaries.score_table import threshold_scale


def decided(dataset: Dataset, threshold: Any) -> tuple[list[Model], float | None]:
    """The models with predictions wherever scores allow, and the threshold if one was used."""
    undecided = [model for model in dataset.models if model.predicted is None]
    if threshold is not None:
        threshold = _checked_threshold(threshold, dataset, undecided)
    elif dataset.rows.n_classes == 2 and any(model.scale != "raw" for model in undecided):
        return [_predict(model, dataset, None) for model in dataset.models], 0.5
    return [_predict(model, dataset, threshold) for model in dataset.models], threshold


def _checked_threshold(typed: Any, dataset: Dataset, undecided: list[Model]) -> float:
    threshold = checked_number("threshold", typed)
    if not undecided:
        raise InputError(
            f"{option('threshold')} turns scores into labels, and {option('y_pred')} already "
            f"holds labels. Leave one out, or pass the scores as {option('y_score')}."
        )
    if dataset.rows.n_classes != 2:
        raise InputError(
            f"{option('threshold')} is for two classes, and there are {dataset.rows.n_classes}: "
            "each row is given the class with its highest score. Leave it out, or pass one class's "
            f"scores with {option('pos_label')}."
        )
    if not 0 <= threshold <= 1 and any(model.scale == "logit" for model in undecided):
        raise InputError(
            f"With {option('logits', True)} the threshold is a probability, which {threshold:g} "
            f"is not. That logit is the probability {expit(threshold):.6g}."
        )
    return threshold


def _predict(model: Model, dataset: Dataset, threshold: float | None) -> Model:
    if model.predicted is not None or model.scores is None:
        return model
    if model.scores.ndim == 2:
        return replace(model, predicted=model.scores.argmax(axis=1))
    if threshold is None and model.scale == "raw":
        return model
    threshold = 0.5 if threshold is None else threshold
    # In the scores' own precision, so that a float32 0.7 reaches the threshold 0.7.
    flagged = threshold_scale(model) >= threshold
    return replace(
        model,
        predicted=(flagged if dataset.positive else ~flagged).view(np.uint8),
        threshold=threshold,
    )
