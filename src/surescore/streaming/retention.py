"""An accumulator's options: what they make it keep, and what can then be asked of it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from surescore.aliases import Label
from surescore.cached import cached_property
from surescore.errors import InputError
from surescore.inputs.design.selection import ignored_labels
from surescore.inputs.options import check_flag, check_missing_option, checked_choice
from surescore.inputs.request import given
from surescore.inputs.targets.classes import given_classes, given_positive, positive_class
from surescore.io.text.spelling import ClassIndex
from surescore.messages import listing, option
from surescore.metrics.registry import find
from surescore.pipeline.combinations import NUMBERS, check_combination
from surescore.pipeline.metric_choice import (
    built_in_among,
    check_metric_names,
    listed_metrics,
    names_numbers,
    preset,
)
from surescore.pipeline.options import Options
from surescore.pipeline.thresholds.decide import threshold_number
from surescore.streaming.batches import Batches
from surescore.streaming.reduction import Reduction, can_be_reduced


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

    @classmethod
    def checked(
        cls,
        metrics: Any,
        labels: Any,
        pos_label: Any,
        logits: Any,
        threshold: Any,
        missing: Any,
        keep_rows: Any,
        ignore_label: Any,
        target: Any,
    ) -> "Retention":
        """A mistake is found now, and not after the last batch."""
        metrics = None if metrics is None else listed_metrics(metrics)
        check_metric_names(metrics, ())
        check_missing_option(missing)
        check_flag("logits", logits)
        check_flag("keep_rows", keep_rows)
        pos_label = given_positive(pos_label)
        if labels is not None:
            labels = given_classes(labels)
            positive_class(ClassIndex(labels), pos_label, option("labels"))
        if ignore_label is not None:
            ignore_label = ignored_labels(ignore_label, labels, pos_label)
        if (number := threshold_number(threshold)) is not None:
            threshold = number
        checked = cls(
            metrics,
            labels,
            pos_label,
            bool(logits),
            threshold,
            missing,
            bool(keep_rows),
            ignore_label,
            None if target is None else checked_choice("target", target, ("classes", "numbers")),
        )
        if checked.are_numbers():
            checked.check_for_numbers()
        return checked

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

    def with_options(self, **new: Any) -> "Retention":
        """None leaves an option as it is."""
        return Retention.checked(**self.options() | given(**new))

    def check_same(self, other: "Retention") -> None:
        for name, value in self.options().items():
            if value != (others := getattr(other, name)):
                raise InputError(
                    f"One was made with {option(name)}={listing([value])} and the other with "
                    f"{listing([others])}. Make them with the same options."
                )

    @cached_property
    def index(self) -> ClassIndex | None:
        return None if self.labels is None else ClassIndex(self.labels)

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
