"""A curve's points, with their bands."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from surescore.aliases import Floats, Label
from surescore.results import tidy

KINDS = ("roc", "pr", "threshold", "calibration", "decision", "gain")


class Curve(Mapping[str, Floats]):
    """Columns of equal length, by name or as attributes: `curve["tpr"]` or `curve.tpr`.

    A column's pointwise limits are in `<name>_low` and `<name>_high`, and the no-skill line is in
    `chance`.
    """

    def __init__(
        self,
        kind: str,
        model: str | None,
        label: Label | None,
        points: Mapping[str, Any],
    ) -> None:
        self.kind, self.model, self.label = kind, model, label
        self._points = {name: np.array(column) for name, column in points.items()}
        for column in self._points.values():
            column.flags.writeable = False

    def __getitem__(self, name: str) -> Floats:
        return self._points[name]

    def __getattr__(self, name: str) -> Floats:
        if name.startswith("_") or name not in self._points:
            raise AttributeError(f"This curve has no column {name!r}.")
        return self._points[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._points)

    def __len__(self) -> int:
        return len(self._points)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Curve)
            and (self.kind, self.model, self.label, *self)
            == (other.kind, other.model, other.label, *other)
            and all(np.array_equal(self[name], other[name], equal_nan=True) for name in self)
        )

    def __repr__(self) -> str:
        of_class = "" if self.label is None else f", label={self.label!r}"
        points = max(map(len, self.values()), default=0)
        return (
            f"Curve({self.kind!r}, {self.model!r}{of_class}: {points} points of {', '.join(self)})"
        )

    def to_frame(self, backend: str | None = None) -> Any:
        """A row for each point, in the first installed of "pandas", "polars" and "pyarrow"."""
        return tidy.frame_of(dict(self._points), backend)


class Curves(Sequence[Curve]):
    """Curves that are drawn up when first wanted, from a summary or a copy of a few rows."""

    def __init__(self, make: Callable[[], Sequence[Curve]]) -> None:
        self._make: Callable[[], Sequence[Curve]] | None = make
        self._made: Sequence[Curve] = ()

    def _all(self) -> Sequence[Curve]:
        if (make := self._make) is not None:
            self._made, self._make = make(), None
        return self._made

    def __getitem__(self, index: Any) -> Any:
        return self._all()[index]

    def __len__(self) -> int:
        return len(self._all())

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._all(),)
