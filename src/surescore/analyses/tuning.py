"""Choosing a threshold: by a metric, by a floor or by cost."""

from typing import NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats, Ints
from surescore.analyses.subsets import places, subset
from surescore.columns import Dataset, Model, Rows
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
    rows, shared = dataset.rows, dataset.fold
    if shared is None and rows.group is None and rows.count is not None:
        dataset, shared = _counts_in_folds(dataset, rows.count, seed)
    round_of = np.zeros(len(dataset.rows.truth), np.intp)
    if dataset.fold is not None:  # A row comes again in another repeat, which must not choose.
        _, repeat = np.unique([str(name) for name, _ in dataset.fold_names], return_inverse=True)
        round_of = repeat[dataset.fold]
    by_model: list[Floats | None] = []
    for model in dataset.models:
        if model.predicted is not None or model.scores is None:
            by_model.append(None)
            continue
        fold = _folds(rows, model.scores, seed) if shared is None else shared
        chooser, by_row = _Chooser(dataset, model, goal), np.empty(len(fold))
        for code, held_out in places(fold).items():
            others = (fold != code) & (round_of == round_of[held_out[0]])
            chosen = chooser.choose(others.nonzero()[0])
            by_row[held_out] = np.inf if chosen is None else chosen
        by_model.append(by_row)
    return dataset, by_model


def _folds(rows: Rows, scores: Floats, seed: int) -> Ints:
    """Dealt by the model's own scores, so that neither row order nor other models change them."""
    random = np.random.default_rng(seed)
    traits = [
        each for each in (rows.costs, rows.mass, rows.truth * 1.0, scores) if each is not None
    ]
    if rows.group is None:
        return _dealt(rows.truth, np.lexsort(traits), random)
    sums = [sum_by(rows.group, each, 0).round(9) for each in traits]
    return _dealt(sums[-2] > 0, np.lexsort(sums), random).take(rows.group)


def _counts_in_folds(dataset: Dataset, count: Floats, seed: int) -> tuple[Dataset, Ints]:
    """The rows that one line stands for fall into different folds."""
    scores = [each.scores for each in dataset.models if each.scores is not None]
    order = np.lexsort((*scores, dataset.rows.truth))
    random = np.random.default_rng(seed)
    shares = random.multinomial(count[order].astype(np.int64), np.full(FOLDS, 1 / FOLDS))
    line, fold = shares.nonzero()
    return subset(dataset, order[line], shares[line, fold].astype(np.float64)), fold


def _dealt(kind: Ints | Bools, order: Ints, random: np.random.Generator) -> Ints:
    """Shuffled, and then dealt round so that every fold gets its share of each kind."""
    shuffled = order[random.permutation(len(kind))]
    fold = np.empty(len(kind), np.intp)
    fold[shuffled[kind[shuffled].argsort(kind="stable")]] = np.arange(len(kind)) % FOLDS
    return fold
