"""How many rows do I need?"""

from math import sqrt
from typing import cast

import numpy as np
from scipy.special import ndtri

from surescore.api.plan.numbers import NumberScenario
from surescore.api.plan.scenarios import RocScenario, ShareScenario
from surescore.errors import InputError
from surescore.inference.distributions import confidence, normal_quantile
from surescore.inference.power import fewest_rows
from surescore.messages import Note, counted, option
from surescore.metrics.labels import ONE_SIDED
from surescore.metrics.of_counts import AnswerMetric, ClassMetric
from surescore.metrics.registry import find
from surescore.pipeline import checks
from surescore.pipeline.combination_check import idle_notes
from surescore.pipeline.proxy.pilot import Pilot
from surescore.render.digits import level_percent
from surescore.results import Entry, Estimate, Report
from surescore.results.schema import Settings
from surescore.statistics.counts.formulas import EACH_KIND, Share
from surescore.version import __version__

Scenario = ShareScenario | RocScenario | NumberScenario


def plan(
    metric: str,
    *,
    expected: float,
    margin: float | None = None,
    difference: float | None = None,
    power: float = 0.8,
    prevalence: float | None = None,
    correlation: float | None = None,
    disagreement: float | None = None,
    proxy: Report | str | None = None,
    level: float = 0.95,
) -> Report:
    """How many rows do I need? The metric `rows` holds the answer.

    >>> int(plan("accuracy", expected=0.9, margin=0.02)["rows"])
    889

    Args:
        metric: A proportion (accuracy, recall, precision ...), an F-score or roc_auc; or for
            numbers mae, rmse, mse, r2 or pearson.
        expected: The value that you expect of the model, or of the first of two.
        margin: The half-width that you want of its interval.
        difference: What a second model adds to `expected`, which you want to detect on the same
            rows.
        power: The chance of detecting that difference.
        prevalence: The share of rows that are positive. By default a half; but recall then
            counts only positive rows, and specificity only negative ones.
        correlation: Between the two models' errors or, for roc_auc, their scores within a class.
            By default 0, which is cautious: similar models need fewer rows.
        disagreement: For accuracy, the share of rows on which just one model is right. In place
            of `correlation`.
        proxy: A report made with `proxy`, or its saved file. The metric `more_labels` then holds
            how many more of its rows to label. Its share of positives is the default.
        level: The confidence level.
    """
    level, power = checks.checked_share("level", level), checks.checked_share("power", power)
    name = find(str(metric)).name
    if name == "mean_error":
        raise InputError(
            "The rows that mean_error needs depend on the errors' spread: for a 95% interval, "
            "(2 x rmse / margin) squared. plan covers mae, rmse, mse, r2 and pearson."
        )
    checked = _checked_size if name in ("mae", "rmse", "mse") else checks.checked_share
    expected = checked("expected", expected)
    if (margin is None) == (difference is None):
        raise InputError(
            f"Give either {option('margin')}, the half-width that you want of the interval, or "
            f"{option('difference')}, the gap between two models that you want to detect."
        )
    pilot = None if proxy is None else Pilot(proxy, name, difference is not None)
    if pilot and prevalence is None:
        prevalence = pilot.prevalence
    scenario, notes = _scenario(name, expected, prevalence)
    with np.errstate(all="ignore"):
        if margin is not None:
            rows = _rows_for_margin(scenario, checked("margin", margin), level)
            purpose = (
                f"give {name} a {level_percent(level)} interval of {expected:g} +/- {margin:g}"
            )
        else:
            other = _checked_other(scenario, difference)
            if correlation is None and disagreement is None:
                notes.append(_on_independence(name))
            together = _correlation(name, expected, other, correlation, disagreement)
            rows = _rows_to_detect(scenario, other, together, level, power)
            purpose = (
                f"give {level_percent(power)} power to tell {name} of {other:.6g} from "
                f"{expected:g} on the same rows"
            )
    if rows is None:
        raise InputError("No sample could be that large. Ask for a wider margin or difference.")
    unit = "row"
    if prevalence is None and name in ONE_SIDED:
        unit = "positive row" if ONE_SIDED[name] else "negative row"
    given = {
        "expected": expected,
        "margin": margin,
        "difference": difference,
        "prevalence": prevalence,
    }
    given |= {"power": power, "correlation": correlation, "disagreement": disagreement}
    premises = {key: None if value is None else float(value) for key, value in given.items()}
    notes += idle_notes({key for key in given if given[key] != (0.8 if key == "power" else None)})
    answers, verdict = {"rows": rows}, f"{counted(rows, unit)} {purpose}."
    if pilot:
        answers["more_labels"], advice = pilot.advice(rows)
        verdict += f" {advice}"
    return Report(
        verdict=verdict,
        data={"rows": None},
        settings={
            "verb": "plan",
            "level": level,
            "metrics": list(answers),
            "planned": name,
            **cast(Settings, premises),
            "version": __version__,
        },
        entries=[Entry(key, None, Estimate(n, level=level)) for key, n in answers.items()],
        notes=notes,
    )


