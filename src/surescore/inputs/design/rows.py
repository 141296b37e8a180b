"""Which rows count: lengths, missing values, weights, counts, groups and folds."""

import operator
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from surescore.aliases import Bools, Floats, Ints, Label
from surescore.data.dataset import Rows
from surescore.engines.partitioned import is_partitioned, map_partitions, map_reduce
from surescore.errors import InputError
from surescore.io.columns.column import Column, LabelColumn, NumberColumn, first_place
from surescore.io.columns.rowwise import first_value, looked_up, numbers_of
from surescore.io.text.spelling import exact_key
from surescore.messages import Note, counted, option

MAX_COUNT = 2.0**53
LEAST_WEIGHT = 1e-100
"""As a share of the heaviest. A variance needs the squares of weights, which must not vanish."""
_MOST_WEIGHT = 1e307


class Selection(NamedTuple):
    rows: Ints | None
    """The rows to keep; None for all."""
    dropped: int = 0
    notes: tuple[Note, ...] = ()


def check_aligned(columns: Sequence[Column]) -> None:
    """Refuse columns whose rows do not pair up."""
    first, length, indexed = columns[0], len(columns[0]), None
    for column in columns:
        if len(column) != length:
            raise InputError(
                f"{first.origin.title} has {counted(length, 'row')}, but {column.origin.title} has "
                f"{len(column):,}. Give one value a row in each."
            )
        if (index := column.origin.index) is None:
            continue
        indexed = indexed or column.origin
        if index is not indexed.index and not index.equals(indexed.index):
            raise InputError(
                f"{indexed.title} and {column.origin.title} have different pandas indexes, so "
                "their rows could pair up by position or by index. For position pass "
                ".to_numpy(); for index, first align them with .reindex() or .loc[]."
            )
    if not length:
        raise InputError(f"{first.origin.title} has no rows. Give at least one.")


def select_rows(
    required: Sequence[Column], amounts: Mapping[str, NumberColumn], missing: str
) -> Selection:
    """Leave out rows of weight or count zero, then refuse or drop rows with a missing value."""
    absent: Bools | None = None
    for name, amount in amounts.items():
        if (zeros := _zeros(amount, is_count=name == "counts")) is not None:
            absent = zeros if absent is None else absent | zeros
    gaps: list[tuple[Column, Bools]] = []
    for column in (*required, *amounts.values()):
        if (rows := column.missing()) is None:
            continue
        if (rows := rows if absent is None else rows & ~absent).any():
            gaps.append((column, rows))
    if not gaps and absent is None:
        return Selection(None)
    if gaps and missing == "error":
        column, rows = gaps[0]
        place = first_place(column, rows)
        if isinstance(column, NumberColumn):
            place += _under_header(column, np.isnan(column.values), rows)
        raise InputError(
            f"{column.origin.title} has a missing value {place}. Fill it in, "
            f"or pass {option('missing', 'drop')} to leave such rows out."
        )
    lost = [rows for _, rows in gaps]
    kept = numbers_of(~reduce(operator.or_, lost if absent is None else [*lost, absent]))
    if not len(kept):
        cause = "has a missing value" if gaps else "has a weight or count of zero"
        raise InputError(f"No rows are left: every row {cause}. Check the columns given.")
    if not gaps:
        return Selection(kept)

    causes = ", ".join(
        f"{count_rows(rows, amounts):,} in {column.origin.title}" for column, rows in gaps
    )
    dropped = count_rows(reduce(operator.or_, lost), amounts)
    text = f"Dropped {counted(dropped, 'row')} with a missing value: {causes}."
    return Selection(kept, dropped, (Note("dropped", text),))


def count_rows(rows: Bools, amounts: Mapping[str, NumberColumn]) -> int:
    """How many rows these stand for. One whose count cannot be used stands for itself."""
    if "counts" not in amounts:
        return int(np.count_nonzero(rows))
    return int(map_reduce(_counted_rows, require_single(amounts["counts"]).values, rows))


def _counted_rows(counts: Floats, rows: Bools) -> float:
    own = counts[rows]
    return float(np.where((own >= 0) & (own <= MAX_COUNT), own, 1).sum(dtype=np.float64))


def _zeros(amount: NumberColumn, is_count: bool) -> Bools | None:
    """Check weights or counts, and find the rows that they make absent."""
    values = require_single(amount).values
    require_finite(amount)
    lowest = map_reduce(np.fmin.reduce, values, merge=np.fmin)
    if lowest < 0:
        refuse_cells(amount, values < 0, "Weights and counts cannot be negative: correct it.")
    if is_count and (fractional := np.floor(values) < values).any():
        mend = (
            "Counts are whole numbers of rows: shares without the number of rows give no "
            f"interval. For exact values add {option('population', True)}. Sampling weights go in "
            f"{option('sample_weight')}."
        )
        refuse_cells(amount, fractional, mend)
    if is_count and (huge := values > MAX_COUNT).any():
        refuse_cells(amount, huge, f"The limit for a count is {MAX_COUNT:.0e}. Is this the column?")
    return values == 0 if lowest == 0 else None


