"""Reading the rows: the truth and the answers of one model or several, or numbers to average."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import product

from surescore.data.dataset import Dataset, Target
from surescore.engines.workspace import Workspace
from surescore.errors import InputError
from surescore.inputs.design.completion import leave_out_rows
from surescore.inputs.design.conditions import request_condition, request_where
from surescore.inputs.design.costs import request_costs
from surescore.inputs.design.proxy import fill_from_proxy, request_a_proxy_each
from surescore.inputs.design.search_columns import request_search
from surescore.inputs.design.shares import shares_as_weights
from surescore.inputs.design.slices import request_crossed, request_slices
from surescore.inputs.fast_path import plain_two_classes
from surescore.inputs.gather import Gathered, gather
from surescore.inputs.join.files import audit_notes, gather_joined
from surescore.inputs.join.names import Qualified
from surescore.inputs.options import InputOptions
from surescore.inputs.partitioned.layout import laid_out
from surescore.inputs.request import (
    ModelRequest,
    Request,
    distinct_names,
    entries,
    given,
    several_models,
    title_of,
)
from surescore.inputs.targets.confusion import gather_matrix
from surescore.inputs.targets.detection import request_truth, settle_target
from surescore.inputs.targets.distributions import assemble_by_class
from surescore.inputs.targets.grades import assemble_grades, request_each_column
from surescore.inputs.targets.multi_label import is_matrix, rows_as_one_model
from surescore.inputs.targets.numbers import as_numbers, assemble_numbers
from surescore.inputs.targets.numbers_or_classes import likely_numbers, settle_numbers
from surescore.inputs.targets.sets import assemble_sets
from surescore.inputs.targets.single_label import assemble_classes
from surescore.io.sources import open_table, open_tables
from surescore.io.tables import Header, Table
from surescore.messages import listing, option

_ASSEMBLERS = {
    "classes": assemble_classes,
    "numbers": assemble_numbers,
    "distributions": assemble_by_class,
    "sets": assemble_sets,
    "grades": assemble_grades,
}


def read_dataset(options: InputOptions, workspace: Workspace | None = None) -> Dataset:
    """One model's checked rows. A list of names in `y_score` is its class probabilities."""
    if dataset := plain_two_classes(options):
        return dataset
    y_pred, y_score = options.y_pred, options.y_score
    models = [] if y_pred is None and y_score is None else [ModelRequest(None, y_pred, y_score)]
    dataset = _read(_request(options, models), workspace)
    if len(names := dataset.model_names) > 1:
        raise InputError(
            f"These rows hold the answers of {len(names)} models: "
            f"{listing(names)}. Use compare, or give one"
            + ("." if options.model is None else f" with {option('where')}.")
        )
    return dataset


def read_models(options: InputOptions, workspace: Workspace | None = None) -> Dataset:
    """One or more models on the same rows: each entry of a list or dict, or each joined file."""
    y_pred, y_score = options.y_pred, options.y_score
    if is_matrix(truth := options.y_true):
        rows = truth.shape[0] if hasattr(truth, "shape") else len(truth)
        y_pred, y_score = rows_as_one_model(y_pred, rows), rows_as_one_model(y_score, rows)
    models = several_models(y_pred, y_score, has_data=options.data is not None)
    return _read(_request(options, models), workspace)


def read_grades(
    options: InputOptions, workspace: Workspace | None = None, tries_needed: int = 0
) -> Dataset:
    """A model for each of `values`: a column, a list of columns or names, a pattern, or a dict."""
    if options.data is None and hasattr(type(options.values), "columns"):
        options = replace(options, data=options.values, values="*")
    columns = entries(options.values, has_data=options.data is not None)
    models = [ModelRequest(name, None, column) for name, column in columns]
    request = _request(options, models, "grades")
    request.tries_needed = tries_needed
    return _read(request, workspace)


def assemble(found: Gathered, request: Request) -> Dataset:
    """Check and code the columns, as the kind of target demands. `found` is used up."""
    as_read = found.labels
    if not leave_out_rows(found, request):
        causes = " and ".join(option(name) for name, rows in found.left_out.items() if rows)
        raise InputError(f"No rows are left after {causes}. Check the values given.")
    settle_numbers(found, request)
    if request.target in ("classes", "sets"):
        request.target = settle_target(found, request)
    if request.options.proxy is not None:
        fill_from_proxy(found, request)
    is_shares = request.options.population and shares_as_weights(found)
    is_one_hot = request.target == "classes" and "y_true" in found.amounts
    dataset = (assemble_by_class if is_one_hot else _ASSEMBLERS[request.target])(found, request)
    if is_shares:
        dataset = replace(dataset, is_shares=True)
    if found.lines:
        dataset = replace(dataset, lines={key: own.values for key, own in found.lines.items()})
    if found.recipes:
        runs = (replace(model, recipe=found.recipes[model.name]) for model in dataset.models)
        dataset = replace(dataset, models=tuple(runs))
    if not dataset.rows.partitioned:
        return dataset
    is_as_read = found.labels is as_read and not any(
        model.scores is not None and model.scores.values.ndim > 1 for model in found.models
    )
    return laid_out(dataset, found.labels.get("groups"), is_as_read)


