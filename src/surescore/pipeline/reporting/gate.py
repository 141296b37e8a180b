"""The release gate: rules such as `recall>=0.9`, judged on whole intervals."""

import operator
import re
from collections.abc import Iterable, Sequence
from math import isclose, isfinite, isnan
from typing import Any, NamedTuple

from surescore.errors import InputError
from surescore.messages import listing, option
from surescore.metrics.metric import Metric
from surescore.names import main_name
from surescore.pipeline.reporting.population import ROUNDING
from surescore.results import Entry, Estimate, Rule
from surescore.results.estimate import EXACT
from surescore.results.schema import StoredRequirement

MOST_CHARACTERS = 1000

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) *(%?)", re.ASCII | re.IGNORECASE)


class Requirement(NamedTuple):
    text: str
    metric: str
    """As typed."""
    of_difference: bool
    comparison: str
    limit: float

    def stored(self) -> StoredRequirement:
        return {
            "metric": main_name(self.metric),
            "difference": self.of_difference,
            "comparison": self.comparison,
            "limit": self.limit,
        }

    def status(self, estimate: Estimate) -> str:
        meets = _COMPARISONS[self.comparison]
        if estimate.method == EXACT and not isnan(estimate):
            is_at = isclose(estimate, self.limit, rel_tol=ROUNDING)
            return "pass" if meets(self.limit if is_at else estimate, self.limit) else "fail"
        ends = estimate.low, estimate.high
        # An interval with no width says that nothing varied, not that nothing can.
        if not ends[0] < ends[1]:
            return "undecided"
        return ("fail", "undecided", "pass")[sum(meets(end, self.limit) for end in ends)]


def parse_rules(require: Any) -> list[Requirement]:
    if require is None:
        return []
    several = isinstance(require, Iterable) and not isinstance(require, str | bytes | dict)
    return [_parse(text) for text in (require if several else [require])]


def _parse(text: Any) -> Requirement:
    def refuse(cause: str) -> InputError:
        return InputError(
            f"The rule {listing([text])} {cause}. A rule is like 'recall>=0.9' or "
            "'diff(f1)>=-0.01'; in a shell, put it in quotes."
        )

    if not isinstance(text, str):
        raise refuse("is not text")
    if len(text) > MOST_CHARACTERS:
        raise refuse(f"is longer than {MOST_CHARACTERS:,} characters")
    at = max(text.rfind(">"), text.rfind("<"))
    if at < 0:
        raise refuse("has no >=, <=, > or <")
    comparison = text[at : at + 2] if text[at + 1 : at + 2] == "=" else text[at]
    metric, number = text[:at].strip(), _NUMBER.fullmatch(text[at + len(comparison) :].strip())
    if number is None or not isfinite(float(number[1])):
        raise refuse(f"does not end in a number after {comparison}")
    difference = re.fullmatch(r"diff *\((.*)\)", metric, re.IGNORECASE)
    metric = difference[1].strip() if difference else metric
    if not metric:
        raise refuse("names no metric")
    # Dividing leaves a stray last digit.
    limit = float(f"{float(number[1]) / 100:.15g}" if number[2] else number[1])
    return Requirement(text.strip(), metric, bool(difference), comparison, limit)


def check_rules_apply(rules: Sequence[Requirement], models: int, baseline: int | None) -> None:
    for rule in rules:
        if rule.of_difference and models < 2:
            raise InputError(
                f"The rule {rule.text!r} is about a difference, and there is one model. Compare "
                "two, or leave out diff()."
            )
        if rule.of_difference and models > 2 and baseline is None:
            raise InputError(
                f"The rule {rule.text!r} does not say from which of the {models} models the "
                f"others should differ. Name it with {option('baseline')}."
            )


def check_rules_fit(rules: Sequence[Requirement], metrics: Sequence[Metric]) -> None:
    by_name = {metric.name: metric for metric in metrics}
    for rule in rules:
        metric = by_name[main_name(rule.metric)]
        if not metric.has_interval:
            raise InputError(
                f"The rule {rule.text!r} cannot be judged, since {metric.name} has no interval. "
                "Make it about what the threshold achieves."
            )
        if metric.bounds[1] <= 2 < abs(rule.limit) and metric.bounds[0] >= -1:
            raise InputError(
                f"The rule {rule.text!r} is out of range: {metric.name} runs from "
                f"{metric.range_text}. If you mean per cent, end it in %."
            )


def judge(
    rules: Sequence[Requirement], entries: Sequence[Entry], baseline: str | None
) -> tuple[list[Rule], str | None]:
    """How each model fares under each rule, and the status of them all."""
    judged = []
    for rule in rules:
        by_model: dict[str | None, list[str]] = {}
        name = main_name(rule.metric)
        for entry in entries:
            applies = main_name(entry.metric) == name and bool(entry.versus) == rule.of_difference
            if applies and not entry.slice and (baseline is None or entry.model != baseline):
                by_model.setdefault(entry.model, []).append(rule.status(entry.estimate))
        judged += [Rule(rule.text, model, _worst(each)) for model, each in by_model.items()]
        if not by_model:
            judged.append(Rule(rule.text, None, "undecided"))
    return judged, _worst([each.status for each in judged]) if rules else None


def _worst(statuses: list[str]) -> str:
    return next((status for status in ("fail", "undecided") if status in statuses), "pass")
