"""What `average=None` and `multioutput="raw_values"` return."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from surescore.results import Estimate


class EstimateArray(np.ndarray[tuple[int], np.dtype[np.float64]]):
    """A float64 array whose `estimates` hold the same values with their intervals.

    Slices and arithmetic give plain arrays, so that no interval stays with another number.
    """

    _estimates: tuple[Estimate, ...] = ()

    def __new__(cls, estimates: Iterable[Estimate]) -> Self:
        estimates = tuple(estimates)
        self = np.array(estimates, np.float64).view(cls)
        self._estimates = estimates
        return self

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        if not np.array_equal(np.asarray(self), self._estimates, equal_nan=True):
            raise AttributeError("These are no longer the values that had estimates.")
        return self._estimates

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __reduce_ex__(self, protocol: Any) -> Any:
        values = np.asarray(self).__reduce__()[2]  # The state that NumPy restores.
        return EstimateArray, (self._estimates,), values

    def copy(self, order: Any = "C") -> Any:
        return _restored(np.array(self), self._estimates)

    __copy__ = copy

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy()

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _restored(values: Any, estimates: tuple[Estimate, ...]) -> Any:
    """The first release's pickles call this too."""
    array = values.view(EstimateArray)
    array._estimates = estimates
    return array
