"""`PartitionedArray`: an array, or any value, that is cut into parts which an engine keeps.

Kernels are written once, on arrays. `map_partitions` and `map_reduce` call them as they are on
arrays in memory, and part by part on partitioned ones, so annotations speak of arrays for both.
Arithmetic on the parts waits until a total is wanted. What needs them all at once raises TypeError.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import Any, NoReturn, TypeVar

import numpy as np

from surescore.engines.engine import Engine, Plan, Slot, Store

Value = TypeVar("Value")

_ROW_BY_ROW = (np.where, np.clip, np.zeros_like)


class Partitionable:
    """An argument that, if it is partitioned, reaches a kernel one part at a time."""

    @property
    def partitioned(self) -> bool:
        raise NotImplementedError

    def by_partition(self) -> Any:
        """A `PartitionedArray` of each part's own value."""
        return self


class PartitionedArray(Partitionable):
    partitioned = True

    def __init__(
        self,
        engine: Engine,
        n_parts: int,
        function: Callable[..., Any] | None = None,
        arguments: tuple[Any, ...] = (),
        store: Store | None = None,
    ) -> None:
        """A store's values, or a function of others; with neither, the parts' numbers."""
        self.engine, self.n_parts = engine, n_parts
        self.function, self.arguments, self.store = function, arguments, store
        self._shape: tuple[int, ...] | None = None

    @classmethod
    def of(cls, store: Store) -> "PartitionedArray":
        return cls(store.engine, store.n_parts, store=store)

    @property
    def shape(self) -> tuple[int, ...]:
        """With the parts one below another. Finding it takes a pass, unless it was set."""
        if self._shape is None:
            shapes = collect(np.shape, self)
            self._shape = (sum(shape[0] for shape in shapes), *shapes[0][1:])
        return self._shape

    @shape.setter
    def shape(self, shape: tuple[int, ...]) -> None:
        self._shape = shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> Any:
        """Finding it takes a pass."""
        return collect(operator.attrgetter("dtype"), self)[0]

    def __len__(self) -> int:
        return self.shape[0]

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        return self._like(map_partitions(operator.methodcaller("astype", dtype, copy=copy), self))

    def view(self, dtype: Any) -> Any:
        return self._like(map_partitions(operator.methodcaller("view", dtype), self))

    def _like(self, other: Any) -> Any:
        other._shape = self._shape
        return other

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or ufunc.signature or options:
            return NotImplemented
        return self._like(map_partitions(ufunc, *inputs))

    def __array_function__(self, function: Any, _: Any, inputs: Any, options: Any) -> Any:
        if function is np.count_nonzero and not options:
            return map_reduce(function, *inputs)
        if function not in _ROW_BY_ROW or (len(inputs) == 1 and function is np.where):
            return NotImplemented
        return self._like(map_partitions(partial(function, **options), *inputs))

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(
            "Rows beyond memory cannot be taken whole: use map_partitions or map_reduce."
        )

    def __bool__(self) -> NoReturn:
        self.__array__()

    def __reduce__(self) -> tuple[Any, ...]:
        """A kernel that is a method takes its object to the executors, but none of the rows."""
        return object, ()

    __hash__ = object.__hash__