def require_single(column: NumberColumn) -> NumberColumn:
    if column.values.ndim != 1:
        raise InputError(
            f"{column.origin.title} has {column.values.shape[1]:,} numbers a row. Give one a row."
        )
    return column


def require_filled(column: Column, mend: str = "Fill it in.", among: Bools | None = None) -> None:
    """For a column whose rows cannot be dropped, such as that of the ids."""
    gaps = column.missing()
    if gaps is not None and (gaps := gaps if among is None else gaps & among).any():
        raise InputError(f"{column.origin.title} is empty {first_place(column, gaps)}. {mend}")


def require_finite(column: NumberColumn) -> None:
    if not column.finite and (infinite := np.isinf(column.values)).any():
        refuse_cells(column, infinite, "Replace infinite values with finite ones.")


def require_size(column: NumberColumn, least: float, most: float) -> None:
    """Refuse numbers whose squares would overflow or vanish."""
    size = max(map(abs, column.ends()))
    if size > most or 0 < size < least:
        mend = (
            f"The largest number must be between {1 / most:g} and {most:g} in size: correct it, "
            "or give all the numbers in another unit."
        )
        refuse_cells(column, np.abs(column.values) == size, mend)


def refuse_cells(column: NumberColumn, cells: Bools, mend: str) -> None:
    value, rows = first_value(column.values, cells), column.where(cells)
    place = first_place(column, rows) + _under_header(column, cells, rows)
    raise InputError(f"{column.origin.title} holds {value:.10g} {place}. {mend}")


def _under_header(column: NumberColumn, cells: Bools, rows: Bools) -> str:
    """Which of several columns holds the first of these cells in these rows."""
    if len(column.headers) < 2 or column.values.ndim == 1:
        return ""
    at = first_value(map_partitions(np.argmax, cells, 1), rows)
    return f", under {column.headers[int(at)]!r}"


def build_rows(
    truth: Ints,
    n_classes: int,
    amounts: Mapping[str, NumberColumn],
    groups: LabelColumn | None,
    costs: Floats | None = None,
) -> tuple[Rows, float | None, int | None]:
    """The rows, with the weights' unit and the number of groups given."""
    weight: Floats | None = None
    count: Floats | None = None
    group, n_groups, unit = None, None, None
    if (weights := amounts.get("sample_weight")) is not None:
        lowest, unit = float(weights.values.min()), float(weights.values.max())
        if unit * len(truth) > _MOST_WEIGHT:
            mend = "The total is too large to hold: divide all the weights by the largest."
            refuse_cells(weights, weights.values == unit, mend)
        if lowest < unit:
            weight = weights.values.astype(np.float64, copy=False) / unit
            weight = np.maximum(weight, LEAST_WEIGHT) if lowest / unit < LEAST_WEIGHT else weight
    if (counts := amounts.get("counts")) is not None and counts.values.max() > 1:
        count = counts.values.astype(np.float64, copy=False)
    if groups is not None and not is_partitioned(truth):  # In parts, rows move to groups later.
        group, names = ranked(groups)
        n_groups = len(names)
        if n_groups == len(truth) and count is None:
            group = None
    grouped = 0 if group is None else n_groups or 0
    rows = Rows(truth, n_classes, weight, count, group, grouped, costs, unit=unit or 1.0)
    return rows, unit, n_groups


def ranked(column: LabelColumn) -> tuple[Ints, Sequence[Label]]:
    """Codes from 0, each one used, and their values. Sorted, so row order does not matter."""
    values = column.values
    if isinstance(values, range) and values.stop < 2**63:
        occurs = np.zeros(len(values), np.bool_)
        occurs[column.codes] = True
        if occurs.all():
            return column.codes.astype(np.intp, copy=False), values
        ranks = np.cumsum(occurs) - 1
        return ranks.take(column.codes, mode="clip"), (occurs.nonzero()[0] + values.start).tolist()
    table = np.zeros(len(values), np.intp)
    keys = [exact_key(label) for label in column.distinct()]
    distinct = set(keys)
    names: list[Label] = [*sorted(key for key in distinct if isinstance(key, int))]
    names += sorted(key for key in distinct if isinstance(key, str))
    rank = {name: code for code, name in enumerate(names)}
    table[column.used] = [rank[key] for key in keys]
    return looked_up(table, column.codes), names


def fold_codes(
    fold: LabelColumn | None, repeat: LabelColumn | None
) -> tuple[Ints | None, tuple[tuple[Label | None, Label], ...]]:
    """A code for each (repeat, fold) pair that occurs, and the pairs."""
    if fold is None:
        return None, ()
    codes, folds = ranked(fold)
    if repeat is None:
        return codes, tuple((None, name) for name in folds)
    repeat_codes, repeats = ranked(repeat)
    codes = repeat_codes * len(folds) + codes
    pairs = map_reduce(np.unique, codes, merge=np.union1d)
    codes = map_partitions(pairs.searchsorted, codes)
    return codes, tuple((repeats[p // len(folds)], folds[p % len(folds)]) for p in pairs.tolist())
