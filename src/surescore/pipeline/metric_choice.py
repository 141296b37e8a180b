"""Which metrics to work out: those asked for, or those that fit the input."""

from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from surescore.data.dataset import Dataset, Model
from surescore.data.packed_sets import MOST_LISTED
from surescore.errors import InputError
from surescore.messages import listing, option
from surescore.metrics.function_metric import FunctionMetric, function_metric
from surescore.metrics.losses import LossMetric
from surescore.metrics.metric import Metric, Needs
from surescore.metrics.registry import METRICS, find, find_for_labels, for_one_hot
from surescore.names import split_average

# The defaults are the first that the input allows.
_TWO_LABELS = "accuracy balanced_accuracy precision recall specificity f1 mcc"
_BY_CLASS = "accuracy balanced_accuracy f1_macro mcc precision recall f1"
_AVERAGED = "accuracy balanced_accuracy f1_macro f1_weighted mcc kappa"
_TWO_SCORES = (
    "roc_auc average_precision log_loss brier accuracy precision recall f1 specificity mcc"
)
_MANY_SCORES = (
    "roc_auc_macro average_precision_macro log_loss brier accuracy balanced_accuracy f1_macro mcc"
)
_SEVERAL_LABELS = "subset_accuracy hamming_loss f1_micro f1_macro f1_samples precision recall f1"
_SEVERAL_SCORES = (
    "roc_auc_macro average_precision_macro log_loss subset_accuracy hamming_loss f1_micro "
    "f1_macro f1"
)
_NUMBERS = "mae rmse r2 mean_error"
_ITEMS = "f1_micro precision_micro recall_micro f1_macro f1_samples subset_accuracy hamming_loss"
_SHARES = "log_loss kl_divergence brier absolute_loss accuracy"
_ONE_HOT = "subset_accuracy hamming_loss f1_micro f1_macro f1 roc_auc_macro average_precision_macro"
"""Programs read these from the report on a one-hot truth, which was once taken for sets."""
_MOST_DEFAULTS = 8
_CLINICAL = (
    "roc_auc brier calibration_slope calibration_intercept observed_expected sensitivity "
    "specificity ppv npv net_benefit sensitivity@specificity>=0.9"
)
_UNRESERVED = {"g_mean", "lift", "selection_rate", "gini", "ks", "kl_divergence"}
"""Programs had functions of these names, and of those of numbers, before they were built in."""
PRESETS = ("all", "clinical")


def choose_metrics(
    wanted: Sequence[Any] | None, required: Sequence[str], dataset: Dataset, models: Sequence[Model]
) -> tuple[list[Metric], dict[str, str]]:
    """The metrics, with those that rules name, and the spellings that are not the main names."""
    chosen: dict[str, Metric] = {}
    shown = {}
    asked = _expanded(wanted, dataset, models)
    for each in [*asked, *required]:
        spellings = (each.strip(), each.strip().lower()) if isinstance(each, str) else ()
        if chosen and any(isinstance(chosen.get(name), FunctionMetric) for name in spellings):
            continue  # A rule, or a gap, names the user's function.
        metric = (
            _from_function(
                each, dataset, chosen, {metric.name for metric in built_in_among(asked, ())}
            )
            if callable(each)
            else _fitted(each, dataset, models)
        )
        if isinstance(each, str) and metric.name not in chosen and each.strip() != metric.name:
            shown[metric.name] = each.strip()
        chosen.setdefault(metric.name, metric)
    return list(chosen.values()), shown


def _fitted(name: str, dataset: Dataset, models: Sequence[Model]) -> Metric:
    """The metric, if this input allows it."""
    metric = find_for_labels(name) if dataset.target == "sets" else find(name)
    if dataset.one_hot:
        metric = for_one_hot(metric)
    if dataset.target == "numbers" and metric.name == "absolute_loss":
        metric = replace(find("mae"), name=metric.name)
    if (metric.needs == "numbers") != (dataset.target == "numbers"):
        raise InputError(
            f"{metric.name} is {'only' if metric.needs == 'numbers' else 'not'} for numbers, and "
            f"the truth is taken for {dataset.target}. Check {option('metrics')} and "
            f"{option('target')}."
        )
    for model in models:
        if lacking := _lacking(metric, model) or _lacking_setting(metric, dataset, model):
            raise InputError(lacking)
    return metric


