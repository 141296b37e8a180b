"""Rows that are alike, merged into one line that keeps their count, weights and losses.

A table is arrays by name, with an entry for each line. Those named below are summed when lines
merge; all others are codes that say which lines are alike. Stored accumulators hold these names.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from surescore.aliases import Floats, Ints
from surescore.cached import cached_property
from surescore.data.columns import PER_ROW, map_columns
from surescore.data.dataset import Rows
from surescore.engines.regroup import distinct
from surescore.summaries.influence import row_influence
from surescore.summaries.means import MeanSummary
from surescore.summaries.sums import sum_by

Arrays = dict[str, NDArray[Any]]

LOSS = "loss:"
"""Starts the name of a matrix with the columns of `LossSums`."""
MEAN = "mean:"
"""Starts the name of a matrix of weighted means."""
_EXTREMES = {"heaviest": np.maximum, "lightest": np.minimum, "highest_score": np.maximum}
# The last two are in units of the line's heaviest row, so that no square overflows.
_SUMS = ("count", "mass", "squared_mass")


class LossSums(NamedTuple):
    """What the mean of a loss and its variance need from each line's rows."""

    mean: Floats
    centre: Floats
    """The mean if each row counts by its squared weight."""
    spread: Floats
    """The mean square around `centre`, counted in the same way."""
    smallest: Floats
    largest: Floats

    def pooled(
        self, line: Ints, size: int, total_weight: Floats, squared_weight: Floats
    ) -> "LossSums":
        smallest = _extreme(np.minimum, self.smallest, line, size)
        largest = _extreme(np.maximum, self.largest, line, size)

        def average(values: Floats, weight: Floats) -> Floats:
            return sum_by(line, values * weight, size) / sum_by(line, weight, size)

        mean = average(self.mean, total_weight).clip(smallest, largest)
        centre = average(self.centre, squared_weight).clip(smallest, largest)
        spread = average(self.spread + (self.centre - centre[line]) ** 2, squared_weight)
        return LossSums(mean, centre, spread, smallest, largest)


def single_rows(length: int, weight: Floats | None, losses: Mapping[str, Floats]) -> Arrays:
    """The sums of lines that are one row each. A loss has a column for each of a row's labels."""
    ones = np.ones(length)
    table: Arrays = {"count": ones}
    if weight is not None:
        weight = weight.astype(np.float64)
        table |= {"heaviest": weight, "lightest": weight, "mass": ones, "squared_mass": ones}
    for name, loss in losses.items():
        mean = loss.mean(axis=1)
        sums = LossSums(mean, mean, 0 * ones, loss.min(axis=1), loss.max(axis=1))
        table[LOSS + name] = np.column_stack(sums)
    return table


@np.errstate(all="ignore")
def merged(table: Arrays) -> Arrays:
    """One line for each combination of codes."""
    codes = {
        name: column
        for name, column in table.items()
        if name not in _SUMS and name not in _EXTREMES and not name.startswith((LOSS, MEAN))
    }
    line, size = _combinations(codes.values(), len(table["count"]))
    example = np.empty(size, np.intp)
    example[line] = np.arange(len(line))
    fewer = {name: column[example] for name, column in codes.items()}
    for name in _EXTREMES.keys() & table.keys():
        fewer[name] = _extreme(_EXTREMES[name], table[name], line, size)
    total_weight = squared_weight = table["count"]
    fewer["count"] = sum_by(line, total_weight, size)
    if "heaviest" in table:
        unit = table["heaviest"] / fewer["heaviest"][line]
        total_weight, squared_weight = table["mass"] * unit, table["squared_mass"] * unit**2
        fewer["mass"] = sum_by(line, total_weight, size)
        fewer["squared_mass"] = sum_by(line, squared_weight, size)
    for name, column in table.items():
        if name.startswith(LOSS):
            sums = LossSums(*column.T).pooled(line, size, total_weight, squared_weight)
            fewer[name] = np.column_stack(sums)
        elif name.startswith(MEAN):
            totals = [sum_by(line, each * total_weight, size) for each in column.T]
            fewer[name] = (totals / sum_by(line, total_weight, size)).T
    return {name: fewer[name] for name in table}


def _combinations(codes: Iterable[Ints], length: int) -> tuple[Ints, int]:
    """Each line's place among the combinations that occur, and how many do."""
    key: Ints = np.zeros(length, np.int64)
    size = 1
    for column in (each for array in codes for each in array.reshape(length, -1).T):
        if column.dtype.kind == "f":
            column = np.unique(column, return_inverse=True)[1]
        width = int(column.max()) + 1
        if size * width >= 2**63:
            found, key = distinct(key, size)
            size = len(found)
        key, size = key * np.int64(width) + column, size * width
    found, key = distinct(key, size)
    return key, len(found)


def _extreme(which: np.ufunc, values: Floats, line: Ints, size: int) -> Floats:
    extreme = np.empty(size)
    extreme[line] = values
    which.at(extreme, line, values)
    return extreme


@dataclass(frozen=True, kw_only=True)
class MergedRows(Rows):
    """Each line stands for `count` rows of unequal weights, and `weight` is the heaviest."""

    summed_weight: Floats | None = field(metadata=PER_ROW)
    """The sum of the line's weights, in units of its heaviest."""
    summed_squares: Floats | None = field(metadata=PER_ROW)
    """The sum of their squares, likewise."""

    @classmethod
    def of(cls, rows: Rows, table: Arrays, **more: Any) -> Self:
        """`rows` has a row for each line of the table. `more` are a subclass's fields."""
        plain = {each.name: getattr(rows, each.name) for each in fields(Rows)}
        if "heaviest" in table:
            unit = table["heaviest"].max()
            plain["weight"] = table["heaviest"] / unit if table["lightest"].min() < unit else None
        summed_weight, summed_squares = table.get("mass"), table.get("squared_mass")
        return cls(**plain, summed_weight=summed_weight, summed_squares=summed_squares, **more)

    @cached_property
    def total_weight(self) -> Floats | None:
        if self.weight is None or self.summed_weight is None:
            return self.count
        return self.weight * self.summed_weight

    @cached_property
    def squared_weight(self) -> Floats | None:
        if self.weight is None or self.summed_squares is None:
            return self.count
        return self.weight**2 * self.summed_squares

    def by_label(self) -> "MergedRows":
        """A line for each label of each line."""
        shared = replace(self, truth=self.truth[:, 0], group=None, n_groups=0)
        repeated = map_columns(shared, lambda _, column: column.repeat(self.truth.shape[1]))
        return replace(repeated, truth=self.truth.ravel())


def merged_loss(sums: Floats, rows: Rows, keep_influence: bool) -> MeanSummary:
    """The mean of a loss from its `LossSums`. Rows `by_label` all get their line's mean loss.

    Groups sum each line's mean, but the rows' variance needs their spread within it.
    """
    lines = LossSums(*sums.repeat(len(rows.truth) // len(sums), axis=0).T)
    ones = np.ones(len(lines.mean))
    total_weight, squared = (
        ones if each is None else each for each in (rows.total_weight, rows.squared_weight)
    )
    pooled = lines.pooled(np.zeros(len(ones), np.intp), 1, total_weight, squared)
    mean, centre, spread, smallest, largest = (float(each[0]) for each in pooled)
    variance = squared.sum() * (spread + np.square(centre - mean)) / total_weight.sum() ** 2
    by_line = row_influence((lines.mean - mean) / total_weight.sum(), rows, keep_influence)
    influence = replace(by_line, row_variance=np.array([variance]))
    return MeanSummary(mean, influence, smallest, largest)
