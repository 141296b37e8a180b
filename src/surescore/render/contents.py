"""A report's entries, arranged for tables."""

from collections.abc import Iterable, Sequence
from math import inf, isnan
from typing import NamedTuple

import numpy as np

from surescore.aliases import Ints, Label
from surescore.names import split_average
from surescore.render import digits
from surescore.results import Confusion, Entry, Estimate, Report
from surescore.results.text import shortened

AUDIT = ("missing", "repeated", "tidied", "invalid", "unknown")
CALIBRATED = {"calibration_slope": 1, "calibration_intercept": 0, "observed_expected": 1}
"""What a perfectly calibrated model gets."""

_BITS = (
    "mutual_info",
    "mutual_info_corrected",
    "entropy_true",
    "entropy_pred",
    "joint_entropy",
    "conditional_entropy",
)
_UNITS = dict.fromkeys(_BITS, "bits") | {"log_loss": "nats"}
_SAME_WITHOUT_SKILL = ("prevalence", "entropy_true", "entropy_pred")


class Measure(NamedTuple):
    """A metric, or a metric of one class."""

    metric: str
    label: Label | None = None


class Contents:
    """The estimates on all rows, by measure and model."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.level: float = report.settings.get("level") or 0.95
        is_dependence = report.settings.get("verb") == "dependence"
        self.chance_name = "independence" if is_dependence else "no skill"
        """What an estimate's `chance` is the value under."""
        self.estimates: dict[Measure, dict[str | None, Estimate]] = {}
        self.differences: dict[Measure, list[Entry]] = {}
        for entry in report.entries:
            if entry.slice:
                continue
            measure = Measure(entry.metric, entry.label)
            by_model = self.estimates.setdefault(measure, {})
            if entry.versus is None:
                by_model[entry.model] = entry.estimate
            else:
                self.differences.setdefault(measure, []).append(entry)
        named = (model for by_model in self.estimates.values() for model in by_model)
        self.models = [model for model in dict.fromkeys(named) if model is not None]

    def name(self, metric: str) -> str:
        """The metric as the user typed it, with its unit."""
        typed = shortened((self.report.settings.get("shown") or {}).get(metric, metric), 44)
        return f"{typed} ({_UNITS[metric]})" if metric in _UNITS else typed

    def title(self, measure: Measure) -> str:
        """`f1`, or `f1 of cat`."""
        of_class = "" if measure.label is None else f" of {shortened(measure.label, 20)}"
        return self.name(measure.metric) + of_class

    def decimals(self, measure: Measure, width_digits: int = 2) -> int:
        """For all the models' estimates. A threshold, rounded, would not give back its counts."""
        if is_threshold(measure.metric):
            return digits.IN_FULL
        return digits.shared_decimals(self.estimates[measure].values(), width_digits)

    def against(self, measure: Measure, reference: str) -> dict[str | None, Entry]:
        """Each model's difference from the reference, where that pair was tested."""
        pairs = self.differences.get(measure, [])
        turned = (pair.reversed() if pair.model == reference else pair for pair in pairs)
        return {pair.model: pair for pair in turned if pair.versus == reference}

    def direction(self, measure: Measure) -> str | None:
        """Whether "higher" or "lower" is better, if the report tells."""
        stated: str | None = (self.report.settings.get("directions") or {}).get(measure.metric)
        if stated:
            return stated
        for pair in self.differences.get(measure, []):
            if pair.outcome in ("better", "worse"):
                return "higher" if (pair.estimate > 0) == (pair.outcome == "better") else "lower"
        return None

    def ranked(self, measure: Measure) -> list[str]:
        """The models, highest first unless lower is better; undefined last."""
        sign = 1 if self.direction(measure) == "lower" else -1
        found = self.estimates.get(measure, {})
        place = {model: sign * value for model, value in found.items() if not isnan(value)}
        return sorted(self.models, key=lambda model: place.get(model, inf))

    def reference(self, ranked: list[str]) -> str:
        """The model that the others are set against: the baseline, or else the leader."""
        baseline = self.report.settings.get("baseline")
        return str(baseline) if baseline in ranked else ranked[0]


def is_threshold(metric: str) -> bool:
    return metric.partition("@")[0] == "threshold"


def chance_of(metric: str, estimate: Estimate) -> float | None:
    """The no-skill value, unless it is the estimate itself by definition."""
    return None if split_average(metric)[0] in _SAME_WITHOUT_SKILL else estimate.chance


def no_skill_text(metric: str, estimates: Iterable[Estimate | None]) -> str:
    """One value, or a range if it depends on what each model predicts."""
    present = [one for one in estimates if one is not None]
    places = digits.shared_decimals(present)
    chances = sorted(chance for one in present if (chance := chance_of(metric, one)) is not None)
    ends = [digits.no_skill(chance, places) for chance in (*chances[:1], *chances[-1:])]
    return " to ".join(dict.fromkeys(ends))


def deciding_p_values(pairs: Sequence[Entry | None], level: float) -> tuple[str, list[str]]:
    """The heading and the cells of the column of p-values that the outcomes follow."""
    heading, texts = "p", []
    for one in (pair and pair.estimate for pair in pairs):
        p = None if one is None else one.p_value if one.p_adjusted is None else one.p_adjusted
        texts.append(digits.p_value(p, level))
        if one is not None and (one.method == "nemenyi" or p != one.p_value):
            heading = "p (Nemenyi)" if one.method == "nemenyi" else "p (Holm)"
    return heading, texts


def on_overruled(pairs: Iterable[Entry | None]) -> str:
    """A footnote, if an interval leaves out 0 although after adjustment one can't tell."""
    unsettled = (pair.estimate for pair in pairs if pair and pair.outcome == "can't tell")
    if any(one.low > 0 or one.high < 0 for one in unsettled):
        return "An interval is for its pair alone; p and the outcome allow for all the pairs."
    return ""


def commonest_mistakes(matrix: Confusion, most: int) -> tuple[Ints, int]:
    """Their cells, and how many kinds of mistake there are."""
    wrong = np.flatnonzero((matrix.true != matrix.predicted) & (matrix.rows > 0))
    return wrong[np.argsort(-matrix.cell_percent[wrong], kind="stable")[:most]], len(wrong)


def threshold_of(report: Report, model: str | None) -> float | None:
    """The threshold that a model's scores were cut at, if they were."""
    found = (report.settings.get("thresholds") or {}).get(model, report.settings.get("threshold"))
    return None if found is None else float(found)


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
