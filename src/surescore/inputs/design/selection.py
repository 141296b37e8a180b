"""`where` and `ignore_label`: rows that the user leaves out, which are counted but not checked."""

import operator
from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np

from surescore.aliases import Bools, Label
from surescore.engines.partitioned import is_partitioned, map_partitions, shaped_like
from surescore.errors import InputError
from surescore.inputs.design.conditions import contents, near_miss, rows_meeting
from surescore.inputs.design.rows import check_aligned
from surescore.inputs.request import Request
from surescore.io.columns.column import LabelColumn, NumberColumn, Origin, first_place
from surescore.io.columns.containers import label_column
from surescore.io.partitioned.label_chunk import LabelChunk
from surescore.io.partitioned.labels import PartitionedLabels
from surescore.io.partitioned.table import Use, loaded_in_parts
from surescore.io.text.number_text import parse_numbers
from surescore.io.text.spelling import loose_key
from surescore.messages import Note, listing, option


def rows_where(columns: Mapping[str, LabelColumn], request: Request, notes: list[Note]) -> Bools:
    """The rows that meet every condition, of which there is at least one."""
    check_aligned(list(columns.values()))
    meeting = []
    for key, column in columns.items():
        condition = request.conditions[key]
        meeting.append(rows_meeting(column, condition, "where"))
        near = near_miss(column, condition)
        if not meeting[-1].any():
            raise InputError(f"{option('where')} keeps no row: {contents(column)}.{near or ''}")
        if condition is not None and near is not None:
            text = f"No row has {condition.column}=={condition.value}: {contents(column)}.{near}"
            notes.append(Note("where_unmatched", text))
        gaps = None if condition or request.options.missing == "drop" else column.missing()
        if gaps is not None:
            raise InputError(
                f"{column.origin.title} is neither true nor false {first_place(column, gaps)}. "
                f"Fill it in, or pass {option('missing', 'drop')} to leave such rows out."
            )
    kept: Bools = shaped_like(reduce(operator.and_, meeting), (len(column),))
    if len(meeting) > 1 and not kept.any():
        raise InputError(
            f"{option('where')} keeps no row: a row must meet all its conditions, and none does. "
            "To keep several values of a column, leave out each of the others with !=."
        )
    return kept


def numbers_where(column: LabelColumn, kept: Bools) -> NumberColumn:
    """A column that was read as labels, as numbers on the rows kept and missing on the others."""

    def texts(chunk: LabelChunk, kept: Bools) -> LabelChunk:
        codes, values = chunk.unpacked()
        spelled = [None if value is None else str(value) for value in values]
        return LabelChunk.coded(np.where(kept, codes, np.intp(len(values))), [*spelled, None])

    if isinstance(column, PartitionedLabels) and is_partitioned(kept):
        use: Use = ("number", "")
        chunks = map_partitions(lambda *own: {use: texts(*own)}, column.chunks, kept)
        return loaded_in_parts(chunks, {use: column.origin}).numbers[""]
    codes, spelled = texts(LabelChunk.coded(column.codes, column.values), kept).unpacked()
    return NumberColumn(column.origin, parse_numbers(column.origin, codes, spelled))


def ignored_labels(ignore_label: Any, labels: Any = None, pos_label: Any = None) -> list[Label]:
    """The `ignore_label` argument, checked: one label or several."""
    title = option("ignore_label")
    several = isinstance(ignore_label, list | tuple | set | np.ndarray)
    column = label_column(list(ignore_label) if several else [ignore_label], Origin(title))
    if not len(column) or column.missing() is not None:
        raise InputError(
            f"{title} is empty. To leave out rows with no truth, pass {option('missing', 'drop')}."
        )
    ignored = column.distinct()
    keys = set(map(loose_key, ignored))
    for name, classes in ("labels", labels), ("pos_label", pos_label):
        if classes is None:
            continue
        named = label_column(classes if np.ndim(classes) else [classes], Origin(option(name)))
        if both := [each for each in named.distinct() if loose_key(each) in keys]:
            raise InputError(
                f"{listing(both)} is in both {title} and {option(name)}. An ignored label is no "
                "class: leave it out of one, and leave out any column of scores for it."
            )
    return ignored
