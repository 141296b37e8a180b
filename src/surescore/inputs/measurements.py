"""Reading any number per row, for its mean."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np

from surescore.data.dataset import Numbers
from surescore.errors import InputError
from surescore.inputs.design.rows import (
    build_rows,
    check_aligned,
    check_missing_option,
    require_finite,
    require_single,
    select_rows,
)
from surescore.inputs.gather import Fetcher
from surescore.inputs.request import check_distinct, check_model_count, entries, given
from surescore.io.columns.column import Column, LabelColumn, NumberColumn
from surescore.io.sources import open_table
from surescore.io.text.spelling import exact_key
from surescore.messages import listing, option


def read_numbers(
    values: Any,
    *,
    data: Any = None,
    paired: bool = True,
    sample_weight: Any = None,
    groups: Any = None,
    missing: str = "error",
    sheet: str | None = None,
) -> Numbers:
    """One column, a list of columns or names, a pattern, or a dict of name to column."""
    check_missing_option(missing)
    if not isinstance(paired, bool | np.bool_):
        raise InputError(f"{option('paired')} is True or False.")
    if data is None and hasattr(type(values), "columns"):
        data, values = values, "*"
    if not (specs := entries(values, has_data=data is not None)):
        raise InputError(f"No numbers were given. Pass a column as {option('values')}.")
    check_model_count(len(specs))
    with ExitStack() as stack:
        arguments = [*(spec for _, spec in specs), sample_weight, groups]
        wanted = [spec for spec in arguments if isinstance(spec, str)]
        table = None if data is None else open_table(data, wanted, sheet, stack)
        fetcher = Fetcher(table)
        notes = fetcher.load([("groups", groups)], arguments[:-1], check_ids=groups is None)
        columns = _value_columns(specs, fetcher)
        weights = given(sample_weight=sample_weight).items()
        amounts = {key: fetcher.numbers(spec, option(key)) for key, spec in weights}
        grouping = None if groups is None else fetcher.labels(groups, option("groups"))
        shared: dict[str, Column] = {**amounts, **given(groups=grouping)}
        if paired:
            sets = [_complete(columns, amounts, grouping, missing)]
        else:
            ends_early = table is not None
            sets = [
                _unpaired(name, column, amounts, grouping, missing, ends_early)
                for name, column in columns.items()
            ]
    n_groups = sets[0].groups_given
    if grouping is not None and len(sets) > 1:
        n_groups = len(set(map(exact_key, grouping.distinct())))
    return Numbers(
        columns={name: column for one in sets for name, column in one.columns.items()},
        dropped=sum(one.dropped for one in sets),
        weight_unit=max(one.weight_unit or 0 for one in sets) or None,
        groups_given=n_groups,
        column_names={key: c.origin.name for key, c in shared.items() if c.origin.name},
        paths=table.paths if table else (),
        notes=(*notes, *(note for one in sets for note in one.notes)),
    )


def _value_columns(
    specs: list[tuple[str | None, Any]], fetcher: Fetcher
) -> dict[str, NumberColumn]:
    named = []
    for number, (name, spec) in enumerate(specs, 1):
        if name is None and isinstance(spec, str) and fetcher.table:
            found = fetcher.table.find_all(spec, fetcher.taken)
            named += [(one, fetcher.loaded.numbers[one]) for one in found]
        else:
            fallback = "values" if len(specs) == 1 else f"values_{number}"
            column = fetcher.numbers(spec, fallback if name is None else repr(name))
            named.append((name or column.origin.name or fallback, column))
    check_model_count(len(named))
    check_distinct([name for name, _ in named])
    return {name: require_single(column) for name, column in named}


def _complete(
    columns: Mapping[str, NumberColumn],
    amounts: Mapping[str, NumberColumn],
    groups: LabelColumn | None,
    missing: str,
) -> Numbers:
    """The rows on which all of these columns have a value."""
    if len(lengths := {len(column) for column in columns.values()}) > 1:
        raise InputError(
            f"The columns have {listing(sorted(lengths))} rows, so they do not pair up. If they "
            f"are separate samples, pass {option('paired', False)}."
        )
    required: list[Column] = [*columns.values(), *([] if groups is None else [groups])]
    check_aligned([*required, *amounts.values()])
    kept, dropped, notes = select_rows(required, amounts, missing)
    if kept is not None:
        columns = {name: column.take(kept) for name, column in columns.items()}
        amounts = {name: column.take(kept) for name, column in amounts.items()}
        groups = groups and groups.take(kept)
    for column in columns.values():
        require_finite(column)
    rows, unit, n_groups = build_rows(np.zeros(len(column), np.uint8), 1, amounts, groups)
    return Numbers(
        {name: (np.asarray(c.values, np.float64), rows) for name, c in columns.items()},
        dropped,
        unit,
        n_groups,
        notes=notes,
    )


def _unpaired(
    name: str,
    column: NumberColumn,
    amounts: Mapping[str, NumberColumn],
    groups: LabelColumn | None,
    missing: str,
    ends_early: bool,
) -> Numbers:
    """A sample on its own. In a table, the gaps at its end only mean that it is shorter."""
    if ends_early and (gaps := column.missing()) is not None and not gaps.all():
        check_aligned([column, *amounts.values(), *([] if groups is None else [groups])])
        rows = np.arange(np.flatnonzero(~gaps)[-1] + 1)
        column, groups = column.take(rows), groups and groups.take(rows)
        amounts = {key: amount.take(rows) for key, amount in amounts.items()}
    return _complete({name: column}, amounts, groups, missing)
