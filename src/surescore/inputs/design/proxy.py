"""A proxy on every row, beside a truth or grades that only a few rows have.

The proxy fills the gaps while the rows are checked, and `Dataset.labelled` says which they were.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from surescore.aliases import Bools, Bounds, Label
from surescore.engines.partitioned import as_partitioned, is_partitioned
from surescore.errors import InputError
from surescore.inputs.design.rows import check_aligned, require_finite, require_single
from surescore.inputs.gather import Answers, Gathered
from surescore.inputs.request import Request, entries
from surescore.io.columns.coding import recoded
from surescore.io.columns.column import LabelColumn, NumberColumn, Origin, first_place
from surescore.io.partitioned.labels import stand_in
from surescore.io.tables import Header
from surescore.io.text.spelling import ClassIndex, loose_key, lowest
from surescore.messages import Note, counted, listing, option

LABELLED = "proxy:labelled"
"""The key among `Gathered.labels` of the column that is 1 where the truth is given."""


def request_a_proxy_each(request: Request, tables: Sequence[Header]) -> None:
    """Give each column of grades its proxy: by name if those are a dict, else in order."""
    given, models, specs = request.options.proxy, request.models, []
    for name, spec in entries(given, has_data=bool(tables)):
        matches = [one for t in tables if isinstance(spec, str) for one in t.matching(spec)]
        is_pattern = name is None and len(matches) > 1 and "*" in spec
        specs += list(dict.fromkeys(matches)) if is_pattern else [spec]
    names = [model.name or model.y_score for model in models]
    if isinstance(given, Mapping):
        by_name = dict(zip(map(str, given), specs, strict=True))
        if not all(isinstance(name, str) for name in names) or by_name.keys() != set(names):
            raise InputError(
                f"{option('proxy')} names {listing(list(by_name))}. Give it the same names as "
                f"{option('values')}, or list the columns in the same order."
            )
        specs = [by_name[name] for name in names]
    if len(specs) != len(models):
        raise InputError(
            f"{option('values')} has {counted(len(models), 'column')} and {option('proxy')} has "
            f"{len(specs):,}. Give a proxy for each, in the same order."
        )
    request.models = [m._replace(proxy=spec) for m, spec in zip(models, specs, strict=True)]


def fill_from_proxy(found: Gathered, request: Request) -> None:
    """Leave no gap in the truth, and add the column `LABELLED`."""
    for held in (stand_in(column) for column in found.columns):
        if is_partitioned(held):
            why = as_partitioned(held).engine.beyond_memory
            raise InputError(f"{option('proxy')} needs all the rows at once. {why}")
    if request.target != "grades" and (request.target != "classes" or "y_true" in found.amounts):
        kind = "a matrix" if request.target == "classes" else request.target
        raise InputError(
            f"{option('proxy')} is for one column of classes, and the truth is {kind}. Work out a "
            "grade for each row by the truth and by the proxy, and give those to means."
        )
    check_aligned(found.columns)
    known = (
        _fill_grades(found, request) if request.target == "grades" else _fill_truth(found, request)
    )
    found.labels[LABELLED] = LabelColumn(Origin(option("proxy")), known.view(np.uint8), range(2))


def labelled_in(found: Gathered) -> Bools | None:
    if (column := found.labels.get(LABELLED)) is None:
        return None
    return column.codes.view(np.bool_)


def _known(column: LabelColumn | NumberColumn) -> Bools:
    gaps = column.missing()
    if gaps is not None and gaps.all():
        raise InputError(
            f"{column.origin.title} is empty, and a proxy alone says nothing of its own errors. "
            "Give the truth on some rows drawn at random, 30 or more."
        )
    return np.ones(len(column), np.bool_) if gaps is None else ~gaps


def _fill_truth(found: Gathered, request: Request) -> Bools:
    truth, proxy = found.labels["y_true"], found.labels["proxy"]
    known = _known(truth)
    # Gaps turn a column of whole numbers into floats.
    whole = [int(v) if isinstance(v, float) and v.is_integer() else v for v in truth.values]
    truth = LabelColumn(truth.origin, truth.codes[rows := known.nonzero()[0]], whole)
    shown = truth.distinct()
    index = ClassIndex(shown)
    if request.options.labels is None:
        _refuse_strangers(proxy, index, found.models)

    def spelled(label: Label | None) -> Label | None:
        """As the truth has it. A row with no proxy is refused, or dropped, for that."""
        code = 0 if label is None else index.find(label)
        return shown[code] if code is not None else label

    values: dict[Label | None, int] = {}
    tables = [[0] * len(column.values) for column in (truth, proxy)]
    for table, column in zip(tables, (truth, proxy), strict=True):
        for code in column.used:
            label = column.values[code]
            label = label if column is truth else spelled(label)
            table[code] = values.setdefault(label, len(values))
    kind: Any = np.uint8 if len(values) <= 256 else np.intp
    codes = recoded(proxy.codes, tables[1]).astype(kind)
    codes[rows] = recoded(truth.codes, tables[0])
    found.labels["y_true"] = LabelColumn(truth.origin, codes, list(values))
    return known


def _refuse_strangers(proxy: LabelColumn, index: ClassIndex, models: Sequence[Answers]) -> None:
    """A few true labels may lack a class, but a judge's "unsure" must not become one."""
    strangers = {loose_key(each): each for each in proxy.distinct() if not index.has(each)}
    widths = {m.scores.values.shape[1] for m in models if m.scores and m.scores.values.ndim > 1}
    if not strangers or len(strangers) + len(index.classes) in {2, *widths}:
        return
    for column in (model.predicted for model in models if model.predicted is not None):
        for label in column.distinct():
            strangers.pop(loose_key(label), None)
    if strangers:
        place = first_place(
            proxy, proxy.where(lambda v: v is not None and loose_key(v) in strangers)
        )
        raise InputError(
            f"{proxy.origin.title} holds {listing(lowest(strangers.values()), 4)} {place}, but the "
            f"true labels are {listing(index.classes)}. Give the proxy's verdict as one of those: "
            f"a guess does no harm. If they are classes, list them all in {option('labels')}."
        )


