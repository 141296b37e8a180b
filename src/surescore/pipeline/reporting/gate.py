"""The release gate: rules such as `recall>=0.9`, judged on whole intervals."""

import operator
import re
from collections.abc import Iterable, Sequence
from math import inf, isclose, isfinite, isnan
from typing import Any, NamedTuple

from surescore.errors import InputError
from surescore.messages import listing, option
from surescore.metrics.metric import Metric
from surescore.names import DERIVED, main_name, split_derived
from surescore.pipeline.reporting.population import ROUNDING
from surescore.results import Entry, Estimate
from surescore.results.estimate import EXACT
from surescore.results.records import Slice
from surescore.results.schema import RuleSlices, StoredRequirement

MOST_CHARACTERS = 1000
_STATUSES = ("fail", "undecided", "pass")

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

    def _judged(self, estimate: Estimate) -> tuple[float, float, float]:
        """Its lower limit, value and upper limit; for a gap those of its size, either way."""
        low, value, high = estimate.low, estimate.value, estimate.high
        if self.derived == "gap" and self.limit > 0:
            return max(low, -high, 0), abs(value), max(-low, high)
        return low, value, high

    def slack(self, estimate: Estimate) -> list[float]:
        """By how much its worst end, its value and its best end meet the rule."""
        way = 1 if self.comparison[0] == ">" else -1
        return [way * (each - self.limit) for each in self._judged(estimate)][::way]

    def status(self, estimate: Estimate) -> str:
        meets, (low, value, high) = _COMPARISONS[self.comparison], self._judged(estimate)
        if estimate.method == EXACT and not isnan(value):
            is_at = isclose(value, self.limit, rel_tol=ROUNDING)
            return "pass" if meets(self.limit if is_at else value, self.limit) else "fail"
        # An interval with no width says that nothing varied, not that nothing can.
        if not estimate.low < estimate.high:
            return "undecided"
        return _STATUSES[meets(low, self.limit) + meets(high, self.limit)]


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
    for rule in rules:
        metric = next(each for each in metrics if main_name(each.name) == main_name(rule.metric))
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


class Outcome(NamedTuple):
    """How one model fared under one rule."""

    rule: Requirement
    model: str | None
    status: str
    entry: Entry | None
    """The estimate that decides it: of those with that status, the one that does worst."""
    slices: dict[str, list[Slice]]
    """By status."""

    def stored_slices(self) -> RuleSlices:
        fail, undecided = ([*map(dict, self.slices[status])] for status in _STATUSES[:2])
        return {"rule": self.rule.text, "model": self.model, "fail": fail, "undecided": undecided}


class Judged(NamedTuple):
    outcomes: Sequence[Outcome] = ()

    @property
    def deciding(self) -> Outcome:
        return min(self.outcomes, key=lambda each: _STATUSES.index(each.status))

    @property
    def status(self) -> str | None:
        return self.deciding.status if self.outcomes else None


def judge(
    rules: Sequence[Requirement],
    entries: Sequence[Entry],
    baseline: str | None,
    strict: Sequence[Entry] = (),
    dropped: Sequence[Slice] = (),
) -> Judged:
    """How each model fares under each rule.

    All slices pass at the plain level only if each truly does. But among many, one may fail by
    luck, so a failure must hold in `strict` too. A slice that was `dropped` is undecided.
    """
    outcomes = []
    for rule in rules:
        stricter = {_place(each): each.estimate for each in strict if rule.covers(each)}
        by_model: dict[str | None, list[tuple[str, Entry]]] = {}
        for entry in filter(rule.covers, entries):
            if baseline is None or entry.model != baseline:
                status = rule.status(entry.estimate)
                if status == "fail":
                    status = rule.status(stricter.get(_place(entry), entry.estimate))
                by_model.setdefault(entry.model, []).append((status, entry))
        unseen = dropped if rule.of_slices else ()
        outcomes += [_outcome(rule, *each, unseen) for each in (by_model or {None: []}).items()]
    return Judged(outcomes)


def _outcome(
    rule: Requirement, model: str | None, found: list[tuple[str, Entry]], unseen: Sequence[Slice]
) -> Outcome:
    def badness(each: tuple[str, Entry]) -> tuple[int, float]:
        worst, value, _ = rule.slack(each[1].estimate)
        slack = value if isnan(worst) or each[0] == "fail" else worst
        return _STATUSES.index(each[0]), -inf if isnan(slack) else slack

    status, entry = min(found, key=badness, default=("undecided", None))
    slices = {own: list({e.slice: None for s, e in found if s == own}) for own in _STATUSES}
    slices["undecided"] += unseen
    if unseen and status == "pass":
        return Outcome(rule, model, "undecided", None, slices)
    return Outcome(rule, model, status, entry, slices)


def _place(entry: Entry) -> tuple[object, ...]:
    return entry.model, entry.label, entry.slice
