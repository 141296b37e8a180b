"""What the gate decided, in words: which rules and slices, and what a pass does not cover."""

from collections.abc import Iterator, Sequence

from surescore.messages import counted, joined, listing
from surescore.pipeline.reporting.gate import Judged, Requirement
from surescore.results import Entry
from surescore.results.records import slice_text
from surescore.results.schema import Data

_MANY_DROPPED = 0.05
"""From this share of the rows up, a pass says that it covers only those that were kept."""


def on_gate(
    judged: Judged, rules: Sequence[Requirement], entries: Sequence[Entry], data: Data, whose: str
) -> str:
    """`whose` says of which difference, where no baseline makes that plain."""
    if judged.status is None:
        return ""
    if judged.status == "pass":
        if limits := list(_not_covered(rules, entries, data, {r.model for r in judged.rules})):
            return f"The gate passes{whose}, but only for what it covers. {' '.join(limits)}"
        scope = "" if any(rule.of_slices for rule in rules) else " on the rows as a whole"
        return f"The gate passes{whose}: every rule is met{scope}."
    places: dict[str, dict[str, None]] = {
        r.rule: {} for r in judged.rules if r.status == judged.status
    }
    for unmet in judged.slices:
        for each in unmet["fail" if judged.status == "fail" else "undecided"]:
            places.get(unmet["rule"], {})[slice_text(tuple(each.items()))] = None
    texts = joined(
        [f"{rule} in {joined([*own], 3)}" if own else rule for rule, own in places.items()]
    )
    if judged.status == "fail":
        return f"The gate fails{whose} on {texts}."
    return f"The gate is undecided{whose}: {texts} is neither shown nor ruled out."


def _not_covered(
    rules: Sequence[Requirement], entries: Sequence[Entry], data: Data, models: set[str | None]
) -> Iterator[str]:
    held = {(rule.name, rule.of_difference) for rule in rules if rule.each}
    plain = [r for r in rules if not r.derived and (r.name, r.of_difference) not in held]
    if plain and (data.get("slices") or data.get("found")):
        broken = [
            (rule, slice_text(entry.slice))
            for rule in plain
            for entry in filter(rule._replace(each=True).covers, entries)
            if rule.status(entry.estimate) == "fail" and entry.model in models
        ]
        rule = broken[0][0] if broken else plain[0]
        where = list({place: None for own, place in broken if own is rule})
        left, _, _ = rule.text.rpartition(rule.comparison)
        yield (
            f"{rule.text} is met on all rows together{f', not in {joined(where, 3)}' * bool(where)}"
            f": to hold every slice, write each({left.strip()}){rule.text[len(left) :]}."
        )
    dropped, rows = data.get("dropped", 0), data.get("rows") or 0
    if dropped and dropped >= _MANY_DROPPED * (dropped + rows):
        yield f"It rests on {counted(rows, 'row')}; {dropped:,} with a missing value were dropped."
    sizes = zip(data.get("labels", ()), data.get("class_rows", ()), strict=False)
    if empty := [label for label, size in sizes if not size]:
        yield f"No row is truly {listing(empty, 3)}."