def _checked_size(name: str, value: float) -> float:
    if (size := checks.checked_number(name, value)) <= 0:
        raise InputError(f"{option(name)} must be over 0, not {size:g}.")
    return size


def _of_numbers(
    name: str, expected: float, prevalence: float | None
) -> tuple[Scenario, list[Note]]:
    if prevalence is not None:
        raise InputError(f"{option('prevalence')} is for classes, not {name}. Leave it out.")
    text = (
        "This takes the errors to be normal. If a few are far larger than the rest, more rows are "
        "needed, often several times as many: compare a pilot sample to see."
    )
    return NumberScenario(name, expected), [Note("assumed_normal_errors", text)]


def _scenario(name: str, expected: float, prevalence: float | None) -> tuple[Scenario, list[Note]]:
    metric, notes = find(name), []
    if metric.needs == "numbers":
        return _of_numbers(name, expected, prevalence)
    if prevalence is not None:
        prevalence = checks.checked_share("prevalence", prevalence)
    elif name in ONE_SIDED:
        prevalence = abs(ONE_SIDED[name] - 1e-12)
    else:
        prevalence = 0.5
        if not isinstance(metric, AnswerMetric):
            text = f"This takes half the rows to be positive. If not, give {option('prevalence')}."
            notes.append(Note("assumed_prevalence", text))
    if name == "roc_auc":
        return RocScenario(expected, prevalence), notes
    countable = (
        isinstance(metric, ClassMetric | AnswerMetric) and not metric.average and metric.better
    )
    share = metric.formula(EACH_KIND) if countable and hasattr(metric, "formula") else None
    if not isinstance(share, Share):
        raise InputError(
            f"plan covers proportions such as accuracy and recall, F-scores, roc_auc and errors "
            f"of numbers, not {name}. For any metric, compare a pilot sample: its verdict says how "
            "many more rows it needs."
        )
    hits, misses = share.hits[:4], share.misses[:4]
    if isinstance(metric, AnswerMetric):  # A true negative is a right answer too.
        hits, misses = hits[[0, 1, 1, 0]], misses[[0, 1, 1, 0]]
    scenario = ShareScenario(expected, prevalence, Share(hits, misses))
    _check_reachable(scenario, expected)
    return scenario, notes


def _check_reachable(scenario: Scenario, value: float) -> None:
    if not scenario.reaches(value):
        raise InputError(
            f"A value of {value:.6g} is out of this metric's reach. Check {option('expected')}, "
            f"{option('difference')} and {option('prevalence')}."
        )


def _checked_other(scenario: Scenario, difference: float | None) -> float:
    gap = checks.checked_number("difference", difference)
    if gap == 0:
        raise InputError(
            f"No sample detects a {option('difference')} of 0. Give the least that matters."
        )
    _check_reachable(scenario, scenario.expected + gap)
    return scenario.expected + gap


def _correlation(
    name: str, first: float, second: float, correlation: float | None, disagreement: float | None
) -> float:
    if disagreement is None:
        together = checks.checked_number("correlation", correlation or 0.0)
        if not -1 <= together < 1:
            raise InputError(
                f"{option('correlation')} must be from -1 to under 1, not {together:g}."
            )
        return together
    if correlation is not None or name not in ("accuracy", "error_rate"):
        raise InputError(
            f"{option('disagreement')} is for accuracy, in place of {option('correlation')}. "
            "Give only the correlation."
        )
    least, most = abs(first - second), min(first + second, 2 - first - second)
    if not least - 1e-12 <= checks.checked_share("disagreement", disagreement) <= most + 1e-12:
        raise InputError(
            f"Models with {name} {first:g} and {second:.6g} disagree on {least:.6g} to {most:.6g} "
            f"of the rows, not {disagreement:g}. Check {option('disagreement')}."
        )
    both = (first + second - disagreement) / 2
    return (both - first * second) / sqrt(first * (1 - first) * second * (1 - second))


def _on_independence(name: str) -> Note:
    by_pilot = f" or {option('disagreement')}" if name in ("accuracy", "error_rate") else ""
    return Note(
        "assumed_independence",
        "This takes the two models to err independently, which is cautious. Most err on the same "
        f"rows, and then far fewer will do: give {option('correlation')}{by_pilot}.",
    )


def _rows_for_margin(scenario: Scenario, margin: float, level: float) -> int | None:
    def suffices(rows: float) -> bool:
        low, high, _ = scenario.interval(rows, confidence(level))
        return bool(high[0] - low[0] <= 2 * margin)

    return fewest_rows(suffices)


def _rows_to_detect(
    scenario: Scenario, other: float, correlation: float, level: float, power: float
) -> int | None:
    variance, step, scatter = scenario.paired(other, correlation)
    gap, quantile = abs(other - scenario.expected), normal_quantile(level)

    def suffices(rows: float) -> bool:
        needed = quantile * sqrt(variance / rows + (step / rows) ** 2)
        return bool(gap >= needed + ndtri(power) * scatter * sqrt(variance / rows))

    return fewest_rows(suffices)