def listed_metrics(wanted: Any) -> list[Any]:
    """The names and functions asked for, one by one."""
    several = not isinstance(wanted, (str, bytes, dict)) and isinstance(wanted, Iterable)
    listed: list[Any] = []
    for each in wanted if several else [wanted]:
        if not (callable(each) or isinstance(each, str)):
            raise InputError(f"{option('metrics')} holds {listing([each])}, which is not a name.")
        listed += [each] if callable(each) else filter(str.strip, each.split(","))
    if not listed:
        raise InputError(f"{option('metrics')} is empty. Name some, or leave it out.")
    return listed


def check_metric_names(wanted: Any, required: Sequence[str]) -> None:
    for each in [*([] if wanted is None else listed_metrics(wanted)), *required]:
        if not (callable(each) or preset(each)):
            find(each)


@lru_cache(maxsize=1024)
def _built_in(name: str) -> tuple[Metric, ...]:
    return (find(name),) if not preset(name) and _is_built_in(name) else ()


def built_in_among(wanted: Sequence[Any] | None, required: Sequence[str]) -> list[Metric]:
    return [
        m for name in (*(wanted or ()), *required) if isinstance(name, str) for m in _built_in(name)
    ]


def names_numbers(named: Sequence[Metric], may_have_scores: bool = True) -> bool | None:
    """Whether a metric of numbers is named, or only others. None if no name tells.

    Classes have an absolute_loss too, but only of scores.
    """
    if kinds := {metric.needs for metric in named if metric.name != "absolute_loss"}:
        return "numbers" in kinds
    return True if named and not may_have_scores else None


def ranks_in_rows(named: Sequence[Metric]) -> bool:
    """Whether a metric such as roc_auc_samples is named, which classes do not have."""
    return any(m.average == "samples" and m.needs != "labels" for m in named)


def preset(wanted: Any) -> str | None:
    name = wanted.strip().lower() if isinstance(wanted, str) else None
    return name if name in PRESETS else None


def _expanded(wanted: Sequence[Any] | None, dataset: Dataset, models: Sequence[Model]) -> list[Any]:
    """Names and functions, with the default and the presets written out."""

    def fitting(names: Iterable[str]) -> list[str]:
        for model in models:
            if model.unsummed:
                raise InputError(model.unsummed)
        fit = []
        for name in names:
            with suppress(InputError):
                _fitted(name, dataset, models)
                fit.append(name)
        if not fit and dataset.target == "numbers":
            raise InputError(f"{option('metrics', 'clinical')} is for classes, not for numbers.")
        return fit or ["accuracy"]  # Refused later, with what a model lacks for it.

    if wanted is None:
        usual = fitting(_usual_names(dataset, models))[:_MOST_DEFAULTS]
        if 0 < dataset.rows.n_labels <= MOST_LISTED:
            usual.append("f1")
        return usual + fitting(_ONE_HOT.split()) if dataset.one_hot else usual
    expanded: list[Any] = []
    for each in wanted:
        if name := preset(each):
            names = _all_names(dataset, models) if name == "all" else _CLINICAL.split()
            own = [getattr(function, "__name__", None) for function in wanted]
            expanded += fitting(n for n in names if n not in own or _is_reserved(n))
        else:
            expanded.append(each)
    return expanded


def _usual_names(dataset: Dataset, models: Sequence[Model]) -> list[str]:
    scored = all(model.is_scored for model in models)
    if dataset.target == "numbers":
        names = _NUMBERS
    elif dataset.rows.n_labels:
        names = _ITEMS
    elif dataset.target == "distributions" and all(model.scale != "raw" for model in models):
        names = _SHARES
    elif dataset.target == "sets":
        names = _SEVERAL_SCORES if scored else _SEVERAL_LABELS
    elif scored:
        names = _MANY_SCORES if dataset.positive is None else _TWO_SCORES
    elif dataset.positive is not None:
        names = _TWO_LABELS
    else:  # Every class of every model would be too much to read.
        names = _AVERAGED if len(models) > 1 and dataset.rows.n_classes > 2 else _BY_CLASS
    return names.split()


