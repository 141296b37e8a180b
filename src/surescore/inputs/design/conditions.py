"""Conditions such as `split==test`, for `where` and `tune_on`: parsed, never evaluated."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from surescore.aliases import Bools, Label
from surescore.engines.partitioned import map_partitions, shaped_like
from surescore.errors import InputError
from surescore.inputs.request import Condition, Request, entries
from surescore.io.columns.column import Column, LabelColumn, NumberColumn
from surescore.io.text.spelling import as_number, in_order, loose_key
from surescore.messages import listing, option, suggestion

_OPERATOR = re.compile(r"(?<![<>])(==|!=|=)")
_YES, _NO = {1, "yes"}, {0, "no"}


def request_where(request: Request, where: Any) -> None:
    if isinstance(where, Mapping):
        raise InputError(
            f"{option('where')} is a condition such as 'split==test', a list of such, or a "
            "true/false column; not a dict."
        )
    if isinstance(where, list | tuple) and not where:
        return
    for number, (_, spec) in enumerate(entries(where, request.options.data is not None), 1):
        request_condition(request, f"where:{number}", spec)


def request_condition(request: Request, key: str, spec: Any) -> None:
    """Ask for a true/false column, or for the column that a condition names."""
    request.labels[key], request.conditions[key] = spec, None
    if not isinstance(spec, str) or not re.search("[=<>]", spec):
        return
    argument, parts = key.partition(":")[0], _OPERATOR.split(spec, maxsplit=1)
    if len(parts) != 3 or not (column := _unquoted(parts[0])) or not _unquoted(parts[2]).strip():
        raise InputError(
            f"{option(argument, spec)} is not a column, == or !=, and a value, as in "
            f"{option(argument, 'split==valid')}. For any other rule, give a true/false column."
        )
    request.labels[key] = column
    request.conditions[key] = Condition(column, _unquoted(parts[2]), negated=parts[1] == "!=")


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`" else text


def rows_meeting(column: LabelColumn, condition: Condition | None, argument: str) -> Bools:
    """The rows that meet the condition or, without one, are true. An empty cell equals nothing."""
    if condition is not None:
        equal = rows_holding(column, {loose_key(condition.value)})
        return ~equal if condition.negated else equal
    if not {loose_key(value) for value in column.sample()} <= _YES | _NO:
        example = f"{column.origin.name or 'split'}=={in_order(column.sample())[-1]}"
        raise InputError(
            f"{contents(column)}, not true and false. Give true or false for each row, or name a "
            f"column and its value, as in {option(argument, example)}."
        )
    return rows_holding(column, _YES)


def rows_holding(column: Column, keys: set[Any]) -> Bools:
    """The rows whose label has one of these `loose_key`s."""
    if isinstance(column, NumberColumn):
        numbers = [number for key in keys if (number := as_number(key)) is not None]
        return shaped_like(
            column.where(map_partitions(np.isin, column.values, numbers)), (len(column),)
        )

    def matches(label: Label | None) -> bool:
        return label is not None and loose_key(label) in keys

    return shaped_like(column.narrowed(matches).where(matches), (len(column),))


def contents(column: LabelColumn) -> str:
    return f"{column.origin.title} holds {listing(in_order(column.sample()), 10) or 'nothing'}"


def near_miss(column: LabelColumn, condition: Condition | None) -> str | None:
    """If no row holds the condition's value, a suggestion, which may be empty."""
    if condition is None or rows_holding(column, {loose_key(condition.value)}).any():
        return None
    return suggestion(condition.value, map(str, column.sample()))
