"""The request for a plot: a report, narrowed by metric, model and label."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from surescore.aliases import Label
from surescore.errors import InputError
from surescore.messages import listing, suggestion
from surescore.names import main_name, split_derived
from surescore.render import digits
from surescore.render.by_class import with_classes
from surescore.render.contents import Contents, Measure, short_names
from surescore.render.plots.look import PENS, Pen
from surescore.results import Estimate, Report
from surescore.results.lookup import same_labels

LONGEST_NAME, USUAL_PANELS = 48, 3


class CannotDraw(InputError):
    """The report lacks what a kind of plot needs, which the message names."""


class PlotRequest:
    """A report, and the metrics, models and class that a plot of it is narrowed to."""

    def __init__(
        self,
        report: Report,
        metric: Any = None,
        model: Any = None,
        label: Label | None = None,
        *,
        one_panel: bool = False,
    ) -> None:
        self.report, self.contents = report, Contents(report)
        self.level = digits.level_percent(self.contents.level)
        self.metrics = [self._metric(name) for name in _several(metric)]
        self.chosen_models = [self._model(name) for name in _several(model)]
        self.label = None if label is None else self._label(label)
        self.one_panel = one_panel
        self.most_panels = 1 if one_panel else max(len(self.chosen_models), USUAL_PANELS)
        self._names = short_names(self.contents.models, LONGEST_NAME)

    @cached_property
    def by_class(self) -> Contents:
        return with_classes(self.contents)

    def on_limits(self, text: str) -> str:
        """Words on the intervals, which exact values do not have."""
        return "" if self.contents.is_exact else text

    def name(self, model: str | None) -> str:
        return self._names.get(model, "")

    def of_model(self, model: str | None) -> str:
        """`: new`, to end a title, where there is more than one model."""
        return f": {self.name(model)}" if len(self.contents.models) > 1 else ""

    def measures(self, known: Iterable[Measure]) -> list[Measure]:
        """The measures to draw. Those of a class are drawn if asked for, or if they come first."""
        found = list(known)
        if self.metrics:
            found = [each for name in self.metrics for each in found if each.metric == name]
        if self.label is not None:
            return [each for each in found if each.label == self.label]
        if self.metrics or not found:
            return found
        if found[0].label is not None:
            return [each for each in found if each.metric == found[0].metric]
        return [each for each in found if each.label is None]

    def models(self, measure: Measure | None = None) -> list[str]:
        """The models asked for, or else all: two in their own order, more from best to worst."""
        if self.chosen_models or len(self.contents.models) <= 2:
            return self.chosen_models or self.contents.models
        return self.contents.ranked(measure or next(iter(self.contents.estimates)))

    def pens(self, models: Sequence[str | None]) -> list[Pen]:
        """A model has the same pen in every plot, if there are pens enough for all."""
        every = self.contents.models
        if len(every) <= len(PENS) and set(models) <= set(every):
            return [PENS[every.index(str(model))] for model in models]
        return [*PENS[: len(models)]] if len(models) <= len(PENS) else [PENS[0]] * len(models)

    def estimate(
        self, metric: str, model: str | None, label: Label | None = None
    ) -> Estimate | None:
        return self.contents.estimates.get(Measure(metric, label), {}).get(model)

    def _metric(self, typed: str) -> str:
        known = list(dict.fromkeys(measure.metric for measure in self.contents.estimates))
        known += [entry.metric for entry in self.contents.win_rates[:1]]
        # A gap or a trend is seen in the plot of its metric's slices.
        for name in (typed, main_name(typed), main_name(split_derived(typed)[1])):
            if name in known:
                return name
        raise _absent("metric", typed, known)

    def _model(self, typed: str) -> str:
        if typed not in self.contents.models:
            raise _absent("model", typed, self.contents.models)
        return typed

    def _label(self, typed: Label) -> Label | None:
        known = self.report.data.get("labels") or []
        found: list[Label] = same_labels(typed, known)
        if len(found) != 1:
            raise _absent("class", typed, known)
        # The positive class's results are stored with no label.
        return None if found[0] == self.report.data.get("pos_label") else found[0]


def left_out(shown: int, total: int, what: str) -> str:
    """` Showing 3 of 12 models.`, or nothing if all are shown."""
    return f" Showing {shown:,} of {total:,} {what}." if shown < total else ""


def _several(given: Any) -> list[str]:
    names = () if given is None else given if isinstance(given, list | tuple) else [given]
    return list(dict.fromkeys(str(getattr(name, "__name__", name)) for name in names))


def _absent(what: str, typed: object, known: Sequence[object]) -> InputError:
    near = suggestion(str(typed), map(str, known))
    held = listing(known, 12) or "none"
    return InputError(f"No {what} {listing([typed])} in this report.{near} It holds {held}.")