def _all_names(dataset: Dataset, models: Sequence[Model]) -> list[str]:
    names = [_usual_names(dataset, models)[0]]
    for name, metric in METRICS.items():
        for_many = metric.ordered or metric.top or metric.average == "ovo"
        if name == "kl_divergence" and dataset.rows.shares is None:  # It would repeat log_loss.
            continue
        if name == "absolute_loss" and dataset.target == "numbers":  # It would repeat mae.
            continue
        if "@" in name or (for_many and dataset.rows.n_classes <= 2):
            continue
        names.append(name)
        if metric.per_class and dataset.positive is None and metric.better:
            names.append(f"{name}_macro")
    return names


def _from_function(
    function: Any, dataset: Dataset, chosen: dict[str, Metric], named: Set[str]
) -> Metric:
    if dataset.target == "sets":
        raise InputError("Rows with several labels take the built-in metrics, not a function.")
    metric = function_metric(
        function,
        dataset.classes,
        needs="numbers" if dataset.target == "numbers" else _given_to_functions(dataset),
        weighted=dataset.rows.weight is not None,
    )
    # It must not take a built-in metric's name, or another function's.
    is_taken = metric.name in named or _is_reserved(metric.name)
    name = f"own_{metric.name}" if is_taken else metric.name
    candidates = (
        name if number == 1 else f"{name}_{number}" for number in range(1, len(chosen) + 2)
    )
    return replace(metric, name=next(each for each in candidates if each not in chosen))


def _given_to_functions(dataset: Dataset) -> Needs:
    if all(model.predicted is not None for model in dataset.models):
        return "labels"
    if any(model.scores is None for model in dataset.models):
        raise InputError(
            "Some models gave labels and others scores, and a function can take only one kind. "
            f"Give all as {option('y_pred')}, or all as {option('y_score')}."
        )
    return "scores"


def _is_built_in(name: str) -> bool:
    try:
        find(name)
    except InputError:
        return False
    return True


def _is_reserved(name: str) -> bool:
    if not _is_built_in(name) or (metric := find(name)).needs == "numbers":
        return False
    return split_average(metric.name)[0] not in _UNRESERVED


def _lacking(metric: Metric, model: Model) -> str | None:
    """Why this model's answers do not allow this metric."""
    if model.negated and metric.needs == "probabilities":
        return (
            f"{metric.name} needs probabilities, and with {option('low_is_positive')} scores are "
            "only ranked. If they are the other class's probabilities, pass 1 minus them instead."
        )
    if metric.needs == "labels":
        if model.predicted is not None:
            return None
        if model.negated:
            return (
                f"{metric.name} needs predicted labels. Say up to which score a row is positive "
                f"with {option('threshold')}."
            )
        return (
            f"{metric.name} needs predicted labels, and the scores of {model.name!r} are not "
            f"probabilities. Say from which score up a row is positive with {option('threshold')}, "
            f"or add {option('logits', True)} if they are logits."
        )
    if not model.is_scored:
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


def _lacking_setting(metric: Metric, dataset: Dataset, model: Model) -> str | None:
    if dataset.target != "sets" and (
        metric.setting == "multi_label" or metric.average == "samples"
    ):
        return f"{metric.name} is for rows with several labels, as lists or a matrix of 0 and 1."
    if dataset.rows.shares is not None and (
        metric.setting == "risk_threshold"
        or (metric.needs == "probabilities" and not isinstance(metric, LossMetric))
    ):
        return f"{metric.name} needs each row's class, not shares. Use brier or kl_divergence."
    if metric.setting == "cost" and dataset.rows.costs is None:
        return f"The metric cost needs the price of each error. Give it with {option('cost')}."
    if metric.setting in ("threshold", "risk_threshold") and model.threshold is None:
        return (
            f"{metric.name} needs two classes and a threshold on their scores. Pass only "
            f"{option('y_score')}, not {option('y_pred')}."
        )
    if metric.setting == "risk_threshold" and model.tuned:
        return (
            f"{metric.name} weighs errors by the risk at which you would act, which the data "
            f"cannot choose. Give it as a number in {option('threshold')}."
        )
    if metric.setting == "risk_threshold" and model.scale == "raw":
        return f"{metric.name} needs probabilities, and the scores of {model.name!r} are not."
    return None
