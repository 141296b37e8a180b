"""Areas over the classes: each against the rest, averaged, pooled, or one against one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats
from surescore.cached import cached_property
from surescore.data.dataset import Rows
from surescore.engines import partitioned
from surescore.engines.memory import blocks, run, threads_for
from surescore.engines.partitioned import PartitionedArray, end_to_end, is_partitioned, persist
from surescore.summaries.design import Design
from surescore.summaries.influence import Influence, row_influence, stacked
from surescore.summaries.ranking.areas import Area, Totals, per_row
from surescore.summaries.ranking.column import PartitionedColumn
from surescore.summaries.ranking.ranges import RankedRows, finished
from surescore.summaries.ranking.sorted_scores import SortedScores
from surescore.summaries.ranking.sorting import score_keys
from surescore.summaries.sums import dot, filled, sum_by

_COLUMNS_AT_ONCE = 8  # One cache line of a row-major matrix.


class Ranking(NamedTuple):
    area: Area
    average: str | None
    """None, "macro", "weighted", "micro" or "ovo"."""


@dataclass(frozen=True)
class RankSummary:
    value: Floats
    influence: Influence
    class_values: Floats
    """Each class's area, NaN where undefined or not worked out."""
    bias: float = 0.0


class _ClassSums:
    """Values by class, and the rows' influence summed over classes or kept by class."""

    def __init__(self, rows: Rows) -> None:
        self.values = np.full(rows.n_classes, np.nan)
        self.influence: Floats | float = 0.0
        self.lift = 0.0
        """How the classes' own rows move their values, summed."""
        self.by_class: dict[int, Influence] = {}


