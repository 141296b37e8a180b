"""A report's results gathered by slice or by class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, TypeVar

from surescore.aliases import Label
from surescore.names import OF_SLICES, split_derived
from surescore.render.contents import Contents, Measure
from surescore.render.counted import class_rows
from surescore.results import Entry, Estimate, Report
from surescore.results.records import Slice, slice_text

_Item = TypeVar("_Item")
_MOST_IN_ORDER = 36


@dataclass(eq=False)
class Subset:
    """The results of one slice or of one class."""

    name: str
    rows: float | None = None
    groups: float | None = None
    too_small: bool = False
    estimates: dict[tuple[Measure, str | None], Estimate] = field(default_factory=dict)
    differences: dict[Measure, list[Entry]] = field(default_factory=dict)
    flags: dict[tuple[Measure, str | None], str] = field(default_factory=dict)
    """Where a model differs from the rest of the rows: "worse", "better", "lower" or "higher"."""
    gaps: dict[tuple[Measure, str | None], dict[str, Entry]] = field(default_factory=dict)
    """Its "gap" from the reference and its "ratio" to it."""
    is_reference: bool = False
    pairs: Slice = ()
    """The columns and values that make a slice of `by`."""
    position: float | None = None
    """Its place among ordered slices."""


def slices_of(report: Report) -> list[Subset]:
    """The slices of `by`, in the report's order."""
    slices: dict[Slice, Subset] = {}
    order = report.data.get("order")
    positions = iter(order["positions"] if order else ())
    for facts in report.data.get("slices", ()):
        pairs = tuple(facts["slice"].items())
        flags = {
            (Measure(flag["metric"], flag.get("label")), flag.get("model")): flag["outcome"]
            for flag in facts["flags"]
        }
        sizes = facts.get("rows"), facts.get("groups"), facts.get("too_small", False)
        subset = slices[pairs] = Subset(slice_text(pairs), *sizes, flags=flags, pairs=pairs)
        subset.is_reference = facts["slice"] in report.data.get("reference", ())
        if order and [*facts["slice"]] == [order["column"]]:
            subset.position = next(positions, None)
    found = {tuple(each["slice"].items()) for each in report.data.get("found", ())}
    for pairs in dict.fromkeys(entry.slice for entry in report.entries):
        if pairs and pairs not in slices and pairs not in found:
            slices[pairs] = Subset(slice_text(pairs))
    return _filled(slices, report)


def found_of(report: Report) -> list[Subset]:
    """The slices that a search confirmed, the most harmful first."""
    sizes = {tuple(each["slice"].items()): each["rows"] for each in report.data.get("found", ())}
    return _filled({pairs: Subset(slice_text(pairs), sizes[pairs]) for pairs in sizes}, report)


def _filled(slices: dict[Slice, Subset], report: Report) -> list[Subset]:
    for entry in report.entries if slices else ():
        if subset := slices.get(entry.slice):
            kind, metric = split_derived(entry.metric, OF_SLICES)
            measure = Measure(metric, entry.label)
            if kind:
                subset.gaps.setdefault((measure, entry.model), {})[kind] = entry
            elif entry.versus is None:
                subset.estimates[measure, entry.model] = entry.estimate
            else:
                subset.differences.setdefault(measure, []).append(entry)
    return list(slices.values())


def classes_of(contents: Contents) -> list[Subset]:
    """The classes that have results of their own. Their measures carry no label."""
    sizes = class_rows(contents.report.data)
    classes: dict[Label, Subset] = {}
    for of_class, by_model in contents.estimates.items():
        if (label := of_class.label) is not None:
            if label not in classes:
                classes[label] = Subset(str(label), sizes.get(label))
            subset, measure = classes[label], Measure(of_class.metric)
            for model, estimate in by_model.items():
                subset.estimates[measure, model] = estimate
            subset.differences[measure] = contents.differences.get(of_class, [])
    return list(classes.values())


def measures_of(subsets: Sequence[Subset]) -> list[Measure]:
    """What the subsets were measured by, in the report's order."""
    return list(dict.fromkeys(measure for each in subsets for measure, _ in each.estimates))


def most_telling(slices: Sequence[Subset], most: int) -> list[Subset]:
    """This many slices, in their order: those that stand out, and then the largest.

    Ordered slices have room of their own, and no holes.
    """
    ordered = sorted((s for s in slices if s.position is not None), key=lambda s: s.position or 0)
    others = [each for each in slices if each.position is None]
    kept = preferred(others, most, lambda s: (not _stands_out(s), s.too_small, -(s.rows or 0)))
    shown = {*ordered[-max(most, _MOST_IN_ORDER) :], *kept}
    return [each for each in slices if each in shown]


def _stands_out(subset: Subset) -> bool:
    tested = chain(*subset.differences.values(), *(each.values() for each in subset.gaps.values()))
    return bool(subset.flags) or subset.is_reference or any(e.outcome == "worse" for e in tested)


def preferred(items: Sequence[_Item], most: int, key: Callable[[_Item], Any]) -> list[_Item]:
    """The `most` items that sort first by `key`, in their own order."""
    kept = set(sorted(items, key=key)[:most])
    return [item for item in items if item in kept]
