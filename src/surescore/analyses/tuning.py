"""Choosing a threshold: by a metric, by a floor or by cost."""

from typing import NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.analyses.subsets import places, subset
from surescore.columns import Dataset, Model
from surescore.errors import InputError
from surescore.messages import Note, listing, option
from surescore.metrics import decisions
from surescore.metrics.metric import Metric
from surescore.metrics.operating import Candidates, Floor, highest
from surescore.metrics.registry import find_floor, find_label_metric
from surescore.summaries.score_table import ScoreTable, threshold_scale
from surescore.summaries.sums import sum_by

FOLDS = 10


class Goal(NamedTuple):
    metric: Metric
    """What the threshold makes as good as it can."""
    floor: Floor | None = None

    def __str__(self) -> str:
        return str(self.floor or self.metric.name)

    @property
    def metric_names(self) -> list[str]:
        """What a reader needs in order to judge the choice."""
        return [*([self.floor.metric.name] if self.floor else []), self.metric.name, "threshold"]


def parse_goal(typed: str | None, dataset: Dataset) -> Goal:
    if dataset.multi_label:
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
    floor = find_floor(typed)
    return Goal(floor.objective, floor)


class _Chooser:
    """One model's scores, sorted once for all the sets of rows that choose a threshold."""

    def __init__(self, dataset: Dataset, model: Model, goal: Goal) -> None:
        self._rows, self._goal = dataset.rows, goal
        self._table = ScoreTable.of(threshold_scale(model), dataset.rows.truth == dataset.positive)

    def choose(self, among: Ints | slice) -> float | None:
        """None if no threshold meets the floor, or defines the metric."""
        rows, goal, (scores, place, positive) = self._rows, self._goal, self._table
        table = ScoreTable(scores, place[among], positive[among])
        mass = None if rows.mass is None else rows.mass[among]
        candidates = Candidates(scores, *table.by_class(mass))
        if goal.floor:
            chosen = goal.floor.choose(candidates)
        elif rows.costs is not None and goal.metric is decisions.cost:
            missed, false_alarms = table.by_class(rows.costs[among] * (1 if mass is None else mass))
            chosen = highest(-candidates.split(missed)[1] - candidates.split(false_alarms)[0])
        else:
            both = candidates.positives.any() and candidates.negatives.any()
            chosen = candidates.best(goal.metric) if both else None
        return None if chosen is None else candidates.threshold(chosen)


def tune(dataset: Dataset, goal: Goal) -> tuple[list[float | None], list[Note]]:
    """Each model's threshold on these rows; None for one that gave labels."""
    truth = dataset.rows.truth
    if truth.min() == truth.max():
        raise InputError(
            f"The rows that choose the threshold are all {listing([dataset.classes[truth[0]]])}. "
            "Choosing one needs both classes."
        )
    thresholds: list[float | None] = []
    unmet = []
    for model in dataset.models:
        if model.predicted is not None:
            thresholds.append(None)
            continue
        chosen = _Chooser(dataset, model, goal).choose(slice(None))
        thresholds.append(np.inf if chosen is None else chosen)
        unmet += [model.name] * (chosen is None)
    text = f"No threshold of {listing(unmet)} meets {goal}, so nothing is flagged. Lower the floor."
    return thresholds, [Note("floor_not_met", text)] if unmet else []


def cross_fit(dataset: Dataset, goal: Goal, seed: int) -> tuple[Dataset, list[Floats | None]]:
    """The rows, and for each model each row's threshold, chosen without its fold."""
    dataset, fold, round_of = _folded(dataset, np.random.default_rng(seed))
    by_model: list[Floats | None] = []
    for model in dataset.models:
        if model.predicted is not None:
            by_model.append(None)
            continue
        chooser, by_row = _Chooser(dataset, model, goal), np.empty(len(fold))
        for code, held_out in places(fold).items():
            others = (fold != code) & (round_of == round_of[held_out[0]])
            chosen = chooser.choose(others.nonzero()[0])
            by_row[held_out] = np.inf if chosen is None else chosen
        by_model.append(by_row)
    return dataset, by_model


def _folded(dataset: Dataset, random: np.random.Generator) -> tuple[Dataset, Ints, Ints]:
    """The rows, their folds, and the repeat within which folds exclude each other."""
    rows = dataset.rows
    if dataset.fold is not None:
        _, repeat = np.unique([str(name) for name, _ in dataset.fold_names], return_inverse=True)
        return dataset, dataset.fold, repeat[dataset.fold]
    # Folds are dealt in an order that the rows' own order does not change.
    scores = next(each.scores for each in dataset.models if each.predicted is None)
    assert scores is not None
    fold: Ints
    if rows.group is not None:
        has_positive = np.bincount(rows.group, rows.truth) > 0
        fold = _dealt(has_positive, sum_by(rows.group, scores, 0).round(9), random)[rows.group]
    elif rows.count is None:
        fold = _dealt(rows.truth, scores, random)
    else:  # The rows that one line stands for fall into different folds.
        order = np.lexsort((scores, rows.truth))
        shares = random.multinomial(rows.count[order].astype(np.int64), np.full(FOLDS, 1 / FOLDS))
        line, fold = shares.nonzero()
        dataset = subset(dataset, order[line], shares[line, fold].astype(np.float64))
    return dataset, fold, 0 * fold


def _dealt(kind: Ints | Bools, identity: Floats, random: np.random.Generator) -> Ints:
    """Shuffled, and then dealt round so that every fold gets its share of each kind."""
    shuffled = identity.argsort()[random.permutation(len(kind))]
    fold = np.empty(len(kind), np.intp)
    fold[shuffled[kind[shuffled].argsort(kind="stable")]] = np.arange(len(kind)) % FOLDS
    return fold