def _request(
    options: InputOptions, models: list[ModelRequest], target: Target = "classes"
) -> Request:
    options.check()
    truth = options.y_true
    if truth is None and options.data is not None and target != "grades":
        truth = "y_true"
    request = Request(
        options,
        given(y_true=truth, groups=options.groups, fold=options.fold, repeat=options.repeat),
        given(sample_weight=options.sample_weight, counts=options.counts),
        models,
        target,
    )
    request.labels |= given(model=options.model, run=options.run, attempt=options.attempt)
    if options.proxy is not None and target != "grades":
        request.labels["proxy"] = options.proxy
    if options.by is not None:
        request_slices(request, options.by, has_data=options.data is not None)
    if options.tune_on is not None:
        request_condition(request, "tune_on", options.tune_on)
    if options.where is not None:
        request_where(request, options.where)
    if options.cost is not None:
        request_costs(request, options.cost)
    return request


def _read(request: Request, workspace: Workspace | None) -> Dataset:
    data, id, sheet = request.options.data, request.options.id, request.options.sheet
    if data is None:
        if request.target == "classes" and "y_true" not in request.labels:
            return _from_matrix(request)
        return _assembled(request, [], lambda asked: gather(asked, None))
    with ExitStack() as stack:  # Messages look up a row's line, so files stay until the end.
        if workspace is not None and request.options.sources is not None:
            stack = workspace
        if id is None:
            table = open_table(data, request.typed_names(), sheet, stack, workspace)
            # A line of empty sets is a row. In a file that starts with another column, it is blank.
            for name in request.typed_names() if request.options.separator is not None else ():
                if set(table.matching(name)).intersection(table.columns[:1]):
                    table.keep_empty_rows()
            _check_held_whole(request, [table])
            return _assembled(request, [table], lambda asked: gather(asked, table))
        if not (ids := distinct_names(id)):
            raise InputError(f"{option('id')} names the column, or the columns, to join on.")
        tables = open_tables(data, [*ids, *request.typed_names()], sheet, stack, workspace)
        _check_held_whole(request, tables.values())
        headers = [Qualified(name, tables) for name in tables]
        return audit_notes(_assembled(request, headers, lambda r: gather_joined(r, tables, ids)))


def _check_held_whole(request: Request, tables: Iterable[Table]) -> None:
    """Spare a cluster the reading and joining of rows that would then be refused."""
    for table, name in product(tables, ("run", "proxy")):
        if table.beyond_memory and getattr(request.options, name) is not None:
            raise InputError(f"{option(name)} needs all the rows at once. {table.beyond_memory}")


def _assembled(
    request: Request, tables: Sequence[Header], fetch: Callable[[Request], Gathered]
) -> Dataset:
    _fit_to_tables(request, tables)
    if request.options.target == "numbers":
        request = as_numbers(request, tables)
    elif likely := likely_numbers(request, tables):
        try:
            return assemble(fetch(likely), likely)
        except InputError:  # The first rows may be left out, and the others hold classes.
            if not request.where and request.options.ignore_label is None:
                raise
    return assemble(fetch(request), request)


def _fit_to_tables(request: Request, tables: Sequence[Header]) -> None:
    """Settle what depends on how many columns the names stand for."""
    if request.target == "grades":
        request_each_column(request, tables)
        if request.options.proxy is not None:
            request_a_proxy_each(request, tables)
    elif request.options.target != "numbers":
        request_truth(request, tables)
    request_crossed(request, tables)
    if request.is_searched:
        request_search(request, tables)


def _from_matrix(request: Request) -> Dataset:
    if "counts" not in request.amounts or request.models:
        raise InputError(f"The true classes are missing. Pass them as {option('y_true')}.")
    if columns := [key for key in request.amounts if key != "counts"]:
        raise InputError(
            f"{title_of(columns[0])} needs rows, not a confusion matrix. Give a number."
        )
    if (target := request.options.target) not in (None, "classes"):
        raise InputError(
            f"{option('target', target)} needs rows, not a confusion matrix. Leave it out."
        )
    request.options = replace(request.options, missing="error")
    return assemble(gather_matrix(request.amounts["counts"], request.options.labels), request)
