"""Finding one estimate among a report's entries."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from surescore.aliases import Label
from surescore.errors import InputError
from surescore.messages import listing, option, suggestion
from surescore.names import main_name, model_named
from surescore.results.curve import KINDS, Curve
from surescore.results.estimate import Estimate, negated
from surescore.results.records import Entry, Slice, slice_text

_ByModels = dict[str | None, dict[str | None, Estimate]]
"""By the model subtracted, if any, and then by model."""
_ByLabel = dict[Label | None, _ByModels]


class NotInReport(KeyError, InputError):
    """The report holds no such result, or more than one."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put it in quotes.


class Index:
    """The entries by metric, slice, label and pair of models."""

    def __init__(self, entries: Iterable[Entry], pos_label: Label | None) -> None:
        self._pos_label = pos_label
        self._metrics: dict[str, dict[Slice, _ByLabel]] = {}
        for metric, model, estimate, versus, label, pairs, _ in entries:
            by_label = self._metrics.setdefault(metric, {}).setdefault(pairs, {})
            by_label.setdefault(label, {}).setdefault(versus, {})[model] = estimate

    def stored_name(self, typed: object) -> str | None:
        """The name that a metric is stored under, if it is here."""
        name = str(getattr(typed, "__name__", typed))
        # As typed first: a user's own function may be called "AUC".
        if name not in self._metrics:
            name = main_name(name)
        if name == "absolute_loss" and name not in self._metrics:
            name = "mae"
        return name if name in self._metrics else None

    def find(
        self,
        metric: object,
        model: str | None,
        versus: str | None,
        label: Label | None,
        where: Mapping[str, Label | None] | None,
    ) -> Estimate:
        name = self.stored_name(metric)
        if name is None:
            raise NotInReport(
                f"No metric {metric!r} in this report.{suggestion(str(metric), self._metrics)} "
                f"It holds {listing(list(self._metrics), 30)}."
            )
        by_label = _of_slice(name, self._metrics[name], where or {})
        by_models = self._of_label(name, by_label, label)
        if versus is None:
            own = by_models.get(None, {})
            return own[choose_model(name, list(own), model)]
        return _difference(name, by_models, model, str(versus))

    def _of_label(self, metric: str, by_label: _ByLabel, label: Label | None) -> _ByModels:
        if label in by_label:
            return by_label[label]
        classes = [known for known in by_label if known is not None]
        if label is None:
            if self._pos_label in by_label:
                return by_label[self._pos_label]
            raise NotInReport(
                f"{metric} has a value for each class: {listing(classes)}. "
                f"Choose one, as in get({metric!r}, label={classes[0]!r})."
            )
        if None in by_label and self._pos_label is not None and self._pos_label not in by_label:
            classes.append(self._pos_label)
        found = same_labels(label, classes)
        if len(found) == 1:
            return by_label[found[0] if found[0] in by_label else None]
        there = f"It is there for {listing(classes)}." if classes else "Leave out label."
        raise NotInReport(f"No {metric} for the class {label!r} in this report. {there}")


def choose_model(what: str, known: Sequence[str | None], model: str | None) -> str | None:
    """The model that was asked for, or the only one."""
    if not known:
        raise NotInReport(f"This report holds no model's own {what}.")
    if model is None:
        if len(known) == 1:
            return known[0]
        raise NotInReport(
            f"This report holds {what} for {listing(known, 12)}. "
            f"Choose one with model={known[0]!r}."
        )
    if (name := model_named(model, known)) is not None:
        return name
    raise NotInReport(f"No {what} for the model {model!r}. It is there for {listing(known, 12)}.")


def choose_curve(
    curves: Sequence[Curve], kind: str, model: str | None, label: Any, pos_label: Label | None
) -> Curve:
    if kind not in KINDS:
        raise NotInReport(
            f"There is no {kind!r} curve.{suggestion(str(kind), KINDS)} "
            f"The kinds are {listing(KINDS)}."
        )
    of_kind = [each for each in curves if each.kind == kind]
    if not of_kind:
        needs = "probabilities" if kind in ("calibration", "decision") else "scores"
        raise NotInReport(
            f"This report holds no {kind} curve. One needs {needs}; and on large data, when the "
            f"metrics are named, {option('curves', True)}."
        )
    name = choose_model(
        f"a {kind} curve", list(dict.fromkeys(each.model for each in of_kind)), model
    )
    by_label = {
        pos_label if each.label is None else each.label: each
        for each in of_kind
        if each.model == name
    }
    found = same_labels(pos_label if label is None else label, by_label)
    if len(found) != 1:
        raise NotInReport(
            f"There is a {kind} curve for {listing(list(by_label))}. Choose one with label."
        )
    return by_label[found[0]]


def _difference(metric: str, by_models: _ByModels, model: str | None, versus: str) -> Estimate:
    tested = {second: own for second, own in by_models.items() if second is not None}
    if versus not in tested:
        versus = model_named(versus, list(set(tested).union(*tested.values()))) or versus
    turned = {second: own[versus] for second, own in tested.items() if versus in own}
    if not (rivals := [*turned, *tested.get(versus, ())]):
        pairs = [f"{first} - {second}" for second, own in tested.items() for first in own]
        held = listing(pairs) or "no differences"
        raise NotInReport(f"No difference in {metric} from {versus!r}. This report holds {held}.")
    model = choose_model(f"difference in {metric} from {versus!r}", rivals, model)
    return negated(turned[model]) if model in turned else tested[versus][model]


def _of_slice(metric: str, by_slice: dict[Slice, _ByLabel], where: Mapping[str, Any]) -> _ByLabel:
    if (exact := tuple(where.items())) in by_slice:
        return by_slice[exact]
    candidates = [pairs for pairs in by_slice if dict(pairs).keys() == where.keys()]
    for column, value in where.items():
        values = same_labels(value, {dict(pairs)[column] for pairs in candidates})
        candidates = [pairs for pairs in candidates if dict(pairs)[column] in values]
    if len(candidates) == 1:
        return by_slice[candidates[0]]
    held = listing([slice_text(pairs) or "all rows" for pairs in by_slice])
    raise NotInReport(f"No {metric} for {slice_text(exact) or 'all rows'}. It is there for {held}.")


def same_labels(asked: Any, known: Iterable[Any]) -> list[Any]:
    """The labels that `asked` may mean, by the strictest reading that finds any."""
    if isinstance(asked, np.generic):
        asked = asked.item()
    readings: tuple[Callable[[Any], object], ...] = (lambda label: label, _as_text)
    for read in readings:
        if found := [label for label in known if read(label) == read(asked)]:
            return found
    return []


def _as_text(label: object) -> str | None:
    """One spelling for 1, 1.0, "1" and "1.0", but not for "007" and 7."""
    if label is None:
        return None
    text = str(label).strip().casefold()
    whole, point, fraction = text.partition(".")
    return whole if point and whole.lstrip("-").isdigit() and not fraction.strip("0") else text
