"""A column in parts with too many values to list, cut down to the few that `by` needs."""

import re
from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.engines.parted import by_part, each, shaped_like, stored, total
from surescore.engines.regroup import entry
from surescore.inputs.categories import has_leading_zeros, measured_values
from surescore.inputs.column import LabelColumn, Origin
from surescore.inputs.dates import day_or_text, has_dates
from surescore.inputs.number_text import style_of
from surescore.inputs.parts.labels import PartedLabels
from surescore.inputs.parts.piece import Piece
from surescore.inputs.parts.witnesses import Witnesses

_READ_WITH_THE_OTHERS = re.compile(r"[^0-9A-Za-z.+/-]")
"""Marks, signs and spaces, whose meaning depends on the rest of the column."""


def measured_rows(column: PartedLabels) -> Floats | None:
    """Each row's number, NaN if missing; None unless all are numbers."""
    origin, sample = Origin("", typing=column.origin.typing), column.sample()
    if measured_values(_listed(origin, sample)) is None and "," not in "".join(map(str, sample)):
        return None
    measured = stored(each(_measured, column.pieces, origin, []))
    findings = by_part(lambda found: (found[0] is not None, found[1]), measured)
    if not all(stands_alone for _, stands_alone in findings):
        style = partial(Witnesses.of, style=_style)
        witnesses = total(style, column.pieces, merge=Witnesses.merged).cells
        measured = stored(each(_measured, column.pieces, origin, witnesses))
        findings = by_part(lambda found: (found[0] is not None, True), measured)
    if not all(is_measured for is_measured, _ in findings):
        return None
    return shaped_like(entry(measured, 0), (len(column),))  # type: ignore[no-any-return]


def _listed(origin: Origin, values: list[Any]) -> LabelColumn:
    return LabelColumn(origin, np.arange(len(values)), values)


def _style(value: Any) -> Hashable:
    text = None if value is None else str(value)
    return isinstance(value, str), has_leading_zeros([text or ""]), style_of(text)


def _measured(piece: Piece, origin: Origin, witnesses: list[Any]) -> tuple[Floats | None, bool]:
    """A part's numbers, and whether no other part could change them."""
    if piece.packed is None:
        return (piece.cells.astype(np.float64) if piece.cells.dtype.kind in "iuf" else None), True
    column = piece.column()
    values = [column.values[code] for code in column.used]
    texts = "".join(value for value in values if isinstance(value, str))
    stands_alone = origin.typing != "untyped" or not _READ_WITH_THE_OTHERS.search(texts)
    if (numbers := measured_values(_listed(origin, [*witnesses, *values]))) is None:
        return None, stands_alone
    table = np.zeros(len(column.values))
    table[column.used] = numbers[len(witnesses) :]
    return table.take(column.codes), stands_alone


def by_day(column: PartedLabels) -> PartedLabels:
    """Without the time of day, if it holds dates."""
    if not has_dates(column.sample()):
        return column
    pieces = stored(each(_days, column.pieces))
    return PartedLabels.glanced(column.origin, pieces, len(column), column.untyped)


def _days(piece: Piece) -> Piece:
    if piece.cells.dtype.kind == "M":
        return Piece.coded(*Piece(piece.cells.astype("M8[D]")).unpacked())
    return piece.mapped(lambda value: day_or_text(value) if isinstance(value, str) else value)