def _operator(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    def method(self: PartitionedArray, *others: Any) -> Any:
        return self._like(
            map_partitions(function, *others, self)
            if reflected
            else map_partitions(function, self, *others)
        )

    return method


def _reduction(name: str, merge: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def method(
        self: PartitionedArray, axis: int | None = None, *, where: Any = True, **options: Any
    ) -> Any:
        def reduced(values: Any, where: Any) -> Any:
            return getattr(values, name)(axis=axis, where=where, **options)

        return (
            map_partitions(reduced, self, where)
            if axis
            else map_reduce(reduced, self, where, merge=merge)
        )

    return method


for _name in ("add", "sub", "mul", "truediv", "pow", "and", "or"):
    setattr(PartitionedArray, f"__{_name}__", _operator(getattr(operator, f"__{_name}__")))
    setattr(
        PartitionedArray,
        f"__r{_name}__",
        _operator(getattr(operator, f"__{_name}__"), reflected=True),
    )
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "invert", "abs"):
    setattr(PartitionedArray, f"__{_name}__", _operator(getattr(operator, _name)))
for _name, _merge in (
    ("sum", np.add),
    ("min", np.minimum),
    ("max", np.maximum),
    ("any", np.logical_or),
    ("all", np.logical_and),
):
    setattr(PartitionedArray, _name, _reduction(_name, _merge))


def is_partitioned(value: Any) -> bool:
    return isinstance(value, Partitionable) and value.partitioned


def _in_memory(arguments: tuple[Any, ...]) -> bool:
    for argument in arguments:  # A plain loop: small calls come here dozens of times.
        if isinstance(argument, Partitionable) and argument.partitioned:
            return False
    return True


def as_partitioned(value: Any) -> PartitionedArray:
    """Narrow the type of a value that annotations call an array."""
    assert type(value) is PartitionedArray
    return value


def map_partitions(function: Callable[..., Value], *arguments: Any) -> Value:
    """The function on each part, once a result is wanted."""
    if _in_memory(arguments):
        return function(*arguments)
    arguments = tuple(a.by_partition() if is_partitioned(a) else a for a in arguments)
    first, *others = (argument for argument in arguments if type(argument) is PartitionedArray)
    assert all(other.n_parts == first.n_parts for other in others)
    lazy: Any = PartitionedArray(first.engine, first.n_parts, function, arguments)
    return lazy  # type: ignore[no-any-return]


def added(first: Any, second: Any) -> Any:
    """The sum of numbers or arrays, or of tuples of them, entry by entry."""
    if not isinstance(first, tuple):
        return None if first is None else first + second
    entries = map(added, first, second)
    return type(first)(*entries) if hasattr(first, "_fields") else tuple(entries)


def map_reduce(
    function: Callable[..., Value], *arguments: Any, merge: Callable[[Any, Any], Any] = added
) -> Value:
    """The function's summaries of the parts, merged in order."""
    if _in_memory(arguments):
        return function(*arguments)
    merged: Value = reduce(merge, _results(as_partitioned(map_partitions(function, *arguments))))
    return merged


def collect(function: Callable[..., Value], *arguments: Any) -> list[Value]:
    """The function's summary of each part; arrays in memory are one part."""
    value = map_partitions(function, *arguments)
    return list(_results(value)) if isinstance(value, PartitionedArray) else [value]


def persist(value: Value) -> Value:
    """The value worked out now and stored, so that later passes do not repeat its steps."""
    if not isinstance(value, PartitionedArray):
        return value
    kept: Value = persist_and_collect(value, None)[0]
    return kept


def persist_and_collect(value: Any, summary: Any) -> tuple[Any, list[Any]]:
    """The value stored, and each part's summary, from one pass."""
    if not isinstance(value, PartitionedArray) or value.store is not None:
        return value, collect(lambda own: own, summary)
    store, summaries = value.engine.keep(*_planned(together(value, summary)))
    return value._like(PartitionedArray.of(store)), summaries


def exchanged(pieces: Any, n_targets: int) -> Any:
    """From each part's dict of target to piece, each target's dict of source part to piece."""
    return exchange_and_collect(pieces, n_targets, None)[0]


def exchange_and_collect(pieces: Any, n_targets: int, summary: Any) -> tuple[Any, list[Any]]:
    """The pieces exchanged, and each sending part's summary, from one pass."""
    planned = _planned(together(pieces, summary))
    store, summaries = as_partitioned(pieces).engine.exchange(*planned, n_targets)
    return PartitionedArray.of(store), summaries


def together(*values: Any) -> Any:
    """Each part's values as a tuple."""
    return map_partitions(lambda *own: own, *values)


def part_numbers(like: Any) -> Any:
    """Each part's number from 0; just 0 for an array in memory."""
    return PartitionedArray(like.engine, like.n_parts) if type(like) is PartitionedArray else 0


def shaped_like(value: Value, like: Any) -> Value:
    """The value with its shape set, which spares a partitioned array the pass to find it."""
    if isinstance(value, PartitionedArray):
        value._shape = like if isinstance(like, tuple) else like._shape
    return value


def as_component(values: Any) -> Any:
    """One number a row, or a group, as a matrix of one component."""
    return map_partitions(lambda own: own[None], values)


def end_to_end(arrays: Sequence[Any]) -> Any:
    """`np.concatenate` within each part."""
    return map_partitions(lambda *pieces: np.concatenate(pieces), *arrays)


def column_of(matrix: Any, at: int) -> Any:
    return shaped_like(
        map_partitions(operator.getitem, matrix, (slice(None), at)), matrix.shape[:1]
    )


def _results(value: PartitionedArray) -> Iterator[Any]:
    return value.engine.results(*_planned(value))


def _planned(value: PartitionedArray) -> tuple[Plan, list[Store], int]:
    """The steps that lead to a value, each once, and the stores that they start from."""
    needed: dict[int, PartitionedArray] = {}
    waiting = [value]
    while waiting:  # No recursion: a sum over many classes is a long chain.
        inputs = [
            a for a in waiting[-1].arguments if type(a) is PartitionedArray and id(a) not in needed
        ]
        if inputs:
            waiting += inputs
        else:
            done = waiting.pop()
            needed.setdefault(id(done), done)
    sources = [each for each in needed.values() if each.store is not None]
    derived = [each for each in needed.values() if each.function is not None]
    slots = {id(each): Slot(place) for place, each in enumerate([*sources, *derived], 1)}
    steps = [
        (
            each.function,
            [
                slots.get(id(a), Slot(0)) if type(a) is PartitionedArray else a
                for a in each.arguments
            ],
        )
        for each in derived
        if each.function
    ]
    return Plan(steps), [each.store for each in sources if each.store], value.n_parts
