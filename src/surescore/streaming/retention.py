"""An accumulator's options: what they make it keep, and what can then be asked of it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from surescore.aliases import Label
from surescore.cached import cached_property
from surescore.errors import InputError
from surescore.inputs.design.selection import ignored_labels
from surescore.inputs.options import InputOptions, check_missing_option, checked_choice
from surescore.inputs.request import given
from surescore.inputs.targets.classes import given_classes, given_positive, positive_class
from surescore.io.text.spelling import ClassIndex
from surescore.messages import listing, option
from surescore.metrics.registry import find
from surescore.pipeline.checks import checked_flag
from surescore.pipeline.combination_check import check_combination
from surescore.pipeline.combinations import NUMBERS
from surescore.pipeline.metric_choice import (
    built_in_among,
    check_metric_names,
    listed_metrics,
    names_numbers,
    preset,
    ranks_in_rows,
)
from surescore.pipeline.options import Options
from surescore.pipeline.thresholds.decide import threshold_number
from surescore.streaming.batches import Batches
from surescore.streaming.reduction import Reduction, can_be_reduced

_TARGETS = ("classes", "numbers", "sets")


@dataclass(frozen=True)
class Retention:
    metrics: list[Any] | None
    labels: list[Label] | None
    pos_label: Label | None
    logits: bool
    threshold: float | str | None
    missing: str
    keep_rows: bool
    ignore_label: list[Label] | None = None
    target: str | None = None

    def checked(self, **new: Any) -> "Retention":
        """With these options, but for those that are None. A mistake is found before any batch."""
        own = replace(self, **given(**new))
        metrics = None if own.metrics is None else listed_metrics(own.metrics)
        check_metric_names(metrics, ())
        check_missing_option(own.missing)
        pos_label = given_positive(own.pos_label)
        labels = None if own.labels is None else given_classes(own.labels)
        if labels is not None:
            positive_class(ClassIndex(labels), pos_label, option("labels"))
        ignored, number = own.ignore_label, threshold_number(own.threshold)
        own = Retention(
            metrics,
            labels,
            pos_label,
            checked_flag("logits", own.logits),
            own.threshold if number is None else number,
            own.missing,
            checked_flag("keep_rows", own.keep_rows),
            None if ignored is None else ignored_labels(ignored, labels, pos_label),
            None if own.target is None else checked_choice("target", own.target, _TARGETS),
        )
        if own.are_numbers():
            own.check_for_numbers()
        return own

    @cached_property
    def index(self) -> ClassIndex | None:
        return None if self.labels is None else ClassIndex(self.labels)

    @cached_property
    def inputs(self) -> InputOptions:
        return self.inputs_for(())

    def inputs_for(self, required: Sequence[str]) -> InputOptions:
        """What `evaluate` would read the rows with. `required` are the metrics that rules name."""
        return InputOptions(
            target=self.target,
            labels=self.labels,
            pos_label=self.pos_label,
            ignore_label=self.ignore_label,
            logits=self.logits,
            missing=self.missing,
            may_be_numbers=self.are_numbers(required) is None,
            needs_sets=ranks_in_rows(built_in_among(self.metrics, required)),
            has_threshold=self.threshold is not None,
        )

    def are_numbers(self, required: Sequence[str] = ()) -> bool | None:
        """What the options, and the metrics that rules name, say of the truth. None if nothing."""
        if self.target is not None:
            return self.target == "numbers"
        named = names_numbers(built_in_among(self.metrics, required))
        return False if named is None and self.labels is not None else named

    def check_for_numbers(self, **more: Any) -> None:
        names = given(labels=self.labels, pos_label=self.pos_label, threshold=self.threshold)
        names |= given(logits=self.logits or None, **more)
        check_combination({NUMBERS, *names})

    def options(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def check_same(self, other: "Retention") -> None:
        for name, value in self.options().items():
            if value != (others := getattr(other, name)):
                raise InputError(
                    f"One was made with {option(name)}={listing([value])} and the other with "
                    f"{listing([others])}. Make them with the same options."
                )

    def reduction(self, held: Batches) -> Reduction | None:
        """How rows with these columns are merged. None if they have to be kept."""
        metrics = self.metrics or []
        if self.keep_rows or any(map(callable, metrics)):
            return None
        if "y_score" not in held.shapes:
            return Reduction((), self.labels, self.pos_label, self.logits, None)
        if not metrics or isinstance(self.threshold, str):
            return None
        if not all(not preset(name) and can_be_reduced(find(name)) for name in metrics):
            return None
        return Reduction(metrics, self.labels, self.pos_label, self.logits, self.threshold)

    def check_kept(
        self, held: Batches, now: "Retention", options: Options, cost: Any, curves: Any
    ) -> None:
        """Refuse what merged rows cannot tell."""
        reduction, scored = self.reduction(held), "y_score" in held.shapes
        assert reduction is not None
        wanted = [*(now.metrics or ()), *(rule.metric for rule in options.rules)]
        for each in wanted:
            if callable(each):
                raise _not_kept("A function", "the rows", "metrics")
            if scored and (preset(each) or not reduction.serves(find(each))):
                raise _not_kept(each.strip(), "more of the scores", "metrics")
        if options.method == "bootstrap" and (
            "sample_weight" in held.shapes
            or (scored and any(find(each).needs != "labels" for each in wanted))
        ):
            raise _not_kept("A bootstrap with weights or scores", "the rows")
        if held.are_numbers and (curves or options.method == "bootstrap"):
            raise _not_kept("The plot of residuals" if curves else "A bootstrap", "the rows")
        if not scored:
            return
        if curves:
            raise _not_kept("A curve", "the scores")
        if now.logits != self.logits:
            raise _not_kept(option("logits", now.logits), "the scores", "logits")
        if now.threshold != self.threshold and (self.threshold, now.threshold) != (None, 0.5):
            raise _not_kept(option("threshold", now.threshold), "the scores", "threshold")
        if cost is not None and now.threshold is None and "y_pred" not in held.shapes:
            raise _not_kept("Choosing a threshold by cost", "the scores")


def _not_kept(what: str, needs: str, argument: str | None = None) -> InputError:
    mend = option("keep_rows", True)
    if argument:
        mend = f"it in {option(argument)}, or {mend},"
    return InputError(
        f"{what} needs {needs}, and only sums were kept. Give {mend} when the Accumulator is made."
    )
