"""A column in parts with too many values to list, cut down to the few that `by` needs."""

import re
from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.engines.partitioned import collect, map_partitions, map_reduce, persist, shaped_like
from surescore.engines.regroup import entry
from surescore.inputs.design.categories import has_leading_zeros, measured_values
from surescore.io.columns.column import LabelColumn, Origin
from surescore.io.partitioned.format_samples import FormatSamples
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.labels import PartitionedLabels
from surescore.io.text.dates import day_or_text, has_dates
from surescore.io.text.number_text import style_of

_READ_WITH_THE_OTHERS = re.compile(r"[^0-9A-Za-z.+/-]")
"""Marks, signs and spaces, whose meaning depends on the rest of the column."""


def measured_rows(column: PartitionedLabels) -> Floats | None:
    """Each row's number, NaN if missing; None unless all are numbers."""
    origin, sample = Origin("", typing=column.origin.typing), column.sample()
    if measured_values(_listed(origin, sample)) is None and "," not in "".join(map(str, sample)):
        return None
    measured = persist(map_partitions(_measured, column.chunks, origin, []))
    findings = collect(lambda found: (found[0] is not None, found[1]), measured)
    if not all(stands_alone for _, stands_alone in findings):
        style = partial(FormatSamples.of, style=_style)
        formats = map_reduce(style, column.chunks, merge=FormatSamples.merged).cells
        measured = persist(map_partitions(_measured, column.chunks, origin, formats))
        findings = collect(lambda found: (found[0] is not None, True), measured)
    if not all(is_measured for is_measured, _ in findings):
        return None
    return shaped_like(entry(measured, 0), (len(column),))  # type: ignore[no-any-return]


def _listed(origin: Origin, values: list[Any]) -> LabelColumn:
    return LabelColumn(origin, np.arange(len(values)), values)


def _style(value: Any) -> Hashable:
    text = None if value is None else str(value)
    return isinstance(value, str), has_leading_zeros([text or ""]), style_of(text)


def _measured(chunk: LabelChunk, origin: Origin, formats: list[Any]) -> tuple[Floats | None, bool]:
    """A part's numbers, and whether no other part could change them."""
    if chunk.packed is None:
        return (chunk.cells.astype(np.float64) if chunk.cells.dtype.kind in "iuf" else None), True
    column = chunk.column()
    values = [column.values[code] for code in column.used]
    texts = "".join(value for value in values if isinstance(value, str))
    stands_alone = origin.typing != "untyped" or not _READ_WITH_THE_OTHERS.search(texts)
    if (numbers := measured_values(_listed(origin, [*formats, *values]))) is None:
        return None, stands_alone
    table = np.zeros(len(column.values))
    table[column.used] = numbers[len(formats) :]
    return table.take(column.codes), stands_alone


def by_day(column: PartitionedLabels) -> PartitionedLabels:
    """Without the time of day, if it holds dates."""
    if not has_dates(column.sample()):
        return column
    chunks = map_partitions(_days, column.chunks)
    return PartitionedLabels.profiled(column.origin, chunks, len(column), column.untyped)


def _days(chunk: LabelChunk) -> LabelChunk:
    if chunk.cells.dtype.kind == "M":
        return LabelChunk.coded(*LabelChunk(chunk.cells.astype("M8[D]")).unpacked())
    return chunk.mapped(lambda value: day_or_text(value) if isinstance(value, str) else value)
