"""A stand-in for an array, or any value, that is cut into parts which an engine keeps.

Kernels are written once, on arrays. `each` and `total` call them as they are on arrays in memory,
and part by part on stand-ins, so type annotations speak of arrays for both. Arithmetic on a
stand-in waits until a total is wanted. What would need all of it at once raises TypeError.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import Any, NoReturn, TypeVar

import numpy as np

from surescore.columns import Rows
from surescore.engines.engine import Engine, Plan, Slot, Store

Value = TypeVar("Value")

_ROW_BY_ROW = (np.where, np.clip, np.zeros_like)


class Parted:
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
    def of(cls, store: Store) -> "Parted":
        return cls(store.engine, store.n_parts, store=store)

    @property
    def shape(self) -> tuple[int, ...]:
        """With the parts one below another. Finding it takes a pass, unless it was set."""
        if self._shape is None:
            shapes = by_part(np.shape, self)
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
        return by_part(operator.attrgetter("dtype"), self)[0]

    def __len__(self) -> int:
        return self.shape[0]

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        return self._like(each(operator.methodcaller("astype", dtype, copy=copy), self))

    def view(self, dtype: Any) -> Any:
        return self._like(each(operator.methodcaller("view", dtype), self))

    def _like(self, other: Any) -> Any:
        other._shape = self._shape
        return other

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or ufunc.signature or options:
            return NotImplemented
        return self._like(each(ufunc, *inputs))

    def __array_function__(self, function: Any, _: Any, inputs: Any, options: Any) -> Any:
        if function is np.count_nonzero and not options:
            return total(function, *inputs)
        if function not in _ROW_BY_ROW or (len(inputs) == 1 and function is np.where):
            return NotImplemented
        return self._like(each(partial(function, **options), *inputs))

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("Rows beyond memory cannot be taken whole: go through each or total.")

    def __bool__(self) -> NoReturn:
        self.__array__()

    def __reduce__(self) -> tuple[Any, ...]:
        """A kernel that is a method takes its object to the executors, but none of the rows."""
        return object, ()

    __hash__ = object.__hash__


def _operator(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    def method(self: Parted, *others: Any) -> Any:
        return self._like(
            each(function, *others, self) if reflected else each(function, self, *others)
        )

    return method


def _reduction(name: str, merge: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def method(self: Parted, axis: int | None = None, *, where: Any = True, **options: Any) -> Any:
        def reduced(values: Any, where: Any) -> Any:
            return getattr(values, name)(axis=axis, where=where, **options)

        return each(reduced, self, where) if axis else total(reduced, self, where, merge=merge)

    return method


for _name in ("add", "sub", "mul", "truediv", "pow", "and", "or"):
    setattr(Parted, f"__{_name}__", _operator(getattr(operator, f"__{_name}__")))
    setattr(Parted, f"__r{_name}__", _operator(getattr(operator, f"__{_name}__"), reflected=True))
for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "invert", "abs"):
    setattr(Parted, f"__{_name}__", _operator(getattr(operator, _name)))
for _name, _merge in (
    ("sum", np.add),
    ("min", np.minimum),
    ("max", np.maximum),
    ("any", np.logical_or),
    ("all", np.logical_and),
):
    setattr(Parted, _name, _reduction(_name, _merge))


def is_parted(value: Any) -> bool:
    return not _in_memory((value,))


def _in_memory(arguments: tuple[Any, ...]) -> bool:
    for argument in arguments:  # A plain loop: small calls come here dozens of times.
        if type(argument.truth if type(argument) is Rows else argument) is Parted:
            return False
    return True


def as_parted(value: Any) -> Parted:
    """A stand-in as what it is, where annotations call it an array."""
    assert type(value) is Parted
    return value


def each(function: Callable[..., Value], *arguments: Any) -> Value:
    """The function on each part, once a result is wanted. `Rows` reach it as that part's own."""
    if _in_memory(arguments):
        return function(*arguments)
    arguments = tuple(
        _rows_by_part(a) if type(a) is Rows and is_parted(a) else a for a in arguments
    )
    first, *others = (argument for argument in arguments if type(argument) is Parted)
    assert all(other.n_parts == first.n_parts for other in others)
    lazy: Any = Parted(first.engine, first.n_parts, function, arguments)
    return lazy  # type: ignore[no-any-return]


def _rows_by_part(rows: Rows) -> Any:
    def local(n_classes: int, truth: Any, weight: Any, count: Any, group: Any, costs: Any) -> Rows:
        n_groups = 0 if group is None else int(group.max()) + 1
        return Rows(truth, n_classes, weight, count, group, n_groups, costs)

    return each(local, rows.n_classes, rows.truth, rows.weight, rows.count, rows.group, rows.costs)


def added(first: Any, second: Any) -> Any:
    """The sum of numbers or arrays, or of tuples of them, entry by entry."""
    if not isinstance(first, tuple):
        return None if first is None else first + second
    entries = map(added, first, second)
    return type(first)(*entries) if hasattr(first, "_fields") else tuple(entries)


def total(
    function: Callable[..., Value], *arguments: Any, merge: Callable[[Any, Any], Any] = added
) -> Value:
    """The function's summaries of the parts, merged in order."""
    if _in_memory(arguments):
        return function(*arguments)
    merged: Value = reduce(merge, _results(as_parted(each(function, *arguments))))
    return merged


def by_part(function: Callable[..., Value], *arguments: Any) -> list[Value]:
    """The function's summary of each part; arrays in memory are one part."""
    value = each(function, *arguments)
    return list(_results(value)) if isinstance(value, Parted) else [value]


def stored(value: Value) -> Value:
    """The same, worked out once, for what is dear or is built from much."""
    if not isinstance(value, Parted) or value.store is not None:
        return value
    kept: Value = value._like(Parted.of(value.engine.keep(*_planned(value))))
    return kept


def exchanged(pieces: Any, n_targets: int) -> Any:
    """From each part's dict of target to piece, each target's dict of source part to piece."""
    return Parted.of(as_parted(pieces).engine.exchange(*_planned(pieces), n_targets))


def part_numbers(like: Any) -> Any:
    """Each part's number from 0; just 0 for an array in memory."""
    return Parted(like.engine, like.n_parts) if type(like) is Parted else 0


def shaped_like(value: Value, like: Any) -> Value:
    """Spares the pass that would find a stand-in's shape."""
    if isinstance(value, Parted):
        value._shape = like if isinstance(like, tuple) else like._shape
    return value


def as_line(values: Any) -> Any:
    """One number a row, or a group, as the only line of a matrix."""
    return each(lambda own: own[None], values)


def end_to_end(arrays: Sequence[Any]) -> Any:
    """`np.concatenate` within each part."""
    return each(lambda *pieces: np.concatenate(pieces), *arrays)


def column_of(matrix: Any, at: int) -> Any:
    return shaped_like(each(operator.getitem, matrix, (slice(None), at)), matrix.shape[:1])


def _results(value: Parted) -> Iterator[Any]:
    return value.engine.results(*_planned(value))


def _planned(value: Parted) -> tuple[Plan, list[Store], int]:
    """The steps that lead to a value, each once, and the stores that they start from."""
    needed: dict[int, Parted] = {}
    waiting = [value]
    while waiting:  # No recursion: a sum over many classes is a long chain.
        inputs = [a for a in waiting[-1].arguments if type(a) is Parted and id(a) not in needed]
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
            [slots.get(id(a), Slot(0)) if type(a) is Parted else a for a in each.arguments],
        )
        for each in derived
        if each.function
    ]
    return Plan(steps), [each.store for each in sources if each.store], value.n_parts
