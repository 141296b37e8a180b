"""What `average=None` returns."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from surescore.results import Estimate


class EstimateArray(np.ndarray[tuple[int], np.dtype[np.float64]]):
    """A float64 array whose `estimates` hold the same values with their intervals.

    Slices and arithmetic give plain arrays, so that no interval stays with another number.
    """

    estimates: tuple[Estimate, ...]

    def __new__(cls, estimates: Iterable[Estimate]) -> Self:
        estimates = tuple(estimates)
        self = np.array(estimates, np.float64).view(cls)
        self.estimates = estimates
        return self

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __reduce_ex__(self, protocol: Any) -> Any:
        # The values are stored too, as the array can be written to.
        return _restored, (np.array(self), vars(self))

    def __copy__(self) -> Any:
        return _restored(np.array(self), vars(self))

    def __deepcopy__(self, memo: Any) -> Any:
        return self.__copy__()

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _restored(values: Any, attributes: dict[str, Any]) -> Any:
    array = values.view(EstimateArray)
    vars(array).update(attributes)
    return array
