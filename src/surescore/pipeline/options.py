"""What a verb is to work out from its rows, as one object below the public signatures."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

from surescore.inputs.design.selection import ignored_labels
from surescore.inputs.options import checked_choice
from surescore.inputs.request import distinct_names, entries
from surescore.names import OF_SLICES, split_derived
from surescore.pipeline import checks
from surescore.pipeline import combinations as known
from surescore.pipeline.metric_choice import listed_metrics
from surescore.pipeline.reporting.gate import Requirement, parse_rules
from surescore.pipeline.thresholds.decide import threshold_number
from surescore.results.schema import Settings


@dataclass(slots=True)
class Options:
    """Checked before any row is read. They hold no rows, as they go into reports and to Spark."""

    verb: str
    level: float = 0.95
    method: str = "auto"
    resamples: int = 2000
    random_state: int = 0
    rules: Sequence[Requirement] = ()
    metrics: list[Any] | None = None
    """Names, presets and functions. None for those that fit the input."""
    derived: Sequence[tuple[str, str]] = ()
    """Such as `("gap", "fpr")`, from the metrics and the rules. `metrics` has only `fpr`."""
    reference: dict[str, Any] | None = None
    """By column, the value of the slice that gaps are from. "" stands for the only column."""
    threshold: Any = None
    curves: bool | None = None
    baseline: Any = None
    better: str | None = None
    """Which way a mean is better, if either."""
    low_is_positive: bool = False
    prevalence: float | None = None
    population: bool = False
    anytime: bool | int = False
    """Whether the results must hold however often one looks; or the rows planned."""
    described: Settings = field(default_factory=Settings)
    """What the report's settings say of the options that choose rows or may be columns."""

    @property
    def effort(self) -> "Options":
        """Those to estimate with. A population's intervals are dropped, so none may be dear."""
        return replace(self, method="auto", resamples=2) if self.population else self

    @property
    def about_slices(self) -> list[str]:
        """The metrics and rules that need `by`."""
        wanted = [f"{kind}({metric})" for kind, metric in self.derived if kind in OF_SLICES]
        return wanted + [rule.text for rule in self.rules if rule.each]

    def circumstances(self, given: Set[str]) -> set[str]:
        """Those of the table of combinations that follow from these options and their names."""
        found = set()
        if self.method == "bootstrap":
            found.add(known.BOOTSTRAP)
        if self.metrics and any(map(callable, self.metrics)):
            found.add(known.FUNCTION)
        if (self.derived or self.rules) and self.about_slices:
            found.add(known.OF_SLICES)
        if self.derived:
            found.update(f"the metric {kind}()" for kind, _ in self.derived)
        if "threshold" in given:
            has_goal = threshold_number(self.threshold) is None
        else:
            has_goal = "cost" in given and "y_pred" not in given
        if has_goal:
            found.update([known.GOAL] if "tune_on" in given else [known.GOAL, known.CROSS_FITTING])
        return found

    @classmethod
    def checked(cls, verb: str, **arguments: Any) -> "Options":
        """From a verb's arguments. Those that only say what to read are passed over."""
        options = cls(verb)
        if verb in ("evaluate", "compare"):
            options.described = {"tune_on": None, "cost": None}
        for name, value in arguments.items():
            if value is None and name not in ("level", "method", "resamples", "random_state"):
                continue
            if name in _CHECKS:
                setattr(options, "rules" if name == "require" else name, _CHECKS[name](value))
            if name in _DESCRIPTIONS:
                options.described[name] = _DESCRIPTIONS[name](value)  # type: ignore[literal-required]
        if options.metrics or options.rules:
            options._set_derived_apart()
        if verb == "means":
            checked_choice("method", options.method, checks.METHODS[:3])
        return options

    def _set_derived_apart(self) -> None:
        derived = [(rule.derived, rule.metric) for rule in self.rules if rule.derived]
        plain: list[Any] = []
        for each in self.metrics or ():
            if isinstance(each, str) and ("(" in each or each.strip().lower() == "fairness"):
                asked = [split_derived(each)] if "(" in each else _FAIRNESS
                derived += [(kind, metric) for kind, metric in asked if kind]
                plain += dict.fromkeys(metric for _, metric in asked)
            else:
                plain.append(each)
        self.metrics, self.derived = self.metrics and plain, derived


_FAIRNESS: list[tuple[str | None, str]] = [
    (kind, metric)
    for metric in ("selection_rate", "fpr", "fnr", "precision")
    for kind in ("gap", "ratio")
]


def _as_text(given: Any) -> Any:
    if isinstance(given, Mapping):
        return {str(key): _as_text(each) for key, each in given.items()}
    return str(given) if isinstance(given, str | Real) else "(a column)"


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "level": lambda given: checks.checked_share("level", given),
    "method": lambda given: checked_choice("method", given, checks.METHODS),
    "resamples": lambda given: checks.checked_whole("resamples", given, 100, 1_000_000),
    "random_state": lambda given: checks.checked_whole("random_state", given, 0, 2**32 - 1),
    "anytime": checks.checked_anytime,
    "require": parse_rules,
    "metrics": listed_metrics,
    "better": lambda given: checked_choice("better", given, ("higher", "lower")),
    "low_is_positive": lambda given: checks.checked_flag("low_is_positive", given),
    "prevalence": checks.checked_prevalence,
    "reference": checks.checked_reference,
    "population": lambda given: checks.checked_flag("population", given),
    **dict.fromkeys(("threshold", "curves", "baseline"), lambda given: given),
}
_DESCRIPTIONS: dict[str, Callable[[Any], Any]] = {
    "tune_on": _as_text,
    "cost": _as_text,
    "proxy": lambda given: (
        (not isinstance(given, str) and distinct_names(given)) or _as_text(given)
    ),
    "where": lambda given: [_as_text(each) for _, each in entries(given, has_data=True)],
    "ignore_label": ignored_labels,
    "low_is_positive": bool,
    "prevalence": float,
    "population": bool,
    "anytime": checks.checked_anytime,
}
