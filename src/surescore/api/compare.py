"""Which of these models is better?"""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from surescore.api.call import LEVEL, RESAMPLES, Call
from surescore.api.count_tables import compare_tables
from surescore.api.finished_reports import compare_reports
from surescore.data.dataset import Dataset
from surescore.engines.workspace import Workspace
from surescore.errors import InputError
from surescore.inputs import InputOptions, read_models
from surescore.messages import option
from surescore.pipeline.combinations import MATRIX, REPORTS
from surescore.results import Report


def compare(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    data: Any = None,
    proxy: Any = None,
    baseline: str | None = None,
    counts: Any = None,
    target: str | None = None,
    separator: str | None = None,
    pos_label: Any = None,
    labels: Any = None,
    ignore_label: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
    by: Any = None,
    reference: Any = None,
    search: Any = None,
    id: str | Sequence[str] | None = None,
    model: str | None = None,
    run: str | None = None,
    where: Any = None,
    fold: Any = None,
    repeat: Any = None,
    metrics: Any = None,
    threshold: float | str | None = None,
    tune_on: Any = None,
    cost: Mapping[str, Any] | None = None,
    curves: bool | None = None,
    logits: bool = False,
    low_is_positive: bool = False,
    prevalence: float | None = None,
    population: bool = False,
    missing: str = "error",
    sheet: str | None = None,
    require: str | Sequence[str] | None = None,
    anytime: bool | int = False,
    save_rows: str | os.PathLike[str] | None = None,
    level: float = LEVEL,
    method: str = "auto",
    resamples: int = RESAMPLES,
    random_state: int = 0,
    memory_limit: int | str | None = None,
    n_jobs: int | None = None,
) -> Report:
    """Which of these models is better on the same rows?

    Several models are a list of column names, a dict of name to column, or one file each or a long
    table, joined on `id`. A dict of name to `Report`, as the only column, compares across data
    sets, unpaired. So does a dict of name to confusion matrix as `counts`. The other arguments are
    those of `evaluate`.

    >>> truth = [1] * 20 + [0] * 20
    >>> report = compare(truth, {"old": [1] * 10 + [0] * 30, "new": [1] * 19 + [0] * 21})
    >>> gain = report.get("accuracy", "new", versus="old")
    >>> round(gain, 3), gain.p_adjusted < 0.05
    (0.225, True)

    Args:
        baseline: Differences are each model minus this one. Without it every pair is tested,
            later minus earlier.
        require: Rules such as "recall>=0.9" or "diff(f1)>=-0.01", which the whole interval must
            meet.
    """
    arguments = dict(locals())
    if reports := _reports(y_true):
        call = Call("compare", arguments, REPORTS)
        return call.report(compare_reports(reports, call.options))
    call = Call("compare", arguments)
    if MATRIX in call.given and isinstance(counts, Mapping):
        return call.report(compare_tables(counts, call.inputs, call.options))
    return call.run(_read_several)


def _read_several(options: InputOptions, workspace: Workspace) -> Dataset:
    dataset = read_models(options, workspace)
    if len(dataset.model_names) < 2:
        raise InputError(
            f"There is one model, {dataset.model_names[0]!r}, and nothing to compare it with. "
            f"Name two or more in {option('y_pred')} or {option('y_score')}, or use evaluate."
        )
    return dataset


def _reports(given: Any) -> dict[str, Any]:
    if isinstance(given, Mapping) and any(isinstance(each, Report) for each in given.values()):
        return {str(name): report for name, report in given.items()}
    if isinstance(given, list | tuple) and given and isinstance(given[0], Report):
        return {f"report_{number}": report for number, report in enumerate(given, 1)}
    return {}
