"""A report's results gathered by slice or by class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from surescore.aliases import Label
from surescore.render.contents import Contents, Measure
from surescore.render.counted import class_rows
from surescore.results import Entry, Estimate, Report
from surescore.results.records import Slice, slice_text

_Item = TypeVar("_Item")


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


def slices_of(report: Report) -> list[Subset]:
    """The slices in the report's order."""
    slices: dict[Slice, Subset] = {}
    for facts in report.data.get("slices", ()):
        pairs = tuple(facts["slice"].items())
        flags = {
            (Measure(flag["metric"], flag.get("label")), flag.get("model")): flag["outcome"]
            for flag in facts["flags"]
        }
        sizes = facts.get("rows"), facts.get("groups"), facts.get("too_small", False)
        slices[pairs] = Subset(slice_text(pairs), *sizes, flags=flags)
    for entry in report.entries:
        if entry.slice:
            if entry.slice not in slices:
                slices[entry.slice] = Subset(slice_text(entry.slice))
            subset, measure = slices[entry.slice], Measure(entry.metric, entry.label)
            if entry.versus is None:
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
    """At most this many slices, in their order: the flagged ones, and then the largest."""
    return preferred(slices, most, lambda each: (not each.flags, -(each.rows or 0)))


def preferred(items: Sequence[_Item], most: int, key: Callable[[_Item], Any]) -> list[_Item]:
    """The `most` items that sort first by `key`, in their own order."""
    kept = set(sorted(items, key=key)[:most])
    return [item for item in items if item in kept]