class ClassRanker:
    """Works out all the rankings wanted of one model, sorting each column once."""

    def __init__(
        self,
        rows: Rows,
        design: Design,
        columns: Callable[[range], Sequence[Floats]],
        sort: Callable[[int, Floats], SortedScores],
        *,
        probabilities: bool,
        keep_influence: bool,
    ) -> None:
        self._rows, self._design, self._columns, self._sort = rows, design, columns, sort
        self._probabilities, self._keep = probabilities, keep_influence
        self._total_weight = rows.total_weight
        self._squared = None if rows.weight is None else rows.squared_weight
        self._defined = (design.classes.rows > 0) & (design.classes.rows < design.n)

    def rank(self, wanted: list[Ranking], positive: int | None) -> dict[Ranking, RankSummary]:
        """Rankings that take the classes one at a time."""
        if not wanted:
            return {}
        summaries = {}
        shown = range(self._rows.n_classes) if positive is None else range(positive, positive + 1)
        ranked = range(self._rows.n_classes) if any(each.average for each in wanted) else shown
        work = 0 if is_partitioned(self._rows) else len(ranked) * len(self._rows.truth)
        shares = blocks(len(ranked), -(-len(ranked) // threads_for(work)))
        parts = run(lambda share: self._sum_classes(ranked[share], wanted, shown), shares, work)
        for ranking in wanted:
            sums = [part[ranking] for part in parts]
            values = np.fmax.reduce([each.values for each in sums])
            if ranking.average:
                influence = filled(self._rows, 0.0)
                for each in sums:
                    influence += each.influence
                summaries[ranking] = self._averaged(
                    ranking, values, persist(influence), sum(each.lift for each in sums)
                )
            else:
                found = {code: each for part in sums for code, each in part.by_class.items()}
                together = stacked([found.get(code) or self._no_influence() for code in shown])
                summaries[ranking] = RankSummary(values[shown.start : shown.stop], together, values)
        return summaries

    def _scores(self, classes: range) -> Iterator[tuple[int, Floats]]:
        for start in classes[::_COLUMNS_AT_ONCE]:
            columns = self._columns(range(start, min(start + _COLUMNS_AT_ONCE, classes.stop)))
            for code, scores in enumerate(columns, start):
                if self._defined[code]:
                    yield code, scores

    def _sum_classes(
        self, classes: range, wanted: list[Ranking], shown: range
    ) -> dict[Ranking, _ClassSums]:
        rows = self._rows
        sums = {ranking: _ClassSums(rows) for ranking in wanted}
        plain = self._total_weight is None and rows.group is None and not self._keep
        if plain and not any(each.average for each in wanted):
            for code, scores in self._scores(classes):
                by_area = self._sort(code, scores).area_sums([each.area for each in sums])
                for ((area, _), into), own in zip(sums.items(), by_area, strict=True):
                    value, variance = finished(area, own, self._totals(code))
                    into.values[code], into.by_class[code] = value, Influence(np.array([variance]))
            return sums

        shares = {each.average: class_shares(self._design, each.average) for each in wanted}
        for code, scores in self._scores(classes):
            found = self._influences(code, scores, wanted)
            for (area, average), into in sums.items():
                into.values[code], influence = found[area, average == "ovo"]
                if average == "weighted" and area.leaves_rows_out:
                    squared = 1.0 if rows.squared_weight is None else rows.squared_weight
                    into.lift += float((influence * squared).sum(where=rows.truth == code))
                if average:
                    into.influence += shares[average][code] * influence
                    if code % _COLUMNS_AT_ONCE == _COLUMNS_AT_ONCE - 1:
                        into.influence = persist(into.influence)  # which frees these classes' own
                elif code in shown:
                    into.by_class[code] = row_influence(influence, rows, self._keep)
        return sums

    def _influences(
        self, code: int, scores: Floats, wanted: list[Ranking]
    ) -> dict[tuple[Area, bool], tuple[float, Floats]]:
        """By area, and by whether it is one against one."""
        ranked = _ranked(scores, self._rows.truth == code, self._probabilities)
        found: dict[tuple[Area, bool], tuple[float, Floats]] = {}
        for is_ovo in {each.average == "ovo" for each in wanted}:
            areas = list({area: 0 for area, average in wanted if (average == "ovo") == is_ovo})
            if is_ovo:
                totals = Totals(1.0, self._defined.sum() - 1.0, 0.0, 0.0)
                own = ranked.influences(areas, totals, self._balanced_weights, None)
            else:
                own = ranked.influences(
                    areas, self._totals(code), self._total_weight, self._squared
                )
            found |= {(area, is_ovo): each for area, each in zip(areas, own, strict=True)}
        return found

    def _totals(self, code: int) -> Totals:
        _, weight, squared = self._design.classes
        if len(weight) == 2:
            return Totals(*(each.item(at) for each in (weight, squared) for at in (code, 1 - code)))
        rest = np.arange(len(weight)) != code
        return Totals(
            *map(float, (weight[code], weight[rest].sum(), squared[code], squared[rest].sum()))
        )

    @cached_property
    def _balanced_weights(self) -> Floats:
        """One against the rest becomes one against one when every class weighs the same."""
        class_weight = self._of_rows(self._design.classes.weight)
        return (1.0 if self._total_weight is None else self._total_weight) / class_weight

    def _of_rows(self, by_class: Floats) -> Floats:
        return partitioned.map_partitions(np.take, by_class, self._rows.truth)

    def _no_influence(self) -> Influence:
        return row_influence(filled(self._rows, 0.0), self._rows, self._keep)

    def _averaged(
        self, ranking: Ranking, values: Floats, influence: Floats, lift: float
    ) -> RankSummary:
        if not self._defined.any():
            return RankSummary(np.array([np.nan]), self._no_influence(), values)
        truth, (rows, weight, squared) = self._rows.truth, self._design.classes
        shares, known = class_shares(self._design, ranking.average), np.nan_to_num(values)
        value = float(np.average(known, weights=shares))
        weighted = influence if self._total_weight is None else influence * self._total_weight
        # Influence values from leaving rows out sum to minus the jackknife's bias.
        bias = -float(weighted.sum()) if ranking.area.leaves_rows_out else 0.0
        bias += lift / self._design.total  # Rows that lift a class also raise its share.
        if ranking.average == "ovo":
            centres = sum_by(truth, weighted, len(weight)) / weight
            factors = np.array([per_row(*each) for each in zip(weight, squared, strict=True)])
            influence = (influence - self._of_rows(centres)) * self._of_rows(factors)
        units = rows if self._design.class_groups is None else self._design.class_groups
        if self._design.class_groups is not None:
            # Sums by group fall short by one of each class's groups, not of all groups.
            shortfall = (1 - 1 / rows) * (1 - 1 / self._rows.n_groups) / (1 - 1 / units)
            influence *= self._of_rows(np.sqrt(np.where(units > 1, np.maximum(shortfall, 1), 1.0)))
        # A row also moves its class's share of a weighted average. And a class of one row or group
        # has no spread of its own, so its distance from the mean is used.
        moves = (units == 1) | (ranking.average == "weighted")
        influence += self._of_rows(np.where(moves, shares * (known - value) / weight, 0.0))
        return RankSummary(
            np.array([value]), row_influence(influence, self._rows, self._keep), values, bias
        )

    def pool(
        self, wanted: list[Ranking], columns: Callable[[], Sequence[Floats]]
    ) -> dict[Ranking, RankSummary]:
        """Every score of every row as one column; a row's influence is the sum of its scores'."""
        if not wanted:
            return {}
        rows, width = self._rows, self._rows.n_classes
        positive = partitioned.map_partitions(
            lambda truth: (np.arange(width)[:, None] == truth).ravel(), rows.truth
        )
        ranked = _ranked(end_to_end(columns()), positive, False)
        total, squares = self._design.total, float(self._design.classes.squared.sum())
        totals = Totals(total, total * (width - 1), squares, squares * (width - 1) ** 2)
        weight, squared = (
            None if each is None else partitioned.map_partitions(np.tile, each, width)
            for each in (self._total_weight, self._squared)
        )
        summaries = {}
        found = ranked.influences([each.area for each in wanted], totals, weight, squared)
        for ranking, (value, influence) in zip(wanted, found, strict=True):
            influence = partitioned.map_partitions(
                lambda flat: flat.reshape(width, -1).sum(axis=0), influence
            )
            summed = row_influence(persist(influence), rows, self._keep)
            summaries[ranking] = RankSummary(np.array([value]), summed, np.full(width, value))
        return summaries


def _ranked(scores: Floats, positive: Bools, probabilities: bool) -> RankedRows | PartitionedColumn:
    if isinstance(scores, PartitionedArray):
        return PartitionedColumn(scores, positive)
    return RankedRows(score_keys(scores, positive, probabilities=probabilities))


def class_shares(design: Design, average: str | None) -> Floats:
    """Each class's part in an average of areas over the classes that occur."""
    if average in ("weighted", "micro"):
        return design.shares
    occurs = (design.classes.rows > 0).astype(np.float64)
    return occurs / dot(occurs, occurs)
