"""What is the mean of a number for each row, and whose is higher?"""

from collections.abc import Sequence
from typing import Any

from surescore.api.call import Call
from surescore.inputs import read_grades
from surescore.results import Report


def means(
    values: Any,
    *,
    data: Any = None,
    where: Any = None,
    paired: bool = True,
    baseline: str | None = None,
    better: str | None = None,
    sample_weight: Any = None,
    groups: Any = None,
    missing: str = "error",
    sheet: str | None = None,
    require: str | Sequence[str] | None = None,
    level: float = 0.95,
    method: str = "auto",
    resamples: int = 2000,
    random_state: int = 0,
) -> Report:
    """What is the mean of any number per row, such as a grade or a latency, and whose is higher?

    The metric is `mean`. The other arguments are those of `compare`.

    >>> report = means({"ann": [9, 2, 10, 10, 4, 10], "bob": [7, 7, 6, 8, 7, 7]})
    >>> report.get("mean", "ann", versus="bob").p_value > 0.05
    True

    Args:
        values: One column, a list of names, a pattern, or a dict of name to column.
        paired: Whether each row holds the columns' numbers for the same case.
        better: "higher" or "lower", if one is.
    """
    return Call("means", locals()).run(lambda options, _: read_grades(options))
