"""`cost`: what it costs to get each row wrong."""

import math
import numbers
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from surescore.aliases import Floats, Ints, Label
from surescore.engines.partitioned import shaped_like
from surescore.errors import InputError
from surescore.inputs.design.rows import check_aligned, refuse_cells, require_single
from surescore.inputs.gather import Gathered
from surescore.inputs.request import Request, title_of
from surescore.io.columns.column import LabelColumn, NumberColumn, Origin
from surescore.io.columns.containers import number_column
from surescore.io.text.spelling import ClassIndex
from surescore.messages import listing, option

_KEYS = ("cost:fp", "cost:fn")
_LIKE_A_NUMBER = re.compile(r"[-+]?[.,]?[0-9][0-9., ]*([eE][-+]?[0-9]+)?")
_WANTED = "fp, the cost of a false positive, and fn, that of a false negative"
_MEND = "A cost is finite and not negative: count a gain as the cost of missing it."


def request_costs(request: Request, cost: Any) -> None:
    """Add each cost to the request, as one number or as a column to fetch."""
    if not isinstance(cost, Mapping):
        raise InputError(f"{option('cost')} is a dict with the keys {_WANTED}.")
    by_key = {f"cost:{key}".lower(): value for key, value in cost.items() if value is not None}
    if by_key.keys() != set(_KEYS) or len(cost) != 2:
        given = listing([key for key, value in cost.items() if value is not None]) or "nothing"
        raise InputError(f"{option('cost')} gives {given}, and needs exactly {_WANTED}.")
    for key in _KEYS:
        if (number := _one_number(by_key[key], title_of(key))) is None:
            request.amounts[key] = by_key[key]
        elif not 0 <= number < math.inf:
            raise InputError(f"{title_of(key)} is {number:g}. {_MEND}")
        else:
            request.fixed_costs[key] = number


def _one_number(value: Any, title: str) -> float | None:
    if isinstance(value, str) and _LIKE_A_NUMBER.fullmatch(value.strip()):
        # Read as a cell is, so that 1,000 is refused and never taken for 1.
        return float(number_column([value], Origin(title, place=lambda _: "its start")).values[0])
    if isinstance(value, numbers.Real) or type(value).__name__ == "Decimal":
        return float(value)
    return float(value) if getattr(value, "shape", None) == () else None


def cost_columns(found: Gathered) -> dict[str, NumberColumn]:
    return {key: require_single(found.amounts[key]) for key in _KEYS if key in found.amounts}


def only_where_due(
    costs: Mapping[str, NumberColumn], truth: LabelColumn, index: ClassIndex, positive: int | None
) -> dict[str, NumberColumn]:
    """The columns with 0 in the rows of the other class, whatever those held."""
    check_aligned([truth, *costs.values()])
    if positive is None:
        raise _needs_a_positive_class(index.classes)
    due = {
        "cost:fn": truth.where(lambda y: y is not None and index.find(y) == positive),
        "cost:fp": truth.where(lambda y: y is not None and index.find(y) != positive),
    }
    return {
        key: NumberColumn(c.origin, shaped_like(np.where(due[key], c.values, 0), c.values))
        for key, c in costs.items()
    }


def row_costs(
    found: Gathered, request: Request, truth: Ints, classes: Sequence[Label], positive: int | None
) -> Floats:
    if positive is None or len(classes) != 2:
        raise _needs_a_positive_class(classes)
    is_positive = truth == positive
    each: dict[str, Any] = dict(request.fixed_costs)
    for key, column in cost_columns(found).items():
        each[key] = column.values.astype(np.float64, copy=False)
        due = is_positive if key == "cost:fn" else ~is_positive
        if (bad := due & ((column.values < 0) | np.isinf(column.values))).any():
            refuse_cells(column, bad, _MEND)
    if not any(value if isinstance(value, float) else value.any() for value in each.values()):
        raise InputError(f"Every {option('cost')} is 0, so no error matters. Give {_WANTED}.")
    costs: Floats = np.where(is_positive, each["cost:fn"], each["cost:fp"])
    return costs


def _needs_a_positive_class(classes: Sequence[Label]) -> InputError:
    mend = "Merge them into two, or leave it out."
    if len(classes) <= 2:
        mend = f"Name the positive one, as in {option('pos_label', classes[0])}."
    return InputError(
        f"{option('cost')} is for a positive and a negative class, and the classes are "
        f"{listing(classes)}. {mend}"
    )
