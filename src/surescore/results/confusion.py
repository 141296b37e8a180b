"""A confusion matrix that keeps only its non-empty cells."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from surescore.aliases import Floats, Ints, Label
from surescore.messages import counted
from surescore.results.text import padded, shortened, width

DENSE_CLASSES = 50
"""Up to this many classes, the whole matrix is printed and stored."""
OUTSIDE = "(outside)"
"""The heading of the last column, for predictions that are none of the classes."""


class Confusion:
    """Rows are the true classes and columns the predicted ones, in the order of `labels`.

    It acts as the matrix of row counts, which is built only when asked for. If any prediction
    lies outside the classes, there is one more column than there are rows. A table of shares has
    no counts, only `weighted` and `percent`.

    >>> matrix = Confusion("model", ["no", "yes"], [0, 0, 1], [0, 1, 1], [5.0, 1.0, 3.0])
    >>> matrix.tolist()
    [[5, 1], [0, 3]]
    """

    def __init__(
        self,
        model: str | None,
        labels: Sequence[Label],
        true: Ints | Sequence[int],
        predicted: Ints | Sequence[int],
        rows: Floats | Sequence[float],
        weight: Floats | Sequence[float] | None = None,
    ) -> None:
        self.model = model
        self.labels = list(labels)
        self.true = np.asarray(true, dtype=np.intp)
        self.predicted = np.asarray(predicted, dtype=np.intp)
        self.rows = np.asarray(rows, dtype=np.float64)
        self.weight = None if weight is None else np.asarray(weight, dtype=np.float64)

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The number of rows and of columns."""
        classes = len(self.labels)
        return classes, classes + bool((self.predicted == classes).any())

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How many rows of the data fall in each cell, whatever their weights."""
        return self._dense(self.rows, np.int64)

    @cached_property
    def weighted(self) -> Floats:
        """The summed weights of each cell: the counts, if there are no weights."""
        return self._dense(self._total_weight, np.float64)

    @cached_property
    def percent(self) -> Floats:
        """Each cell as a percentage of the weighted total."""
        return self._dense(self.cell_percent, np.float64)

    @property
    def cell_percent(self) -> Floats:
        """`percent` for the non-empty cells alone, aligned with `true` and `predicted`."""
        return 100 * (self._total_weight / float(self._total_weight.sum()))

    @property
    def column_labels(self) -> list[Label]:
        """The headings of the columns."""
        return [*self.labels, OUTSIDE][: self.shape[1]]

    def tolist(self) -> list[list[int]]:
        """The counts as nested lists."""
        return [row.tolist() for row in self.counts]

    def ravel(self) -> NDArray[np.int64]:
        """The counts row after row: for two classes, negative first, `tn, fp, fn, tp`."""
        return self.counts.ravel()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.counts, dtype=dtype, copy=copy)

    def __getitem__(self, index: Any) -> Any:
        return self.counts[index]

    def __iter__(self) -> Iterator[NDArray[np.int64]]:
        return iter(self.counts)

    def __len__(self) -> int:
        return len(self.labels)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Confusion):
            return self.labels == other.labels and self._cells() == other._cells()
        if isinstance(other, list | tuple):
            return np.array_equal(self.counts, other)
        return NotImplemented

    def __repr__(self) -> str:
        if len(self) > DENSE_CLASSES:
            rows, cells = counted(self.rows.sum(), "row"), counted(len(self.rows), "cell")
            return f"<Confusion of {len(self):,} classes: {rows} in {cells}>"
        table = [["true \\ predicted", *(shortened(label, 20) for label in self.column_labels)]]
        shown = self.tolist() if self.rows.any() else self.weighted.round(12).tolist()
        for label, row in zip(self.labels, shown, strict=True):
            table.append([shortened(label, 20), *(f"{count:,}" for count in row)])
        columns = (
            [padded(text, max(map(width, column)), right=place > 0) for text in column]
            for place, column in enumerate(zip(*table, strict=True))
        )
        return "\n".join(map("  ".join, zip(*columns, strict=True)))

    @property
    def _total_weight(self) -> Floats:
        return self.rows if self.weight is None else self.weight

    def _cells(self) -> set[tuple[float, ...]]:
        return set(zip(self.true, self.predicted, self.rows, self._total_weight, strict=True))

    def _dense(self, values: Floats, dtype: DTypeLike) -> NDArray[Any]:
        matrix = np.zeros(self.shape, dtype=dtype)
        matrix[self.true, self.predicted] = values
        matrix.flags.writeable = False
        return matrix
