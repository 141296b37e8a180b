"""A report's entries, arranged for tables and plots."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import groupby
from math import inf, isnan, nan
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from surescore.aliases import Ints, Label
from surescore.names import main_name, split_average, split_derived
from surescore.results import Confusion, Entry, Estimate, Report
from surescore.results.text import shortened

CALIBRATED = {"calibration_slope": 1, "calibration_intercept": 0, "observed_expected": 1}
"""What a perfectly calibrated model gets."""
IDEALS = CALIBRATED | {"mean_error": 0}
MISCALIBRATED = {
    "calibration_slope": ("too extreme (overconfident)", "too timid"),
    "calibration_intercept": ("too high on the whole", "too low on the whole"),
    "observed_expected": ("too high on the whole", "too low on the whole"),
}
"""What the risks are, when each is surely under, and surely over, that value."""

_BITS = (
    "mutual_info",
    "mutual_info_corrected",
    "entropy_true",
    "entropy_pred",
    "joint_entropy",
    "conditional_entropy",
)
_UNITS = dict.fromkeys(_BITS, "bits") | {"log_loss": "nats", "kl_divergence": "nats"}
_CHANCE_NAMES = {"dependence": "independence", "means": "an even chance"}
_SAME_WITHOUT_SKILL = ("prevalence", "selection_rate", "entropy_true", "entropy_pred")


class Measure(NamedTuple):
    """A metric, or a metric of one class."""

    metric: str
    label: Label | None = None


class Contents:
    """The estimates on all rows, by measure and model."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.level: float = report.settings.get("level") or 0.95
        self.is_exact = bool(report.settings.get("population"))
        self.low_is_positive = bool(report.settings.get("low_is_positive"))
        self.chance_name = _CHANCE_NAMES.get(report.settings.get("verb", ""), "no skill")
        """What an estimate's `chance` is the value under."""
        is_multi_label = report.data.get("multi_label")
        self.class_nouns = ("label", "labels") if is_multi_label else ("class", "classes")
        self.estimates: dict[Measure, dict[str | None, Estimate]] = {}
        self.differences: dict[Measure, list[Entry]] = {}
        self.across_slices: dict[tuple[str, Label | None, str | None], Entry] = {}
        self.win_rates: list[Entry] = []
        self.leaders: dict[str, Entry] = {}
        """By metric, the entry of best(m)."""
        for key, run in groupby(report.entries, attrgetter("metric", "label")):
            overall = []
            for entry in run:
                if entry.is_win_rate:
                    self.win_rates.append(entry)
                elif not entry.slice:
                    overall.append(entry)
            if overall:
                self._add(Measure(*key), overall)
        named = (model for by_model in self.estimates.values() for model in by_model)
        self.models = [model for model in dict.fromkeys(named) if model is not None]

    def _add(self, measure: Measure, entries: list[Entry]) -> None:
        kind, metric = split_derived(measure.metric)
        if kind == "best":
            self.leaders[metric] = entries[-1]
        elif kind:
            self.across_slices |= {(*measure, entry.model): entry for entry in entries}
        else:
            own = {entry.model: entry.estimate for entry in entries if entry.versus is None}
            self.estimates.setdefault(measure, {}).update(own)
            if pairs := [entry for entry in entries if entry.versus is not None]:
                self.differences.setdefault(measure, []).extend(pairs)

    def limits(self, estimate: Estimate) -> tuple[float, float]:
        """The values that are left open: of an exact estimate, only itself."""
        return (estimate, estimate) if self.is_exact else (estimate.low, estimate.high)

    def name(self, metric: str) -> str:
        """The metric as the user typed it, with its unit."""
        typed = shortened((self.report.settings.get("shown") or {}).get(metric, metric), 44)
        return f"{typed} ({_UNITS[metric]})" if metric in _UNITS else typed

    def word(self, metric: str) -> str:
        """As `name`, also where the user typed it only as part of another: `sensitivity_macro`."""
        typed = (self.report.settings.get("shown") or {}).values()
        stems = (split_average(each.partition("@")[0].strip())[0] for each in typed)
        return next((stem for stem in stems if main_name(stem) == metric), metric)

    def title(self, measure: Measure) -> str:
        """`f1`, or `f1 of cat`."""
        of_class = "" if measure.label is None else f" of {shortened(measure.label, 20)}"
        return self.name(measure.metric) + of_class

    def full_title(self, measure: Measure) -> str:
        """As `title`, but never shortened: that is left to a table's writer."""
        typed = self.report.settings.get("shown", {}).get(measure.metric, measure.metric)
        named = self.name(measure.metric)
        of_class = "" if measure.label is None else f" of {measure.label}"
        return (named if named.startswith(typed) else typed) + of_class

    def across(self, kind: str, measure: Measure, model: str | None) -> Entry | None:
        """The "trend" or the "new_slice" of a measure."""
        return self.across_slices.get((f"{kind}({measure.metric})", measure.label, model))

    def is_wanted(self, across: Entry) -> bool:
        """Whether it was asked for, or else matters to most readers."""
        settings, (kind, metric) = self.report.settings, split_derived(across.metric)
        is_first = metric == settings["metrics"][0]
        if across.metric in settings.get("derived", ()):
            return True
        if kind == "trend":
            return is_first or across.outcome in ("better", "worse")
        # Slices that are groups are a sample of their kind, as a race or a month is not.
        return is_first and all(each.get("groups") == 1 for each in self.report.data["slices"])

    def against(self, measure: Measure, reference: str) -> dict[str | None, Entry]:
        """Each model's difference from the reference, where that pair was tested."""
        return against(self.differences.get(measure, ()), reference)

    def direction(self, measure: Measure) -> str | None:
        """Whether "higher" or "lower" is better, if the report tells."""
        stated: str | None = (self.report.settings.get("directions") or {}).get(measure.metric)
        if stated:
            return stated
        for pair in self.differences.get(measure, []):
            if pair.outcome in ("better", "worse"):
                return "higher" if (pair.estimate > 0) == (pair.outcome == "better") else "lower"
        return None

    def has_best(self, measure: Measure) -> bool:
        """Whether the first of `ranked` is the best, and not just the highest."""
        return bool(self.direction(measure)) or measure.metric in IDEALS

    def strength(self, measure: Measure) -> Callable[[float | None], float]:
        """A key that sorts the measure's values from the weakest, with undefined ones last."""
        sign = -1 if self.direction(measure) == "lower" else 1
        return lambda value: inf if value is None or isnan(value) else sign * value

    def ranked(self, measure: Measure) -> list[str]:
        """The models from the best, or with no direction from the highest; undefined last."""
        found, strength = self.estimates.get(measure, {}), self.strength(measure)
        if (ideal := IDEALS.get(measure.metric)) is not None:
            return sorted(self.models, key=lambda x: strength(abs(found.get(x, nan) - ideal)))
        return sorted(self.models, key=lambda model: strength(-found.get(model, nan)))

    def reference(self, ranked: list[str]) -> str:
        """The model that the others are set against: the baseline, or else the leader."""
        baseline = self.report.settings.get("baseline")
        return str(baseline) if baseline in ranked else ranked[0]

    @cached_property
    def measures(self) -> list[Measure]:
        """The measures of the whole, not of one class."""
        return [each for each, found in self.estimates.items() if found and each.label is None]

    @cached_property
    def order(self) -> list[str]:
        """Of two models the subtracted one is first; of more, the best on the first metric."""
        if len(self.models) == 2:
            subtracted = next((pairs[0].versus for pairs in self.differences.values()), None)
            return sorted(self.models, key=lambda model: model != subtracted)
        return self.ranked(self.measures[0]) if self.measures else self.models

    @cached_property
    def anchor(self) -> str | None:
        """The reference model on the first metric, or the only model."""
        return self.reference(self.order) if self.models else None

    @property
    def candidates_first(self) -> list[str]:
        """As `order`, but of two models the one that is on trial comes first."""
        return self.order[::-1] if len(self.order) == 2 else self.order

    def foremost(self, most: int, order: list[str] | None = None) -> list[str]:
        """The first models, with the baseline among them."""
        order = order or self.order
        first = order[:most]
        if order and (reference := self.reference(order)) not in first:
            first[-1] = reference
        return first


