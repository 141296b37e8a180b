"""How the sample is made up, whatever the model: its classes, weights and groups."""

from dataclasses import dataclass, replace

import numpy as np

from surescore.aliases import Floats
from surescore.cached import cached_property
from surescore.columns import Rows
from surescore.summaries.sums import Tally, occurring, sum_by


@dataclass(frozen=True)
class Design:
    classes: Tally
    n: float
    total: float
    """The weight of all rows."""
    effective_n: float
    """Kish's size: how many equally weighted rows would tell as much."""
    extra: Floats
    """The weight of one more row of each class: its heaviest, enlarged if rows are grouped."""
    reach: float
    """The root of the mean size of a row's group, by which `extra` is enlarged."""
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
        rows = replace(rows, truth=np.zeros(len(rows.truth), np.uint8), n_classes=1)
    classes = _tally_classes(rows)
    n = total = squared = float(np.add.reduce(classes.rows))
    extra = np.ones(rows.n_classes)
    if rows.weight is not None:
        total, squared = float(classes.weight.sum()), float(classes.squared.sum())
        extra[:] = 0
        np.maximum.at(extra, rows.truth, rows.weight)
        extra[classes.rows == 0] = extra.max()
    reach, group_weight, class_groups = 1.0, None, None
    if rows.group is not None:
        sizes = sum_by(rows.group, rows.count, rows.n_groups)
        reach = float(np.sqrt((sizes * sizes).sum() / n))
        group_weight = sizes if rows.weight is None else sum_by(rows.group, rows.mass, len(sizes))
        pairs = rows.truth * np.int64(rows.n_groups) + rows.group
        found = occurring(pairs, rows.n_classes * rows.n_groups)
        class_groups = sum_by(found // rows.n_groups, None, rows.n_classes)
    effective_n = total * total / squared
    return Design(classes, n, total, effective_n, extra * reach, reach, group_weight, class_groups)


def _tally_classes(rows: Rows) -> Tally:
    if rows.n_classes == 2 and rows.weight is None and rows.count is None:
        ones = int(np.count_nonzero(rows.truth))
        counted = np.array([len(rows.truth) - ones, ones], np.float64)
        return Tally(counted, counted, counted)
    return Tally.of(rows.truth, rows.n_classes, rows)
