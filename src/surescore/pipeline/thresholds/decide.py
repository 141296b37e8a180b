"""From scores to predicted classes: at a threshold that is given, or chosen on other rows."""

from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import expit

from surescore.aliases import Bools, Ints
from surescore.data.columns import changed
from surescore.data.dataset import Dataset, Model
from surescore.data.runs import by_recipe
from surescore.data.take import take
from surescore.engines import partitioned
from surescore.engines.partitioned import persist, shaped_like
from surescore.errors import InputError
from surescore.io.text.spelling import as_number
from surescore.messages import Note, counted, listing, option
from surescore.pipeline.thresholds.tuning import Goal, cross_fit, parse_goal, tune
from surescore.results.schema import Settings
from surescore.summaries.groups import group_sums
from surescore.summaries.ranking.score_table import threshold_scale


@dataclass(frozen=True)
class Decided:
    dataset: Dataset
    """The rows to judge on, predicted at each model's one threshold."""
    fixed: float | None = None
    goal: Goal | None = None
    cross_fitted: Dataset | None = None
    """The same rows, each predicted at a threshold chosen without it."""
    tuning_rows: int | None = None
    notes: list[Note] = field(default_factory=list)

    def by_recipe(self) -> "Decided":
        """With each model's training runs, if it has any, gathered in it."""
        if self.dataset.models[0].recipe is None:
            return self
        fitted = self.cross_fitted and by_recipe(self.cross_fitted)
        return replace(self, dataset=by_recipe(self.dataset), cross_fitted=fitted)

    def settings(self) -> Settings:
        models = [run for model in self.dataset.models for run in model.runs or [model]]
        chosen_on = "tune_on" if self.tuning_rows else "all_rows"
        return {
            "threshold": self.fixed,
            "thresholds": {
                each.name: each.own_scale(each.threshold)
                for each in models
                if each.threshold is not None
            },
            "threshold_rule": self.goal and str(self.goal),
            "threshold_from": self.goal and ("cross_fit" if self.cross_fitted else chosen_on),
        }


def decide(dataset: Dataset, threshold: Any, seed: int) -> Decided:
    if dataset.target in ("grades", "numbers"):
        return Decided(dataset)
    if (first := dataset.models[0]).sums and first.threshold is not None:
        return Decided(dataset, first.threshold)  # It was applied before the scores were let go.
    scored = [model for model in dataset.models if model.predicted is None]
    if threshold is None and not (scored and dataset.rows.costs is not None):
        _refuse_idle_tuning(dataset)
        usual = dataset.rows.n_classes == 2 and any(model.scale != "raw" for model in scored)
        by_model = [None if model.scale == "raw" else 0.5 for model in dataset.models]
        return Decided(_predicted(dataset, by_model), 0.5 if usual else None)
    _check_thresholds_apply(dataset, scored)
    if (fixed := threshold_number(threshold)) is not None:
        _refuse_idle_tuning(dataset)
        if not (0 <= fixed <= 1 or np.isinf(fixed)) and any(
            each.scale == "logit" for each in scored
        ):
            raise InputError(
                f"With {option('logits', True)} the threshold is a probability, which {fixed:g} is "
                f"not. That logit is the probability {expit(fixed):.6g}."
            )
        return Decided(_predicted(dataset, [m.own_scale(fixed) for m in dataset.models]), fixed)
    return _tuned(dataset, parse_goal(threshold, dataset), seed)


def threshold_number(threshold: Any) -> float | None:
    """None for the text of a goal."""
    if threshold is None or isinstance(threshold, str):
        try:
            threshold = float(threshold or "cost")
        except ValueError:
            if (threshold := as_number(threshold)) is None:  # 50% or 0,5
                return None
    if isinstance(threshold, bool) or not isinstance(threshold, Real) or threshold != threshold:
        raise InputError(
            f"{option('threshold')} must be a number, a metric such as 'f1' or a floor such as "
            f"'precision>=0.5', not {listing([threshold])}."
        )
    return float(threshold)


