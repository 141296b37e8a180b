"""How the sample is made up, whatever the model: its classes, weights and groups."""

from dataclasses import dataclass, replace

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.data.dataset import Rows
from surescore.engines.partitioned import column_of, map_reduce, persist
from surescore.inference.extra_weight import extra_weights, group_reach
from surescore.summaries.groups import GroupCells, group_cells, group_sums
from surescore.summaries.sums import Tally, dot, sum_by


@dataclass(frozen=True)
class Design:
    classes: Tally
    n: float
    total: float
    """The weight of all rows."""
    effective_n: float
    """Kish's size: how many equally weighted rows would tell as much."""
    extra: Floats
    """The weight of one more row of each class, enlarged if rows are grouped."""
    reach: float
    """How many rows `extra` stands for: up to the mean size of a row's group."""
    group_weight: Floats | None
    class_groups: Floats | None
    """How many groups hold each class."""

    @property
    def n_groups(self) -> int | None:
        return None if self.group_weight is None else len(self.group_weight)

    @property
    def df(self) -> float:
        """The degrees of freedom that the groups leave; infinite without groups."""
        return np.inf if self.n_groups is None else self.n_groups - 1

    @cached_property
    def shares(self) -> Floats:
        """Each class's share of the weight."""
        return self.classes.weight / self.total

    @cached_property
    def extra_of_rest(self) -> Floats:
        """For each class, the weight of one more row of any other."""
        if self.classes.weight is self.classes.rows:
            return self.extra
        first = self.extra.argmax()
        rest = np.full(len(self.extra), self.extra[first])
        if len(rest) > 1:
            rest[first] = np.partition(self.extra, -2)[-2]
        return rest


def describe(rows: Rows) -> Design:
    if rows.truth.ndim == 2:  # Rows with several labels are of no one class.
        rows = replace(rows, truth=np.zeros_like(column_of(rows.truth, 0)), n_classes=1)
    classes = _tally_classes(rows)
    n = weight = squared = float(sum(classes.rows.tolist()))
    extra: Floats = np.ones(rows.n_classes)
    if rows.weight is not None:
        weight, squared = float(classes.weight.sum()), float(classes.squared.sum())
        extra = map_reduce(_heaviest, rows.truth, rows.weight, rows.n_classes, merge=np.maximum)
    reach, group_weight, class_groups = 1.0, None, None
    if rows.group is not None:
        sizes = persist(group_sums(rows, rows.count))
        cells = group_cells(rows, rows.truth, rows.n_classes, rows.count)
        class_groups, alike = map_reduce(_class_groups, cells, rows.n_classes)
        reach = group_reach(dot(sizes, sizes) / n, alike / n, classes.rows)
        group_weight = (
            sizes if rows.weight is None else persist(group_sums(rows, rows.total_weight))
        )
    if rows.weight is not None:
        extra = extra_weights(*classes, extra, reach)
    elif rows.group is not None:
        extra = extra * reach
    effective_n = weight * weight / squared
    return Design(classes, n, weight, effective_n, extra, reach, group_weight, class_groups)


def _heaviest(truth: Ints, weight: Floats, n_classes: int) -> Floats:
    heaviest = np.zeros(n_classes)
    np.maximum.at(heaviest, truth, weight)
    return heaviest


def _class_groups(cells: GroupCells, n_classes: int) -> tuple[Floats, float]:
    """How many groups hold each class, and the pairs of rows of one group and class."""
    return sum_by(cells.cell, None, n_classes), dot(cells.weight, cells.weight)


def _tally_classes(rows: Rows) -> Tally:
    if rows.n_classes == 2 and rows.weight is None and rows.count is None:
        ones = int(np.count_nonzero(rows.truth))
        counted = np.array([len(rows.truth) - ones, ones], np.float64)
        return Tally(counted, counted, counted)
    return Tally.of(rows.truth, rows.n_classes, rows)
