"""`search`: the columns in which to look for weak slices."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from surescore.aliases import Floats
from surescore.data.dataset import Slicing
from surescore.errors import InputError
from surescore.inputs.design.lookalikes import Outcomes
from surescore.inputs.design.slices import slicing_of
from surescore.inputs.gather import Gathered
from surescore.inputs.join.names import Qualified
from surescore.inputs.request import Request, check_distinct, distinct_names, entries, names_in
from surescore.io.tables import Header, Table
from surescore.io.text.dates import has_dates
from surescore.io.text.spelling import as_number
from surescore.messages import Note, listing, option

MOST_COLUMNS, MOST_VALUES, MOST_IN_ALL = 100, 120, 1500
KEY = "by:search"
"""The start of their keys among a request's labels. Like slices, they may have gaps."""

_ROWS_LOOKED_AT = 1000
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_OUTCOME = re.compile(
    r"y|pred(s|icted|ictions?)?|prob(a|s|ability|abilities)?|logits?|confidence|labels?|target|"
    r"truth|(in)?correct|wrong|err(ors?)?|loss|resid(uals?)?"
)


def request_search(request: Request, headers: Sequence[Header]) -> None:
    wanted, used = request.options.search, _used(request, headers)
    specs: list[tuple[str | None, Any]] = []
    if wanted is True:
        if not headers:
            raise InputError(
                f"{option('search', True)} looks through the other columns of a table. Pass one "
                f"as {option('data')}, or give {option('search')} a dict of name to column."
            )
        specs += _unused(request, headers, used)
    else:
        specs += entries(wanted, has_data=bool(headers))
    for name in (spec for _, spec in specs if isinstance(spec, str) and headers):
        if not (holders := [header for header in headers if header.has(name)]):
            raise headers[0].no_column(name)
        if used.intersection(holders[0].matching(name)):
            raise InputError(
                f"{option('search')} names {name!r}, which holds the truth, the answers or ids. "
                "Slices of those always look weak. Name columns that describe the rows."
            )
    if len(specs) > MOST_COLUMNS:
        raise InputError(
            f"{option('search')} would look through {len(specs):,} columns, and the limit is "
            f"{MOST_COLUMNS}. List the ones that matter."
        )
    for number, (given, spec) in enumerate(specs, 1):
        request.labels[f"{KEY}{number}"] = spec
        request.search_names[f"{KEY}{number}"] = given


def _columns(specs: Sequence[Any], headers: Sequence[Header]) -> set[str]:
    listed = [one for spec in specs for one in (spec.values() if type(spec) is dict else [spec])]
    typed = [name for spec in listed for name in names_in(spec) or ()]
    return {column for name in typed for header in headers for column in header.matching(name)}


def _used(request: Request, headers: Sequence[Header]) -> set[str]:
    """The columns that must never be searched."""
    answers = [spec for model in request.models for spec in model[1:]] or ["y_pred", "y_score"]
    ids = distinct_names(request.options.id)
    if len(ids) > 1:  # As in logs, whose ids start again in each task.
        ids = [name for name in ids if name != "task"]
    return _columns([request.truth, *ids, *answers], headers)


def _unused(request: Request, headers: Sequence[Header], used: set[str]) -> list[tuple[str, str]]:
    taken = used | _columns([*request.labels.values(), *request.amounts.values()], headers)
    is_fit: dict[str, bool] = {}
    for header in headers:
        table = header.table if isinstance(header, Qualified) else header
        names = [n for n in table.columns if n not in taken and table.columns.count(n) == 1]
        heads = table.heads(names, _ROWS_LOOKED_AT) if isinstance(table, Table) else {}
        for name in names:
            describes = not heads or _describes_rows(heads.get(name, ()))
            describes &= not (isinstance(table, Table) and name in table.outcomes)
            is_fit.setdefault(name, describes and not _is_outcome(name))
    request.unsearched += [name for name in is_fit if not is_fit[name]]
    return [(name, name) for name in is_fit if is_fit[name]]


def _is_outcome(name: str) -> bool:
    """Another model's answers, or whether they were right, would be found and explain nothing."""
    words = [word.lower() for word in _WORDS.findall(name)]
    return words in ([], ["score"]) or any(map(_OUTCOME.fullmatch, words))


def _describes_rows(head: Sequence[Any]) -> bool:
    """Not lists, free text or a numbering of the rows, which need not be read to know it."""
    if not head or any(isinstance(cell, list | tuple | dict | set | np.ndarray) for cell in head):
        return False
    texts = [str(cell) for cell in head if cell is not None]
    if 2 * len(set(texts)) <= len(head) or has_dates(texts[:20]):
        return True
    numbers = np.array([as_number(text) for text in texts], float)
    is_numbering = (np.diff(numbers) == 1).all()
    return bool(np.isfinite(numbers).mean() > 0.5 and not is_numbering)


def searched(found: Gathered, request: Request, count: Floats | None) -> tuple[Slicing, ...]:
    """A slicing for each column to search. A note names those that `search=True` passed over."""
    is_listed = request.options.search is not True
    outcomes, made, skipped = Outcomes(found), [], [*request.unsearched]
    for number, (key, given) in enumerate(request.search_names.items(), 1):
        column = found.labels[key]
        name = given or column.origin.name or f"column_{number}"
        slicing = slicing_of(name, column, count, MOST_VALUES, [])
        if slicing is None and is_listed:
            raise InputError(
                f"{option('search')} names {name!r}, which has over {MOST_VALUES} values, such as "
                f"{listing(column.lowest(3))}. Is it an id? Merge its values into fewer."
            )
        if slicing is None or outcomes.include(slicing.codes):
            skipped.append(name)
        elif is_listed or not (
            # An item's text repeats in a long table, and is only now seen to be its own.
            2 * len(slicing.values) > len(column) or outcomes.are_tied_to(slicing.codes, column)
        ):
            made.append(slicing)
        else:
            skipped.append(name)
    check_distinct([slicing.name for slicing in made])
    if not made or sum(len(slicing.values) for slicing in made) > MOST_IN_ALL:
        cause = f"over {MOST_IN_ALL:,} values in all" if made else "no column to look through"
        passed = f" It passed over {listing(skipped)}." * bool(skipped)
        raise InputError(f"{option('search')} has {cause}.{passed} List the columns that matter.")
    if skipped:
        text = (
            f"The search passed over {listing(skipped)}, as like ids, free text, the truth or "
            f"answers. To choose the columns yourself, list them in {option('search')}."
        )
        found.notes.append(Note("not_searched", text))
    return tuple(made)
