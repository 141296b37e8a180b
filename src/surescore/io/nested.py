"""Nested fields as columns named like `meta.site`."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

Fields = Iterable[tuple[Any, Any]]
"""Names with their types."""

# As Narwhals, Spark, DuckDB and the survey of a JSON file spell a map, or a list of structs.
_RECORDS = re.compile(r"(List|Array|ArrayType)\(Struct|MapType\(|MAP\(|STRUCT\(|\[\{")


class Leaf(NamedTuple):
    """A field that holds no others, and the way down to it."""

    keys: tuple[Any, ...]
    positions: tuple[int, ...]
    type: Any

    @property
    def name(self) -> str:
        return ".".join(map(str, self.keys))

    @property
    def holds_records(self) -> bool:
        return bool(_RECORDS.match(str(self.type)))

    @property
    def sql(self) -> str:
        """By position, so that no name needs quoting."""
        column, *inner = self.positions
        value = f"#{column + 1}"
        for field in inner:
            value = f"struct_extract_at({value}, {field + 1})"
        return value


def leaves(fields: Fields, within: Callable[[Any], Fields | None]) -> Iterator[Leaf]:
    """`within` gives the fields of a nested type, and None for any other."""
    for at, (key, type_) in enumerate(fields):
        if (inner := within(type_)) is None:
            yield Leaf((key,), (at,), type_)
        else:
            for leaf in leaves(inner, within):
                yield Leaf((key, *leaf.keys), (at, *leaf.positions), leaf.type)


def duckdb_leaves(fields: Fields) -> list[Leaf]:
    return list(leaves(fields, lambda type_: type_.children if type_.id == "struct" else None))
