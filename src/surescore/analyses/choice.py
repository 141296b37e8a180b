"""Which metrics to work out: those asked for, or those that fit the input."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from surescore.columns import Dataset, Model
from surescore.errors import InputError
from surescore.messages import listing, option
from surescore.metrics.function_metric import function_metric
from surescore.metrics.metric import Metric
from surescore.metrics.registry import METRICS, find

# The defaults are the first that the input allows.
_TWO_LABELS = "accuracy balanced_accuracy precision recall specificity f1 mcc"
_BY_CLASS = "accuracy balanced_accuracy f1_macro mcc precision recall f1"
_AVERAGED = "accuracy balanced_accuracy f1_macro precision_macro mcc kappa"
_TWO_SCORES = (
    "roc_auc average_precision log_loss brier accuracy precision recall f1 specificity mcc"
)
_MANY_SCORES = (
    "roc_auc_macro average_precision_macro log_loss brier accuracy balanced_accuracy f1_macro mcc"
)
_MOST_DEFAULTS = 8


def choose_metrics(
    asked: Any, required: Sequence[str], dataset: Dataset, models: Sequence[Model]
) -> tuple[list[Metric], dict[str, str]]:
    """The metrics, with those that rules name, and the spellings that are not the main names."""
    chosen: dict[str, Metric] = {}
    shown = {}
    for each in [*_expanded(asked, dataset, models), *required]:
        if callable(each):
            metric = _from_function(each, dataset, chosen)
        else:
            metric = find(each)
            if metric.name not in chosen and each.strip() != metric.name:
                shown[metric.name] = each.strip()
        for model in models:
            if lacking := _lacking(metric, model):
                raise InputError(lacking)
        chosen.setdefault(metric.name, metric)
    return list(chosen.values()), shown


def listed_metrics(asked: Any) -> list[Any]:
    """The names and functions asked for, one by one."""
    several = isinstance(asked, Iterable) and not isinstance(asked, str | bytes | dict)
    listed: list[Any] = []
    for each in asked if several else [asked]:
        if not (callable(each) or isinstance(each, str)):
            raise InputError(f"{option('metrics')} holds {listing([each])}, which is not a name.")
        listed += [each] if callable(each) else filter(str.strip, each.split(","))
    if not listed:
        raise InputError(f"{option('metrics')} is empty. Name some, or leave it out.")
    return listed


def check_metric_names(asked: Any, required: Sequence[str]) -> None:
    for each in [*([] if asked is None else listed_metrics(asked)), *required]:
        if not (callable(each) or _is_all(each)):
            find(each)


def _is_all(asked: Any) -> bool:
    return isinstance(asked, str) and asked.strip().lower() == "all"


def _expanded(asked: Any, dataset: Dataset, models: Sequence[Model]) -> list[Any]:
    """Names and functions, with the default and the preset written out."""

    def fitting(names: Iterable[str]) -> list[str]:
        for model in models:
            if model.unsummed:
                raise InputError(model.unsummed)
        fit = [name for name in names if not any(_lacking(find(name), each) for each in models)]
        return fit or ["accuracy"]  # Refused later, with what a model lacks for it.

    if asked is None:
        return fitting(_usual_names(dataset, models))[:_MOST_DEFAULTS]
    return [
        name
        for each in listed_metrics(asked)
        for name in (fitting(_all_names(dataset, models)) if _is_all(each) else [each])
    ]


def _usual_names(dataset: Dataset, models: Sequence[Model]) -> list[str]:
    if all(model.scores is not None for model in models):
        names = _MANY_SCORES if dataset.positive is None else _TWO_SCORES
    elif dataset.positive is not None:
        names = _TWO_LABELS
    else:  # Every class of every model would be too much to read.
        names = _AVERAGED if len(models) > 1 and dataset.rows.n_classes > 2 else _BY_CLASS
    return names.split()


def _all_names(dataset: Dataset, models: Sequence[Model]) -> list[str]:
    names = [_usual_names(dataset, models)[0]]
    for name, metric in METRICS.items():
        if dataset.rows.n_classes > 2 or not (metric.ordered or metric.top or metric.average):
            names.append(name)
        if metric.per_class and dataset.positive is None and metric.better:
            names.append(f"{name}_macro")
    return names


def _from_function(function: Any, dataset: Dataset, chosen: dict[str, Metric]) -> Metric:
    metric = function_metric(
        function,
        dataset.classes,
        labels=all(model.predicted is not None for model in dataset.models),
        weighted=dataset.rows.weight is not None,
    )
    # It must not take a built-in metric's name, or another function's.
    name = f"own_{metric.name}" if _is_built_in(metric.name) else metric.name
    candidates = (
        name if number == 1 else f"{name}_{number}" for number in range(1, len(chosen) + 2)
    )
    return replace(metric, name=next(each for each in candidates if each not in chosen))


def _is_built_in(name: str) -> bool:
    try:
        find(name)
    except InputError:
        return False
    return True


def _lacking(metric: Metric, model: Model) -> str | None:
    """Why this model's answers do not allow this metric."""
    if metric.needs == "labels":
        if model.predicted is not None:
            return None
        return (
            f"{metric.name} needs predicted labels, and the scores of {model.name!r} are not "
            f"probabilities. Say from which score up a row is positive with {option('threshold')}, "
            f"or add {option('logits', True)} if they are logits."
        )
    if model.scores is None:
        return (
            f"{metric.name} needs {metric.needs}, and {model.name!r} has only predicted labels. "
            f"Pass them as {option('y_score')}."
        )
    if metric.needs == "probabilities" and model.scale == "raw":
        return model.unsummed or (
            f"{metric.name} needs probabilities, and the scores of {model.name!r} are not all "
            f"between 0 and 1. If they are logits, add {option('logits', True)}."
        )
    return None