def _fill_grades(found: Gathered, request: Request) -> Bools:
    pairs = [_grades_and_proxy(model) for model in found.models]
    each = np.array([_known(grades) for grades, _ in pairs])
    known: Bools = np.logical_and.reduce(each)
    partly: Bools = np.logical_or.reduce(each) & ~known
    if partly.any():
        grades = pairs[int((~each & partly).any(axis=1).argmax())][0]
        gap = f"{grades.origin.title} lacks a grade that another column has"
        if request.options.missing == "error" or not known.any():
            raise InputError(
                f"{gap} {first_place(grades, partly & ~_known(grades))}. With {option('proxy')}, "
                f"grade the same rows in every column, or pass {option('missing', 'drop')} to go "
                "by the proxy alone in such rows."
            )
        rows = counted(int(partly.sum()), "row")
        text = f"{rows} had a grade in some columns only, so just the proxy was used there."
        found.notes.append(Note("partly_labelled", text))
    for at, (grades, proxy) in enumerate(pairs):
        require_finite(proxy)
        # Any grade serves in a gap, and one that was given keeps the scale what it is.
        filled = np.where(known, grades.values, grades.values[known.argmax()])
        found.models[at] = found.models[at]._replace(scores=NumberColumn(grades.origin, filled))
    return known


def _grades_and_proxy(model: Answers) -> tuple[NumberColumn, NumberColumn]:
    assert model.scores is not None
    assert model.proxy is not None
    return require_single(model.scores), require_single(model.proxy)


def proxy_fields(answers: Answers, bounds: Bounds | None) -> dict[str, Any]:
    """Of a `Model` of grades. A proxy that leaves the grades' scale is taken to have none."""
    if answers.proxy is None:
        return {}
    values = answers.proxy.values.astype(np.float64, copy=False)
    is_within = bounds and bounds[0] <= values.min() and values.max() <= bounds[1]
    return {"proxy": values, "proxy_bounds": bounds if is_within else None}
