"""The release gate: rules such as `recall>=0.9`, judged on whole intervals."""

import operator
import re
from collections.abc import Iterable, Sequence
from math import isclose, isfinite, isnan
from typing import Any, NamedTuple

from surescore.errors import InputError
from surescore.messages import listing, option
from surescore.metrics.metric import Metric
from surescore.names import DERIVED, main_name, split_derived
from surescore.pipeline.reporting.population import ROUNDING
from surescore.results import Entry, Estimate, Rule
from surescore.results.estimate import EXACT
from surescore.results.records import Slice
from surescore.results.schema import RuleSlices, StoredRequirement

MOST_CHARACTERS = 1000
_UNMET = ("fail", "undecided")

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) *(%?)", re.ASCII | re.IGNORECASE)


class Requirement(NamedTuple):
    text: str
    metric: str
    """As typed."""
    of_difference: bool
    comparison: str
    limit: float
    derived: str | None = None
    """Such as "gap", for a rule on `gap(metric)`."""
    each: bool = False

    @property
    def name(self) -> str:
        return main_name(f"{self.derived}({self.metric})" if self.derived else self.metric)

    @property
    def of_slices(self) -> bool:
        return self.each or self.derived in ("gap", "ratio")

    def covers(self, entry: Entry) -> bool:
        is_alike = (bool(entry.versus), bool(entry.slice)) == (self.of_difference, self.of_slices)
        return is_alike and main_name(entry.metric) == self.name

    def stored(self) -> StoredRequirement:
        stored: StoredRequirement = {
            "metric": self.name,
            "difference": self.of_difference,
            "comparison": self.comparison,
            "limit": self.limit,
        }
        return {**stored, "each": True} if self.each else stored

    def status(self, estimate: Estimate) -> str:
        meets = _COMPARISONS[self.comparison]
        value, ends = estimate.value, (estimate.low, estimate.high)
        if self.derived == "gap" and self.limit > 0:  # By its size, either way.
            value, ends = abs(value), (max(ends[0], -ends[1], 0), max(-ends[0], ends[1]))
        if estimate.method == EXACT and not isnan(value):
            is_at = isclose(value, self.limit, rel_tol=ROUNDING)
            return "pass" if meets(self.limit if is_at else value, self.limit) else "fail"
        # An interval with no width says that nothing varied, not that nothing can.
        if not estimate.low < estimate.high:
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
    each, metric = split_derived(metric, ["each"])
    difference, metric = split_derived(metric, ["diff"])
    derived, metric = split_derived(metric)
    if (difference and derived) or (each and derived not in (None, "gap", "ratio")):
        raise refuse(f"cannot take {derived}() inside {difference or each}()")
    if split_derived(metric, ("each", "diff", *DERIVED))[0]:
        raise refuse("is nested in a way that has no meaning; each(diff(f1)) has one")
    if not metric:
        raise refuse("names no metric")
    # Dividing leaves a stray last digit.
    limit = float(f"{float(number[1]) / 100:.15g}" if number[2] else number[1])
    return Requirement(
        text.strip(), metric, bool(difference), comparison, limit, derived, bool(each)
    )


def check_rules_apply(rules: Sequence[Requirement], models: int, baseline: int | None) -> None:
    for rule in rules:
        if rule.of_difference and models < 2:
            raise InputError(
                f"The rule {rule.text!r} is about a difference, and there is one model. Compare "
                f"two{', or leave out diff()' * ('diff' in rule.text.lower())}."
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
        if (
            rule.derived != "ratio"
            and metric.bounds[1] <= 2 < abs(rule.limit)
            and metric.bounds[0] >= -1
        ):
            raise InputError(
                f"The rule {rule.text!r} is out of range: {metric.name} runs from "
                f"{metric.range_text}. If you mean per cent, end it in %."
            )


class Judged(NamedTuple):
    rules: list[Rule]
    status: str | None
    slices: list[RuleSlices]
    """For each rule that covers slices, those that do not pass."""


def judge(
    rules: Sequence[Requirement],
    entries: Sequence[Entry],
    baseline: str | None,
    strict: Sequence[Entry] = (),
) -> Judged:
    """How each model fares under each rule, and the status of them all.

    All slices pass at the plain level only if each truly does. But among many, one may fail by
    luck, so a failure must hold in `strict` too.
    """
    judged, unmet = [], []
    for rule in rules:
        stricter = {_place(each): each.estimate for each in strict if rule.covers(each)}
        by_model: dict[str | None, dict[str, dict[Slice, None]]] = {}
        for entry in filter(rule.covers, entries):
            if baseline is None or entry.model != baseline:
                status = rule.status(entry.estimate)
                if status == "fail":
                    status = rule.status(stricter.get(_place(entry), entry.estimate))
                by_model.setdefault(entry.model, {}).setdefault(status, {})[entry.slice] = None
        for model, by_status in (by_model or {None: {"undecided": {}}}).items():
            judged.append(Rule(rule.text, model, _worst(list(by_status))))
            if rule.of_slices:
                failed, undecided = ([*map(dict, by_status.get(s, ()))] for s in _UNMET)
                unmet.append(
                    RuleSlices(rule=rule.text, model=model, fail=failed, undecided=undecided)
                )
    return Judged(judged, _worst([each.status for each in judged]) if rules else None, unmet)


def _place(entry: Entry) -> tuple[object, ...]:
    return entry.model, entry.label, entry.slice


def _worst(statuses: list[str]) -> str:
    return next((status for status in _UNMET if status in statuses), "pass")
