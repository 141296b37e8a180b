"""Repeated tries of each id, reduced to one row."""

from dataclasses import replace
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.engines.partitioned import collect, map_partitions, persist
from surescore.engines.regroup import entry
from surescore.inputs.join.alignment import Alignment, index_of
from surescore.io.columns.column import NumberColumn
from surescore.io.partitioned.keys import Keys


class Tries(Alignment):
    """A table in which an id has a line for each of its `attempts`."""

    def __init__(self, name: str, keys: Keys, starts: Keys | None, attempts: Ints) -> None:
        super().__init__(name, keys, len(attempts), starts)
        moved = self._moved(attempts, np.zeros(0, np.int64))
        self._lines = persist(map_partitions(_index_of_tries, self._index, moved))
        self.repeated = len(attempts) - sum(collect(lambda lines: len(lines[0]), self._lines))

    def averaged(self, column: NumberColumn) -> tuple[NumberColumn, NumberColumn]:
        """For each id, the mean of the tries that have a number, and how many they are."""
        cells = self._cells(column)
        self._refuse_clash(cells, self._lines, column.origin)
        both = persist(map_partitions(_means_and_counts, cells, self._index, self._lines))
        means, counts = (self._placed(column, entry(both, at)) for at in range(2))
        counts.origin = replace(counts.origin, place=lambda row: f"id {self._known[row]!r}")
        return means, counts


def _id_codes(index: Any) -> Ints:
    """Each line's place among the ids."""
    _, first_rows, codes = index
    return first_rows.argsort() if codes is None else codes  # type: ignore[no-any-return]


def _index_of_tries(index: Any, attempts: Ints) -> tuple[Keys, Ints, Ints | None]:
    """As the index of the ids, but with an entry for each try."""
    ids, attempts = _id_codes(index), np.unique(attempts, return_inverse=True)[1]
    _, first_rows, codes = index_of(ids * len(attempts) + attempts)
    return index[0][ids[first_rows]], first_rows, codes


def _means_and_counts(cells: Floats, index: Any, lines: Any) -> tuple[Floats, Floats]:
    """For each line, those of its id."""
    ids, size = _id_codes(index), len(index[0])
    scored = lines[1][~np.isnan(cells[lines[1]])]
    counts = np.bincount(ids[scored], None, size).astype(np.float64)
    means = np.bincount(ids[scored], cells[scored], size) / np.where(counts, counts, np.nan)
    return means[ids], counts[ids]
