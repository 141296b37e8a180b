"""Logs as `data`: the options that they fill in, the choices that they leave, and their notes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from math import isclose

from surescore.engines.workspace import Workspace
from surescore.errors import InputError
from surescore.inputs.design.conditions import request_where
from surescore.inputs.design.selection import rows_where
from surescore.inputs.options import InputOptions
from surescore.inputs.request import Request, entries, names_in
from surescore.io.columns.column import Origin
from surescore.io.columns.containers import label_column
from surescore.io.logs.finding import Found
from surescore.io.logs.rows import Part
from surescore.io.logs.table import LogTable
from surescore.messages import Note, counted, joined, listing, option

_MOST_NAMED = 5


def as_long_table(
    found: Mapping[str, Found], verb: str, options: InputOptions, workspace: Workspace
) -> tuple[InputOptions, list[Note]]:
    """The options with which a verb reads these logs as it does any table."""
    options.check()
    table = LogTable(found, workspace)
    parts = _kept(table, options)
    model = options.model or "model"
    id = options.id or [name for name in ("task", "id") if name != model]
    if "filter" not in (model, *(names_in(id) or ())):
        _check_one_filter(parts)
    notes = list(_notes_on_items(table, parts, model))
    filled = replace(options, data=table, model=model, id=id)
    if verb != "means":
        return filled, notes
    filled.values = _only_score(parts) if options.values is None else options.values
    if table.rows.has_tries and options.run not in ("attempt", "epoch"):
        filled.attempt = options.attempt or "attempt"
    typed = [name for _, name in entries(filled.values, has_data=True) if isinstance(name, str)]
    for name in typed:
        _check_is_a_mean(name, parts)
    scores = [score for name in typed for score in table.matching(name)]
    if len(scores) > 1 and options.model is None and len({part.model for part in parts}) == 1:
        filled.model = None  # The scores are what is compared, and name themselves.
    for score in scores:
        notes += _notes_on_score(table, parts, score, options.missing)
    return filled, notes


def _kept(table: LogTable, options: InputOptions) -> list[Part]:
    """The parts that `where` leaves, going by its conditions on the model, task and filter."""
    parts, request = table.rows.parts, Request(options, {}, {}, [])
    if options.where is not None:
        request_where(request, options.where)
    cells = {
        "model": [part.model for part in parts],
        "task": [part.log.task for part in parts],
        "filter": [part.filter for part in parts],
    }
    named = {key: table.find(each.column) for key, each in request.where.items() if each}
    columns = {
        key: label_column(cells[name], Origin.named(name))
        for key, name in named.items()
        if name in cells
    }
    return list(compress(parts, rows_where(columns, request, []))) if columns else parts


def _check_one_filter(parts: Sequence[Part]) -> None:
    filters = defaultdict(list)
    for part in parts:
        filters[part.log.task, part.model].append(part.filter)
    for (task, _), own in filters.items():
        if len(own) > 1:
            # With == the tasks that lack this filter would be left out.
            is_shared = all(own[-1] in others for others in filters.values())
            rules = [f"filter=={own[-1]}"] if is_shared else [f"filter!={f}" for f in own[:-1]]
            raise InputError(
                f"Each answer in the task {task!r} was graded under {len(own)} filters: "
                f"{listing(own, 20)}. Choose one, as in {option('where', rules)}."
            )


def _only_score(parts: Sequence[Part]) -> str:
    scores = list(dict.fromkeys(name for part in parts for name in part.choices))
    if len(scores) == 1:
        return scores[0]
    if not scores:
        for name in parts[0].log.not_means:
            _check_is_a_mean(name, parts)
        raise InputError(f"No sample in {parts[0].log.path} has a score. Grade them first.")
    raise InputError(
        f"The logs hold {len(scores)} scores: {listing(scores, 30)}. Choose one, as in "
        f"{option('values', scores[0])}."
    )


def _check_is_a_mean(score: str, parts: Sequence[Part]) -> None:
    for part in parts:
        if score in part.log.not_means:
            others = f" Choose from {listing(part.choices)}." if part.choices else ""
            raise InputError(
                f"{score!r} in {part.log.path} is worked out from all the samples together, and "
                f"is no mean of a score for each.{others}"
            )


def _notes_on_score(
    table: LogTable, parts: Sequence[Part], score: str, missing: str
) -> Iterator[Note]:
    if not any(score in part.scored for part in table.rows.parts):
        return  # It is some other column of numbers.
    if missing == "error" and (without := [part for part in parts if not part.scored[score]]):
        log, choices = without[0].log, without[0].choices
        raise InputError(
            f"No sample in {log.path} has the score {score!r}"
            f"{f', only {listing(choices)}' if choices else ''}. Choose another, or leave the "
            f"task out with {option('where', f'task!={log.task}')}."
        )
    differing = [
        part
        for part in parts
        if score in part.means and not isclose(part.means[score], part.figures[score], abs_tol=1e-6)
    ]
    for part in differing[:_MOST_NAMED]:
        cause = "It is no plain mean, or the log was changed"
        if part.scored[score] < part.rows:
            cause = "It counts the samples that have no score"
        yield Note(
            "differs_from_log",
            f"The tool's own figure for {score!r} of {part.model} in {part.log.path} is "
            f"{part.figures[score]:.4g}, and the mean of the samples is {part.means[score]:.4g}. "
            f"{cause}.",
        )


def _notes_on_items(table: LogTable, parts: Sequence[Part], model: str) -> Iterator[Note]:
    tasks = dict.fromkeys(part.log.task for part in parts)
    if changed := [f"id {id} of {task}" for task, id in table.rows.changed if task in tasks]:
        yield Note(
            "items_differ",
            f"The question or its answer differs from log to log in {counted(len(changed), 'item')}"
            f": {joined(changed, _MOST_NAMED)}. Unless only the prompt was reworded, the models "
            "did not take the same test.",
        )
    alike = defaultdict(list)
    for task in tasks if model != "task" else ():
        alike[hash(frozenset(table.rows.contents[task].items()))].append(task)
    if len(twins := max(alike.values(), key=len, default=[])) > 1:
        yield Note(
            "same_items",
            f"The tasks {listing(twins)} hold the same items, which count once for each. To set "
            f"the tasks against each other, pass {option('model', 'task')}.",
        )
