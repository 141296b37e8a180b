"""What is the mean of a number for each row, and whose is higher?"""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from surescore.api.call import LEVEL, RESAMPLES, Call
from surescore.inputs import read_grades
from surescore.inputs.options import check_flag
from surescore.inputs.targets.grade_checks import checked_bounds
from surescore.metrics.mean_metric import MEAN_MACRO
from surescore.pipeline.combination_check import check_combination
from surescore.pipeline.combinations import MACRO_MEAN, UNPAIRED, WIN_RATE
from surescore.pipeline.grades.choice import named_metrics, with_pair_rules
from surescore.results import Report


def means(
    values: Any = None,
    *,
    data: Any = None,
    proxy: Any = None,
    bounds: tuple[float, float] | None = None,
    id: str | Sequence[str] | None = None,
    model: str | None = None,
    run: str | None = None,
    attempt: str | None = None,
    where: Any = None,
    ignore_label: Any = None,
    paired: bool = True,
    population: bool = False,
    baseline: str | None = None,
    better: str | None = None,
    metrics: Any = None,
    counts: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
    by: Any = None,
    reference: Any = None,
    search: Any = None,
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
    """What is the mean of any number per row, such as a grade or a latency, and whose is higher?

    Several models are a column each, a file each joined on `id`, or a long table. The other
    arguments are those of `compare`.

    >>> report = means({"ann": [9, 2, 10, 10, 4, 10], "bob": [7, 7, 6, 8, 7, 7]}, bounds=(0, 10))
    >>> report.get("mean", "ann", versus="bob").p_value > 0.05
    True

    Args:
        values: One column, a list of names, a pattern, or a dict of name to column.
        data: Also the logs of lm-evaluation-harness, Inspect or promptfoo: files or folders.
        bounds: The least and greatest possible value. Intervals stay inside, and allow for an
            unseen extreme. Values all within 0 to 1 get (0, 1), unless this is (-inf, inf).
        attempt: The column that numbers repeated tries of one `id`. Each item counts once.
        proxy: For each column of values, a cheap stand-in on every row, such as a judge's grade.
            The values are then given on a random few rows, the same in every column.
        ignore_label: Leave out, and count, the rows in which any model's value is this, such as a
            -1 for "not graded".
        paired: Whether each row holds the columns' numbers for the same case.
        better: "higher" or "lower", if one is.
        metrics: "mean"; "mean_macro", in which each slice of the first `by` column counts the
            same; "pass@3" and "pass^3", the chance that any, or all, of 3 tries pass; "win_rate",
            the chance that one model beats another on a single row, ties counting half.
    """
    bounds = checked_bounds(bounds)
    check_flag("paired", paired)
    call = Call("means", locals(), *([] if paired else [UNPAIRED]))
    call.options.rules = with_pair_rules(call.options.rules)
    named = named_metrics(call.options)
    if MEAN_MACRO in named:
        check_combination(call.given | {MACRO_MEAN})
    if named[-1].of_pairs:
        check_combination(call.given | {WIN_RATE})
    return call.run(partial(read_grades, tries_needed=max(metric.tries for metric in named)))