def _refuse_idle_tuning(dataset: Dataset) -> None:
    if dataset.tuning is not None:
        raise InputError(
            f"{option('tune_on')} names the rows that choose a threshold, and none is to be "
            f"chosen. Add a goal, such as {option('threshold', 'f1')} or {option('cost')}, or "
            "leave it out."
        )


def _check_thresholds_apply(dataset: Dataset, scored: list[Model]) -> None:
    if not scored:
        raise InputError(
            f"{option('threshold')} turns scores into labels, and {option('y_pred')} already "
            f"holds labels. Leave one out, or pass the scores as {option('y_score')}."
        )
    if dataset.rows.n_classes != 2:
        raise InputError(
            f"{option('threshold')} is for two classes, and there are {dataset.rows.n_classes}: "
            "each row is given the class with its highest score. Leave it out, or pass only one "
            f"class's column of scores, with {option('pos_label')}."
        )


def _tuned(dataset: Dataset, goal: Goal, seed: int) -> Decided:
    tuning, notes = dataset.tuning, []
    if tuning is None:
        choosing = judged = dataset
    else:
        choosing, judged = (take(replace(dataset, tuning=None), side) for side in (tuning, ~tuning))
        notes += _shared_groups(dataset, tuning)
    chosen, remarks = tune(choosing, goal)
    judged = replace(judged, models=tuple(replace(each, tuned=True) for each in judged.models))
    decided = Decided(_predicted(judged, chosen), goal=goal, notes=notes + remarks)
    if tuning is not None:
        count = choosing.rows.count
        return replace(
            decided, tuning_rows=len(choosing.rows.truth) if count is None else int(count.sum())
        )
    if dataset.is_population:  # No other rows are left to do worse on.
        return decided
    folded, by_row = cross_fit(dataset, goal, seed)
    decided.notes.append(
        Note(
            "cross_fitted",
            "The threshold shown was chosen on all rows, and the confusion matrix is at it. The "
            "metrics are fairer: each row is judged at a threshold chosen without it. To choose on "
            f"separate rows, give {option('tune_on')}.",
        )
    )
    models = zip(_predicted(folded, by_row).models, decided.dataset.models, strict=True)
    fitted = tuple(replace(each, threshold=final.threshold) for each, final in models)
    return replace(decided, cross_fitted=replace(folded, models=fitted))


def _shared_groups(dataset: Dataset, tuning: Bools) -> list[Note]:
    rows, shared = dataset.rows, 0
    if rows.group is not None:
        shared = int(np.count_nonzero(group_sums(rows, tuning) * group_sums(rows, ~tuning)))
    text = (
        f"The rows that chose the threshold share {counted(shared, 'group')} with those that judge "
        "it, so the results may be too kind. Keep each group on one side."
    )
    return [Note("groups_split", text)] if shared else []


def _predicted(dataset: Dataset, thresholds: list[Any]) -> Dataset:
    """A model's threshold is a number, one for each row, or None for no labels."""
    if all(model.predicted is not None for model in dataset.models):
        return dataset
    models = [_predict(*each, dataset) for each in zip(dataset.models, thresholds, strict=True)]
    return changed(dataset, models=tuple(models))


def _predict(model: Model, threshold: Any, dataset: Dataset) -> Model:
    if model.predicted is not None or model.scores is None:
        return model
    if model.scores.ndim == 2 and dataset.target != "sets":
        favourite: Ints = persist(
            partitioned.map_partitions(lambda own: own.argmax(axis=1), model.scores)
        )
        favourite = shaped_like(favourite, dataset.rows.truth)
        return replace(model, predicted=favourite, by_highest_score=True)
    if threshold is None:
        return model
    # In the scores' own precision, so that a float32 0.7 reaches the threshold 0.7.
    flagged = threshold_scale(model) >= threshold
    predicted: Ints = (~flagged if dataset.positive == 0 else flagged).view(np.uint8)
    return changed(model, predicted=predicted, threshold=threshold)
