"""How do two columns depend on each other, linearly or not?"""

from math import ceil, log2
from typing import Any

import numpy as np

from surescore.api.dependence.measures import correlations, information, undefined
from surescore.api.dependence.picture import picture
from surescore.api.dependence.wording import notes, verdict
from surescore.data.variables import Variable
from surescore.errors import InputError
from surescore.inference.dependence.correlation import standardised
from surescore.inference.dependence.independence import Axis, defies_a_line, independence_test
from surescore.inputs import read_variables
from surescore.inputs.options import checked_choice
from surescore.inputs.request import given
from surescore.messages import counted, option
from surescore.pipeline import checks
from surescore.pipeline.combination_check import check_combination
from surescore.results import Entry, Estimate, Report, Test
from surescore.version import __version__

_KINDS = ("auto", "categorical", "continuous")
_FEWEST_ROWS = 4
_EXPLANATIONS = {
    "pearson": "How closely the rows follow a straight line, from -1 to 1.",
    "spearman": "How steadily one column rises or falls with the other, from -1 to 1.",
    "mutual_info": "The bits that either column reveals of the other, in any shape.",
    "mutual_info_corrected": "Mutual information in bits, less an estimate of its bias.",
}


def dependence(
    x: Any,
    y: Any,
    *,
    data: Any = None,
    x_kind: str = "auto",
    y_kind: str = "auto",
    sample_weight: Any = None,
    groups: Any = None,
    missing: str = "error",
    sheet: str | None = None,
    level: float = 0.95,
    resamples: int = 2000,
    random_state: int = 0,
) -> Report:
    """How do two columns depend on each other, linearly or not?

    The metrics are `pearson`, `spearman` and `mutual_info`, in bits; two columns of categories
    add `mutual_info_corrected`. `tests` holds a permutation test of independence, which decides
    the verdict.

    >>> x = [step / 50 for step in range(-50, 51)]
    >>> report = dependence(x, [value**2 for value in x])
    >>> report["pearson"].p_value > 0.05, report["mutual_info"].p_value < 0.05
    (True, True)

    Args:
        x: A column of numbers or categories.
        y: Another, on the same rows.
        data: The table or file that holds the columns named.
        x_kind: "categorical" or "continuous". By default text is categorical, and so are numbers
            that repeat ten values or fewer.
        y_kind: The same for y.
        sample_weight: Refused: the rows must be a plain sample.
        groups: Refused: the rows must be independent.
        missing: "error", or "drop" to leave out and count the rows with a missing value.
        sheet: The sheet of a workbook.
        level: The confidence level.
        resamples: How many shuffles the test of independence draws.
        random_state: The seed of the shuffles, and of the parting of ties.
    """
    level = checks.checked_share("level", level)
    fewest = max(ceil(2 / (1 - level)), 100)  # or no p-value could be small enough
    resamples = checks.checked_whole("resamples", resamples, fewest, max(fewest, 1_000_000))
    random_state = checks.checked_whole("random_state", random_state, 0, 2**63 - 1)
    _refuse_designs(sample_weight, groups)
    check_combination(given(data=data, sheet=sheet).keys())
    pair = read_variables(
        x,
        y,
        data=data,
        x_kind=checked_choice("x_kind", x_kind, _KINDS),
        y_kind=checked_choice("y_kind", y_kind, _KINDS),
        missing=missing,
        sheet=sheet,
    )
    if (n := len(pair.x.codes)) < _FEWEST_ROWS:
        raise InputError(
            f"{counted(n, 'row')} cannot show dependence. Give {_FEWEST_ROWS} or more."
        )
    with np.errstate(all="ignore"):
        found, tests, said = _judge(pair.x, pair.y, level, resamples, random_state)
    return Report(
        verdict=said,
        data={
            "rows": n,
            "dropped": pair.dropped,
            "columns": {"x": pair.x.name, "y": pair.y.name},
            "kinds": {"x": _kind(pair.x), "y": _kind(pair.y)},
            "picture": picture(pair.x, pair.y),
        },
        settings={
            "verb": "dependence",
            "level": level,
            "metrics": list(found),
            "directions": dict.fromkeys(found),
            "explanations": {name: _EXPLANATIONS[name] for name in found},
            "resamples": resamples,
            "random_state": random_state,
            "version": __version__,
        },
        entries=[Entry(name, None, estimate) for name, estimate in found.items()],
        tests=tests,
        notes=[*pair.notes, *notes(pair.x, pair.y, found)],
        paths=pair.paths,
    )


def _kind(variable: Variable) -> str:
    return "categorical" if variable.labels else "continuous"


def _refuse_designs(sample_weight: Any, groups: Any) -> None:
    if groups is not None:
        raise InputError(
            f"dependence cannot allow for {option('groups')}: its test shuffles single rows. "
            "Give one row for each group, such as its first or its mean."
        )
    if sample_weight is not None:
        raise InputError(
            f"dependence cannot allow for {option('sample_weight')}: its test shuffles rows as "
            "equals. Leave it out to describe the sample as drawn, or judge each stratum alone."
        )


def _judge(
    x: Variable, y: Variable, level: float, resamples: int, seed: int
) -> tuple[dict[str, Estimate], list[Test], str]:
    if constant := [each.name for each in (x, y) if not each.codes.any()]:
        reason = f"{constant[0]!r} has only one value"
        lacking = undefined(reason, len(x.codes), level)
        found = dict.fromkeys(("pearson", "spearman", "mutual_info"), lacking)
        return found, [], f"Can't tell whether {y.name} depends on {x.name}: {reason}."
    for_test, for_information, for_line = np.random.default_rng(seed).spawn(3)
    axes = Axis(x.codes, x.ordered), Axis(y.codes, y.ordered)
    statistic, p_value = independence_test(*axes, resamples, for_test)
    found = correlations(x, y, level) | information(x, y, p_value, level, for_information)
    is_curved = p_value < 1 - level and _is_not_linear(x, y, found, p_value, for_line)
    test = Test("independence", "mutual_info", statistic, None, p_value)
    return found, [test], verdict(x, y, found, p_value, is_curved)


def _is_not_linear(
    x: Variable, y: Variable, found: dict[str, Estimate], p: float, random: np.random.Generator
) -> bool:
    """Said only on evidence: a correlation that is merely unproven is none."""
    linear, ranked = found["pearson"], found["spearman"]
    if x.numbers is None or y.numbers is None or len(x.numbers) == len(y.numbers) == 2:
        return False
    alpha = 1 - linear.level
    if p < alpha / 10 and all(each.low <= 0 <= each.high for each in (linear, ranked)):
        return True
    if x.labels or y.labels:
        # Steps never lie on a line, so it takes far more bits than such a correlation carries.
        strongest = max(max(-each.low, each.high) for each in (linear, ranked))
        return strongest < 0.5 and found["mutual_info"].low > -2 * log2(1 - strongest**2)
    columns = standardised(x.numbers[x.codes]), standardised(y.numbers[y.codes])
    return abs(linear) < 1 - 1e-9 and defies_a_line(*columns, alpha / 5, random)
