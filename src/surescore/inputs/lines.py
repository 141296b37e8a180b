"""For `save_rows`: which line of which table each row came from."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from surescore.engines.partitioned import map_partitions, part_numbers, shaped_like
from surescore.inputs.request import Request, names_in
from surescore.io.columns.column import Column, NumberColumn, Origin
from surescore.io.frames import DictTable
from surescore.io.partitioned.labels import part_sizes, stand_in
from surescore.io.tables import Source, Table

if TYPE_CHECKING:
    from surescore.inputs.gather import Gathered
    from surescore.inputs.join.members import Member

LINE = "\0line"
"""The name of a joined table's line numbers among its columns. No header holds a NUL."""
HIGHEST = "\0highest"
"""Ends the key of a source's lines that hold each item's best try, where the plain key's hold its
worst."""


def numbered(like: Column) -> NumberColumn:
    """0, 1, 2 and so on, in the parts that the column is in."""
    if isinstance(parts := stand_in(like), np.ndarray):
        numbers: Any = np.arange(len(like), dtype=np.float64)
    else:
        edges = np.cumsum([0, *part_sizes(like)], dtype=np.float64)
        numbers = map_partitions(lambda at: np.arange(*edges[at : at + 2]), part_numbers(parts))
    return NumberColumn(Origin("the lines"), shaped_like(numbers, (len(like),)), (), (True, False))


def track_table(found: "Gathered", request: Request, table: Table | None) -> None:
    """Rows that come from one table, from arrays, or from both side by side."""
    sources = request.options.sources
    assert sources is not None
    if table is not None:
        sources["data"] = Source(table)
    arrays = dict(_arrays(found, request, has_table=table is not None))
    if table is None:
        arrays = {"row": np.arange(len(found.columns[0])), **arrays}
    if arrays:
        sources["given"] = Source(DictTable(arrays, list(arrays), "the columns"))
    found.lines = dict.fromkeys(sources, numbered(found.columns[0]))


def _arrays(found: "Gathered", request: Request, has_table: bool) -> Iterator[tuple[str, Any]]:
    specs = {
        request.slice_names.get(key) or key.replace(":", "_"): spec
        for key, spec in (request.labels | request.amounts).items()
    }
    scores = "y_score" if request.has_truth else "values"
    for answers, model in zip(found.models, request.models, strict=False):
        whose = f"{answers.name}." * (len(found.models) > 1)
        specs[whose + "y_pred"] = model.marks if model.y_pred is None else model.y_pred
        specs[whose + scores] = model.y_score
    for name, spec in specs.items():
        inner = {f"{name}.{key}": spec[key] for key in spec} if isinstance(spec, Mapping) else None
        for title, column in (inner or {name: spec}).items():
            if column is not None and not (has_table and names_in(column)):
                yield title, column


def track_joined(found: "Gathered", request: Request, members: Mapping[str, "Member"]) -> None:
    """Of an id's several tries, the lines are those of the lowest grade and of the highest."""
    sources = request.options.sources
    assert sources is not None
    for key, member in members.items():
        specs = [spec for model in member.models.values() for spec in model[1:]]
        answers = {name for spec in specs for name in member.fetcher.columns_named(spec)}
        hidden = member.fetcher.columns_named(member.roles.get("model"))
        sources[key] = Source(member.table, answers, hidden)
        numbers = member.fetcher.loaded.numbers
        grades = numbers[min(answers)] if "attempt" in member.roles else None
        found.lines[key] = member.rows.of_one_line(numbers[LINE], grades)
        if grades is not None:
            negated = NumberColumn(grades.origin, -grades.values, (), (False, False))
            found.lines[key + HIGHEST] = member.rows.of_one_line(numbers[LINE], negated)
