"""Numbers that carry their class names in each row: a dict, or a list of records.

They become a matrix with a header for each name, whose origin's `typing` is "nested".
"""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from surescore.aliases import Floats, Ints
from surescore.errors import InputError
from surescore.io.columns.column import NumberColumn, Origin
from surescore.io.columns.nested_cells import is_container
from surescore.io.text.spelling import exact_key, in_order
from surescore.messages import listing

ABSENT = -np.inf
"""The number of a class that a row does not name. NaN is for a row that is missing altogether."""
MOST_CELLS = 200_000_000


class Keyed(NamedTuple):
    """The numbers of some cells, an entry for each name in each."""

    names: list[str]
    cell: Ints
    name: Ints
    number: Floats
    is_faulty: Any
    """For each cell, whether it cannot be read."""

    def matrix(self, headers: Sequence[str]) -> Floats:
        place = {header: at for at, header in enumerate(headers)}
        matrix = np.full((len(self.is_faulty), len(headers)), np.nan)
        matrix[self.cell] = ABSENT
        columns = np.array([place[name] for name in self.names], np.intp)
        matrix[self.cell, columns[self.name]] = self.number
        return matrix

    @property
    def is_narrow(self) -> bool:
        """Whether they are float32 at heart. Widened, a score of 0.7 would fall under 0.7."""
        with np.errstate(over="ignore"):
            return np.array_equal(self.number.astype(np.float32), self.number, equal_nan=True)


def is_keyed(cell: Any) -> bool:
    if isinstance(cell, Mapping):
        return True
    first = next(iter(cell), None) if is_container(cell) else None
    return isinstance(first, Mapping) or (isinstance(first, tuple) and len(first) == 2)


def first_filled(cells: Iterable[Any]) -> Any:
    """The first cell that is neither missing nor an empty list."""

    def is_filled(cell: Any) -> bool:
        return len(cell) > 0 if is_container(cell) else _is_plain_value(cell)

    return next(filter(is_filled, cells), None)


def _is_plain_value(cell: Any) -> bool:
    return isinstance(cell, str | Real) and cell == cell


def keyed_column(cells: list[Any], origin: Origin) -> NumberColumn:
    read = keyed(cells)
    if read.is_faulty.any():
        row = int(read.is_faulty.argmax())
        raise unreadable_record(origin, cells[row], f"at {origin.place(row)}")
    headers = checked_headers(read.names, len(cells), origin)
    origin.typing = "nested"
    return NumberColumn(
        origin, read.matrix(headers).astype("f4" if read.is_narrow else "f8"), headers
    )


def keyed(cells: Sequence[Any]) -> Keyed:
    index: dict[str, int] = {}
    spelled: dict[Any, int] = {}
    rows: list[int] = []
    names: list[int] = []
    numbers: list[float] = []
    is_faulty = np.zeros(len(cells), np.bool_)
    for at, cell in enumerate(cells):
        try:
            pairs = [(name, float(number)) for name, number in _pairs(cell) if number is not None]
            for name, _ in pairs:
                if name not in spelled:
                    spelled[name] = index.setdefault(_header(name), len(index))
        except (TypeError, ValueError, OverflowError):
            is_faulty[at] = True
            continue
        own = [spelled[name] for name, _ in pairs]
        is_faulty[at] = len(set(own)) < len(own)
        rows += [at] * len(own)
        names += own
        numbers += [number for _, number in pairs]
    entries = np.array(rows, np.intp), np.array(names, np.intp), np.array(numbers)
    return Keyed(list(index), *entries, is_faulty)


def _header(name: Any) -> str:
    if not isinstance(name, str | Real | np.bool_):
        raise TypeError
    return str(exact_key(name.item() if isinstance(name, np.generic) else name))  # type: ignore[arg-type]


def _pairs(cell: Any) -> Iterable[tuple[Any, Any]]:
    if not is_container(cell):
        if _is_plain_value(cell):
            raise TypeError
        return ()
    if not isinstance(cell, Mapping):
        return map(_record, cell)
    if "labels" in cell and is_container(cell.get("scores")):  # as from a zero-shot pipeline
        return zip(cell["labels"], cell["scores"], strict=True)
    return [_record(cell)] if "label" in cell and "score" in cell else cell.items()


def _record(record: Any) -> tuple[Any, Any]:
    """Its label and its number, told apart by their names or else by their types."""
    if isinstance(record, str):
        raise TypeError
    if isinstance(record, Mapping):
        if "label" in record and "score" in record:
            return record["label"], record["score"]
        record = record.values()
    first, second = record
    if _label_rank(first) == _label_rank(second):
        raise TypeError
    return (first, second) if _label_rank(first) > _label_rank(second) else (second, first)


def _label_rank(value: Any) -> int:
    return 2 if isinstance(value, str) else isinstance(value, int | np.integer)


def checked_headers(names: Iterable[str], rows: int, origin: Origin) -> list[str]:
    headers = [str(name) for name in in_order(names)]
    if not headers:
        raise InputError(f"{origin.title} names no class in any row. Give each class its number.")
    if rows * len(headers) > MOST_CELLS:
        raise InputError(
            f"{origin.title} names {len(headers):,} classes, such as {listing(headers[:3])}, and "
            f"the limit is {MOST_CELLS:,} rows times classes at once. Judge the predicted labels."
        )
    return headers


def unreadable_record(origin: Origin, cell: Any, place: str) -> InputError:
    return InputError(
        f"{origin.title} holds {listing([cell])} {place}. Give each class once, with one number: "
        "{'cat': 0.9, 'dog': 0.1}, or [{'label': 'cat', 'score': 0.9}, ...]."
    )
