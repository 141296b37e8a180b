"""Which of these models is better?"""

from collections.abc import Mapping, Sequence
from typing import Any

from surescore.api.finished_reports import compare_reports
from surescore.engines.budget import Budget
from surescore.engines.workspace import Workspace
from surescore.errors import InputError
from surescore.inputs import read_models
from surescore.messages import option
from surescore.pipeline.options import Options
from surescore.pipeline.run import assess
from surescore.pipeline.thresholds.decide import tuning_settings
from surescore.results import Report


def compare(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    data: Any = None,
    baseline: str | None = None,
    counts: Any = None,
    pos_label: Any = None,
    labels: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
    by: Any = None,
    id: str | None = None,
    fold: Any = None,
    repeat: Any = None,
    metrics: Any = None,
    threshold: float | str | None = None,
    tune_on: Any = None,
    cost: Mapping[str, Any] | None = None,
    curves: bool | None = None,
    logits: bool = False,
    missing: str = "error",
    sheet: str | None = None,
    require: str | Sequence[str] | None = None,
    level: float = 0.95,
    method: str = "auto",
    resamples: int = 2000,
    random_state: int = 0,
    memory_limit: int | str | None = None,
    n_jobs: int | None = None,
) -> Report:
    """Which of these models is better on the same rows?

    Several models are a list of column names, a dict of name to column, or one file each, joined
    on `id`. A dict of name to `Report`, as the only column, compares across data sets, unpaired.
    The other arguments are those of `evaluate`.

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
    asked = Options.checked("compare", level, method, resamples, random_state, require)
    columns = {
        "y_pred": y_pred,
        "y_score": y_score,
        "data": data,
        "counts": counts,
        "by": by,
        "tune_on": tune_on,
        "cost": cost,
        "id": id,
        "fold": fold,
        "repeat": repeat,
        "pos_label": pos_label,
        "labels": labels,
        "sample_weight": sample_weight,
        "groups": groups,
        "sheet": sheet,
    }
    if reports := _reports(y_true):
        for name, value in (*columns.items(), ("threshold", threshold)):
            if value is not None:
                raise InputError(
                    f"Finished reports hold no rows, so {option(name)} cannot apply to them. "
                    "Give it when each report is made."
                )
        return compare_reports(reports, asked, metrics, baseline).report()
    with Workspace(Budget.checked(memory_limit, n_jobs)) as workspace:
        dataset = read_models(
            y_true, logits=logits, missing=missing, workspace=workspace, **columns
        )
        if len(dataset.models) < 2:
            raise InputError(
                f"There is one model, {dataset.models[0].name!r}, and nothing to compare it with. "
                f"Name two or more in {option('y_pred')} or {option('y_score')}, or use evaluate."
            )
        draft = assess(
            dataset,
            asked,
            metrics=metrics,
            threshold=threshold,
            keep_curves=curves,
            baseline=baseline,
        )
    draft.settings |= tuning_settings(tune_on, cost)
    return draft.report()


def _reports(given: Any) -> dict[str, Any]:
    if isinstance(given, Mapping) and any(isinstance(each, Report) for each in given.values()):
        return {str(name): report for name, report in given.items()}
    if isinstance(given, list | tuple) and given and isinstance(given[0], Report):
        return {f"report_{number}": report for number, report in enumerate(given, 1)}
    return {}