def against(pairs: Iterable[Entry], reference: str) -> dict[str | None, Entry]:
    """The differences that involve the reference, each as a model minus it."""
    turned = (pair.reversed() if pair.model == reference else pair for pair in pairs)
    return {pair.model: pair for pair in turned if pair.versus == reference}


def is_threshold(metric: str) -> bool:
    return metric.partition("@")[0] == "threshold"


def chance_of(metric: str, estimate: Estimate) -> float | None:
    """The no-skill value, unless it is no mark to beat: the estimate itself, or the ideal."""
    return None if split_average(metric)[0] in (*_SAME_WITHOUT_SKILL, *IDEALS) else estimate.chance


def commonest_mistakes(matrix: Confusion, most: int) -> tuple[Ints, int]:
    """The cells of the commonest mistakes, and how many kinds of mistake there are."""
    wrong = np.flatnonzero((matrix.true != matrix.predicted) & (matrix.cell_percent > 0))
    return wrong[np.argsort(-matrix.cell_percent[wrong], kind="stable")[:most]], len(wrong)


def on_shares(matrix: Confusion) -> str:
    """The sentence that explains the numbers in a confusion matrix."""
    if not matrix.rows.any():
        return "Shares of the whole."
    total = "all rows" if matrix.weight is None else "the total weight"
    return f"Rows, and their share of {total}."


def on_labelled(report: Report) -> str:
    """With a proxy, the sentence that says why a plot of counts differs from the estimates."""
    proxy = report.data.get("proxy")
    return f" Drawn from the {proxy['labelled']:,} labelled rows alone." if proxy else ""


def threshold_of(report: Report, model: str | None) -> float | None:
    """The threshold that a model's scores were cut at, if they were."""
    found = report.settings.get("thresholds", {}).get(str(model), report.settings.get("threshold"))
    return None if found is None else float(found)


def assumed_prevalence(report: Report) -> str | None:
    """`0.2%`, if results are as if that share were positive. A plan has it among its premises."""
    share = None if report.settings.get("verb") == "plan" else report.settings.get("prevalence")
    return None if share is None else f"{100 * share:.10g}%"


def short_names(names: Iterable[Label], most: int) -> dict[Label | None, str]:
    """Names cut to `most` columns, in a way that keeps them apart."""
    texts: dict[Label | None, str] = {name: str(name) for name in names}
    short = {name: shortened(text, most) for name, text in texts.items()}
    if len(set(short.values())) < len(short):
        # They differ in the middle, so drop the start that they share instead.
        letters = enumerate(zip(*texts.values(), strict=False))
        start = max(next((place for place, each in letters if len(set(each)) > 1), 0) - 4, 0)
        short = {name: shortened(f"...{text[start:]}", most) for name, text in texts.items()}
    if len(set(short.values())) < len(short):
        marks = {name: f" [{place}]" for place, name in enumerate(sorted(texts, key=str), 1)}
        short = {name: shortened(name, most - len(marks[name])) + marks[name] for name in texts}
    return short
