"""A report's slices, each with its estimates and flags."""

from dataclasses import dataclass, field

from surescore.render.contents import Measure
from surescore.results import Entry, Estimate, Report
from surescore.results.records import Slice, slice_text


@dataclass
class Part:
    """One slice of the rows."""

    pairs: Slice
    rows: float | None = None
    groups: float | None = None
    too_small: bool = False
    estimates: dict[tuple[Measure, str | None], Estimate] = field(default_factory=dict)
    differences: dict[Measure, list[Entry]] = field(default_factory=dict)
    flags: dict[tuple[Measure, str | None], str] = field(default_factory=dict)
    """Where a model differs from the rest of the rows: "worse", "better", "lower" or "higher"."""

    @property
    def name(self) -> str:
        return slice_text(self.pairs)


def parts_of(report: Report) -> list[Part]:
    """The slices in the report's order."""
    parts: dict[Slice, Part] = {}
    for record in report.data.get("slices") or ():
        pairs = tuple(record["slice"].items())
        flags = {
            (Measure(flag["metric"], flag.get("label")), flag.get("model")): flag["outcome"]
            for flag in record.get("flags") or ()
        }
        too_small = bool(record.get("too_small"))
        parts[pairs] = Part(pairs, record.get("rows"), record.get("groups"), too_small, flags=flags)
    for entry in report.entries:
        if entry.slice:
            part = parts.get(entry.slice) or parts.setdefault(entry.slice, Part(entry.slice))
            measure = Measure(entry.metric, entry.label)
            if entry.versus is None:
                part.estimates[measure, entry.model] = entry.estimate
            else:
                part.differences.setdefault(measure, []).append(entry)
    return list(parts.values())


def sliced_measures(parts: list[Part]) -> list[Measure]:
    """What the slices were measured by, in the report's order."""
    return list(dict.fromkeys(measure for part in parts for measure, _ in part.estimates))


def most_telling(parts: list[Part], most: int) -> list[Part]:
    """At most this many, in their order: the flagged ones, and then the largest."""
    chosen = sorted(parts, key=lambda part: (not part.flags, -(part.rows or 0)))[:most]
    kept = {part.pairs for part in chosen}
    return [part for part in parts if part.pairs in kept]
