"""Floats that hardly repeat, read as labels before it is known that they are numbers."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from surescore.aliases import Floats, Ints, Label
from surescore.cached import cached_property
from surescore.io.columns.coding import Coded, code_array
from surescore.io.columns.column import LabelColumn, Origin

_SAMPLE, _MANY = 1000, 256


def is_long_floats(source: Any) -> bool:
    if getattr(source, "ndim", 1) != 1 or not hasattr(source, "dtype"):
        return False
    is_long = hasattr(source, "__len__") and len(source) > _SAMPLE
    return is_long and str(source.dtype).lower() in ("float32", "float64")


def hardly_repeat(floats: Floats) -> bool:
    return len(np.unique(floats[:: len(floats) // _SAMPLE])) > _MANY


class FloatLabels(LabelColumn):
    """They are coded, which is slow, only if they do turn out to be labels."""

    def __init__(self, origin: Origin, floats: Floats) -> None:
        self.origin, self.floats, self._used = origin, floats, None

    @cached_property
    def _coded(self) -> Coded:
        return code_array(self.floats)

    @property
    def codes(self) -> Ints:  # type: ignore[override]
        return self._coded[0]

    @cached_property
    def values(self) -> Sequence[Label | None]:  # type: ignore[override]
        return [value if value == value else None for value in self._coded[1]]

    def __len__(self) -> int:
        return len(self.floats)

    def take(self, rows: Ints) -> Self:
        return type(self)(self.origin.taking(rows), self.floats[rows])
