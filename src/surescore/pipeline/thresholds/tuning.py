"""Choosing a threshold: by a metric, by a constraint or by cost."""

from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.data.dataset import Dataset, Model
from surescore.data.take import require_in_memory, take
from surescore.engines.partitioned import map_partitions
from surescore.errors import InputError
from surescore.messages import Note, listing, option
from surescore.metrics import decisions
from surescore.metrics.constraints import Constraint
from surescore.metrics.metric import Metric
from surescore.metrics.registry import find_constraint, find_label_metric
from surescore.pipeline.thresholds.fold_assignment import FOLDS, assigned_folds
from surescore.statistics.scores.candidates import Candidates, highest
from surescore.summaries.ranking.score_table import ScoreTable, threshold_scale
from surescore.summaries.sums import sum_by


class Goal(NamedTuple):
    metric: Metric
    """What the threshold makes as good as it can."""
    constraint: Constraint | None = None

    def __str__(self) -> str:
        return str(self.constraint or self.metric.name)

    @property
    def metric_names(self) -> list[str]:
        """What a reader needs in order to judge the choice."""
        constrained = [self.constraint.metric.name] if self.constraint else []
        return [*constrained, self.metric.name, "threshold"]


def parse_goal(typed: str | None, dataset: Dataset) -> Goal:
    if dataset.target == "sets":
        raise InputError(
            f"Rows with several labels take one number as {option('threshold')}. To choose a "
            "label's own, evaluate that label alone."
        )
    if typed is None or typed.strip().lower() == "cost":
        if dataset.rows.costs is None:
            raise InputError(f"To choose by cost, say what each error costs with {option('cost')}.")
        return Goal(decisions.cost)
    if not set(typed) & set("<>="):
        return Goal(find_label_metric(typed))
    constraint = find_constraint(typed)
    return Goal(constraint.objective, constraint)


class _Chooser:
    """One model's scores, sorted once for all the sets of rows that choose a threshold."""

    def __init__(self, dataset: Dataset, model: Model, goal: Goal) -> None:
        self._rows, self._goal, self._prevalence = dataset.rows, goal, dataset.prevalence
        self.table = ScoreTable.of(threshold_scale(model), dataset.rows.truth == dataset.positive)

    def choose(self, among: Bools | None = None) -> float | None:
        """None if no threshold meets the constraint, or defines the metric."""
        rows, goal, table = self._rows, self._goal, self.table
        total_weight: Any = rows.total_weight
        if among is not None:
            total_weight = among if total_weight is None else total_weight * among
        positives, negatives = table.by_class(total_weight)
        factors = [1.0, 1.0]
        if self._prevalence is not None:
            totals = np.array([positives.sum(), negatives.sum()])
            if not totals.all():
                return None
            factors = ((self._prevalence, 1 - self._prevalence) / totals * totals.sum()).tolist()
            positives, negatives = positives * factors[0], negatives * factors[1]
        candidates = Candidates(table.scores, positives, negatives)
        if goal.constraint:
            chosen = goal.constraint.choose(candidates)
        elif rows.costs is not None and goal.metric is decisions.cost:
            missed, false_alarms = table.by_class(
                rows.costs * (1 if total_weight is None else total_weight)
            )
            paid = candidates.split(missed)[1], candidates.split(false_alarms)[0]
            chosen = highest(-factors[0] * paid[0] - factors[1] * paid[1])
        else:
            sign = -1 if goal.metric.better == "lower" else 1
            chosen = (
                highest(candidates.values(goal.metric) * sign) if all(candidates.totals) else None
            )
        return None if chosen is None else candidates.threshold(chosen)


def tune(dataset: Dataset, goal: Goal) -> tuple[list[float | None], list[Note]]:
    """Each model's threshold on these rows; None for one that gave labels."""
    truth = dataset.rows.truth
    if (lowest := truth.min()) == truth.max():
        raise InputError(
            f"The rows that choose the threshold are all {listing([dataset.classes[lowest]])}. "
            "Choosing one needs both classes."
        )
    thresholds: list[float | None] = []
    unmet = []
    for model in dataset.models:
        if model.predicted is not None:
            thresholds.append(None)
            continue
        chosen = _Chooser(dataset, model, goal).choose()
        thresholds.append(np.inf if chosen is None else _however_saved(chosen, model))
        unmet += [model.name] * (chosen is None)
    text = f"No threshold of {listing(unmet)} meets {goal}, so nothing is flagged. Lower the floor."
    return thresholds, [Note("floor_not_met", text)] if unmet else []


def _however_saved(threshold: float, model: Model) -> float:
    """A float32 is saved as its shortest digits or its exact value, and both must reach this."""
    if model.scores is None or model.scores.dtype != np.float32 or model.scale == "logit":
        return threshold
    return min(threshold, float(str(np.float32(threshold))))


def cross_fit(dataset: Dataset, goal: Goal, seed: int) -> tuple[Dataset, list[Floats | None]]:
    """The rows, and for each model each row's threshold, chosen without its fold."""
    rows, shared = dataset.rows, dataset.fold
    if shared is None and rows.group is None and rows.count is not None:
        dataset, shared = _counts_in_folds(dataset, rows.count, seed)
    # A row comes again in another repeat, which must not choose.
    names = [str(name) for name, _ in dataset.fold_names] or [""] * FOLDS
    repeat = np.unique(names, return_inverse=True)[1]
    by_model: list[Floats | None] = []
    for model in dataset.models:
        if model.predicted is not None or model.scores is None:
            by_model.append(None)
            continue
        chooser = _Chooser(dataset, model, goal)
        fold = (
            assigned_folds(rows, chooser.table, _traits(dataset), seed)
            if shared is None
            else shared
        )
        thresholds = np.full(len(repeat), np.inf)
        for code in sum_by(fold, None, len(repeat)).nonzero()[0].tolist():
            others = (repeat == repeat[code]) & (np.arange(len(repeat)) != code)
            chosen = chooser.choose(map_partitions(np.take, others, fold))
            thresholds[code] = np.inf if chosen is None else chosen
        by_model.append(map_partitions(np.take, thresholds, fold))
    return dataset, by_model


def _traits(dataset: Dataset) -> list[Any]:
    """What else tells rows apart, and so could make it matter which goes to which fold."""
    answers = [m.scores if m.predicted is None else m.predicted for m in dataset.models]
    return [*answers, *(slicing.codes for slicing in dataset.slicings)]


def _counts_in_folds(dataset: Dataset, count: Floats, seed: int) -> tuple[Dataset, Ints]:
    """A row with a count stands for several, which are spread over the folds."""
    instead = f" Choose it on separate rows with {option('tune_on')}."
    require_in_memory(dataset.rows, f"Cross-fitting a threshold with {option('counts')}", instead)
    scores = [model.scores for model in dataset.models if model.scores is not None]
    order = np.lexsort((*scores, dataset.rows.truth))
    random = np.random.default_rng(seed)
    shares = random.multinomial(count[order].astype(np.int64), np.full(FOLDS, 1 / FOLDS))
    row, fold = shares.nonzero()
    return take(dataset, order[row], shares[row, fold].astype(np.float64)), fold
